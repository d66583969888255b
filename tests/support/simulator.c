#include "tests/support/simulator.h"

#include "common/memory.h"
#include "explorer/dice.h"
#include "explorer/plan_noter.h"
#include "explorer/steps.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CODE = 512,
    MAX_OPERANDS = 4,
    MAX_THREADS = 128,
    MAX_CALLS = 4,
    REGISTERS = 8,
    MAX_STEPS = 1000000
};

enum operation {
    OP_BEGIN,
    OP_LOAD,
    OP_STORE,
    OP_CAS,
    OP_ENTER,
    OP_EXIT,
    OP_WAIT,
    OP_TIMED_WAIT,
    OP_NOTIFY,
    OP_NOTIFY_ALL,
    OP_START,
    OP_JOIN,
    OP_SLEEP,
    OP_YIELD,
    OP_END,
    OP_FAIL,
    OP_SET,
    OP_ADD,
    OP_JUMP,
    OP_JEQ,
    OP_JLT,
    OP_CALL,
    OP_RETURN,
    OP_COUNT
};

static const struct {
    const char *name;
    /* SITE_NONE if it is not an event. */
    enum site_kind kind;
    /* Which operand is the address that it acts on, counting from 1. */
    int address;
} operations[OP_COUNT] = {
    [OP_BEGIN] = {"", SITE_THREAD_BEGIN, 0},
    [OP_LOAD] = {"load", SITE_READ, 2},
    [OP_STORE] = {"store", SITE_WRITE, 1},
    [OP_CAS] = {"cas", SITE_UPDATE, 2},
    [OP_ENTER] = {"enter", SITE_MONITOR_ENTER, 1},
    [OP_EXIT] = {"exit", SITE_MONITOR_EXIT, 1},
    [OP_WAIT] = {"wait", SITE_WAIT, 1},
    [OP_TIMED_WAIT] = {"timedwait", SITE_WAIT, 1},
    [OP_NOTIFY] = {"notify", SITE_NOTIFY, 1},
    [OP_NOTIFY_ALL] = {"notifyall", SITE_NOTIFY_ALL, 1},
    [OP_START] = {"start", SITE_THREAD_START, 0},
    [OP_JOIN] = {"join", SITE_THREAD_ENDED, 0},
    [OP_SLEEP] = {"sleep", SITE_SLEEP, 0},
    [OP_YIELD] = {"yield", SITE_YIELD, 0},
    [OP_END] = {"end", SITE_THREAD_END, 0},
    [OP_FAIL] = {"fail", SITE_UNCAUGHT, 0},
    [OP_SET] = {"set", SITE_NONE, 0},
    [OP_ADD] = {"add", SITE_NONE, 0},
    [OP_JUMP] = {"jump", SITE_NONE, 0},
    [OP_JEQ] = {"jeq", SITE_NONE, 0},
    [OP_JLT] = {"jlt", SITE_NONE, 0},
    [OP_CALL] = {"call", SITE_NONE, 0},
    [OP_RETURN] = {"return", SITE_NONE, 0},
};

struct instruction {
    enum operation operation;
    uint32_t site;
    const char *label;
    struct operand {
        const char *text;
        bool is_register;
        int value;
    } operands[MAX_OPERANDS];
};

struct thread {
    uint64_t key;
    enum {
        THREAD_NEW,
        THREAD_RUNNING,
        THREAD_WAITING,
        THREAD_NOTIFIED,
        THREAD_ENDED
    } phase;
    int next;
    int registers[REGISTERS];
    int returns[MAX_CALLS];
    int call_depth;
    const struct instruction *last;
    uint8_t children[MAX_THREADS];
    int started;
    int joined;
};

struct simulator {
    char *words;
    struct instruction code[MAX_CODE];
    int code_size;

    uint64_t first_location;
    int cells[SIMULATOR_CELLS];
    bool locked[SIMULATOR_CELLS];
    struct thread threads[MAX_THREADS];
    int thread_count;
};

static void require(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "simulator: %s\n", problem);
        abort();
    }
}

static uint64_t hash_word(uint64_t hash, const char *word)
{
    while (*word)
        hash = dice_hash(hash, *word++);
    return hash;
}

