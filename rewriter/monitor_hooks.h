/*
 * Hooks on monitorenter and monitorexit.
 *
 * HotSpot compiles a method only if it can pair its monitor instructions, and for that every call
 * made with a monitor held must be covered by a catch-any handler that releases it. C1 also refuses
 * a call inside a handler that covers itself, as javac's do. Both failures are silent.
 *
 * So the hooks on the normal path are put under the block's own release handler. That handler gets
 * no hook inside. Exceptions land first on new code ahead of it, which calls the hook and throws
 * again, into the handler. If the hook throws instead, the monitor is released just the same.
 */
#pragma once

#include "rewriter/hooks.h"

/* Hooks all the monitor instructions of the method's own code. */
void hook_monitors(struct hooked_method *method);
