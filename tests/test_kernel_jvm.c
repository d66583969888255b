/* `verify` and `record --kernel` on real JVMs and the real kernel. They are skipped where it refuses BPF. */
#include "common/clock.h"
#include "common/memory.h"
#include "probes/loader.h"
#include "schedules/spans.h"
#include "tests/faults/fault.h"
#include "tests/support/cli_fixture.h"
#include "tests/support/example.h"
#include "tests/support/records.h"

#include <errno.h>
#include <glob.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FAULTY_COMMAND BUILD_DIR "/faulty/bin/reweave"
#define TURNS "300"
#define AS_NOBODY "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"

enum {
    DETACH_POLLS = PROCESS_DEFAULT_SECONDS * 100,
};

/* This does not ask the product, so that a program of ours which the kernel rejects is a failure. */
static bool kernel_allows_bpf(void)
{
    static const struct bpf_insn return_zero[] = {{.code = BPF_ALU64 | BPF_MOV | BPF_K},
                                                  {.code = BPF_JMP | BPF_EXIT}};
    union bpf_attr load;

    memset(&load, 0, sizeof load);
    load.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
    load.insns = (uintptr_t)return_zero;
    load.insn_cnt = COUNT_OF(return_zero);
    load.license = (uintptr_t) "Dual MIT/GPL";
    int program = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof load);

    return program >= 0 && close(program) == 0 && file_exists("/sys/kernel/btf/vmlinux");
}

static void require_probes(void)
{
    if (!probes_library_version() || !kernel_allows_bpf())
        skip();
}

/* Skips the test if this prefix cannot run a program here, as for want of root. */
static void require_prefix(const char *const *prefix)
{
    struct string_list command = {0};

    for (; *prefix; prefix++)
        string_list_add(&command, *prefix);
    string_list_add(&command, "true");
    struct process process = process_run((const char *const *)command.items, NULL);
    int status = process.status;

    process_free(&process);
    string_list_free(&command);
    if (status != 0)
        skip();
}

static void copy_program(const char *from, const char *to)
{
    size_t size;
    void *bytes = file_read(from, &size);

    file_write(to, bytes, size);
    free(bytes);
    assert_int_equal(chmod(to, ACCESSPERMS), 0);
}

/* The fixture's command, with the real agent beside it. */
static int setup(void **state)
{
    int result = cli_setup(state);

    copy_program(TEST_AGENT, scratch_path(state, CLI_FOLDER "/lib/libreweave.so"));
    return result;
}
#define kernel_test(test) cmocka_unit_test_setup_teardown(test, setup, cli_teardown)

static struct process *run_with(void **state, const char *const *prefix, int status, const char *const *words)
{
    struct process *process = cli_start(state, prefix, words, NULL);

    process_wait(process);
    process_assert_status(process, status);
    return process;
}

/* The classes are copied, so that any user can run the schedule a.rws. */
static struct process *record_relay(void **state, const struct jdk *jdk, const char *option)
{
    copy_program(BUILD_DIR "/tests/java/TurnRelay.class", scratch_path(state, "TurnRelay.class"));
    return REWEAVE(0, "record", option, "-o", "a.rws", "--", jdk->java, "-cp", ".", "TurnRelay", TURNS);
}

static void prepare_relay(void **state, const struct jdk *jdk)
{
    require_probes();
    record_relay(state, jdk, "--json=a.json");
}

static uint64_t json_number(void **state, const char *key)
{
    char *text = file_read(scratch_path(state, "a.json"), NULL);
    char *label = memory_format("\"%s\": ", key);
    const char *place = strstr(text, label);

    assert_contains(text, label);
    uint64_t number = place ? strtoull(place + strlen(label), NULL, 10) : 0;

    free(label);
    free(text);
    return number;
}

static struct process *verify(void **state, const char *const *prefix, int status, const char *verdict)
{
    struct process *process =
        run_with(state, prefix, status, WORDS("verify", "a.rws", "--trust", "--timings", "--json", "a.json"));
    char *entry = memory_format("\"verdict\": \"%s\"", verdict);

    cli_assert_file_contains(state, "a.json", entry);
    free(entry);
    return process;
}

