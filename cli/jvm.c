#include "cli/jvm.h"

#include "cli/launcher.h"
#include "cli/paths.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/main_class.h"
#include "common/memory.h"
#include "common/stack_room.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_OPTION "-Xss"
#define USUAL_STACK_SIZE "1m"

enum {
    NO_FILE = -1,
    POLL_NANOS = 100 * NANOS_PER_MILLI,
    /* A longer gap between polls means that the command was suspended, probably with the JVM. */
    LONGEST_GAP_NANOS = NANOS_PER_SECOND,
    OUTPUT_LIMIT = 16 * 1024 * 1024,
};

/* The JVM takes the first '=' as the end of the library's path, so such a path needs another name. */
static char *name_agent(struct jvm *jvm, struct error *error)
{
    char *path = launcher_find_library(LAUNCHER_AGENT, error);

    if (!path || !strchr(path, '='))
        return path;
    /* By way of its folder, so that the loader finds the libraries beside it. */
    char *name = strrchr(path, '/');

    *name++ = '\0';
    char *folder = path_hold_open(path, &jvm->agent_file, error);
    char *alias = folder ? memory_format("%s/%s", folder, name) : NULL;

    free(folder);
    free(path);
    return alias;
}

bool jvm_is_coverage_option(const char *word)
{
    static const char OPTION[] = "-javaagent:";

    if (strncmp(word, OPTION, strlen(OPTION)) != 0)
        return false;
    char *jar = memory_format("%.*s", (int)strcspn(word, "="), word);
    bool is_jacoco = strstr(basename(jar), "jacoco") != NULL;

    free(jar);
    return is_jacoco;
}

static bool add_agent(struct jvm *jvm, const struct jvm_launch *launch, struct string_list *words,
                      struct error *error)
{
    char *library = name_agent(jvm, error);

    if (!library)
        return false;
    struct agent_options agent = launch->agent;
    agent.status = jvm->page_path;
    agent.allow_network = launch->rerun.allows_network;
    char *options = agent_options_format(&agent);
    string_list_take(words, memory_format("-agentpath:%s=%s", library, options));
    free(options);
    free(library);
    return true;
}

/* The main thread is running before the agent loads, so only the launcher can enlarge its stack. */
static void enlarge_stacks(struct string_list *words)
{
    for (size_t i = 1; i < words->count && *words->items[i] == '-';
         i += 1 + java_option_takes_value(words->items[i])) {
        struct error ignored;
        uint64_t size;

        if (strncmp(words->items[i], STACK_OPTION, strlen(STACK_OPTION)) == 0 &&
            agent_options_max_size(words->items[i] + strlen(STACK_OPTION), &size, &ignored)) {
            free(words->items[i]);
            words->items[i] = memory_format(STACK_OPTION "%zu", stack_room_for(size));
        }
    }
}

/* A recorded service may have had a debugger's port of its own, and a JVM can have only one. */
static bool clashes_with_debugger(const struct jvm_launch *launch, const char *word)
{
    return launch->agent.debug &&
           (fnmatch("-agentlib:jdwp=*", word, 0) == 0 || fnmatch("-Xrunjdwp:*", word, 0) == 0);
}

/* Agents see a class in their order. JaCoCo knows it by a checksum, so it must see it unchanged. */
static bool build_words(struct jvm *jvm, const struct jvm_launch *launch, struct string_list *words,
                        struct error *error)
{
    const struct string_list *command = launch->command;
    char *launcher = launcher_find(command->items[0], error);

    if (!launcher)
        return false;
    string_list_take(words, launcher);
    for (size_t i = 1; i < command->count; i++)
        if (jvm_is_coverage_option(command->items[i]))
            string_list_add(words, command->items[i]);
    if (!launch->is_plain && !add_agent(jvm, launch, words, error))
        return false;
    if (launch->processors)
        string_list_take(words, memory_format(JVM_PROCESSORS_OPTION "%" PRIu32, launch->processors));
    if (launch->needs_stack_room)
        string_list_add(words, STACK_OPTION USUAL_STACK_SIZE);
    for (size_t i = 1; i < command->count; i++)
        if (!jvm_is_coverage_option(command->items[i]) && !clashes_with_debugger(launch, command->items[i]))
            string_list_take(words, rerun_word(&launch->rerun, command->items[i]));
    if (launch->needs_stack_room)
        enlarge_stacks(words);
    return true;
}

