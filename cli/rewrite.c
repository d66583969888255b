/* reweave rewrite: writes classes as the agent would have the JVM load them. */
#include "cli/command.h"
#include "cli/say.h"
#include "report/summary.h"
#include "rewriter/offline.h"

static struct patterns patterns_of(const struct arguments *arguments, const struct option *option)
{
    const struct string_list *list = arguments_list(arguments, option);

    return (struct patterns){(const char *const *)list->items, list->count};
}

static void announce(struct json *json, const char *out, const struct offline_result *result)
{
    say("wrote %s: %zu of %zu class file%s changed, with %zu site%s", out, result->rewritten, result->classes,
        summary_plural(result->classes), result->sites, summary_plural(result->sites));
    json_string(json, "file", out);
    json_unsigned(json, "classes", result->classes);
    json_unsigned(json, "rewritten", result->rewritten);
    json_unsigned(json, "copied", result->copied);
    json_unsigned(json, "sites", result->sites);
    json_strings(json, "warnings", &result->warnings);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *out = arguments_text(arguments, &option_output);
    struct offline_options options = {
        .include = patterns_of(arguments, &option_include),
        .exclude = patterns_of(arguments, &option_exclude),
        .fields = patterns_of(arguments, &option_fields),
    };
    struct offline_result result = {0};

    if (!out)
        return error_set(error, "rewrite needs a place for the result: -o OUT");
    bool rewritten = offline_rewrite(arguments->operand, out, &options, &result, error);

    for (size_t i = 0; i < result.warnings.count; i++)
        say("warning: %s", result.warnings.items[i]);
    if (rewritten)
        announce(invocation->json, out, &result);
    offline_result_free(&result);
    return rewritten;
}

static const struct option *const options[] = {&option_output, &option_include, &option_exclude,
                                               &option_fields, NULL};

const struct command command_rewrite = {
    .syntax.name = "rewrite",
    .syntax.synopsis = "IN -o OUT [OPTIONS]",
    .syntax.description =
        "Adds reweave's hooks to a class file, a folder or a jar, and writes the same kind of thing to OUT.\n"
        "This is for inspecting them: record and replay rewrite classes by themselves, as they load.\n"
        "\n"
        "A PATTERN is a glob over package.Class.member. Its options may be given many times.\n",
    .syntax.options = options,
    .syntax.operand = "a class file, a folder or a jar",
    .summary = "add reweave's hooks to a class file, a folder or a jar",
    .run = run,
};
