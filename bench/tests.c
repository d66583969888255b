/* What each way of exploring a test costs: the command, an annotation or rule, and -Dreweave. */
#include "common/clock.h"
#include "common/memory.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <stdio.h>

#define SEARCH_TIME " schedules ("

enum {
    ROUNDS = 5,
    SCHEDULES = 1000,
};

static const struct framework {
    const char *name;
    const char *class_name;
    const char *runner;
} frameworks[] = {
    {"JUnit 5", "Timed$Jupiter", "org.junit.platform.console.ConsoleLauncher -c"},
    {"JUnit 4", "Timed$JUnit4", "org.junit.runner.JUnitCore"},
    {"TestNG", "Timed$TestNg", "org.testng.TestNG -usedefaultlisteners false -testclass"},
};

enum column {
    ONE_SCHEDULE,
    COMMAND,
    PLAIN,
    ANNOTATED,
    BEYOND_SEARCH,
    FIXED_COST,
    EXPLORED,
    RECORDED,
    COLUMNS
};

static const char *const HEADINGS[] = {"test, 1", "test",  "plain",    "annotated",
                                       "beyond",  "fixed", "=explore", "=record"};

/* Returns the seconds that it took, and those that it says its search took. Takes over `line`. */
static double run(char *line, double *search)
{
    struct string_list command = {0};
    int64_t start = clock_nanos(CLOCK_MONOTONIC);

    string_list_add_words(&command, line);
    struct process process = process_run((const char *const *)command.items, NULL);
    double seconds = (double)(clock_nanos(CLOCK_MONOTONIC) - start) / NANOS_PER_SECOND;

    process_assert_status(&process, 0);
    if (search) {
        assert_contains(process.err, SEARCH_TIME);
        *search = strtod(strstr(process.err, SEARCH_TIME) + strlen(SEARCH_TIME), NULL);
    }
    process_free(&process);
    string_list_free(&command);
    free(line);
    return seconds;
}

static void measure(const struct jdk *jdk, const struct framework *framework, const char *folder,
                    double row[COLUMNS])
{
    char *class_path = example_class_path("Timed");
    char *test = memory_format(TEST_COMMAND " test --java %s --output-dir %s -cp %s %s", jdk->java, folder,
                               class_path, framework->class_name);
    char *java =
        memory_format("%s -Dreweave.output-dir=%s -Dreweave.schedules=%d", jdk->java, folder, SCHEDULES);
    char *runner = memory_format("-cp %s:" BUILD_DIR "/lib/reweave-junit.jar %s %s", class_path,
                                 framework->runner, framework->class_name);
    double search;

    row[ONE_SCHEDULE] = run(memory_format("%s --schedules 1", test), NULL);
    row[COMMAND] = run(memory_format("%s --schedules %d", test, SCHEDULES), NULL);
    row[PLAIN] = run(memory_format("%s -Dreweave=off %s", java, runner), NULL);
    row[ANNOTATED] = run(memory_format("%s %s", java, runner), &search);
    row[BEYOND_SEARCH] = row[ANNOTATED] - row[PLAIN] - search;
    row[FIXED_COST] = run(memory_format("%s -Dreweave.schedules=1 %s", java, runner), NULL) - row[PLAIN];
    row[EXPLORED] = run(memory_format("%s -Dreweave=explore %s", java, runner), NULL);
    row[RECORDED] = run(memory_format("%s -Dreweave=record %s", java, runner), NULL);
    free(runner);
    free(java);
    free(test);
    free(class_path);
}

static void report(const struct jdk *jdk, const struct framework *framework, const char *folder)
{
    double rows[ROUNDS][COLUMNS];

    for (size_t round = 0; round < ROUNDS; round++)
        measure(jdk, framework, folder, rows[round]);
    printf("%-8s %3d", framework->name, jdk->version);
    for (size_t column = 0; column < COLUMNS; column++) {
        double values[ROUNDS];

        for (size_t round = 0; round < ROUNDS; round++)
            values[round] = rows[round][column];
        printf(" %9.2f", median(values, ROUNDS));
    }
    putchar('\n');
    fflush(stdout);
}

int main(void)
{
    void *scratch;

    scratch_setup(&scratch);
    setenv("XDG_CACHE_HOME", scratch_path(&scratch, "cache"), true);
    printf("Seconds for one test and %d schedules; medians of %d\n%-8s %3s", SCHEDULES, ROUNDS, "", "JDK");
    for (size_t column = 0; column < COLUMNS; column++)
        printf(" %9s", HEADINGS[column]);
    putchar('\n');
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        for (size_t i = 0; i < COUNT_OF(frameworks); i++)
            report(jdk, &frameworks[i], scratch_path(&scratch, "."));
    return scratch_teardown(&scratch);
}
