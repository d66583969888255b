/*
 * Finds the methods in which a busy thread spends most of its time without ever returning.
 *
 * HotSpot interprets a frame whose class has been retransformed under it until that frame returns, even once
 * the class is restored. Such a loop would stay many times slower for good, so a capture spares its class.
 */
#pragma once

#include "agent/agent.h"

/* Watches the threads for a fraction of a second, and calls `found` with the frame of each such method. */
void hot_frames_find(JNIEnv *env, void (*found)(JNIEnv *env, const jvmtiFrameInfo *frame));
