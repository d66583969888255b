/* How fast a journal is written and converted, and how fast and how small its schedule is. */
#include "schedules/journal.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/random.h"
#include "schedules/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ENTRIES = 10 * 1000 * 1000,
    SITES = 100,
    OBJECTS = 1000,
    /* One entry in this many is a clock reading, and one an identity hash. The rest are turns. */
    VALUE_INTERVAL = 4,
};

struct shape {
    unsigned live_threads;
    unsigned all_threads;
};

static const struct shape shapes[] = {{2, 2}, {16, 16}, {2000, 100000}};

static struct error error;

static void require(bool ok)
{
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static double seconds(void)
{
    return (double)clock_nanos(CLOCK_THREAD_CPUTIME_ID) / 1e9;
}

static struct journal_thread *add_thread(struct journal *journal, unsigned index)
{
    char *name = memory_format("pool-1-thread-%u", index);
    struct journal_thread *thread = journal_add_thread(journal, index ? THREAD_MAIN : THREAD_NONE, name);

    require(thread || error_set(&error, "%s", journal_problem(journal)));
    free(name);
    return thread;
}

/* Threads, sites and lengths of turns are all random, so they compress badly. */
static void write_journal(const char *path, const struct shape *shape)
{
    struct journal *journal = journal_create(path, &(struct manifest){0}, &error);
    struct journal_thread **threads = memory_new(shape->live_threads, sizeof *threads);
    struct site site = site_builtin(SITE_MONITOR_ENTER);
    unsigned started = 0;
    uint64_t clock = UINT64_C(1) << 45;

    require(journal);
    for (site_id id = 0; id < SITES; id++)
        journal_site(journal, SITE_FIRST_REWRITTEN + id, &site);
    for (; started < shape->live_threads; started++)
        threads[started] = add_thread(journal, started);

    for (uint64_t entry = 0; entry < ENTRIES; entry += VALUE_INTERVAL) {
        uint64_t dice = random_mix(0, entry);
        struct journal_thread **thread = NULL;

        for (unsigned turn = 0; turn < VALUE_INTERVAL - 2; turn++, dice >>= 32) {
            thread = &threads[(uint16_t)dice * shape->live_threads >> 16];
            uint64_t *progress = journal_thread_state(*thread);

            journal_turn(*thread, entry + turn, *progress,
                         SITE_FIRST_REWRITTEN + (uint8_t)(dice >> 16) % SITES);
            *progress += progress_step(&site) * (1 + (dice >> 24) % 16);
        }

        uint64_t *progress = journal_thread_state(*thread);
        dice = random_mix(1, entry);
        journal_value(*thread, (*progress)++, SITE_NANO_TIME, (int64_t)(clock += dice % 1024));
        journal_value(*thread, (*progress)++, SITE_IDENTITY_HASH,
                      (int64_t)(random_mix(2, (dice >> 32) % OBJECTS) >> 33));
        if ((uint64_t)started * ENTRIES < entry * shape->all_threads) {
            journal_end_thread(*thread);
            *thread = add_thread(journal, started++);
        }
    }
    journal_close(journal);
    free(threads);
}

static void measure(const struct shape *shape, const char *journal, const char *schedule)
{
    double start = seconds();
    write_journal(journal, shape);
    double written = seconds();
    require(journal_convert(journal, schedule, 0, &error));
    double converted = seconds();
    struct schedule_reader *reader = schedule_open(schedule, &error);
    require(reader);
    double opened = seconds();
    require(schedule_check(schedule, &error));
    double checked = seconds();

    const struct manifest *manifest = schedule_manifest(reader);
    double records = (double)(manifest->switches + manifest->values);
    struct stat file;
    require(stat(schedule, &file) == 0);
    printf("%7u %5u %9.1f %12.1f %8.1f %10.1f %13.2f\n", shape->all_threads, shape->live_threads,
           (written - start) * 1e9 / ENTRIES, ENTRIES / (converted - written) / 1e6,
           (opened - converted) * 1e3, records / (checked - opened) / 1e6, (double)file.st_size / records);
    schedule_close(reader);
}

int main(void)
{
    char *journal = memory_format(BUILD_DIR "/bench/%d.rws.journal", getpid());
    char *schedule = memory_format(BUILD_DIR "/bench/%d.rws", getpid());

    printf("Journals of %d entries, in CPU time\n", ENTRIES);
    printf("threads  live  log (ns)  convert M/s  open ms  check M/s  bytes/record\n");
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        measure(&shapes[i], journal, schedule);
    unlink(journal);
    unlink(schedule);
    free(journal);
    free(schedule);
    return EXIT_SUCCESS;
}
