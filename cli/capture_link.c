#include "cli/capture_link.h"

#include "cli/attach_socket.h"
#include "cli/launcher.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_NANOS (10 * NANOS_PER_MILLI)
/* Far beyond any pause of a JVM that still serves. */
#define PATIENCE_NANOS (60 * NANOS_PER_SECOND)

static const char *const refusals[CAPTURE_REPLIES] = {
    [CAPTURE_OTHER_VERSION] =
        "still has the agent of another version of reweave, which stays until it restarts",
    [CAPTURE_BUSY] = "is being captured already; try again when that has ended",
    [CAPTURE_CONTROLLED] =
        "is being recorded, replayed or explored by reweave, which a capture would disturb",
    [CAPTURE_UNSUPPORTED] = "is not supported: it refused the capabilities that a capture needs",
    [CAPTURE_NO_RESOURCES] = "could not spare the memory, the file or the thread for a capture",
};

static bool load_agent(const struct running_jvm *jvm, uint32_t max_events, unsigned token,
                       struct error *error)
{
    char *library = launcher_find_library(LAUNCHER_AGENT, error);
    char *options = memory_format(CAPTURE_OPTIONS, CAPTURE_VERSION, max_events, token);
    int reply = CAPTURE_ACCEPTED;
    bool is_loaded = library && attach_load_agent(jvm, library, options, &reply, error);

    free(options);
    free(library);
    if (is_loaded && reply != CAPTURE_ACCEPTED)
        return error_set(error, "the JVM %d %s", jvm->pid,
                         refusals[reply > 0 && reply < CAPTURE_REPLIES ? reply : CAPTURE_OTHER_VERSION]);
    return is_loaded;
}

static int open_memory(const struct running_jvm *jvm, unsigned token)
{
    char *pattern = running_jvm_path(jvm, "fd/*");
    char *wanted = memory_format("/memfd:" CAPTURE_MEMORY_NAME " (deleted)", token);
    glob_t found = {0};
    int file = -1;

    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && file < 0; i++) {
        char target[NAME_MAX] = "";

        if (readlink(found.gl_pathv[i], target, sizeof target - 1) > 0 && strcmp(target, wanted) == 0)
            file = open(found.gl_pathv[i], O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    }
    globfree(&found);
    free(wanted);
    free(pattern);
    return file;
}

static bool map_memory(struct capture_link *link)
{
    int seals = fcntl(link->file, F_GET_SEALS);
    struct stat status;

    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(link->file, &status) != 0 ||
        (size_t)status.st_size != capture_area_size(link->max_events) ||
        !capture_join(link->file, CAPTURE_COMMAND))
        return false;
    link->area = mmap(NULL, sizeof *link->area, PROT_READ | PROT_WRITE, MAP_SHARED, link->file, 0);
    return link->area != MAP_FAILED;
}

static bool join_patterns(char lines[CAPTURE_PATTERN_BYTES], const struct string_list *patterns,
                          struct error *error)
{
    char *text = string_list_join(patterns, "\n");
    bool fits = snprintf(lines, CAPTURE_PATTERN_BYTES, "%s", text) < CAPTURE_PATTERN_BYTES;

    free(text);
    return fits || error_set(error, "the patterns of one option may have %d bytes together",
                             CAPTURE_PATTERN_BYTES - 1);
}

bool capture_link_open(struct capture_link *link, const struct running_jvm *jvm,
                       const struct capture_request *request, struct error *error)
{
    struct capture_settings settings = {.nanos = request->nanos};
    unsigned token = (unsigned)clock_nanos(CLOCK_MONOTONIC);

    if (!join_patterns(settings.include, request->include, error) ||
        !join_patterns(settings.exclude, request->exclude, error) ||
        !join_patterns(settings.trace, request->trace, error) ||
        !load_agent(jvm, request->max_events, token, error))
        return false;
    *link = (struct capture_link){.file = open_memory(jvm, token), .max_events = request->max_events};
    if (link->file < 0 || !map_memory(link)) {
        if (link->file >= 0)
            close(link->file);
        return error_set(error,
                         "cannot share the capture's memory with the JVM %d, whose classes stay as they are",
                         jvm->pid);
    }
    link->area->settings = settings;
    link->area->is_requested = true;
    return true;
}

void capture_link_close(struct capture_link *link)
{
    munmap(link->area, sizeof *link->area);
    close(link->file);
}

const char *capture_link_await(struct capture_link *link, enum capture_phase phase)
{
    struct capture_area *area = link->area;
    int64_t last_sign = 0;

    for (int64_t silence = 0; area->phase < phase; silence += POLL_NANOS) {
        int64_t sign = area->heartbeat + area->nanos + area->phase;

        if (!capture_is_present(link->file, CAPTURE_AGENT))
            return area->phase < phase ? "the JVM ended" : NULL;
        if (sign != last_sign)
            silence = 0;
        last_sign = sign;
        if (silence > PATIENCE_NANOS)
            return "the JVM stopped answering";

        int signal = signals_next(POLL_NANOS).number;
        if (area->wants_stop && (signal == SIGINT || signal == SIGTERM))
            return "reweave was interrupted twice";
        if (signal == SIGTSTP)
            signals_suspend();
        area->wants_stop = signals_interruption() != 0;
    }
    return NULL;
}

/* Unlike the mapping, a read leaves unused pages unused. */
struct capture_area *capture_link_copy(const struct capture_link *link, struct error *error)
{
    uint32_t count = link->area->event_count;

    if (count > link->max_events)
        count = link->max_events;
    size_t size = capture_area_size(count);
    struct capture_area *copy = memory_new(1, size);

    for (ssize_t done = 0, got; (size_t)done < size; done += got) {
        if ((got = pread(link->file, (char *)copy + done, size - done, done)) <= 0) {
            error_set(error, "cannot read the capture: %s", strerror(errno));
            free(copy);
            return NULL;
        }
    }
    copy->event_count = count;
    copy->java_version[sizeof copy->java_version - 1] = '\0';
    copy->spared[sizeof copy->spared - 1] = '\0';
    copy->trouble[sizeof copy->trouble - 1] = '\0';
    return copy;
}
