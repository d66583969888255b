#include "cli/command.h"

#include "cli/say.h"
#include "cli/signals.h"
#include "common/clock.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;

    if (!other)
        return false;
    return strcmp(path, other) == 0 ||
           (stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

/* The file is opened before the work starts, so that a bad name costs no run and no old result stays. */
static struct json *open_json(const struct arguments *arguments, struct error *error)
{
    const char *path = arguments_text(arguments, &option_json);

    if (path && (is_same_file(path, arguments->operand) ||
                 is_same_file(path, arguments_text(arguments, &option_near)) ||
                 is_same_file(path, arguments_text(arguments, &option_output)))) {
        error_set(error, "--json would overwrite %s; give it a file of its own", path);
        return NULL;
    }
    return json_create(path, error);
}

static void report_trouble(struct invocation *invocation, const struct error *error)
{
    say("%s", error->message);
    json_string(invocation->json, "message", error->message);
    invocation_conclude(invocation, OUTCOME_ERROR);
}

/* Does the work, or reports `usage_error` if that is not NULL, and writes the result. */
static void invoke(const struct command *command, struct invocation *invocation,
                   const struct error *usage_error)
{
    struct error error;

    invocation->json = open_json(&invocation->arguments, &error);
    if (!invocation->json) {
        say("%s", error.message);
        invocation_conclude(invocation, OUTCOME_ERROR);
        return;
    }
    if (usage_error) {
        report_trouble(invocation, usage_error);
        say("usage: reweave %s %s", command->syntax.name, command->syntax.synopsis);
    } else if (!command->run(invocation, &error)) {
        report_trouble(invocation, &error);
    }
    json_string(invocation->json, "outcome", outcome_name(invocation->outcome));
    json_seconds(invocation->json, "seconds",
                 (clock_nanos(CLOCK_MONOTONIC) - invocation->started_at) / NANOS_PER_MILLI);
    if (!json_finish(invocation->json, &error)) {
        say("%s", error.message);
        invocation_conclude(invocation, OUTCOME_ERROR);
    }
}

int command_run(const struct command *command, char *const *words)
{
    struct invocation invocation = {.started_at = clock_nanos(CLOCK_MONOTONIC), .outcome = OUTCOME_PASS};
    struct error usage_error;
    bool parsed = arguments_parse(&command->syntax, words, &invocation.arguments, &usage_error);

    if (arguments_has(&invocation.arguments, &option_help))
        syntax_print_help(&command->syntax, stdout);
    else
        invoke(command, &invocation, parsed ? NULL : &usage_error);
    arguments_free(&invocation.arguments);
    if (invocation.exit_signal)
        signals_die(invocation.exit_signal);
    return command_flush_output(invocation.exit_status);
}
