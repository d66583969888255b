/* Finds the JDK that the user would run. */
#pragma once

/* $JAVA_HOME, or else the home of the `java` on PATH, for the caller to free; or else NULL. */
char *java_home_find(void);
