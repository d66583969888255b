/* The port on which JDWP listens. It is always on the loopback address. */
#pragma once

#include <stdbool.h>

/* `transport` is any function of JDWP's socket library. Returns JDWP's options, which the caller frees. */
char *debugger_port_prepare(const void *transport);

bool debugger_port_is_connected(void);
