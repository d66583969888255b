#include "agent/class_facts.h"

#include "agent/class_hook.h"
#include "agent/jni_util.h"
#include "agent/muted_values.h"
#include "common/memory.h"
#include "common/table.h"

#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

struct static_field {
    jfieldID id;
    /* The first letter of its descriptor. */
    char type;
};

static struct table known;
static jmethodID declared_fields;
static jfieldID enum_caches[2];

void class_facts_start(JNIEnv *env)
{
    jclass class = jni_class(env, "java/lang/Class");

    declared_fields = jni_method(env, class, "getDeclaredFields0", "(Z)[Ljava/lang/reflect/Field;");
    enum_caches[0] = jni_field(env, class, "enumConstants", "[Ljava/lang/Object;");
    enum_caches[1] = jni_field(env, class, "enumConstantDirectory", "Ljava/util/Map;");
}

static jint status_of(jclass class)
{
    jint status = 0;

    (*agent.jvmti)->GetClassStatus(agent.jvmti, class, &status);
    return status;
}

/* JVMTI lists the members of linked classes only, and this is a way to link one and no more. */
static bool link_class(JNIEnv *env, jclass class)
{
    if (!(status_of(class) & JVMTI_CLASS_STATUS_PREPARED)) {
        jobject fields = (*env)->CallObjectMethod(env, class, declared_fields, JNI_TRUE);
        if (!jni_clear_exception(env))
            (*env)->DeleteLocalRef(env, fields);
    }
    return status_of(class) & JVMTI_CLASS_STATUS_PREPARED;
}

static jmethodID find_method(jclass class, const char *wanted)
{
    jmethodID *methods = NULL;
    jmethodID found = NULL;
    jint count = 0;

    (*agent.jvmti)->GetClassMethods(agent.jvmti, class, &count, &methods);
    for (jint i = 0; i < count && !found; i++) {
        char *name = NULL;
        (*agent.jvmti)->GetMethodName(agent.jvmti, methods[i], &name, NULL, NULL);
        found = name && strcmp(name, wanted) == 0 ? methods[i] : NULL;
        jni_release(name);
    }
    jni_release(methods);
    return found;
}

/* A field as JVMTI describes it. */
struct declared {
    jfieldID id;
    const char *name;
    const char *descriptor;
    jint modifiers;
};

/* Returns true as soon as `visit` does. */
static bool visit_fields(jclass class, bool (*visit)(const struct declared *field, void *context),
                         void *context)
{
    jvmtiEnv *jvmti = agent.jvmti;
    jfieldID *ids = NULL;
    jint count = 0;
    bool stopped = false;

    (*jvmti)->GetClassFields(jvmti, class, &count, &ids);
    for (jint i = 0; i < count && !stopped; i++) {
        char *name;
        char *descriptor;
        jint modifiers = 0;
        if ((*jvmti)->GetFieldName(jvmti, class, ids[i], &name, &descriptor, NULL) != JVMTI_ERROR_NONE)
            continue;
        (*jvmti)->GetFieldModifiers(jvmti, class, ids[i], &modifiers);
        stopped = visit(&(struct declared){ids[i], name, descriptor, modifiers}, context);
        jni_release(name);
        jni_release(descriptor);
    }
    jni_release(ids);
    return stopped;
}

/* The rewriter has left `final` only on constants, which no initialiser sets. */
static bool add_static(const struct declared *field, void *context)
{
    struct class_facts *class = context;

    if ((field->modifiers & (JVM_ACC_STATIC | JVM_ACC_FINAL)) == JVM_ACC_STATIC) {
        class->statics = memory_resize(class->statics, class->static_count + 1, sizeof *class->statics);
        class->statics[class->static_count++] = (struct static_field){field->id, field->descriptor[0]};
    }
    return false;
}

static bool may_hold_state(const struct declared *field, void *context)
{
    bool is_value =
        !strchr("L[", field->descriptor[0]) || strcmp(field->descriptor, "Ljava/lang/String;") == 0;

    (void)context;
    return !(field->modifiers & (JVM_ACC_ENUM | JVM_ACC_SYNTHETIC)) &&
           !(is_value && field->modifiers & JVM_ACC_FINAL);
}

static bool has_name(const struct declared *field, void *name)
{
    return strcmp(field->name, name) == 0;
}

