#include "cli/glue_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool glue_file_read(const char *path, struct string_list *fields, struct error *error)
{
    FILE *file = fopen(path, "re");
    char *field = NULL;
    size_t capacity = 0;

    *fields = (struct string_list){0};
    if (!file)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    while (getdelim(&field, &capacity, '\0', file) > 0)
        string_list_add(fields, field);
    free(field);
    fclose(file);
    return true;
}

bool glue_file_write(const char *path, const struct string_list *fields, struct error *error)
{
    FILE *file = fopen(path, "we");
    bool is_whole = file != NULL;

    for (size_t i = 0; is_whole && i < fields->count; i++)
        is_whole = fwrite(fields->items[i], strlen(fields->items[i]) + 1, 1, file) == 1;
    if (file && fclose(file) != 0)
        is_whole = false;
    return is_whole || error_set(error, "cannot write %s: %s", path, strerror(errno));
}
