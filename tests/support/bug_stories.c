#include "tests/support/bug_stories.h"

#include "common/memory.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

enum {
    SCREEN_LINES = 50,
    MOST_LINES_AT_FAULT = 3,
};

/* Each line is known by some code, and is the last in the file to have it. */
static const struct {
    const char *program;
    const char *lines[MOST_LINES_AT_FAULT];
} FAULTS[] = {
    {"BoundedQueueOverfill", {"else if (items.size()", "items.addLast(item)"}},
    {"BufferBudgetTimeout", {"!turn.await(limitMillis", "peekFirst().signal()", "turn.await();"}},
    {"CacheInvalidateDuringLoad", {"store.get(item)", "store.put(item", "cache.invalidate(item)"}},
    {"CancelledTaskPermitLeak", {"prefetch.cancel(", "permits.acquire(LIMIT)", "permits.acquire();"}},
    {"FlusherLostWakeup", {"pending.isEmpty() && !closed", "closed = true", "signal.wait()"}},
    {"FreeListReuse", {"below = head.next", "compareAndSet(head, below)"}},
    {"InFlightLookupDedup", {"inFlight.remove(name)", "key -> startLookup(key)"}},
    {"LazyDigitTable", {"values = new int[", "!fixed && values != null"}},
    {"LoggerToStringDeadlock", {"LOG.info(\"request handled\")", "LOG.info(message)", "\"session with \""}},
    {"OptimisticTableResize", {"table = slots", "key % capacity", "capacity = larger.length"}},
    {"PhaserLateRegistration", {"loaded.register()", "arriveAndAwaitAdvance()"}},
    {"PollerResubmitOnShutdown", {"if (pool.isShutdown())", "pool.execute(this)", "pool.shutdown()"}},
    {"RingShutdownBeforeStart", {"disruptor.start()", "disruptor.shutdown()"}},
    {"SettingsCompareDeadlock", {"mine.equals(other)"}},
    {"SubclassConstantInit", {"DEFAULT = new Hourly()", "new Daily() : new Hourly()"}},
    {"SubscriberIndexCleanup", {"if (clients.isEmpty())", "index.remove(topic)", "clients.add(client)"}},
};

static int count_lines(const char *text, const char *end)
{
    int count = 0;

    for (; text < end; text++)
        count += *text == '\n';
    return count;
}

static void assert_names_line(const char *story, const char *program, const char *code)
{
    char *path = memory_format("examples/java/bugs/%s.java", program);
    char *source = file_read(path, NULL);
    const char *last = NULL;

    for (const char *at = source; (at = strstr(at, code)); at++)
        last = at;
    assert_non_null(last);
    char *place = memory_format("%s.java:%d ", program, count_lines(source, last) + 1);
    assert_contains(story, place);
    free(place);
    free(source);
    free(path);
}

void bug_story_check(const char *program, const char *schedule)
{
    struct process shown = PROCESS_RUN(TEST_COMMAND, "show", "--replay=false", schedule);

    process_assert_status(&shown, 0);
    assert_contains(shown.out, "For more: --events");
    assert_in_range(count_lines(shown.out, strchr(shown.out, 0)), 1, SCREEN_LINES);
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        for (size_t j = 0;
             strcmp(FAULTS[i].program, program) == 0 && j < MOST_LINES_AT_FAULT && FAULTS[i].lines[j]; j++)
            assert_names_line(shown.out, program, FAULTS[i].lines[j]);
    }
    process_free(&shown);
}
