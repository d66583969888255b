/* What initialising one of the program's classes involves, and how far that has come. */
#pragma once

#include "agent/agent.h"

struct class_facts {
    /* A global reference. */
    jclass class;
    char *name;
    uint64_t location;
    /* NULL if the superclass is the JDK's. */
    struct class_facts *super;
    /* NULL if it has none. */
    jmethodID initialiser;
    /* It is initialised only once in a JVM. An enum can lose this while its first initialiser runs. */
    bool is_kept;
    bool is_enum;
    struct static_field *statics;
    size_t static_count;

    /* The JVM has initialised it. */
    bool is_initialised;
    /* The schedules, by serial_flags.epoch, in which it was last initialised and last claimed. */
    uint32_t ready_epoch;
    uint32_t owned_epoch;
    /* The last in which its initialiser was run again, and threw. */
    uint32_t failed_epoch;
    /* The last in which the race detector was told of its initialiser's end. */
    uint32_t released_epoch;
    /* The jvm_thread that is initialising it. */
    void *owner;
};

void class_facts_start(JNIEnv *env);

/* Returns NULL for a class of the JDK, or one that cannot be linked. The caller is muted. */
struct class_facts *class_facts_of(JNIEnv *env, jclass class);

/* The class or superclass that declares a static member, or NULL. An empty name means the class itself. */
struct class_facts *class_facts_declaring(struct class_facts *class, const char *member);

/* Asks the JVM, since reflection initialises classes without a guard. */
bool class_facts_is_initialised(struct class_facts *class);

/* Has the JVM initialise it. */
void class_facts_initialise(JNIEnv *env, const struct class_facts *class);

/* Puts its static fields back to what they were before its initialiser ran. */
void class_facts_reset(JNIEnv *env, const struct class_facts *class);
