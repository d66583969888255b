#include "locks/profile.h"

#include "common/clock.h"
#include "common/memory.h"
#include "report/step_listing.h"
#include "report/summary.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    ROWS_SHOWN = 10,
    SITES_SHOWN = 3,
    CYCLES_SHOWN = 4,
    NUMBER_WIDTH = 11,
};

static bool has_real_times(const struct lock_profile *profile)
{
    return timeline_source(profile->reader) != TIMELINE_FROM_REPLAY;
}

static char *name_of(const struct lock_row *row)
{
    char *first = timeline_object_text(row->lock);

    if (!row->is_many)
        return first;
    char *name = memory_format("%s and further ones", first);
    free(first);
    return name;
}

static char *site_text(const struct timeline_place *place, const struct timeline_place *called)
{
    if (!place)
        return memory_string("an unknown place");
    char *line = timeline_place_text(place);
    char *call = called ? timeline_call_text(called, (struct timeline_object){0}) : NULL;
    char *text = memory_format("%s %s%s%s", line, place->method_name, call ? ", in " : "", call ? call : "");

    free(call);
    free(line);
    return text;
}

static void print_counts(const struct terminal *terminal, enum style style,
                         const struct lock_profile *profile, const struct lock_row *row,
                         const struct lock_counts *counts)
{
    char *contended = memory_format("%s%" PRIu64, row->is_estimated ? "~" : "", counts->contended);

    terminal_print(terminal, style, 0, "%*" PRIu64 "%*s%*" PRIu64, NUMBER_WIDTH, counts->acquisitions,
                   NUMBER_WIDTH, contended, NUMBER_WIDTH, counts->handovers);
    free(contended);
    if (has_real_times(profile))
        terminal_print(terminal, style, 0, "%*.1f", NUMBER_WIDTH,
                       (double)counts->blocked_nanos / NANOS_PER_MILLI);
}

static void print_row(const struct terminal *terminal, const struct lock_profile *profile,
                      const struct lock_row *row)
{
    const struct timeline_label *label = row->lock.label;
    char *name = name_of(row);

    print_counts(terminal, STYLE_PLAIN, profile, row, &row->counts);
    if (has_real_times(profile))
        terminal_print(terminal, STYLE_PLAIN, 0, "%*.1f", NUMBER_WIDTH,
                       (double)row->counts.held_nanos / NANOS_PER_MILLI);
    terminal_print(terminal, STYLE_NOTABLE, 0, "  %s", name);
    terminal_line(terminal, STYLE_PLAIN, label->size ? ": %s, %" PRIu32 " bytes" : ": %s", label->class_name,
                  label->size);
    for (size_t i = 0; i < row->site_count && i < SITES_SHOWN; i++) {
        char *site = site_text(row->sites[i]->place, row->sites[i]->called);
        size_t more = i + 1 == SITES_SHOWN ? row->site_count - SITES_SHOWN : 0;

        print_counts(terminal, STYLE_FAINT, profile, row, &row->sites[i]->counts);
        terminal_line(terminal, STYLE_PLAIN, more ? "%*s    %s (and %zu more)" : "%*s    %s",
                      has_real_times(profile) ? NUMBER_WIDTH : 0, "", site, more);
        free(site);
    }
    free(name);
}

static void print_use(const struct terminal *terminal, const char *verb, const struct lock_use *use)
{
    const struct timeline_frame *user = timeline_user_frame(use->stack);
    const struct timeline_frame *called = timeline_called_frame(use->stack);
    char *lock = timeline_object_text(use->lock);
    char *site = site_text(user ? user->place : NULL, called ? called->place : NULL);

    terminal_line(terminal, STYLE_PLAIN, "      %s %s%s at %s", verb, lock,
                  use->is_shared ? " for reading" : "", site);
    free(site);
    free(lock);
}

static void print_cycles(const struct terminal *terminal, const struct lock_profile *profile)
{
    const struct lock_cycles *cycles = &profile->cycles;

    for (const struct lock_cycle *cycle = cycles->items;
         cycle < cycles->items + cycles->count && cycle < cycles->items + CYCLES_SHOWN; cycle++) {
        fputc('\n', terminal->out);
        terminal_line(terminal, STYLE_FAILURE, "A lock-order cycle: these %zu threads could deadlock",
                      cycle->length);
        for (size_t i = 0; i < cycle->length; i++) {
            char *thread = timeline_thread_text(profile->reader, cycle->nestings[i]->thread);

            terminal_line(terminal, terminal_thread_style(cycle->nestings[i]->thread), "  \"%s\"", thread);
            print_use(terminal, "locks", &cycle->nestings[i]->held);
            print_use(terminal, "then ", &cycle->nestings[i]->wanted);
            free(thread);
        }
    }
    if (cycles->count > CYCLES_SHOWN)
        terminal_line(terminal, STYLE_PLAIN, "and %zu more, which --json lists",
                      cycles->count - CYCLES_SHOWN);
    if (!cycles->count) {
        fputc('\n', terminal->out);
        terminal_line(terminal, STYLE_PLAIN,
                      "No lock-order cycle was found among the locks that were taken.");
    }
    if (cycles->is_incomplete)
        terminal_line(terminal, STYLE_PLAIN,
                      "The search for cycles stopped at its limit, so it may have missed some.");
}

