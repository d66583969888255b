/*
 * Replays schedules of the example programs after log lines have been put into them at random places.
 * Its optional arguments are the number of seeds and a glob over the programs. VERBOSE=1 shows what diverged.
 */
#include "common/memory.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOGGERS "/usr/share/java/slf4j-api.jar:/usr/share/java/slf4j-simple.jar"
#define REWEAVE BUILD_DIR "/bin/reweave"
#define LINES "4"

enum {
    DEFAULT_SEEDS = 5
};

enum result {
    EXACT,
    /* A search found the failure again. */
    ADAPTED,
    DIVERGED,
    RESULTS
};

static void *scratch;
static unsigned seeds;
static const char *wanted;

/* Those that need a later JDK are left out. */
static struct string_list choose_and_edit(const char *folder)
{
    struct string_list all = example_list(folder), chosen = {0}, command = {0};
    char *class_path = memory_string(LOGGERS);

    for (size_t i = 0; i < all.count; i++) {
        if (!example_runs_on(all.items[i], jdk_list()) || fnmatch(wanted, all.items[i], FNM_EXTMATCH) != 0)
            continue;
        char *own = example_class_path(all.items[i]);
        char *longer = memory_format("%s:%s", class_path, own);

        string_list_add(&chosen, all.items[i]);
        free(own);
        free(class_path);
        class_path = longer;
    }
    string_list_add(&command, jdk_list()->java);
    example_add_arguments(&command, "AddLogLines");
    string_list_add(&command, "1");
    string_list_take(&command, memory_format("%u", seeds));
    string_list_add(&command, LINES);
    string_list_add(&command, scratch_path(&scratch, "edited"));
    string_list_take(&command, class_path);
    for (size_t i = 0; i < chosen.count; i++)
        string_list_take(&command, memory_format("%s/%s.java", folder, chosen.items[i]));
    if (chosen.count) {
        struct process process = process_run((const char *const *)command.items, NULL);

        process_assert_status(&process, 0);
        process_free(&process);
    }
    string_list_free(&command);
    string_list_free(&all);
    return chosen;
}

static enum result replay(const char *reweave, const char *schedule, const char *name, unsigned seed,
                          int status)
{
    char *original = example_class_path(name);
    char *class_path = memory_format("edited/%u:%s:" LOGGERS, seed, original);
    struct process process = process_run((const char *[]){reweave, "replay", schedule, "--", jdk_list()->java,
                                                          "-ea", "-cp", class_path, name, NULL},
                                         &(struct process_options){.directory = scratch_path(&scratch, ".")});
    enum result result = process.status != status                    ? DIVERGED
                         : strstr(process.err, "not replay exactly") ? ADAPTED
                                                                     : EXACT;

    if (result != EXACT && getenv("VERBOSE"))
        fprintf(stderr, "%s, seed %u:\n%.1500s\n", name, seed, strstr(process.err, "reweave: "));
    process_free(&process);
    free(class_path);
    free(original);
    return result;
}

/* `verb` makes a schedule whose replay has this status. */
static void measure(const char *folder, const char *verb, int status)
{
    struct string_list names = choose_and_edit(folder);
    char *reweave = realpath(REWEAVE, NULL);
    unsigned totals[RESULTS] = {0};

    for (size_t i = 0; i < names.count; i++) {
        const char *schedule = scratch_path(&scratch, "%s.rws", names.items[i]);
        char *class_path = example_class_path(names.items[i]);
        struct process made = PROCESS_RUN(reweave, verb, "-o", schedule, "--", jdk_list()->java, "-ea", "-cp",
                                          class_path, names.items[i]);

        printf("%-28s", names.items[i]);
        for (unsigned seed = 1; seed <= seeds && made.status == status; seed++) {
            enum result result = replay(reweave, schedule, names.items[i], seed, status);

            totals[result]++;
            printf(" %-8s", (const char *[]){"exact", "adapted", "diverged"}[result]);
        }
        puts(made.status == status ? "" : " no schedule");
        fflush(stdout);
        process_free(&made);
        free(class_path);
    }
    printf("%s, after %s: %u exact, %u adapted, %u diverged\n\n", folder, verb, totals[EXACT],
           totals[ADAPTED], totals[DIVERGED]);
    string_list_free(&names);
    free(reweave);
}

int main(int count, char **arguments)
{
    seeds = count > 1 ? (unsigned)strtoul(arguments[1], NULL, 0) : DEFAULT_SEEDS;
    wanted = count > 2 ? arguments[2] : "*";
    scratch_setup(&scratch);
    puts("Replays with " LINES " new log lines, for each seed:");
    measure("examples/java/bugs", "explore", 1);
    measure("examples/java/witness", "record", 0);
    return scratch_teardown(&scratch);
}
