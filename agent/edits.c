#include "agent/edits.h"

#include "agent/agent.h"
#include "common/memory.h"
#include "common/table.h"
#include "report/summary.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    CLASSES_SHOWN = 10
};

static const struct manifest *manifest;

/* The recorded classes, by the hash of their names and by that of their names and bytes. */
static struct table names;
static struct table versions;

static atomic_int changed_classes;
static atomic_bool changes_logic;
static atomic_bool rewords_logs;
static atomic_bool has_excused_output;
static const char *_Atomic imposed;

static uint64_t class_key(const char *name, uint64_t version)
{
    return XXH3_64bits_withSeed(name, strlen(name), version);
}

void edits_load(const struct manifest *recorded)
{
    manifest = recorded;
    for (size_t i = 0; i < manifest->class_count; i++) {
        struct manifest_class *row = &manifest->classes[i];

        table_put(&names, class_key(row->name, 0), row);
        table_put(&versions, class_key(row->name, row->hash), row);
    }
}

static char *count_lines(char *text, uint32_t count, const char *how)
{
    if (!count)
        return text;
    char *longer = memory_format("%s%u log line%s %s, ", text, count, summary_plural(count), how);

    free(text);
    return longer;
}

static void remark_on(const char *name, const struct class_edits *edits)
{
    char *dotted = class_name_to_dotted(memory_string(name));
    char *lines = count_lines(memory_string(""), edits->added_count, "added");

    lines =
        count_lines(count_lines(lines, edits->reworded_count, "reworded"), edits->removed_count, "removed");
    agent_remark("class %s has changed since the schedule was made: %s%s", dotted, lines,
                 !edits->added        ? "reweave cannot tell how"
                 : edits->keeps_logic ? "the same logic"
                                      : "other logic");
    free(lines);
    free(dotted);
}

struct class_edits edits_find(const char *name, uint64_t hash, struct span bytes, struct arena *arena)
{
    const struct manifest_class *earlier = table_get(&names, class_key(name, 0));

    if (!earlier || table_get(&versions, class_key(name, hash)))
        return (struct class_edits){0};

    struct class_edits edits = outline_compare(earlier->outline, bytes, arena);
    int rank = changed_classes++;
    bool is_first_in_logic = !edits.keeps_logic && !atomic_exchange(&changes_logic, true);

    if (edits.reworded_count)
        rewords_logs = true;
    if (rank < CLASSES_SHOWN || is_first_in_logic)
        remark_on(name, &edits);
    else if (rank == CLASSES_SHOWN)
        agent_remark("more classes have changed");
    return edits;
}

bool edits_know_class(const char *name)
{
    return table_get(&names, class_key(name, 0));
}

bool edits_exist(void)
{
    return changed_classes;
}

bool edits_change_logic(void)
{
    return changes_logic;
}

/* An exception or a standstill speaks for itself. Other runs have only their output to tell them apart. */
static bool is_known_by_output(void)
{
    if (manifest->outcome == OUTCOME_PASS)
        return changes_logic || !rewords_logs;
    return manifest->outcome == OUTCOME_EXIT && changes_logic;
}

bool edits_excuse_output(void)
{
    if (!changed_classes || is_known_by_output())
        return false;
    if (!atomic_exchange(&has_excused_output, true))
        agent_remark("the program's output differs from the schedule's, beyond what new log lines print");
    return true;
}

bool edits_doubt_exception(const char *description)
{
    for (size_t i = 0; changes_logic && i < manifest->exception_count; i++)
        if (strcmp(manifest->exceptions[i].description, description) == 0)
            return false;
    return changes_logic;
}

void edits_note_imposed(const char *what)
{
    imposed = what;
}

const char *edits_doubt_failure(void)
{
    return changes_logic && manifest->outcome != OUTCOME_PASS ? imposed : NULL;
}