static bool redirect_streams(int output_file)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    return nothing != NO_FILE && dup2(nothing, STDIN_FILENO) >= 0 && dup2(output_file, STDOUT_FILENO) >= 0 &&
           dup2(output_file, STDERR_FILENO) >= 0;
}

/* In the child. Returns only if it failed. */
static bool become_jvm(const struct jvm *jvm, const struct jvm_launch *launch, char *const *words,
                       pid_t parent, struct error *error)
{
    /* The parent may have died before the request took effect. */
    if (!launch->independent && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        return error_set(error, "cannot tie the JVM's life to reweave's: %s", strerror(errno));
    if (launch->directory && chdir(launch->directory) != 0)
        return error_set(error, "cannot enter the directory %s: %s", launch->directory, strerror(errno));
    if (launch->capture && !redirect_streams(jvm->output_file))
        return error_set(error, "cannot capture the JVM's output: %s", strerror(errno));
    signals_release();
    execv(words[0], words);
    return error_set(error, "cannot run %s: %s", words[0], strerror(errno));
}

/* The child sends its error down a pipe, which a successful exec closes instead. */
static bool spawn(struct jvm *jvm, const struct jvm_launch *launch, char *const *words, struct error *error)
{
    pid_t parent = getpid();
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot start a JVM: %s", strerror(errno));
    signals_hold();
    jvm->pid = fork();
    if (jvm->pid == 0) {
        struct error failure = {0};

        become_jvm(jvm, launch, words, parent, &failure);
        _exit(write(ends[1], &failure, sizeof failure) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    bool started = jvm->pid > 0 || error_set(error, "cannot start a JVM: %s", strerror(errno));
    close(ends[1]);
    started = started && read(ends[0], error, sizeof *error) <= 0;
    close(ends[0]);
    return started;
}

static bool open_output(struct jvm *jvm, struct error *error)
{
    jvm->output_file = memfd_create("reweave-output", MFD_CLOEXEC);
    if (jvm->output_file == NO_FILE || fcntl(jvm->output_file, F_SETFL, O_APPEND) != 0)
        return error_set(error, "cannot make a file for the JVM's output: %s", strerror(errno));
    return true;
}

bool jvm_start(struct jvm *jvm, const struct jvm_launch *launch, struct error *error)
{
    struct string_list words = {0};

    *jvm = (struct jvm){
        .independent = launch->independent,
        .agent_file = NO_FILE,
        .output_file = NO_FILE,
        .patience_nanos = launch->independent ? 0 : launch->patience_nanos,
        .last_poll = clock_nanos(CLOCK_MONOTONIC),
        .deadline = launch->deadline,
    };
    jvm->page = status_create(&jvm->page_path, error);
    if (jvm->page) {
        jvm->page->request = launch->request;
        jvm->page->mending_request = launch->mending;
    }
    bool started = jvm->page && (!launch->capture || open_output(jvm, error)) &&
                   build_words(jvm, launch, &words, error) && spawn(jvm, launch, words.items, error);

    string_list_free(&words);
    if (!started)
        jvm_free(jvm);
    return started;
}

static void terminate_texts(struct status_page *page)
{
    page->java_version[sizeof page->java_version - 1] = '\0';
    page->message[sizeof page->message - 1] = '\0';
    page->remarks[sizeof page->remarks - 1] = '\0';
    page->result.coverage[sizeof page->result.coverage - 1] = '\0';
    page->result.races[sizeof page->result.races - 1] = '\0';
    page->result.story[sizeof page->result.story - 1] = '\0';
    page->test.why_skipped[sizeof page->test.why_skipped - 1] = '\0';
    page->test.name[sizeof page->test.name - 1] = '\0';
    page->test.exception[sizeof page->test.exception - 1] = '\0';
}

static void note_end(struct jvm *jvm, int wait_status)
{
    jvm->has_ended = true;
    jvm->exit_signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    jvm->exit_status = jvm->exit_signal ? SIGNAL_STATUS_BASE + jvm->exit_signal : WEXITSTATUS(wait_status);
    /* The JVM may have died halfway through writing one. */
    terminate_texts(jvm->page);
}

/* After its verdict, the only sign of life that counts for a JVM is to exit. */
static bool shows_life(struct jvm *jvm)
{
    enum status_phase phase = jvm->page->phase;
    uint64_t heartbeat = jvm->page->heartbeat;
    bool changed = phase != jvm->last_phase || (phase != STATUS_FINISHED && heartbeat != jvm->last_heartbeat);

    jvm->last_phase = phase;
    jvm->last_heartbeat = heartbeat;
    /* Until the agent loads, a wrapper script may be at work for as long as it likes. */
    return changed || phase == STATUS_ABSENT;
}

static void run_watchdog(struct jvm *jvm)
{
    int64_t gap = clock_nanos(CLOCK_MONOTONIC) - jvm->last_poll;

    jvm->last_poll += gap;
    if (shows_life(jvm) || jvm->is_stopped)
        jvm->silent_nanos = 0;
    else
        jvm->silent_nanos += gap < LONGEST_GAP_NANOS ? gap : LONGEST_GAP_NANOS;
    if (jvm->silent_nanos >= jvm->patience_nanos || (jvm->deadline && jvm->last_poll >= jvm->deadline)) {
        jvm->was_stuck = true;
        kill(jvm->pid, SIGKILL);
    }
}

bool jvm_poll(struct jvm *jvm)
{
    int status;

    while (!jvm->has_ended && waitpid(jvm->pid, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
        jvm->is_stopped = WIFSTOPPED(status);
        if (WIFEXITED(status) || WIFSIGNALED(status))
            note_end(jvm, status);
    }
    if (!jvm->has_ended && jvm->patience_nanos)
        run_watchdog(jvm);
    return jvm->has_ended;
}

static void pass_on(const struct jvm *jvm, struct received_signal received)
{
    if (!jvm->independent && signals_interruption())
        kill(jvm->pid, SIGKILL);
    else if (received.number && !received.from_terminal && received.sender != jvm->pid)
        kill(jvm->pid, received.number);
    if (received.number == SIGTSTP)
        signals_suspend();
}

void jvm_wait(struct jvm *jvm)
{
    while (!jvm_poll(jvm))
        pass_on(jvm, signals_next(jvm->patience_nanos ? POLL_NANOS : SIGNALS_FOREVER));
    /* A signal to the whole group may have ended the JVM before the command took its own copy. */
    signals_drain();
}

bool jvm_check_agent(const struct jvm *jvm, struct error *error)
{
    enum status_phase phase = jvm->page->phase;

    switch (phase) {
    case STATUS_ABSENT:
        return error_set(error,
                         "the command ended with status %d without loading reweave's agent: either the JVM "
                         "could not start, or the command does not pass its arguments to java",
                         jvm->exit_status);
    case STATUS_LOADED:
        if (jvm->was_stuck)
            return error_set(error, "the JVM got stuck before it started the program, and was killed");
        return error_set(error, "the JVM ended with status %d before it started the program",
                         jvm->exit_status);
    case STATUS_FINISHED:
        return jvm->page->outcome != OUTCOME_ERROR || error_set(error, "%s", jvm->page->message);
    default:
        return true;
    }
}

char *jvm_output(const struct jvm *jvm, size_t *size)
{
    struct stat file;
    off_t total = fstat(jvm->output_file, &file) == 0 ? file.st_size : 0;
    off_t kept = total < OUTPUT_LIMIT ? total : OUTPUT_LIMIT;
    char *output = memory_new((size_t)kept + 1, 1);
    ssize_t got = pread(jvm->output_file, output, (size_t)kept, total - kept);

    *size = got > 0 ? (size_t)got : 0;
    return output;
}

void jvm_free(struct jvm *jvm)
{
    if (jvm->pid > 0 && !jvm->has_ended) {
        kill(jvm->pid, SIGKILL);
        waitpid(jvm->pid, NULL, 0);
    }
    if (jvm->agent_file != NO_FILE)
        close(jvm->agent_file);
    if (jvm->output_file != NO_FILE)
        close(jvm->output_file);
    if (jvm->page)
        status_unmap(jvm->page);
    free(jvm->page_path);
}
