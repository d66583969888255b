#include "cli/signals.h"

#include "common/clock.h"
#include "common/memory.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Faults must end the command, and blocking the last two would change what terminal I/O does. */
static const int never_held[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGTTIN, SIGTTOU};

static struct {
    bool holding;
    sigset_t held;
    sigset_t original_mask;
    struct sigaction original_child_action;
    int interruption;
} state;

void signals_hold(void)
{
    if (state.holding)
        return;
    state.holding = true;
    sigfillset(&state.held);
    for (size_t i = 0; i < COUNT_OF(never_held); i++)
        sigdelset(&state.held, never_held[i]);
    sigprocmask(SIG_BLOCK, &state.held, &state.original_mask);
    /* With an inherited SIG_IGN the kernel would discard the JVM's exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &state.original_child_action);
}

void signals_release(void)
{
    if (!state.holding)
        return;
    state.holding = false;
    sigaction(SIGCHLD, &state.original_child_action, NULL);
    sigprocmask(SIG_SETMASK, &state.original_mask, NULL);
}

static bool is_from_terminal(const siginfo_t *info)
{
    if (info->si_code != SI_KERNEL)
        return false;
    /* A hang-up goes to the session's leader alone, and to the group only once the leader has gone. */
    if (info->si_signo == SIGHUP)
        return getsid(0) != getpid();
    return info->si_signo == SIGINT || info->si_signo == SIGQUIT || info->si_signo == SIGTSTP ||
           info->si_signo == SIGWINCH;
}

/* A blocked signal is queued even if it is ignored, as SIGHUP is under nohup. */
static bool asks_to_end(int number)
{
    struct sigaction action;

    return (number == SIGINT || number == SIGTERM || number == SIGHUP) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

struct received_signal signals_next(int64_t timeout_nanos)
{
    struct timespec timeout = clock_span(timeout_nanos);
    siginfo_t info;
    int number = sigtimedwait(&state.held, &info, timeout_nanos == SIGNALS_FOREVER ? NULL : &timeout);

    /* The kernel names the command itself as the sender of a SIGPIPE or SIGXFSZ that it caused. */
    if (number < 0 || number == SIGCHLD || info.si_pid == getpid())
        return (struct received_signal){0};
    if (!state.interruption && asks_to_end(number))
        state.interruption = number;
    return (struct received_signal){number, is_from_terminal(&info), info.si_pid};
}

void signals_drain(void)
{
    sigset_t waiting;

    while (sigpending(&waiting) == 0 && sigandset(&waiting, &waiting, &state.held) == 0 &&
           !sigisemptyset(&waiting))
        signals_next(0);
}

int signals_interruption(void)
{
    return state.interruption;
}

static void raise_unblocked(int number)
{
    sigset_t only, previous;

    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, &previous);
    sigprocmask(SIG_SETMASK, &previous, NULL);
}

void signals_suspend(void)
{
    raise_unblocked(SIGTSTP);
}

void signals_die(int number)
{
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise_unblocked(number);
    /* The first process of a container cannot be killed by its own signal. */
    _exit(SIGNAL_STATUS_BASE + number);
}
