/* Reports of tests: written, read back, and merged. */
#include "tests/support/cli_fixture.h"

#include "common/memory.h"
#include "common/text.h"
#include "report/junit_xml.h"
#include "report/results_reader.h"
#include "tests/support/dice.h"

/* Writes JSON or XML, as the name says, and frees the results. */
static void write_report(void **state, const char *name, struct test_results *results)
{
    const char *path = scratch_path(state, "%s", name);
    struct error error;

    if (strstr(name, ".xml")) {
        assert_true(junit_xml_write(path, results, &error));
    } else {
        struct json *json = json_create(path, &error);

        test_results_write_json(results, json);
        json_string(json, "outcome", outcome_name(test_results_worst(results)));
        assert_true(json_finish(json, &error));
    }
    test_results_free(results);
}

static struct test_results read_report(void **state, const char *name)
{
    size_t size;
    char *bytes = file_read(scratch_path(state, "%s", name), &size);
    struct test_results results;
    struct error error;

    if (!results_read(bytes, size, &results, &error))
        fail_msg("%s: %s", error.message, bytes);
    free(bytes);
    return results;
}

static char *any_text(struct dice *dice)
{
    static const char *const traps[] = {"", "]]>", "</failure>&amp;", "\xef\xbf\xbe",
                                        "\xed\xa0\xbd\xed\xb8\x80"};
    char noise[20];
    const char *trap = traps[dice_below(dice, COUNT_OF(traps))];

    return memory_format("%s%s", dice_text(dice, noise, sizeof noise), trap);
}

static struct test_results any_results(uint64_t seed)
{
    struct dice dice = {.seed = seed};
    struct test_results results = {.seed = dice_word(&dice), .shard = 2, .shards = 3};

    for (uint32_t i = 1 + dice_below(&dice, 4); i > 0; i--) {
        struct test_result *result = test_results_add(&results);

        result->class_name = any_text(&dice);
        result->name = any_text(&dice);
        result->outcome = dice_below(&dice, 2) ? OUTCOME_PASS : dice_below(&dice, OUTCOME_ERROR + 1);
        result->is_skipped = result->outcome == OUTCOME_PASS && dice_below(&dice, 2);
        result->summary = result->outcome != OUTCOME_PASS || result->is_skipped ? any_text(&dice) : NULL;
        result->details = any_text(&dice);
        result->file = any_text(&dice);
        result->signature = any_text(&dice);
        result->schedules = dice_word(&dice);
        result->milliseconds = dice_below(&dice, UINT32_MAX);
    }
    return results;
}

static void assert_shows(const char *read, const char *written)
{
    char *shown = text_escape_lines(written ? written : "");

    assert_string_equal(read, shown);
    free(shown);
}

static void assert_same_row(const struct test_result *read, const struct test_result *written)
{
    assert_shows(read->class_name, written->class_name);
    assert_shows(read->name, written->name);
    assert_shows(read->summary, written->summary);
    assert_shows(read->details, written->details);
    assert_shows(read->file, written->file);
    assert_shows(read->signature, written->signature);
    assert_int_equal(read->outcome, written->outcome);
    assert_int_equal(read->is_skipped, written->is_skipped);
    assert_int_equal(read->schedules, written->schedules);
    assert_int_equal(read->milliseconds, written->milliseconds);
}

static void any_bytes_come_back_as_text_from_both_forms(void **state)
{
    for (uint64_t seed = 0; seed < 400; seed++) {
        const char *name = seed % 2 ? "a.xml" : "a.json";
        struct test_results written = any_results(seed), copy = any_results(seed);

        write_report(state, name, &copy);
        struct test_results read = read_report(state, name);

        assert_true(read.seed == written.seed && read.shard == 2 && read.shards == 3);
        assert_int_equal(read.count, written.count);
        for (size_t i = 0; i < read.count; i++)
            assert_same_row(&read.items[i], &written.items[i]);
        test_results_free(&read);
        test_results_free(&written);
    }
}

/* A shard in which Bank#pay passes, and Bank#move has this outcome. */
static void write_shard(void **state, const char *name, uint32_t shard, uint32_t shards, enum outcome outcome,
                        const char *signature)
{
    struct test_results results = {.seed = 7, .shard = shard, .shards = shards};

    *test_results_add(&results) = (struct test_result){
        .class_name = memory_string("Bank"), .name = memory_string("pay"), .schedules = 10};
    *test_results_add(&results) = (struct test_result){
        .class_name = memory_string("Bank"),
        .name = memory_string("move"),
        .outcome = outcome,
        .summary = memory_format("lost \033%u", shard),
        .file = outcome == OUTCOME_EXCEPTION ? memory_format("%u.rws", shard) : NULL,
        .signature = memory_string(signature),
        .schedules = 1,
    };
    write_report(state, name, &results);
}

static void assert_no_pass(const char *bytes, size_t size)
{
    struct test_results results;
    struct error error;

    if (results_read(bytes, size, &results, &error) && test_results_worst(&results) == OUTCOME_PASS)
        fail_msg("this passes: %s", bytes);
    test_results_free(&results);
}

static void no_damage_makes_a_failure_pass(void **state)
{
    for (const char *const *name = WORDS("a.json", "a.xml"); *name; name++) {
        struct dice dice = {.seed = 1};
        size_t size;

        write_shard(state, *name, 1, 1, OUTCOME_EXCEPTION, "A");
        char *bytes = file_read(scratch_path(state, "%s", *name), &size);

        for (size_t at = 0; at < size; at++) {
            const char *next_line = bytes + at + strcspn(bytes + at, "\n");
            char *forms[] = {
                memory_format("%.*s", (int)at, bytes),
                memory_format("%.*s%s", (int)at, bytes, next_line),
                memory_format("%.*s%c%s", (int)at, bytes, (int)(1 + dice_below(&dice, 255)), bytes + at + 1),
            };

            for (size_t i = 0; i < COUNT_OF(forms); i++) {
                assert_no_pass(forms[i], strlen(forms[i]));
                free(forms[i]);
            }
        }
        free(bytes);
    }
}

