#include "probes/privilege.h"

#include "common/memory.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int needed[] = {CAP_BPF, CAP_PERFMON};

struct capabilities {
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
};

static bool read_capabilities(struct capabilities *own)
{
    *own = (struct capabilities){.header.version = _LINUX_CAPABILITY_VERSION_3};
    return syscall(SYS_capget, &own->header, own->sets) == 0;
}

static bool has(const struct capabilities *own, int capability)
{
    return own->sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

const char *privilege_describe(void)
{
    struct capabilities own;

    read_capabilities(&own);
    if (has(&own, CAP_BPF))
        return has(&own, CAP_PERFMON) ? "CAP_BPF and CAP_PERFMON" : "only CAP_BPF";
    return has(&own, CAP_PERFMON) ? "only CAP_PERFMON" : "neither CAP_BPF nor CAP_PERFMON";
}

bool privilege_explain_refusal(struct error *error)
{
    struct capabilities own;

    read_capabilities(&own);
    if ((has(&own, CAP_BPF) && has(&own, CAP_PERFMON)) || has(&own, CAP_SYS_ADMIN))
        return error_set(error,
                         "the kernel refused the BPF programs; CAP_BPF and CAP_PERFMON do not count in "
                         "a user namespace, and a seccomp filter or a lockdown may forbid BPF");
    return error_set(error,
                     "the probes need CAP_BPF and CAP_PERFMON, and this process has %s; run it as root, or "
                     "grant them with: setcap cap_bpf,cap_perfmon=ep PATH/TO/reweave",
                     privilege_describe());
}

bool privilege_drop(struct error *error)
{
    struct capabilities own;

    if (!read_capabilities(&own))
        return error_set(error, "cannot read the capabilities of this process: %s", strerror(errno));
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        struct __user_cap_data_struct *sets = &own.sets[CAP_TO_INDEX(needed[i])];

        /* Root gets its whole bounding set back at an exec. Others may not change it, and need not. */
        prctl(PR_CAPBSET_DROP, needed[i]);
        /* The ambient set follows these. */
        sets->effective &= ~CAP_TO_MASK(needed[i]);
        sets->permitted &= ~CAP_TO_MASK(needed[i]);
        sets->inheritable &= ~CAP_TO_MASK(needed[i]);
    }
    if (syscall(SYS_capset, &own.header, own.sets) != 0)
        return error_set(error, "cannot give up CAP_BPF and CAP_PERFMON: %s", strerror(errno));

    /* A file's capabilities close the process's /proc folder, through which the agent opens the status page.
     */
    if (getuid() == geteuid() && getgid() == getegid())
        prctl(PR_SET_DUMPABLE, 1);
    return true;
}
