/* What `show` must tell of the example bugs. Whatever is missing fails the test. */
#pragma once

/*
 * Any explored failure must have a story that fits a screen, with nothing run. That of a program in
 * examples/java/bugs must also name the lines at fault.
 */
void bug_story_check(const char *program, const char *schedule);
