#include "tests/support/example.h"

#include "common/memory.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#include <glob.h>

static char *source_of(const char *name)
{
    char *pattern =
        memory_format("{tests/java,tests/java/*,tests/support/java,examples/java/*}/%s.java", name);
    char *source;
    glob_t found;

    if (glob(pattern, GLOB_BRACE, NULL, &found) != 0 || found.gl_pathc != 1)
        fail_msg("there must be exactly one %s", pattern);
    source = memory_string(found.gl_pathv[0]);
    globfree(&found);
    free(pattern);
    return source;
}

struct string_list example_list(const char *folder)
{
    char *pattern = memory_format("%s/*.java", folder);
    struct string_list names = {0};
    glob_t found;

    if (glob(pattern, 0, NULL, &found) != 0)
        fail_msg("there is no %s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        *strrchr(found.gl_pathv[i], '.') = '\0';
        string_list_add(&names, strrchr(found.gl_pathv[i], '/') + 1);
    }
    globfree(&found);
    free(pattern);
    return names;
}

char *example_property(const char *name, const char *key)
{
    char *source = source_of(name);
    char *prefix = memory_format("// %s: ", key);
    char *value = file_find_line(source, prefix);

    free(prefix);
    free(source);
    return value;
}

bool example_runs_on(const char *name, const struct jdk *jdk)
{
    char *lowest = example_property(name, "jdk");
    bool runs = !lowest || strtol(lowest, NULL, 0) <= jdk->version;

    free(lowest);
    return runs;
}

static char *classes_of(const char *name)
{
    char *source = source_of(name);
    bool is_test = strncmp(source, "tests/", strlen("tests/")) == 0;
    char *folder = realpath(is_test ? BUILD_DIR "/tests/java" : BUILD_DIR "/examples", NULL);

    free(source);
    if (!folder)
        fail_msg("%s has not been compiled; run make test", name);
    return folder;
}

char *example_class_path(const char *name)
{
    char *class_path = classes_of(name);
    char *jars = example_property(name, "jars");
    char *rest;

    for (char *jar = jars ? strtok_r(jars, " ", &rest) : NULL; jar; jar = strtok_r(NULL, " ", &rest)) {
        char *longer = memory_format("%s:/usr/share/java/%s", class_path, jar);

        free(class_path);
        class_path = longer;
    }
    free(jars);
    return class_path;
}

void example_add_arguments(struct string_list *command, const char *name)
{
    char *class_path = example_class_path(name);

    string_list_add(command, "-cp");
    string_list_add(command, class_path);
    string_list_add(command, name);
    free(class_path);
}