static void parse_instruction(struct instruction *instruction, char *text, uint64_t *label_hash)
{
    char *rest;
    char *word = strtok_r(text, " ", &rest);

    if (word && word[strlen(word) - 1] == ':') {
        word[strlen(word) - 1] = '\0';
        instruction->label = word;
        *label_hash = hash_word(0, word);
        word = strtok_r(NULL, " ", &rest);
    }
    require(word, "an empty instruction");
    while (instruction->operation < OP_COUNT && strcmp(operations[instruction->operation].name, word) != 0)
        instruction->operation++;
    require(instruction->operation < OP_COUNT, word);

    uint64_t hash = hash_word(*label_hash, word);
    for (int i = 0; i < MAX_OPERANDS && (word = strtok_r(NULL, " ", &rest)); i++) {
        instruction->operands[i].text = word;
        hash = hash_word(hash, word);
    }
    instruction->site = hash;
}

static void resolve_operand(const struct simulator *simulator, struct operand *operand)
{
    const char *text = operand->text;

    operand->is_register = text[0] == 'r' && isdigit(text[1]);
    if (operand->is_register || !isalpha(text[0])) {
        operand->value = (int)strtol(text + operand->is_register, NULL, 0);
    } else if (!text[1]) {
        operand->value = (unsigned char)text[0];
    } else {
        const struct instruction *code = simulator->code;
        while (!code[operand->value].label || strcmp(code[operand->value].label, text) != 0)
            require(++operand->value < simulator->code_size, text);
    }
}

struct simulator *simulator_new(const char *source)
{
    struct simulator *simulator = memory_new(1, sizeof *simulator);
    uint64_t label_hash = 0;
    char *rest;

    simulator->words = memory_string(source);
    for (char *text = strtok_r(simulator->words, ";", &rest); text; text = strtok_r(NULL, ";", &rest)) {
        require(simulator->code_size < MAX_CODE, "too much code");
        parse_instruction(&simulator->code[simulator->code_size++], text, &label_hash);
    }
    for (int i = 0; i < simulator->code_size; i++) {
        for (int j = 0; j < MAX_OPERANDS && simulator->code[i].operands[j].text; j++)
            resolve_operand(simulator, &simulator->code[i].operands[j]);
    }
    return simulator;
}

void simulator_free(struct simulator *simulator)
{
    free(simulator->words);
    free(simulator);
}

static int value_of(const struct thread *thread, const struct instruction *instruction, int index)
{
    const struct operand *operand = &instruction->operands[index];

    return operand->is_register ? thread->registers[operand->value] : operand->value;
}

static int *result_of(struct thread *thread, const struct instruction *instruction)
{
    return &thread->registers[instruction->operands[0].value];
}

/* 0 if the instruction has none. */
static int address_of(const struct thread *thread, const struct instruction *instruction)
{
    int operand = operations[instruction->operation].address;

    return operand ? value_of(thread, instruction, operand - 1) : 0;
}

static void run_to_event(const struct simulator *simulator, struct thread *thread)
{
    while (operations[simulator->code[thread->next].operation].kind == SITE_NONE) {
        const struct instruction *instruction = &simulator->code[thread->next++];
        int first = value_of(thread, instruction, 0), second = value_of(thread, instruction, 1);

        switch (instruction->operation) {
        case OP_SET:
            *result_of(thread, instruction) = second;
            break;
        case OP_ADD:
            *result_of(thread, instruction) = first + second;
            break;
        case OP_CALL:
            thread->returns[thread->call_depth++] = thread->next;
            thread->next = first;
            break;
        case OP_RETURN:
            thread->next = thread->returns[--thread->call_depth];
            break;
        case OP_JUMP:
            thread->next = first;
            break;
        default:
            if (instruction->operation == OP_JEQ ? first == second : first < second)
                thread->next = value_of(thread, instruction, 2);
        }
    }
}

static void start_thread(struct simulator *simulator, uint64_t key, int entry, int argument)
{
    require(simulator->thread_count < MAX_THREADS, "too many threads");
    simulator->threads[simulator->thread_count++] =
        (struct thread){.key = key, .next = entry, .registers = {argument}};
}

