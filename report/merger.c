#include "report/merger.h"

#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One row of one report. */
struct sighting {
    const struct named_report *report;
    const struct test_result *result;
};

/* A run of sightings. */
struct span {
    struct sighting *first, *end;
};

/* One missing shard is missing for many tests, and is worth one row. */
struct fault {
    char *text;
    const struct test_result *first_test;
    size_t tests;
};

struct merger {
    struct test_results *merged;
    struct string_list *sources;
    struct fault *faults;
    size_t fault_count, fault_capacity;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef int comparison(const void *, const void *);

static int by_test(const void *a, const void *b)
{
    const struct test_result *left = ((const struct sighting *)a)->result;
    const struct test_result *right = ((const struct sighting *)b)->result;

    return strcmp(left->class_name, right->class_name) ?: strcmp(left->name, right->name);
}

/* Searches without shards differ by their seeds. */
static int by_search(const void *a, const void *b)
{
    const struct test_results *left = &((const struct sighting *)a)->report->results;
    const struct test_results *right = &((const struct sighting *)b)->report->results;

    return COMPARE(left->shards, right->shards)
               ?: left->shards ? COMPARE(left->shard, right->shard)
                               : COMPARE(left->seed, right->seed);
}

static int by_search_and_place(const void *a, const void *b)
{
    const struct sighting *left = a, *right = b;

    return by_search(a, b) ?: COMPARE(left->report, right->report) ?: COMPARE(left->result, right->result);
}

/* Passes come last. A failure that did not replay goes with an equal one that did. */
static int by_failure(const void *a, const void *b)
{
    const struct test_result *left = ((const struct sighting *)a)->result;
    const struct test_result *right = ((const struct sighting *)b)->result;

    if (left->outcome == OUTCOME_PASS || right->outcome == OUTCOME_PASS)
        return COMPARE(left->outcome == OUTCOME_PASS, right->outcome == OUTCOME_PASS);
    return COMPARE(left->outcome == OUTCOME_ERROR, right->outcome == OUTCOME_ERROR)
               ?: strcmp(left->signature, right->signature)
               ?: *left->signature ? 0
                                   : strcmp(left->summary, right->summary);
}

static int by_failure_and_search(const void *a, const void *b)
{
    return by_failure(a, b) ?: by_search_and_place(a, b);
}

static void sort(struct span span, comparison *compare)
{
    qsort(span.first, (size_t)(span.end - span.first), sizeof *span.first, compare);
}

/* Takes the equal sightings from the front of a span that is not empty. */
static struct span take_equal(struct span *rest, comparison *compare)
{
    struct sighting *first = rest->first;

