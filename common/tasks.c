#include "common/tasks.h"

#include "common/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How Linux encodes "this thread's scheduler time" as a clock id (MAKE_THREAD_CPUCLOCK). */
enum {
    CLOCK_ID_SHIFT = 3,
    CLOCK_THREAD_SCHED = 6
};

int task_own_id(void)
{
    static __thread int id;

    if (!id)
        id = gettid();
    return id;
}

int64_t task_cpu_nanos(int kernel_id)
{
    return clock_nanos((clockid_t)(~(unsigned)kernel_id << CLOCK_ID_SHIFT | CLOCK_THREAD_SCHED));
}

static bool is_awake(DIR *tasks, const char *id)
{
    char path[NAME_MAX + sizeof "/stat"];
    char stat[128];

    snprintf(path, sizeof path, "%s/stat", id);
    int file = openat(dirfd(tasks), path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, stat, sizeof stat);
    close(file);

    /* The state follows the thread's name, which is in brackets and may hold some itself. */
    const char *name_end = size > 2 ? memrchr(stat, ')', size - 2) : NULL;
    return name_end && (name_end[2] == 'R' || name_end[2] == 'D');
}

bool tasks_are_idle(void)
{
    DIR *tasks = opendir("/proc/self/task");
    bool idle = tasks != NULL;

    for (struct dirent *task; idle && (task = readdir(tasks));) {
        long id = strtol(task->d_name, NULL, 10);
        idle = id == 0 || id == gettid() || !is_awake(tasks, task->d_name);
    }
    if (tasks)
        closedir(tasks);
    return idle;
}

bool task_try_start(const char *name, void *(*run)(void *), void *argument)
{
    sigset_t blocked;
    sigset_t before;
    pthread_t thread;

    /* The JVM uses faults in a thread that has attached to it. */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        errno = failure;
        return false;
    }
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

void task_start(const char *name, void *(*run)(void *), void *argument)
{
    if (!task_try_start(name, run, argument)) {
        fprintf(stderr, "reweave: cannot start a thread: %s\n", strerror(errno));
        abort();
    }
}
