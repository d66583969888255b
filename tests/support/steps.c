#include "tests/support/steps.h"

#include "common/memory.h"
#include "tests/support/records.h"
#include "timeline/writer.h"

#include <ctype.h>
#include <limits.h>

enum {
    THREADS = 10
};

static const struct timeline_step SIGNS[CHAR_MAX] = {
    ['+'] = {.op = OP_LOCK},
    ['?'] = {.op = OP_LOCK, .flags = STEP_TIMED},
    ['('] = {.op = OP_LOCK, .flags = STEP_SHARED},
    ['b'] = {.op = OP_BLOCK},
    ['-'] = {.op = OP_UNLOCK},
    [')'] = {.op = OP_UNLOCK, .flags = STEP_SHARED},
    ['w'] = {.op = OP_WAIT},
    ['t'] = {.op = OP_WAIT, .flags = STEP_TIMED},
    ['k'] = {.op = OP_WAKE, .flags = STEP_HOLDS},
    ['n'] = {.op = OP_NOTIFY},
    ['N'] = {.op = OP_NOTIFY_ALL},
    ['<'] = {.op = OP_READ},
    ['>'] = {.op = OP_WRITE},
    ['p'] = {.op = OP_PREEMPT, .pending = OP_WRITE},
    ['s'] = {.op = OP_START},
    ['j'] = {.op = OP_JOIN},
    ['!'] = {.op = OP_FAIL},
    ['#'] = {.op = OP_STUCK, .pending = OP_LOCK},
};

struct script {
    struct timeline_writer *writer;
    const char *suffix;
    struct timeline_object objects[CHAR_MAX];
    uint32_t holders[CHAR_MAX];
};

static struct timeline_object object_of(struct script *script, int letter)
{
    char *field = memory_format("T.%c%s", letter, script->suffix);

    if (!script->objects[letter].label)
        script->objects[letter] = timeline_add_object(
            script->writer,
            (struct timeline_label){.class_name = "java.lang.Object", .field = field, .size = 16});
    free(field);
    return script->objects[letter];
}

static void write_word(struct script *script, const unsigned char *word, uint32_t line)
{
    struct timeline_writer *writer = script->writer;
    struct timeline_step step = SIGNS[word[1]];
    char *message = memory_format("Boom: %s", script->suffix);
    struct timeline_place place = {0, "T", "run", "T.java", line, CODE_USER};

    assert_true(step.op != OP_NONE);
    step.event = step.nanos = line;
    step.thread = word[0] - '0';
    step.other = isdigit(word[2])      ? (uint32_t)(word[2] - '0')
                 : step.op == OP_STUCK ? script->holders[word[2]]
                                       : THREAD_NONE;
    step.stack = timeline_add_frame(writer, timeline_add_place(writer, place), NULL);
    if (isalpha(word[2]))
        step.object = object_of(script, word[2]);
    if (step.op == OP_LOCK)
        script->holders[word[2]] = step.thread;
    if (step.op == OP_FAIL)
        step.text = timeline_add_text(writer, message);
    timeline_append(writer, &step);
    if (step.op == OP_JOIN) {
        timeline_append(writer, &(struct timeline_step){
                                    .event = line, .thread = step.other, .op = OP_END, .other = THREAD_NONE});
        step.op = OP_WAKE;
        timeline_append(writer, &step);
    }
    free(message);
}

void steps_write(const char *path, enum timeline_source source, const char *text, const char *suffix)
{
    struct error error;
    struct script script = {.writer = timeline_create(path, source, &error), .suffix = suffix};
    uint32_t line = 0;

    assert_works(script.writer);
    for (uint32_t i = 0; i < THREADS; i++) {
        char *name = memory_format("t%u%s", i, suffix);
        timeline_name_thread(script.writer, i, name);
        free(name);
    }
    for (; *(text += strspn(text, " ")); text += strcspn(text, " "))
        write_word(&script, (const unsigned char *)text, ++line);
    assert_works(timeline_finish(script.writer, &error));
    timeline_writer_free(script.writer);
}
