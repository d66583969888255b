/* Tells the memory accesses among the methods of jdk.internal.misc.Unsafe from the rest, by name. */
#pragma once

#include "common/site.h"
#include "rewriter/constant_pool.h"

struct unsafe_access {
    /* SITE_READ, SITE_WRITE or SITE_UPDATE; or SITE_NONE if the method is no such access. */
    enum site_kind kind;
    /* It has no memory ordering. */
    bool is_plain;
    /* For a weak compare-and-set, the type in its name, such as "Int". Otherwise NULL. */
    const char *weak_type;
};

struct unsafe_access unsafe_access_of(const struct member_ref *method);
