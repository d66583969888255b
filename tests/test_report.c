/* JSON and shell quoting: whatever bytes go in, text comes out. */
#include "tests/support/test.h"

#include "common/memory.h"
#include "report/json.h"
#include "report/shell.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

static void assert_finishes_as(struct json *json, const char *path, const char *expected)
{
    struct error error;

    assert_true(json_finish(json, &error));
    char *text = file_read(path, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static void json_nests_and_closes_what_is_open(void **state)
{
    const char *path = scratch_path(state, "a.json");
    struct error error;
    struct json *json = json_create(path, &error);

    json_strings(json, "none", &(struct string_list){0});
    json_string(json, "null", NULL);
    json_seconds(json, "seconds", 1050);
    json_begin_array(json, "list");
    json_signed(json, NULL, -1);
    json_begin_object(json, NULL);
    json_unsigned(json, "big", UINT64_MAX);
    assert_finishes_as(
        json, path,
        "{\n  \"none\": [],\n  \"null\": null,\n  \"seconds\": 1.050,\n  \"list\": [\n    -1,\n"
        "    {\n      \"big\": 18446744073709551615\n    }\n  ]\n}\n");
}

static void json_strings_are_ascii(void **state)
{
    static const char *const cases[][2] = {
        {"\"\\\n\t\177", "\\\"\\\\\\n\\u0009\\u007f"},
        {"caf\xc3\xa9", "caf\\u00e9"},
        {"\xf0\x9f\x98\x80", "\\ud83d\\ude00"},
        /* The same character in the JVM's modified UTF-8. */
        {"\xed\xa0\xbd\xed\xb8\x80", "\\ud83d\\ude00"},
        {"\xff\"\xc3", "\\\\xff\\\"\\\\xc3"},
        {"\xed\xa0\xbd", "\\\\xed\\\\xa0\\\\xbd"},
    };
    const char *path = scratch_path(state, "a.json");
    struct error error;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct json *json = json_create(path, &error);
        char *expected = memory_format("{\n  \"k\": \"%s\"\n}\n", cases[i][1]);

        json_string(json, "k", cases[i][0]);
        assert_finishes_as(json, path, expected);
        free(expected);
    }
}

static void json_reports_a_full_disk(void **state)
{
    struct error error;

    (void)state;
    assert_false(json_finish(json_create("/dev/full", &error), &error));
    assert_contains(error.message, "/dev/full");
}

static void a_shell_reads_back_what_was_quoted(void **state)
{
    char *words[] = {"printf", "<%s>", "", "a b", "it's", "$HOME;*", "\\n", "\n\033\3770", "caf\xc3\xa9"};
    char *line = shell_join(&(struct string_list){words, COUNT_OF(words)});
    struct process shell = PROCESS_RUN("bash", "-c", line);

    (void)state;
    assert_null(strpbrk(line, "\n\033\xff"));
    assert_string_equal(shell.out, "<><a b><it's><$HOME;*><\\n><\n\033\3770><caf\xc3\xa9>");
    process_free(&shell);
    free(line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(json_nests_and_closes_what_is_open),
        scratch_test(json_strings_are_ascii),
        cmocka_unit_test(json_reports_a_full_disk),
        cmocka_unit_test(a_shell_reads_back_what_was_quoted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
