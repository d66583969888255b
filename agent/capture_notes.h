/*
 * The notes of a capture (common/capture_area.h). The service's threads write them while they hold their
 * own locks, so no function here waits for anything. Each gives 0 once the notes are full.
 */
#pragma once

#include "agent/stack_place.h"
#include "common/capture_area.h"

bool capture_notes_begin(JNIEnv *env, struct capture_area *area);
void capture_notes_end(void);
bool capture_notes_are_full(void);

/* `texts` ends with NULL, or is NULL. */
note_id capture_note(const uint64_t *numbers, size_t count, const char *const *texts);

/* The same, but equal notes are written once. */
note_id capture_note_once(const uint64_t *numbers, size_t count, const char *const *texts);

note_id capture_note_thread(JNIEnv *env, jthread thread);
note_id capture_note_thread_named(JNIEnv *env, jlong id, jstring name);
note_id capture_note_type(JNIEnv *env, jobject object, jint hash);

note_id capture_note_place(const struct stack_place *place);

/* A stack of one frame. */
note_id capture_note_site(site_id id);

/* `thread` is the current one. */
note_id capture_note_stack(JNIEnv *env, jthread thread);
