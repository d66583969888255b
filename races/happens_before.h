/* Java's happens-before order: what each kind of event means to the race detector. */
#pragma once

#include "races/detector.h"

/* `location` is that of struct step: for a thread's end, life or interrupts, its own monitor's. */
void happens_before_step(struct race_detector *detector, uint32_t thread, enum site_kind kind,
                         uint64_t location);

void happens_before_start(struct race_detector *detector, uint32_t parent, uint32_t child);

/* The shutdown thread begins after every thread that has ended. */
void happens_before_begin(struct race_detector *detector, uint32_t thread, bool is_shutdown);
