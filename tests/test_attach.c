/* reweave attach, on real JVMs that these tests start. An argument picks tests. */
#include "tests/support/example.h"
#include "tests/support/trial.h"

#include "cli/jdk_search.h"
#include "common/memory.h"
#include "timeline/reader.h"

#include <signal.h>
#include <stdio.h>

#define THREAD_DUMP "Full thread dump"

static struct process *start_service(struct trial *trial)
{
    struct process *service = trial_start(trial, "java[%s]", trial->line);

    assert_true(process_await_output(service, "ready"));
    return service;
}

static void await_line(struct process *service, const char *word, int count)
{
    char *line = memory_format("%s %d\n", word, count);

    assert_true(process_await_output(service, line));
    free(line);
}

/* Gives the command once the service has done some work under it, however slow the machine. */
static struct process *start_capture(struct trial *trial, struct process *service, int lap,
                                     const char *options)
{
    struct process *command =
        trial_start(trial, "reweave attach %d --time 600 --max-events 9000000 %s", service->pid, options);
    struct process words = *command;

    words.out_fd = words.err_fd;
    assert_true(process_await_output(&words, "capturing the JVM"));
    file_write_text(scratch_path(&trial->scratch, "lap"), "");
    await_line(service, "lap", lap);
    return command;
}

static void end_with(struct process *process, int signal, int status)
{
    kill(process->pid, signal);
    process_wait(process);
    process_assert_status(process, status);
}

/* Nothing has ended it, failed in it or written to its output. */
static void end_unharmed(struct process *service)
{
    end_with(service, SIGKILL, 128 + SIGKILL);
    assert_null(strstr(service->out, THREAD_DUMP));
    assert_null(strstr(service->err, "Exception"));
    assert_null(strstr(service->err, "reweave: "));
}

/* A line for each step: thread, operation, what it is about, the program's method, and the other thread. */
static char *read_steps(struct trial *trial, const char *name)
{
    struct error error;
    struct timeline_reader *reader = timeline_open(scratch_path(&trial->scratch, "%s", name), &error);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    assert_non_null(reader);
    for (const struct timeline_step *step; (step = timeline_next(reader));) {
        const struct timeline_label *label = step->object.label;
        const char *subject = step->text      ? step->text->text
                              : !label        ? "-"
                              : *label->field ? label->field
                                              : label->class_name;
        const char *other = step->other == THREAD_NONE ? "-" : timeline_thread_name(reader, step->other);

        fprintf(out, "%.6s %s%s %s%s in %s for %.6s\n", timeline_thread_name(reader, step->thread),
                step->flags & STEP_SHARED ? "shared-" : "", timeline_op_name(step->op), subject,
                label && !label->size ? " unsized" : "",
                step->stack ? timeline_user_frame(step->stack)->place->method_name : "-", other);
    }
    assert_true(timeline_check(reader, &error));
    timeline_close(reader);
    fclose(out);
    return text;
}

#define LOCKS "java.util.concurrent.locks."

static void assert_has_all_kinds(const char *steps)
{
    static const char *const expected[] = {
        "picker lock Warehouse.shelves in pick",
        "picker block Warehouse.shelves in pick for picker",
        "picker lock Warehouse$Ledger in add",
        "picker lock " LOCKS "ReentrantLock in pick",
        "picker unlock " LOCKS "ReentrantLock in -",
        "picker notify-all Warehouse.bell in pick",
        "picker notify " LOCKS "ReentrantLock in pick",
        "listen wait Warehouse.bell in listen",
        "listen wake Warehouse.bell in listen",
        "listen unlock class Warehouse in refuse",
        "clerk shared-lock " LOCKS "ReentrantReadWriteLock in order",
        "clerk shared-unlock " LOCKS "ReentrantReadWriteLock in -",
        "clerk wait " LOCKS "ReentrantLock in order",
        "loader lock java.lang.Object in load",
    };

    for (size_t i = 0; i < COUNT_OF(expected); i++)
        if (!strstr(steps, expected[i]))
            fail_msg("no step is \"%s\"", expected[i]);
    assert_non_null(strstr(strstr(steps, "driver stuck java.lang.Object") ?: "", "for loader"));
    assert_non_null(strstr(strstr(steps, "loader stuck " LOCKS "ReentrantLock") ?: "", "for driver"));
}

static void captures_twice_and_restores(struct trial *trial)
{
    struct process *service = start_service(trial);

    for (int round = 1; round <= 2; round++) {
        struct process *command =
            start_capture(trial, service, round, round == 1 ? "--trace Warehouse.refuse" : "");

        await_line(service, "hooked", round);
        end_with(command, SIGINT, 0);
        assert_contains(command->err, "threads are deadlocked");
        await_line(service, "restored", round);

        char *steps = read_steps(trial, round == 1 ? "Warehouse.rws" : "Warehouse-2.rws");
        assert_has_all_kinds(steps);
        assert_int_equal(strstr(steps, "listen exit Warehouse.refuse()") != NULL, round == 1);
        free(steps);
    }
    end_unharmed(service);
}

