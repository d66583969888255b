#include "cli/spelling.h"

#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int fold(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

bool spelling_is_same(const char *name, const char *other)
{
    for (; fold(*name) == fold(*other); name++, other++)
        if (!*name)
            return true;
    return false;
}

/*
 * Levenshtein's distance, but a wrong letter costs as much as a missing and an extra one. Otherwise a short
 * choice that has nothing in common with the word would beat a long one that starts with it.
 */
static size_t distance(const char *word, const char *choice)
{
    size_t length = strlen(choice);
    size_t *row = memory_new(length + 1, sizeof *row);

    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *word; word++) {
        size_t diagonal = row[0]++;

        for (size_t i = 1; i <= length; i++) {
            size_t above = row[i];

            row[i] = fold(*word) == fold(choice[i - 1]) ? diagonal : MIN(above, row[i - 1]) + 1;
            diagonal = above;
        }
    }
    size_t edits = row[length];

    free(row);
    return edits;
}

const char *spelling_nearest(const char *word, const struct string_list *choices)
{
    const char *nearest = NULL;
    double least = 0;

    for (size_t i = 0; i < choices->count; i++) {
        const char *choice = choices->items[i];
        double share = (double)distance(word, choice) / (double)(strlen(word) + strlen(choice));

        if (!nearest || share < least) {
            nearest = choice;
            least = share;
        }
    }
    return nearest;
}
