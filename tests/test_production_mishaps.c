/* A recording survives its JVM's end, and a program its recording's, on every JDK. An argument picks tests.
 */
#include "tests/support/example.h"
#include "tests/support/sandbox.h"
#include "tests/support/trial.h"

#include "common/memory.h"
#include "schedules/journal.h"

#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#define STOPPED "reweave: the recording has stopped: "

static const struct ending {
    const char *line;
    int recorded_status;
    int replayed_status;
    const char *phrase;
} ENDINGS[] = {
    {"Mishaps halt", 7, 1, "reproduced exit status 7"},
    {"-XX:-CreateCoredumpOnCrash -XX:+SuppressFatalErrorMessage Mishaps crash", 1, 0,
     "the JVM was killed or crashed"},
    {"-Xmx24m Mishaps memory", 1, 1,
     "reproduced an uncaught exception in thread \"main\": java.lang.OutOfMemoryError"},
};

static void an_abrupt_end_replays(struct trial *trial)
{
    const struct ending *ending = trial->row;
    const struct process *recorded = trial_record(trial, ending->recorded_status);

    assert_contains(trial_replay(trial, ending->replayed_status, recorded)->err, ending->phrase);
}

static void assert_replays_a_part(struct trial *trial, const char *schedule, const struct process *recorded,
                                  const char *reason)
{
    const struct process *replayed = trial_run(trial, 0, "reweave replay --trust %s", schedule);

    assert_contains(replayed->err, "as far as the recording goes");
    assert_contains(replayed->err, reason);
    assert_contains(replayed->out, "warmed up");
    assert_null(strstr(replayed->out, "finished"));
    assert_memory_equal(replayed->out, recorded->out, strnlen(recorded->out, strlen(replayed->out)));
}

static void assert_outlived_its_recording(const struct process *recorded)
{
    process_assert_status(recorded, 0);
    assert_contains(recorded->out, "finished");
    assert_contains(recorded->err, STOPPED);
    assert_null(strstr(strstr(recorded->err, STOPPED) + 1, STOPPED));
}

static struct process *start_endless(struct trial *trial)
{
    file_write_text(scratch_path(&trial->scratch, "enough"), "");
    struct process *recorded =
        trial_start(trial, "reweave record -o " TRIAL_SCHEDULE " -- java[%s]", trial->line);

    assert_true(process_await_output(recorded, "warmed up"));
    return recorded;
}

static void a_journal_outlives_every_process(struct trial *trial)
{
    struct process *recorded = start_endless(trial);

    kill(-recorded->pid, SIGKILL);
    process_wait(recorded);
    /* The JVM is not the test's child, so only its lock tells when it has gone. */
    while (journal_is_live(scratch_path(&trial->scratch, TRIAL_SCHEDULE ".journal")))
        usleep(1000);
    assert_false(file_exists(scratch_path(&trial->scratch, TRIAL_SCHEDULE)));
    assert_replays_a_part(trial, TRIAL_SCHEDULE, recorded, "recovered " TRIAL_SCHEDULE);
}

static void a_recording_is_stopped_from_outside(struct trial *trial)
{
    struct process *recorded = start_endless(trial);

    assert_contains(trial_run(trial, 0, "reweave stop " TRIAL_SCHEDULE)->err, "recorded " TRIAL_SCHEDULE);
    assert_int_equal(
        link(scratch_path(&trial->scratch, TRIAL_SCHEDULE), scratch_path(&trial->scratch, "early.rws")), 0);
    assert_false(process_has_ended(recorded));
    file_write_text(scratch_path(&trial->scratch, "enough"), "yes");
    process_wait(recorded);
    assert_outlived_its_recording(recorded);
    assert_replays_a_part(trial, "early.rws", recorded, "reweave stop asked for it");
    assert_contains(trial_run(trial, 125, "reweave stop " TRIAL_SCHEDULE)->err, TRIAL_SCHEDULE ".journal");
}

static void the_size_cap_stops_only_the_recording(struct trial *trial)
{
    assert_contains(trial_run(trial, 125, "reweave record --max-size 1MB -- java[%s]", trial->line)->err,
                    "not '1MB'");

    const struct process *recorded =
        trial_run(trial, 0, "reweave record --max-size 320k -o " TRIAL_SCHEDULE " -- java[%s]", trial->line);
    assert_outlived_its_recording(recorded);
    assert_replays_a_part(trial, TRIAL_SCHEDULE, recorded, "max-size");
}

static const char *mount_disk(struct trial *trial, const char *size)
{
    const char *disk = scratch_path(&trial->scratch, "disk");

    sandbox_enter(&trial->scratch);
    assert_int_equal(mkdir(disk, S_IRWXU), 0);
    sandbox_mount_disk(disk, size);
    return disk;
}

static void a_filling_disk_stops_only_the_recording(struct trial *trial)
{
    const char *disk = mount_disk(trial, "1m");
    const struct process *recorded =
        trial_run(trial, 0, "reweave record -o disk/run.rws -- java[%s]", trial->line);

    assert_outlived_its_recording(recorded);
    assert_replays_a_part(trial, "disk/run.rws", recorded, "the disk is nearly full");
    assert_int_equal(umount(disk), 0);
}

static void a_full_disk_lets_the_program_start(struct trial *trial)
{
    const char *disk = mount_disk(trial, "4k");
    char *agent = realpath(TEST_AGENT, NULL);
    const struct process *run =
        trial_run(trial, 7, "java[-agentpath:%s=record,out=disk/run.rws %s]", agent, trial->line);

    assert_contains(run->err, "nothing is recorded, and the program runs on");
    assert_contains(run->out, "warmed up");
    assert_int_equal(umount(disk), 0);
    free(agent);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        TRIALS_ADD(an_abrupt_end_replays, ENDINGS[i].line, &ENDINGS[i]);
    TRIALS_ADD_ONCE(a_journal_outlives_every_process, "Mishaps forever", NULL);
    TRIALS_ADD(a_recording_is_stopped_from_outside, "Mishaps forever", NULL);
    TRIALS_ADD(the_size_cap_stops_only_the_recording, "Mishaps busy", NULL);
    TRIALS_ADD_ONCE(a_filling_disk_stops_only_the_recording, "Mishaps busy", NULL);
    TRIALS_ADD_ONCE(a_full_disk_lets_the_program_start, "Mishaps halt", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
