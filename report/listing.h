/* A schedule's records, one a line. */
#pragma once

#include "schedules/schedule.h"

#include <stdio.h>

/* Prints the records that the reader has left. It stops early if `out` fails. */
bool listing_print(FILE *out, struct schedule_reader *reader, struct error *error);
