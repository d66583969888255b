/*
 * The tests that `reweave test` is to run. Only their frameworks know them, so the glue lists them.
 *
 * A parameterised test stands for all its invocations, whose number shows only when it runs. Its id has a
 * mark in place of that number, and the command tries 1, 2, 3 and so on until the framework has no more.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

/* It borrows from a list of fields. */
struct test_case {
    /* These three are the arguments of TEST_MAIN_CLASS. */
    const char *framework;
    const char *class_argument;
    const char *id;
    const char *class_name;
    const char *name;
};

/*
 * Asks a JVM for the tests that match names of the form CLASS[#METHOD], and fails if one matches none.
 * `java` is a command that lacks only its main class. The caller frees the fields in any case.
 */
bool test_cases_list(const struct string_list *java, const struct string_list *names,
                     struct string_list *fields, struct error *error);

/* In a list of fields, the tests follow the first field. */
size_t test_cases_count(const struct string_list *fields);
struct test_case test_cases_get(const struct string_list *fields, size_t index);

bool test_case_has_invocations(const struct test_case *test);

/* The id of an invocation, counting from 1. The caller frees it. */
char *test_case_invocation(const struct test_case *test, unsigned number);

/* Appends TEST_MAIN_CLASS and its arguments. */
void test_case_add_arguments(const struct test_case *test, struct string_list *command);

enum test_match {
    TEST_UNRELATED,
    TEST_OTHER_INVOCATION,
    TEST_SAME,
};

/* Compares the test with the one that a command runs. If that is it, or one of its invocations, it becomes
 * that. */
enum test_match test_case_match(struct test_case *test, const struct string_list *command);
