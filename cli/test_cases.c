#include "cli/test_cases.h"

#include "cli/glue_file.h"
#include "cli/jvm.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/workspace.h"
#include "common/clock.h"
#include "common/main_class.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

#define LISTING_CLASS "reweave.junit.child.ListTests"
#define INVOCATION_MARK '*'

enum {
    CASE_FIELDS = 5,
    /* Listing runs some of the user's code, such as that which makes JUnit 4's parameters. */
    LISTING_SECONDS = 120,
};

static bool check_listing(const struct jvm *jvm, struct error *error)
{
    if (signals_interruption())
        return error_set(error, "interrupted while listing the tests");
    if (jvm->exit_status == 0)
        return true;
    size_t size;
    char *output = jvm_output(jvm, &size);

    say_output("the JVM's output:", output, size);
    free(output);
    if (jvm->was_stuck)
        return error_set(error, "listing the tests did not end within %d seconds", LISTING_SECONDS);
    return error_set(error, "the JVM that was to list the tests ended with status %d", jvm->exit_status);
}

static bool run_listing(const struct string_list *java, const char *file, struct error *error)
{
    struct string_list command = {0};
    struct jvm_launch launch = {
        .command = &command,
        .is_plain = true,
        .capture = true,
        .patience_nanos = LISTING_SECONDS * NANOS_PER_SECOND,
        .deadline = clock_nanos(CLOCK_MONOTONIC) + LISTING_SECONDS * NANOS_PER_SECOND,
    };
    struct jvm jvm;

    for (size_t i = 0; i < java->count; i++)
        if (!jvm_is_coverage_option(java->items[i]))
            string_list_add(&command, java->items[i]);
    string_list_add(&command, LISTING_CLASS);
    string_list_add(&command, file);
    bool has_listed = jvm_start(&jvm, &launch, error);

    string_list_free(&command);
    if (!has_listed)
        return false;
    jvm_wait(&jvm);
    has_listed = check_listing(&jvm, error);
    jvm_free(&jvm);
    return has_listed;
}

bool test_cases_list(const struct string_list *java, const struct string_list *names,
                     struct string_list *fields, struct error *error)
{
    *fields = (struct string_list){0};
    signals_hold();
    char *workspace = workspace_create(error);

    if (!workspace)
        return false;
    char *file = memory_format("%s/tests", workspace);
    bool has_listed = glue_file_write(file, names, error) && run_listing(java, file, error) &&
                      glue_file_read(file, fields, error);

    free(file);
    workspace_remove(workspace);
    if (!has_listed)
        return false;
    /* The first field is empty, or says what is wrong. A JVM that was made to exit has left the names. */
    if (fields->count && strcmp(fields->items[0], names->items[0]) == 0)
        return error_set(error, "the JVM exited while it was listing the tests");
    if (fields->count && *fields->items[0])
        return error_set(error, "%s", fields->items[0]);
    return test_cases_count(fields) || error_set(error, "the JVM listed no tests");
}

size_t test_cases_count(const struct string_list *fields)
{
    return fields->count ? (fields->count - 1) / CASE_FIELDS : 0;
}

struct test_case test_cases_get(const struct string_list *fields, size_t index)
{
    char *const *own = fields->items + 1 + index * CASE_FIELDS;

    return (struct test_case){own[0], own[1], own[2], own[3], own[4]};
}

bool test_case_has_invocations(const struct test_case *test)
{
    return strchr(test->id, INVOCATION_MARK) != NULL;
}

char *test_case_invocation(const struct test_case *test, unsigned number)
{
    const char *mark = strchr(test->id, INVOCATION_MARK);

    return mark ? memory_format("%.*s%u%s", (int)(mark - test->id), test->id, number, mark + 1)
                : memory_string(test->id);
}

void test_case_add_arguments(const struct test_case *test, struct string_list *command)
{
    string_list_add(command, TEST_MAIN_CLASS);
    string_list_add(command, test->framework);
    string_list_add(command, test->class_argument);
    string_list_add(command, test->id);
}

static bool covers(const char *pattern, const char *id)
{
    const char *mark = strchr(pattern, INVOCATION_MARK);

    if (!mark)
        return strcmp(pattern, id) == 0;
    size_t before = (size_t)(mark - pattern);
    return strncmp(pattern, id, before) == 0 &&
           strcmp(mark + 1, id + before + strspn(id + before, "0123456789")) == 0;
}

/* Every framework's id has the method's name, between punctuation. */
static bool names_method(const char *id, const char *name)
{
    size_t length = strcspn(name, "([");

    for (const char *at = id; *at; at++)
        if ((at == id || at[-1] == ':') && strncmp(at, name, length) == 0 && strchr("([#@", at[length]))
            return true;
    return false;
}

enum test_match test_case_match(struct test_case *test, const struct string_list *command)
{
    const char *const *stored = test_arguments_of(command);

    if (!stored || strcmp(stored[1], test->class_argument) != 0)
        return TEST_UNRELATED;
    bool is_same_method = names_method(stored[2], test->name);

    /* The JUnit Platform runs the other frameworks' tests too, under ids of its own. */
    if (strcmp(stored[0], test->framework) == 0 ? !covers(test->id, stored[2]) : !is_same_method)
        return is_same_method ? TEST_OTHER_INVOCATION : TEST_UNRELATED;
    test->framework = stored[0];
    test->id = stored[2];
    return TEST_SAME;
}
