/* The rules for a capture, which wants only locks and waits, and whose hooks are in another bridge. */
#include "rewriter/rules.h"

#include "common/memory.h"

#define LOCKS "java/util/concurrent/locks/"
#define CONDITION LOCKS "AbstractQueued*Synchronizer$ConditionObject"
#define READ_LOCK LOCKS "ReentrantReadWriteLock$ReadLock"

/* Rows leave out the columns that their action does not use. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct rule capture_rules[] = {
    /* The JVM calls into these at moments when an agent must not call back, as while it moves a thread. */
    {"java/lang/SyncPoint*", "*", NULL, RULE_SKIP},
    {"java/lang/*VirtualThread*", "*", NULL, RULE_SKIP},
    {"java/lang/Thread*", "*", NULL, RULE_SKIP},
    {"java/lang/Class*", "*", NULL, RULE_SKIP},
    {"java/lang/Throwable", "*", NULL, RULE_SKIP},
    {"java/lang/System$*", "*", NULL, RULE_SKIP},
    {"java/lang/Object", "*", NULL, RULE_SKIP},
    {"java/lang/ref/*", "*", NULL, RULE_SKIP},
    {"java/lang/invoke/*", "*", NULL, RULE_SKIP},
    {"jdk/*", "*", NULL, RULE_SKIP},
    {"sun/instrument/*", "*", NULL, RULE_SKIP},

    /* Their many short holds would crowd out the program's. The JVM still tells when one blocks a thread. */
    {"java/util/concurrent/ConcurrentHashMap*", "*", NULL, RULE_SKIP},
    {"java/lang/StringBuffer", "*", NULL, RULE_SKIP},
    {"java/io/ByteArray*Stream", "*", NULL, RULE_SKIP},

    /* Every exclusive lock calls this just inside a hold, also around a wait, and not when entered again. */
    {LOCKS "AbstractOwnableSynchronizer", "setExclusiveOwnerThread", NULL, RULE_ENTRY, "setOwner"},
    {READ_LOCK, "lock*", "()V", RULE_RETURN, "readLocked"},
    {READ_LOCK, "tryLock", NULL, RULE_RETURN, "readTried"},
    {READ_LOCK, "unlock", NULL, RULE_ENTRY, "readUnlocks"},

    /* The first is JDK 11's name for the second. */
    {LOCKS "AbstractQueued*Synchronizer", "fullyRelease", NULL, RULE_ENTRY, "awaits"},
    {CONDITION, "enableWait", NULL, RULE_ENTRY, "awaits"},
    {CONDITION, "signal", NULL, RULE_ENTRY, "signals"},
    {CONDITION, "signalAll", NULL, RULE_ENTRY, "signalsAll"},

    {LOCKS "LockSupport", "park", NULL, RULE_ENTRY, "parks"},
    {LOCKS "LockSupport", "park*", NULL, RULE_ENTRY, "parksTimed"},
    {LOCKS "LockSupport", "park*", NULL, RULE_RETURN, "parked"},
    {LOCKS "LockSupport", "unpark", NULL, RULE_ENTRY, "unparks"},

    /* The JVM tells of the end of a wait before the thread has its monitor back, and never of a notify. */
    {"*", "wait", "()V", RULE_CALL_RESULT, "waited"},
    {"*", "wait", "(J)V", RULE_CALL_RESULT, "waited"},
    {"*", "wait", "(JI)V", RULE_CALL_RESULT, "waited"},
    {"*", "notify", "()V", RULE_CALL_REPLACE, "notifyOne", SITE_NOTIFY},
    {"*", "notifyAll", "()V", RULE_CALL_REPLACE, "notifyEach", SITE_NOTIFY_ALL},
};

const size_t capture_rule_count = COUNT_OF(capture_rules);
