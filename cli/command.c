#include "cli/command.h"

#include "cli/config.h"
#include "cli/paths.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"
#include "report/junit_xml.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void invocation_conclude(struct invocation *invocation, enum outcome outcome)
{
    invocation->outcome = outcome;
    invocation->exit_status = outcome_exit_status(outcome);
}

int command_flush_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    say("cannot write to standard output: %s", strerror(errno));
    return EXIT_TROUBLE;
}

/* A report must not take the place of a file that the subcommand reads, or of another that it writes. */
static bool check_own_file(const struct arguments *arguments, const struct option *report,
                           struct error *error)
{
    static const struct option *const files[] = {&option_near,    &option_config,    &option_output,
                                                 &option_json,    &option_junit_xml, &option_html,
                                                 &option_perfetto};
    const char *path = arguments_text(arguments, report);
    bool is_taken = false;

    if (!path)
        return true;
    for (size_t i = 0; i < arguments->operands.count; i++)
        is_taken |= path_is_same_file(path, arguments->operands.items[i]);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        is_taken |= files[i] != report && path_is_same_file(path, arguments_text(arguments, files[i]));
    return !is_taken ||
           error_set(error, "%s would overwrite %s; give it a file of its own", report->name, path);
}

static bool empty_file(const char *path, struct error *error)
{
    FILE *file = fopen(path, "we");

    return (file && fclose(file) == 0) || error_set(error, "cannot write %s: %s", path, strerror(errno));
}

/* The files are opened before the work starts, so that a bad name costs no run and no old result stays. */
static struct json *open_reports(const struct arguments *arguments, struct error *error)
{
    const char *xml = arguments_text(arguments, &option_junit_xml);

    if (!check_own_file(arguments, &option_json, error) ||
        !check_own_file(arguments, &option_junit_xml, error) ||
        !check_own_file(arguments, &option_html, error) ||
        !check_own_file(arguments, &option_perfetto, error) || (xml && !empty_file(xml, error)))
        return NULL;
    return json_create(arguments_text(arguments, &option_json), error);
}

static void report_trouble(struct invocation *invocation, const struct error *error)
{
    say("%s", error->message);
    json_string(invocation->json, "message", error->message);
    invocation_conclude(invocation, OUTCOME_ERROR);
}

/* CI servers see only the rows, so the trouble of the subcommand as a whole must be one of them. */
static void add_trouble_row(const struct command *command, struct test_results *results, const char *message)
{
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].outcome == OUTCOME_ERROR && results->items[i].summary &&
            strcmp(results->items[i].summary, message) == 0)
            return;
    test_results_add_own(results, command->syntax.name, OUTCOME_ERROR, message);
}

/* `trouble` is why the subcommand could not do its job, or NULL. */
static void write_results(const struct command *command, struct invocation *invocation, const char *trouble)
{
    const char *xml = arguments_text(&invocation->arguments, &option_junit_xml);
    struct test_results *results = &invocation->results;
    struct error error;

    if (!trouble && invocation->exit_signal)
        trouble = "a signal ended the search early";
    if (trouble && (xml || results->count))
        add_trouble_row(command, results, trouble);
    if (results->count == 0)
        return;
    test_results_write_json(results, invocation->json);
    if (xml && !junit_xml_write(xml, results, &error)) {
        say("%s", error.message);
        invocation_conclude(invocation, OUTCOME_ERROR);
    }
}

/* Does the work, unless there is `trouble` to report already, and writes the result. */
static void invoke(const struct command *command, struct invocation *invocation, const struct error *trouble)
{
    struct error error;

    invocation->json = open_reports(&invocation->arguments, &error);
    if (!invocation->json) {
        arguments_blame_default(&invocation->arguments, &error);
        say("%s", error.message);
        invocation_conclude(invocation, OUTCOME_ERROR);
        return;
    }
    if (!trouble && !command->run(invocation, &error)) {
        arguments_blame_default(&invocation->arguments, &error);
        trouble = &error;
    }
    if (trouble)
        report_trouble(invocation, trouble);
    write_results(command, invocation, trouble ? trouble->message : NULL);
    json_string(invocation->json, "outcome", outcome_name(invocation->outcome));
    json_seconds(invocation->json, "seconds",
                 (clock_nanos(CLOCK_MONOTONIC) - invocation->started_at) / NANOS_PER_MILLI);
    if (!json_finish(invocation->json, &error)) {
        say("%s", error.message);
        invocation_conclude(invocation, OUTCOME_ERROR);
    }
}

static bool add_defaults(const struct command *command, const struct command_list *all,
                         struct arguments *arguments, struct error *error)
{
    if (!syntax_takes_config(&command->syntax))
        return true;
    struct syntax *syntaxes = memory_new(all->count, sizeof *syntaxes);
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++)
        if (syntax_takes_config(&all->items[i]->syntax))
            syntaxes[count++] = all->items[i]->syntax;
    bool added = config_apply(syntaxes, count, &command->syntax, arguments, error);

    free(syntaxes);
    return added;
}

int command_run(const struct command *command, const struct command_list *all, char *const *words)
{
    struct invocation invocation = {.started_at = clock_nanos(CLOCK_MONOTONIC), .outcome = OUTCOME_PASS};
    struct error error;
    bool parsed = arguments_parse(&command->syntax, words, &invocation.arguments, &error);

    if (arguments_has(&invocation.arguments, &option_help)) {
        syntax_print_help(&command->syntax, stdout);
    } else if (parsed) {
        invoke(command, &invocation,
               add_defaults(command, all, &invocation.arguments, &error) ? NULL : &error);
    } else {
        invoke(command, &invocation, &error);
        say("usage: reweave %s %s", command->syntax.name, command->syntax.synopsis);
    }
    arguments_free(&invocation.arguments);
    test_results_free(&invocation.results);
    if (invocation.exit_signal)
        signals_die(invocation.exit_signal);
    return command_flush_output(invocation.exit_status);
}
