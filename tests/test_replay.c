/* Real programs are recorded and replayed on every JDK. An argument picks tests, as in '*Clocks*'. */
#include "tests/support/example.h"
#include "tests/support/records.h"
#include "tests/support/trial.h"

#include "common/memory.h"

static const char *const FOLDERS[] = {"examples/java/witness", "tests/java/replay"};

static const char *const REPLAYED[] = {
    "BlockedInIo",
    "EphemeralLocks 0.02",
    "ExitWhileLocked",
    "ExitWhileLocked halt",
    "HotLock 0.01 reentrant",
    "ThreadFlood live",
    /* More threads than a replay may have carriers. */
    "-XX:TieredStopAtLevel=1 VirtualCrowd 11000",
    "H2BankTransfers 0.02",
    "CaffeineCatalog 0.02",
    "JettyLoopback 0.02",
    "-XX:+UseSerialGC WaitNotifyWakeups",
    "-XX:+UseParallelGC IdentityKeys",
    "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC LocksAndAtomics",
    "-Xint WaitNotifyWakeups",
    /* Older JDKs ignore this one. */
    "-XX:+IgnoreUnrecognizedVMOptions -XX:+UseCompactObjectHeaders JdkCollectionsOrder",
};

/* These check their own results. */
static const char *const WORKLOADS[] = {"LuceneIndexAndSearch 0.02"};

/* What these print depends on no schedule. */
static const char *const UNDISTURBED[] = {"SerialFormUnchanged", "CollectorCallbacks",
                                          "ErrorsInsideMonitors"};

static const char *const CHECKED_BY_THE_JVM[] = {
    "-Xcheck:jni WaitNotifyWakeups",
    "-Xcheck:jni ClassInitAndShutdown",
    "-Xcheck:jni ProxiesAndLoaders",
    "-Xcheck:jni SerialFormUnchanged",
    "-Xbatch -Xlog:monitormismatch=info MonitorLedger",
    "-Xbatch -Xlog:monitormismatch=info JdkCollectionsOrder",
};

static void replays(struct trial *trial)
{
    trial->input = "north\neast\nsouth\nwest\n";
    assert_contains(trial_replay(trial, 0, trial_record(trial, 0))->err, "the program passed");
}

static void records(struct trial *trial)
{
    assert_contains(trial_record(trial, 0)->out, "elapsed_ms=");
    trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE);
}

static void prints_what_a_plain_run_does_and_replays(struct trial *trial)
{
    const struct process *recorded = trial_record(trial, 0);

    assert_string_equal(recorded->out, trial_run(trial, 0, "java[%s]", trial->line)->out);
    trial_replay(trial, 0, recorded);
}

/* The JVM complains on standard output. Standard error has reweave's one line. */
static void assert_no_complaint(const struct process *process)
{
    if (strcasestr(process->out, "warning") || strstr(process->out, "monitormismatch"))
        fail_msg("%s", process->out);
    assert_string_equal(strchr(process->err, '\n'), "\n");
}

static void draws_no_complaint(struct trial *trial)
{
    const struct process *recorded = trial_record(trial, 0);

    assert_no_complaint(recorded);
    assert_no_complaint(trial_replay(trial, 0, recorded));
}

static void replays_with_the_agent_alone(struct trial *trial)
{
    char *agent = realpath(TEST_AGENT, NULL);
    const struct process *recorded =
        trial_run(trial, 0, "java[-agentpath:%s=record,out=" TRIAL_SCHEDULE " %s]", agent, trial->line);

    assert_string_equal(
        trial_run(trial, 0, "java[-agentpath:%s=replay,in=" TRIAL_SCHEDULE " %s]", agent, trial->line)->out,
        recorded->out);
    assert_string_equal(trial_run(trial, 0, "reweave replay --trust " TRIAL_SCHEDULE)->out, recorded->out);
    free(agent);
}

