/* Writes a timeline from a script, for the tests of what reads one. Whatever goes wrong fails the test. */
#pragma once

#include "timeline/timeline.h"

/*
 * The script's words are steps, such as "1+a". Each is at the line of T.java that is its position, from 1.
 * A word is a thread's digit, a sign, and a letter for the object or a digit for another thread:
 *
 *   + locks      ? locks by tryLock     ( locks for reading    b blocks on
 *   - unlocks    ) unlocks for reading  w waits on             t waits with a limit
 *   k wakes      n notifies             N notifies all
 *   < reads      > writes               p is preempted before it can write
 *   s starts     j joins, to the end    ! throws               # is stuck, for a lock
 *
 * Thread 1 is called "t1", and object a is a java.lang.Object in the field T.a. `suffix` ends every name.
 */
void steps_write(const char *path, enum timeline_source source, const char *text, const char *suffix);