static void a_recorded_schedule_agrees(void **state)
{
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        char *java = memory_format("Java %d", jdk->version);

        prepare_relay(state, jdk);
        struct process *process = verify(state, NULL, EXIT_PASSED, "agree");

        assert_string_equal(process->out, "0\n");
        assert_contains(process->err, java);
        assert_contains(process->err, "\"runner\"");
        assert_true(json_number(state, "handoffs") >= strtoull(TURNS, NULL, 10));
        assert_int_equal(json_number(state, "handoffs"), json_number(state, "switches"));
        assert_true(json_number(state, "calls") > 0);
        assert_true(json_number(state, "sum_ns") > 0);
        free(java);
    }
}

/* Its threads block inside the JVM, so the watchdog passes the token on, and the agent ends the process. */
static void a_deadlock_agrees_and_overtaking_is_disclosed(void **state)
{
    require_probes();
    char *classes = example_class_path("SubclassConstantInit");

    REWEAVE(EXIT_FAILED, "explore", "-o", "a.rws", "--seed=1", "--jobs=1", "--schedules=10000", "--",
            jdk_list()->java, "-cp", classes, "SubclassConstantInit");
    free(classes);
    assert_contains(verify(state, NULL, EXIT_PASSED, "agree")->err, "not covered: the watchdog");
    cli_assert_file_contains(state, "a.json", "\"outcome\": \"deadlock\"");
}

static void a_divergence_disagrees(void **state)
{
    prepare_relay(state, jdk_list());
    struct process *process =
        REWEAVE(EXIT_DIVERGED, "verify", "a.rws", "--", jdk_list()->java, "-cp", ".", "TurnRelay", "30");

    assert_contains(process->err, "disagree:");
    assert_contains(process->err, "the run ended after");
}

static void a_nested_pid_namespace_agrees(void **state)
{
    const char *const *prefix = WORDS("unshare", "--pid", "--fork", "--mount-proc");

    require_prefix(prefix);
    prepare_relay(state, jdk_list());
    verify(state, prefix, EXIT_PASSED, "agree");
}

/* Negative controls */

static void install_faulty_build(void **state)
{
    require_probes();
    copy_program(FAULTY_COMMAND, scratch_path(state, "bin/reweave"));
    copy_program(BUILD_DIR "/faulty/lib/libreweave.so", scratch_path(state, CLI_FOLDER "/lib/libreweave.so"));
}

#define WITH_FAULT(name) WORDS("env", FAULT_VARIABLE "=" name)

/* Unless the fault makes the replay diverge, the agent notices nothing, and only the kernel can tell. */
static void assert_fault_gives(void **state, const char *const *fault, int status, const char *verdict,
                               const char *reason, bool is_unnoticed)
{
    install_faulty_build(state);
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        prepare_relay(state, jdk);
        assert_contains(verify(state, fault, status, verdict)->err, reason);
        if (is_unnoticed)
            cli_assert_file_contains(state, "a.json", "\"outcome\": \"pass\"");
    }
}

static void the_faulty_build_agrees_without_a_fault(void **state)
{
    assert_fault_gives(state, NULL, EXIT_PASSED, "agree", "in order", true);
}

static void a_swapped_handoff_disagrees(void **state)
{
    assert_fault_gives(state, WITH_FAULT(FAULT_SWAP), EXIT_DIVERGED, "disagree",
                       "passed the token to thread 0 \"main\", but the schedule has thread", false);
}

static void a_thread_run_without_the_token_disagrees(void **state)
{
    assert_fault_gives(state, WITH_FAULT(FAULT_NO_TOKEN), EXIT_DIVERGED, "disagree", "without the token",
                       true);
}

static void a_call_after_the_handoff_disagrees(void **state)
{
    assert_fault_gives(state, WITH_FAULT(FAULT_LINGER), EXIT_DIVERGED, "disagree",
                       "made the system call getppid without the token", true);
}

static void an_overflowed_ring_is_unavailable(void **state)
{
    assert_fault_gives(state, WITH_FAULT(FAULT_OVERFLOW), EXIT_UNOBSERVED, "unavailable", "the probes lost",
                       true);
}

