#include "cli/running_jvm.h"

#include "cli/jdk_search.h"
#include "cli/paths.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/names.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DISABLING_OPTION "+DisableAttachMechanism"

enum {
    /* The map of a JVM with a large ZGC heap has a line for each few megabytes. */
    FILE_LIMIT = 256 << 20,
    YOUNG_SECONDS = 2,
    /* In /proc/PID/stat, after the name. */
    START_TIME_FIELD = 19,
    OLDEST_JDK = 11,
    NEWEST_JDK = 25,
};

char *running_jvm_path(const struct running_jvm *jvm, const char *format, ...)
{
    struct error entry;

    ERROR_SET_FROM_ARGUMENTS(&entry, format);
    return memory_format("/proc/self/fd/%d/%s", jvm->folder, entry.message);
}

/* Frees the path. Gives NULL for a file that cannot be read, or whose reading could block. */
static char *read_file(char *path, size_t *size)
{
    struct error ignored;
    char *bytes =
        path_is_regular(path) ? path_read_file(path, FILE_LIMIT, size ?: &(size_t){0}, &ignored) : NULL;

    free(path);
    return bytes;
}

static struct string_list read_words(const struct running_jvm *jvm, const char *entry)
{
    struct string_list words = {0};
    size_t size;
    char *bytes = read_file(running_jvm_path(jvm, "%s", entry), &size);

    for (size_t at = 0; bytes && at < size; at += strlen(bytes + at) + 1)
        string_list_add(&words, bytes + at);
    free(bytes);
    return words;
}

/* What follows the key in its line of /proc/PID/status, or "". The caller frees it. */
static char *status_of(const struct running_jvm *jvm, const char *key)
{
    char *status = read_file(running_jvm_path(jvm, "status"), NULL);
    char *start = memory_format("\n%s:\t", key);
    const char *line = status ? strstr(status, start) : NULL;
    const char *rest = line ? line + strlen(start) : "";
    char *value = memory_format("%.*s", (int)strcspn(rest, "\n"), rest);

    free(start);
    free(status);
    return value;
}

static unsigned long long last_number_of(const struct running_jvm *jvm, const char *key, int base)
{
    char *value = status_of(jvm, key);
    unsigned long long number = strtoull(strrchr(value, '\t') ?: value, NULL, base);

    free(value);
    return number;
}

/* The whole name of the first mapped file that has `part` in it, or NULL. */
static char *find_mapped(const char *maps, const char *part)
{
    const char *found = strstr(maps, part);
    const char *line = found ? (const char *)memrchr(maps, '\n', found - maps) ?: maps : NULL;
    const char *name = line ? strchr(line, '/') : NULL;

    return name ? memory_format("%.*s", (int)strcspn(name, "\n"), name) : NULL;
}

static bool read_maps(struct running_jvm *jvm, struct error *error)
{
    char *maps = read_file(running_jvm_path(jvm, "maps"), NULL);

    if (!maps)
        return error_set(
            error, "cannot look into process %d; run reweave as the user who owns it, or as root", jvm->pid);
    char *counters = find_mapped(maps, "/hsperfdata_");
    char *own_name = memory_format("/%d", jvm->own_pid);
    bool is_openj9 = strstr(maps, "/libj9vm");

    /* A monitoring tool maps the counters of other JVMs too. */
    if (counters && name_ends_with(counters, own_name))
        jvm->counters = memory_string(counters);
    jvm->library = find_mapped(maps, "/libjvm.so");
    jvm->has_launcher = strstr(maps, "/libjli.so");
    free(own_name);
    free(counters);
    free(maps);
    return (jvm->library && !is_openj9) ||
           error_set(error, "process %d is not a HotSpot JVM; 'reweave attach' lists those", jvm->pid);
}

/* Each counter begins with this, and its name follows. */
struct counter_head {
    uint32_t length;
    uint32_t name_offset;
    uint32_t vector_length;
    uint8_t type, flags, units, variability;
    uint32_t value_offset;
};

