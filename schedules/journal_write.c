#include "schedules/journal.h"

#include "common/memory.h"
#include "schedules/journal_layout.h"
#include "schedules/journal_space.h"
#include "schedules/limits.h"
#include "schedules/manifest_yaml.h"
#include "schedules/varint.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    /* Chunks double up to this: thousands of entries for one taking of the lock, and little waste. */
    LARGEST_CHUNK = 16 * 1024,
    ENTRY_MAX_BYTES = 3 * VARINT_MAX_BYTES + CHECK_BYTES,
    /* Longer names and messages are cut here. No name in a class file is as long. */
    NOTE_STRING_BYTES = 64 * 1024,
    /* The share of a manifest that threads, classes and exceptions may fill. The rest is for sites. */
    MANIFEST_BUDGET = LIMIT_MANIFEST_BYTES / 4 * 3,
    /* What a row takes in the manifest, beside its text. */
    ROW_BYTES = 28,
    CACHE_LINE_BYTES = 64,
};

struct stream {
    struct journal_chunk *chunk;
    uint8_t *at;
    uint8_t *end;
};

struct journal_thread {
    /* Entries are differences from the last one in their stream. */
    struct stream turns;
    uint64_t ticket;
    uint64_t turn_events;
    struct stream values;
    uint64_t value_events;
    uint64_t wide_value;

    struct journal *journal;
    struct journal_thread_block *block;
    uint32_t index;
    LIST_ENTRY(journal_thread) link;
    /* Keeps the next allocation, which may be another thread's, off the lines that this one writes. */
    char padding[CACHE_LINE_BYTES];
};

struct journal {
    struct journal_header *header;
    _Atomic bool has_problem;
    char problem[JOURNAL_REASON_BYTES];
    void (*failing)(void *context, const char *problem);
    void *context;

    /* Guards all that follows, and is taken by a thread's own entries only when they need a chunk. */
    pthread_mutex_t lock;
    struct journal_space *space;
    struct stream notes;
    LIST_HEAD(, journal_thread) live_threads;
    uint32_t thread_count;
    size_t class_count;
    size_t exception_count;
    size_t manifest_bytes;
    /* One bit for each site that has a note. */
    uint8_t *noted_sites;
    size_t noted_sites_capacity;
};

static bool is_cut_short(const struct journal *journal)
{
    return journal->header->marks & JOURNAL_CUT_SHORT;
}

/* The caller holds the lock, as it does for every static function that takes the journal. */
static void cut_short(struct journal *journal, const char *reason)
{
    struct journal_thread *thread;

    if (is_cut_short(journal))
        return;
    LIST_FOREACH(thread, &journal->live_threads, link)
    atomic_store_explicit(&thread->block->cut_progress, thread->block->state[0], memory_order_relaxed);
    snprintf(journal->header->cut_reason, sizeof journal->header->cut_reason, "%s", reason);
    journal->header->marks |= JOURNAL_CUT_SHORT;
}

static bool fail(struct journal *journal, const char *cause)
{
    if (!journal->has_problem) {
        snprintf(journal->problem, sizeof journal->problem, "the journal could not grow: %.400s", cause);
        if (journal->failing)
            journal->failing(journal->context, journal->problem);
        if (journal->header)
            cut_short(journal, journal->problem);
        journal->has_problem = true;
    }
    return false;
}

const char *journal_problem(const struct journal *journal)
{
    return journal->has_problem ? journal->problem : NULL;
}

static void *take_space(struct journal *journal, size_t size, uint64_t *offset)
{
    if (journal->has_problem)
        return NULL;

    /* The program may be about to read the errno of a call of its own. */
    int saved_errno = errno;
    struct error error;
    void *piece = journal_space_take(journal->space, size, offset, &error);
    if (!piece)
        fail(journal, error.message);
    else if (journal->header)
        atomic_store_explicit(&journal->header->size, journal_space_size(journal->space),
                              memory_order_release);
    errno = saved_errno;
    return piece;
}

static uint8_t *chunk_bytes(struct journal_chunk *chunk)
{
    return (uint8_t *)chunk + sizeof *chunk;
}

static struct stream stream_at(struct journal_chunk *chunk, size_t capacity)
{
    return (struct stream){.chunk = chunk, .at = chunk_bytes(chunk), .end = chunk_bytes(chunk) + capacity};
}

static size_t stream_room(const struct stream *stream)
{
    return (size_t)(stream->end - stream->at);
}

/* Makes the bytes up to `end` part of the stream. */
static void stream_publish(struct stream *stream, uint8_t *end)
{
    stream->at = end;
    atomic_store_explicit(&stream->chunk->length, (uint64_t)(end - chunk_bytes(stream->chunk)),
                          memory_order_release);
}

