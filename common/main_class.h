/* Finds out what a java command line runs, by the launcher's rules but without starting it. */
#pragma once

#include "common/string_list.h"

#include <stdbool.h>

/*
 * The main class's name without its package, for a command whose first item is the launcher. Where a
 * jar or module does not tell, its own name stands in. NULL if the command runs nothing. The caller
 * frees it.
 */
char *main_class_of(const struct string_list *command);

/* True for an option of the launcher whose value is the next argument. */
bool java_option_takes_value(const char *option);

/* True if the launcher would compile and run this argument. */
bool java_is_source_file(const char *argument);

/* If the command runs a test, whose class then counts as its main class: the framework, the class and the id.
 */
const char *const *test_arguments_of(const struct string_list *command);
