/* The JDKs to test on, as scripts/find-jdks lists them. */
#pragma once

struct jdk {
    const char *home;
    /* The launcher's path. */
    const char *java;
    int version;
};

/* Oldest first, and at least one. An item whose `home` is NULL ends the list, which is never freed. */
const struct jdk *jdk_list(void);

/* The path of a program such as "javac" or "jar". The caller frees it. */
char *jdk_tool(const struct jdk *jdk, const char *name);