static bool add_chunk(struct journal *journal, struct stream *stream, size_t needed)
{
    size_t size = 2 * (size_t)(stream->end - (uint8_t *)stream->chunk);
    uint64_t offset;

    if (size > LARGEST_CHUNK)
        size = LARGEST_CHUNK;
    if (size < sizeof *stream->chunk + needed)
        size = sizeof *stream->chunk + needed;
    size = (size + JOURNAL_ALIGNMENT - 1) / JOURNAL_ALIGNMENT * JOURNAL_ALIGNMENT;

    struct journal_chunk *chunk = take_space(journal, size, &offset);
    if (!chunk)
        return false;
    atomic_store_explicit(&stream->chunk->next, offset, memory_order_release);
    *stream = stream_at(chunk, size - sizeof *chunk);
    return true;
}

/* A note is its type, some numbers and some strings. */
struct note {
    enum journal_note type;
    const uint64_t *numbers;
    size_t number_count;
    const char *const *strings;
    size_t string_count;
};

static size_t note_string_length(const struct note *note, size_t index)
{
    const char *text = note->strings[index];

    return text ? strnlen(text, note->type == NOTE_START ? LIMIT_MANIFEST_BYTES : NOTE_STRING_BYTES) : 0;
}

static bool add_note(struct journal *journal, const struct note *note)
{
    size_t size = (1 + note->number_count) * VARINT_MAX_BYTES;

    for (size_t i = 0; i < note->string_count; i++)
        size += note_string_length(note, i) + 1;
    if (size > stream_room(&journal->notes) && !add_chunk(journal, &journal->notes, size))
        return false;

    uint8_t *out = varint_put(journal->notes.at, note->type);
    for (size_t i = 0; i < note->number_count; i++)
        out = varint_put(out, note->numbers[i]);
    for (size_t i = 0; i < note->string_count; i++) {
        if (note->strings[i])
            out = mempcpy(out, note->strings[i], note_string_length(note, i));
        *out++ = '\0';
    }
    stream_publish(&journal->notes, out);
    return true;
}

/* Adds a note that becomes a row of the manifest. Stopping in time keeps the journal convertible. */
static bool add_row_note(struct journal *journal, const struct note *note)
{
    journal->manifest_bytes += ROW_BYTES + note_string_length(note, 0);
    if (journal->manifest_bytes > MANIFEST_BUDGET)
        return fail(journal, "the names of threads, classes and exceptions fill a schedule's manifest");
    return add_note(journal, note);
}

static bool write_start(struct journal *journal, const char *start)
{
    uint64_t offset;
    struct journal_header *header = take_space(journal, sizeof *header, &offset);

    if (!header)
        return false;
    journal->header = header;
    journal->notes = stream_at(&header->notes, 0);
    if (!add_note(journal, &(struct note){.type = NOTE_START, .strings = &start, .string_count = 1}))
        return false;
    header->version = JOURNAL_VERSION;
    /* The magic comes last, so whatever has it has a start. */
    atomic_thread_fence(memory_order_release);
    memcpy(header->magic, JOURNAL_MAGIC, sizeof header->magic);
    return true;
}

static char *format_start(const struct manifest *start, struct error *error)
{
    struct manifest manifest = *start;
    size_t length;

    manifest.cut_short = NULL;
    manifest.thread_count = manifest.site_count = manifest.class_count = manifest.exception_count = 0;
    return manifest_to_yaml(&manifest, &length, error);
}

struct journal *journal_create(const char *path, const struct manifest *start, struct error *error)
{
    char *text = format_start(start, error);
    struct journal_space *space = text ? journal_space_create(path, error) : NULL;
    struct journal *journal = NULL;

    if (space) {
        journal = memory_new(1, sizeof *journal);
        journal->space = space;
        pthread_mutex_init(&journal->lock, NULL);
    }
    if (journal && !write_start(journal, text)) {
        error_set(error, "%s", journal->problem);
        unlink(path);
        journal_close(journal);
        journal = NULL;
    }
    if (!journal)
        error_prefix(error, "cannot create %s", path);
    free(text);
    return journal;
}

void journal_set_max_size(struct journal *journal, uint64_t bytes)
{
    journal_space_set_max_size(journal->space, bytes);
}

void journal_on_failure(struct journal *journal, void (*failing)(void *context, const char *problem),
                        void *context)
{
    journal->failing = failing;
    journal->context = context;
}

