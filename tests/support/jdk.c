#include "tests/support/jdk.h"

#include "common/memory.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

static int version_of(const char *home)
{
    char *path = memory_format("%s/release", home);
    char *value = file_find_line(path, "JAVA_VERSION=\"");
    int version = value ? (int)strtol(value, NULL, 0) : 0;

    free(value);
    free(path);
    return version;
}

const struct jdk *jdk_list(void)
{
    static struct jdk *list;
    size_t count = 0, capacity = 0;
    struct process finder;
    char *rest;

    if (list)
        return list;
    finder = PROCESS_RUN("scripts/find-jdks");
    process_assert_status(&finder, 0);
    for (char *home = strtok_r(finder.out, "\n", &rest); home; home = strtok_r(NULL, "\n", &rest)) {
        list = memory_grow(list, &capacity, count + 2, sizeof(*list));
        list[count] = (struct jdk){.home = memory_string(home), .version = version_of(home)};
        list[count].java = jdk_tool(&list[count], "java");
        count++;
    }
    process_free(&finder);
    if (!list)
        fail_msg("no JDK of version 17 or later was found; name one in REWEAVE_JDKS");
    return list;
}

char *jdk_tool(const struct jdk *jdk, const char *name)
{
    return memory_format("%s/bin/%s", jdk->home, name);
}
