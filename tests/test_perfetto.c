/* show --perfetto: protoc decodes the trace, whose slices and flows must be the timeline's spans and edges.
 */
#include "common/memory.h"
#include "common/table.h"
#include "schedules/spans.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/records.h"
#include "tests/support/sample_run.h"
#include "timeline/reader.h"
#include "timeline/spans.h"

enum {
    STEPS = 1500,
    ID_LIMIT = 1000,
    DEPTH_LIMIT = 8,
};

struct slice {
    uint64_t begin, end;
    const char *thread, *name;
};

/* What a reader of the trace has gathered. Slices are keyed by slice_key(), and flows by their ids. */
struct trace {
    struct track {
        char *name;
        uint64_t parent;
        struct slice *open[DEPTH_LIMIT];
        int depth;
    } tracks[ID_LIMIT];
    char *names[ID_LIMIT];
    bool has_stack[ID_LIMIT];
    struct table slices, flows;
};

/* In protoc's text, what follows "NAME: " after "SECTION {", or "". */
static const char *field(const char *packet, const char *section, const char *name)
{
    char *opening = memory_format("%s {\n", section), *key = memory_format(" %s: ", name);
    const char *start = strstr(packet, opening);
    const char *found = start ? strstr(start, key) : NULL;

    found = found ? found + strlen(key) : "";
    free(key);
    free(opening);
    return found;
}

static uint64_t number(const char *packet, const char *section, const char *name)
{
    return strtoull(field(packet, section, name), NULL, 10);
}

static uint64_t id(const char *packet, const char *section, const char *name)
{
    assert_in_range(number(packet, section, name), 0, ID_LIMIT - 1);
    return number(packet, section, name);
}

/* protoc puts a backslash before each quote and backslash, and nothing else is left to escape. */
static char *string(const char *packet, const char *section)
{
    const char *quoted = field(packet, section, "name");
    char *text = memory_new(strlen(quoted) + 1, 1);

    for (char *out = text; *++quoted != '"'; *out++ = *quoted)
        quoted += *quoted == '\\';
    return text;
}

static uint64_t slice_key(uint64_t begin, const char *name)
{
    return XXH3_64bits_withSeed(name, strlen(name), begin);
}

static void read_event(struct trace *trace, const char *packet)
{
    struct track *track = &trace->tracks[id(packet, "track_event", "track_uuid")];
    const char *type = field(packet, "track_event", "type");
    struct slice event = {number(packet, "packet", "timestamp"), 0, track->name,
                          trace->names[id(packet, "track_event", "name_iid")]};

    assert_non_null(track->name);
    if (trace->tracks[track->parent].parent)
        event.thread = trace->tracks[track->parent].name;
    if (strncmp(type, "SLICE_END", strlen("SLICE_END")) == 0) {
        assert_true(track->depth > 0);
        track->open[--track->depth]->end = event.begin;
        return;
    }
    assert_non_null(event.name);
    assert_true(!id(packet, "track_event", "callstack_iid") ||
                trace->has_stack[id(packet, "track_event", "callstack_iid")]);
    if (number(packet, "track_event", "terminating_flow_ids")) {
        struct slice *flow = table_get(&trace->flows, number(packet, "track_event", "terminating_flow_ids"));

        assert_non_null(flow);
        flow->end = event.begin;
    }
    bool begins_flow = number(packet, "track_event", "flow_ids");

    if (*type == 'I' && !begins_flow)
        return;
    struct slice *kept = memcpy(memory_new(1, sizeof event), &event, sizeof event);

    if (begins_flow) {
        assert_null(table_put(&trace->flows, number(packet, "track_event", "flow_ids"), kept));
    } else {
        assert_true(track->depth < DEPTH_LIMIT);
        assert_null(table_put(&trace->slices, slice_key(event.begin, event.name),
                              track->open[track->depth++] = kept));
    }
}

static void read_packet(struct trace *trace, const char *packet)
{
    if (strstr(packet, "event_names {\n"))
        trace->names[id(packet, "event_names", "iid")] = string(packet, "event_names");
    trace->has_stack[id(packet, "callstacks", "iid")] = true;
    if (strstr(packet, "track_descriptor {\n"))
        trace->tracks[id(packet, "track_descriptor", "uuid")] = (struct track){
            string(packet, "track_descriptor"), .parent = id(packet, "track_descriptor", "parent_uuid")};
    else
        read_event(trace, packet);
}

static struct trace *export(void **state, const char *schedule)
{
    const char *path = scratch_path(state, "run.pftrace");
    struct trace *trace = memory_new(1, sizeof *trace);
    struct process shown = PROCESS_RUN(TEST_COMMAND, "show", schedule, "--perfetto", path);