bool journal_is_asked_to_stop(const struct journal *journal)
{
    return journal->header->is_asked_to_stop;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    for (struct journal_thread *thread = LIST_FIRST(&journal->live_threads), *next; thread; thread = next) {
        next = LIST_NEXT(thread, link);
        free(thread);
    }
    journal_space_close(journal->space);
    pthread_mutex_destroy(&journal->lock);
    free(journal->noted_sites);
    free(journal);
}

static struct journal_thread *add_thread(struct journal *journal, uint32_t parent, const char *name)
{
    if (journal->thread_count == LIMIT_THREADS) {
        fail(journal, "the program has started more threads than a schedule can hold");
        return NULL;
    }

    uint64_t offset;
    struct journal_thread_block *block = take_space(journal, sizeof *block, &offset);
    if (!block)
        return NULL;
    atomic_store_explicit(&block->cut_progress, is_cut_short(journal) ? 0 : PROGRESS_NOT_CUT,
                          memory_order_relaxed);

    const uint64_t numbers[] = {offset, parent};
    if (!add_row_note(journal, &(struct note){NOTE_THREAD, numbers, COUNT_OF(numbers), &name, 1}))
        return NULL;

    struct journal_thread *thread = memory_new(1, sizeof *thread);
    thread->turns = stream_at(&block->turns, sizeof block->first_turns);
    thread->values = stream_at(&block->values, sizeof block->first_values);
    thread->journal = journal;
    thread->block = block;
    thread->index = journal->thread_count++;
    LIST_INSERT_HEAD(&journal->live_threads, thread, link);
    return thread;
}

struct journal_thread *journal_add_thread(struct journal *journal, uint32_t parent, const char *name)
{
    pthread_mutex_lock(&journal->lock);
    struct journal_thread *thread = add_thread(journal, parent, name);
    pthread_mutex_unlock(&journal->lock);
    return thread;
}

uint32_t journal_thread_index(const struct journal_thread *thread)
{
    return thread->index;
}

void *journal_thread_state(struct journal_thread *thread)
{
    return (void *)thread->block->state;
}

void journal_end_thread(struct journal_thread *thread)
{
    pthread_mutex_lock(&thread->journal->lock);
    LIST_REMOVE(thread, link);
    pthread_mutex_unlock(&thread->journal->lock);
    free(thread);
}

/* Adds an entry that was put together elsewhere, because the chunk might not have had room for it. */
static __attribute__((noinline)) bool add_near_end(struct journal_thread *thread, struct stream *stream,
                                                   const uint8_t *entry, size_t size, uint64_t progress)
{
    if (size > stream_room(stream)) {
        pthread_mutex_lock(&thread->journal->lock);
        bool ok = add_chunk(thread->journal, stream, size);
        /* Nothing that the thread does after a lost entry can be replayed. */
        if (!ok && progress_events(progress) < progress_events(thread->block->cut_progress))
            thread->block->cut_progress = progress;
        pthread_mutex_unlock(&thread->journal->lock);
        if (!ok)
            return false;
    }
    stream_publish(stream, mempcpy(stream->at, entry, size));
    return true;
}

/* Where to put an entry together: in place, or near the end of a chunk in `spare`. */
static inline uint8_t *begin_entry(const struct stream *stream, uint8_t spare[ENTRY_MAX_BYTES])
{
    return stream_room(stream) >= ENTRY_MAX_BYTES ? stream->at : spare;
}

static inline bool end_entry(struct journal_thread *thread, struct stream *stream, const uint8_t *entry,
                             uint8_t *end, uint64_t progress)
{
    if (entry != stream->at)
        return add_near_end(thread, stream, entry, (size_t)(end - entry), progress);
    stream_publish(stream, end);
    return true;
}

bool journal_turn(struct journal_thread *thread, uint64_t ticket, uint64_t progress, site_id site)
{
    uint8_t spare[ENTRY_MAX_BYTES];
    uint8_t *entry = begin_entry(&thread->turns, spare);

    uint8_t *end = varint_put(entry, ticket - thread->ticket);
    end = varint_put(end, progress_events(progress) - thread->turn_events);
    end = varint_put(end, site);
    end = varint_put_check(end, progress_check(progress));
    if (!end_entry(thread, &thread->turns, entry, end, progress))
        return false;
    thread->ticket = ticket;
    thread->turn_events = progress_events(progress);
    return true;
}

/* Wide values are nearly all clock readings, each close to the last. */
static inline uint8_t *put_value(const struct journal_thread *thread, uint8_t *entry, uint64_t progress,
                                 site_id site, int64_t value, bool is_wide)
{
    uint8_t *end = varint_put(entry, progress_events(progress) - thread->value_events);
    end = varint_put(end, (uint64_t)site << 1 | (is_wide ? VALUE_IS_WIDE : 0));
    return varint_put(end, zigzag((uint64_t)value - (is_wide ? thread->wide_value : 0)));
}