static void a_filter_that_matches_nothing_is_unavailable(void **state)
{
    assert_fault_gives(state, WITH_FAULT(FAULT_NO_MATCH), EXIT_UNOBSERVED, "unavailable",
                       "matched no process", true);
}

/* Privilege */

static void open_scratch_to_all(void **state)
{
    struct process process = PROCESS_RUN("chmod", "-R", "a+rwX,a+x", scratch_path(state, "."));

    process_assert_status(&process, 0);
    process_free(&process);
}

static void write_script(void **state, const char *text)
{
    file_write_text(scratch_path(state, "java.sh"), text);
    open_scratch_to_all(state);
}

static void assert_jvm_lacks_capabilities(void **state, const char *const *prefix)
{
    const uint64_t both = UINT64_C(1) << CAP_BPF | UINT64_C(1) << CAP_PERFMON;

    write_script(state, "#!/bin/sh\ngrep CapPrm /proc/$$/status >&2\nexec \"$REAL_JAVA\" \"$@\"\n");
    setenv("REAL_JAVA", jdk_list()->java, true);
    struct process *process =
        run_with(state, prefix, EXIT_PASSED,
                 WORDS("verify", "a.rws", "--", "./java.sh", "-cp", ".", "TurnRelay", TURNS));
    const char *line = strstr(process->err, "CapPrm:");

    assert_non_null(line);
    assert_int_equal(line ? strtoull(line + strlen("CapPrm:"), NULL, 16) & both : both, 0);
}

static void the_jvm_does_not_inherit_the_capabilities(void **state)
{
    prepare_relay(state, jdk_list());
    assert_jvm_lacks_capabilities(state, NULL);
}

static void the_two_capabilities_are_enough(void **state)
{
    const char *const *prefix = WORDS(AS_NOBODY, "--inh-caps=+bpf,+perfmon", "--ambient-caps=+bpf,+perfmon");

    require_prefix(prefix);
    prepare_relay(state, jdk_list());
    assert_jvm_lacks_capabilities(state, prefix);
}

static void missing_capabilities_are_named(void **state)
{
    const char *const *half = WORDS(AS_NOBODY, "--inh-caps=+bpf", "--ambient-caps=+bpf");

    require_prefix(half);
    prepare_relay(state, jdk_list());
    open_scratch_to_all(state);
    struct process *process = verify(state, WORDS(AS_NOBODY), EXIT_UNOBSERVED, "unavailable");

    assert_contains(process->err, "need CAP_BPF and CAP_PERFMON, and this process has neither");
    assert_string_equal(process->out, "");
    assert_contains(verify(state, half, EXIT_UNOBSERVED, "unavailable")->err, "only CAP_BPF");
    run_with(
        state, WORDS(AS_NOBODY), EXIT_UNOBSERVED,
        WORDS("record", "--kernel", "-o", "b.rws", "--", jdk_list()->java, "-cp", ".", "TurnRelay", TURNS));
    assert_false(cli_has_file(state, "b.rws"));
}

/* Returns 0 if the link exists, or else the error. */
static int look_up_link(uint32_t id)
{
    union bpf_attr query;

    memset(&query, 0, sizeof query);
    query.link_id = id;
    int link = (int)syscall(SYS_bpf, BPF_LINK_GET_FD_BY_ID, &query, sizeof query);

    return link < 0 ? errno : close(link);
}

static struct string_list links_of(pid_t pid)
{
    char *pattern = memory_format("/proc/%d/fdinfo/*", pid);
    struct string_list links = {0};
    glob_t found;

    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "re");
        char line[256];

        while (file && fgets(line, sizeof line, file))
            if (strncmp(line, "link_id:", strlen("link_id:")) == 0)
                string_list_add(&links, line + strlen("link_id:"));
        if (file)
            fclose(file);
    }
    globfree(&found);
    free(pattern);
    return links;
}

