/* reweave explore: runs a program under one schedule after another, until it fails. */
#include "cli/explore_report.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/main_class.h"
#include "common/memory.h"

#include <stdlib.h>

static bool explore(struct invocation *invocation, const struct search_settings *settings,
                    struct error *error)
{
    struct search_run run;

    search_settings_label(settings, &invocation->results);
    if (!search_run(&run, settings, arguments_text(&invocation->arguments, &option_output), error))
        return false;
    struct test_result *row = test_results_add(&invocation->results);
    char *main_class = main_class_of(&settings->command);

    row->class_name = main_class ? main_class : memory_string("program");
    row->name = memory_string("main");
    row->milliseconds = run.nanos / NANOS_PER_MILLI;
    say_begin_transcript();
    bool is_sound = explore_report(invocation, &run, row, error);
    struct transcript said = say_end_transcript();

    row->details = said.whole;
    free(said.own_words);
    if (!is_sound) {
        row->outcome = OUTCOME_ERROR;
        row->summary = memory_string(error->message);
    }
    invocation->exit_signal = signals_interruption();
    search_run_free(&run);
    return is_sound;
}

static const struct option *const options[] = {SEARCH_OPTIONS, NULL};

static bool run(struct invocation *invocation, struct error *error)
{
    const char *near_name = arguments_text(&invocation->arguments, &option_near);
    struct search_settings settings;
    struct input near;

    if (near_name && !input_open(&near, near_name, error))
        return false;
    bool explored =
        search_settings_for_explore(&settings, &invocation->arguments, near_name ? &near : NULL, error) &&
        explore(invocation, &settings, error);

    search_settings_free(&settings);
    if (near_name)
        input_close(&near);
    return explored;
}

const struct command command_explore = {
    .syntax.name = "explore",
    .syntax.synopsis = "[OPTIONS] -- java ARGS...",
    .syntax.description =
        "Runs a Java program over and over, with assertions on and its threads interleaved in a new way\n"
        "each time, until it fails. Then it shrinks the failing schedule, checks that it replays, and\n"
        "writes it. The program gets no input, and only the failing run's output is shown.\n"
        "\n"
        "With --schedules and no --time, there is no time limit. With --near, the Java command may be\n"
        "left out, and the one stored in FILE runs as under replay.\n"
        "\n"
        "Exit status: 0 if no failure was found, 1 if one was, 3 if one was seen that would not replay,\n"
        "125 if reweave could not do its job.\n",
    .syntax.options = options,
    .syntax.java = JAVA_OPTIONAL,
    .summary = "search for a schedule under which a Java program fails",
    .run = run,
};