/* A counter's bytes and then zeros, for the caller to free, or NULL if the JVM publishes no such counter. */
static char *counter_of(const struct running_jvm *jvm, const char *name)
{
    size_t size;
    char *all = jvm->counters ? read_file(running_jvm_path(jvm, "root%s", jvm->counters), &size) : NULL;
    const char *found = all ? memmem(all, size, name, strlen(name) + 1) : NULL;
    struct counter_head head;
    char *value = NULL;

    if (found && (size_t)(found - all) >= sizeof head) {
        const char *start = found - sizeof head;

        memcpy(&head, start, sizeof head);
        if (head.name_offset == sizeof head && head.value_offset <= head.length &&
            head.length <= size - (start - all))
            value = memcpy(memory_new(head.length + sizeof(uint64_t), 1), start + head.value_offset,
                           head.length - head.value_offset);
    }
    free(all);
    return value;
}

/* The library is HOME/lib/server/libjvm.so, or up to JDK 8 HOME/jre/lib/ARCH/server/libjvm.so. */
static char *read_version(const struct running_jvm *jvm)
{
    static const char *const homes[] = {"../..", "../../../.."};
    int length = (int)(strrchr(jvm->library, '/') - jvm->library);
    char *version = counter_of(jvm, "java.property.java.version");

    for (size_t i = 0; i < COUNT_OF(homes) && !version; i++) {
        char *home = running_jvm_path(jvm, "root%.*s/%s", length, jvm->library, homes[i]);

        version = jdk_version_at(home);
        free(home);
    }
    return version ?: memory_string("");
}

static bool describe(struct running_jvm *jvm, struct error *error)
{
    pid_t process = (pid_t)last_number_of(jvm, "Tgid", 10);

    if (process && process != jvm->pid)
        return error_set(error, "%d is a thread of process %d", jvm->pid, process);
    jvm->own_pid = (pid_t)last_number_of(jvm, "NSpid", 10) ?: jvm->pid;
    jvm->user = (uid_t)last_number_of(jvm, "Uid", 10);
    if (!read_maps(jvm, error))
        return false;
    jvm->command = read_words(jvm, "cmdline");
    jvm->version = read_version(jvm);
    return true;
}

bool running_jvm_open(struct running_jvm *jvm, pid_t pid, struct error *error)
{
    char *path = memory_format("/proc/%d", pid);

    *jvm = (struct running_jvm){.pid = pid, .folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    free(path);
    if (jvm->folder < 0)
        return error_set(error, "there is no process %d; 'reweave attach' lists your JVMs", pid);
    if (describe(jvm, error))
        return true;
    running_jvm_close(jvm);
    return false;
}

void running_jvm_close(struct running_jvm *jvm)
{
    close(jvm->folder);
    string_list_free(&jvm->command);
    free(jvm->version);
    free(jvm->counters);
    free(jvm->library);
}

static int compare_pids(const void *first, const void *second)
{
    return *(const pid_t *)first - *(const pid_t *)second;
}

pid_t *running_processes(size_t *count)
{
    glob_t found = {0};

    glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &found);
    pid_t *pids = memory_new(found.gl_pathc, sizeof *pids);
    for (*count = 0; *count < found.gl_pathc; ++*count)
        pids[*count] = (pid_t)strtol(basename(found.gl_pathv[*count]), NULL, 10);
    globfree(&found);
    qsort(pids, *count, sizeof *pids, compare_pids);
    return pids;
}

bool running_jvm_check(const struct running_jvm *jvm, struct error *error)
{
    long feature = strtol(jvm->version, NULL, 10);
    char *state = status_of(jvm, "State");
    bool is_stopped = *state == 'T' || *state == 't';

    free(state);
    if (geteuid() != 0 && geteuid() != jvm->user)
        return error_set(error, "process %d is another user's; run reweave as that user, or as root",
                         jvm->pid);
    if (*jvm->version && (feature < OLDEST_JDK || feature > NEWEST_JDK))
        return error_set(error, "process %d runs Java %s, and reweave needs a version from %d to %d",
                         jvm->pid, jvm->version, OLDEST_JDK, NEWEST_JDK);
    return !is_stopped || error_set(error, "process %d is stopped; let it go on first", jvm->pid);
}

