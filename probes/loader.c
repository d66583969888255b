#include "probes/loader.h"

#include "common/clock.h"
#include "common/memory.h"
#include "probes/privilege.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define OWN_NAMESPACE "/proc/self/ns/pid"

enum {
    /* 400,000 events: the command may go without a processor for a fifth of a second of the busiest replay.
     */
    RING_BYTES = 16 << 20,
    /* Short enough that the events are still in the cache. */
    POLL_NANOS = 2 * NANOS_PER_MILLI,
    /* Within the kernel, a device's number has this many bits for its minor part. */
    KERNEL_MINOR_BITS = 20,
};

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "bpf_object_start: .incbin \"probes.bpf.o\"\n"
        "bpf_object_end:\n"
        ".popsection");
extern const char bpf_object_start[] __attribute__((visibility("hidden")));
extern const char bpf_object_end[] __attribute__((visibility("hidden")));

static const struct program {
    const char *name;
    bool is_for_verdict;
    bool is_only_for_recording;
} programs[] = {
    {.name = "on_fork", .is_for_verdict = true},
    {.name = "on_call", .is_for_verdict = true},
    {.name = "on_return"},
    {.name = "on_waking", .is_only_for_recording = true},
    {.name = "on_wakeup"},
    {.name = "on_first_wakeup"},
    {.name = "on_switch"},
};

struct probes {
    struct bpf_object *object;
    /* NULL for a program that is not in use. */
    struct bpf_link *links[COUNT_OF(programs)];
    struct ring_buffer *ring;
    volatile struct probe_state *state;

    /* The rest is for the child being watched. */
    probes_receiver *receive;
    void *context;
    pthread_t reader;
    atomic_bool is_stopping;
    struct losses earlier;
};

static struct bpf_program *find_program(const struct probes *probes, size_t index)
{
    return bpf_object__find_program_by_name(probes->object, programs[index].name);
}

static struct bpf_map *find_ring(const struct probes *probes)
{
    return bpf_object__find_map_by_name(probes->object, "events");
}

/* libbpf's own message for a refusal blames the limit on locked memory. */
static bool explain(const char *step, int cause, struct error *error)
{
    if (cause == EPERM)
        return privilege_explain_refusal(error);
    if (access(KERNEL_BTF, R_OK) != 0)
        return error_set(error,
                         "this kernel has no " KERNEL_BTF "; use one built with CONFIG_DEBUG_INFO_BTF");
    return error_set(error, "cannot %s the BPF programs: %s; they need Linux 5.19 or later, with tracepoints",
                     step, strerror(cause));
}

static bool load(struct probes *probes, enum probes_purpose purpose, struct error *error)
{
    LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "reweave");

    libbpf_set_print(NULL);
    probes->object = bpf_object__open_mem(bpf_object_start,
                                          (uintptr_t)bpf_object_end - (uintptr_t)bpf_object_start, &options);
    if (!probes->object)
        return explain("open", errno, error);
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        bpf_program__set_autoload(find_program(probes, i),
                                  purpose == PROBES_FOR_RECORDING || !programs[i].is_only_for_recording);
    bpf_map__set_max_entries(find_ring(probes), RING_BYTES);
    return bpf_object__load(probes->object) == 0 || explain("load", errno, error);
}

static int deliver(void *context, void *event, size_t size)
{
    struct probes *probes = context;

    (void)size;
    probes->receive(probes->context, event);
    return 0;
}

static bool share_memory(struct probes *probes, enum probes_purpose purpose, struct error *error)
{
    struct stat namespace;

    if (stat(OWN_NAMESPACE, &namespace) != 0)
        return error_set(error, "cannot identify the PID namespace by " OWN_NAMESPACE ": %s",
                         strerror(errno));
    void *state = mmap(NULL, sizeof *probes->state, PROT_READ | PROT_WRITE, MAP_SHARED,
                       bpf_object__find_map_fd_by_name(probes->object, ".bss"), 0);
    if (state == MAP_FAILED)
        return explain("share memory with", errno, error);

    probes->state = state;
    probes->state->namespace_device =
        (uint64_t)major(namespace.st_dev) << KERNEL_MINOR_BITS | minor(namespace.st_dev);
    probes->state->namespace_inode = namespace.st_ino;
    probes->state->checks_calls = purpose == PROBES_FOR_REPLAY;
    probes->state->diagnostic_limit = bpf_map__max_entries(find_ring(probes)) / 2;
    probes->ring = ring_buffer__new(bpf_map__fd(find_ring(probes)), deliver, probes, NULL);
    return probes->ring || explain("share memory with", errno, error);
}

static bool attach(struct probes *probes, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct bpf_program *program = find_program(probes, i);

        if (bpf_program__autoload(program) && !(probes->links[i] = bpf_program__attach(program)))
            return explain("attach", errno, error);
    }
    return true;
}

struct probes *probes_attach(enum probes_purpose purpose, struct error *error)
{
    struct probes *probes = memory_new(1, sizeof *probes);

    if (load(probes, purpose, error) && share_memory(probes, purpose, error) && attach(probes, error) &&
        privilege_drop(error))
        return probes;
    probes_detach(probes);
    return NULL;
}

void probes_detach(struct probes *probes)
{
    if (!probes)
        return;
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        bpf_link__destroy(probes->links[i]);
    ring_buffer__free(probes->ring);
    if (probes->state)
        munmap((void *)probes->state, sizeof *probes->state);
    bpf_object__close(probes->object);
    free(probes);
}

/* The kernel skips a program that is running already on that processor, for whichever process. */
static struct losses count_losses(const struct probes *probes)
{
    struct losses losses = {.for_verdict = probes->state->dropped_for_verdict,
                            .diagnostic = probes->state->dropped_diagnostics};

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct bpf_prog_info info = {0};
        uint32_t size = sizeof info;

        if (probes->links[i] &&
            bpf_obj_get_info_by_fd(bpf_program__fd(find_program(probes, i)), &info, &size))
            losses.is_unknown = true;
        *(programs[i].is_for_verdict ? &losses.for_verdict : &losses.diagnostic) += info.recursion_misses;
    }
    return losses;
}

static void *read_events(void *context)
{
    struct probes *probes = context;

    while (!probes->is_stopping) {
        clock_sleep(POLL_NANOS);
        ring_buffer__consume(probes->ring);
    }
    return NULL;
}

static void ignore(void *context, const struct kernel_event *event)
{
    (void)context;
    (void)event;
}

bool probes_start(struct probes *probes, probes_receiver *receive, void *context, struct error *error)
{
    sigset_t all, before;

    /* An earlier child's tasks may have left their processors after it was reported dead. */
    probes->receive = ignore;
    ring_buffer__consume(probes->ring);

    probes->receive = receive;
    probes->context = context;
    probes->is_stopping = false;
    probes->earlier = count_losses(probes);

    /* Signals are for the thread that supervises the child. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = pthread_create(&probes->reader, NULL, read_events, probes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return error_set(error, "cannot start a thread to read the kernel's events: %s", strerror(failure));
    probes->state->parent = (uint32_t)getpid();
    return true;
}

struct losses probes_stop(struct probes *probes)
{
    probes->is_stopping = true;
    pthread_join(probes->reader, NULL);
    probes->state->parent = 0;
    probes->state->process = 0;
    ring_buffer__consume(probes->ring);

    struct losses losses = count_losses(probes);
    losses.for_verdict -= probes->earlier.for_verdict;
    losses.diagnostic -= probes->earlier.diagnostic;
    return losses;
}

const char *probes_library_version(void)
{
    return libbpf_version_string();
}
