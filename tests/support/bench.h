/* What the benchmarks that run the command have in common. */
#pragma once

/* The value of an environment variable. */
const char *bench_setting(const char *name, const char *otherwise);

/* The same for a number from 1 to `most`. Any other value ends the benchmark. */
int bench_count(const char *name, int otherwise, int most);

/* Makes a scratch folder, which also takes reweave's own state. scratch_teardown() removes it. */
void bench_start(void **scratch);

/* How many sorted figures to drop from each end so that the rest span the true median, with 95% confidence.
 */
int bench_spare_figures(int count);
