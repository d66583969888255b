#include "rewriter/log_lines.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/stack_effect.h"

#include <ctype.h>

/* The ends of the names of classes whose every method is for logging. */
static const char *const LOGGERS[] = {
    "Logger",     "/Log",       "LoggerFactory",       "LogFactory",
    "LogBuilder", "LogManager", "LoggingEventBuilder", "java/io/PrintStream"};

/* The first words of the names of other methods that are. */
static const char *const VERBS[] = {"log",   "debug", "trace",   "info",   "warn",
                                    "error", "print", "println", "printf", "dumpStack"};

/* These begin like that, and are not. */
static const char *const LOOK_ALIKES[] = {"logIn", "logOut", "logOn", "logOff"};

static bool names_logger(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(LOGGERS); i++) {
        size_t size = strlen(LOGGERS[i]);

        if (length >= size && memcmp(name + length - size, LOGGERS[i], size) == 0)
            return true;
    }
    return false;
}

bool log_lines_is_logger(const char *descriptor)
{
    return *descriptor == 'L' && names_logger(descriptor, strlen(descriptor) - 1);
}

static bool starts_with_word(const char *name, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*name == *words[i] && name_starts_with(name, words[i]) &&
            !islower((unsigned char)name[strlen(words[i])]))
            return true;
    return false;
}

static bool starts_with_verb(const char *name)
{
    return starts_with_word(name, VERBS, COUNT_OF(VERBS)) &&
           !starts_with_word(name, LOOK_ALIKES, COUNT_OF(LOOK_ALIKES));
}

static bool is_call(const struct code *code, uint32_t index, struct member_ref *callee)
{
    const struct instruction *instruction = &code->instructions[index];

    if (instruction->opcode < OP_INVOKEVIRTUAL || instruction->opcode > OP_INVOKEINTERFACE)
        return false;
    *callee = pool_method(code->pool, instruction->operand);
    return *callee->name != '<';
}

static bool calls_logger(const struct code *code, uint32_t index)
{
    struct member_ref callee;

    return is_call(code, index, &callee) &&
           (starts_with_verb(callee.name) || names_logger(callee.owner, strlen(callee.owner)));
}

static bool gets_logger(const struct code *code, uint32_t index)
{
    struct member_ref callee;

    return is_call(code, index, &callee) && name_starts_with(callee.name, "getLog");
}

static bool ends_by_logging(const struct code *code, struct log_line statement)
{
    uint8_t opcode = code->instructions[statement.last].opcode;
    bool has_more = statement.last > statement.first;

    if (opcode == OP_POP)
        return has_more && calls_logger(code, statement.last - 1);
    if (opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD || opcode == OP_ASTORE ||
        (opcode >= OP_ASTORE_0 && opcode <= OP_ASTORE_3))
        return has_more && gets_logger(code, statement.last - 1);
    return calls_logger(code, statement.last);
}

static bool leaves_method_or_branches_far(uint8_t opcode)
{
    return (opcode >= OP_JSR && opcode <= OP_RETURN) || opcode == OP_ATHROW || opcode == OP_JSR_W;
}

static bool has_one_exit(const struct code *code, struct log_line statement)
{
    for (uint32_t i = statement.first; i < statement.last; i++) {
        uint8_t opcode = code->instructions[i].opcode;
        uint32_t target = opcode_is_branch(opcode) ? code_branch_target(code, i) : statement.last;

        if (leaves_method_or_branches_far(opcode) || opcode == OP_MONITORENTER || opcode == OP_MONITOREXIT ||
            target <= i || target > statement.last)
            return false;
    }
    return true;
}

/* What a forward branch, or an exception, brings to an instruction. */
struct arrival {
    bool is_known;
    uint32_t depth;
    /* The first instruction that branches there. */
    uint32_t source;
};

static struct arrival *handler_arrivals(const struct code *code)
{
    struct arrival *arrivals = arena_new(code->arena, code->count, sizeof *arrivals);

    for (const struct exception_range *range = code->ranges; range < code->ranges + code->range_count;
         range++)
        arrivals[range->handler] = (struct arrival){true, 1, range->handler};
    return arrivals;
}

/* Returns the first instruction of each statement, and how many there are. */
static uint32_t *find_statements(const struct code *code, uint32_t *count)
{
    struct arrival *arrivals = handler_arrivals(code);
    uint32_t *starts = arena_take(code->arena, code->count * sizeof *starts);
    /* Up to here, some branch of a conditional expression is carrying a value. */
    uint32_t carried_to = 0;
    uint32_t depth = 0;

    *count = 0;
    for (uint32_t i = 0; i < code->count; i++) {
        uint8_t opcode = code->instructions[i].opcode;
        struct stack_effect effect = stack_effect_of(code, i);

        if (i == 0 || (!depth && i > carried_to))
            starts[(*count)++] = i;
        else if (arrivals[i].is_known)
            while (starts[*count - 1] > arrivals[i].source)
                --*count;
        if (arrivals[i].is_known)
            depth = arrivals[i].depth;
        depth = (depth > effect.pops ? depth - effect.pops : 0) + effect.pushes;

        uint32_t target = opcode_is_branch(opcode) ? code_branch_target(code, i) : 0;
        if (target > i && !arrivals[target].is_known)
            arrivals[target] = (struct arrival){true, depth, i};
        if (depth && target > carried_to)
            carried_to = target;
        if (opcode == OP_GOTO || opcode == OP_GOTO_W || leaves_method_or_branches_far(opcode))
            depth = 0;
    }
    return starts;
}

static uint32_t through_goto(const struct code *code, uint32_t index)
{
    return index < code->count && code->instructions[index].opcode == OP_GOTO
               ? code_branch_target(code, index)
               : index;
}

/* The log lines that follow the statement end at `run_end`. A compiler may jump past a goto there. */
static bool skips_only_logging(const struct code *code, struct log_line statement, uint32_t run_end)
{
    if (!opcode_is_conditional(code->instructions[statement.last].opcode) || run_end == statement.last + 1)
        return false;
    uint32_t target = code_branch_target(code, statement.last);

    return (target > statement.last && target <= run_end) || target == through_goto(code, run_end);
}

static bool mentions_logger(const struct code *code)
{
    for (uint32_t i = 0; code->has_invoke && i < code->count; i++)
        if (calls_logger(code, i) || gets_logger(code, i))
            return true;
    return false;
}

struct log_lines log_lines_find(const struct code *code)
{
    if (!mentions_logger(code))
        return (struct log_lines){0};

    uint32_t count;
    const uint32_t *starts = find_statements(code, &count);
    struct log_lines lines = {(struct log_line *)arena_take(code->arena, count * sizeof *lines.items) + count,
                              0};
    uint32_t end = code->count;
    uint32_t run_end = end;

    /* Backwards, since a condition is judged by what follows it. */
    while (count--) {
        struct log_line statement = {starts[count], end - 1};

        if ((ends_by_logging(code, statement) || skips_only_logging(code, statement, run_end)) &&
            has_one_exit(code, statement)) {
            *--lines.items = statement;
            lines.count++;
        } else {
            run_end = statement.first;
        }
        end = statement.first;
    }
    return lines;
}
