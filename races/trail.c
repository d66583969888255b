#include "races/trail.h"

#include "common/memory.h"
#include "common/table.h"
#include "races/happens_before.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A few megabytes, which hold what a busy program touches in some milliseconds. */
    LOCATION_BITS = 17,
    /* Enough that a harmless race which happens all the time rarely pushes out the one that matters. */
    RACES_KEPT = 4096,
};

/* The plain accesses with one site hash, since the last event or switch. */
struct series {
    uint64_t stretch;
    uint32_t count;
    uint64_t location;
    uint64_t writes_before;
};

struct trail_thread {
    uint64_t recorded_turn;
    /* How many events it had once it was in a call on a collection; 0 if it has left the JDK since. */
    uint64_t events_in_call;
};

struct trail {
    struct race_detector *detector;
    struct trail_step *steps;
    uint64_t capacity;
    uint64_t step_count;
    struct trail_race races[RACES_KEPT];
    uint64_t race_count;
    struct trail_thread *threads;
    size_t thread_capacity;
    /* By site hash. Each event or switch begins a new stretch. */
    struct table series;
    uint64_t stretch;
    struct moment latest;
    uint64_t writes;
};

struct trail *trail_new(unsigned step_bits)
{
    struct trail *trail = memory_new(1, sizeof *trail);

    trail->detector = race_detector_new(LOCATION_BITS);
    trail->capacity = UINT64_C(1) << step_bits;
    trail->steps = memory_new(trail->capacity, sizeof *trail->steps);
    return trail;
}

void trail_free(struct trail *trail)
{
    race_detector_free(trail->detector);
    table_free(&trail->series, free);
    free(trail->threads);
    free(trail->steps);
    free(trail);
}

static struct trail_step *step_at(const struct trail *trail, uint64_t number)
{
    bool is_kept = number < trail->step_count && trail->step_count - number <= trail->capacity;

    return is_kept ? &trail->steps[number & (trail->capacity - 1)] : NULL;
}

const struct trail_step *trail_step(const struct trail *trail, uint64_t number)
{
    return step_at(trail, number);
}

const struct trail_race *trail_race(const struct trail *trail, size_t age)
{
    return age < trail->race_count && age < RACES_KEPT
               ? &trail->races[(trail->race_count - 1 - age) % RACES_KEPT]
               : NULL;
}

static bool is_in_jdk(const struct site *site)
{
    return strncmp(site->class_name, "java/", strlen("java/")) == 0;
}

/* Sets the step's repeats. Returns false if it only reads again what cannot have changed, as in a spin. */
static bool count_access(struct trail *trail, struct trail_step *step)
{
    struct series *series = table_get(&trail->series, step->site->hash);

    if (!series) {
        series = memory_new(1, sizeof *series);
        table_put(&trail->series, step->site->hash, series);
    }
    if (series->stretch != trail->stretch)
        *series = (struct series){.stretch = trail->stretch};
    trail->writes += step->site->kind == SITE_PLAIN_WRITE;

    bool is_news = series->location != step->location || series->writes_before != trail->writes;
    step->moment.repeats = series->count++;
    series->location = step->location;
    series->writes_before = trail->writes;
    return is_news;
}

/* It errs towards "yes" if the earlier step's thread has had several turns since. */
static bool may_overlap(const struct trail *trail, const struct trail_step *earlier,
                        const struct trail_step *later)
{
    uint64_t latest = trail->threads[earlier->thread].recorded_turn;

    return latest == earlier->recorded_turn || latest > later->recorded_turn;
}

static void check_access(struct trail *trail, const struct trail_step *step, uint64_t number)
{
    enum site_kind kind = step->site->kind;
    struct race_access rival;

    if (!race_check(trail->detector, step->is_element ? RACE_ELEMENTS : RACE_FIELDS, step->location,
                    kind == SITE_PLAIN_WRITE || kind == SITE_WRITE,
                    (struct race_access){step->thread, SITE_NONE, number}, &rival))
        return;

    struct trail_step *earlier = step_at(trail, rival.when);
    if (earlier) {
        /* A thread's later accesses can pass the earlier one only if its first does. */
        if ((earlier->is_ordered && step->is_ordered) || earlier->last_rival == step->thread + 1 ||
            !may_overlap(trail, earlier, step))
            return;
        earlier->last_rival = step->thread + 1;
    } else if (step->is_ordered) {
        return;
    }
    trail->races[trail->race_count++ % RACES_KEPT] =
        (struct trail_race){rival.when, number, step->is_ordered ? earlier->site : step->site};
}

static void note_event(struct trail *trail, const struct trail_step *step)
{
    enum site_kind kind = step->site->kind;

    if (kind == SITE_THREAD_START)
        happens_before_start(trail->detector, step->thread, (uint32_t)step->location);
    else if (kind == SITE_THREAD_BEGIN)
        happens_before_begin(trail->detector, step->thread, step->is_shutdown_thread);
    else
        happens_before_step(trail->detector, step->thread, kind, step->location);
}

/* A field that the recorder orders in one class may be plain in another. */
static bool is_ordered_field(const struct site *site)
{
    return (site->kind == SITE_READ || site->kind == SITE_WRITE) && *site->descriptor &&
           *site->descriptor != '(' && !is_in_jdk(site);
}

bool trail_add(struct trail *trail, struct trail_step step)
{
    bool is_plain = site_kind_is_plain(step.site->kind);

    trail->threads =
        memory_grow(trail->threads, &trail->thread_capacity, step.thread + 1, sizeof *trail->threads);
    trail->stretch += step.moment.turn != trail->latest.turn || step.moment.events != trail->latest.events;
    trail->latest = step.moment;
    if (!step.moment.is_event && !count_access(trail, &step))
        return false;

    struct trail_thread *thread = &trail->threads[step.thread];
    thread->recorded_turn = step.recorded_turn;
    if (*step.site->descriptor == '(')
        thread->events_in_call = step.moment.events + 1;
    else if (!is_in_jdk(step.site))
        thread->events_in_call = 0;
    /* The recorder held such a call's stripe until the thread's next event. */
    step.is_ordered = !is_plain || (thread->events_in_call && thread->events_in_call == step.moment.events);

    uint64_t number = trail->step_count++;
    *step_at(trail, number) = step;
    if (!step.is_initialising && (is_plain || is_ordered_field(step.site)))
        check_access(trail, &step, number);
    if (!is_plain)
        note_event(trail, &step);
    return true;
}