    while (rest->first < rest->end && compare(first, rest->first) == 0)
        rest->first++;
    return (struct span){first, rest->first};
}

/* Whether all the shards are there */

static void note_fault(struct merger *merger, const struct test_result *test, char *text)
{
    for (size_t i = 0; i < merger->fault_count; i++) {
        if (strcmp(merger->faults[i].text, text) == 0) {
            merger->faults[i].tests++;
            free(text);
            return;
        }
    }
    merger->faults =
        memory_grow(merger->faults, &merger->fault_capacity, merger->fault_count + 1, sizeof *merger->faults);
    merger->faults[merger->fault_count++] = (struct fault){text, test, 1};
}

/* Notes the shards between two that are there, if there are any. */
static void check_gap(struct merger *merger, const struct sighting *seen, uint64_t after, uint64_t before)
{
    uint32_t shards = seen->report->results.shards;

    if (before == after + 2)
        note_fault(merger, seen->result,
                   memory_format("shard %" PRIu64 "/%" PRIu32 " is missing", after + 1, shards));
    else if (before > after + 2)
        note_fault(merger, seen->result,
                   memory_format("shards %" PRIu64 " to %" PRIu64 " of %" PRIu32 " are missing", after + 1,
                                 before - 1, shards));
}

static char *name_search(const struct test_results *results)
{
    return results->shards ? memory_format("shard %" PRIu32 "/%" PRIu32, results->shard, results->shards)
                           : memory_format("seed %" PRIu64, results->seed);
}

/* One report may have several rows for a test. */
static void check_once(struct merger *merger, struct span search)
{
    const struct named_report *first = search.first->report, *last = search.end[-1].report;
    char *name = name_search(&first->results);

    if (first != last)
        note_fault(merger, search.first->result,
                   memory_format("%s is given twice, in %s and %s", name, first->name, last->name));
    free(name);
}

static void check_shards(struct merger *merger, struct span test)
{
    sort(test, by_search_and_place);
    const struct named_report *first = test.first->report, *last = test.end[-1].report;
    uint32_t previous = 0;

    if (first->results.shards != last->results.shards) {
        note_fault(merger, test.first->result,
                   memory_format("%s and %s disagree on the number of shards", first->name, last->name));
        return;
    }
    for (struct span rest = test; rest.first < rest.end;) {
        struct span search = take_equal(&rest, by_search);

        check_gap(merger, search.first, previous, search.first->report->results.shard);
        check_once(merger, search);
        previous = search.first->report->results.shard;
    }
    check_gap(merger, test.first, previous, (uint64_t)first->results.shards + 1);
}

static void add_fault(struct merger *merger, const struct fault *fault)
{
    const struct test_result *test = fault->first_test;
    char *summary = fault->tests == 1
                        ? memory_format("%s, for %s#%s", fault->text, test->class_name, test->name)
                        : memory_format("%s, for %s#%s and %zu more", fault->text, test->class_name,
                                        test->name, fault->tests - 1);

    test_results_add_own(merger->merged, "merge", OUTCOME_ERROR, summary);
    string_list_add(merger->sources, "");
    free(summary);
}

/* The rows */

static char *list_sources(struct span group)
{
    struct string_list lines = {0};

    for (const struct sighting *seen = group.first; seen < group.end; seen++) {
        const struct test_result *result = seen->result;
        char *search = name_search(&seen->report->results);

        if (result->outcome != OUTCOME_PASS && test_result_is_own(result))
            string_list_take(&lines, memory_format("in %s\n", seen->report->name));
        else if (result->outcome != OUTCOME_PASS)
            string_list_take(&lines, memory_format("in %s (%s)%s%s\n", seen->report->name, search,
                                                   *result->file ? ": " : "", result->file));
        free(search);
    }
    char *text = string_list_join(&lines, "");

    string_list_free(&lines);
    return text;
}

static const struct test_result *choose_example(struct span group)
{
    const struct test_result *best = group.first->result;

    for (const struct sighting *seen = group.first; seen < group.end; seen++)
        if (test_result_is_worse(seen->result->outcome, best->outcome) ||
            (best->is_skipped && !seen->result->is_skipped))
            best = seen->result;
    return best;
}

static void add_row(struct merger *merger, struct span group)
{
    const struct test_result *example = choose_example(group);
    char *sources = list_sources(group);

    *test_results_add(merger->merged) = (struct test_result){
        .class_name = memory_string(example->class_name),
        .name = memory_string(example->name),
        .outcome = example->outcome,
        .is_skipped = example->is_skipped,
        .summary = memory_string(example->summary),
        .details = memory_format("%s%s", sources, example->details),
        .file = memory_string(example->file),
        .signature = memory_string(example->signature),
    };
    string_list_take(merger->sources, sources);
}

/* The work of the shards that passed counts towards the row before, so that the totals are right. */
static void add_rows(struct merger *merger, struct span test)
{
    sort(test, by_failure_and_search);
    for (struct span rest = test; rest.first < rest.end;) {
        struct span group = take_equal(&rest, by_failure);

        if (group.first == test.first || group.first->result->outcome != OUTCOME_PASS)
            add_row(merger, group);
        struct test_result *row = &merger->merged->items[merger->merged->count - 1];

        for (const struct sighting *seen = group.first; seen < group.end; seen++) {
            row->schedules += seen->result->schedules;
            row->milliseconds += seen->result->milliseconds;
        }
    }
}

static struct span gather(const struct named_report *reports, size_t count)
{
    size_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += reports[i].results.count;
    struct sighting *first = memory_new(total + 1, sizeof *first), *end = first;

    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < reports[i].results.count; row++)
            *end++ = (struct sighting){&reports[i], &reports[i].results.items[row]};
    return (struct span){first, end};
}

void merger_merge(const struct named_report *reports, size_t count, struct test_results *merged,
                  struct string_list *sources)
{
    struct merger merger = {.merged = merged, .sources = sources};
    struct span all = gather(reports, count);

    merged->seed = count ? reports[0].results.seed : 0;
    sort(all, by_test);
    for (struct span rest = all; rest.first < rest.end;) {
        struct span test = take_equal(&rest, by_test);

        if (!test_result_is_own(test.first->result))
            check_shards(&merger, test);
        add_rows(&merger, test);
    }
    for (size_t i = 0; i < merger.fault_count; i++) {
        add_fault(&merger, &merger.faults[i]);
        free(merger.faults[i].text);
    }
    free(merger.faults);
    free(all.first);
}
