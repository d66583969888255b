/* The list that `reweave attach` prints when it is given no process. */
#pragma once

#include "cli/running_jvm.h"
#include "report/json.h"

void jvm_listing_print(struct json *json);

/* Its main class, or else the name of its program. The caller frees it. */
char *jvm_listing_name(const struct running_jvm *jvm);
