/* The two capabilities that loading the probes takes, CAP_BPF and CAP_PERFMON. Nothing else needs them. */
#pragma once

#include "common/error.h"

/* Says why the kernel refused, and what to do about it. Returns false. */
bool privilege_explain_refusal(struct error *error);

/* Which of them this process has, such as "only CAP_BPF". */
const char *privilege_describe(void);

/* Gives both up for good, for this thread and for whatever it starts. */
bool privilege_drop(struct error *error);
