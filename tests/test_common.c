/* The small shared parts: names, lists, agent options, the status page and escaped text. */
#include "tests/support/test.h"

#include "common/agent_options.h"
#include "common/memory.h"
#include "common/outcome.h"
#include "common/site.h"
#include "common/status.h"
#include "common/text.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_takes(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

static void names_parse_back(void **state)
{
    (void)state;
    for (enum site_kind kind = 0; kind < SITE_KIND_COUNT; kind++) {
        assert_string_not_equal(site_kind_name(kind), "unknown");
        assert_int_equal(site_kind_parse(site_kind_name(kind)), kind);
    }
    assert_int_equal(site_kind_parse("monitor"), SITE_NONE);

    enum outcome parsed;
    for (enum outcome outcome = 0; outcome <= OUTCOME_ERROR; outcome++) {
        assert_true(outcome_parse(outcome_name(outcome), &parsed));
        assert_int_equal(parsed, outcome);
    }
    assert_false(outcome_parse("passed", &parsed));
}

static void builtin_sites_have_different_hashes(void **state)
{
    (void)state;
    for (enum site_kind kind = 0; kind < SITE_KIND_COUNT; kind++)
        for (enum site_kind other = 0; other < kind; other++)
            assert_int_not_equal(site_builtin(kind).hash << 8, site_builtin(other).hash << 8);
}

static void a_site_is_described_by_what_is_known(void **state)
{
    struct site site = site_builtin(SITE_READ);

    (void)state;
    assert_takes(site_describe(&site), "read");
    site.class_name = "p/Bank";
    site.method_name = "audit";
    assert_takes(site_describe(&site), "read at p.Bank.audit(Unknown Source)");
    site.source_file = "Bank.java";
    site.line = 12;
    site.owner = "p/Account";
    site.member = "balance";
    assert_takes(site_describe(&site), "read of p.Account.balance at p.Bank.audit(Bank.java:12)");
}

static void a_list_always_ends_with_null(void **state)
{
    struct string_list list = {0};

    (void)state;
    for (size_t i = 0; i < 100; i++) {
        string_list_add(&list, i ? "later" : "first");
        assert_int_equal(list.count, i + 1);
        assert_null(list.items[list.count]);
    }
    assert_string_equal(list.items[0], "first");
    string_list_free(&list);
    assert_int_equal(list.count, 0);
}

static void options_parse_as_typed(void **state)
{
    struct agent_options options;
    struct error error;

    (void)state;
    assert_true(agent_options_parse("record,out=a\\,b=c.rws,include=x.*,include=y.*,end-deadlock=true",
                                    &options, &error));
    assert_int_equal(options.mode, AGENT_RECORD);
    assert_string_equal(options.out, "a,b=c.rws");
    assert_int_equal(options.include.count, 2);
    assert_string_equal(options.include.items[1], "y.*");
    assert_true(options.end_deadlock);
    assert_false(options.marks);
    agent_options_free(&options);
}

