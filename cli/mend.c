#include "cli/mend.h"

#include "cli/detail.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/workspace.h"
#include "common/clock.h"
#include "common/input_file.h"
#include "common/memory.h"
#include "report/shell.h"
#include "report/summary.h"
#include "schedules/archive.h"
#include "schedules/flip.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The budget. Time is a fixed part, for small programs, plus a multiple of one replay. */
    REPLAY_LIMIT = 100,
    BASE_SECONDS = 60,
    TIME_FACTOR = 10,
    /* Each flip takes a diagnosis and an attempt. */
    DEPTH_LIMIT = REPLAY_LIMIT / 2,
};

/* How many turns before the divergence to diagnose. Tracing is slow, and the cause is usually near. */
static const uint64_t windows[] = {32, 2048};

/* A schedule that diverges, and where. */
struct position {
    const char *path;
    struct divergence divergence;
    uint64_t turn;
    unsigned depth;
};

struct search {
    const struct replay_request *request;
    struct mending *mending;
    struct error *error;
    bool has_failed;
    char *folder;
    int64_t deadline;
    /* The flips that lead to the position in hand, and in the end to `mended`. */
    struct flip flips[DEPTH_LIMIT];
    unsigned flip_count;
    char *mended;
    bool has_element_race;
};

static bool is_spent(const struct search *search)
{
    return search->mending->replays >= REPLAY_LIMIT || clock_nanos(CLOCK_MONOTONIC) >= search->deadline;
}

static bool is_over(const struct search *search)
{
    return search->mended || search->has_failed || is_spent(search);
}

/* Returns false if there is no verdict. A flip can derail a run in any way, so that is no error. */
static bool replay_silently(struct search *search, const char *path, struct mending_request mending,
                            struct verdict *verdict)
{
    struct replay_request request = *search->request;
    char *progress = memory_format("looking for a data race: replay %u", ++search->mending->replays);

    say_progress(progress);
    free(progress);
    request.path = path;
    request.capture = true;
    request.timeline = NULL;
    request.mending = mending;
    request.deadline = search->deadline;

    bool obtained = verdict_obtain(&request, verdict, search->error);
    search->has_failed = signals_interruption();
    return obtained;
}

static void note_field(struct search *search, const struct flat_site *flat)
{
    struct string_list *fields = &search->mending->fields;
    struct site site = flat_site_get(flat);
    char *pattern = class_name_to_dotted(memory_format("%s.%s", site.owner, site.member));
    size_t known = 0;

    while (known < fields->count && strcmp(fields->items[known], pattern) != 0)
        known++;
    if (!*site.member)
        search->has_element_race = true;
    else if (known == fields->count)
        string_list_add(fields, pattern);
    free(pattern);
}

/* The caller frees the result, which may be NULL. */
static struct diagnosis *diagnose(struct search *search, const struct position *position, uint64_t first_turn)
{
    struct mending_request request = {
        .diagnoses = true, .first_turn = first_turn, .last_turn = position->turn};
    struct diagnosis *diagnosis = NULL;
    struct verdict verdict;

    if (replay_silently(search, position->path, request, &verdict)) {
        diagnosis = verdict.diagnosis;
        verdict.diagnosis = NULL;
    }
    verdict_free(&verdict);
    for (size_t i = 0; diagnosis && i < diagnosis->field_count && i < MENDING_FIELDS; i++)
        note_field(search, &diagnosis->fields[i]);
    return diagnosis;
}

/* A flip moves other threads' events across a thread's own, so its own count is the better guide. */
static bool is_further(struct divergence now, struct divergence before)
{
    return now.thread == before.thread ? now.thread_events > before.thread_events
                                       : now.all_events > before.all_events;
}

static void search_from(struct search *search, const struct position *position);

static void try_flip(struct search *search, const struct position *position, const struct flip *flip)
{
    char *path = memory_format("%s/%u.rws", search->folder, position->depth);
    enum flip_result result = flip_apply(position->path, path, flip, search->error);
    struct verdict verdict = {0};

    search->has_failed = result == FLIP_FAILED;
    search->flips[position->depth] = *flip;
    search->flip_count = position->depth + 1;
    if (result == FLIP_WRITTEN && replay_silently(search, path, (struct mending_request){0}, &verdict)) {
        if (verdict.outcome != OUTCOME_DIVERGED)
            search->mended = memory_string(path);
        else if (verdict.divergence.may_be_race && is_further(verdict.divergence, position->divergence))
            search_from(search,
                        &(struct position){path, verdict.divergence, verdict.switches, position->depth + 1});
    }
    verdict_free(&verdict);
    free(path);
}

