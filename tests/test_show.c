/* Detail that `show` regains from recordings, on real JVMs. tests/test_explore.c checks the stories of bugs.
 */
#include "common/outcome.h"
#include "tests/support/trial.h"

#include <json-c/json.h>

static json_object *member(json_object *object, const char *key)
{
    json_object *value = NULL;

    if (!json_object_object_get_ex(object, key, &value))
        fail_msg("no %s in %s", key, json_object_to_json_string(object));
    return value;
}

static json_object *find_lock(json_object *locks, const char *field)
{
    for (size_t i = 0; i < json_object_array_length(locks); i++) {
        json_object *lock = json_object_array_get_idx(locks, i);
        const char *name = json_object_get_string(member(lock, "field"));

        if (name && strcmp(name, field) == 0)
            return lock;
    }
    fail_msg("no lock in %s among %s", field, json_object_to_json_string(locks));
    return NULL;
}

static void profiles_every_kind_of_lock(struct trial *trial)
{
    static const struct {
        const char *field;
        const char *class_name;
        int acquisitions;
        int handovers;
    } LOCKS[] = {
        {"EveryKindOfLock.MONITOR", "java.lang.Object", 2, 1},
        {"EveryKindOfLock.reentrant", "java.util.concurrent.locks.ReentrantLock", 3, 1},
        {"EveryKindOfLock.crowded", "java.util.concurrent.locks.ReentrantLock", 2, 1},
        {"EveryKindOfLock.readWrite", "java.util.concurrent.locks.ReentrantReadWriteLock", 2, 0},
        {"EveryKindOfLock.stamped", "java.util.concurrent.locks.StampedLock", 3, 0},
    };

    trial_record(trial, 0);
    const struct process *shown =
        trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE " --locks --json r.json");
    json_object *result = json_object_from_file(scratch_path(&trial->scratch, "r.json"));
    json_object *locks = member(result, "locks");

    for (size_t i = 0; i < sizeof LOCKS / sizeof *LOCKS; i++) {
        json_object *lock = find_lock(locks, LOCKS[i].field);

        assert_string_equal(json_object_get_string(member(lock, "class")), LOCKS[i].class_name);
        assert_int_equal(json_object_get_int(member(lock, "acquisitions")), LOCKS[i].acquisitions);
        assert_int_equal(json_object_get_int(member(lock, "handovers")), LOCKS[i].handovers);
        assert_in_range(json_object_get_int(member(lock, "size")), 8, 128);
    }
    assert_int_equal(json_object_get_int(member(find_lock(locks, "EveryKindOfLock.crowded"), "contended")),
                     1);
    assert_int_equal(json_object_array_length(member(result, "lock_order_cycles")), 1);
    assert_contains(shown->out, "locks EveryKindOfLock.MONITOR (Object) at EveryKindOfLock.java:22 first");
    json_object_put(result);

    /* The detail is in the file by now. Only one field races. */
    shown = trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE " --events --replay=false");
    const char *race = strstr(shown->out, "writes EveryKindOfLock.unguarded, a data race");
    assert_ptr_equal(race, strstr(shown->out, ", a data race") - strlen("writes EveryKindOfLock.unguarded"));
    assert_contains(shown->out, "waits on EveryKindOfLock.never (Condition) of EveryKindOfLock.reentrant");
    assert_contains(shown->out, "wakes, as its time is up");
}

static void tells_of_a_failure_that_was_hunted_for(struct trial *trial)
{
    trial_run(trial, EXIT_FAILED, "reweave record --until-failure 1 -o " TRIAL_SCHEDULE " -- java[%s]",
              trial->line);
    const struct process *shown = trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE);

    assert_contains(shown->err, "replaying");
    assert_contains(shown->out, "\"main\" throws java.lang.IllegalStateException: outer\n"
                                "    at EveryKindOfLock.main(EveryKindOfLock.java:70)\n"
                                "Caused by java.lang.ArithmeticException: inner\n");

    const struct process *again = trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE);
    assert_string_equal(again->err, "");
    assert_string_equal(again->out, shown->out);
    trial_run(trial, EXIT_FAILED, "reweave replay " TRIAL_SCHEDULE);
}

static void keeps_text_out_of_the_detail(struct trial *trial)
{
    trial_record(trial, 0);
    const char *steps = trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE " --events")->out;

    assert_contains(steps, "reads CharacterScanner.position\n");
    assert_null(strstr(steps, "CharacterScanner.position ="));

    trial_run(trial, 0, "reweave record --inputs -o " TRIAL_SCHEDULE " -- java[%s]", trial->line);
    steps = trial_run(trial, 0, "reweave show " TRIAL_SCHEDULE " --events")->out;
    assert_contains(steps, "reads CharacterScanner.position = 1\n");
    assert_contains(steps, "reads CharacterScanner.current\n");
    assert_null(strstr(steps, "CharacterScanner.current ="));
}

int main(int argc, char **argv)
{
    TRIALS_ADD(profiles_every_kind_of_lock, "EveryKindOfLock", NULL);
    TRIALS_ADD_ONCE(tells_of_a_failure_that_was_hunted_for, "EveryKindOfLock fail", NULL);
    TRIALS_ADD_ONCE(keeps_text_out_of_the_detail, "CharacterScanner", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
