/*
 * Makes the agent's libzip use the zlib that is linked into the agent.
 *
 * The loader would bind libzip's calls to the first zlib in the process's global scope, and one by one as
 * they are first made. A program that brings its own could then get half of a stream's calls.
 */
#include "agent/imports.h"
#include "common/memory.h"

#include <string.h>
#include <zip.h>
#include <zlib.h>

static const struct import IMPORTS[] = {
    {"crc32", crc32, NULL},           {"zError", zError, NULL},
    {"deflate", deflate, NULL},       {"deflateInit2_", deflateInit2_, NULL},
    {"deflateEnd", deflateEnd, NULL}, {"inflateInit2_", inflateInit2_, NULL},
    {"inflate", inflate, NULL},       {"inflateEnd", inflateEnd, NULL},
};

__attribute__((constructor)) static void bind_libzip(void)
{
    struct library libzip;

    /* Any other copy may be the program's, with streams that are open. */
    if (library_find(zip_open, &libzip) && strstr(libzip.path, "/lib/reweave/"))
        library_redirect(&libzip, &(struct import_table){IMPORTS, COUNT_OF(IMPORTS)});
}