static void nothing_stays_attached_after_a_kill(void **state)
{
    if (look_up_link(0) != ENOENT)
        skip();
    prepare_relay(state, jdk_list());
    write_script(state, "#!/bin/sh\necho ready\nexec sleep 1000\n");
    struct process *process = cli_start(state, NULL, WORDS("verify", "a.rws", "--", "./java.sh"), NULL);

    assert_true(process_await_output(process, "ready"));
    struct string_list links = links_of(process->pid);

    assert_true(links.count > 0);
    for (size_t i = 0; i < links.count; i++)
        assert_int_equal(look_up_link(strtoul(links.items[i], NULL, 10)), 0);
    kill(process->pid, SIGKILL);
    process_wait(process);
    for (size_t i = 0; i < links.count; i++) {
        uint32_t id = strtoul(links.items[i], NULL, 10);

        for (int polls = 0; look_up_link(id) != ENOENT && polls < DETACH_POLLS; polls++)
            clock_sleep(PROCESS_DEFAULT_SECONDS * NANOS_PER_SECOND / DETACH_POLLS);
        assert_int_equal(look_up_link(id), ENOENT);
    }
    string_list_free(&links);
}

/* Recording */

static void assert_has_spans(void **state)
{
    const char *path = scratch_path(state, "a.rws");
    size_t counts[SPAN_KINDS] = {0}, woken = 0;
    struct spans spans;
    struct error error;
    bool is_present;
    struct schedule_reader *reader = schedule_open(path, &error);

    assert_works(reader);
    assert_works(spans_load(&spans, &is_present, path, schedule_manifest(reader), &error));
    for (size_t i = 0; i < spans.count; i++) {
        counts[spans.items[i].kind]++;
        woken += spans.items[i].waker != THREAD_NONE;
    }
    for (int kind = 0; kind <= SPAN_PARK; kind++)
        assert_true(counts[kind] > 0);
    assert_true(woken > 0);
    spans_free(&spans);
    schedule_close(reader);
}

static void a_recording_is_checked_and_keeps_its_spans(void **state)
{
    require_probes();
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        struct process *process = record_relay(state, jdk, "--kernel");

        assert_string_equal(process->out, "0\n");
        assert_contains(process->err, "reweave: agree:");
        assert_contains(process->err, "3 of 3 recorded starts");
        assert_contains(process->err, "coverage of park");
        assert_has_spans(state);
        REWEAVE(EXIT_PASSED, "replay", "a.rws");
    }
}

static void each_of_several_runs_is_observed_afresh(void **state)
{
    prepare_relay(state, jdk_list());
    /* The first run passes, and the second lacks its argument. */
    write_script(state,
                 "#!/bin/sh\n[ -e ran ] || set -- \"$@\" " TURNS "\n: >ran\nexec \"$REAL_JAVA\" \"$@\"\n");
    setenv("REAL_JAVA", jdk_list()->java, true);
    struct process *process = REWEAVE(EXIT_FAILED, "record", "--kernel", "--until-failure=2", "-o", "a.rws",
                                      "--", "./java.sh", "-cp", ".", "TurnRelay");

    assert_contains(process->err, "run 2 failed");
    assert_contains(process->err, "reweave: agree:");
    assert_null(strstr(process->err, "coverage of park"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        kernel_test(a_recorded_schedule_agrees),
        kernel_test(a_deadlock_agrees_and_overtaking_is_disclosed),
        kernel_test(a_divergence_disagrees),
        kernel_test(a_nested_pid_namespace_agrees),
        kernel_test(the_faulty_build_agrees_without_a_fault),
        kernel_test(a_swapped_handoff_disagrees),
        kernel_test(a_thread_run_without_the_token_disagrees),
        kernel_test(a_call_after_the_handoff_disagrees),
        kernel_test(an_overflowed_ring_is_unavailable),
        kernel_test(a_filter_that_matches_nothing_is_unavailable),
        kernel_test(the_jvm_does_not_inherit_the_capabilities),
        kernel_test(the_two_capabilities_are_enough),
        kernel_test(missing_capabilities_are_named),
        kernel_test(nothing_stays_attached_after_a_kill),
        kernel_test(a_recording_is_checked_and_keeps_its_spans),
        kernel_test(each_of_several_runs_is_observed_afresh),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
