/* The JNI library of OwnLibraries, which finds the decoys beside it by their usual names. */
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

const char *ZSTD_versionString(void);
const char *zlibVersion(void);

/* Puts the library in the global scope, as JNA does. */
static bool is_decoy(const char *library, const char *version)
{
    return dlopen(library, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD) && strcmp(version, "decoy") == 0;
}

bool Java_OwnLibraries_hasOwnZstd(void)
{
    return is_decoy("libzstd.so.1", ZSTD_versionString());
}

bool Java_OwnLibraries_hasOwnZlib(void)
{
    return is_decoy("libz.so.1", zlibVersion());
}
