/* Notices that a program whose threads run in parallel has deadlocked. */
#pragma once

/* Returns only once it has. Call it from a thread of the agent's own. */
void deadlock_await(void);