static bool is_same_moment(struct moment a, struct moment b)
{
    return a.turn == b.turn && a.events == b.events && a.repeats == b.repeats;
}

static bool has_same_sites(const struct flip *a, const struct flip *b)
{
    return a->deferred_site.hash == b->deferred_site.hash && a->awaited_site.hash == b->awaited_site.hash;
}

static size_t flips_in(const struct diagnosis *diagnosis)
{
    return diagnosis && diagnosis->flip_count <= MENDING_FLIPS ? diagnosis->flip_count : 0;
}

static bool is_among(const struct flip *flip, const struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < flips_in(diagnosis); i++) {
        const struct flip *other = &diagnosis->flips[i];
        if (has_same_sites(flip, other) && flip->is_long == other->is_long &&
            is_same_moment(flip->deferred, other->deferred) && is_same_moment(flip->awaited, other->awaited))
            return true;
    }
    return false;
}

/* If the last flip only took a loop round once more, a long wait may save many more of them. */
static bool is_urgent(const struct search *search, const struct position *position, const struct flip *flip)
{
    return flip->is_long && position->depth > 0 && has_same_sites(flip, &search->flips[position->depth - 1]);
}

static void try_flips(struct search *search, const struct position *position,
                      const struct diagnosis *diagnosis, const struct diagnosis *tried, bool urgent)
{
    for (size_t i = 0; i < flips_in(diagnosis) && !is_over(search); i++) {
        const struct flip *flip = &diagnosis->flips[i];
        if (is_urgent(search, position, flip) == urgent && !is_among(flip, tried))
            try_flip(search, position, flip);
    }
}

static void search_from(struct search *search, const struct position *position)
{
    struct diagnosis *tried = NULL;

    for (size_t i = 0; i < COUNT_OF(windows) && position->depth < DEPTH_LIMIT && !is_over(search); i++) {
        uint64_t first_turn = position->turn > windows[i] ? position->turn - windows[i] : 0;
        struct diagnosis *diagnosis = diagnose(search, position, first_turn);

        try_flips(search, position, diagnosis, tried, true);
        try_flips(search, position, diagnosis, tried, false);
        free(tried);
        tried = diagnosis;
        if (first_turn == 0)
            break;
    }
    free(tried);
}

/* The report */

static void add_line(struct mending *mending, char *line)
{
    char *longer = memory_format("%s%s\n", mending->report ? mending->report : "", line);

    free(mending->report);
    free(line);
    mending->report = longer;
}

static char *describe_site(const struct flat_site *flat)
{
    struct site site = flat_site_get(flat);

    return site_describe(&site);
}

static bool repeats_earlier(const struct search *search, const struct flip *flip)
{
    for (const struct flip *earlier = search->flips; earlier < flip; earlier++)
        if (has_same_sites(earlier, flip))
            return true;
    return false;
}

static void report_flips(struct search *search)
{
    struct mending *mending = search->mending;

    mending->flips = search->flip_count;
    add_line(mending,
             memory_format("mended %u data race%s that the recording left unordered, in %u more replays:",
                           mending->flips, summary_plural(mending->flips), mending->replays));
    for (const struct flip *flip = search->flips; flip < search->flips + search->flip_count; flip++) {
        if (repeats_earlier(search, flip))
            continue;
        char *first = describe_site(&flip->awaited_site);
        char *second = describe_site(&flip->deferred_site);

        add_line(mending, memory_format("  %s\n    comes before %s", first, second));
        free(first);
        free(second);
    }
}

