#include "probes/calls.h"

#include "common/memory.h"

#include <sys/syscall.h>

static const char *const names[] = {
#include "call_names.h"
};

/*
 * A thread without the token sleeps in native code, where safepoints and handshakes leave it alone. Only a
 * signal can make it run, so these are the calls of HotSpot's signal handlers.
 */
static const int innocent[] = {
    /* Every handler ends with this. */
    SYS_rt_sigreturn,
    /* The kernel's way to go on with a wait after the process was stopped. */
    SYS_restart_syscall,
    /* The handlers unblock the signals for faults, and Flight Recorder's waits to be resumed. */
    SYS_rt_sigprocmask,
    SYS_rt_sigsuspend,
};

char *call_name(const struct kernel_event *event)
{
    unsigned number = event->kind == KERNEL_FUTEX ? SYS_futex : event->detail;

    if (number < COUNT_OF(names) && names[number])
        return memory_string(names[number]);
    return memory_format("number %u", number);
}

bool call_is_innocent(const struct kernel_event *event)
{
    /* A handler passes a signal on to the JVM's own threads by posting a semaphore. */
    if (event->kind == KERNEL_FUTEX)
        return futex_command_wakes(event->detail);
    for (size_t i = 0; i < COUNT_OF(innocent); i++)
        if (event->detail == innocent[i])
            return true;
    return false;
}

bool call_ends_process(const struct kernel_event *event)
{
    return event->kind == KERNEL_CALL && event->detail == SYS_exit_group;
}
