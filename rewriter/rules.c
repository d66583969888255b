#include "rewriter/rules.h"

#include "common/memory.h"

#define CONCURRENT "java/util/concurrent/"
#define UNSAFE "jdk/internal/misc/Unsafe"
#define OBJECT "Ljava/lang/Object;"
#define ADDRESS OBJECT "J"
#define LOCKS CONCURRENT "locks/"
#define LOCK_ENTERED RULE_ENTRY, "lockEntered", .when = WHEN_OBSERVED
#define LOCK_RETURNED RULE_RETURN, "lockReturned", .when = WHEN_OBSERVED
#define ATOMIC CONCURRENT "atomic/"
#define REF "java/lang/ref/"
#define PRINTS RULE_SWAP_SELF, "printStream", .when = WHEN_REPLAYED
#define QUEUES RULE_SWAP_SELF, "beforeQueueing", .when = WHEN_REPLAYED
#define SYNCHRONIZER CONCURRENT "locks/AbstractQueuedSynchronizer"
#define LONG_SYNCHRONIZER CONCURRENT "locks/AbstractQueuedLongSynchronizer"
#define VAR_HANDLE "java/lang/invoke/VarHandle"

#define HTTP "jdk/internal/net/http/common/"
#define VIRTUAL "java/lang/VirtualThread"
#define POLL_DESCRIPTOR "(IIJLjava/util/function/BooleanSupplier;)V"

#define GLUE "reweave/junit/child/"
#define PLATFORM "org/junit/platform/"
#define MOCKITO "org/mockito/internal/"

const char *const rewrite_tools[] = {
    "reweave/junit/*", "junit/*",         "org/junit/*",     "org/opentest4j/*",
    "org/testng/*",    "org/mockito/*",   "net/bytebuddy/*", "org/objenesis/*",
    "org/jacoco/*",    "*$MockitoMock$*", "*$ByteBuddy$*",   NULL,
};

