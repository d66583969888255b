#include "agent/debugger_port.h"

#include "agent/agent.h"
#include "agent/imports.h"
#include "common/address.h"
#include "common/memory.h"

#include <stdatomic.h>
#include <sys/socket.h>

#define LOOPBACK "127.0.0.1"

static atomic_bool is_connected;
static atomic_bool has_listened;

/* JDWP itself would end the JVM in a way that looks like a divergence. */
static int hooked_bind(int file, const struct sockaddr *address, socklen_t length)
{
    int result = bind(file, address, length);

    if (result != 0 && !has_listened)
        agent_fail("cannot listen for a debugger on port %s: %m; name another with --debug=PORT",
                   agent.options.debug);
    return result;
}

/* JDWP listens anew each time that a debugger leaves. */
static int hooked_listen(int file, int backlog)
{
    struct sockaddr_storage address = {0};
    int result = listen(file, backlog);

    is_connected = false;
    if (result == 0 && !atomic_exchange(&has_listened, true) &&
        getsockname(file, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0)
        agent_alert("waiting for a debugger on " LOOPBACK ":%u, such as: jdb -attach " LOOPBACK ":%u",
                    address_port(&address), address_port(&address));
    return result;
}

static int hooked_accept(int file, struct sockaddr *from, socklen_t *length)
{
    int accepted = accept(file, from, length);

    is_connected = accepted >= 0;
    return accepted;
}

char *debugger_port_prepare(const void *transport)
{
    static const struct import HOOKS[] = {
        {"bind", hooked_bind, NULL}, {"listen", hooked_listen, NULL}, {"accept", hooked_accept, NULL}};
    struct library library;

    if (!library_find(transport, &library))
        agent_fail("this JVM is not supported: its debugging transport is not a library");
    library_redirect(&library, &(struct import_table){HOOKS, COUNT_OF(HOOKS)});
    return memory_format("transport=dt_socket,server=y,suspend=y,quiet=y,address=" LOOPBACK ":%s",
                         agent.options.debug);
}

bool debugger_port_is_connected(void)
{
    return is_connected;
}