static enum readiness readiness_of(struct simulator *simulator, struct thread *thread)
{
    const struct instruction *instruction = &simulator->code[thread->next];
    int address = address_of(thread, instruction);

    if (thread->phase != THREAD_RUNNING || instruction->operation == OP_ENTER) {
        if (simulator->locked[address])
            return STEP_BLOCKED;
        if (thread->phase == THREAD_WAITING)
            return instruction->operation == OP_WAIT ? STEP_SPURIOUS : STEP_TIMEOUT;
    }
    switch (instruction->operation) {
    case OP_JOIN:
        return simulator->threads[thread->children[thread->joined]].phase == THREAD_ENDED ? STEP_READY
                                                                                          : STEP_BLOCKED;
    case OP_SLEEP:
        return STEP_TIMEOUT;
    case OP_YIELD:
        return STEP_IDLE;
    case OP_LOAD:
        return thread->last == instruction && *result_of(thread, instruction) == simulator->cells[address]
                   ? STEP_IDLE
                   : STEP_READY;
    default:
        return STEP_READY;
    }
}

static struct step next_step(struct simulator *simulator, int number)
{
    struct thread *thread = &simulator->threads[number];
    const struct instruction *instruction = &simulator->code[thread->next];
    struct step step = {.thread = number, .thread_key = thread->key, .kind = SITE_THREAD_BEGIN};

    if (thread->phase == THREAD_NEW)
        return step;

    bool waking = thread->phase != THREAD_RUNNING;
    int address = address_of(thread, instruction);
    if (instruction->operation == OP_END || instruction->operation == OP_JOIN)
        address =
            SIMULATOR_CELLS + (instruction->operation == OP_END ? number : thread->children[thread->joined]);
    step.readiness = readiness_of(simulator, thread);
    step.kind = waking ? SITE_WAKE : operations[instruction->operation].kind;
    step.site = instruction->site + waking;
    step.location = address ? simulator->first_location + address : 0;
    step.writes = instruction->operation != OP_LOAD && instruction->operation != OP_JOIN;
    return step;
}

static void notify(struct simulator *simulator, struct chooser *chooser, int address, bool all)
{
    struct thread *waiters[MAX_THREADS];
    uint64_t keys[MAX_THREADS];
    size_t count = 0;

    for (int i = 0; i < simulator->thread_count; i++) {
        struct thread *thread = &simulator->threads[i];
        if (thread->phase == THREAD_WAITING &&
            address_of(thread, &simulator->code[thread->next]) == address) {
            keys[count] = thread->key;
            waiters[count++] = thread;
        }
    }

    size_t picked = count > 1 && !all ? chooser->pick_waiter(chooser, keys, count) : 0;
    for (size_t i = 0; i < count; i++) {
        if (all || i == picked)
            waiters[i]->phase = THREAD_NOTIFIED;
    }
}

static void execute(struct simulator *simulator, struct chooser *chooser, struct thread *thread)
{
    const struct instruction *instruction = &simulator->code[thread->next];
    int address = address_of(thread, instruction);
    int *cell = &simulator->cells[address];

    switch (instruction->operation) {
    case OP_LOAD:
        *result_of(thread, instruction) = *cell;
        break;
    case OP_STORE:
        *cell = value_of(thread, instruction, 1);
        break;
    case OP_CAS: {
        bool matches = *cell == value_of(thread, instruction, 2);
        *cell = matches ? value_of(thread, instruction, 3) : *cell;
        *result_of(thread, instruction) = matches;
        break;
    }
    case OP_ENTER:
    case OP_EXIT:
        simulator->locked[address] = instruction->operation == OP_ENTER;
        break;
    case OP_WAIT:
    case OP_TIMED_WAIT:
        simulator->locked[address] = thread->phase != THREAD_RUNNING;
        thread->phase = thread->phase == THREAD_RUNNING ? THREAD_WAITING : THREAD_RUNNING;
        break;
    case OP_NOTIFY:
    case OP_NOTIFY_ALL:
        notify(simulator, chooser, address, instruction->operation == OP_NOTIFY_ALL);
        break;
    case OP_START:
        thread->children[thread->started++] = simulator->thread_count;
        start_thread(simulator, dice_hash(thread->key, thread->started), value_of(thread, instruction, 0),
                     value_of(thread, instruction, 1));
        break;
    case OP_JOIN:
        thread->joined++;
        break;
    case OP_END:
        thread->phase = THREAD_ENDED;
        break;
    default:
        break;
    }
    thread->last = instruction;
    thread->next += thread->phase == THREAD_RUNNING;
}

