/* A program's own zstd or zlib. It has a version that no other has, and ends a process that calls the rest.
 */
#include <stdlib.h>

#define FATAL(name)                                                                                          \
    void name(void)                                                                                          \
    {                                                                                                        \
        abort();                                                                                             \
    }

#ifdef ZSTD
const char *ZSTD_versionString(void)
{
    return "decoy";
}

FATAL(ZSTD_createCCtx)
FATAL(ZSTD_createDCtx)
FATAL(ZSTD_isError)
#else
const char *zlibVersion(void)
{
    return "decoy";
}

FATAL(crc32)
FATAL(deflate)
FATAL(inflate)
#endif