/* The kernel keeps 15 characters of a thread's name. */
static bool has_signal_thread(const struct running_jvm *jvm)
{
    char *pattern = running_jvm_path(jvm, "task/*/comm");
    glob_t found = {0};
    bool has = false;

    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && !has; i++) {
        char *name = read_file(memory_string(found.gl_pathv[i]), NULL);

        has = name && strcmp(name, "Signal Dispatch\n") == 0;
        free(name);
    }
    globfree(&found);
    free(pattern);
    return has;
}

/* An option can also stand in a file that another names. One that cannot be read may hold anything. */
static bool may_disable_attach(const struct running_jvm *jvm, const char *word)
{
    const char *name = word[0] == '@' ? word + 1 : NULL;

    if (name_starts_with(word, "-XX:Flags=") || name_starts_with(word, "-XX:VMOptionsFile="))
        name = strchr(word, '=') + 1;
    if (!name)
        return strstr(word, DISABLING_OPTION);

    char *options = read_file(running_jvm_path(jvm, "%s/%s", name[0] == '/' ? "root" : "cwd", name), NULL);
    bool may = !options || strstr(options, DISABLING_OPTION) || strstr(options, "-XX:Flags=") ||
               strstr(options, "-XX:VMOptionsFile=");
    free(options);
    return may;
}

static bool options_allow_attach(const struct running_jvm *jvm)
{
    struct string_list words = read_words(jvm, "cmdline");
    struct string_list environment = read_words(jvm, "environ");
    bool allow = jvm->has_launcher;

    for (size_t i = 0; i < environment.count; i++) {
        const char *variable = environment.items[i];

        if (name_starts_with(variable, "JAVA_TOOL_OPTIONS=") ||
            name_starts_with(variable, "JDK_JAVA_OPTIONS=") || name_starts_with(variable, "_JAVA_OPTIONS="))
            string_list_add_words(&words, strchr(variable, '=') + 1);
    }
    for (size_t i = 0; i < words.count && allow; i++)
        allow = !may_disable_attach(jvm, words.items[i]);
    string_list_free(&environment);
    string_list_free(&words);
    return allow;
}

/* A JVM that cannot be attached to would print the stacks of all its threads on the service's output. */
bool running_jvm_takes_quit(const struct running_jvm *jvm, struct error *error)
{
    char *started_at = counter_of(jvm, "sun.rt.createVmEndTime");
    char *capabilities = counter_of(jvm, "sun.rt.jvmCapabilities");
    bool has_counters = capabilities != NULL;
    bool is_up = !capabilities || (started_at && *(uint64_t *)started_at);
    bool allows = capabilities && capabilities[0] == '1';

    free(started_at);
    free(capabilities);
    if (!is_up || !(last_number_of(jvm, "SigCgt", 16) >> (SIGQUIT - 1) & 1) || !has_signal_thread(jvm))
        return error_set(error,
                         "the JVM %d has no attach socket, and would not take a signal to make one: it is "
                         "starting, or runs with -Xrs",
                         jvm->pid);
    if (has_counters)
        return allows ||
               error_set(error, "the JVM %d refuses attaching: it runs with -XX:" DISABLING_OPTION, jvm->pid);
    return options_allow_attach(jvm) ||
           error_set(error,
                     "the JVM %d publishes no counters, and its options do not show that it allows "
                     "attaching; if you know that it does, run 'jcmd %d VM.version' first",
                     jvm->pid, jvm->pid);
}

bool running_process_is_young(pid_t pid)
{
    char *stat = read_file(memory_format("/proc/%d/stat", pid), NULL);
    const char *fields = stat ? strrchr(stat, ')') : NULL;
    struct string_list words = {0};

    string_list_add_words(&words, fields ? fields + 1 : "");
    long long ticks = words.count > START_TIME_FIELD ? strtoll(words.items[START_TIME_FIELD], NULL, 10) : -1;
    string_list_free(&words);
    free(stat);
    return ticks >= 0 && clock_nanos(CLOCK_BOOTTIME) - ticks * (NANOS_PER_SECOND / sysconf(_SC_CLK_TCK)) <
                             YOUNG_SECONDS * NANOS_PER_SECOND;
}