void lock_profile_print(const struct terminal *terminal, const struct lock_profile *profile)
{
    size_t shown = 0;
    bool is_estimated = false;

    while (shown < profile->row_count && shown < ROWS_SHOWN && lock_row_matters(profile->rows[shown]))
        is_estimated |= profile->rows[shown++]->is_estimated;
    if (!shown && !profile->cycles.count) {
        terminal_line(terminal, STYLE_PLAIN, "The program's code took no lock.");
        return;
    }
    terminal_print(terminal, STYLE_HEADING, 0, "%*s%*s%*s", NUMBER_WIDTH, "Acquired", NUMBER_WIDTH,
                   "Contended", NUMBER_WIDTH, "Hand-overs");
    if (has_real_times(profile))
        terminal_print(terminal, STYLE_HEADING, 0, "%*s%*s", NUMBER_WIDTH, "Blocked ms", NUMBER_WIDTH,
                       "Held ms");
    terminal_line(terminal, STYLE_HEADING, "  Lock, and its sites");
    for (size_t i = 0; i < shown; i++)
        print_row(terminal, profile, profile->rows[i]);
    if (profile->row_count > shown)
        terminal_line(terminal, STYLE_FAINT, "and %zu more lock%s, which --json lists",
                      profile->row_count - shown, summary_plural(profile->row_count - shown));
    if (is_estimated)
        terminal_line(terminal, STYLE_FAINT,
                      "~ is an estimate: hand-overs of a monitor between threads that ran at the same time");
    print_cycles(terminal, profile);
}

/* JSON */

static void add_counts(struct json *json, const struct lock_profile *profile,
                       const struct lock_counts *counts)
{
    json_unsigned(json, "acquisitions", counts->acquisitions);
    json_unsigned(json, "contended", counts->contended);
    json_unsigned(json, "handovers", counts->handovers);
    if (has_real_times(profile))
        json_unsigned(json, "blocked_nanos", counts->blocked_nanos);
}

static void add_row(struct json *json, const struct lock_profile *profile, const struct lock_row *row)
{
    char *name = name_of(row);

    json_begin_object(json, NULL);
    json_string(json, "name", name);
    json_string(json, "class", row->lock.label->class_name);
    json_string(json, "field", *row->lock.label->field ? row->lock.label->field : NULL);
    json_unsigned(json, "size", row->lock.label->size);
    add_counts(json, profile, &row->counts);
    json_boolean(json, "contention_is_estimated", row->is_estimated);
    if (has_real_times(profile))
        json_unsigned(json, "held_nanos", row->counts.held_nanos);
    json_begin_array(json, "sites");
    for (size_t i = 0; i < row->site_count; i++) {
        json_begin_object(json, NULL);
        place_add_json(json, "place", row->sites[i]->place);
        place_add_json(json, "called", row->sites[i]->called);
        add_counts(json, profile, &row->sites[i]->counts);
        json_end(json);
    }
    json_end(json);
    json_end(json);
    free(name);
}

static void add_use(struct json *json, const char *key, const struct lock_use *use)
{
    char *name = timeline_object_text(use->lock);

    json_begin_object(json, key);
    json_string(json, "lock", name);
    json_boolean(json, "shared", use->is_shared);
    place_add_json(json, "place", use->stack ? timeline_user_frame(use->stack)->place : NULL);
    json_end(json);
    free(name);
}

void lock_profile_add_json(struct json *json, const struct lock_profile *profile)
{
    const struct lock_cycles *cycles = &profile->cycles;

    json_begin_array(json, "locks");
    for (size_t i = 0; i < profile->row_count; i++)
        add_row(json, profile, profile->rows[i]);
    json_end(json);
    json_begin_array(json, "lock_order_cycles");
    for (const struct lock_cycle *cycle = cycles->items; cycle < cycles->items + cycles->count; cycle++) {
        json_begin_array(json, NULL);
        for (size_t i = 0; i < cycle->length; i++) {
            json_begin_object(json, NULL);
            json_unsigned(json, "event", cycle->nestings[i]->event);
            json_unsigned(json, "thread", cycle->nestings[i]->thread);
            json_string(json, "thread_name",
                        timeline_thread_name(profile->reader, cycle->nestings[i]->thread));
            add_use(json, "holds", &cycle->nestings[i]->held);
            add_use(json, "takes", &cycle->nestings[i]->wanted);
            json_end(json);
        }
        json_end(json);
    }
    json_end(json);
    json_boolean(json, "lock_order_is_complete", !cycles->is_incomplete);
}