static void report_failure(struct search *search)
{
    struct mending *mending = search->mending;
    struct string_list words = {0};

    if (!mending->fields.count && !search->has_element_race)
        return;
    add_line(mending,
             memory_format("a data race may be the cause, but %u more replay%s found no order that fits%s",
                           mending->replays, summary_plural(mending->replays),
                           is_spent(search) ? " within the budget" : ""));
    for (size_t i = 0; i < mending->fields.count; i++) {
        string_list_add(&words, "--fields");
        string_list_add(&words, mending->fields.items[i]);
    }
    if (words.count) {
        char *options = shell_join(&words);
        add_line(mending, memory_format("to order the racing fields, record again with %s", options));
        free(options);
    }
    if (search->has_element_race)
        add_line(mending, memory_string("elements of an array race, which --fields cannot order"));
    string_list_free(&words);
}

/* The new file takes the place of the one that a link points to, and its permissions. */
static bool replace_file(const char *mended, const char *name, struct error *error)
{
    char *path = realpath(name, NULL);
    struct stat file;
    bool replaced;

    if (!path || stat(path, &file) != 0 || access(path, W_OK) != 0)
        replaced = error_set(error, "%s: %s", name, strerror(errno));
    else if (!S_ISREG(file.st_mode))
        replaced = error_set(error, "%s is not a regular file", name);
    else if ((replaced = flip_apply(mended, path, NULL, error) == FLIP_WRITTEN))
        chmod(path, file.st_mode & ACCESSPERMS);
    free(path);
    return replaced;
}

static bool carry_over(struct archive_reader *old, const char *entry, const char *name, struct error *error)
{
    if (!archive_has_entry(old, entry))
        return true;
    size_t size = 0;
    char *bytes = archive_read_entry(old, entry, INPUT_FILE_LIMIT, &size, error);
    bool ok = bytes && archive_amend(name, entry, bytes, size, error);

    free(bytes);
    return ok;
}

/* What --trace measured in the recorded run cannot be had again. A replay's timeline can, and is now stale.
 */
static bool replace_keeping_trace(const char *mended, const char *name, struct error *error)
{
    struct archive_reader *old = archive_open(name, error);
    bool is_detailed = false;
    bool ok = old && detail_is_stored(name, &is_detailed, error) && replace_file(mended, name, error) &&
              carry_over(old, ARCHIVE_TIMINGS, name, error) &&
              (is_detailed || carry_over(old, ARCHIVE_TIMELINE, name, error));

    archive_close(old);
    return ok;
}

static void keep(struct search *search, const char *name)
{
    struct error error;

    if (replace_keeping_trace(search->mended, name, &error))
        add_line(search->mending,
                 memory_format("saved that order in %s, so the next replay needs no search", name));
    else
        add_line(
            search->mending,
            memory_format("cannot save that order, so the next replay will search again: %s", error.message));
}

/* Replays the mended schedule for the user to see, from where the first replay's output stopped. */
static bool conclude(struct search *search, const char *keep_as, struct verdict *verdict)
{
    struct replay_request request = *search->request;

    request.path = search->mended;
    request.mending.outputs_shown = verdict->outputs;
    verdict_free(verdict);
    if (!verdict_obtain(&request, verdict, search->error))
        return false;
    if (verdict->outcome == OUTCOME_DIVERGED) {
        report_failure(search);
        return true;
    }
    report_flips(search);
    if (keep_as)
        keep(search, keep_as);
    return true;
}

bool mend(const struct replay_request *request, const char *keep_as, int64_t nanos, struct verdict *verdict,
          struct mending *mending, struct error *error)
{
    struct search *search = memory_new(1, sizeof *search);
    int64_t recorded = (int64_t)request->manifest->milliseconds * NANOS_PER_MILLI;
    int64_t budget = BASE_SECONDS * NANOS_PER_SECOND + TIME_FACTOR * (nanos > recorded ? nanos : recorded);

    *mending = (struct mending){0};
    search->request = request;
    search->mending = mending;
    search->error = error;
    search->deadline = clock_nanos(CLOCK_MONOTONIC) + budget;
    search->folder = workspace_create(error);

    bool ok = search->folder != NULL;
    if (ok) {
        search_from(search, &(struct position){request->path, verdict->divergence, verdict->switches, 0});
        say_progress("");
        ok = !search->has_failed && (!search->mended || conclude(search, keep_as, verdict));
        if (ok && !search->mended)
            report_failure(search);
        workspace_remove(search->folder);
    }
    free(search->mended);
    free(search);
    return ok;
}

void mending_free(struct mending *mending)
{
    free(mending->report);
    string_list_free(&mending->fields);
}
