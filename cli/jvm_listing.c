#include "cli/jvm_listing.h"

#include "cli/attach_socket.h"
#include "cli/say.h"
#include "common/main_class.h"
#include "common/memory.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* The launcher's files are named relative to the JVM's directory, which may not be this one. */
char *jvm_listing_name(const struct running_jvm *jvm)
{
    struct string_list command = {0};

    for (size_t i = 0; i < jvm->command.count; i++) {
        const char *word = jvm->command.items[i];
        bool is_argument_file = word[0] == '@';
        const char *name = word + is_argument_file;
        char *path = running_jvm_path(jvm, "%s/%s", name[0] == '/' ? "root" : "cwd", name);
        bool is_file = is_argument_file || (i && strcmp(jvm->command.items[i - 1], "-jar") == 0);

        string_list_take(&command, memory_format("%s%s", is_argument_file ? "@" : "", is_file ? path : name));
        free(path);
    }
    const char *program = command.count ? basename(jvm->command.items[0]) : "java";
    char *name = command.count && strcmp(program, "java") == 0 ? main_class_of(&command) : NULL;

    string_list_free(&command);
    return name ?: memory_string(program);
}

static void list_one(struct json *json, const struct running_jvm *jvm)
{
    struct error obstacle;
    bool is_possible = attach_is_possible(jvm, &obstacle);
    char *name = jvm_listing_name(jvm);
    char *line = memory_format("%-8d %-10s %s%s%s", jvm->pid, *jvm->version ? jvm->version : "?", name,
                               is_possible ? "" : "  cannot attach: ", is_possible ? "" : obstacle.message);

    text_print(stdout, line);
    putchar('\n');
    json_begin_object(json, NULL);
    json_signed(json, "pid", jvm->pid);
    json_string(json, "java_version", jvm->version);
    json_string(json, "main_class", name);
    json_string(json, "obstacle", is_possible ? NULL : obstacle.message);
    json_end(json);
    free(line);
    free(name);
}

void jvm_listing_print(struct json *json)
{
    size_t count, listed = 0;
    pid_t *pids = running_processes(&count);

    json_begin_array(json, "jvms");
    for (size_t i = 0; i < count; i++) {
        struct running_jvm jvm;
        struct error ignored;

        if (!running_jvm_open(&jvm, pids[i], &ignored))
            continue;
        if (!listed++)
            printf("%-8s %-10s %s\n", "PID", "JAVA", "MAIN CLASS");
        list_one(json, &jvm);
        running_jvm_close(&jvm);
    }
    json_end(json);
    if (!listed)
        say("none of your processes is a HotSpot JVM");
    free(pids);
}
