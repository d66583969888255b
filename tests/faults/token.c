/* The faults of the agent. */
#include "replayer/token.h"

#include "tests/faults/fault.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* By then the test's program is well under way. */
    FIRST_FAULTY_HANDOFF = 50
};

void __real_token_give(struct token_seat *seat);
void __real_token_take(struct token_seat *seat);

/* Only the token's holder uses these. */
static struct token_seat *main_seat;
static unsigned handoffs;
static bool has_struck;

static __thread struct token_seat *own_seat;
static atomic_bool is_lingering;

static void wake_without_token(struct token_seat *seat)
{
    seat->given++;
    syscall(SYS_futex, &seat->given, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* The receiver is held up meanwhile, or the token might be back before the call. */
static void give_and_linger(struct token_seat *seat)
{
    is_lingering = true;
    __real_token_give(seat);
    syscall(SYS_getppid);
    is_lingering = false;
}

static bool is_time_to_strike(const struct token_seat *seat)
{
    if (!main_seat || has_struck || ++handoffs < FIRST_FAULTY_HANDOFF)
        return false;
    has_struck = own_seat && own_seat != main_seat && seat != main_seat;
    return has_struck;
}

void __wrap_token_give(struct token_seat *seat)
{
    bool strikes = is_time_to_strike(seat);

    if (!main_seat)
        main_seat = seat;
    if (strikes && fault_is(FAULT_NO_TOKEN))
        wake_without_token(seat);
    else if (strikes && fault_is(FAULT_LINGER))
        give_and_linger(seat);
    else
        __real_token_give(strikes && fault_is(FAULT_SWAP) ? main_seat : seat);
}

void __wrap_token_take(struct token_seat *seat)
{
    own_seat = seat;
    __real_token_take(seat);
    while (is_lingering)
        sched_yield();
}
