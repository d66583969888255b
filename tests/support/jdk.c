#include "tests/support/jdk.h"

#include "common/memory.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

static int version_of(const char *java)
{
    struct process launcher = PROCESS_RUN(java, "-fullversion");
    const char *quote = strchr(launcher.err, '"');
    int version = quote ? (int)strtol(quote + 1, NULL, 0) : 0;

    process_free(&launcher);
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
    finder = PROCESS_RUN("scripts/find-jdks", "11");
    process_assert_status(&finder, 0);
    for (char *home = strtok_r(finder.out, "\n", &rest); home; home = strtok_r(NULL, "\n", &rest)) {
        list = memory_grow(list, &capacity, count + 2, sizeof(*list));
        list[count] = (struct jdk){.home = memory_string(home)};
        list[count].java = jdk_tool(&list[count], "java");
        list[count].version = version_of(list[count].java);
        count++;
    }
    process_free(&finder);
    if (!list)
        fail_msg("no JDK was found; name one in REWEAVE_JDKS");
    return list;
}

char *jdk_tool(const struct jdk *jdk, const char *name)
{
    return memory_format("%s/bin/%s", jdk->home, name);
}