static uint64_t hash_thread(const struct thread *thread)
{
    uint64_t hash = dice_hash(dice_hash(thread->key, thread->next), thread->phase);

    for (int i = 0; i < REGISTERS; i++)
        hash = dice_hash(hash, thread->registers[i]);
    return hash;
}

static uint64_t hash_state(const struct simulator *simulator)
{
    uint64_t hash = 0;

    for (int i = 0; i < SIMULATOR_CELLS; i++)
        hash += simulator->cells[i] ? dice_hash(i, simulator->cells[i]) : 0;
    for (int i = 0; i < simulator->thread_count; i++)
        hash += hash_thread(&simulator->threads[i]);
    return hash;
}

/* Returns false if no thread can go on. */
static bool list_steps(struct simulator *simulator, int last_thread, struct step *steps,
                       struct choice *choice)
{
    bool any_due = false;

    *choice = (struct choice){.steps = steps, .current = CHOICE_NONE};
    for (int i = 0; i < simulator->thread_count; i++) {
        if (simulator->threads[i].phase == THREAD_ENDED)
            continue;
        if (i == last_thread)
            choice->current = choice->count;
        steps[choice->count] = next_step(simulator, i);
        any_due |= step_is_due(&steps[choice->count++]);
    }
    return any_due;
}

struct simulated_run simulator_run(struct simulator *simulator, struct chooser *chooser)
{
    static uint64_t runs;
    struct simulated_run run = {0};
    struct step steps[MAX_THREADS];
    struct choice choice;
    int last_thread = 0;

    simulator->first_location = dice_hash(runs++, 0) >> 1;
    memset(simulator->cells, 0, sizeof simulator->cells);
    memset(simulator->locked, 0, sizeof simulator->locked);
    simulator->thread_count = 0;
    start_thread(simulator, 1, 0, 0);

    for (; run.steps < MAX_STEPS && list_steps(simulator, last_thread, steps, &choice); run.steps++) {
        size_t index = chooser->choose(chooser, &choice);
        require(index < choice.count && steps[index].readiness != STEP_BLOCKED,
                "an impossible step was chosen");
        run.switches += index != choice.current;
        run.preemptions += choice_preempts(&choice, index);
        run.trace = dice_hash(run.trace, steps[index].thread_key + steps[index].site);
        last_thread = steps[index].thread;

        struct thread *thread = &simulator->threads[last_thread];
        if (steps[index].kind == SITE_UNCAUGHT) {
            run.outcome = SIMULATED_FAILURE;
            run.state = hash_thread(thread);
            return run;
        }
        if (thread->phase == THREAD_NEW)
            thread->phase = THREAD_RUNNING;
        else
            execute(simulator, chooser, thread);
        run_to_event(simulator, thread);
    }
    run.outcome = run.steps == MAX_STEPS ? SIMULATED_ENDLESS
                  : choice.count         ? SIMULATED_DEADLOCK
                                         : SIMULATED_PASS;
    run.state = hash_state(simulator);
    return run;
}

size_t simulator_search(struct simulator *simulator, struct strategy *strategy, size_t most,
                        struct plan *failing)
{
    struct plan_noter *noter = plan_noter_new();
    size_t schedules = 0;
    bool failed = false;

    for (bool more = true; more && !failed && schedules < most; schedules++) {
        strategy->begin(strategy, schedules);
        failed =
            simulator_run(simulator, plan_noter_begin(noter, &strategy->chooser)).outcome != SIMULATED_PASS;
        more = strategy->end(strategy);
    }
    if (failed && failing)
        plan_copy(failing, plan_noter_plan(noter));
    plan_noter_free(noter);
    return failed ? schedules : 0;
}
