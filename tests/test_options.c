/* The option parser, on a syntax of its own. */
#include "tests/support/test.h"

#include "cli/options.h"

static const struct option class_path = {"--class-path", "-cp", OPTION_TEXT, "CLASSPATH", ""};
static const struct option java_option = {"--java-option", "-J", OPTION_LIST, "OPTION", ""};
static const struct option *const options[] = {&class_path, &java_option, NULL};
static const struct syntax syntax = {
    .name = "try", .options = options, .operand = "a class", .has_many_operands = true};

static void assert_list(const struct string_list *list, const char *const *expected)
{
    for (size_t i = 0; i < list->count; i++) {
        assert_non_null(expected[i]);
        assert_string_equal(list->items[i], expected[i]);
    }
    assert_null(expected[list->count]);
}

static void values_may_start_with_a_dash(void **state)
{
    char *words[] = {"-cp", "-a:b", "-J", "-Xmx1g", "-J-Da=b", "-J", "--add-opens=x", "-J--help", "A", NULL};
    struct arguments arguments;
    struct error error;

    (void)state;
    assert_true(arguments_parse(&syntax, words, &arguments, &error));
    assert_string_equal(arguments_text(&arguments, &class_path), "-a:b");
    assert_list(arguments_list(&arguments, &java_option),
                (const char *[]){"-Xmx1g", "-Da=b", "--add-opens=x", "--help", NULL});
    arguments_free(&arguments);
}

static void operands_mix_with_options(void **state)
{
    char *words[] = {"A", "-cp", "x", "B#b", "--", "-C", NULL};
    struct arguments arguments;
    struct error error;

    (void)state;
    assert_true(arguments_parse(&syntax, words, &arguments, &error));
    assert_list(&arguments.operands, (const char *[]){"A", "B#b", "-C", NULL});
    arguments_free(&arguments);

    assert_false(arguments_parse(&syntax, (char *[]){"-cp", "x", NULL}, &arguments, &error));
    assert_string_equal(error.message, "try needs a class");
    arguments_free(&arguments);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_may_start_with_a_dash),
        cmocka_unit_test(operands_mix_with_options),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
