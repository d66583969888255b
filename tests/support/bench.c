#include "tests/support/bench.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/string_list.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const double CONFIDENCE = 0.95;

const char *bench_setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

int bench_count(const char *name, int otherwise, int most)
{
    const char *text = bench_setting(name, NULL);
    long count = text ? strtol(text, NULL, 10) : otherwise;

    if (count < 1 || count > most) {
        fprintf(stderr, "%s must be from 1 to %d\n", name, most);
        exit(EXIT_FAILURE);
    }
    return (int)count;
}

void bench_start(void **scratch)
{
    scratch_setup(scratch);
    setenv("XDG_STATE_HOME", scratch_path(scratch, "state"), true);
    setvbuf(stdout, NULL, _IOLBF, 0);
}

/* By the sign test. */
int bench_spare_figures(int count)
{
    double term = pow(2, -count);
    double tail = term;
    int spare = 0;

    for (;; spare++) {
        term *= (double)(count - spare) / (spare + 1);
        tail += term;
        if (2 * tail > 1 - CONFIDENCE)
            return spare;
    }
}

void bench_print_ratios(double *figures, int count)
{
    double middle = median(figures, count);
    int spare = bench_spare_figures(count);

    printf(" %5.2fx (%.2f-%.2f)", middle, figures[spare], figures[count - 1 - spare]);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct bench_run bench_run(bool may_fail, const char *format, ...)
{
    struct string_list command = {0};
    struct rusage usage = {0};
    va_list arguments;
    char *line;

    va_start(arguments, format);
    assert_true(vasprintf(&line, format, arguments) >= 0);
    va_end(arguments);
    string_list_add_words(&command, line);

    int64_t start = clock_nanos(CLOCK_MONOTONIC);
    struct process process = process_start((const char *const *)command.items, NULL);

    /* process_wait() polls, which is too coarse for a short run, and libc's waitid() gives no usage. */
    syscall(SYS_waitid, P_PID, process.pid, &(siginfo_t){0}, WEXITED | WNOWAIT, &usage);
    double seconds = (double)(clock_nanos(CLOCK_MONOTONIC) - start) / NANOS_PER_SECOND;

    process_wait(&process);
    if (!may_fail)
        process_assert_status(&process, 0);
    else if (process.status != 0)
        fputs(process.err, stderr);

    struct bench_run run = {seconds, (double)usage.ru_maxrss / 1024, process.status,
                            memory_string(process.out),
                            seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)};
    process_free(&process);
    string_list_free(&command);
    free(line);
    return run;
}
