#include "common/site.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {
    [SITE_NONE] = "none",
    [SITE_MONITOR_ENTER] = "monitor-enter",
    [SITE_MONITOR_EXIT] = "monitor-exit",
    [SITE_READ] = "read",
    [SITE_WRITE] = "write",
    [SITE_UPDATE] = "update",
    [SITE_PLAIN_READ] = "plain-read",
    [SITE_PLAIN_WRITE] = "plain-write",
    [SITE_CLASS_USE] = "class-use",
    [SITE_CLASS_INIT_BEGIN] = "class-init-begin",
    [SITE_CLASS_INIT_END] = "class-init-end",
    [SITE_THREAD_START] = "thread-start",
    [SITE_THREAD_BEGIN] = "thread-begin",
    [SITE_THREAD_END] = "thread-end",
    [SITE_THREAD_ID] = "thread-id",
    [SITE_THREAD_ALIVE] = "thread-alive",
    [SITE_THREAD_ENDED] = "thread-ended",
    [SITE_THREAD_STATE] = "thread-state",
    [SITE_THREAD_COUNT] = "thread-count",
    [SITE_INTERRUPT] = "interrupt",
    [SITE_INTERRUPT_FLAG] = "interrupt-flag",
    [SITE_SLEEP] = "sleep",
    [SITE_YIELD] = "yield",
    [SITE_WAIT] = "wait",
    [SITE_WAKE] = "wake",
    [SITE_NOTIFY] = "notify",
    [SITE_NOTIFY_ALL] = "notify-all",
    [SITE_PARK] = "park",
    [SITE_UNPARK] = "unpark",
    [SITE_NANO_TIME] = "nano-time",
    [SITE_WALL_TIME] = "wall-time",
    [SITE_WALL_NANOS] = "wall-nanos",
    [SITE_RANDOM_SEED] = "random-seed",
    [SITE_IDENTITY_HASH] = "identity-hash",
    [SITE_VALUE] = "value",
    [SITE_SECURE_RANDOM] = "secure-random",
    [SITE_PAUSE] = "pause",
    [SITE_INPUT] = "input",
    [SITE_IO] = "io",
    [SITE_OUTPUT] = "output",
    [SITE_UNCAUGHT] = "uncaught",
    [SITE_RECEIVED] = "received",
    [SITE_PAYLOAD] = "payload",
    [SITE_CHECKSUM] = "checksum",
    [SITE_SUM] = "sum",
    [SITE_STEP] = "step",
    [SITE_REFERENT] = "referent",
    [SITE_DEQUEUED] = "dequeued",
    [SITE_CHORE] = "chore",
    [SITE_OVERFLOW] = "stack-overflow",
};
_Static_assert(COUNT_OF(kind_names) == SITE_KIND_COUNT, "every kind of site needs a name");
_Static_assert((int)SITE_KIND_COUNT <= (int)SITE_FIRST_REWRITTEN, "every kind needs a built-in number");

/* 2^32 over the golden ratio, whose multiples spread evenly. */
#define HASH_MULTIPLIER UINT32_C(0x9e3779b1)

const char *site_kind_name(enum site_kind kind)
{
    return (unsigned)kind < SITE_KIND_COUNT && kind_names[kind] ? kind_names[kind] : "unknown";
}

enum site_kind site_kind_parse(const char *name)
{
    for (enum site_kind kind = 0; kind < SITE_KIND_COUNT; kind++)
        if (kind_names[kind] && strcmp(kind_names[kind], name) == 0)
            return kind;
    return SITE_NONE;
}

bool site_kind_writes(enum site_kind kind)
{
    switch (kind) {
    case SITE_READ:
    case SITE_PLAIN_READ:
    case SITE_THREAD_ALIVE:
    case SITE_THREAD_ENDED:
    case SITE_THREAD_STATE:
        return false;
    default:
        return true;
    }
}

bool site_kind_is_plain(enum site_kind kind)
{
    return kind == SITE_PLAIN_READ || kind == SITE_PLAIN_WRITE;
}

bool site_kind_is_optional(enum site_kind kind)
{
    return site_kind_is_plain(kind) || kind == SITE_CLASS_USE || kind == SITE_PAUSE || kind == SITE_INPUT ||
           kind == SITE_SECURE_RANDOM || kind == SITE_OVERFLOW;
}

struct site site_builtin(enum site_kind kind)
{
    if ((unsigned)kind >= SITE_KIND_COUNT)
        kind = SITE_NONE;

    /* A plain multiple would let different sequences of kinds add up to the same check. */
    uint32_t hash = kind * HASH_MULTIPLIER;
    hash = (hash ^ hash >> 16) * HASH_MULTIPLIER;
    return (struct site){
        .kind = kind,
        .hash = hash,
        .class_name = "",
        .method_name = "",
        .source_file = "",
        .owner = "",
        .member = "",
        .descriptor = "",
    };
}

bool class_name_is_jdk(const char *name)
{
    static const char *const packages[] = {"java", "javax", "jdk", "sun"};
    size_t length = strcspn(name, "./");

    for (size_t i = 0; name[length] && i < COUNT_OF(packages); i++)
        if (strncmp(name, packages[i], length) == 0 && !packages[i][length])
            return true;
    return false;
}

char *class_name_to_dotted(char *name)
{
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    return name;
}

/* Such as " of Account.balance", or "". */
static char *describe_target(const struct site *site)
{
    if (!*site->owner && !*site->member)
        return memory_string("");

    char *owner = class_name_to_dotted(memory_string(site->owner));
    char *text = memory_format(" of %s%s%s", owner, *owner && *site->member ? "." : "", site->member);
    free(owner);
    return text;
}

/* Such as " at Bank.audit(Bank.java:12)", in the form that IDEs turn into a link, or "". */
static char *describe_place(const struct site *site)
{
    if (!*site->class_name)
        return memory_string("");

    char *class_name = class_name_to_dotted(memory_string(site->class_name));
    const char *file = *site->source_file ? site->source_file : "Unknown Source";
    char *text = site->line
                     ? memory_format(" at %s.%s(%s:%u)", class_name, site->method_name, file, site->line)
                     : memory_format(" at %s.%s(%s)", class_name, site->method_name, file);
    free(class_name);
    return text;
}

char *site_describe(const struct site *site)
{
    char *target = describe_target(site);
    char *place = describe_place(site);
    char *text = memory_format("%s%s%s", site_kind_name(site->kind), target, place);

    free(target);
    free(place);
    return text;
}

char *class_name_to_slashed(char *name)
{
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    return name;
}
