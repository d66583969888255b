#include "rewriter/rules.h"

#include "common/names.h"

static bool glob_matches(const char *glob, const char *text)
{
    for (; *glob != '*'; glob++, text++) {
        if (*glob != *text)
            return false;
        if (!*glob)
            return true;
    }
    if (!glob[1])
        return true;
    for (; !glob_matches(glob + 1, text); text++)
        if (!*text)
            return false;
    return true;
}

bool rules_is_tool(const char *class_name)
{
    const char *const *glob = rewrite_tools;

    while (*glob && !glob_matches(*glob, class_name))
        glob++;
    return *glob != NULL;
}

static bool names_field(enum rule_action action)
{
    return action >= RULE_ORDER_FIELD && action <= RULE_WATCH_FIELD;
}

static bool names_call(enum rule_action action)
{
    return action >= RULE_CALL_RESULT;
}

static bool names_method(enum rule_action action)
{
    return action < RULE_ORDER_FIELD || action == RULE_SKIP_PLAIN;
}

static struct rule_set empty_set(size_t room, struct arena *arena)
{
    return (struct rule_set){arena_take(arena, room * sizeof(struct rule *)), 0};
}

static struct class_rules sort_rules(const struct rule *table, size_t count, const char *class_name,
                                     bool is_jdk, unsigned conditions, struct arena *arena)
{
    struct class_rules rules = {empty_set(count, arena), empty_set(count, arena), empty_set(count, arena)};

    for (const struct rule *row = table; row < table + count; row++) {
        if (row->when & ~conditions)
            continue;
        if (names_method(row->action) && (is_jdk || row->in_all_classes) &&
            glob_matches(row->class_glob, class_name))
            rules.methods.rows[rules.methods.count++] = row;
        if (names_field(row->action))
            rules.fields.rows[rules.fields.count++] = row;
        if (names_call(row->action))
            rules.calls.rows[rules.calls.count++] = row;
    }
    return rules;
}

struct class_rules rules_for_class(const char *class_name, bool is_jdk, unsigned conditions,
                                   struct arena *arena)
{
    return sort_rules(rewrite_rules, rewrite_rule_count, class_name, is_jdk, conditions, arena);
}

struct class_rules rules_for_capture(const char *class_name, struct arena *arena)
{
    return sort_rules(capture_rules, capture_rule_count, class_name, true, 0, arena);
}

const struct rule *rule_set_find(const struct rule_set *set, enum rule_action action, const char *class_name,
                                 const char *member, const char *descriptor)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct rule *row = set->rows[i];
        bool is_exemption = action == RULE_MUTE && row->action == RULE_KEEP;

        if ((row->action == action || is_exemption) && glob_matches(row->member_glob, member) &&
            glob_matches(row->class_glob, class_name) &&
            (!row->descriptor || name_equals(row->descriptor, descriptor)))
            return is_exemption ? NULL : row;
    }
    return NULL;
}
