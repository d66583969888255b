#include "agent/launch.h"

#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "common/memory.h"
#include "common/secrets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct patterns as_patterns(const struct string_list *list)
{
    return (struct patterns){(const char *const *)list->items, list->count};
}

void launch_set_patterns(const struct string_list *include, const struct string_list *exclude,
                         const struct string_list *fields)
{
    agent.rewriting.include = as_patterns(include);
    agent.rewriting.exclude = as_patterns(exclude);
    agent.rewriting.fields = as_patterns(fields);
}

static void copy_patterns(struct string_list *list, const struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        string_list_add(list, patterns->globs[i]);
}

/* The command names the library through /proc if its real path has an equals sign. */
static bool names_this_library(const char *option)
{
    char *path = memory_format("%.*s", (int)strcspn(option, "="), option);
    char *real_path = realpath(path, NULL);
    bool is_ours = strstr(path, "libreweave") || (real_path && strstr(real_path, "libreweave"));

    free(real_path);
    free(path);
    return is_ours;
}

static bool loads_this_agent(const char *argument)
{
    static const char PATH_OPTION[] = "-agentpath:";
    static const char NAME_OPTION[] = "-agentlib:reweave";

    if (strncmp(argument, PATH_OPTION, sizeof PATH_OPTION - 1) == 0)
        return names_this_library(argument + sizeof PATH_OPTION - 1);
    return strncmp(argument, NAME_OPTION, sizeof NAME_OPTION - 1) == 0;
}

static void read_command(struct string_list *command)
{
    char *launcher = realpath("/proc/self/exe", NULL);
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *argument = NULL;
    size_t capacity = 0;
    bool agent_seen = false;

    if (!launcher || !file)
        agent_fail("cannot read this process's command from /proc: %m");
    string_list_add(command, launcher);
    for (size_t i = 0; getdelim(&argument, &capacity, '\0', file) > 0; i++) {
        if (!agent_seen && loads_this_agent(argument))
            agent_seen = true;
        else if (i > 0)
            string_list_add(command, argument);
    }
    free(argument);
    fclose(file);
    free(launcher);
}

void launch_describe(struct manifest *manifest)
{
    struct string_list command = {0};

    *manifest = (struct manifest){
        .directory = getcwd(NULL, 0),
        .java_version = jni_system_property("java.vm.version"),
        .processors = hotspot_processors(),
        .seed = agent.seed,
        .chaos = agent.rewriting.chaos,
    };
    if (!manifest->directory)
        agent_fail("cannot find the current directory: %m");
    read_command(&command);
    manifest->command = secrets_leave_out(&command);
    string_list_free(&command);
    copy_patterns(&manifest->include, &agent.rewriting.include);
    copy_patterns(&manifest->exclude, &agent.rewriting.exclude);
    copy_patterns(&manifest->fields, &agent.rewriting.fields);
}