static void outlives_either_side(struct trial *trial)
{
    static const char *const refusers[] = {"replay", "verify", "shrink"};
    struct process *service = start_service(trial);
    struct process *command = start_capture(trial, service, 1, "-o lost.rws");

    assert_contains(trial_run(trial, 125, "reweave attach %d", service->pid)->err, "being captured already");
    await_line(service, "hooked", 1);
    end_with(command, SIGKILL, 128 + SIGKILL);
    await_line(service, "restored", 1);

    command = start_capture(trial, service, 2, "-o kept.rws --trace Warehouse.pick");
    end_unharmed(service);
    process_wait(command);
    process_assert_status(command, 0);
    assert_contains(command->err, "cut short: the JVM ended");

    char *steps = read_steps(trial, "kept.rws");
    assert_has_all_kinds(steps);
    free(steps);
    for (size_t i = 0; i < COUNT_OF(refusers); i++)
        assert_contains(trial_run(trial, 125, "reweave %s kept.rws", refusers[i])->err, "no starting state");
    assert_contains(trial_run(trial, 125, "reweave explore --near kept.rws")->err, "a program of your own");
    assert_contains(trial_run(trial, 0, "reweave show kept.rws")->out, "Warehouse.java:");

    const char *summary = trial_run(trial, 0, "reweave show kept.rws --summary")->out;
    assert_contains(summary, " Warehouse\n");
    assert_null(strstr(summary, "hunter2"));
}

static void spares_a_loop_that_never_returns(struct trial *trial)
{
    struct process *service = start_service(trial);

    assert_contains(trial_run(trial, 0, "reweave attach %d --time 0.05", service->pid)->err,
                    "busy in Cruncher.main,");
    end_unharmed(service);

    char *steps = read_steps(trial, "Cruncher.rws");
    assert_null(strstr(steps, "publish"));
    free(steps);
}

/* The row is what the refusal must say. */
static void refuses_without_a_signal(struct trial *trial)
{
    file_write_text(scratch_path(&trial->scratch, "flags"), "+DisableAttachMechanism\n");
    struct process *service = start_service(trial);

    assert_contains(trial_run(trial, 125, "reweave attach %d", service->pid)->err, (const char *)trial->row);
    file_write_text(scratch_path(&trial->scratch, "lap"), "");
    await_line(service, "lap", 1);
    end_unharmed(service);
}

/* SIGQUIT would end it. */
static void spares_what_is_no_jvm(struct trial *trial)
{
    struct process *other = trial_start(trial, "/bin/sleep 100");

    assert_contains(trial_run(trial, 125, "reweave attach %d", other->pid)->err, "not a HotSpot JVM");
    end_with(other, SIGKILL, 128 + SIGKILL);
    assert_contains(trial_run(trial, 125, "reweave attach %d", other->pid)->err, "there is no process");
    assert_contains(trial_run(trial, 125, "reweave attach 0")->err, "no process id");
}

/* In a namespace whose only JVM is this one. */
static void lists_the_jvms(struct trial *trial)
{
    char *class_path = example_class_path("Warehouse");
    struct process probe = PROCESS_RUN("unshare", "-rpf", "--mount-proc", "true");
    bool is_allowed = probe.status == 0;

    process_free(&probe);
    if (!is_allowed)
        skip();
    struct process listing =
        PROCESS_RUN("unshare", "-rpf", "--mount-proc", "bash", "-c",
                    "read -r _ < <(\"$1\" -XX:+PerfDisableSharedMem -cp \"$2\" Warehouse); \"$3\" attach",
                    "bash", trial->jdk->java, class_path, TEST_COMMAND);
    char *version = jdk_version_at(trial->jdk->home) ?: memory_string("?");

    process_assert_status(&listing, 0);
    assert_contains(listing.out, version);
    assert_contains(listing.out, " Warehouse\n");
    process_free(&listing);
    free(version);
    free(class_path);
}

/* Unsteered, this seed takes about 800 schedules. Steered, one in 20 or so fails. */
static void steers_a_search(struct trial *trial)
{
    struct process *service = start_service(trial);

    end_with(start_capture(trial, service, 1, "-o seen.rws"), SIGINT, 0);
    end_unharmed(service);

    struct process *search = trial_run(trial, 1,
                                       "reweave explore --near seen.rws --seed 1 --jobs 1 --schedules 400 "
                                       "--no-shrink -- java[Marketplace window]");
    assert_contains(search->err, "steering toward");
    assert_contains(search->err, "sold what was not in stock");
}

int main(int argc, char **argv)
{
    TRIALS_ADD(captures_twice_and_restores, "-XX:TieredStopAtLevel=1 Warehouse deadlock", NULL);
    TRIALS_ADD_ONCE(outlives_either_side,
                    "-XX:TieredStopAtLevel=1 -XX:-UsePerfData Warehouse deadlock --password hunter2", NULL);
    TRIALS_ADD_ONCE(refuses_without_a_signal, "-Xint -XX:+DisableAttachMechanism Warehouse",
                    "refuses attaching");
    TRIALS_ADD_ONCE(refuses_without_a_signal, "-Xint -XX:-UsePerfData -XX:Flags=flags Warehouse",
                    "publishes no counters");
    TRIALS_ADD_ONCE(spares_a_loop_that_never_returns, "Cruncher", NULL);
    TRIALS_ADD_ONCE(spares_what_is_no_jvm, "Warehouse", NULL);
    TRIALS_ADD_ONCE(lists_the_jvms, "Warehouse", NULL);
    TRIALS_ADD_ONCE(steers_a_search, "-XX:TieredStopAtLevel=1 Repeats Marketplace window", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
