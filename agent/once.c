#include "agent/once.h"

#include "agent/exploration.h"
#include "agent/launch.h"
#include "agent/stack.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/string_list.h"
#include "explorer/near.h"
#include "schedules/journal.h"

#include <string.h>
#include <unistd.h>

/* More than these is no story. */
enum {
    TOLD_PREEMPTIONS = 12
};

static struct journal *journal;
static uint64_t last_ticket;
static int64_t started_at;
static struct strategy *strategy;
static struct string_list thread_names;
static uint64_t preemptions;

static void require(bool written)
{
    if (!written)
        agent_fail("cannot write the schedule: %s", journal_problem(journal));
}

/* Runs on the thread that is losing the token. */
static void tell(const struct choice *choice, size_t index)
{
    char *story = exploration.result->story;
    size_t used = strlen(story);
    FILE *out = fmemopen(story + used, sizeof exploration.result->story - used - 1, "w");
    const char *next = thread_names.items[choice->steps[index].thread];

    if (!out)
        return;
    if (choice->steps[index].readiness == STEP_SPURIOUS) {
        fprintf(out, "\"%s\" wakes spuriously\n", next);
    } else {
        const struct step *current = &choice->steps[choice->current];
        fprintf(out, "\"%s\" is preempted by \"%s\"%s, before its %s", thread_names.items[current->thread],
                next, choice->steps[index].readiness == STEP_TIMEOUT ? " (whose time is up)" : "",
                site_kind_name(current->kind));
        stack_print_program_frame(thread_current()->env, out);
        fputc('\n', out);
    }
    fclose(out);
}

static size_t choose(struct chooser *chooser, const struct choice *choice)
{
    size_t index = strategy->chooser.choose(&strategy->chooser, choice);

    (void)chooser;
    if (choice_preempts(choice, index) && preemptions++ < TOLD_PREEMPTIONS)
        tell(choice, index);
    return index;
}

static size_t pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    (void)chooser;
    return strategy->chooser.pick_waiter(&strategy->chooser, thread_keys, count);
}

void once_load(void)
{
    static struct chooser telling = {choose, pick_waiter};
    const struct search_request *request = exploration.request;
    struct strategy_options options = exploration_strategy_options();
    bool confirms = request->goal == GOAL_CONFIRM;

    strategy = confirms ? near_new(&options, &exploration.hint.plan) : exploration_new_strategy();
    uint64_t seed = strategy->begin(strategy, request->first_schedule);
    exploration_begin(&telling, confirms ? agent.seed : seed, !confirms || request->races_fail);
}

void once_start(void)
{
    struct manifest manifest;
    struct error error;

    launch_describe(&manifest);
    manifest.explored = true;
    journal = journal_create(agent.options.journal, &manifest, &error);
    if (!journal)
        agent_fail("%s", error.message);
    manifest_free(&manifest);
    started_at = clock_nanos(CLOCK_MONOTONIC);
    once_add_thread(scheduler_first_thread(exploration.scheduler, THREAD_MAIN), THREAD_NONE, "main");
    once_add_thread(scheduler_first_thread(exploration.scheduler, THREAD_SHUTDOWN), THREAD_NONE,
                    "DestroyJavaVM");
}

void once_add_thread(struct thread_state *thread, uint32_t parent, const char *name)
{
    thread->control = journal_add_thread(journal, parent, name);
    require(thread->control);
    string_list_add(&thread_names, name);
}

void once_add_site(struct point point)
{
    require(journal_site(journal, point.id, point.site));
}

void once_add_class(const char *name, uint64_t hash, const char *outline)
{
    require(!journal || journal_class(journal, name, hash, outline));
}

void once_add_exception(const struct thread_state *thread, const char *description)
{
    require(journal_exception(journal, thread->index, description));
}

void once_turn(struct thread_state *thread, struct point point)
{
    require(journal_turn(thread->control, ++last_ticket, thread->progress, point.id));
}

void once_count(struct thread_state *thread, struct point point, const int64_t *value)
{
    require(!value || journal_value(thread->control, thread->progress, point.id, *value));
    thread->progress += progress_step(point.site);
    *(_Atomic uint64_t *)journal_thread_state(thread->control) = thread->progress;
}

/*
 * A replay stops a thread at an optional site only for a later event there. So a thread that was left
 * at one takes that step now, when it can no longer matter.
 */
static void pin_down(struct jvm_thread *thread, void *unused)
{
    struct point point = scheduler_pending(thread->state);

    (void)unused;
    if (thread != thread_current() && thread->state->jvm && site_kind_is_optional(point.site->kind)) {
        once_turn(thread->state, point);
        once_count(thread->state, point, &(int64_t){0});
    }
}

void once_stop(void)
{
    const struct failure *failure = &exploration.failure;

    if (failure->outcome != OUTCOME_DEADLOCK)
        threads_visit(pin_down, NULL);

    journal_set_milliseconds(journal, (clock_nanos(CLOCK_MONOTONIC) - started_at) / NANOS_PER_MILLI);
    if (failure->outcome == OUTCOME_DEADLOCK)
        journal_set_deadlocked(journal);
    if (failure->outcome == OUTCOME_LIVELOCK)
        journal_set_livelocked(journal);
    journal_set_complete(journal);

    exploration.is_running = false;
    exploration.result->schedules = 1;
    exploration.result->first_preemptions = preemptions;
    exploration.result->preemptions = preemptions;
    exploration.result->jumped_nanos = scheduler_jumped(exploration.scheduler);
    plan_copy(&exploration.hint.plan, plan_noter_plan(exploration.noter));
    exploration_conclude(failure->outcome, failure->description);
}

void once_end(void)
{
    once_stop();
    _exit(EXIT_FAILED);
}
