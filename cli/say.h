/*
 * reweave's own words. They go to standard error, since standard output is the program's, and are
 * escaped whole, so a caller may put any name or message from a program or a file into them.
 */
#pragma once

#include <stddef.h>

/* Prints "reweave: " and one line. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says each line of the text, if it has any. */
void say_lines(const char *text);

/*
 * Shows what a program printed, if anything, under a heading of reweave's own. It is escaped, but keeps its
 * lines and gets no prefix. A zero byte follows it.
 */
void say_output(const char *heading, const char *output, size_t size);

/* Keeps a copy of all that is said from now on. */
void say_begin_transcript(void);

/* The caller frees both texts. */
struct transcript {
    char *whole;
    /* Without what programs printed. */
    char *own_words;
};
struct transcript say_end_transcript(void);

/* On a terminal, shows a line of plain ASCII that the next words replace. Elsewhere it does nothing. */
void say_progress(const char *line);
