#include "cli/test_run.h"

#include "cli/explore_report.h"
#include "cli/replay.h"
#include "cli/say.h"
#include "cli/search_report.h"
#include "cli/signals.h"
#include "cli/signature.h"
#include "cli/trust.h"
#include "common/memory.h"
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

/* The glue reads these. */
#define IGNORE_UNCAUGHT "-Dreweave.child.ignore-uncaught=true"
#define COVERED "-Dreweave.child.covered=true"

const struct option option_ignore_uncaught = {"--ignore-uncaught", NULL, OPTION_FLAG, NULL,
                                              "let other threads end with an exception, as test runners do"};

bool test_setup_is_covered(const struct test_setup *setup)
{
    for (size_t i = 0; i < setup->java.count; i++)
        if (jvm_is_coverage_option(setup->java.items[i]))
            return true;
    return false;
}

/* `start` lacks its main class, and `properties` has spaces between its words. */
static struct string_list command_for(const struct test_run *run, const struct string_list *start,
                                      const char *properties)
{
    struct string_list command = {0};

    for (size_t i = 0; i < start->count; i++)
        string_list_add(&command, start->items[i]);
    string_list_add_words(&command, properties);
    test_case_add_arguments(run->test, &command);
    return command;
}

/* Of a test that has not failed and has never passed. */
static bool explain_no_pass(struct test_run *run, struct error *error)
{
    if (!run->news.why_skipped && !run->news.is_absent)
        return error_set(error, "the JVM was halted before the test had ended");
    run->row->is_skipped = true;
    run->row->summary = memory_string(run->news.why_skipped ? run->news.why_skipped : "it has no invocation");
    return true;
}

static void note_failure(struct test_run *run, const struct manifest *manifest, enum outcome outcome,
                         const char *file, const char *output, const char *report)
{
    run->row->outcome = outcome;
    run->row->summary = summary_ending(manifest);
    run->row->file = memory_string(file);
    run->row->signature = signature_of(manifest, output, report);
}

/* Exploring */

/* The search saw no failure, and its schedules ran to an end that was no pass. */
static bool has_only_ended(const struct search_run *search)
{
    const struct findings *findings = &search->findings;

    return findings->schedules && !findings->test.has_passed && !findings->has_trouble &&
           !search->first_description && !signals_interruption();
}

bool test_run_explore(struct test_run *run, const struct test_setup *setup, struct error *error)
{
    struct search_settings settings = setup->settings;
    struct search_run search;

    settings.command =
        command_for(run, &setup->settings.command,
                    arguments_has(setup->arguments, &option_ignore_uncaught) ? IGNORE_UNCAUGHT : "");
    if (!search_run(&search, &settings, run->output, error)) {
        string_list_free(&settings.command);
        return false;
    }
    bool is_judged = !has_only_ended(&search);

    run->news = search.findings.test;
    search.findings.test = (struct test_news){0};
    bool is_sound =
        is_judged ? explore_report(&run->invocation, &search, run->row, error) : explain_no_pass(run, error);

    if (search.failure.draft)
        run->exception = memory_string(search.verdict.test_exception);
    search_run_free(&search);
    string_list_free(&settings.command);
    return is_sound;
}

/* Recording */

static bool judge_recording(struct test_run *run, const struct destination *destination,
                            const struct jvm *jvm, const char *output, struct error *error)
{
    struct schedule_reader *reader = schedule_open(destination->draft, error);

    if (!reader)
        return false;
    const struct manifest *manifest = schedule_manifest(reader);
    enum outcome outcome = verdict_on_recording(manifest);
    bool is_sound;

    if (outcome == OUTCOME_PASS) {
        is_sound = run->news.has_passed || explain_no_pass(run, error);
    } else if ((is_sound = destination_keep(destination, error))) {
        trust_remember(&manifest->command, manifest->directory);
        note_failure(run, manifest, outcome, destination->name, output, NULL);
        run->exception = memory_string(jvm->page->test.exception);
        say("the recorded run failed with %s", run->row->summary);
        search_report_replay(destination->name, true);
    }
    schedule_close(reader);
    return is_sound;
}

static bool record(struct test_run *run, const struct string_list *command, const struct test_setup *setup,
                   const struct destination *destination, struct error *error)
{
    struct jvm_launch launch = {
        .command = command,
        .agent.mode = AGENT_RECORD,
        .agent.journal = destination->journal,
        .agent.end_deadlock = true,
        .agent.include = *setup->settings.include,
        .agent.exclude = *setup->settings.exclude,
        .agent.fields = *setup->settings.fields,
        .capture = true,
    };
    struct jvm jvm;
    size_t size;

    if (!jvm_start(&jvm, &launch, error))
        return false;
    jvm_wait(&jvm);
    char *output = jvm_output(&jvm, &size);

    say_output("the run's output:", output, size);
    say_lines(jvm.page->remarks);
    test_news_merge(&run->news, &jvm.page->test);
    run->row->schedules++;
    bool is_sound = (!signals_interruption() || error_set(error, "the run was interrupted")) &&
                    jvm_check_agent(&jvm, error) &&
                    destination_convert(destination, jvm.exit_status, error) &&
                    judge_recording(run, destination, &jvm, output, error);

    free(output);
    jvm_free(&jvm);
    return is_sound;
}

/* The test runs as it would without reweave, so what other threads throw does not fail it. */
bool test_run_record(struct test_run *run, const struct test_setup *setup, struct error *error)
{
    struct string_list command = command_for(
        run, &setup->java, test_setup_is_covered(setup) ? IGNORE_UNCAUGHT " " COVERED : IGNORE_UNCAUGHT);
    struct destination destination;
    bool is_sound = destination_open(&destination, run->output, &command, error);

    if (is_sound) {
        is_sound = record(run, &command, setup, &destination, error);
        if (!run->row->file)
            destination_discard(&destination);
        destination_close(&destination);
    }
    string_list_free(&command);
    return is_sound;
}

/* Replaying */

/* The launcher, the class path and the options are the user's own, so no stranger's command runs. */
bool test_run_replay(struct test_run *run, const struct test_setup *setup, struct error *error)
{
    const struct manifest *manifest = schedule_manifest(setup->schedule->reader);
    bool is_covered = string_list_match(&manifest->command, COVERED) && test_setup_is_covered(setup);
    struct string_list command =
        command_for(run, is_covered ? &setup->java : &setup->settings.command,
                    string_list_match(&manifest->command, IGNORE_UNCAUGHT) ? IGNORE_UNCAUGHT : "");
    struct replay_request request = {
        .path = setup->schedule->path, .manifest = manifest, .command = &command, .capture = true};
    struct verdict verdict = {0};

    run->invocation.arguments.operand = setup->schedule_name;
    bool is_sound = rerun_settle(&request.rerun, setup->arguments, &command, error) &&
                    replay_and_report(&run->invocation, &request, NULL, &verdict, error);

    run->row->schedules = 1;
    if (is_sound && verdict.outcome == OUTCOME_DIVERGED) {
        say("if the code has changed since, explore with the option --near=%s", setup->schedule_name);
        run->row->outcome = OUTCOME_DIVERGED;
        run->row->summary = memory_format("a divergence from %s", setup->schedule_name);
        run->row->signature = memory_string(outcome_name(OUTCOME_DIVERGED));
    } else if (is_sound && verdict.outcome != OUTCOME_PASS) {
        note_failure(run, manifest, verdict.outcome, setup->schedule_name, verdict.output, verdict.report);
        run->exception = memory_string(verdict.test_exception);
    }
    verdict_free(&verdict);
    string_list_free(&command);
    return is_sound;
}
