#include "agent/network_guard.h"

#include "agent/agent.h"
#include "common/address.h"
#include "common/machine.h"
#include "common/memory.h"
#include "common/tasks.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    DNS_PORT = 53,
    REFUSALS_SHOWN = 5,
    /* Which arguments hold a destination and its length, or messages and their number. */
    CONNECT_ADDRESS = 1,
    SENDTO_ADDRESS = 4,
    MESSAGES = 1,
    MESSAGE_COUNT = 2,
};

/* Daemons that would look a name up on the program's behalf. Without them, libc tries its next source. */
static const char *const RESOLVERS[] = {"*/run/nscd/socket", "*/run/systemd/resolve/*",
                                        "*/run/avahi-daemon/*"};

static enum network_reach reach;
static int listener = -1;
static sem_t listener_is_set;

/* Tells of the first few refusals, but not of the same one twice running. */
static void report(const char *destination)
{
    static char *last;
    static int refusals;

    agent.knows_cause = true;
    if (refusals == REFUSALS_SHOWN || (last && strcmp(last, destination) == 0))
        return;
    free(last);
    last = memory_string(destination);
    refusals++;
    agent_remark("the program was kept from reaching %s; --allow-network would let it", destination);
}

static bool is_resolver(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(RESOLVERS); i++)
        if (fnmatch(RESOLVERS[i], path, 0) == 0)
            return true;
    return false;
}

/* A name server on this machine would pass the question on. */
static bool is_within_reach(const struct sockaddr_storage *address)
{
    return reach == REACH_THIS_MACHINE && (address->ss_family == AF_UNIX ||
                                           (address_port(address) != DNS_PORT && address_is_local(address)));
}

static bool allows(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_UNSPEC || address->ss_family == AF_NETLINK)
        return true;
    char *destination = address_describe(address);
    bool asks_resolver = address->ss_family == AF_UNIX && is_resolver(destination);
    bool is_allowed = !asks_resolver && is_within_reach(address);

    if (!is_allowed && !asks_resolver)
        report(address_port(address) == DNS_PORT ? "a name server" : destination);
    free(destination);
    return is_allowed;
}

/* Reading the calls of another thread or process */

static bool fetch(const struct seccomp_notif *call, uint64_t from, void *to, size_t size)
{
    struct iovec remote = {(void *)(uintptr_t)from, size}; // NOLINT(performance-no-int-to-ptr)

    if (process_vm_readv((pid_t)call->pid, &(struct iovec){to, size}, 1, &remote, 1, 0) == (ssize_t)size)
        return true;
    /* Otherwise the caller has gone. */
    if (errno != ESRCH)
        report("an address that reweave could not read");
    return false;
}

static bool allows_destination(const struct seccomp_notif *call, uint64_t place, socklen_t length)
{
    struct sockaddr_storage address = {0};

    if (!place || !length)
        return true;
    if (!fetch(call, place, &address, length < sizeof address ? length : sizeof address))
        return false;
    /* To connect() this family means "disconnect", but UDP sends to it as to one of IPv4. */
    if (address.ss_family == AF_UNSPEC && call->data.nr != SYS_connect)
        address.ss_family = AF_INET;
    return allows(&address);
}

static bool allows_messages(const struct seccomp_notif *call, unsigned count)
{
    for (unsigned i = 0; i < count && i < UIO_MAXIOV; i++) {
        struct msghdr message;

        if (!fetch(call, call->data.args[MESSAGES] + i * sizeof(struct mmsghdr), &message, sizeof message) ||
            !allows_destination(call, (uintptr_t)message.msg_name, message.msg_namelen))
            return false;
    }
    return true;
}

static bool allows_call(const struct seccomp_notif *call)
{
    const __u64 *arguments = call->data.args;

    if (call->data.nr == SYS_sendmsg || call->data.nr == SYS_sendmmsg)
        return allows_messages(call, call->data.nr == SYS_sendmsg ? 1 : (unsigned)arguments[MESSAGE_COUNT]);
    arguments += call->data.nr == SYS_connect ? CONNECT_ADDRESS : SENDTO_ADDRESS;
    return allows_destination(call, arguments[0], (socklen_t)arguments[1]);
}

static void *supervise(void *unused)
{
    (void)unused;
    while (sem_wait(&listener_is_set) != 0)
        ;
    while (listener >= 0) {
        struct seccomp_notif call = {0};

        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
            struct seccomp_notif_resp answer = {.id = call.id};

            if (allows_call(&call))
                answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
            else
                answer.error = -ENETUNREACH;
            ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
        } else if (errno != EINTR && errno != ENOENT) {
            agent_fail("cannot guard the network any longer: %m");
        }
    }
    return NULL;
}

/* The filter */

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define RETURN_IF(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), RETURN(action)
#define RETURN_UNLESS(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), RETURN(action)

/* `action` is for the calls that may name a destination. */
static int install_filter(uint32_t action, unsigned flags)
{
    struct sock_filter code[] = {
        LOAD(arch),
        RETURN_UNLESS(MACHINE_AUDIT_ARCH, SECCOMP_RET_ERRNO | ENOSYS),
        LOAD(nr),
        RETURN_IF(SYS_connect, action),
        RETURN_IF(SYS_sendmsg, action),
        RETURN_IF(SYS_sendmmsg, action),
        /* A ring would connect with no system call. Libraries fall back to epoll without one. */
        RETURN_IF(SYS_io_uring_setup, SECCOMP_RET_ERRNO | ENOSYS),
        RETURN_UNLESS(SYS_sendto, SECCOMP_RET_ALLOW),
        LOAD(args[SENDTO_ADDRESS + 1]),
        RETURN_IF(0, SECCOMP_RET_ALLOW),
        RETURN(action),
    };

    /* Without this flag, older kernels also switch on a costly defence against speculation. */
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                        &(struct sock_fprog){COUNT_OF(code), code});
}

static bool kernel_lets_calls_go_on(void)
{
    struct utsname system;

    return uname(&system) == 0 && strverscmp(system.release, "5.5") >= 0;
}

void network_guard_start(enum network_reach allowed)
{
    reach = allowed;
    sem_init(&listener_is_set, 0, 0);
    /* The supervisor starts first, so that the filter does not apply to it. */
    task_start("reweave guard", supervise, NULL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (kernel_lets_calls_go_on())
        listener = install_filter(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    sem_post(&listener_is_set);
    if (listener >= 0)
        return;
    /* A process can have only one supervisor, and some containers have taken that place. */
    if (install_filter(SECCOMP_RET_ERRNO | ENETUNREACH, 0) != 0)
        agent_fail(
            "cannot keep the program off the network, since seccomp fails: %m; --allow-network runs it "
            "without that guard");
    agent_remark("this system does not let reweave tell addresses apart, so the program can reach none, even "
                 "on this machine; --allow-network lifts that");
}
