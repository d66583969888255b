#include "agent/racing.h"

#include "agent/bridge.h"
#include "agent/class_init.h"
#include "agent/exploration.h"
#include "agent/once.h"
#include "agent/sites.h"
#include "common/memory.h"
#include "common/table.h"
#include "replayer/spin.h"
#include "schedules/record.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOCATION_BITS = 15
};

/* More new racing sites than this in one schedule wait for a later one. */
enum {
    FOUND_LIMIT = 256
};

/* After this many plain accesses with no event, the next few show whether the thread is spinning. */
enum {
    PLAIN_BUDGET = 1 << 14,
    PROBE_ACCESSES = 64,
    PROBE_LOCATIONS = 4
};

/* A thread that spends this many budgets with no event, which takes some milliseconds, lets others run. */
enum {
    BUDGETS_PER_TURN = 32
};

static struct race_detector *detector;
static bool is_detecting;
static struct table reported;

static uint32_t found[FOUND_LIMIT];
static _Atomic size_t found_count;

static uint64_t probed[PROBE_LOCATIONS];
static size_t probed_count;
static unsigned budgets_spent;

static void renew_budget(void)
{
    serial_flags.plain_budget = PLAIN_BUDGET;
    probed_count = 0;
}

void racing_after_step(bool wants_contents)
{
    serial_flags.wants_contents = wants_contents;
    serial_flags.watches_all =
        wants_contents || (is_detecting && scheduler_has_had_threads(exploration.scheduler));
    renew_budget();
    budgets_spent = 0;
}

struct race_detector *racing_begin(bool detects)
{
    if (detects && !detector)
        detector = race_detector_new(LOCATION_BITS);
    is_detecting = detects;
    serial_flags.watches_all = false;
    renew_budget();
    budgets_spent = 0;
    return detects ? detector : NULL;
}

bool racing_release(const struct jvm_thread *thread, uint64_t location)
{
    if (!is_detecting || !scheduler_has_had_threads(exploration.scheduler))
        return false;
    race_release(detector, thread->state->index, location);
    return true;
}

void racing_acquire(const struct jvm_thread *thread, uint64_t location)
{
    if (is_detecting)
        race_acquire(detector, thread->state->index, location);
}

bool racing_adopt_found(void)
{
    size_t count = found_count;

    for (size_t i = 0; i < count; i++)
        exploration_add_racing(found[i]);
    found_count = 0;
    return count > 0;
}

void racing_add_found(struct hint *hint)
{
    for (size_t i = 0; hint->outcome == OUTCOME_PASS && i < found_count; i++)
        hint_add_racing(hint, found[i]);
}

static void note_site(const struct site *site)
{
    for (size_t i = 0; i < found_count; i++) {
        if (found[i] == site->hash)
            return;
    }
    if (found_count < FOUND_LIMIT && !site_is_racing(site->hash)) {
        found[found_count] = site->hash;
        found_count++;
    }
}

/* In one order, so that the command can tell when two JVMs have found the same race. */
static char *describe(const struct site *one, const struct site *other)
{
    char *first = site_describe(one);
    char *second = site_describe(other);
    bool swaps = strcmp(first, second) > 0;
    char *line = memory_format("%s races with %s", swaps ? second : first, swaps ? first : second);

    free(first);
    free(second);
    return line;
}

static void fail_on(struct jvm_thread *thread, uint64_t pair, const char *line)
{
    char *description = memory_format("data race: %s", line);

    if (exploration_fail(OUTCOME_EXCEPTION, schedule_text_hash(description, strlen("data race")), pair,
                         description)) {
        if (exploration.is_once) {
            once_add_exception(thread->state, description);
            once_end();
        }
        scheduler_unwind(exploration.scheduler);
    }
    free(description);
}

