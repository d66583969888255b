#include "tests/support/simulated_bugs.h"

#include <stdlib.h>
#include <string.h>

/* Starts so many threads at `worker`, numbered from 0 in their r0. */
#define SPAWN(count) "spawn: start worker r7; add r7 1; jlt r7 " #count " spawn;"
#define JOIN(count) "reap: join; add r6 1; jlt r6 " #count " reap;"
#define ENDINGS "done: end; bad: fail;"

/* A lock at address r1 whose sites all its users share, as those of java.util.concurrent do. */
#define LIBRARY_LOCK                                                                                         \
    "lock: cas r5 r1 0 1; jeq r5 0 busy; return;"                                                            \
    "busy: load r5 r1; jeq r5 1 busy; jump lock;"                                                            \
    "unlock: load r5 r1; store r1 0; return;"

/* Adds r2 to the counter at address r1, or reads it into r4; likewise shared. */
#define LIBRARY_COUNTER                                                                                      \
    "count: load r4 r1; set r3 r4; add r3 r2; cas r5 r1 r4 r3; jeq r5 0 count; return;"                      \
    "size: load r4 r1; return;"

/* clang-format off */
const struct simulated_bug simulated_bugs[] = {
    {"lost-update", 1,
     SPAWN(2) JOIN(2) "load r0 x; jlt r0 2 bad;" ENDINGS
     "worker: load r1 x; add r1 1; store x r1; end;"},

    {"lock-order", 1,
     "start other; enter a; enter b; exit b; exit a; join; end;"
     "other: enter b; enter a; exit a; exit b; end;"},

    /* The checker must run between the two writes of whichever writer goes first. */
    {"reorder-100", 1,
     SPAWN(99) "start check;" JOIN(100) ENDINGS
     "worker: store a 1; store b -1; end;"
     "check: load r1 a; load r2 b; jeq r1 0 done; jeq r2 0 bad; end;"},

    /* The same, but the gap lies between two locks, at a site that the checker passes too. */
    {"two-stage-100", 1,
     SPAWN(99) "start check;" JOIN(100) ENDINGS LIBRARY_LOCK
     "worker: set r1 m; call lock; store a 1; call unlock; set r1 n; call lock; store b 2; call unlock; end;"
     "check: set r1 m; call lock; load r2 a; call unlock; jeq r2 0 done;"
     "set r1 n; call lock; load r2 b; call unlock; jeq r2 0 bad; end;"},

    /*
     * Six clients update a shared index for 20 rounds. Once, the first drops a set that it found empty, and
     * once the last adds to that set. Every site is shared with the unrelated traffic.
     */
    {"window-in-traffic", 1,
     "store s 1; store t 1;" SPAWN(6) JOIN(6) "load r0 t; jeq r0 0 bad;" ENDINGS LIBRARY_COUNTER
     "put: enter r1; load r4 r1; store r1 r2; exit r1; return;"
     "traffic: set r1 r0; add r1 1; call put; set r1 c; call count; call size;"
     "set r1 r0; add r1 10; call count; call size; return;"
     "worker: set r2 1; call traffic; jeq r0 0 first; jeq r0 5 last;"
     "next: set r2 -1; call traffic; add r7 1; jlt r7 20 worker; end;"
     "first: jeq r7 8 leave; jump next;"
     "leave: set r1 s; set r2 -1; call count; call size; jlt 0 r4 next; set r1 t; set r2 0; call put; jump next;"
     "last: jeq r7 13 arrive; jump next;"
     "arrive: set r1 s; set r2 1; call count; set r1 t; call put; jump next;"},

    /* A lock-free stack of the nodes 1 to 4, whose links are at those addresses, and busy flags 10 further. */
    {"aba", 2,
     "store 1 2; store 2 3; store 3 4; store t 1;" SPAWN(2) JOIN(2) ENDINGS
     "pop: load r1 t; load r2 r1; cas r5 t r1 r2; jeq r5 0 pop;"
     "set r2 r1; add r2 10; cas r5 r2 0 1; jeq r5 0 bad; return;"
     "push: set r2 r1; add r2 10; store r2 0;"
     "link: load r2 t; store r1 r2; cas r5 t r2 r1; jeq r5 0 link; return;"
     "worker: call pop; set r3 r1; call pop; set r4 r1; set r1 r3; call push; set r1 r4; call push;"
     "add r7 1; jlt r7 2 worker; end;"},

    /* Two threads must alternate five times, amid a third's traffic. */
    {"ping-pong", 5,
     "start other; start noise; store x 1; load r1 y; jlt r1 1 done; store x 2; load r1 y; jlt r1 2 done;"
     "store x 3; store x 0;" ENDINGS
     "other: load r1 x; jlt r1 1 done; store y 1; load r1 x; jlt r1 2 done; store y 2; load r1 x; jeq r1 3 bad; end;"
     "noise: load r1 x; load r1 y; add r7 1; jlt r7 10 noise; end;"},

    {"lost-wakeup", 2,
     "start worker; store f 1; enter m; notifyall m; exit m; join; end;"
     "worker: load r1 f; jeq r1 1 done; enter m; wait m; exit m; jump worker;" ENDINGS},

    /* Both waiters are waiting before the notify, and only waking the second is wrong. */
    {"wrong-waiter", 0,
     SPAWN(2) "poll: load r1 n; jlt r1 2 poll; enter m; store f 1; notify m; exit m; join; join; end;"
     "worker: enter m; load r1 n; add r1 1; store n r1;"
     "again: wait m; load r1 f; jeq r1 0 again; jeq r0 0 first; load r1 g; jeq r1 0 bad; exit m; end;"
     "first: store g 1; notify m; exit m;" ENDINGS},

    {"spurious-wakeup", 2,
     "start worker; enter m; store f 1; notify m; exit m; join; end;"
     "worker: enter m; load r1 f; jeq r1 1 leave; wait m; load r1 f; jeq r1 0 bad; leave: exit m;" ENDINGS},

    /* The sleep must end while the other thread is still busy. */
    {"early-timeout", 1,
     "start worker; store f 1; work: store x r7; add r7 1; jlt r7 20 work; store f 0; join; end;"
     "worker: sleep; load r1 f; jeq r1 1 bad;" ENDINGS},

    /* A yield is only a hint, and the failure needs it ignored. */
    {"ignored-yield", 0,
     "start worker; yield; yield; load r1 f; jeq r1 0 bad; join;" ENDINGS
     "worker: store f 1; end;"},

    {NULL, 0, NULL},
};
/* clang-format on */

const struct simulated_bug *simulated_bug(const char *name)
{
    for (const struct simulated_bug *bug = simulated_bugs; bug->name; bug++) {
        if (strcmp(bug->name, name) == 0)
            return bug;
    }
    abort();
}
