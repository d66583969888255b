#include "cli/failure.h"

#include "cli/signals.h"
#include "cli/verdict.h"
#include "common/memory.h"
#include "report/summary.h"
#include "schedules/journal.h"

#include <stdlib.h>
#include <string.h>

/* The launcher looks for the main class in a running JVM, and then exits just as a program would. */
static const char *const launcher_complaints[] = {
    "Error: Could not find or load main class ",
    "Error: Unable to initialize main class ",
    "Error: LinkageError occurred while loading main class ",
    "Error: Unable to load main class ",
    "Error: Main method ",
    "Error: Invalid or corrupt jarfile ",
    "no main manifest attribute, in ",
    "error: compilation failed",
};

static bool has_line_starting(const char *text, const char *start)
{
    for (const char *at = text; (at = strstr(at, start)); at++)
        if (at == text || at[-1] == '\n')
            return true;
    return false;
}

bool failure_is_launchers(const struct jvm *ended)
{
    enum outcome outcome = ended->page->outcome;

    if (ended->exit_status == 0 || (outcome != OUTCOME_EXIT && outcome_exit_status(outcome) == EXIT_FAILED))
        return false;
    size_t size;
    char *output = jvm_output(ended, &size);
    bool complained = false;

    for (size_t i = 0; i < COUNT_OF(launcher_complaints); i++)
        complained |= has_line_starting(output, launcher_complaints[i]);
    free(output);
    return complained;
}

static bool check_jvm(const struct search_jvm *ended, struct error *error)
{
    if (search_jvm_was_cut_off(ended) && ended->jvm.page->phase != STATUS_FINISHED)
        return true;
    if (failure_is_launchers(&ended->jvm))
        return error_set(error, "the JVM could not start the program; check the Java command");
    if (search_jvm_is_fresh(ended) && ended->jvm.was_stuck)
        return error_set(error, "the JVM showed no sign of life for %d seconds, and was killed",
                         JVM_PATIENCE_SECONDS);
    return jvm_check_agent(&ended->jvm, error);
}

static void describe(struct failure *failure, enum outcome outcome, const char *description)
{
    failure->outcome = outcome;
    free(failure->description);
    failure->description = memory_format("%.*s", (int)strcspn(description, "\n"), description);
}

static void take_agents_word(struct failure *failure, const struct search_jvm *ended)
{
    const char *message = ended->jvm.page->message;
    enum outcome outcome = search_jvm_failure(ended);

    /* Ctrl-C reaches the JVM too, and makes it exit. */
    if (outcome == OUTCOME_EXIT && signals_interruption() && !ended->jvm.page->result.is_shrinking)
        return;
    if (outcome != OUTCOME_PASS)
        describe(failure, outcome, *message ? message : outcome_name(outcome));
    else if (search_jvm_has_failure(ended))
        describe(failure, OUTCOME_DIVERGED, *message ? message : "its JVM ended while shrinking it");
}

/* An agent that obeys a request to stop may not have begun its journal. */
static bool has_run_to_judge(const struct search_jvm *ended)
{
    if (!search_jvm_is_fresh(ended) || search_jvm_was_cut_off(ended))
        return false;
    return !ended->stopped_at || ended->jvm.exit_status != 0 || search_jvm_has_failure(ended);
}

static bool judge_schedule(struct failure *failure, const struct search_jvm *ended, const char *draft,
                           struct error *error)
{
    const struct status_page *page = ended->jvm.page;

    if (!journal_convert(ended->task.journal, draft, ended->jvm.exit_status, error))
        return false;
    failure->draft = schedule_open(draft, error);
    if (!failure->draft)
        return false;
    const struct manifest *manifest = schedule_manifest(failure->draft);
    enum outcome outcome = verdict_on_recording(manifest);

    if (outcome != OUTCOME_PASS) {
        char *ending = summary_ending(manifest);

        describe(failure, outcome, ending);
        free(ending);
    } else if (page->request.races_fail && *page->result.races) {
        describe(failure, FAILURE_RACE_OUTCOME, "a data race");
    } else {
        schedule_close(failure->draft);
        failure->draft = NULL;
    }
    return true;
}

bool failure_read(struct failure *failure, const struct search_jvm *ended, const char *draft,
                  struct error *error)
{
    const struct search_result *result = &ended->jvm.page->result;

    *failure = (struct failure){
        .story = memory_string(result->story),
        .first_preemptions = result->first_preemptions,
        .preemptions = result->preemptions,
        .jumped_nanos = result->jumped_nanos,
        .job = ended->task.job,
    };
    if (!check_jvm(ended, error))
        return false;
    take_agents_word(failure, ended);
    return !has_run_to_judge(ended) || judge_schedule(failure, ended, draft, error);
}

static bool have_same_exception_class(const struct manifest *one, const struct manifest *other)
{
    if (!one->exception_count || !other->exception_count)
        return one->exception_count == other->exception_count;
    const char *first = one->exceptions[0].description;
    const char *second = other->exceptions[0].description;
    size_t length = strcspn(first, ":");

    return strcspn(second, ":") == length && strncmp(first, second, length) == 0;
}

bool failure_matches(const struct failure *failure, const struct manifest *wanted)
{
    const struct manifest *manifest = schedule_manifest(failure->draft);

    if (manifest->outcome != wanted->outcome)
        return false;
    if (wanted->outcome == OUTCOME_EXCEPTION)
        return have_same_exception_class(manifest, wanted);
    return wanted->outcome != OUTCOME_EXIT || manifest->exit_status == wanted->exit_status;
}

void failure_free(struct failure *failure)
{
    if (failure->draft)
        schedule_close(failure->draft);
    free(failure->description);
    free(failure->story);
    *failure = (struct failure){0};
}
