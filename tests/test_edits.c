/* Replays of programs that have been edited since their schedule was made. */
#include "common/memory.h"
#include "rewriter/outline.h"
#include "tests/support/dice.h"
#include "tests/support/trial.h"

#define LOGGERS "/usr/share/java/slf4j-api.jar:/usr/share/java/slf4j-simple.jar"
#define BUG "FlusherLostWakeup"
#define BUG_SOURCE "examples/java/bugs/" BUG ".java"
#define WITNESS "MonitorLedger"
#define FIXABLE "FixableFailures"
#define FIXABLE_SOURCE "tests/java/debug/" FIXABLE ".java"
#define REPLAY_IN(schedule, folder) "reweave replay " schedule " -- java -ea -cp " folder ":" LOGGERS " %s"

static void copy_edited(struct trial *trial, const char *path, const char *from, const char *to)
{
    char *source = file_read(path, NULL);
    char *edited = memory_string("");
    char *rest = source;

    assert_contains(source, from);
    for (char *next; (next = strstr(rest, from)); rest = next + strlen(from)) {
        char *longer = memory_format("%s%.*s%s", edited, (int)(next - rest), rest, to);
        free(edited);
        edited = longer;
    }
    char *whole = memory_format("%s%s", edited, rest);
    file_write_text(scratch_path(&trial->scratch, "%s", basename(path)), whole);
    free(whole);
    free(edited);
    free(source);
}

static void log_lines_keep_a_schedule_and_a_fix_does_not(struct trial *trial)
{
    trial_run(trial, 1, "reweave explore --jobs 1 --no-shrink -o bug.rws -- java[" BUG "]");
    struct process *recorded = trial_record(trial, 0);

    /* A logger of its own gives the class an initialiser. */
    copy_edited(trial, BUG_SOURCE, "private int flushed;",
                "private int flushed; static final System.Logger LOG = System.getLogger(\"flusher\");");
    copy_edited(trial, "examples/java/witness/" WITNESS ".java", "\n", "\n");
    trial_run(trial, 0,
              "java[-XX:TieredStopAtLevel=1 AddLogLines] 1 1 12 logged " LOGGERS " " BUG ".java " WITNESS
              ".java");

    struct process *stuck = trial_run(trial, 1, REPLAY_IN("bug.rws", "logged/1"), BUG);
    assert_contains(stuck->err, "class " BUG " has changed since the schedule was made: ");
    assert_contains(stuck->err, " log lines added, the same logic");
    assert_contains(stuck->err, "replayed bug.rws, and reproduced a deadlock");
    assert_contains(stuck->out, "added ");

    struct process *passed = trial_run(trial, 0, REPLAY_IN(TRIAL_SCHEDULE, "logged/1"), WITNESS);
    assert_contains(passed->err, " log lines added, the same logic");
    for (char *rest = recorded->out, *line; (line = strsep(&rest, "\n"));)
        assert_contains(passed->out, line);

    /* This fix leaves every event as it was. */
    copy_edited(trial, BUG_SOURCE, "signal.wait()", "signal.wait(10)");
    trial_run(trial, 0, "javac -J-XX:TieredStopAtLevel=1 -d fixed " BUG ".java");
    struct process *fixed = trial_run(trial, 3, REPLAY_IN("bug.rws", "fixed"), BUG);
    assert_contains(fixed->err, "other logic");
    assert_contains(fixed->err, "the change may have fixed it");
    assert_null(strstr(fixed->err, "and reproduced"));
    assert_false(file_exists(scratch_path(&trial->scratch, "bug.edited.rws")));
}

static void assert_not_replayed(struct trial *trial, const char *folder, const char *arguments,
                                const char *reason)
{
    assert_contains(
        trial_run(trial, 3, REPLAY_IN(TRIAL_SCHEDULE, "%s") " %s", folder, FIXABLE, arguments)->err, reason);
}

static void compile_fixable(struct trial *trial, const char *folder, const char *from, const char *to)
{
    copy_edited(trial, FIXABLE_SOURCE, from, to);
    trial_run(trial, 0, "javac -J-XX:TieredStopAtLevel=1 -d %s " FIXABLE ".java", folder);
}

/* With stored inputs, no search follows a divergence. */
static void record_fixable(struct trial *trial, int status, const char *arguments)
{
    trial_run(trial, status,
              "reweave record --inputs -o " TRIAL_SCHEDULE " -- java -cp before " FIXABLE " %s", arguments);
}

/* In each case the replay could bring the failure about by itself. */
static void a_failure_that_has_gone_is_not_reproduced(struct trial *trial)
{
    compile_fixable(trial, "before", "\n", "\n");
    compile_fixable(trial, "moved", "\n", "\n\n");
    compile_fixable(trial, "fixed", "return false", "return true");

    record_fixable(trial, 1, "recurse -1");
    assert_not_replayed(trial, "before", "recurse 1", "diverged");
    assert_not_replayed(trial, "fixed", "recurse -1", "other logic");
    assert_contains(trial_run(trial, 1, REPLAY_IN(TRIAL_SCHEDULE, "moved") " recurse -1", FIXABLE)->err,
                    "and reproduced");
    record_fixable(trial, 1, "cache");
    assert_not_replayed(trial, "fixed", "cache", "what the collector did");
    record_fixable(trial, 1, "exit");
    assert_not_replayed(trial, "fixed", "exit", "another test failed");
    record_fixable(trial, 0, "step1");
    assert_not_replayed(trial, "before", "step2", "diverged");
}

/* A recording outlines whatever bytes the program defines, and a replay whatever text the schedule has. */
static void outlines_of_damaged_classes_compare_soundly(struct trial *trial)
{
    size_t size;
    uint8_t *bytes = file_read(BUILD_DIR "/examples/" WITNESS ".class", &size);
    char *whole = outline_of(bytes, size);
    unsigned differences = 0;

    (void)trial;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct dice dice = {.seed = seed};
        struct arena arena = {0};
        size_t place = dice_below(&dice, (uint32_t)size);
        uint8_t flips = (uint8_t)(1 + dice_below(&dice, UINT8_MAX));
        char noise[80];

        bytes[place] ^= flips;
        char *outline = outline_of(bytes, size);
        struct class_edits edits = outline_compare(whole, (struct span){bytes, size}, &arena);

        if (strcmp(outline, whole) == 0)
            assert_true(edits.keeps_logic && !edits.added_count && !edits.removed_count);
        else if (!*outline)
            assert_false(edits.keeps_logic || edits.added);
        differences += !edits.keeps_logic;
        bytes[place] ^= flips;
        assert_false(
            outline_compare(dice_text(&dice, noise, sizeof noise), (struct span){bytes, size}, &arena)
                .keeps_logic);
        free(outline);
        arena_free(&arena);
    }
    /* The rest of the file is tables for debuggers and the verifier, and log lines. */
    assert_in_range(differences, 1000, 1999);
    free(whole);
    free(bytes);
}

int main(int count, char **arguments)
{
    TRIALS_ADD_ONCE(log_lines_keep_a_schedule_and_a_fix_does_not, WITNESS, NULL);
    TRIALS_ADD_ONCE(a_failure_that_has_gone_is_not_reproduced, WITNESS, NULL);
    TRIALS_ADD_ONCE(outlines_of_damaged_classes_compare_soundly, WITNESS, NULL);
    return trials_run(count > 1 ? arguments[1] : NULL);
}
