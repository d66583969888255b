#include "tests/support/sample_run.h"

#include "common/memory.h"
#include "tests/support/dice.h"
#include "tests/support/records.h"
#include "timeline/writer.h"

#include <unistd.h>

enum {
    LOCKS = 4,
    MEAN_TURN = 8,
    CALL_DEPTH = 3,
    FIRST_WORKER = 1,
};

struct worker {
    /* OP_NONE, or the OP_BLOCK or OP_WAIT that it is in, and on which lock. */
    enum timeline_op waiting;
    unsigned lock;
    unsigned depth;
    uint64_t events;
};

struct sample {
    struct dice dice;
    struct timeline_writer *writer;
    uint64_t count;
    struct worker *workers;
    struct timeline_object locks[LOCKS];
    uint32_t holders[LOCKS];
    const struct timeline_frame *stacks[SAMPLE_LINES];
    const struct timeline_text *field, *method;
    struct timeline_link last_write;
    /* The schedule has the same turns, and an event for each step. */
    struct schedule_writer *schedule;
    uint32_t running;
};

static void switch_to(struct sample *sample, uint32_t next)
{
    struct error error;
    struct record record = SWITCH(sample->running, sample->workers[sample->running].events,
                                  next == THREAD_NONE ? 0 : RECORD_ANY_EVENT, next);

    record.has_check = true;
    assert_works(schedule_append(sample->schedule, &record, &error));
    sample->running = next;
}

static struct timeline_link append(struct sample *sample, struct timeline_step step)
{
    if (step.thread != sample->running)
        switch_to(sample, step.thread);
    sample->workers[step.thread].events++;
    step.event = ++sample->count;
    step.nanos = sample->count * SAMPLE_STEP_NANOS;
    step.stack = sample->stacks[(sample->count - 1) % SAMPLE_LINES];
    if (step.op != OP_START && step.op != OP_BLOCK)
        step.other = THREAD_NONE;
    step.index = timeline_append(sample->writer, &step);
    return timeline_link_to(&step);
}

static void use_lock(struct sample *sample, uint32_t thread)
{
    struct worker *worker = &sample->workers[thread];
    unsigned lock = worker->waiting ? worker->lock : dice_below(&sample->dice, LOCKS);
    struct timeline_step step = {
        .thread = thread, .object = sample->locks[lock], .other = sample->holders[lock]};

    if (step.other == THREAD_NONE) {
        step.op = worker->waiting == OP_WAIT ? OP_WAKE : OP_LOCK;
        step.flags = step.op == OP_WAKE ? STEP_HOLDS : 0;
        sample->holders[lock] = thread;
    } else if (step.other == thread) {
        step.op = dice_below(&sample->dice, 8) ? OP_UNLOCK : OP_WAIT;
        sample->holders[lock] = THREAD_NONE;
    } else {
        step.op = worker->waiting ? OP_WAKE : OP_BLOCK;
        step.flags = worker->waiting ? STEP_EXPIRED : 0;
    }
    worker->waiting = step.op == OP_WAIT || step.op == OP_BLOCK ? step.op : OP_NONE;
    worker->lock = lock;
    append(sample, step);
}

static void use_field(struct sample *sample, uint32_t thread)
{
    struct timeline_step step = {.thread = thread,
                                 .op = dice_below(&sample->dice, 3) ? OP_READ : OP_WRITE,
                                 .object = sample->locks[0],
                                 .text = sample->field};

    if (sample->last_write.index && sample->last_write.thread != thread && !dice_below(&sample->dice, 40)) {
        step.flags = STEP_PLAIN | STEP_RACES;
        step.after = sample->last_write;
    }
    struct timeline_link link = append(sample, step);

    if (step.op == OP_WRITE)
        sample->last_write = link;
}

static void use_method(struct sample *sample, uint32_t thread)
{
    unsigned *depth = &sample->workers[thread].depth;
    bool enters = dice_below(&sample->dice, CALL_DEPTH) >= *depth;

    *depth += enters ? 1 : -1;
    append(sample, (struct timeline_step){
                       .thread = thread, .op = enters ? OP_ENTER : OP_EXIT, .text = sample->method});
}

/* Holders get more turns than the rest, or with many workers nearly all would be blocked. */
static uint32_t choose_worker(struct sample *sample, uint32_t workers)
{
    uint32_t holder = sample->holders[dice_below(&sample->dice, LOCKS)];

    return holder != THREAD_NONE && dice_below(&sample->dice, 4)
               ? holder
               : FIRST_WORKER + dice_below(&sample->dice, workers);
}

