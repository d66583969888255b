/*
 * Finds a project's reweave.yaml: in the current folder, or the nearest one above it.
 *
 * The file can name a program to run, so it must be the project's own. The search ends at the root of a
 * checkout and at the home folder. It never goes up into a folder that everybody shares, such as /tmp, or
 * one that belongs to a stranger: someone who is neither this user nor the owner of the current folder.
 */
#pragma once

/* A path from the current folder, for the caller to free, or NULL if there is no such file. */
char *config_search(void);
