/* What is installed, and doctor. `make test-install` has the slow checks, in a bare root. */
#include "common/memory.h"
#include "common/outcome.h"
#include "tests/support/example.h"
#include "tests/support/trial.h"

#define ODD_PREFIX "my tools=1"

/* The script sees the absolute build folder as $1. Returns its output, until the next call. */
static const char *run_script(const char *script, const char *second, const char *third)
{
    static struct process process;
    char *build = realpath(BUILD_DIR, NULL);

    if (process.command)
        process_free(&process);
    process = PROCESS_RUN("bash", "-euo", "pipefail", "-c", script, "bash", build, second, third);
    free(build);
    process_assert_status(&process, 0);
    return process.out;
}

static void the_agent_exports_only_entry_points(struct trial *trial)
{
    const char *symbols = run_script("nm -D --defined-only \"$1/lib/libreweave.so\" | cut -d' ' -f3", "", "");

    (void)trial;
    assert_contains(symbols, "Agent_OnLoad\n");
    for (const char *line = symbols; *line; line = strchr(line, '\n') + 1)
        if (strstr(line, "Agent_On") != line && strstr(line, "Java_") != line)
            fail_msg("the agent exports %s", line);
}

/* Under -agentpath, the agent compresses the schedule after the program has loaded its libraries. */
static void a_program_keeps_its_own_zstd_and_zlib(struct trial *trial)
{
    char *agent = realpath(TEST_AGENT, NULL), *user = realpath(BUILD_DIR "/tests/decoys/libuser.so", NULL);
    char *class_path = example_class_path(trial->line);
    const struct process *plain = trial_run(trial, 0, "java -cp %s OwnLibraries %s", class_path, user);

    /* Where the launcher itself links to the system's zlib, no program gets its own. */
    assert_contains(plain->out, "own zstd: true");
    assert_string_equal(trial_run(trial, 0,
                                  "java -agentpath:%s=record,out=" TRIAL_SCHEDULE " -cp %s OwnLibraries %s",
                                  agent, class_path, user)
                            ->out,
                        plain->out);
    assert_string_equal(trial_run(trial, 0, "reweave replay --trust " TRIAL_SCHEDULE)->out, plain->out);
    free(class_path);
    free(user);
    free(agent);
}

static void an_installed_copy_works_and_can_be_removed(struct trial *trial)
{
    const char *prefix = scratch_path(&trial->scratch, ODD_PREFIX);

    file_write_text(scratch_path(&trial->scratch, ODD_PREFIX "/lib/reweave/mine"), "");
    run_script("packaging/install-files add \"$1\" \"$2\"", prefix, "");
    assert_contains(run_script("export XDG_STATE_HOME=$2/state PATH=$3/bin:$PATH\n"
                               "tests/install/try \"$1/examples\" \"$2/bin/reweave\"; rm -r \"$2/state\"",
                               prefix, trial->jdk->home),
                    "explores, records and replays");
    assert_string_equal(
        run_script("packaging/install-files remove \"$1\" \"$2\"; find \"$2\" ! -type d -printf %P", prefix,
                   ""),
        "lib/reweave/mine");
}

static const char *complete(const char *words)
{
    return run_script(
        "source <(\"$1/bin/reweave\" --completion=bash); read -ra COMP_WORDS <<<\"reweave $2\"\n"
        "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); set +e; _reweave; echo \"${COMPREPLY[*]} \"",
        words, "");
}

static struct string_list list_words(const char *script, const char *argument)
{
    struct string_list words = {0};

    string_list_add_words(&words, run_script(script, argument, ""));
    assert_true(words.count > 1);
    return words;
}

static void assert_lists(const char *text, const char *format, const char *name)
{
    char *part = memory_format(format, name);

    assert_contains(text, part);
    free(part);
}

static void all_that_help_names_is_in_the_manual_the_completion_and_doctor(struct trial *trial)
{
    struct string_list commands = list_words(
        "\"$1/bin/reweave\" --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]*\\).*/\\1/p' | xargs echo -n",
        "");
    const char *doctor = trial_run(trial, EXIT_PASSED, "reweave doctor --java %s", trial->jdk->java)->out;

    for (char **command = commands.items; *command; command++) {
        struct string_list options = list_words("\"$1/bin/reweave\" $2 --help | sed -En '/^Options:/,$s/^  "
                                                "(-[^ ]*, )?(--[a-z-]*).*/\\2/p' | xargs echo -n",
                                                *command);
        char *line = memory_format("%s --", *command);
        char *offered = memory_string(complete(line));
        const char *section = run_script(
            "\"$1/bin/reweave\" --manual | sed -n \"/^.SS $2$/,/^.S[SH]/p\" | tr -d '\\\\'", *command, "");

        for (char **option = options.items; *option; option++) {
            assert_lists(offered, "%s ", *option);
            assert_lists(section, "fB%sfR", *option);
        }
        if (strcmp(*command, "doctor") != 0)
            assert_lists(doctor, "\n%s  ", *command);
        free(offered);
        free(line);
        string_list_free(&options);
    }
    string_list_free(&commands);
    assert_string_equal(complete("rep"), "replay \n");
    assert_string_equal(complete("explore --strategy = sys"), "systematic \n");
    assert_string_equal(complete("record -- java --jso"), " \n");
}

static void doctor_names_what_is_lacking(struct trial *trial)
{
    const char *report =
        trial_run(trial, EXIT_TROUBLE, "reweave doctor --java absent --json doctor.json")->out;
    char *json = file_read(scratch_path(&trial->scratch, "doctor.json"), NULL);

    assert_contains(report, "record           not ready: cannot run absent");
    assert_contains(report, "explore          not ready: see record");
    assert_contains(report, "show             ready");
    assert_contains(json, "cannot run absent");
    free(json);

    /* Only a real run shows that this one cannot start. */
    char *script = memory_format("#!/bin/sh\nexec %s -XX:+NoSuchOption \"$@\"\n", trial->jdk->java);
    file_write_text(scratch_path(&trial->scratch, "broken"), script);
    free(script);
    trial_run(trial, 0, "/bin/chmod +x broken");
    assert_contains(trial_run(trial, EXIT_TROUBLE, "reweave doctor --java ./broken")->out, "NoSuchOption");
}

int main(int argc, char **argv)
{
    TRIALS_ADD_ONCE(the_agent_exports_only_entry_points, "HelloWorld", NULL);
    TRIALS_ADD(a_program_keeps_its_own_zstd_and_zlib, "OwnLibraries", NULL);
    TRIALS_ADD_ONCE(an_installed_copy_works_and_can_be_removed, "HelloWorld", NULL);
    TRIALS_ADD_ONCE(all_that_help_names_is_in_the_manual_the_completion_and_doctor, "HelloWorld", NULL);
    TRIALS_ADD_ONCE(doctor_names_what_is_lacking, "HelloWorld", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
