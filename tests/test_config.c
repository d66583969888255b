/* reweave.yaml: where it is found, what it may say, and what hides what. */
#include "tests/support/cli_fixture.h"

#include "cli/command.h"
#include "cli/config.h"
#include "cli/config_search.h"
#include "common/memory.h"
#include "tests/support/dice.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct option java = {"--java", NULL, OPTION_TEXT, "PATH", ""};
static const struct option java_option = {"--java-option", "-J", OPTION_LIST, "OPTION", ""};
static const struct option class_path = {"--class-path", "-cp", OPTION_TEXT, "CLASSPATH", ""};
static const struct option *const test_options[] = {&java, &java_option, &class_path, &option_time, NULL};
static const struct syntax *const explore = &command_explore.syntax;
static const struct syntax *const test = &(const struct syntax){.name = "test", .options = test_options};

/* The options in force, in the order of the syntax, or else the error. The caller frees it. */
static char *settle(const struct syntax *syntax, const char *command_line)
{
    struct string_list words = {0}, settled = {0};
    const struct syntax syntaxes[] = {*explore, *test};
    struct arguments arguments;
    struct error error;

    string_list_add_words(&words, command_line);
    assert_true(arguments_parse(syntax, words.count ? words.items : (char *[]){NULL}, &arguments, &error));
    bool is_valid = config_apply(syntaxes, COUNT_OF(syntaxes), syntax, &arguments, &error);

    for (const struct option *const *option = syntax->options; *option; option++) {
        const struct string_list *values = arguments_list(&arguments, *option);

        if (arguments_has(&arguments, *option))
            string_list_add(&settled, (*option)->name + 2);
        for (size_t i = 0; (*option)->type != OPTION_FLAG && i < values->count; i++)
            string_list_add(&settled, values->items[i]);
    }
    char *text = is_valid ? string_list_join(&settled, " ") : memory_string(error.message);

    string_list_free(&settled);
    arguments_free(&arguments);
    string_list_free(&words);
    return text;
}

static void assert_settles(const struct syntax *syntax, const char *command_line, const char *expected)
{
    char *settled = settle(syntax, command_line);

    assert_string_equal(settled, expected);
    free(settled);
}