static void equal_failures_are_grouped(void **state)
{
    write_shard(state, "1.xml", 1, 4, OUTCOME_DIVERGED, "A\001");
    write_shard(state, "2.json", 2, 4, OUTCOME_EXCEPTION, "B");
    write_shard(state, "3.json", 3, 4, OUTCOME_EXCEPTION, "A\001");
    write_shard(state, "4.xml", 4, 4, OUTCOME_PASS, "");
    assert_string_equal(
        REWEAVE(1, "merge", "4.xml", "3.json", "2.json", "1.xml", "--junit-xml=all.xml", "--json=all.json")
            ->out,
        "exception in Bank#move: lost \\x1b3\n"
        "  in 1.xml (shard 1/4)\n"
        "  in 3.json (shard 3/4): 3.rws\n"
        "exception in Bank#move: lost \\x1b2\n"
        "  in 2.json (shard 2/4): 2.rws\n"
        "4 reports, 44 schedules: 1 passed, 0 skipped, 2 different failures, 0 errors\n");
    cli_assert_file_contains(state, "all.xml", "tests=\"3\" failures=\"2\" errors=\"0\"");
    assert_contains(REWEAVE(1, "merge", "all.json")->out, "44 schedules: 1 passed, 0 skipped, 2 different");
}

static void the_worst_shard_decides(void **state)
{
    static const struct {
        enum outcome first, second;
        int status;
    } cases[] = {
        {OUTCOME_PASS, OUTCOME_PASS, 0},
        {OUTCOME_PASS, OUTCOME_DIVERGED, 3},
        {OUTCOME_DIVERGED, OUTCOME_DEADLOCK, 1},
        {OUTCOME_EXCEPTION, OUTCOME_ERROR, 125},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_shard(state, "1.json", 1, 2, cases[i].first, "");
        write_shard(state, "2.xml", 2, 2, cases[i].second, "");
        REWEAVE(cases[i].status, "merge", "1.json", "2.xml");
    }
}

static void an_incomplete_search_is_no_pass(void **state)
{
    const struct {
        const char *const *words;
        const char *message;
    } cases[] = {
        {WORDS("merge", "1.json"), "shard 2/2 is missing, for Bank#move and 1 more"},
        {WORDS("merge", "2.xml"), "shard 1/2 is missing"},
        {WORDS("merge", "many.xml"), "shards 2 to 4294967295 of 4294967295 are missing"},
        {WORDS("merge", "1.json", "2.xml", "1.json"), "shard 1/2 is given twice, in 1.json and 1.json"},
        {WORDS("merge", "whole.xml", "whole.xml"), "seed 7 is given twice"},
        {WORDS("merge", "1.json", "2.xml", "whole.xml"), "disagree on the number of shards"},
        {WORDS("merge", "whole.xml", "*.json"), "cannot read *.json"},
        {WORDS("merge", "whole.xml", "empty"), "empty is not a whole report of explore or test: it is empty"},
        {WORDS("merge", "whole.xml", "foreign"), "reweave did not write it"},
        {WORDS("merge", "whole.xml", "entities"), "no <!DOCTYPE>"},
        {WORDS("merge", "whole.xml", "record.json"), "key \"tests\" is missing"},
        {WORDS("merge", "whole.xml", "usage.json"), "unknown option '--bad'"},
        {WORDS("merge", "whole.xml", "usage.xml"), "unknown option '--bad'"},
        {WORDS("merge", "whole.xml", "wrong.xml"), "there is no shard 3/2"},
    };

    write_shard(state, "1.json", 1, 2, OUTCOME_PASS, "");
    write_shard(state, "2.xml", 2, 2, OUTCOME_PASS, "");
    write_shard(state, "wrong.xml", 3, 2, OUTCOME_PASS, "");
    write_shard(state, "many.xml", 1, UINT32_MAX, OUTCOME_PASS, "");
    write_shard(state, "whole.xml", 0, 0, OUTCOME_PASS, "");
    file_write_text(scratch_path(state, "empty"), "");
    file_write_text(scratch_path(state, "foreign"),
                    "<testsuite tests='1' failures='0' errors='0'><testcase/>");
    file_write_text(scratch_path(state, "entities"), "<!DOCTYPE a [<!ENTITY b 'c'>]><testsuite/>");
    REWEAVE(0, "record", "--json", "record.json", "--", "java");
    REWEAVE(125, "explore", "--bad", "--json", "usage.json");
    REWEAVE(125, "merge", "--bad", "--junit-xml", "usage.xml");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(cli_run(state, 125, cases[i].words)->out, cases[i].message);

    REWEAVE(125, "merge", "1.json", "--junit-xml", "all.xml");
    cli_assert_file_contains(state, "all.xml", "<error message=\"shard 2/2 is missing");
    assert_contains(REWEAVE(125, "merge", "1.json", "2.xml", "--junit-xml", "./2.xml")->err,
                    "would overwrite");
    REWEAVE(0, "merge", "1.json", "2.xml");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        scratch_test(any_bytes_come_back_as_text_from_both_forms),
        scratch_test(no_damage_makes_a_failure_pass),
        cli_test(equal_failures_are_grouped),
        cli_test(the_worst_shard_decides),
        cli_test(an_incomplete_search_is_no_pass),
    };

    (void)argc;
    fake_java_take_over(argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
