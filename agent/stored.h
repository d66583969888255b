/*
 * Stored inputs: what `record --inputs` keeps, and its replay gives back.
 *
 * A hook is written once for both modes. While recording it makes the real call and then passes the
 * outcome to these functions, which log it. In a replay it makes no call, and the same functions fill in
 * the outcome. They are only for a thread whose points are events.
 */
#pragma once

#include "agent/imports.h"

#include <jni.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* Whether the run has stored inputs, and the calling thread's points are events. */
bool stored_applies(void);
bool stored_is_replay(void);

/* The result of a call that is made only while recording. */
#define IF_LIVE(call) (stored_is_replay() ? 0 : (call))

/* These return the number, or leave in the buffer the bytes, that the recorded run had. */
int64_t stored_number(int64_t actual);
void stored_bytes(void *bytes, size_t size);

/* For an address or the like, of which the callee sets the length. A NULL buffer is skipped. */
void stored_buffer(void *bytes, socklen_t *length, socklen_t capacity);

/* The same for a result that is -1 with errno set, which this sets too. */
int64_t stored_result(int64_t actual);

enum stored_flow {
    /* The result is no count of bytes. */
    FLOW_NONE,
    /* The bytes are stored. */
    FLOW_IN,
    /* Only their hash is, and the replay must have the same bytes. */
    FLOW_OUT,
    FLOW_FROM_FILE,
};

struct stored_call {
    const char *name;
    /* What the replay must call it with too: a number, and text or NULL. */
    int64_t subject;
    const char *target;
    enum stored_flow flow;
    const struct iovec *parts;
    size_t part_count;
};

/* Logs or gives back a call's result, and then does stored_check(). */
int64_t stored_call(const struct stored_call *call, int64_t actual);

/*
 * Diverges unless the recorded run made this call too, and moves its bytes. Returns the result, cut down to
 * what the parts can hold. For FLOW_FROM_FILE, `file` is what was read.
 */
int64_t stored_check(const struct stored_call *call, int64_t result, int file);

/* The hooks. Each table lies on top of those before it, and of io_hooks.c's. */
extern const struct import_table stored_file_imports, stored_name_imports, stored_socket_imports;
/* These make the descriptors that are stored: libnio's, and libnet's where java.net.Socket has natives. */
extern const struct import_table stored_channel_imports, stored_plain_socket_imports;

/* Defines a hook that calls stored_NAME if the condition holds, and otherwise the layer below. */
#define STORED_HOOK(condition, type, name, parameters, arguments)                                            \
    IMPORT_HOOK(condition, stored_##name, type, name, parameters, arguments)

/* Whether this is a replay, and the descriptor one that it only imagines. */
bool stored_is_imaginary(int file);

/* The array that a SecureRandom has just filled. */
void stored_secure_bytes(JNIEnv *env, jbyteArray array);