static void higher_layers_hide_lower_ones(void **state)
{
    static const char *const cases[][3] = {
        {"time: 5\nschedules: 9", "", "schedules 9 time 5"},
        {"time: 5\nseed: 1", "--time 7", "time 7 seed 1"},
        {"time: 5", "--schedules 7", "schedules 7"},
        {"schedules: 5", "--time 7", "time 7"},
        {"explore: {schedules: 3}\ntime: 5\ntest: {time: 4}", "", "schedules 3"},
        {"max-preemptions: 2\nstrategy: systematic", "", "strategy systematic max-preemptions 2"},
        {"max-preemptions: 2\nstrategy: systematic", "--strategy pct", "strategy pct"},
        {"max-preemptions: 2", "--strategy systematic", "strategy systematic max-preemptions 2"},
        {"fields: [a, b]\ninclude: c", "--include d", "fields a b include d"},
        {"fields: [a]\nexplore: {fields: []}", "", ""},
        {"fields: a\nprocessors: 2\njobs: 1", "--near x", "jobs 1 near x"},
        {"no-shrink: yes\nfail-on-race: false", "", "no-shrink"},
        {"no-shrink: true", "--no-shrink=false", ""},
        {"no-shrink: true\nexplore: {no-shrink: off}", "", ""},
        {"java: x\nexplore:\n", "", ""},
        {"time: 5", "--config /dev/null", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_write_text(scratch_path(state, CONFIG_NAME), cases[i][0]);
        assert_settles(explore, cases[i][1], cases[i][2]);
    }
    file_write_text(scratch_path(state, CONFIG_NAME), "test: {java-option: -Db}\njava-option: [-Da]");
    assert_settles(test, "-J-Dc", "java-option -Da -Db -Dc");
}

static void paths_start_from_the_file(void **state)
{
    file_write_text(scratch_path(state, CONFIG_NAME),
                    "output: a.rws\njava: jdk/java\nclass-path: ['a:/b', ~/c]\nfields: a/b");
    file_write_text(scratch_path(state, "sub/other.yaml"), "java: java17");
    assert_int_equal(setenv("HOME", "/home/you", true), 0);
    assert_int_equal(chdir("sub"), 0);
    assert_settles(explore, "", "output ../a.rws fields a/b");
    assert_settles(test, "", "java ../jdk/java class-path ../a:/b:/home/you/c");
    assert_settles(test, "--config ../sub/other.yaml", "java java17");
}

static void mistakes_name_their_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"\nshedules: 5", ":2: unknown key 'shedules'; did you mean 'schedules'?"},
        {"preemptions: 5", ":1: unknown key 'preemptions'; did you mean 'max-preemptions'?"},
        {"tests:\n  time: 1", ":1: unknown section 'tests'; did you mean 'test'?"},
        {"test:\n  seed: 1", ":2: 'seed' is an option of explore, but not of test"},
        {"test:\n  time: 5s", ":2: time needs a number of seconds"},
        {"test: 5", ":1: 'test' is a section"},
        {"strategy: sistematic", ":1: strategy cannot be 'sistematic'; did you mean 'systematic'?"},
        {"no-shrink: ture", "did you mean 'true'?"},
        {"seed:", ":1: seed needs a value"},
        {"output: null", ":1: output needs a value"},
        {"seed: [1, 2]", ":1: seed needs one value"},
        {"seed: {a: b}", ":1: seed needs a value, not more keys"},
        {"Trust: true", ":1: 'Trust' cannot be set in a file"},
        {"explore:\n  near: a.rws", ":2: 'near' cannot be set in a file"},
        {"allow_network: true", ":1: 'allow_network' cannot be set in a file"},
        {"seed: 1\nSEED: 2", ":2: 'SEED' is given twice, first on line 1"},
        {"test:\n\ttime: 1", ":2: YAML does not allow a tab here"},
        {"seed: 1\n\ttime: 1", ":2: YAML does not allow a tab here"},
        {"fields: *.count", ":1: a value that starts with * needs quotes"},
        {"seed: &a 1\njobs: *a", ":2: a value that starts with * needs quotes"},
        {"fields: [[[[a]]]]", ":1: this is nested too deeply"},
        {"seed=1", ":1: expected 'key: value'"},
        {"seed: 1\njobs 2\ntime: 3", ":2: this is not valid YAML"},
        {"seed: 1\n---\njobs: 2", ":3: a second document"},
        {"output: \"a\\0b\"", ":1: a text cannot hold a zero byte"},
        {"seed: 1\n# caf\xe9 \n", ":2: invalid trailing UTF-8 octet; save the file as UTF-8"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_write_text(scratch_path(state, CONFIG_NAME), cases[i][0]);
        char *message = settle(explore, "");

        assert_contains(message, cases[i][1]);
        free(message);
    }
    assert_settles(explore, "--config /dev/zero", "/dev/zero is over the limit of 262144 bytes");
    assert_settles(explore, "--config none", "cannot read none: No such file or directory");
    assert_int_equal(unlink(CONFIG_NAME) || mkfifo(CONFIG_NAME, S_IRWXU), 0);
    assert_settles(explore, "", "cannot read reweave.yaml: it is not a regular file");
}

static void editors_make_no_difference(void **state)
{
    static const char *const forms[] = {"\xef\xbb\xbfstrategy: pct\r\n\r\nno-shrink: true\r\n",
                                        "---\n Strategy:\tPCT  # why\n NO_SHRINK: 'True'\n---\n"};
    static const char *const empty[] = {"", "\n\n", "# nothing\n", "---\n", "\xef\xbb\xbf"};
    static const uint16_t wide[] = u"\ufeffstrategy: pct\r\nno-shrink: true";
    const char *path = scratch_path(state, CONFIG_NAME);

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        file_write_text(path, forms[i]);
        assert_settles(explore, "", "strategy pct no-shrink");
    }
    file_write(path, wide, sizeof wide - sizeof *wide);
    assert_settles(explore, "", "strategy pct no-shrink");
    for (size_t i = 0; i < COUNT_OF(empty); i++) {
        file_write_text(path, empty[i]);
        assert_settles(explore, "", "");
    }
}

