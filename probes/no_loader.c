/* Takes the place of loader.c where the BPF programs cannot be built. Nothing ever gets attached. */
#include "probes/loader.h"

#include <stdlib.h>

struct probes *probes_attach(enum probes_purpose purpose, struct error *error)
{
    (void)purpose;
    error_set(error, "this reweave was built without its BPF programs; on x86-64, install clang and libbpf "
                     "1.0 or later, and build it again");
    return NULL;
}

void probes_detach(struct probes *probes)
{
    (void)probes;
}

bool probes_start(struct probes *probes, probes_receiver *receive, void *context, struct error *error)
{
    (void)probes;
    (void)receive;
    (void)context;
    (void)error;
    abort();
}

struct losses probes_stop(struct probes *probes)
{
    (void)probes;
    abort();
}

const char *probes_library_version(void)
{
    return NULL;
}
