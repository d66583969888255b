#include "cli/test_java.h"

#include "cli/launcher.h"
#include "common/jar_manifest.h"
#include "common/memory.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLATFORM_LAUNCHER "junit-platform-launcher"

const struct option option_class_path = {"--class-path", "-cp", OPTION_TEXT, "CLASSPATH",
                                         "the tests, their framework and all that they use"};
const struct option option_java = {"--java", NULL, OPTION_TEXT, "PATH",
                                   "the Java launcher (default: java, on the PATH)"};
const struct option option_java_option = {"--java-option", "-J", OPTION_LIST, "OPTION",
                                          "an option for the tests' JVMs"};
const struct option option_record = {"--record", NULL, OPTION_FLAG, NULL,
                                     "run each test once, in parallel, and keep those that fail"};

/* The entries of a class path, with the jars of a folder in place of its wildcard. */
static struct string_list expand(const struct string_list *given)
{
    struct string_list entries = {0};

    for (char **next = given->items; next < given->items + given->count; next++) {
        const char *entry = *next;
        char *pattern = memory_format("%s.jar", entry);
        glob_t jars = {0};

        if (strcmp(entry, "*") != 0 && fnmatch("*/\\*", entry, 0) != 0)
            string_list_add(&entries, entry);
        else if (glob(pattern, 0, NULL, &jars) == 0)
            for (size_t i = 0; i < jars.gl_pathc; i++)
                string_list_add(&entries, jars.gl_pathv[i]);
        globfree(&jars);
        free(pattern);
    }
    return entries;
}

static char *replace_all(const char *text, const char *old, const char *new)
{
    struct string_list between = {0};

    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        string_list_take(&between, memory_format("%.*s", (int)(at - text), text));
    string_list_add(&between, text);
    char *whole = string_list_join(&between, new);

    string_list_free(&between);
    return whole;
}

/*
 * Build tools supply JUnit's launcher themselves, so a project's class path often lacks it. In a folder of
 * jars and in a Maven repository alike, its path is that of an engine's jar under another name.
 */
static char *find_platform_launcher(const struct string_list *entries)
{
    static const char *const NEIGHBOURS[] = {"junit-platform-engine", "junit-jupiter-engine"};

    if (string_list_match(entries, "*" PLATFORM_LAUNCHER "*") ||
        string_list_match(entries, "*junit-platform-console-standalone*"))
        return NULL;
    for (size_t n = 0; n < COUNT_OF(NEIGHBOURS); n++) {
        for (size_t i = 0; i < entries->count; i++) {
            char *guess = replace_all(entries->items[i], NEIGHBOURS[n], PLATFORM_LAUNCHER);

            if (strcmp(guess, entries->items[i]) != 0 && access(guess, R_OK) == 0)
                return guess;
            free(guess);
        }
    }
    return NULL;
}

/* Mockito would otherwise start another JVM to attach this agent, in the middle of a schedule. */
static void add_mocking_agent(const struct string_list *entries, struct string_list *command)
{
    const char *jar = string_list_match(entries, "*byte-buddy-agent*.jar");

    if (!jar || string_list_match(command, "-javaagent:*mockito*") ||
        string_list_match(command, "-javaagent:*byte-buddy*"))
        return;
    char *premain = jar_manifest_attribute_of(jar, "Premain-Class");

    if (premain)
        string_list_take(command, memory_format("-javaagent:%s", jar));
    free(premain);
}

bool test_java_build(const struct arguments *arguments, bool has_glue, struct string_list *command,
                     struct error *error)
{
    const struct string_list *options = arguments_list(arguments, &option_java_option);
    const char *java = arguments_text(arguments, &option_java);
    const char *given = arguments_text(arguments, &option_class_path);
    char *glue = NULL;

    *command = (struct string_list){0};
    if (!given)
        return error_set(error, "test needs a class path: -cp CLASSPATH");
    if (!has_glue && !(glue = launcher_find_library(LAUNCHER_GLUE, error)))
        return false;
    struct string_list class_path = string_list_split(given, ':');
    struct string_list entries = expand(&class_path);
    char *platform_launcher = find_platform_launcher(&entries);

    string_list_add(command, java ? java : "java");
    string_list_add(command, "-ea");
    /* A framework is much code that runs briefly, so the optimising compiler would only take half the CPU. */
    if (!arguments_has(arguments, &option_record))
        string_list_add(command, "-XX:TieredStopAtLevel=1");
    for (size_t i = 0; i < options->count; i++)
        string_list_add(command, options->items[i]);
    add_mocking_agent(&entries, command);
    if (platform_launcher)
        string_list_take(&class_path, platform_launcher);
    if (glue)
        string_list_take(&class_path, glue);
    string_list_add(command, "-cp");
    string_list_take(command, string_list_join(&class_path, ":"));
    string_list_free(&class_path);
    string_list_free(&entries);
    return true;
}