static bool belongs_to_jdk(JNIEnv *env, jclass class, const char *name)
{
    jobject loader = NULL;

    (*agent.jvmti)->GetClassLoader(agent.jvmti, class, &loader);
    bool is_jdk = class_hook_is_jdk(class_hook_loader_id(env, loader), name);
    (*env)->DeleteLocalRef(env, loader);
    return is_jdk;
}

static struct class_facts *learn(JNIEnv *env, jclass class, char *name)
{
    struct class_facts *facts = memory_new(1, sizeof *facts);
    jclass super = (*env)->GetSuperclass(env, class);
    jint modifiers = 0;

    (*agent.jvmti)->GetClassModifiers(agent.jvmti, class, &modifiers);
    facts->class = (*env)->NewGlobalRef(env, class);
    facts->name = name;
    facts->super = super ? class_facts_of(env, super) : NULL;
    facts->initialiser = find_method(class, "<clinit>");
    facts->is_enum = modifiers & JVM_ACC_ENUM;
    facts->is_kept =
        modifiers & JVM_ACC_INTERFACE || (facts->is_enum && !visit_fields(class, may_hold_state, NULL));
    visit_fields(class, add_static, facts);
    (*env)->DeleteLocalRef(env, super);
    return facts;
}

struct class_facts *class_facts_of(JNIEnv *env, jclass class)
{
    /* The next free key stands in for a hash that another class has. */
    uint64_t key = (uint64_t)muted_hash(env, class) << 32 | 1;
    struct class_facts *facts;

    for (; (facts = table_get(&known, key)); key++) {
        if ((*env)->IsSameObject(env, facts->class, class))
            return facts;
    }
    char *name = jni_class_name(class);
    if (belongs_to_jdk(env, class, name) || !link_class(env, class)) {
        free(name);
        return NULL;
    }
    facts = learn(env, class, name);
    facts->location = key;
    table_put(&known, key, facts);
    return facts;
}

struct class_facts *class_facts_declaring(struct class_facts *class, const char *member)
{
    while (class && *member && !visit_fields(class->class, has_name, (void *)member) &&
           !find_method(class->class, member))
        class = class->super;
    return class;
}

bool class_facts_is_initialised(struct class_facts *class)
{
    if (!class->is_initialised && status_of(class->class) & JVMTI_CLASS_STATUS_INITIALIZED) {
        /* Whatever did that may have been in this very schedule, so this time it stays as it is. */
        class->is_initialised = true;
        return false;
    }
    return class->is_initialised;
}

/* JNI initialises a class whose method it looks up, and every class has this one. */
void class_facts_initialise(JNIEnv *env, const struct class_facts *class)
{
    (*env)->GetMethodID(env, class->class, "getClass", "()Ljava/lang/Class;");
}

static void zero_field(JNIEnv *env, jclass class, struct static_field field)
{
    switch (field.type) {
    case JVM_SIGNATURE_BOOLEAN:
        (*env)->SetStaticBooleanField(env, class, field.id, 0);
        break;
    case JVM_SIGNATURE_BYTE:
        (*env)->SetStaticByteField(env, class, field.id, 0);
        break;
    case JVM_SIGNATURE_CHAR:
        (*env)->SetStaticCharField(env, class, field.id, 0);
        break;
    case JVM_SIGNATURE_SHORT:
        (*env)->SetStaticShortField(env, class, field.id, 0);
        break;
    case JVM_SIGNATURE_INT:
        (*env)->SetStaticIntField(env, class, field.id, 0);
        break;
    case JVM_SIGNATURE_LONG:
        (*env)->SetStaticLongField(env, class, field.id, 0);
        break;
    case JVM_SIGNATURE_FLOAT:
        (*env)->SetStaticFloatField(env, class, field.id, 0);
        break;
    case JVM_SIGNATURE_DOUBLE:
        (*env)->SetStaticDoubleField(env, class, field.id, 0);
        break;
    default:
        (*env)->SetStaticObjectField(env, class, field.id, NULL);
    }
}

void class_facts_reset(JNIEnv *env, const struct class_facts *class)
{
    for (size_t i = 0; i < class->static_count; i++)
        zero_field(env, class->class, class->statics[i]);
    for (size_t i = 0; class->is_enum && i < COUNT_OF(enum_caches); i++)
        (*env)->SetObjectField(env, class->class, enum_caches[i], NULL);
}
