#include "cli/search_jvm.h"

#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"

#include <signal.h>
#include <unistd.h>

/* An ended JVM wakes the command at once. This is how late it may see what a running one reports. */
#define PAUSE_NANOS (5 * NANOS_PER_MILLI)
/* The agent stops within about a tenth of this, even on a busy machine. */
#define GRACE_NANOS NANOS_PER_SECOND
/* A JVM that is shrinking holds the only copy of a failure, so it gets this long beyond its budget. */
#define SHRINKING_GRACE_NANOS (JVM_PATIENCE_SECONDS * NANOS_PER_SECOND)

/*
 * Options for the searching JVMs alone: a fresh one must run as a replay will, and its command is stored.
 * They come before the user's own, which therefore win.
 */
static const struct {
    const char *option;
    /* A glob for the user's options that the JVM would refuse beside this one, or NULL. */
    const char *unless;
} tuning[] = {
    {"-XX:-UsePerfData", NULL},
    {"-Xshare:off", NULL},
    {"-XX:+UseSerialGC", "-XX:+Use*GC"},
};

static struct string_list build_command(const struct string_list *command, bool is_tuned)
{
    struct string_list words = {0};

    string_list_add(&words, command->items[0]);
    for (size_t i = 0; is_tuned && i < COUNT_OF(tuning); i++)
        if (!tuning[i].unless || !string_list_match(command, tuning[i].unless))
            string_list_add(&words, tuning[i].option);
    for (size_t i = 1; i < command->count; i++)
        string_list_add(&words, command->items[i]);
    return words;
}

bool search_jvm_is_fresh(const struct search_jvm *self)
{
    return self->task.goal == GOAL_ONCE || self->task.goal == GOAL_CONFIRM;
}

bool search_jvm_start(struct search_jvm *self, const struct search_settings *settings,
                      const struct search_task *task, struct error *error)
{
    *self = (struct search_jvm){.task = *task, .advanced_at = clock_nanos(CLOCK_MONOTONIC)};

    bool is_fresh = search_jvm_is_fresh(self);
    struct string_list command = build_command(&settings->command, task->is_tuned && !is_fresh);
    struct jvm_launch launch = {
        .command = &command,
        .directory = settings->directory,
        .rerun = settings->rerun,
        .agent.mode = AGENT_EXPLORE,
        .agent.in = is_fresh ? NULL : settings->in,
        .agent.hint = task->hint,
        .agent.found = task->found,
        .agent.journal = is_fresh ? task->journal : NULL,
        .agent.include = *settings->include,
        .agent.exclude = *settings->exclude,
        .agent.fields = *settings->fields,
        .agent.chaos = settings->chaos,
        .request = settings->request,
        .processors = settings->processors,
        .capture = true,
        .patience_nanos = JVM_PATIENCE_SECONDS * NANOS_PER_SECOND,
    };

    launch.request.goal = task->goal;
    launch.request.job = task->job;
    launch.request.core = task->job;
    launch.request.first_schedule = task->first_schedule;
    launch.request.schedules = is_fresh ? 1 : task->schedules;
    /* What an earlier JVM left must not pass for this one's. */
    if (task->found)
        unlink(task->found);
    unlink(task->journal);

    bool started = jvm_start(&self->jvm, &launch, error);
    string_list_free(&command);
    return started;
}

enum outcome search_jvm_failure(const struct search_jvm *self)
{
    const struct status_page *page = self->jvm.page;

    if (page->phase != STATUS_FINISHED || outcome_exit_status(page->outcome) != EXIT_FAILED)
        return OUTCOME_PASS;
    return page->outcome;
}

bool search_jvm_has_failure(const struct search_jvm *self)
{
    const struct status_page *page = self->jvm.page;

    return page->phase == STATUS_FINISHED ? search_jvm_failure(self) != OUTCOME_PASS
                                          : page->result.is_shrinking;
}

void search_jvm_kill(struct search_jvm *self)
{
    if (self->was_killed || jvm_poll(&self->jvm))
        return;
    self->was_killed = true;
    kill(self->jvm.pid, SIGKILL);
}

void search_jvm_stop(struct search_jvm *self)
{
    self->jvm.page->request.stop_shrinking = signals_interruption() != 0;
    if (self->stopped_at)
        return;
    self->stopped_at = clock_nanos(CLOCK_MONOTONIC);
    self->jvm.page->request.stop = true;
    /* One that is still starting has nothing to report, and would keep a core busy until it could. */
    if (self->jvm.page->phase < STATUS_RUNNING)
        search_jvm_kill(self);
}

static int64_t grace_nanos(const struct search_jvm *self)
{
    if (!search_jvm_has_failure(self) || signals_interruption())
        return GRACE_NANOS;
    return (int64_t)self->jvm.page->request.shrink_milliseconds * NANOS_PER_MILLI + SHRINKING_GRACE_NANOS;
}

bool search_jvm_poll(struct search_jvm *self)
{
    bool has_ended = jvm_poll(&self->jvm);
    uint64_t schedules = self->jvm.page->result.schedules;
    int64_t now = clock_nanos(CLOCK_MONOTONIC);

    if (schedules != self->schedules)
        self->advanced_at = now;
    self->schedules = schedules;
    /* A signal to the whole group may have ended the JVM before the command took its own copy. */
    if (has_ended)
        signals_drain();
    else if (self->stopped_at && now - self->stopped_at > grace_nanos(self))
        search_jvm_kill(self);
    return has_ended;
}

void search_jvm_pause(void)
{
    if (signals_next(PAUSE_NANOS).number == SIGTSTP)
        signals_suspend();
}

bool search_jvm_was_cut_off(const struct search_jvm *self)
{
    return self->was_killed || signals_interruption();
}