static void record_and_replay(struct trial *trial, const char *arguments)
{
    trial_replay(trial, 0, trial_run(trial, 0, "reweave record -o " TRIAL_SCHEDULE " -- java %s", arguments));
}

static void replays_however_it_is_launched(struct trial *trial)
{
    char *witness = file_read("examples/java/witness/MonitorLedger.java", NULL);
    char *source = memory_format("package bank;\n%s", witness);

    file_write_text(scratch_path(&trial->scratch, "bank/MonitorLedger.java"), source);
    file_write_text(scratch_path(&trial->scratch, "module-info.java"), "module bank {}");
    free(source);
    free(witness);
    trial_run(trial, 0, "javac -d classes module-info.java bank/MonitorLedger.java");
    trial_run(trial, 0, "jar -c -f bank.jar -e bank.MonitorLedger -C classes .");

    record_and_replay(trial, "-jar bank.jar");
    record_and_replay(trial, "-p bank.jar -m bank");
    record_and_replay(trial, "bank/MonitorLedger.java");
}

static void replays_once_rewritten_offline(struct trial *trial)
{
    char *classes = example_class_path(trial->line);

    trial_run(trial, 0, "reweave rewrite %s -o hooked", classes);
    free(classes);

    const struct process *recorded =
        trial_run(trial, 0, "reweave record -o " TRIAL_SCHEDULE " -- java -cp hooked %s", trial->line);
    trial_replay(trial, 0, recorded);

    const struct process *original =
        trial_run(trial, 0, "reweave replay " TRIAL_SCHEDULE " -- java[%s]", trial->line);
    assert_string_equal(original->out, recorded->out);
    assert_no_complaint(original);
}

/* Also checks that the replay takes the patterns from the schedule. */
static uint64_t events_with(struct trial *trial, const char *patterns)
{
    struct error error;

    trial_replay(
        trial, 0,
        trial_run(trial, 0, "reweave record -o " TRIAL_SCHEDULE " %s -- java[%s]", patterns, trial->line));
    struct schedule_reader *reader = schedule_open(scratch_path(&trial->scratch, TRIAL_SCHEDULE), &error);
    assert_works(reader);
    uint64_t events = schedule_manifest(reader)->events;
    schedule_close(reader);
    return events;
}

static void patterns_narrow_what_is_recorded(struct trial *trial)
{
    enum {
        CRITICAL_SECTIONS = 100000
    };

    assert_true(events_with(trial, "--include HotLock") > CRITICAL_SECTIONS);
    assert_true(events_with(trial, "--include java.*") < CRITICAL_SECTIONS);
    assert_true(events_with(trial, "--exclude HotLock") < CRITICAL_SECTIONS);
}

#define ADD_ALL(check, lines)                                                                                \
    for (size_t i = 0; i < COUNT_OF(lines); i++)                                                             \
    TRIALS_ADD(check, lines[i], NULL)

int main(int argc, char **argv)
{
    for (size_t folder = 0; folder < COUNT_OF(FOLDERS); folder++) {
        struct string_list programs = example_list(FOLDERS[folder]);

        for (size_t i = 0; i < programs.count; i++)
            TRIALS_ADD(replays, programs.items[i], NULL);
        string_list_free(&programs);
    }
    ADD_ALL(replays, REPLAYED);
    ADD_ALL(records, WORKLOADS);
    ADD_ALL(prints_what_a_plain_run_does_and_replays, UNDISTURBED);
    ADD_ALL(draws_no_complaint, CHECKED_BY_THE_JVM);
    TRIALS_ADD(replays_with_the_agent_alone, "LocksAndAtomics", NULL);
    TRIALS_ADD(replays_however_it_is_launched, "MonitorLedger", NULL);
    TRIALS_ADD(replays_once_rewritten_offline, "MonitorLedger", NULL);
    TRIALS_ADD(patterns_narrow_what_is_recorded, "HotLock 0.001", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
