/* Annotations (JVMS 4.7.16), as far as the rewriter needs them: to step over one, or to take one out. */
#pragma once

#include "rewriter/class_file.h"

#define ANNOTATIONS_ATTRIBUTE "RuntimeVisibleAnnotations"

/* A malformed annotation makes the reader fail. */
void annotation_skip(struct reader *reader);

/* True if HotSpot may replace the method by code of its own, which would run no hook. */
bool annotations_mark_intrinsic(const struct class_member *method, struct constant_pool *pool);

/* The body of an annotations attribute, less that mark. */
struct span annotations_without_intrinsic(struct span body, struct constant_pool *pool);
