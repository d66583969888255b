/* The agent's side of the test glue in junit/. Rules in rewriter/rules.c lead to these natives. */
#pragma once

#include "agent/agent.h"
#include "common/test_report.h"

/* What the glue has said so far. */
const struct test_report *test_hooks_report(void);

/* `message` holds a word and a text, each ended by a zero byte. */
void JNICALL test_hooks_message(JNIEnv *env, jclass bridge, jobject sender, jbyteArray message, jint site);

/* A framework begins to time a test, in a method with this receiver and first argument. */
void JNICALL test_hooks_time_limit(JNIEnv *env, jclass bridge, jobject timer, jobject argument, jint site);
