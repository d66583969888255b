/* record --inputs, on every JDK. An argument picks tests. */
#include "tests/support/example.h"
#include "tests/support/trial.h"

#include "schedules/schedule.h"

#define RECORD "reweave record --inputs -o " TRIAL_SCHEDULE " -- java[%s]"
#define REPLAY "reweave replay " TRIAL_SCHEDULE

enum {
    /* Enough for several records. */
    LETTER_BYTES = 10000
};

static void write_letter(struct trial *trial, char letter)
{
    char text[LETTER_BYTES];

    file_write(scratch_path(&trial->scratch, "letter"), memset(text, letter, sizeof text), sizeof text);
}

static struct process *record_with_input(struct trial *trial, const char *options)
{
    write_letter(trial, 'a');
    trial->input = "typed";
    setenv("GREETING", "hello", true);
    struct process *recorded =
        trial_run(trial, 0, "reweave record %s -o " TRIAL_SCHEDULE " -- java[%s]", options, trial->line);
    unsetenv("GREETING");
    trial->input = NULL;
    assert_contains(recorded->out, "typed hello");
    return recorded;
}

static void every_source_replays(struct trial *trial)
{
    const struct process *recorded = record_with_input(trial, "--inputs");

    assert_null(strstr(recorded->err, "lacks"));
    assert_null(strstr(trial_replay(trial, 0, recorded)->err, "kept from"));
    assert_null(strstr(trial_run(trial, 0, "reweave show --events " TRIAL_SCHEDULE)->out, "hello"));
}

static void what_differs_is_named(struct trial *trial)
{
    record_with_input(trial, "--inputs");
    assert_contains(trial_run(trial, 3, REPLAY " -- java[-Dpostscript=love %s]", trial->line)->err,
                    " of bytes that begin \"love\"");
    write_letter(trial, 'b');
    assert_contains(trial_run(trial, 3, REPLAY)->err, "/letter, which has changed since the recording");
    file_write_text(scratch_path(&trial->scratch, "reply"), "");
    assert_contains(trial_run(trial, 3, REPLAY)->err,
                    "reply has changed since the recording: it did not exist then");
}

static void no_input_is_stored_unasked(struct trial *trial)
{
    struct error error;
    struct record record;

    assert_contains(record_with_input(trial, "")->err,
                    "lacks, from: standard input, the environment, SecureRandom;");
    struct schedule_reader *reader = schedule_open(scratch_path(&trial->scratch, TRIAL_SCHEDULE), &error);
    assert_non_null(reader);
    assert_int_equal(schedule_manifest(reader)->environment.count, 0);
    do {
        assert_true(schedule_next(reader, &record, &error));
        assert_null(record.bytes);
    } while (record.type != RECORD_SWITCH || record.next != THREAD_NONE);
    schedule_close(reader);
}

static void replays(struct trial *trial)
{
    trial_replay(trial, 0, trial_run(trial, 0, RECORD, trial->line));
}

static void a_service_replays_without_its_clients(struct trial *trial)
{
    struct process *service = trial_start(trial, RECORD, trial->line);

    assert_true(process_await_output(service, "listening"));
    trial_run(trial, 0, "java[-XX:TieredStopAtLevel=1 OrderClient]");
    process_wait(service);
    process_assert_status(service, 1);
    assert_contains(service->out, "failed with state");
    assert_contains(trial_replay(trial, 1, service)->err, "reproduced exit status 1");
}

int main(int argc, char **argv)
{
    TRIALS_ADD(every_source_replays, "-Xcheck:jni TakesInputs", NULL);
    TRIALS_ADD_ONCE(what_differs_is_named, "TakesInputs", NULL);
    TRIALS_ADD_ONCE(no_input_is_stored_unasked, "TakesInputs", NULL);
    TRIALS_ADD(replays, "VirtualEcho", NULL);
    TRIALS_ADD(replays,
               "--add-opens=java.net.http/jdk.internal.net.http.common=ALL-UNNAMED "
               "--add-opens=java.security.jgss/sun.security.krb5.internal=ALL-UNNAMED ClockOrigins",
               NULL);
    TRIALS_ADD(a_service_replays_without_its_clients,
               "-XX:TieredStopAtLevel=1 OrderService jdbc:h2:mem:orders", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
