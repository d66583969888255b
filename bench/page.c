/* How long `show --html` takes to write a page, and Chromium to open it; and the cost of --perfetto. */
#include "page/page.h"
#include "common/clock.h"
#include "common/memory.h"
#include "tests/support/browser.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/process.h"
#include "tests/support/sample_run.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    WORKERS = 50,
    RUNS = 5,
    TRACE_STEPS = 5 * 1000 * 1000,
};

#define TARGET_SECONDS 2.0

static double now(void)
{
    return (double)clock_nanos(CLOCK_MONOTONIC) / 1e9;
}

/* Prints the steps, the command's time and the file's size. */
static void write_view(void **state, uint64_t steps, const char *option, const char *path)
{
    const char *schedule = scratch_path(state, "run.rws");
    struct stat file;

    sample_run_write(schedule, &(struct sample_run){.workers = WORKERS, .steps = steps - 1});
    double start = now();
    struct process process = PROCESS_RUN(TEST_COMMAND, "show", schedule, option, path);

    process_assert_status(&process, 0);
    assert_int_equal(stat(path, &file), 0);
    printf("%-10s %9" PRIu64 " %9.2f %9.1f", option, steps, now() - start, (double)file.st_size / 1e6);
    process_free(&process);
}

/* Returns the median time from the request for the file to its first full paint. */
static double measure_page(void **state, struct browser *browser, uint64_t steps)
{
    const char *page = scratch_path(state, "run.html");
    double opening[RUNS], computing[RUNS], painting[RUNS];

    write_view(state, steps, "--html", page);
    for (int run = 0; run < RUNS; run++) {
        double used = browser_cpu_seconds(browser), start = now();

        browser_open(browser, page, false);
        opening[run] = now() - start;
        computing[run] = browser_cpu_seconds(browser) - used;
        assert_int_equal(atoll(browser_ask(browser, "chart.targets.length ? steps.length : 0")), steps);
        start = now();
        browser_press(browser, "0");
        browser_ask(browser, "0");
        painting[run] = now() - start;
    }
    printf(" %9.2f %9.2f %12.2f\n", median(opening, RUNS), median(computing, RUNS), median(painting, RUNS));
    return median(opening, RUNS);
}

int main(void)
{
    void *scratch;
    struct rusage usage;

    scratch_setup(&scratch);
    printf("Views of a made-up run of %d threads. The page's times are medians of %d\n", WORKERS, RUNS);
    printf("view           steps   write s        MB    open s     CPU s  whole run s\n");
    write_view(&scratch, TRACE_STEPS, "--perfetto", scratch_path(&scratch, "run.pftrace"));
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("    in %.0f MB of memory\n", (double)usage.ru_maxrss / 1e3);

    struct browser *browser = browser_start(scratch_path(&scratch, "browser"));
    double seconds = measure_page(&scratch, browser, 100 * 1000);

    measure_page(&scratch, browser, PAGE_STEP_LIMIT);
    printf("A page of 100,000 steps is to open within %.0f s: %s\n", TARGET_SECONDS,
           seconds < TARGET_SECONDS ? "met" : "MISSED");
    browser_stop(browser);
    scratch_teardown(&scratch);
    return EXIT_SUCCESS;
}
