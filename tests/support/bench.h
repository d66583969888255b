/* What the benchmarks that run the command have in common. */
#pragma once

#include <stdbool.h>

/* The value of an environment variable. */
const char *bench_setting(const char *name, const char *otherwise);

/* The same for a number from 1 to `most`. Any other value ends the benchmark. */
int bench_count(const char *name, int otherwise, int most);

/* Makes a scratch folder, which also takes reweave's own state. scratch_teardown() removes it. */
void bench_start(void **scratch);

/* How many sorted figures to drop from each end so that the rest span the true median, with 95% confidence.
 */
int bench_spare_figures(int count);

/* Prints " MEDIAN (LOW-HIGH)" with that interval, and leaves the figures sorted. */
void bench_print_ratios(double *figures, int count);

struct bench_run {
    /* From the launch to the exit. */
    double seconds;
    /* The peak resident size of the process, or of the largest that it waited for. */
    double megabytes;
    int status;
    /* The caller frees it. */
    char *out;
    /* User and system time, with that of the processes that it waited for. */
    double cpu_seconds;
};

/* Runs a command of blank-separated words. Unless `may_fail`, a status other than 0 ends the benchmark. */
struct bench_run bench_run(bool may_fail, const char *format, ...) __attribute__((format(printf, 2, 3)));
