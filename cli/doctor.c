/*
 * reweave doctor: says what this machine has, and what each subcommand lacks on it.
 *
 * It does not guess from version numbers. It records and replays `java -version`, and loads the probes, so
 * its reasons are the ones that the subcommands themselves would give.
 */
#include "cli/command.h"
#include "cli/jdk_search.h"
#include "cli/jvm.h"
#include "cli/launcher.h"
#include "cli/signals.h"
#include "cli/test_java.h"
#include "cli/verdict.h"
#include "cli/workspace.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "probes/loader.h"
#include "probes/privilege.h"
#include "rewriter/java_home.h"
#include "rewriter/runtime_image.h"
#include "schedules/journal.h"
#include "schedules/schedule.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum need {
    NEED_AGENT,
    NEED_JAVA,
    NEED_RECORDING,
    NEED_REPLAY,
    NEED_GLUE,
    NEED_JDK_CLASSES,
    NEED_PROBES,
    NEEDS,
};

enum {
    TO_ATTACH = 1 << NEED_AGENT,
    TO_RECORD = TO_ATTACH | 1 << NEED_JAVA | 1 << NEED_RECORDING,
    TO_REPLAY = TO_RECORD | 1 << NEED_REPLAY,
    NAME_WIDTH = 16,
};

static const struct use {
    const char *name;
    unsigned needs;
} uses[] = {
    {"record", TO_RECORD},
    {"record --kernel", TO_RECORD | 1 << NEED_PROBES},
    {"replay", TO_REPLAY},
    {"explore", TO_REPLAY},
    {"test", TO_REPLAY | 1 << NEED_GLUE},
    {"shrink", TO_REPLAY},
    {"verify", TO_REPLAY | 1 << NEED_PROBES},
    {"show", 0},
    {"rewrite", 1 << NEED_JDK_CLASSES},
    {"merge", 0},
    {"stop", 0},
    {"attach", TO_ATTACH},
};

struct examination {
    struct json *json;
    /* A bit for each need that is not met. What could not be tried for lack of another counts as met. */
    unsigned lacking;
    struct error reasons[NEEDS];
};

static bool note(struct examination *examination, enum need need, bool is_met)
{
    examination->lacking |= (unsigned)!is_met << need;
    return is_met;
}

static void print_row(const char *name, const char *text)
{
    printf("%-*s ", NAME_WIDTH, name);
    text_print(stdout, text);
    putchar('\n');
}

/* Frees the text, which is NULL for what is missing. */
static void report(const struct examination *examination, const char *key, char *text)
{
    print_row(key, text ? text : "none");
    json_string(examination->json, key, text);
    free(text);
}

static void find_library(struct examination *examination, enum need need, const char *key, const char *name)
{
    char *path = launcher_find_library(name, &examination->reasons[need]);

    note(examination, need, path != NULL);
    report(examination, key, path);
}

static char *describe_java(const char *launcher)
{
    char *path = realpath(launcher, NULL);
    char *version = path ? jdk_version_at(dirname(dirname(path))) : NULL;
    char *text = memory_format("%s, version %s", launcher, version ? version : "unknown");

    free(version);
    free(path);
    return text;
}

static bool try_recording(const struct string_list *command, const char *path, struct error *error)
{
    char *journal = memory_format("%s.journal", path);
    struct jvm_launch launch = {.command = command,
                                .agent = {.mode = AGENT_RECORD, .journal = journal},
                                .capture = true,
                                .patience_nanos = JVM_PATIENCE_SECONDS * NANOS_PER_SECOND};
    struct jvm jvm;
    bool works = jvm_start(&jvm, &launch, error);

    if (works) {
        jvm_wait(&jvm);
        works = jvm_check_agent(&jvm, error) && journal_convert(journal, path, jvm.exit_status, error);
        if (jvm.page->phase < STATUS_RUNNING) {
            size_t size;
            char *output = jvm_output(&jvm, &size);
            struct error cause = *error;

            if (size > 0)
                error_set(error, "%s; it said: %s", cause.message, output);
            free(output);
        }
        jvm_free(&jvm);
    }
    free(journal);
    return works;
}

static bool try_replay(const struct string_list *command, const char *path, struct error *error)
{
    struct schedule_reader *reader = schedule_open(path, error);

    if (!reader)
        return false;
    struct replay_request request = {
        .path = path, .manifest = schedule_manifest(reader), .command = command, .capture = true};
    struct verdict verdict;
    bool works = verdict_obtain(&request, &verdict, error) &&
                 (verdict.outcome == OUTCOME_PASS ||
                  error_set(error, "`java -version` does not replay: %s", verdict.report));

    verdict_free(&verdict);
    schedule_close(reader);
    return works;
}

