/* A schedule replays after its checkout, home folder and JDK have moved, on fewer cores. */
#include "tests/support/example.h"
#include "tests/support/trial.h"

#include <sched.h>

static void replays_elsewhere(struct trial *trial)
{
    char *classes = realpath(BUILD_DIR "/examples", NULL);
    const char *ci = scratch_path(&trial->scratch, "ci"), *laptop = scratch_path(&trial->scratch, "laptop");
    const char *home = trial->jdk->home;

    /* A launcher finds its JDK beside itself. */
    file_write_text(scratch_path(&trial->scratch, "ci/jdk/bin/made"), "");
    file_write_text(scratch_path(&trial->scratch, "ci/app/.git"), "");
    file_write_text(scratch_path(&trial->scratch, "ci/.m2/made"), "");
    trial_run(trial, 0, "/bin/cp %s %s/jdk/bin", trial->jdk->java, ci);
    trial_run(trial, 0, "/bin/ln -s %s/lib %s/jdk", home, ci);
    trial_run(trial, 0, "/bin/ln -s %s %s/app/classes", classes, ci);
    trial_run(trial, 0, "/bin/ln -s /usr/share/java/log4j-1.2.jar %s/.m2", ci);
    trial_run(trial, 1,
              "/usr/bin/env -C ci/app reweave explore --seed 1 --jobs 1 --time 100 --no-shrink -o a.rws -- "
              "%s/jdk/bin/java -cp %s/app/classes:%s/.m2/log4j-1.2.jar %s",
              ci, ci, ci, trial->line);

    trial_run(trial, 0, "/bin/rm -r ci/jdk");
    trial_run(trial, 0, "/bin/mv ci/app ci/checkout");
    trial_run(trial, 0, "/bin/mv ci laptop");
#define REPLAY "/usr/bin/env -C laptop/checkout HOME=%s JAVA_HOME=%s taskset -c %d reweave replay a.rws"
    const struct process *refused = trial_run(trial, 125, REPLAY, laptop, home, sched_getcpu());
    const struct process *replayed = trial_run(trial, 1, REPLAY " --trust", laptop, home, sched_getcpu());

    assert_contains(refused->err, "/laptop/.m2/log4j-1.2.jar LoggerToStringDeadlock\n");
    assert_contains(replayed->err, "/laptop/checkout here");
    assert_contains(replayed->err, "replayed a.rws, and reproduced");
    free(classes);
}

/* Another feature release differs as a patch release can, only for certain. */
static void a_failure_is_carried_to_another_release(struct trial *trial)
{
    const struct jdk *other = jdk_list() + 1;
    char *classes = example_class_path(trial->line);

    if (!other->home)
        skip();
    trial_run(trial, 1, "reweave explore --seed 1 --jobs 1 --schedules 20000 -o a.rws -- java[%s]",
              trial->line);
    const struct process *adapted =
        trial_run(trial, 1, "reweave replay a.rws -- %s -ea -cp %s %s", other->java, classes, trial->line);
    const char *command = strstr(adapted->err, " replay a.");

    assert_contains(adapted->err, "a.rws does not replay exactly");
    assert_null(strstr(adapted->err, "replayed"));
    assert_non_null(command);
    assert_contains(trial_run(trial, 1, "reweave%.*s", (int)strcspn(command, "\n"), command)->err,
                    "and reproduced a deadlock");
    free(classes);
}

int main(int argc, char **argv)
{
    TRIALS_ADD(replays_elsewhere, "LoggerToStringDeadlock", NULL);
    TRIALS_ADD_ONCE(a_failure_is_carried_to_another_release, "SettingsCompareDeadlock", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