static void any_text_is_taken_or_refused_with_a_line(void **state)
{
    static const char *const pieces[] = {"test", "time", "fields", ": ", ":\n  ", "\n", "- ",  "[", "]",
                                         "{",    "}",    ",",      "1",  "? ",    "&a", "---", "\t"};
    struct dice dice = {.seed = 1};

    for (int round = 0; round < 1000; round++) {
        struct string_list parts = {0};
        char noise[4];

        for (uint32_t i = dice_below(&dice, 12); i > 0; i--)
            string_list_add(&parts, dice_below(&dice, 20) ? pieces[dice_below(&dice, COUNT_OF(pieces))]
                                                          : dice_text(&dice, noise, sizeof noise));
        char *text = string_list_join(&parts, "");

        file_write_text(scratch_path(state, CONFIG_NAME), text);
        char *settled = settle(test, "--time 3");

        if (strcmp(settled, "time 3") != 0)
            assert_contains(settled, CONFIG_NAME ":");
        free(settled);
        free(text);
        string_list_free(&parts);
    }
}

static void assert_finds(const char *expected)
{
    char *path = config_search();

    assert_string_equal(path ? path : "nothing", expected);
    free(path);
}

static void the_search_stays_within_the_project(void **state)
{
    file_write_text(scratch_path(state, "top/reweave.yml"), "");
    file_write_text(scratch_path(state, "top/a/b/file"), "");
    assert_int_equal(chdir("top/a/b"), 0);
    assert_finds("../../reweave.yml");

    file_write_text(scratch_path(state, "top/a/.git"), "");
    assert_finds("nothing");
    assert_int_equal(unlink("../.git") || setenv("HOME", scratch_path(state, "top/a"), true), 0);
    assert_finds("nothing");
    assert_int_equal(unsetenv("HOME") || chmod("../..", S_ISVTX | ACCESSPERMS), 0);
    assert_finds("nothing");
}

static void a_strangers_file_is_not_obeyed(void **state)
{
    const uid_t stranger = 12345;

    file_write_text(scratch_path(state, "top/" CONFIG_NAME), "");
    file_write_text(scratch_path(state, "top/a/" CONFIG_NAME), "");
    if (chown("top/a/" CONFIG_NAME, stranger, -1) != 0)
        skip();
    assert_int_equal(chdir("top/a"), 0);
    assert_finds("../" CONFIG_NAME);
    assert_int_equal(chown("..", stranger, -1), 0);
    assert_finds("nothing");
    assert_int_equal(chown(".", stranger, -1), 0);
    assert_finds(CONFIG_NAME);
}

static void the_command_obeys_the_file(void **state)
{
    file_write_text(scratch_path(state, CONFIG_NAME), "json: a.json\nrecord:\n  output: a.rws\njobs: 99999");
    assert_contains(REWEAVE(0, "record", "--", "java")->err, "using defaults from reweave.yaml");
    cli_assert_file_contains(state, "a.json", "\"file\": \"a.rws\"");
    assert_contains(REWEAVE(125, "explore", "--", "java")->err, "reweave.yaml:4: --jobs can be at most");

    file_write_text(scratch_path(state, CONFIG_NAME), "trust: true");
    assert_string_equal(REWEAVE(125, "record", "--", "java", "print=ran")->out, "");
    REWEAVE(0, "replay", "a.rws");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cli_test(the_command_obeys_the_file),
        scratch_test_inside(higher_layers_hide_lower_ones),
        scratch_test_inside(paths_start_from_the_file),
        scratch_test_inside(mistakes_name_their_line_and_cause),
        scratch_test_inside(editors_make_no_difference),
        scratch_test_inside(any_text_is_taken_or_refused_with_a_line),
        scratch_test_inside(the_search_stays_within_the_project),
        scratch_test_inside(a_strangers_file_is_not_obeyed),
    };

    (void)argc;
    fake_java_take_over(argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
