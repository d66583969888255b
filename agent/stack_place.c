#include "agent/stack_place.h"

#include "agent/jni_util.h"
#include "agent/stack.h"
#include "common/memory.h"

#include <stdlib.h>

static char *take_text(char *text)
{
    char *copy = memory_string(text ? text : "");

    jni_release(text);
    return copy;
}

bool stack_place_of(JNIEnv *env, const jvmtiFrameInfo *frame, struct stack_place *place)
{
    jvmtiEnv *jvmti = agent.jvmti;
    jclass class;
    char *method = NULL;
    char *file = NULL;

    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame->method, &class) != JVMTI_ERROR_NONE)
        return false;
    char *name = jni_class_name(class);
    bool is_shown = stack_shows_class(name) &&
                    (*jvmti)->GetMethodName(jvmti, frame->method, &method, NULL, NULL) == JVMTI_ERROR_NONE;

    if (is_shown) {
        (*jvmti)->GetSourceFileName(jvmti, class, &file);
        *place = (struct stack_place){class_name_to_dotted(name), take_text(method), take_text(file),
                                      stack_line_of(frame)};
    } else {
        free(name);
    }
    (*env)->DeleteLocalRef(env, class);
    return is_shown;
}

void stack_place_free(struct stack_place *place)
{
    free(place->class_name);
    free(place->method_name);
    free(place->source_file);
}