    process_assert_status(&shown, 0);
    struct process decoded =
        PROCESS_RUN("sh", "-c", "protoc --decode=Trace tests/perfetto_subset.proto <\"$0\"", path);

    process_assert_status(&decoded, 0);
    for (char *packet = decoded.out, *end; (end = strstr(packet, "\n}\n")); packet = end + 1) {
        *end = '\0';
        read_packet(trace, packet);
    }
    process_free(&decoded);
    process_free(&shown);
    return trace;
}

static void trace_free(struct trace *trace)
{
    for (int i = 0; i < ID_LIMIT; i++) {
        free(trace->tracks[i].name);
        free(trace->names[i]);
    }
    table_free(&trace->slices, free);
    table_free(&trace->flows, free);
    free(trace);
}

static struct slice *find_slice(const struct trace *trace, uint64_t begin, const char *name,
                                const char *thread)
{
    struct slice *slice = table_get(&trace->slices, slice_key(begin, name));

    assert_non_null(slice);
    assert_string_equal(slice->thread, thread);
    return slice;
}

static void assert_is_timeline(const struct trace *trace, const char *schedule)
{
    struct error error;
    struct timeline_reader *reader = timeline_open(schedule, &error);
    struct slice *begun[STEPS + 2] = {0};
    size_t spans = 0, edges = 0;

    for (const struct timeline_step *step; (step = timeline_next(reader));) {
        if (timeline_span_of(step)) {
            char *text = timeline_span_text(reader, step);

            begun[step->index] =
                find_slice(trace, step->nanos, text, timeline_thread_name(reader, step->thread));
            spans++;
            free(text);
        }
        if (step->since.index)
            assert_int_equal(begun[step->since.index]->end, step->nanos);
        if (step->after.index) {
            const struct slice *flow = table_get(&trace->flows, step->index);

            assert_non_null(flow);
            assert_string_equal(flow->thread, timeline_thread_name(reader, step->after.thread));
            assert_int_equal(flow->begin, step->after.nanos);
            assert_int_equal(flow->end, step->nanos);
            edges++;
        }
    }
    assert_true(spans > STEPS / 10 && edges > STEPS / 50);
    assert_int_equal(trace->slices.count, spans);
    assert_int_equal(trace->flows.count, edges);
    timeline_close(reader);
}

static void slices_and_flows_are_the_spans_and_edges(void **state)
{
    const char *schedule = scratch_path(state, "run.rws");

    for (uint32_t seed = 0; seed < 3; seed++) {
        sample_run_write(schedule, &(struct sample_run){seed, .workers = 2 + 3 * seed, .steps = STEPS});
        struct trace *trace = export(state, schedule);

        assert_is_timeline(trace, schedule);
        trace_free(trace);
    }
}

static void the_kernels_spans_begin_with_the_run_and_names_stay_text(void **state)
{
    static const char worker[] = "worker-1\\x1b[2J\\xff";
    const uint64_t start = UINT64_C(1) << 50;
    const char *schedule = scratch_path(state, "run.rws");
    struct span spans[] = {{SPAN_ON_CPU, 1, start, .length = 30},
                           {SPAN_FUTEX_WAIT, 1, start + 20, .length = 50},
                           {SPAN_RUN_QUEUE, 1, start + 30, .length = 5}};

    sample_run_write(schedule, &(struct sample_run){.workers = 1,
                                                    .text = "\033[2J\xff",
                                                    .spans = {spans, .count = COUNT_OF(spans)}});
    struct trace *trace = export(state, schedule);

    for (const struct span *span = spans; span < spans + COUNT_OF(spans); span++) {
        uint64_t begin = SAMPLE_STEP_NANOS + span->start - start;

        assert_int_equal(find_slice(trace, begin, span_kind_text(span->kind), worker)->end,
                         begin + span->length);
    }
    trace_free(trace);
}

static void a_file_that_cannot_be_written_is_an_error(void **state)
{
    const char *schedule = scratch_path(state, "run.rws");
    const char *const rows[][3] = {
        {"--perfetto", "/dev/full", "No space left"},
        {"--html", "/dev/full", "No space left"},
        {"--perfetto", schedule, "would overwrite"},
        {"--html", schedule, "would overwrite"},
    };

    sample_run_write(schedule, &(struct sample_run){.workers = 1});
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct process process = PROCESS_RUN(TEST_COMMAND, "show", schedule, rows[i][0], rows[i][1]);

        process_assert_status(&process, EXIT_TROUBLE);
        assert_contains(process.err, rows[i][2]);
        process_free(&process);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(slices_and_flows_are_the_spans_and_edges),
        scratch_test(the_kernels_spans_begin_with_the_run_and_names_stay_text),
        scratch_test(a_file_that_cannot_be_written_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