static void try_runs(struct examination *examination, const char *launcher)
{
    struct error *reasons = examination->reasons;
    char *folder = workspace_create(&reasons[NEED_REPLAY]);

    if (!note(examination, NEED_REPLAY, folder != NULL))
        return;
    char *path = memory_format("%s/version.rws", folder);
    struct string_list command = {0};

    string_list_add(&command, launcher);
    string_list_add(&command, "-version");
    if (note(examination, NEED_RECORDING, try_recording(&command, path, &reasons[NEED_RECORDING])))
        note(examination, NEED_REPLAY, try_replay(&command, path, &reasons[NEED_REPLAY]));
    string_list_free(&command);
    free(path);
    workspace_remove(folder);
}

static void examine_java(struct examination *examination, const char *name)
{
    char *launcher = launcher_find(name ? name : "java", &examination->reasons[NEED_JAVA]);

    note(examination, NEED_JAVA, launcher != NULL);
    report(examination, "java", launcher ? describe_java(launcher) : NULL);
    if (!(examination->lacking & TO_RECORD))
        try_runs(examination, launcher);
    free(launcher);
}

static bool can_read_jdk_classes(struct error *error)
{
    char *home = java_home_find();
    struct runtime_image *image = home ? runtime_image_open(home) : NULL;

    free(home);
    if (!image)
        return error_set(error, "without a JDK's classes it may hook too many fields; set JAVA_HOME");
    runtime_image_close(image);
    return true;
}

static void examine_kernel(struct examination *examination)
{
    const char *libbpf = probes_library_version();
    struct utsname system;

    uname(&system);
    report(examination, "kernel",
           memory_format("%s %s on %s", system.sysname, system.release, system.machine));
    report(examination, "libbpf", libbpf ? memory_string(libbpf) : NULL);
    report(examination, "privileges",
           memory_format("user %u, %s; attach reaches %s JVMs", geteuid(), privilege_describe(),
                         geteuid() == 0 ? "all users'" : "this user's"));

    /* This gives the capabilities up, so it comes before any JVM starts. */
    struct probes *probes = probes_attach(PROBES_FOR_RECORDING, &examination->reasons[NEED_PROBES]);
    if (note(examination, NEED_PROBES, probes != NULL))
        probes_detach(probes);
}

/* Each reason is given once, under the first use that it stops. */
static void report_uses(const struct examination *examination)
{
    const char *told_under[NEEDS] = {0};

    putchar('\n');
    json_begin_object(examination->json, "lacks");
    for (const struct use *use = uses; use < uses + COUNT_OF(uses); use++) {
        const char *label = use->name;

        json_begin_array(examination->json, use->name);
        if (!(use->needs & examination->lacking))
            print_row(label, "ready");
        for (enum need need = 0; need < NEEDS; need++) {
            if (!(use->needs & examination->lacking & 1U << need))
                continue;
            const char *reason = examination->reasons[need].message;
            char *text = told_under[need] ? memory_format("not ready: see %s", told_under[need])
                                          : memory_format("not ready: %s", reason);

            json_string(examination->json, NULL, reason);
            print_row(label, text);
            free(text);
            told_under[need] = told_under[need] ?: use->name;
            label = "";
        }
        json_end(examination->json);
    }
    json_end(examination->json);
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct examination examination = {.json = invocation->json};

    report(&examination, "reweave", memory_string(VERSION));
    find_library(&examination, NEED_AGENT, "agent", LAUNCHER_AGENT);
    find_library(&examination, NEED_GLUE, "jar", LAUNCHER_GLUE);
    examine_kernel(&examination);
    examine_java(&examination, arguments_text(&invocation->arguments, &option_java));
    invocation->exit_signal = signals_interruption();
    if (invocation->exit_signal)
        return error_set(error, "interrupted");
    note(&examination, NEED_JDK_CLASSES, can_read_jdk_classes(&examination.reasons[NEED_JDK_CLASSES]));
    report_uses(&examination);
    fflush(stdout);
    return !(examination.lacking & TO_REPLAY) ||
           error_set(error, "programs cannot be recorded and replayed here");
}

static const struct option *const options[] = {&option_java, NULL};

const struct command command_doctor = {
    .syntax.name = "doctor",
    .syntax.synopsis = "[OPTIONS]",
    .syntax.description =
        "Reports the JDK, the kernel and the privileges, and what each subcommand lacks. To find out, it\n"
        "records and replays `java -version`, and loads the eBPF probes for a moment.\n"
        "\n"
        "Exit status: 0 if recording and replay work, whatever else is lacking, and otherwise 125.\n",
    .syntax.options = options,
    .summary = "say what this machine lacks for each command",
    .run = run,
};
