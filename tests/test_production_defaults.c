/* What a schedule leaves out, and what a rerun may not do, on every JDK. An argument picks tests. */
#include "tests/support/example.h"
#include "tests/support/sandbox.h"
#include "tests/support/trial.h"

#include "common/secrets.h"

#define PASSWORD "hunter2"

static void assert_password_is_left_out(struct trial *trial)
{
    const struct process *shown = trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE " --json /dev/stdout");
    char *trusted = file_read(scratch_path(&trial->scratch, "state/reweave/trusted"), NULL);

    assert_contains(shown->out, "-Ddb.password=" SECRET_PLACEHOLDER);
    assert_null(strstr(shown->out, PASSWORD));
    assert_contains(trusted, "-Ddb.password=" SECRET_PLACEHOLDER);
    assert_null(strstr(trusted, PASSWORD));
    free(trusted);
}

static void a_password_can_be_given_again(struct trial *trial)
{
    const struct process *recorded = trial_record(trial, 0);

    assert_null(strstr(recorded->err, "lacks"));
    assert_password_is_left_out(trial);
    assert_contains(trial_run(trial, 125, "reweave replay " TRIAL_SCHEDULE " -Duser=x")->err,
                    "user is not one of those");

    const struct process *given =
        trial_run(trial, 0, "reweave replay " TRIAL_SCHEDULE " -Ddb.password=" PASSWORD);
    assert_string_equal(given->out, recorded->out);
    assert_null(strstr(given->err, "lacks"));
}

static void an_explored_schedule_has_no_password(struct trial *trial)
{
    trial_run(trial, 1, "reweave explore --jobs 1 --no-shrink --seed 1 -o " TRIAL_SCHEDULE " -- java[%s]",
              trial->line);
    assert_password_is_left_out(trial);

    const struct process *replayed = trial_run(trial, 3, "reweave replay " TRIAL_SCHEDULE);
    assert_contains(replayed->err, "add -Ddb.password=VALUE");
    assert_contains(replayed->err, "seen:     the output");
}

static void a_replay_stays_on_this_machine(struct trial *trial)
{
    sandbox_enter(&trial->scratch);
    const struct process *recorded = trial_record(trial, 1);
    assert_contains(recorded->out, "Connection refused");
    assert_contains(recorded->err, "a replay lacks, from: sockets, name lookups");

    long packets = sandbox_packets();
    const struct process *guarded = trial_run(trial, 3, "reweave replay " TRIAL_SCHEDULE);
    assert_int_equal(sandbox_packets(), packets);
    assert_contains(guarded->err, "datagram: Network is unreachable");
    assert_contains(guarded->err, "bash: ");
    assert_contains(guarded->err, "kept from reaching a name server");
    assert_contains(guarded->err, "kept from reaching " SANDBOX_STRANGER " port 9; --allow-network");

    trial_run(trial, 1, "reweave replay --allow-network " TRIAL_SCHEDULE);
    assert_true(sandbox_packets() > packets);
}

static void shrinking_stays_on_this_machine(struct trial *trial)
{
    sandbox_enter(&trial->scratch);
    trial_record(trial, 1);

    long packets = sandbox_packets();
    assert_contains(trial_run(trial, 0, "reweave shrink " TRIAL_SCHEDULE)->err, "kept from reaching");
    assert_int_equal(sandbox_packets(), packets);
}

static void an_address_of_this_machine_is_within_reach(struct trial *trial)
{
    sandbox_enter(&trial->scratch);
    assert_contains(trial_replay(trial, 1, trial_record(trial, 1))->out, "Connection refused");
}

int main(int argc, char **argv)
{
    TRIALS_ADD(a_password_can_be_given_again, "-Ddb.password=" PASSWORD " NeedsPassword", NULL);
    TRIALS_ADD_ONCE(an_explored_schedule_has_no_password, "-Ddb.password=" PASSWORD " NeedsPassword race",
                    NULL);
    TRIALS_ADD(a_replay_stays_on_this_machine, "ReachesOut " SANDBOX_STRANGER " all", NULL);
    TRIALS_ADD_ONCE(shrinking_stays_on_this_machine, "ReachesOut " SANDBOX_STRANGER, NULL);
    TRIALS_ADD_ONCE(an_address_of_this_machine_is_within_reach, "ReachesOut " SANDBOX_OWN_ADDRESS, NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
