/* The command line itself: help, wrong usage, and --json. */
#include "tests/support/cli_fixture.h"

#include "cli/command.h"
#include "common/memory.h"

#include <unistd.h>

static void help_and_version_go_to_standard_output(void **state)
{
    static const char *const commands[] = {"record", "replay", "explore", "shrink", "show", "rewrite"};
    const char *overview = REWEAVE(0, "--help")->out;

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(overview, commands[i]);
        const char *help = REWEAVE(0, commands[i], "--help")->out;
        assert_contains(help, "--json FILE");
    }
    assert_memory_equal(REWEAVE(0, "--version")->out, "reweave ", strlen("reweave "));
}

static void wrong_usage_exits_125_and_says_why(void **state)
{
    const struct {
        const char *const *words;
        const char *message;
    } cases[] = {
        {WORDS(NULL), "Usage: reweave"},
        {WORDS("recrod"), "unknown command 'recrod'"},
        {WORDS("record"), "needs a Java command"},
        {WORDS("record", "--"), "must follow --"},
        {WORDS("record", "java", "Main"), "put -- before"},
        {WORDS("record", "--fast", "--", "java"), "unknown option '--fast'"},
        {WORDS("record", "-o", "--", "java"), "--output needs a value"},
        {WORDS("record", "-o", "a", "--output=b", "--", "java"), "given twice"},
        {WORDS("record", "--until-failure", "0", "--", "java"), "whole number"},
        {WORDS("record", "--until-failure=-1", "--", "java"), "whole number"},
        {WORDS("record", "--until-failure", "99999999999999999999", "--", "java"), "whole number"},
        {WORDS("replay"), "needs a schedule file"},
        {WORDS("replay", "a", "--trust=yes"), "takes no value"},
        {WORDS("explore"), "needs a Java command"},
        {WORDS("explore", "--time", "0", "--", "java"), "number of seconds"},
        {WORDS("explore", "--time", "1e3", "--", "java"), "number of seconds"},
        {WORDS("explore", "--seed=-1", "--", "java"), "from 0 up"},
        {WORDS("explore", "--jobs", "99999", "--", "java"), "--jobs can be at most"},
        {WORDS("explore", "--shard", "0/2", "--", "java"), "--shard needs I/N"},
        {WORDS("explore", "--shard", "3/2", "--", "java"), "--shard needs I/N"},
        {WORDS("explore", "--shard", "2", "--", "java"), "--shard needs I/N"},
        {WORDS("explore", "--strategy", "luck", "--", "java"), "portfolio"},
        {WORDS("explore", "--max-preemptions", "2", "--", "java"), "needs --strategy systematic"},
        {WORDS("explore", "--near", "a.rws", "--json", "a.rws"), "would overwrite"},
        {WORDS("shrink"), "needs a schedule file"},
        {WORDS("show", "a", "b"), "unexpected argument 'b'"},
        {WORDS("show", "a", "--inputs"), "unknown option"},
        {WORDS("rewrite", "A.class"), "-o OUT"},
        {WORDS("rewrite", "Missing.class", "-o", "Out.class"), "Missing.class"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct process *run = cli_run(state, EXIT_TROUBLE, cases[i].words);

        assert_contains(run->err, cases[i].message);
        assert_string_equal(run->out, "");
    }
}

static void options_after_the_dashes_are_the_programs(void **state)
{
    const struct process *run = REWEAVE(0, "record", "--", "java", "describe", "--help", "--json", "x");

    assert_contains(run->out, "argument --help\nargument --json\n");
    assert_false(cli_has_file(state, "x"));
}

static void json_reports_wrong_usage(void **state)
{
    REWEAVE(EXIT_TROUBLE, "replay", "--bad", "--json", "result.json");
    cli_assert_file_contains(state, "result.json", "\"outcome\": \"error\"");
    cli_assert_file_contains(state, "result.json", "unknown option '--bad'");
}

static void unwritable_json_fails_before_the_program_runs(void **state)
{
    const struct process *run =
        REWEAVE(EXIT_TROUBLE, "record", "--json", "no/such", "--", "java", "print=ran");

    assert_contains(run->err, "no/such");
    assert_string_equal(run->out, "");
}

static void json_never_overwrites_the_schedule(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java");
    REWEAVE(EXIT_TROUBLE, "show", "a.rws", "--json", "./a.rws");
    REWEAVE(0, "show", "a.rws");
}

static void a_missing_agent_is_named(void **state)
{
    assert_int_equal(unlink(scratch_path(state, CLI_FOLDER "/lib/libreweave.so")), 0);
    const struct process *run = REWEAVE(EXIT_TROUBLE, "record", "--", "java", "Main");

    assert_contains(run->err, "libreweave.so");
    assert_false(cli_has_file(state, "Main.rws"));
}

static void rewrite_reports_what_it_did(void **state)
{
    file_write_text(scratch_path(state, "in/notes.txt"), "not a class");
    REWEAVE(0, "rewrite", "in", "-o", "out", "--json", "result.json");
    cli_assert_file_contains(state, "out/notes.txt", "not a class");
    cli_assert_file_contains(state, "result.json", "\"copied\": 1");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cli_test(help_and_version_go_to_standard_output),
        cli_test(wrong_usage_exits_125_and_says_why),
        cli_test(options_after_the_dashes_are_the_programs),
        cli_test(json_reports_wrong_usage),
        cli_test(unwritable_json_fails_before_the_program_runs),
        cli_test(json_never_overwrites_the_schedule),
        cli_test(a_missing_agent_is_named),
        cli_test(rewrite_reports_what_it_did),
    };

    (void)argc;
    fake_java_take_over(argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