static void work_until(struct sample *sample, uint32_t workers, uint64_t count)
{
    for (uint32_t thread = FIRST_WORKER; sample->count < count;) {
        uint32_t roll = dice_below(&sample->dice, MEAN_TURN);

        if (sample->workers[thread].waiting || roll < 3)
            use_lock(sample, thread);
        else if (roll == 3)
            use_method(sample, thread);
        else if (roll == 4)
            append(sample, (struct timeline_step){.thread = thread, .op = OP_PREEMPT, .pending = OP_YIELD});
        else
            use_field(sample, thread);
        if (sample->workers[thread].waiting || roll == 4)
            thread = choose_worker(sample, workers);
    }
}

static void add_names(struct sample *sample, const char *text)
{
    struct timeline_writer *writer = sample->writer;
    char *name = memory_format("cash%s", text);
    char *member = memory_format("shop.Till.%s", name);
    const struct timeline_frame *bottom =
        timeline_add_frame(writer,
                           timeline_add_place(writer, (struct timeline_place){0, "java.lang.Thread", "run",
                                                                              "Thread.java", 840, CODE_JDK}),
                           NULL);

    for (uint32_t line = 1; line <= SAMPLE_LINES; line++)
        sample->stacks[line - 1] = timeline_add_frame(
            writer,
            timeline_add_place(writer,
                               (struct timeline_place){0, "shop.Till", name, "Till.java", line, CODE_USER}),
            bottom);
    for (unsigned lock = 0; lock < LOCKS; lock++) {
        sample->locks[lock] = timeline_add_object(
            writer, (struct timeline_label){.class_name = "shop.Till", .field = *text ? member : ""});
        sample->holders[lock] = THREAD_NONE;
    }
    sample->field = sample->method = timeline_add_text(writer, member);
    free(member);
    free(name);
}

static void start_workers(struct sample *sample, struct manifest *manifest, uint32_t workers,
                          const char *text)
{
    timeline_name_thread(sample->writer, manifest_add_thread(manifest, THREAD_NONE, "main"), "main");
    for (uint32_t thread = FIRST_WORKER; thread <= workers; thread++) {
        char *name = memory_format("worker-%u%s", thread, text);

        timeline_name_thread(sample->writer, manifest_add_thread(manifest, THREAD_MAIN, name), name);
        append(sample, (struct timeline_step){.op = OP_START, .other = thread});
        append(sample, (struct timeline_step){.thread = thread, .op = OP_BEGIN});
        free(name);
    }
}

void sample_run_write(const char *path, const struct sample_run *run)
{
    struct error error;
    const char *text = run->text ? run->text : "";
    char *timeline = memory_format("%s.timeline", path);
    char *message = memory_format("java.lang.AssertionError: the till is short%s", text);
    struct manifest manifest = {
        .outcome = OUTCOME_EXCEPTION, .directory = memory_string("/"), .java_version = memory_string("17")};
    struct sample sample = {.dice = {.seed = run->seed},
                            .workers = memory_new(run->workers + 1, sizeof *sample.workers)};

    assert_works(sample.writer = timeline_create(timeline, TIMELINE_FROM_REPLAY, &error));
    assert_works(sample.schedule = schedule_create(path, &error));
    add_names(&sample, text);
    start_workers(&sample, &manifest, run->workers, text);
    work_until(&sample, run->workers, run->steps);
    append(&sample, (struct timeline_step){.thread = FIRST_WORKER,
                                           .op = OP_FAIL,
                                           .text = timeline_add_text(sample.writer, message)});
    work_until(&sample, run->workers, sample.count + run->later_steps);
    assert_works(timeline_finish(sample.writer, &error));
    timeline_writer_free(sample.writer);

    string_list_add(&manifest.command, "/no/java");
    manifest_add_builtin_sites(&manifest);
    manifest_add_exception(&manifest, FIRST_WORKER, message);
    switch_to(&sample, THREAD_NONE);
    assert_works(schedule_finish(sample.schedule, &manifest, &error));
    assert_works(timeline_store(timeline, path, &error));
    if (run->spans.count)
        assert_works(spans_store(&run->spans, path, &manifest, &error));
    unlink(timeline);
    manifest_free(&manifest);
    free(sample.workers);
    free(message);
    free(timeline);
}
