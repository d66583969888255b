/*
 * Every site that the rewriter has hooked in this process, by number. Sites never move or go away,
 * and looking one up takes no lock.
 */
#pragma once

#include "common/site.h"

enum {
    SITE_TABLE_LIMIT = 1 << 24
};

struct site_table;

/* The new table holds the built-in sites. */
struct site_table *site_table_new(void);

/* This one keeps equal texts and sites once, so it does not grow when a class is rewritten again. */
struct site_table *site_table_new_unique(void);

void site_table_free(struct site_table *table);

const struct site *site_table_get(const struct site_table *table, site_id id);

/* One more than the highest number given out. */
site_id site_table_size(const struct site_table *table);

/* Returns a copy that lives as long as the table. */
const char *site_table_keep_text(struct site_table *table, const char *text);

/* The site's strings must live as long as the table. Returns 0 if the table is full. */
site_id site_table_add(struct site_table *table, const struct site *site);
