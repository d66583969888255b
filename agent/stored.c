#include "agent/stored.h"

#include "agent/mode.h"
#include "agent/outside.h"
#include "agent/sites.h"
#include "common/memory.h"
#include "common/text.h"
#include "schedules/limits.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    BYTES_SHOWN = 200
};

static size_t at_most(uint64_t size, size_t limit)
{
    return size < limit ? size : limit;
}

bool stored_applies(void)
{
    return agent.has_inputs && thread_active();
}

bool stored_is_replay(void)
{
    return agent.options.mode == AGENT_REPLAY;
}

int64_t stored_number(int64_t actual)
{
    struct jvm_thread *thread = thread_current();

    thread->point = site_point(SITE_RECEIVED);
    int64_t number = agent.mode->value(thread, thread->point, NULL, actual);
    thread->point = (struct point){0};
    return number;
}

void stored_bytes(void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += LIMIT_PAYLOAD_BYTES)
        agent.mode->payload(thread_current(), (char *)bytes + done,
                            at_most(size - done, LIMIT_PAYLOAD_BYTES));
}

void stored_buffer(void *bytes, socklen_t *length, socklen_t capacity)
{
    if (!bytes)
        return;
    *length = at_most(stored_number(*length), capacity);
    stored_bytes(bytes, *length);
}

int64_t stored_result(int64_t actual)
{
    int64_t result = stored_number(actual < 0 ? -errno : actual);

    if (result < 0)
        errno = (int)(-(uint64_t)result & INT16_MAX);
    return result < 0 ? -1 : result;
}

/* What a divergence is to say */

struct seen {
    const struct stored_call *call;
    size_t size;
    int file;
};

static char *describe_file(int file)
{
    char *link = memory_format("/proc/self/fd/%d", file);
    char path[PATH_MAX] = "";

    if (readlink(link, path, sizeof path - 1) < 0)
        strcpy(path, "a file");
    free(link);
    agent.knows_cause = true;
    return memory_format("other bytes in %s, which has changed since the recording", path);
}

static char *describe(const void *context)
{
    const struct seen *seen = context;
    const struct stored_call *call = seen->call;

    if (call->flow == FLOW_FROM_FILE)
        return describe_file(seen->file);
    if (call->flow != FLOW_OUT || !seen->size)
        return memory_format("%s(%s)", call->name, call->target ? call->target : "");

    char start[BYTES_SHOWN + 1] = "";
    size_t size = at_most(at_most(seen->size, call->parts->iov_len), BYTES_SHOWN);
    for (size_t i = 0; i < size; i++)
        start[i] = ((const char *)call->parts->iov_base)[i] ?: '.';
    char *escaped = text_escape(start);
    char *text = memory_format("%s of bytes that begin \"%s\"", call->name, escaped);
    free(escaped);
    return text;
}

int64_t stored_check(const struct stored_call *call, int64_t result, int file)
{
    int saved_errno = errno;
    uint64_t hash = XXH3_64bits_withSeed(call->name, strlen(call->name), call->subject);
    size_t count = call->flow == FLOW_NONE || result < 0 ? 0 : result;
    size_t size = 0;

    if (call->target)
        hash = XXH3_64bits_withSeed(call->target, strlen(call->target), hash);
    for (size_t i = 0; i < call->part_count && size < count; i++) {
        size_t length = at_most(count - size, call->parts[i].iov_len);

        if (call->flow != FLOW_IN)
            hash = XXH3_64bits_withSeed(call->parts[i].iov_base, length, hash);
        size += length;
    }
    /* A buffer that is smaller than the recorded count is a divergence too. */
    agent.mode->checksum(thread_current(), (int32_t)(hash + (size < count)), describe,
                         &(struct seen){call, size, file});
    for (size_t i = 0, left = size; call->flow == FLOW_IN && left; i++) {
        size_t length = at_most(left, call->parts[i].iov_len);

        stored_bytes(call->parts[i].iov_base, length);
        left -= length;
    }
    errno = saved_errno;
    return count ? (int64_t)size : result;
}

int64_t stored_call(const struct stored_call *call, int64_t actual)
{
    return stored_check(call, stored_result(actual), -1);
}

void stored_secure_bytes(JNIEnv *env, jbyteArray array)
{
    if (!stored_applies()) {
        outside_note(INPUT_SECURE_RANDOM);
        return;
    }
    jsize size = array ? (*env)->GetArrayLength(env, array) : 0;
    jbyte piece[LIMIT_PAYLOAD_BYTES];

    stored_check(&(struct stored_call){"SecureRandom", .subject = size}, 0, -1);
    for (jsize done = 0, length; done < size; done += length) {
        length = (jsize)at_most(size - done, sizeof piece);
        (*env)->GetByteArrayRegion(env, array, done, length, piece);
        stored_bytes(piece, length);
        (*env)->SetByteArrayRegion(env, array, done, length, piece);
    }
}
