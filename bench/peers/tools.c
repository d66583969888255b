#include "bench/peers/tools.h"

#include "common/memory.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#define JAVA PEERS_FOLDER "/jdk/bin/java"
#define DRIVERS PEERS_FOLDER "/classes"

/* What reweave gives its searching JVMs: assertions, four processors to see, and a quick start. */
#define JVM_OPTIONS "-ea -XX:ActiveProcessorCount=4 -XX:+UseSerialGC -XX:-UsePerfData"
#define DRIVER_OPTIONS JVM_OPTIONS " -Dpeers.tally=" PEERS_TALLY

/* A tool written in Java has much code to load and compile, on the core that runs the schedules. */
#define PEER_OPTIONS                                                                                         \
    DRIVER_OPTIONS " -XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"

#define UNCAUGHT "Exception in thread "

static void add_program(struct string_list *command, const struct task *task)
{
    string_list_add(command, task->program);
    if (task->is_fixed)
        string_list_add(command, "fixed");
}

/* `before` is empty or ends in a colon. */
static void add_class_path(struct string_list *command, const char *before, const struct task *task)
{
    char *own = example_class_path(task->program);
    char *whole = memory_format("%s%s", before, own);

    string_list_add(command, "-cp");
    string_list_add(command, whole);
    free(whole);
    free(own);
}

static void reweave_command(struct string_list *command, const struct task *task)
{
    char *budget = memory_format("--seed %s --time %.3f", task->seed, task->seconds);

    string_list_add_words(command, TEST_COMMAND " explore -o " PEERS_FOLDER "/found.rws --json " PEERS_JSON);
    string_list_add_words(command, budget);
    string_list_add_words(command, "-- " JAVA);
    add_class_path(command, "", task);
    add_program(command, task);
    free(budget);
}

static void fray_command(struct string_list *command, const struct task *task)
{
    char *needs = example_property(task->program, "needs");

    string_list_add_words(command, PEERS_FOLDER "/fray-jdk/bin/java " PEER_OPTIONS);
    /* Selects the class-data archive that set-up has made. */
    string_list_add(command, "-XX:-UseCompressedOops");
    string_list_add_words(command, "-agentpath:" PEERS_FOLDER "/fray/libjvmti.so");
    string_list_add_words(command, "-javaagent:" PEERS_FOLDER "/fray/fray-instrumentation-agent.jar");
    string_list_add_words(command,
                          "-cp " DRIVERS ":" PEERS_FOLDER "/fray/* RunFray -o " PEERS_FOLDER "/fray-report");
    string_list_add_words(command, "--iter -1 --timeout 86400");
    string_list_add_words(command, "--timeline-coverage none --network-delegate-type none");
    string_list_add_words(command, task->walks_randomly ? "--scheduler random" : "--scheduler pos");
    string_list_add(command, task->reloads_classes ? "--reset-class-loader" : "--no-reset-class-loader");
    if (needs && strcmp(needs, "fields") == 0)
        string_list_add(command, "--memory");
    add_class_path(command, "", task);
    string_list_add_words(command, "--method main --clazz");
    string_list_add(command, task->program);
    if (task->is_fixed)
        string_list_add_words(command, "--args fixed");
    free(needs);
}

static void lincheck_command(struct string_list *command, const struct task *task)
{
    string_list_add_words(command, JAVA " " PEER_OPTIONS " -XX:+EnableDynamicAgentLoading");
    add_class_path(command, DRIVERS ":" PEERS_FOLDER "/lincheck/*:", task);
    string_list_add(command, "RunLincheck");
    add_program(command, task);
}

static void floor_command(struct string_list *command, const struct task *task)
{
    string_list_add_words(command, JAVA " " DRIVER_OPTIONS);
    add_class_path(command, DRIVERS ":", task);
    string_list_add(command, "RunPlain");
    add_program(command, task);
}

static void rerun_command(struct string_list *command, const struct task *task)
{
    string_list_add_words(command, JAVA " " JVM_OPTIONS);
    add_class_path(command, "", task);
    add_program(command, task);
}

enum {
    MAX_SIGNS = 3
};

static const struct tool {
    const char *name;
    void (*command)(struct string_list *command, const struct task *task);
    /* The first of these texts that is in the output gives the outcome. */
    struct sign {
        const char *text;
        enum outcome outcome;
    } signs[MAX_SIGNS];
} tools[TOOL_COUNT] = {
    [TOOL_REWEAVE] = {"reweave", reweave_command, {{0}}},
    [TOOL_FRAY] = {"Fray",
                   fray_command,
                   {{"FrayInternalError", OUTCOME_ERROR},
                    {"Error: org.pastalab.fray.runtime.DeadlockException", OUTCOME_DEADLOCK},
                    {"Error found at iter", OUTCOME_EXCEPTION}}},
    [TOOL_LINCHECK] = {"Lincheck",
                       lincheck_command,
                       {{"a bug in Lincheck", OUTCOME_ERROR},
                        {"has hung", OUTCOME_DEADLOCK},
                        {UNCAUGHT, OUTCOME_EXCEPTION}}},
    [TOOL_FLOOR] = {"floor", floor_command, {{UNCAUGHT, OUTCOME_EXCEPTION}}},
    [TOOL_RERUN] = {"rerun", rerun_command, {{UNCAUGHT, OUTCOME_EXCEPTION}}},
};

const char *tool_name(enum tool_id tool)
{
    return tools[tool].name;
}

struct string_list tool_command(enum tool_id tool, const struct task *task)
{
    struct string_list command = {0};

    tools[tool].command(&command, task);
    return command;
}

/* The caller frees it. Each of the top object's members has a line to itself. */
static char *json_value(const char *key)
{
    char *prefix = memory_format("  \"%s\": ", key);
    char *value = file_find_line(PEERS_JSON, prefix);

    if (!value)
        fail_msg("%s has no %s", PEERS_JSON, key);
    free(prefix);
    return value;
}

double tool_json_number(const char *key)
{
    char *text = json_value(key);
    double number = strtod(text, NULL);

    free(text);
    return number;
}

static enum outcome reweave_outcome(const struct process *ended)
{
    enum outcome outcome;

    if (ended->timed_out || !file_exists(PEERS_JSON))
        return OUTCOME_ERROR;
    char *text = json_value("outcome");
    char *rest;

    if (!outcome_parse(strtok_r(text, "\"", &rest), &outcome) || outcome == OUTCOME_DIVERGED)
        outcome = OUTCOME_ERROR;
    free(text);
    return outcome;
}

enum outcome tool_outcome(enum tool_id tool, const struct process *ended)
{
    const struct sign *signs = tools[tool].signs;

    if (tool == TOOL_REWEAVE)
        return reweave_outcome(ended);
    for (const struct sign *sign = signs; sign < signs + MAX_SIGNS && sign->text; sign++) {
        if (strstr(ended->out, sign->text) || strstr(ended->err, sign->text))
            return sign->outcome;
    }
    return ended->status == 0 || ended->timed_out ? OUTCOME_PASS : OUTCOME_ERROR;
}
