#include "report/trace_files.h"

#include "common/memory.h"
#include "report/method_times.h"
#include "timeline/writer.h"

#include <stdlib.h>
#include <unistd.h>

char *trace_files_times(const char *journal)
{
    return memory_format("%s.timings", journal);
}

char *trace_files_timeline(const char *journal)
{
    return memory_format("%s.timeline", journal);
}

bool trace_files_move(const char *journal, const char *schedule, struct error *error)
{
    char *times = trace_files_times(journal);
    char *timeline = trace_files_timeline(journal);
    bool stored = (access(times, F_OK) != 0 || method_times_store(times, schedule, TIMED_RECORDING, error)) &&
                  (access(timeline, F_OK) != 0 || timeline_store(timeline, schedule, error));

    free(times);
    free(timeline);
    trace_files_remove(journal);
    return stored || error_prefix(error, "the traced calls were not stored");
}

void trace_files_remove(const char *journal)
{
    char *paths[] = {trace_files_times(journal), trace_files_timeline(journal)};

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
}