/* Rows leave out the columns that their action does not use. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct rule rewrite_rules[] = {
    /* What the bridge calls, and JDK 11 lacks. */
    {UNSAFE, "getReference", "(" ADDRESS ")" OBJECT, RULE_ADD_METHOD, .target = "getObject"},
    {UNSAFE, "getReferenceVolatile", "(" ADDRESS ")" OBJECT, RULE_ADD_METHOD, .target = "getObjectVolatile"},
    {UNSAFE, "putReference", "(" ADDRESS OBJECT ")V", RULE_ADD_METHOD, .target = "putObject"},
    {"java/lang/Class", "isHidden", "()Z", RULE_ADD_METHOD, "isAnonymous"},

    /* Unsafe is hooked at its callers, because the JIT replaces its methods. */
    {UNSAFE, "*", NULL, RULE_SKIP},
    {"java/lang/SyncPoint*", "*", NULL, RULE_SKIP, .in_all_classes = true},

    /* These initialisers run before the bridge exists. */
    {"java/lang/Object", "<clinit>", NULL, RULE_SKIP},
    {"java/lang/String", "<clinit>", NULL, RULE_SKIP},
    {"java/lang/System", "<clinit>", NULL, RULE_SKIP},

    /* These run before the tracer exists, or while a virtual thread and its carrier change places. */
    {"java/lang/Object", "*", NULL, RULE_NO_TRACE},
    {"java/lang/String$*", "*", NULL, RULE_NO_TRACE},
    {"java/lang/System$*", "*", NULL, RULE_NO_TRACE},
    {"java/lang/*VirtualThread*", "*", NULL, RULE_NO_TRACE},
    {"jdk/internal/vm/*", "*", NULL, RULE_NO_TRACE},

    /*
     * From JDK 25 the JVM verifies any of its own classes that an agent has changed, which slows every
     * start. These large ones need no change: their initialisers reach no point, or they run only at boot.
     */
    {"java/lang/Math", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/StrictMath", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/Float", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/Double", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/Integer", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/Long", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/Byte", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/Boolean", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/Character*", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/StringLatin1", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/StringConcatHelper", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/AbstractStringBuilder", "<clinit>", NULL, RULE_KEEP},
    {"java/lang/module/ModuleDescriptor*", "<clinit>", NULL, RULE_KEEP},
    {"java/util/Arrays", "<clinit>", NULL, RULE_KEEP},
    {"java/util/Collections", "<clinit>", NULL, RULE_KEEP},
    {"java/util/HashSet", "<clinit>", NULL, RULE_KEEP},
    {"java/util/HexFormat", "<clinit>", NULL, RULE_KEEP},
    {"java/util/Optional", "<clinit>", NULL, RULE_KEEP},
    {"java/nio/ByteBuffer", "<clinit>", NULL, RULE_KEEP},
    {"java/nio/CharBuffer", "<clinit>", NULL, RULE_KEEP},
    {"java/nio/Heap*Buffer", "<clinit>", NULL, RULE_KEEP},
    {"java/io/File", "<clinit>", NULL, RULE_KEEP},
    {"java/net/URI", "<clinit>", NULL, RULE_KEEP},
    {"jdk/internal/util/DecimalDigits", "<clinit>", NULL, RULE_KEEP},
    {"jdk/internal/util/Preconditions", "<clinit>", NULL, RULE_KEEP},
    {"sun/net/util/IPAddressUtil", "<clinit>", NULL, RULE_KEEP},
    {"jdk/internal/module/SystemModules*", "*", NULL, RULE_SKIP},
    {"jdk/internal/module/Builder", "*", NULL, RULE_SKIP},
    {"jdk/internal/module/ModuleBootstrap*", "*", NULL, RULE_SKIP},

    /*
     * Work that is done once, by whichever thread gets there first, or that depends on the collector or
     * the JIT, is muted. So is whatever shares state with such work. A muted method should not run much
     * of the program's own code, since that is then muted too.
     */
    {"*", "<clinit>", NULL, RULE_MUTE},

    /* Starting up, and loading classes and resources. */
    {"*", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", RULE_MUTE, .in_all_classes = true},
    {"*", "loadClass", "(Ljava/lang/String;Z)Ljava/lang/Class;", RULE_MUTE, .in_all_classes = true},
    {"sun/launcher/*", "*", NULL, RULE_MUTE},
    {"sun/instrument/*", "*", NULL, RULE_MUTE},
    {"java/lang/ClassLoader*", "*", NULL, RULE_MUTE},
    {"java/net/URLClassLoader*", "*", NULL, RULE_MUTE},
    {"java/security/SecureClassLoader", "*", NULL, RULE_MUTE},
    {"jdk/internal/loader/*", "*", NULL, RULE_MUTE},
    {"jdk/internal/module/*", "*", NULL, RULE_MUTE},
    {"jdk/internal/jimage/*", "*", NULL, RULE_MUTE},
    {"jdk/internal/perf/*", "*", NULL, RULE_MUTE},
    {"java/lang/Module*", "*", NULL, RULE_MUTE},
    {"java/lang/Package*", "*", NULL, RULE_MUTE},
    {"java/util/ServiceLoader$*LookupIterator", "*", NULL, RULE_MUTE},
    {"java/util/zip/ZipFile*", "tryAdvance", NULL, RULE_KEEP},
    {"java/util/zip/ZipFile*", "*", NULL, RULE_MUTE},
    {"java/util/jar/JarFile*", "*", NULL, RULE_MUTE},
    {"java/net/URL", "getURLStreamHandler", NULL, RULE_MUTE},
    {"sun/net/www/protocol/jar/*", "*", NULL, RULE_MUTE},
    {"sun/net/www/protocol/jrt/*", "*", NULL, RULE_MUTE},

    /* Linking call sites, and the caches behind method handles. */
    {"java/lang/invoke/MethodHandleNatives", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodHandles", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodHandles$Lookup*", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodType", "makeImpl", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodTypeForm", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodHandle", "asType*", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodHandle", "setAsTypeCache", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodHandle", "updateForm", NULL, RULE_MUTE},
    {"java/lang/invoke/MethodHandle", "customize", NULL, RULE_MUTE},
    {"java/lang/invoke/LambdaForm", "prepare", NULL, RULE_MUTE},
    {"java/lang/invoke/LambdaForm", "compileToBytecode", NULL, RULE_MUTE},
    {"java/lang/invoke/LambdaFormEditor", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/InvokerBytecodeGenerator", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/ClassSpecializer*", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/DirectMethodHandle", "ensureInitialized", NULL, RULE_MUTE},
    {"java/lang/invoke/DirectMethodHandle", "preparedLambdaForm", NULL, RULE_MUTE},
    {"java/lang/invoke/DirectMethodHandle", "preparedFieldLambdaForm", NULL, RULE_MUTE},
    {"java/lang/invoke/CallSite", "*", NULL, RULE_MUTE},
    {"java/lang/invoke/VarForm", "resolveMemberName", NULL, RULE_MUTE},
    {"sun/invoke/util/*", "*", NULL, RULE_MUTE},
    {"jdk/internal/util/ReferencedKey*", "*", NULL, RULE_MUTE},
    {"java/lang/ClassValue", "getFromBackup", NULL, RULE_MUTE},
    {"java/lang/ClassValue", "remove", NULL, RULE_MUTE},
    {"java/lang/ClassValue", "<init>", NULL, RULE_MUTE},
    {"java/lang/ClassValue*", "*", NULL, RULE_NO_POINTS},
    {"java/lang/invoke/*", "*", NULL, RULE_SKIP_FIELD},

    /* Reflection's caches. */
    {"java/lang/Class", "*", NULL, RULE_NO_POINTS},
    {"java/lang/reflect/*", "*", NULL, RULE_NO_POINTS},
    {"jdk/internal/reflect/Native*", "*", NULL, RULE_NO_POINTS},
    {"jdk/internal/reflect/ReflectionFactory", "*", NULL, RULE_NO_POINTS},
    {"sun/reflect/*", "*", NULL, RULE_NO_POINTS},
    {"java/lang/Class", "reflectionData", NULL, RULE_MUTE},
    {"java/lang/Class", "privateGet*", NULL, RULE_MUTE},
    {"java/lang/Class", "getEnumConstantsShared", NULL, RULE_MUTE},
    {"java/lang/Class", "enumConstantDirectory", NULL, RULE_MUTE},
    {"java/lang/Class", "annotationData", NULL, RULE_MUTE},
    {"java/lang/reflect/*", "acquire*Accessor", NULL, RULE_MUTE},
    {"java/lang/reflect/*", "declaredAnnotations", NULL, RULE_MUTE},
    {"java/lang/reflect/*", "slowVerifyAccess", NULL, RULE_MUTE},
    {"java/lang/reflect/Proxy", "getProxyConstructor", NULL, RULE_MUTE},
    {"java/lang/reflect/Proxy", "isProxyClass", NULL, RULE_MUTE},
    {"jdk/internal/reflect/MethodAccessorGenerator", "*", NULL, RULE_MUTE},
    {"sun/reflect/annotation/AnnotationParser", "*", NULL, RULE_MUTE},
    {"sun/reflect/annotation/AnnotationType", "*", NULL, RULE_MUTE},
    {"sun/reflect/generics/repository/*", "*", NULL, RULE_MUTE},
    {"java/beans/Introspector", "*", NULL, RULE_MUTE},
    {"java/beans/ThreadGroupContext", "*", NULL, RULE_MUTE},
    {"com/sun/beans/*", "*", NULL, RULE_MUTE},
    {"java/io/ObjectStreamClass", "lookup", NULL, RULE_MUTE},
    {"java/io/ObjectStreamClass", "getSerialVersionUID", NULL, RULE_MUTE},
    {"java/io/ObjectStreamClass", "getReflector", NULL, RULE_MUTE},
    {"java/io/ObjectStreamClass", "getClassDataLayout", NULL, RULE_MUTE},

    /* Locales, time zones, character sets, security providers and loggers, which all load lazily. */
    {"sun/util/locale/provider/CalendarProviderImpl", "getInstance", NULL, RULE_KEEP},
    {"sun/util/locale/*", "*", NULL, RULE_MUTE},
    {"sun/util/resources/*", "*", NULL, RULE_MUTE},
    {"sun/util/cldr/*", "*", NULL, RULE_MUTE},
    {"sun/util/calendar/ZoneInfoFile", "*", NULL, RULE_MUTE},
    {"sun/util/calendar/CalendarSystem", "*", NULL, RULE_MUTE},
    {"java/util/Locale", "*", NULL, RULE_MUTE},
    {"java/util/ResourceBundle*", "*", NULL, RULE_MUTE},
    {"java/util/Currency", "*", NULL, RULE_MUTE},
    {"java/util/TimeZone", "*", NULL, RULE_MUTE},
    {"java/util/Calendar", "setWeekCountData", NULL, RULE_MUTE},
    {"java/text/*FormatSymbols", "*", NULL, RULE_MUTE},
    {"java/text/SimpleDateFormat", "initialize", NULL, RULE_MUTE},
    {"java/time/ZoneOffset", "of*", NULL, RULE_MUTE},
    {"java/time/zone/*", "*", NULL, RULE_MUTE},
    {"java/time/format/DecimalStyle", "of", NULL, RULE_MUTE},
    {"java/time/format/DateTimeTextProvider", "*", NULL, RULE_MUTE},
    {"java/nio/charset/Charset", "lookup*", NULL, RULE_MUTE},
    {"java/nio/charset/Charset", "defaultCharset", NULL, RULE_MUTE},
    {"sun/security/jca/*", "*", NULL, RULE_MUTE},
    {"sun/security/provider/*", "*", NULL, RULE_MUTE},
    {"java/security/Provider*", "*", NULL, RULE_MUTE},
    {"java/security/Security", "*", NULL, RULE_MUTE},
    {"java/security/SecureRandom", "next", NULL, RULE_KEEP},
    {"java/security/SecureRandom", "*", NULL, RULE_MUTE},
    {"javax/crypto/JceSecurity*", "*", NULL, RULE_MUTE},
    {"java/util/logging/LogManager*", "*", NULL, RULE_MUTE},
    {"java/util/logging/Level*", "*", NULL, RULE_MUTE},
    {"jdk/internal/logger/LazyLoggers*", "*", NULL, RULE_MUTE},
    {"jdk/internal/logger/BootstrapLogger*", "*", NULL, RULE_MUTE},

    /* What the program can learn of the collector's work; see agent/references.h. */
    {REF "Reference", "reweaveTag", "J", RULE_ADD_FIELD},
    /* This fills the room after the header, since HotSpot needs Reference's own fields to lie side by side.
     */
    {REF "Reference", "reweaveGap", "I", RULE_ADD_FIELD},
    {REF "WeakReference", "reweaveHeld", OBJECT, RULE_ADD_FIELD},
    {REF "SoftReference", "reweaveHeld", OBJECT, RULE_ADD_FIELD},
    {REF "ReferenceQueue", "reweaveIsFollowed", "Z", RULE_ADD_FIELD},
    {"java/lang/Thread", "reweaveLastName", "J", RULE_ADD_FIELD},
    {REF "*Reference", "<init>", NULL, RULE_CALL_NEW, "madeReference", SITE_REFERENT},
    {REF "ReferenceQueue", "<init>", "()V", RULE_CALL_NEW, "madeQueue", SITE_NONE},
    {REF "Finalizer", "<init>", NULL, RULE_CALL_NEW, "madeFinalizer", SITE_REFERENT},
    {REF "Cleaner", "register", NULL, RULE_RETURN_ARGUMENT, "madeCleanable", SITE_REFERENT},
    {"java/util/WeakHashMap*", "<init>", NULL, RULE_NOTE_NEW},
    {REF "Finalizer", "register", NULL, RULE_NOTE_NEW},
    {REF "Finalizer", "register", NULL, RULE_KEEP},
    /* Reference.get is an intrinsic even in the interpreter, so the hook goes into an override. */
    {REF "WeakReference", "get", "()" OBJECT, RULE_ADD_METHOD, .target = "get"},
    {REF "WeakReference", "get", NULL, RULE_RETURN, "referent", SITE_REFERENT},
    {REF "SoftReference", "get", NULL, RULE_RETURN, "referent", SITE_REFERENT},
    {REF "Reference", "refersTo", NULL, RULE_RETURN_ARGUMENT, "refersTo", SITE_REFERENT},
    {REF "Reference", "enqueue", NULL, RULE_RETURN, "referenceFlag", SITE_VALUE},
    {REF "Reference", "isEnqueued", NULL, RULE_RETURN, "referenceFlag", SITE_VALUE},
    {REF "ReferenceQueue", "poll", NULL, RULE_RETURN, "dequeued", SITE_DEQUEUED},
    {REF "ReferenceQueue", "remove", NULL, RULE_ENTRY, "removing", SITE_NONE},
    {REF "ReferenceQueue", "remove", NULL, RULE_RETURN, "dequeued", SITE_DEQUEUED},
    {REF "ReferenceQueue", "remove", NULL, RULE_THROW, "removeFailed", SITE_DEQUEUED},
    {REF "Reference", "getAndClearReferencePendingList", NULL, RULE_CALL_RESULT, "collected", SITE_NONE},
    {REF "Finalizer", "runFinalizer", NULL, RULE_KEEP},
    {REF "Finalizer", "runFinalizer", NULL, RULE_NO_POINTS},
    {REF "Finalizer", "runFinalizer", NULL, RULE_ENTRY, "choreBegins", SITE_NONE},
    {REF "Finalizer", "runFinalizer", NULL, RULE_RETURN_ARGUMENT, "choreEnds", SITE_NONE},
    {"java/lang/Runtime", "runFinalization", NULL, RULE_RETURN, "finalized", SITE_THREAD_ENDED},
    {"jdk/internal/ref/PhantomCleanable", "clean", NULL, RULE_ENTRY, "choreBegins", SITE_NONE},
    {"jdk/internal/ref/PhantomCleanable", "clean", NULL, RULE_RETURN_ARGUMENT, "choreEnds", SITE_NONE},
    {"jdk/internal/ref/PhantomCleanable", "clean", NULL, RULE_THROW, "choreFails", SITE_NONE},
    {"jdk/internal/ref/PhantomCleanable", "remove", NULL, RULE_RETURN, "referenceFlag", SITE_VALUE},
    /* At the caller, since this one is synchronized. */
    {"jdk/internal/ref/CleanerImpl$*List", "remove", NULL, RULE_CALL_RESULT, "referenceFlag", SITE_VALUE,
     .passes_caller = true},

    /* What the collector clears or frees, and per-thread caches that class loading uses too. */
    {"java/lang/ref/Reference", "*", NULL, RULE_NO_POINTS},
    {"java/lang/ref/ReferenceQueue", "*", NULL, RULE_MUTE},
    {"java/lang/ref/Cleaner", "*", NULL, RULE_MUTE},
    {"java/lang/ref/Finalizer*", "*", NULL, RULE_MUTE},
    {"jdk/internal/ref/PhantomCleanable", "clean", NULL, RULE_KEEP},
    {"jdk/internal/ref/CleanerImpl$*", "performCleanup", NULL, RULE_KEEP},
    {"jdk/internal/ref/*", "*", NULL, RULE_MUTE},
    {"java/util/WeakHashMap", "expungeStaleEntries", NULL, RULE_NO_POINTS},
    {"java/nio/Bits", "*", NULL, RULE_MUTE},
    {"sun/nio/ch/Util", "*", NULL, RULE_MUTE},
    {"sun/nio/fs/NativeBuffer*", "*", NULL, RULE_MUTE},
    {"jdk/internal/misc/TerminatingThreadLocal", "*", NULL, RULE_MUTE},
    {"java/lang/ThreadLocal", "nextHashCode", NULL, RULE_MUTE},
    {"jdk/internal/vm/ThreadContainers*", "*", NULL, RULE_MUTE},
    {"jdk/jfr/*", "*", NULL, RULE_MUTE},

    /* A look-up's events would depend on which other properties this machine and its terminal set. */
    {"java/lang/System", "getProperty", NULL, RULE_MUTE},

    /* A virtual thread waits here for a socket, and is woken by a thread that is not controlled. */
    {"sun/nio/ch/Poller", "*", NULL, RULE_MUTE},
    {"sun/nio/ch/Poller", "poll", POLL_DESCRIPTOR, RULE_ENTRY_ARGUMENTS, "polling", SITE_NONE},
    {"sun/nio/ch/Poller", "poll", POLL_DESCRIPTOR, RULE_RETURN, "polled", SITE_NONE},
    {"sun/nio/ch/Poller", "pollSelector", "(IJ)V", RULE_ENTRY_ARGUMENTS, "polling", SITE_NONE},
    {"sun/nio/ch/Poller", "pollSelector", "(IJ)V", RULE_RETURN, "polled", SITE_NONE},

    /* Compiled code may throw an exception without constructing it. */
    {"java/lang/Throwable", "fillInStackTrace", NULL, RULE_MUTE},
    {"java/lang/Throwable", "getOurStackTrace", NULL, RULE_MUTE},
    {"java/lang/NullPointerException", "*", NULL, RULE_MUTE},
    {"java/lang/StackTraceElement", "*", NULL, RULE_MUTE},

    /* The test glue is muted, except on the way to the test and to the end of the JVM. */
    {GLUE "Agent", "send", NULL, RULE_ENTRY, "testMessage", SITE_NONE},
    {GLUE "Agent", "fail", NULL, RULE_ENTRY, "entered", SITE_UNCAUGHT},
    {GLUE "RunTest", "*", NULL, RULE_KEEP},
    {GLUE "Ending", "publish", NULL, RULE_MUTE},
    {GLUE "Ending", "dumpCoverage", NULL, RULE_MUTE},
    {GLUE "Ending", "*", NULL, RULE_KEEP},
    {GLUE "*", "run", NULL, RULE_KEEP},
    {GLUE "*", "*", NULL, RULE_MUTE},

    /* What tools find out by reflection and keep, and whatever depends on where their files lie. */
    {PLATFORM "launcher/core/EngineDiscoveryOrchestrator", "discover*", NULL, RULE_MUTE},
    {PLATFORM "launcher/core/LauncherConfigurationParameters*", "*", NULL, RULE_MUTE},
    {PLATFORM "commons/logging/*", "*", NULL, RULE_MUTE},
    {PLATFORM "commons/util/AnnotationUtils", "*", NULL, RULE_MUTE},
    {PLATFORM "commons/util/ReflectionUtils", "find*", NULL, RULE_MUTE},
    {PLATFORM "commons/util/ReflectionUtils", "stream*", NULL, RULE_MUTE},
    {PLATFORM "commons/util/ReflectionUtils", "getInterfaceMethodIfPossible", NULL, RULE_MUTE},
    {"org/junit/runners/model/TestClass", "<init>", NULL, RULE_MUTE},
    {"org/junit/validator/*", "*", NULL, RULE_MUTE},
    {"org/testng/internal/annotations/*", "*", NULL, RULE_MUTE},
    {"org/testng/log4testng/*", "*", NULL, RULE_MUTE},
    {MOCKITO "configuration/plugins/*", "*", NULL, RULE_MUTE},
    {MOCKITO "creation/bytebuddy/*Generator", "*", NULL, RULE_MUTE},
    {MOCKITO "creation/bytebuddy/MockMethodAdvice", "is*", NULL, RULE_MUTE},
    {MOCKITO "util/concurrent/*", "*", NULL, RULE_MUTE},
    {"org/objenesis/ObjenesisBase", "getInstantiatorOf", NULL, RULE_MUTE},
    {"org/jacoco/*", "*", NULL, RULE_MUTE},

    /* Where frameworks begin to time a test. */
    {"org/junit/internal/runners/statements/FailOnTimeout", "evaluate", NULL, RULE_ENTRY, "timeLimit",
     SITE_NONE},
    {"org/junit/jupiter/engine/extension/*TimeoutInvocation", "proceed", NULL, RULE_ENTRY, "timeLimit",
     SITE_NONE},
    {"org/junit/jupiter/api/Assertions", "assertTimeout*", NULL, RULE_ENTRY, "timeLimit", SITE_NONE},
    {"org/testng/internal/*MethodInvocationHelper", "invokeWithTimeout", NULL, RULE_ENTRY, "timeLimit",
     SITE_NONE},

    /* Ways to initialise one of the program's classes that have no guard of their own. */
    {"java/lang/Class", "forName", "(Ljava/lang/String;)Ljava/lang/Class;", RULE_ENTRY_ARGUMENTS, "forName",
     SITE_CLASS_USE},
    {"java/lang/Class", "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
     RULE_ENTRY_ARGUMENTS, "forName", SITE_CLASS_USE},
    {"java/lang/Class", "forName", NULL, RULE_ENTRY, "mayInitialise", SITE_CLASS_USE},
    {"java/lang/Class", "newInstance", NULL, RULE_ENTRY, "mayInitialise", SITE_CLASS_USE},
    {"java/lang/Class", "getEnumConstantsShared", NULL, RULE_ENTRY, "mayInitialise", SITE_CLASS_USE},
    {"java/lang/Class", "annotationData", NULL, RULE_ENTRY, "mayInitialise", SITE_CLASS_USE},
    {"java/lang/reflect/*", "acquire*Accessor", NULL, RULE_ENTRY, "mayInitialise", SITE_CLASS_USE},
    {"java/lang/invoke/MethodHandles$Lookup", "ensureInitialized", NULL, RULE_ENTRY, "mayInitialise",
     SITE_CLASS_USE},
    {"java/lang/invoke/MethodHandles$Lookup", "findStaticVarHandle", NULL, RULE_ENTRY, "mayInitialise",
     SITE_CLASS_USE},
    {"java/lang/invoke/DirectMethodHandle", "ensureInitialized", NULL, RULE_ENTRY, "mayInitialise",
     SITE_CLASS_USE},
    {"java/lang/invoke/DirectMethodHandle", "allocateInstance", NULL, RULE_ENTRY, "mayInitialise",
     SITE_CLASS_USE},
    {"java/io/ObjectStreamClass", "lookup", NULL, RULE_ENTRY, "mayInitialise", SITE_CLASS_USE},
    {"sun/misc/Unsafe", "allocateInstance", NULL, RULE_ENTRY, "mayInitialise", SITE_CLASS_USE},

    /* No event may come between such a guard and the initialisation, and JDK 17 would read this there. */
    {"java/lang/System", "security", NULL, RULE_SKIP_FIELD},

    /* Where a debugger's expression or a new log line could wait for a thread that has no turn. */
    {"java/io/PrintStream", "print*", NULL, PRINTS},
    {"java/io/PrintStream", "format", NULL, PRINTS},
    {"java/io/PrintStream", "write", NULL, PRINTS},
    {"java/io/PrintStream", "flush", NULL, PRINTS},
    {SYNCHRONIZER, "acquire", "(L" SYNCHRONIZER "$Node;IZZZJ)I", QUEUES},
    {LONG_SYNCHRONIZER, "acquire", "(L" LONG_SYNCHRONIZER "$Node;JZZZJ)I", QUEUES},
    {CONCURRENT "locks/AbstractQueued*Synchronizer", "addWaiter", NULL, QUEUES},
    {CONCURRENT "locks/StampedLock", "acquire*", NULL, QUEUES},

    /* A logging framework that only a new log line starts must leave the JVM's shutdown as it was. */
    {"java/lang/Runtime", "addShutdownHook", NULL, RULE_CALL_REPLACE, "addShutdownHook",
     .when = WHEN_REPLAYED},

    /* Seeds that muted code takes from the clock would leak out of it. */
    {"java/util/ImmutableCollections", "<clinit>", NULL, RULE_FILTER_CALLS},
    {CONCURRENT "ThreadLocalRandom", "<clinit>", NULL, RULE_FILTER_CALLS},
    {"java/util/SplittableRandom", "<clinit>", NULL, RULE_FILTER_CALLS},
    {"jdk/internal/util/random/RandomSupport", "initialSeed", NULL, RULE_FILTER_CALLS},
    {"java/util/Random", "<init>", "()V", RULE_FILTER_CALLS},
    {"java/rmi/server/UID", "<clinit>", NULL, RULE_FILTER_CALLS},
    {"sun/security/ssl/SSLSessionContextImpl", "<init>", NULL, RULE_FILTER_CALLS},
    {"java/lang/System", "nanoTime", "()J", RULE_CALL_FILTER, "fixedClock"},
    {"java/lang/System", "currentTimeMillis", "()J", RULE_CALL_FILTER, "fixedClock"},

    /* So would these origins of time. Each class takes a new one, unmuted, when the old one is far off. */
    {HTTP "TimeSource$NanoSource", "<init>", "()V", RULE_FILTER_CALLS},
    {HTTP "TimeSource", "localSource", NULL, RULE_ORDER_FIELD},
    {"sun/security/krb5/internal/KerberosTime", "<clinit>", NULL, RULE_FILTER_CALLS},
    {"java/time/Instant", "now", "()Ljava/time/Instant;", RULE_CALL_FILTER, "fixedInstant"},

    /* Values that the program could not compute itself. */
    {"java/lang/System", "nanoTime", "()J", RULE_CALL_REPLACE, "nanoTime", SITE_NANO_TIME},
    {"java/lang/System", "currentTimeMillis", "()J", RULE_CALL_REPLACE, "wallTime", SITE_WALL_TIME},
    {"jdk/internal/misc/VM", "getNanoTimeAdjustment", NULL, RULE_CALL_REPLACE, "wallNanos", SITE_WALL_NANOS},
    {"java/lang/Runtime", "freeMemory", "()J", RULE_CALL_RESULT, "value", SITE_VALUE},
    {"java/lang/Runtime", "totalMemory", "()J", RULE_CALL_RESULT, "value", SITE_VALUE},
    {"java/lang/Runtime", "maxMemory", "()J", RULE_CALL_RESULT, "value", SITE_VALUE},
    /* How it finds out depends on the kind of file, and a replay's standard input may be of another. */
    {"java/io/FileInputStream", "available", "()I", RULE_MUTE},
    {"java/io/FileInputStream", "available", "()I", RULE_RETURN, "value", SITE_VALUE},
    {"java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", RULE_CALL_REPLACE, "identityHashCode"},
    {"java/lang/Math", "random", "()D", RULE_CALL_REPLACE, "random"},
    {"java/lang/Object", "hashCode", "()I", RULE_NATIVE_BODY, "identityHashCode"},
    {"java/security/SecureRandom", "nextBytes", NULL, RULE_RETURN, "secureBytes", SITE_SECURE_RANDOM},
    {"java/security/SecureRandom", "ge*Seed", "(I)[B", RULE_RETURN, "secureSeed", SITE_SECURE_RANDOM},

    /* Reflection and method handles reach these natives, with a generated call instruction or with none. */
    {"jdk/internal/reflect/Generated*", "*", NULL, RULE_SKIP},
    {"java/lang/System", "nanoTime", "()J", RULE_NATIVE_BODY, "nanoTime"},
    {"java/lang/System", "currentTimeMillis", "()J", RULE_NATIVE_BODY, "wallTime"},
    {"java/lang/System", "identityHashCode", NULL, RULE_NATIVE_BODY, "identityHashCode"},

    /* What the JVM says of itself. */
    {"sun/management/*", "*", NULL, RULE_MUTE},
    {"com/sun/management/internal/*", "*", NULL, RULE_MUTE},
    {"java/lang/management/ManagementFactory*", "*", NULL, RULE_MUTE},
    {"sun/management/*Impl", "get*", "()J", RULE_RETURN, "value", SITE_VALUE},
    {"sun/management/*Impl", "get*", "(J)J", RULE_RETURN, "value", SITE_VALUE},
    {"sun/management/*Impl", "get*", "()I", RULE_RETURN, "value", SITE_VALUE},
    {"java/lang/management/MemoryUsage", "get*", "()J", RULE_RETURN, "value", SITE_VALUE},

    /* Muting undoes what this does to the thread's generator, which the agent has seeded already. */
    {CONCURRENT "ThreadLocalRandom", "localInit", NULL, RULE_MUTE},

    /* Counters that muted code draws from too: the draw is muted, and its result is a value. */
    {"java/util/Random", "seedUniquifier", NULL, RULE_MUTE},
    {"java/util/Random", "seedUniquifier", NULL, RULE_RETURN, "randomSeed", SITE_RANDOM_SEED},
    {"java/lang/Thread", "nextThread*", NULL, RULE_MUTE},
    {"java/lang/Thread$Thread*", "next", NULL, RULE_MUTE},
    /* At the caller, since a muted method may be synchronized, and no turn must end inside it. */
    {"java/lang/Thread", "nextThreadID", NULL, RULE_CALL_RESULT, "threadId", SITE_THREAD_ID},
    {"java/lang/Thread$ThreadIdentifiers", "next", NULL, RULE_CALL_RESULT, "threadId", SITE_THREAD_ID},
    {"java/lang/Thread", "nextThreadNum", NULL, RULE_CALL_RESULT, "value", SITE_VALUE},
    {"java/lang/Thread$ThreadNumbering", "next", NULL, RULE_CALL_RESULT, "value", SITE_VALUE},

    /* The JVM's own threads join a group, and leave it, whenever they like. */
    {"java/lang/Thread", "getAllStackTraces", NULL, RULE_MUTE},
    {"java/lang/ThreadGroup", "uncaughtException", NULL, RULE_KEEP},
    {"java/lang/ThreadGroup", "*", NULL, RULE_MUTE},
    {"java/lang/ThreadGroup", "activeCount", NULL, RULE_RETURN, "value", SITE_THREAD_COUNT},

    /* Threads, and the end of the run. */
    {"java/lang/Thread", "reweaveState", "J", RULE_ADD_FIELD},
    {"java/lang/Thread", "interrupt", "()V", RULE_ENTRY, "entered", SITE_INTERRUPT},
    {"java/lang/Thread", "dispatchUncaughtException", NULL, RULE_ENTRY, "entered", SITE_UNCAUGHT},
    {"java/lang/Shutdown", "shutdown", NULL, RULE_ENTRY, "shutdown", SITE_NONE},
    {"java/lang/Shutdown", "exit", "(I)V", RULE_CALL_REPLACE, "exit"},
    {"java/lang/Shutdown", "halt", "(I)V", RULE_CALL_REPLACE, "halt"},

    /* Virtual threads; see agent/virtual_threads.h. JDK 21.0.0 has another name for afterDone. */
    {"java/lang/Thread", "inheritScopedValueBindings", NULL, RULE_ENTRY, "starting", SITE_NONE},
    {VIRTUAL, "notifyJvmtiStart", NULL, RULE_CALL_RESULT, "begun", SITE_NONE},
    {VIRTUAL, "mount", NULL, RULE_RETURN, "mounted", SITE_NONE},
    {VIRTUAL, "unmount", NULL, RULE_ENTRY, "unmounting", SITE_NONE},
    {VIRTUAL, "afterDone", "()V", RULE_ENTRY, "ending", SITE_NONE},
    {VIRTUAL, "afterDone", "()V", RULE_RETURN, "ended", SITE_NONE},
    {VIRTUAL, "afterTerminate", "()V", RULE_ENTRY, "ending", SITE_NONE},
    {VIRTUAL, "afterTerminate", "()V", RULE_RETURN, "ended", SITE_NONE},
    {VIRTUAL, "park", NULL, RULE_ENTRY, "parking", SITE_NONE},
    {VIRTUAL, "park", NULL, RULE_RETURN, "parked", SITE_NONE},
    {VIRTUAL, "parkNanos", NULL, RULE_ENTRY, "parking", SITE_NONE},
    {VIRTUAL, "parkNanos", NULL, RULE_RETURN, "parked", SITE_NONE},
    {VIRTUAL, "tryYield", NULL, RULE_ENTRY, "yielding", SITE_NONE},
    {VIRTUAL, "tryYield", NULL, RULE_RETURN, "yielded", SITE_NONE},
    {VIRTUAL, "unpark", "()V", RULE_ENTRY, "entered", SITE_UNPARK},
    {VIRTUAL, "interrupt", NULL, RULE_ENTRY, "entered", SITE_INTERRUPT},
    {"java/lang/Object", "wait0", NULL, RULE_CALL_RESULT, "waited", SITE_NONE},
    {VIRTUAL, "getAndClearInterrupt", NULL, RULE_ENTRY, "interruptedWait", SITE_NONE},
    {VIRTUAL, "getAndClearInterrupt", NULL, RULE_RETURN, "threadFlag", SITE_INTERRUPT_FLAG},
    {VIRTUAL, "isInterrupted", NULL, RULE_RETURN, "threadFlag", SITE_INTERRUPT_FLAG},
    {VIRTUAL, "isTerminated", NULL, RULE_RETURN, "threadFlag", SITE_THREAD_ENDED},
    {VIRTUAL, "state", NULL, RULE_RETURN, "endState", SITE_THREAD_ENDED},
    {VIRTUAL, "threadState", NULL, RULE_RETURN, "threadState", SITE_THREAD_STATE},
    {VIRTUAL, "toString", NULL, RULE_RETURN, "description", SITE_VALUE},
    {VIRTUAL, "notifyJvmtiHideFrames", NULL, RULE_CALL_REPLACE, "hideFrames"},
    {VIRTUAL, "state", NULL, RULE_SKIP_FIELD},
    {VIRTUAL, "carrierThread", NULL, RULE_SKIP_FIELD},

    /* These change the current thread, so that unmute() would not undo mute(). */
    {VIRTUAL, "*mount", NULL, RULE_KEEP},
    {VIRTUAL, "switchTo*", NULL, RULE_KEEP},
    /* These do what the program can see. The rest of the class is the scheduler's. */
    {VIRTUAL, "<init>", NULL, RULE_KEEP},
    {VIRTUAL, "start", NULL, RULE_KEEP},
    {VIRTUAL, "run*", NULL, RULE_KEEP},
    {VIRTUAL, "afterDone", NULL, RULE_KEEP},
    {VIRTUAL, "afterTerminate", NULL, RULE_KEEP},
    {VIRTUAL, "sleepNanos", NULL, RULE_KEEP},
    {VIRTUAL, "joinNanos", NULL, RULE_KEEP},
    {VIRTUAL, "getTermination", NULL, RULE_KEEP},
    {VIRTUAL, "interrupt", NULL, RULE_KEEP},
    {VIRTUAL, "blockedOn", NULL, RULE_KEEP},
    {VIRTUAL, "*", NULL, RULE_MUTE},
    {"jdk/internal/vm/Continuation", "*", NULL, RULE_NO_POINTS},

    /* What depends on which carrier a thread has. */
    {"jdk/internal/misc/Blocker*", "*", NULL, RULE_MUTE},
    {"jdk/internal/foreign/BufferStack*", "*", NULL, RULE_MUTE},
    {CONCURRENT "ThreadLocalRandom", "*Probe", NULL, RULE_FILTER_CALLS},
    {CONCURRENT "ForkJoinWorkerThread", "hasKnownQueuedWork", NULL, RULE_FILTER_CALLS},
    {"jdk/internal/access/JavaLangAccess", "currentCarrierThread", NULL, RULE_CALL_FILTER, "ownThread"},

    /* Process ids differ in a replay, and so would their collisions in a table. */
    {"java/lang/ProcessHandleImpl", "<clinit>", NULL, RULE_RETURN, "spreadProcessIds", SITE_NONE},

    /* The JVM writes these itself, so ordering the reads would fix nothing. They give values instead. */
    {"java/lang/Thread", "eetop", NULL, RULE_SKIP_FIELD},
    {"java/lang/Thread", "interrupted", NULL, RULE_SKIP_FIELD},
    {"java/lang/Thread*", "threadStatus", NULL, RULE_SKIP_FIELD},
    {"java/lang/Thread", "isAlive", "()Z", RULE_RETURN, "threadFlag", SITE_THREAD_ALIVE},
    {"java/lang/Thread", "isInterrupted", "()Z", RULE_RETURN, "threadFlag", SITE_INTERRUPT_FLAG},
    {"java/lang/Thread", "interrupted", "()Z", RULE_RETURN, "threadFlag", SITE_INTERRUPT_FLAG},
    {"java/lang/Thread", "getState", NULL, RULE_RETURN, "threadState", SITE_THREAD_STATE},
    {"java/lang/Thread", "isTerminated", "()Z", RULE_RETURN, "threadFlag", SITE_THREAD_ENDED},
    {"java/lang/Thread", "threadState", NULL, RULE_RETURN, "threadState", SITE_THREAD_STATE},
    {"java/lang/Thread", "getState", NULL, RULE_MUTE},
    {"java/lang/Thread", "isTerminated", NULL, RULE_MUTE},

    /* Only tools read this, and parking writes it twice. */
    {"java/lang/Thread", "parkBlocker", NULL, RULE_SKIP_FIELD},
    {CONCURRENT "locks/LockSupport", "*Blocker", NULL, RULE_NO_POINTS},

    /* A recording leaves the insides of adders and accumulators unordered, and logs what is read of them. */
    {"java/lang/Thread", "reweaveProbe", "I", RULE_ADD_FIELD, .when = WHEN_RECORDED},
    {ATOMIC "*", "getProbe", "()I", RULE_CALL_REPLACE, "adderProbe", .when = WHEN_RECORDED},
    {ATOMIC "*", "advanceProbe", "(I)I", RULE_CALL_REPLACE, "nextAdderProbe", .when = WHEN_RECORDED},
    {ATOMIC "*", "casBase", "(JJ)Z", RULE_CALL_REPLACE, "casBase", .when = WHEN_RECORDED},
    {ATOMIC "Striped64$Cell", "cas", "(JJ)Z", RULE_CALL_REPLACE, "casCell", .when = WHEN_RECORDED},
    {ATOMIC "*Adder", "add", NULL, RULE_NO_POINTS, .when = WHEN_RECORDED},
    {ATOMIC "*Adder", "*eset", NULL, RULE_MUTE, .when = WHEN_RECORDED},
    {ATOMIC "*Adder", "sum", NULL, RULE_MUTE, .when = WHEN_RECORDED},
    {ATOMIC "*Adder", "sum*", NULL, RULE_RETURN, "sum", SITE_SUM, .when = WHEN_RECORDED},
    {ATOMIC "*Accumulator", "accumulate", NULL, RULE_MUTE, .when = WHEN_RECORDED},
    {ATOMIC "*Accumulator", "*eset", NULL, RULE_MUTE, .when = WHEN_RECORDED},
    {ATOMIC "*Accumulator", "get", NULL, RULE_MUTE, .when = WHEN_RECORDED},
    {ATOMIC "*Accumulator", "get*", NULL, RULE_RETURN, "sum", SITE_SUM, .when = WHEN_RECORDED},
    {ATOMIC "Striped64", "*Accumulate", NULL, RULE_MUTE, .when = WHEN_RECORDED},

    /* java.util.concurrent reads plain fields and array elements racily on purpose. */
    {CONCURRENT "*", "*", NULL, RULE_ORDER_FIELD},
    {CONCURRENT "*", "*", NULL, RULE_ORDER_ELEMENTS},
    {CONCURRENT "*", "*", NULL, RULE_ORDER_UNSAFE},

    /* The generator behind Collections.shuffle is made on first use, with no lock. */
    {"java/util/Collections", "r", NULL, RULE_ORDER_FIELD},

    /* Except for what is constant, private to a thread, or guarded by a lock. */
    {CONCURRENT "locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "TimeUnit*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "ThreadLocalRandom*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "CopyOnWriteArrayList*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "ArrayBlockingQueue*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "PriorityBlockingQueue*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "LinkedBlocking*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "CyclicBarrier*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "DelayQueue", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "locks/*$ConditionObject", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "locks/*$HoldCounter", "count", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "ConcurrentHashMap$Traverser", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "ConcurrentHashMap$TableStack", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "Concurrent*Iter*", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "Concurrent*Itr", "*", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "Concurrent*Spliterator", "*", NULL, RULE_SKIP_PLAIN},

    /* One view of a map is as good as another, and a debugger makes them merely to show the map. */
    {CONCURRENT "Concurrent*Map", "keySet", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "Concurrent*Map", "values", NULL, RULE_SKIP_PLAIN},
    {CONCURRENT "Concurrent*Map", "entrySet", NULL, RULE_SKIP_PLAIN},

    /* Plain accesses made on another's behalf. The views of byte arrays, buffers and segments are left out.
     */
    {VAR_HANDLE "*s$Field*", "*", NULL, RULE_ORDER_UNSAFE},
    {VAR_HANDLE "*s$Array", "*", NULL, RULE_ORDER_UNSAFE},
    {VAR_HANDLE "References$Array", "*", NULL, RULE_ORDER_ELEMENTS},
    {"sun/misc/Unsafe", "*", NULL, RULE_ORDER_UNSAFE},

    /* For a timeline: where locks are taken, released, awaited and signalled. */
    {LOCKS "AbstractOwnableSynchronizer", "setExclusiveOwnerThread", NULL, LOCK_ENTERED},
    {LOCKS "*$ConditionObject", "await*", NULL, LOCK_ENTERED},
    {LOCKS "*$ConditionObject", "signal*", NULL, LOCK_ENTERED},
    {LOCKS "*$ReadLock", "lock*", NULL, LOCK_RETURNED},
    {LOCKS "*$ReadLock", "tryLock", NULL, LOCK_RETURNED},
    {LOCKS "*$ReadLock", "unlock", NULL, LOCK_ENTERED},
    {LOCKS "StampedLock", "writeLock*", NULL, LOCK_RETURNED},
    {LOCKS "StampedLock", "readLock*", NULL, LOCK_RETURNED},
    {LOCKS "StampedLock", "try*Lock", NULL, LOCK_RETURNED},
    {LOCKS "StampedLock", "tryConvertToOptimisticRead", NULL, LOCK_RETURNED},
    {LOCKS "StampedLock", "*nlock*", NULL, LOCK_ENTERED},

    /* The unsynchronized classes that programs most often share by mistake. */
    {"java/util/ArrayList", "*", NULL, RULE_WATCH},
    {"java/util/ArrayList$*", "*", NULL, RULE_WATCH},
    {"java/util/ArrayDeque", "*", NULL, RULE_WATCH},
    {"java/util/ArrayDeque$*", "*", NULL, RULE_WATCH},
    {"java/util/LinkedList", "*", NULL, RULE_WATCH},
    {"java/util/LinkedList$*", "*", NULL, RULE_WATCH},
    {"java/util/HashMap", "*", NULL, RULE_WATCH},
    {"java/util/HashMap$*", "*", NULL, RULE_WATCH},
    {"java/util/LinkedHashMap", "*", NULL, RULE_WATCH},
    {"java/util/LinkedHashMap$*", "*", NULL, RULE_WATCH},
    {"java/util/TreeMap", "*", NULL, RULE_WATCH},
    {"java/util/TreeMap$*", "*", NULL, RULE_WATCH},
    {"java/util/PriorityQueue", "*", NULL, RULE_WATCH},
    {"java/util/PriorityQueue$*", "*", NULL, RULE_WATCH},
    {"java/lang/AbstractStringBuilder", "*", NULL, RULE_WATCH_FIELD},
};

const size_t rewrite_rule_count = COUNT_OF(rewrite_rules);