static void report(struct jvm_thread *thread, struct point point, site_id earlier_id)
{
    const struct site *earlier = site_point(earlier_id).site;
    uint64_t pair =
        earlier_id < point.id ? (uint64_t)earlier_id << 32 | point.id : (uint64_t)point.id << 32 | earlier_id;
    bool is_new = !table_put(&reported, pair, &reported);

    note_site(earlier);
    note_site(point.site);
    if (!is_new && !exploration.request->races_fail)
        return;

    char *races = exploration.result->races;
    char *line = describe(earlier, point.site);
    size_t used = strlen(races);
    if (is_new && used + strlen(line) + sizeof "\n" <= sizeof exploration.result->races)
        sprintf(races + used, "%s\n", line);
    if (exploration.request->races_fail)
        fail_on(thread, pair, line);
    free(line);
}

/* A loop that only reads a few locations, over and over, can be ended only by another thread. */
static bool is_spinning(struct point point, uint64_t location)
{
    size_t known = 0;

    while (known < probed_count && probed[known] != location)
        known++;
    if (point.site->kind == SITE_PLAIN_WRITE || known == PROBE_LOCATIONS) {
        renew_budget();
        budgets_spent++;
        return false;
    }
    probed[known] = location;
    probed_count += known == probed_count;
    return serial_flags.plain_budget < -PROBE_ACCESSES && scheduler_has_had_threads(exploration.scheduler);
}

static bool has_had_its_turn(void)
{
    return budgets_spent >= BUDGETS_PER_TURN && (scheduler_live_threads(exploration.scheduler) > 1 ||
                                                 scheduler_is_unwinding(exploration.scheduler));
}

/*
 * Any other long loop may be waiting too, or only computing, so it takes one step as a yield would and its
 * site stays as it is. A replay takes that step at the site's first execution since the previous event,
 * which only code that races can tell. Returns false if the thread must unwind.
 */
static bool give_way(struct jvm_thread *thread, struct point point, uint64_t location)
{
    struct scheduler_wait wait = {SITE_SLEEP, point, location, .nanos = 0};
    bool goes_on = scheduler_wait(exploration.scheduler, thread->state, &wait) != WAKE_TO_UNWIND;

    racing_after_step(lull_wants_contents(scheduler_lull(exploration.scheduler)));
    if (goes_on)
        exploration_count(thread, point);
    else
        exploration_throw(thread);
    return goes_on;
}

void racing_note_content(struct point point, uint64_t location, struct subject subject)
{
    static const char LOCKS[] = "java/util/concurrent/locks/";
    struct lull *lull = scheduler_lull(exploration.scheduler);

    if (!serial_flags.wants_contents || !subject.offset ||
        strncmp(point.site->class_name, LOCKS, sizeof LOCKS - 1) == 0)
        return;
    /* The bridge cannot tell what an element holds. */
    if (subject.offset < 0 && point.site->kind == SITE_PLAIN_WRITE)
        lull_end(lull);
    else
        lull_note_content(lull, location, subject.content);
}

/* An initialiser comes before every use of its class, but not every use has a guard to say so. */
static void check(struct jvm_thread *thread, struct point point, uint64_t location, bool is_element)
{
    enum race_table table = is_element ? RACE_ELEMENTS : RACE_FIELDS;
    struct race_access earlier;

    if (thread->initialiser_depth) {
        if (!class_init_is_modelled(thread))
            return;
        table = RACE_INITIALISERS;
    }
    if (race_check(detector, table, location, point.site->kind == SITE_PLAIN_WRITE,
                   (struct race_access){thread->state->index, point.id, 0}, &earlier))
        report(thread, point, earlier.site);
}

void racing_access(struct jvm_thread *thread, struct point point, struct subject subject)
{
    uint64_t location = exploration_locate(thread->env, subject);

    if (serial_flags.plain_budget <= 0 && is_spinning(point, location))
        exploration_add_racing(point.site->hash);
    racing_note_content(point, location, subject);
    if (site_is_racing(point.site->hash)) {
        if (!exploration_step(thread, point, location))
            return;
        exploration_count(thread, point);
    } else if (has_had_its_turn() && !give_way(thread, point, location)) {
        return;
    }

    if (is_detecting && !scheduler_is_unwinding(exploration.scheduler))
        check(thread, point, location, subject.offset < 0);
}