static void wrong_options_say_what_is_wrong(void **state)
{
    static const char *const cases[][2] = {
        {NULL, "must begin with"},
        {"out=a.rws", "must begin with"},
        {"record,outt=a", "unknown agent option 'outt'; the options are out,"},
        {"record,out", "'out' needs a value"},
        {"record,out=a,out=b", "'out' is given twice"},
        {"record,inputs=yes", "true or false"},
        {"record,debug=5005", "for replay"},
        {"replay,in=a,debug=*:5005", "a port"},
        {"record,out=a\\", "backslash"},
        {"record,in=a.rws", "out=FILE"},
        {"replay", "in=FILE"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct agent_options options;
        struct error error;

        assert_false(agent_options_parse(cases[i][0], &options, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

static void any_options_survive_formatting(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct dice dice = {.seed = seed};
        char noise[20];
        struct agent_options given = {.mode = AGENT_REPLAY, .marks = seed % 2}, parsed;
        struct error error;

        given.in = memory_format("a%s", dice_text(&dice, noise, sizeof noise));
        string_list_add(&given.fields, given.in);
        char *text = agent_options_format(&given);
        assert_true(agent_options_parse(text, &parsed, &error));
        assert_int_equal(parsed.mode, AGENT_REPLAY);
        assert_int_equal(parsed.marks, given.marks);
        assert_string_equal(parsed.in, given.in);
        assert_int_equal(parsed.fields.count, 1);
        assert_string_equal(parsed.fields.items[0], given.in);
        free(text);
        agent_options_free(&given);
        agent_options_free(&parsed);
    }
}

static void the_status_page_outlives_the_process_that_wrote_it(void **state)
{
    struct error error;
    char *path;
    struct status_page *page = status_create(&path, &error);

    (void)state;
    assert_non_null(page);
    assert_int_equal(page->phase, STATUS_ABSENT);
    pid_t child = fork();
    if (child == 0) {
        struct status_page *mapped = status_map(path, &error);

        if (mapped) {
            mapped->remarks[sizeof mapped->remarks - 1] = 'z';
            mapped->phase = STATUS_FINISHED;
        }
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_int_equal(page->phase, STATUS_FINISHED);
    assert_int_equal(page->remarks[sizeof page->remarks - 1], 'z');
    status_unmap(page);
    assert_false(file_exists(path));
    free(path);
}

static void a_child_does_not_inherit_the_status_page(void **state)
{
    struct error error;
    char *path;
    struct status_page *page = status_create(&path, &error);
    struct process listing = PROCESS_RUN("ls", "-l", "/proc/self/fd/");

    (void)state;
    assert_non_null(page);
    assert_contains(listing.out, " 1 -> ");
    assert_null(strstr(listing.out, "reweave-status"));
    process_free(&listing);
    status_unmap(page);
    free(path);
}

static void another_file_is_not_a_status_page(void **state)
{
    const char *path = scratch_path(state, "notes");
    struct error error;

    file_write_text(path, "mine");
    assert_null(status_map(path, &error));
    assert_contains(error.message, "not a status page");
}

static void control_characters_are_shown(void **state)
{
    (void)state;
    assert_takes(text_escape("caf\u00e9 \U0001f9f5 C:\\dir"), "caf\u00e9 \U0001f9f5 C:\\dir");
    assert_takes(text_escape("a\033[2J\r\n\t\x7f"), "a\\x1b[2J\\r\\n\\t\\x7f");
    assert_takes(text_escape("\xc2\x9b \x9b \xc0\x80 \xe2\x80"), "\\u009b \\x9b \\xc0\\x80 \\xe2\\x80");
    assert_takes(text_escape((char[]){'\xe2', '\x80', '\xae', '\0'}), "\\u202e");
    assert_takes(text_escape("\xed\xa0\xbe\xed\xb7\xb5 \xed\xa0\xbe"), "\U0001f9f5 \\xed\\xa0\\xbe");
}

static void lines_are_kept_only_when_asked(void **state)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    (void)state;
    text_print(out, "a\n");
    text_print_lines(out, "\tb\r\n");
    fclose(out);
    assert_takes(text, "a\\n\tb\\r\n");
}

static void any_bytes_escape_to_printable_unicode(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 5000; seed++) {
        char noise[20];
        char *escaped = text_escape(dice_text(&(struct dice){.seed = seed}, noise, sizeof noise));

        for (const char *at = escaped; *at;) {
            uint32_t character;
            size_t length = text_decode(at, &character);

            assert_int_not_equal(length, 0);
            assert_true(character >= ' ');
            assert_not_in_range(character, 0x7f, 0x9f);
            at += length;
        }
        free(escaped);
    }
}

static void sizes_parse(void **state)
{
    static const char *const WRONG[] = {"",    "G",    "-1G",      "1.5G",
                                        "1GB", "127K", "9000000T", "99999999999999999999"};
    struct error error;
    uint64_t bytes;

    (void)state;
    assert_true(agent_options_max_size(NULL, &bytes, &error) && bytes == 1 << 30);
    assert_true(agent_options_max_size("3m", &bytes, &error) && bytes == 3 << 20);
    assert_true(agent_options_max_size("200000", &bytes, &error) && bytes == 200000);
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        assert_false(agent_options_max_size(WRONG[i], &bytes, &error));
}

static void the_reserve_carries_a_failed_allocation(void **state)
{
    const size_t size = (size_t)64 << 20;
    int status;

    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    pid_t child = fork();
    if (child == 0) {
        static _Atomic bool is_spent;

        memory_keep_reserve(2 * size, &is_spent);
        setrlimit(RLIMIT_AS, &(struct rlimit){3 * size, 3 * size});
        free(memory_new(size, 1));
        _exit(is_spent ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_parse_back),
        cmocka_unit_test(builtin_sites_have_different_hashes),
        cmocka_unit_test(a_site_is_described_by_what_is_known),
        cmocka_unit_test(a_list_always_ends_with_null),
        cmocka_unit_test(options_parse_as_typed),
        cmocka_unit_test(wrong_options_say_what_is_wrong),
        cmocka_unit_test(sizes_parse),
        cmocka_unit_test(the_reserve_carries_a_failed_allocation),
        cmocka_unit_test(any_options_survive_formatting),
        cmocka_unit_test(the_status_page_outlives_the_process_that_wrote_it),
        cmocka_unit_test(a_child_does_not_inherit_the_status_page),
        scratch_test(another_file_is_not_a_status_page),
        cmocka_unit_test(control_characters_are_shown),
        cmocka_unit_test(lines_are_kept_only_when_asked),
        cmocka_unit_test(any_bytes_escape_to_printable_unicode),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
