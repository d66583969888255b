/*
 * reweave's own words. They go to standard error, since standard output is the program's, and are
 * escaped whole, so a caller may put any name or message from a program or a file into them.
 */
#pragma once

/* Prints "reweave: " and one line. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says each line of the text, if it has any. */
void say_lines(const char *text);
