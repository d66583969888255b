/*
 * What the bridge needs to know of each site, in a flat table that it indexes by site number. An entry
 * is filled in when its site first runs, because only then do the classes that it names exist.
 */
#pragma once

#include "agent/threads.h"

/* Returns the table, or NULL if the agent has given up. */
void *sites_start(JNIEnv *env, jclass bridge);

/* `object` is what the site accesses, or NULL. */
void site_resolve(JNIEnv *env, site_id id, jobject object);

/* A site that has no field, made ready for its first event if need be. */
struct point site_point(site_id id);

/* Accesses at the watched sites with this hash reach the mode every time. For the token's holder. */
void site_set_racing(uint32_t hash);
bool site_is_racing(uint32_t hash);

/* The guard at this site is skipped for as long as serial_flags.epoch stays the same. */
void site_stamp(site_id id, uint32_t epoch);
