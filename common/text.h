/*
 * Untrusted text: thread names, exception messages and stored commands may hold any bytes, and a
 * terminal would obey the escape sequences among them. These functions show such bytes instead.
 *
 * Control characters and bytes that are not UTF-8 become \n, \t, \r or \xNN, and characters that are
 * invisible or reorder a line become \uNNNN. A surrogate pair in the JVM's modified UTF-8 becomes
 * the character that it stands for. The result is always valid UTF-8.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Prints the text on one line. */
void text_print(FILE *out, const char *text);

/* The same, but newlines and tabs keep their meaning. */
void text_print_lines(FILE *out, const char *text);

/* What those two would print. The caller frees it. */
char *text_escape(const char *text);
char *text_escape_lines(const char *text);

/* Decodes the first character of a string and returns its length, or 0 if it is not strict UTF-8. */
size_t text_decode(const char *text, uint32_t *character);

/* Succeeds only if all of the text is a whole number. */
bool text_parse_number(const char *text, uint64_t *number);
