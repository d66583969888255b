/*
 * The schedule that the user names, read from end to end before anything relies on it.
 *
 * If a killed recorder left only a journal beside the name, the schedule is recovered under that name.
 * If the user names a journal itself, it stays as it is, and its schedule is a temporary one.
 */
#pragma once

#include "common/error.h"
#include "schedules/schedule.h"

struct input {
    /* Where this process and its children can open the schedule, until input_close(). */
    char *path;
    /* At the first record. */
    struct schedule_reader *reader;
    /* Keeps a temporary schedule alive, or is -1. */
    int temporary;
};

/* After a failure there is nothing to close. */
bool input_open(struct input *input, const char *name, struct error *error);

/* The same, but it refuses a capture. */
bool input_open_to_run(struct input *input, const char *name, struct error *error);

void input_close(struct input *input);
