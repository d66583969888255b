/* Decides, from the options and the rules, which hooks a method is to get. */
#pragma once

#include "rewriter/hooks.h"

const struct rule *method_rule(const struct hooked_class *class, const struct class_member *method,
                               enum rule_action action);

struct method_policy method_policy_of(struct hooked_class *class, const struct class_member *method);
