/* A private temporary folder, for the files that pass between the JVMs of a search. */
#pragma once

#include "common/error.h"

/* Returns its absolute path. */
char *workspace_create(struct error *error);

/* Removes the folder and the files in it, and frees the path. */
void workspace_remove(char *folder);