bool journal_value(struct journal_thread *thread, uint64_t progress, site_id site, int64_t value)
{
    uint8_t spare[ENTRY_MAX_BYTES];
    uint8_t *entry = begin_entry(&thread->values, spare);
    bool is_wide = value != (int32_t)value;
    uint8_t *end = put_value(thread, entry, progress, site, value, is_wide);

    if (!end_entry(thread, &thread->values, entry, end, progress))
        return false;
    thread->value_events = progress_events(progress);
    if (is_wide)
        thread->wide_value = (uint64_t)value;
    return true;
}

bool journal_payload(struct journal_thread *thread, uint64_t progress, const void *bytes, size_t size)
{
    uint8_t entry[ENTRY_MAX_BYTES + LIMIT_PAYLOAD_BYTES];
    uint8_t *end =
        mempcpy(put_value(thread, entry, progress, SITE_PAYLOAD, (int64_t)size, false), bytes, size);

    if (!end_entry(thread, &thread->values, entry, end, progress))
        return false;
    thread->value_events = progress_events(progress);
    return true;
}

static bool add_site(struct journal *journal, site_id id, const struct site *site)
{
    if (id >= JOURNAL_SITE_LIMIT)
        return fail(journal, "the program has more sites than a journal can number");

    size_t byte = id / CHAR_BIT;
    uint8_t bit = (uint8_t)(1 << id % CHAR_BIT);
    journal->noted_sites = memory_grow(journal->noted_sites, &journal->noted_sites_capacity, byte + 1, 1);
    if (id < SITE_FIRST_REWRITTEN || journal->noted_sites[byte] & bit)
        return true;

    uint64_t flags =
        (site->is_static ? SITE_NOTE_STATIC : 0) | (site->is_unresolved ? SITE_NOTE_UNRESOLVED : 0);
    const uint64_t numbers[] = {id, site->kind, site->hash, site->line, flags};
    const char *const strings[] = {site->class_name, site->method_name, site->source_file,
                                   site->owner,      site->member,      site->descriptor};
    if (!add_note(journal, &(struct note){NOTE_SITE, numbers, COUNT_OF(numbers), strings, COUNT_OF(strings)}))
        return false;
    journal->noted_sites[byte] |= bit;
    return true;
}

bool journal_site(struct journal *journal, site_id id, const struct site *site)
{
    pthread_mutex_lock(&journal->lock);
    bool ok = add_site(journal, id, site);
    pthread_mutex_unlock(&journal->lock);
    return ok;
}

bool journal_class(struct journal *journal, const char *name, uint64_t hash, const char *outline)
{
    pthread_mutex_lock(&journal->lock);
    bool ok =
        journal->class_count++ < LIMIT_CLASSES
            ? add_row_note(journal, &(struct note){NOTE_CLASS, &hash, 1, (const char *[]){name, outline}, 2})
            : fail(journal, "the program has loaded more classes than a schedule can hold");
    pthread_mutex_unlock(&journal->lock);
    return ok;
}

bool journal_exception(struct journal *journal, uint32_t thread, const char *description)
{
    const uint64_t number = thread;

    pthread_mutex_lock(&journal->lock);
    bool ok = journal->exception_count++ < LIMIT_EXCEPTIONS
                  ? add_row_note(journal, &(struct note){NOTE_EXCEPTION, &number, 1, &description, 1})
                  : fail(journal, "the program has had more uncaught exceptions than a schedule can hold");
    pthread_mutex_unlock(&journal->lock);
    return ok;
}

void journal_set_milliseconds(struct journal *journal, uint64_t milliseconds)
{
    journal->header->milliseconds = milliseconds;
}

void journal_cut_short(struct journal *journal, const char *reason)
{
    pthread_mutex_lock(&journal->lock);
    cut_short(journal, reason);
    pthread_mutex_unlock(&journal->lock);
}

void journal_set_lack(struct journal *journal, enum input_kind kind)
{
    journal->header->lacks |= 1U << kind;
}

void journal_set_deadlocked(struct journal *journal)
{
    journal->header->marks |= JOURNAL_DEADLOCKED;
}

void journal_set_livelocked(struct journal *journal)
{
    journal->header->marks |= JOURNAL_LIVELOCKED;
}

void journal_set_complete(struct journal *journal)
{
    journal->header->marks |= JOURNAL_COMPLETE;
}
