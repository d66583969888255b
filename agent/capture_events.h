/*
 * The events of a capture, from its bridge and from the JVM.
 *
 * They are noted only while the gate is open. A capture has an allowance of events that grows with time,
 * and a thread that finds it spent closes the gate. So a busy service is watched in bursts, and what the
 * capture costs it is bounded however many locks it takes.
 */
#pragma once

#include "agent/agent.h"
#include "common/capture_area.h"

/* Defines the bridge and the tracer, unless an earlier capture has. */
bool capture_events_prepare(JNIEnv *env, struct error *error);

/* The classes that hooks call, up to a NULL. */
const jclass *capture_events_bridges(void);

/* Adds the callbacks for monitors, which capture_events_begin() enables. */
void capture_events_subscribe(jvmtiEventCallbacks *callbacks);
void capture_events_begin(struct capture_area *area);

/* Allows this many events since the beginning, and opens the gate for a new burst if it has closed. */
void capture_events_allow(uint32_t count);

/* Brings the area's times up to date. */
void capture_events_tick(void);

/* Returns false if some thread is still inside an event, so that the area and the notes must stay. */
bool capture_events_end(void);
