#include "agent/outside.h"

#include "agent/mode.h"
#include "common/address.h"

#include <limits.h>
#include <stdatomic.h>

static atomic_uint kinds;

/* The ports that this process has bound, one bit each. Port 0 stands for any Unix socket. */
static _Atomic uint8_t own_ports[(UINT16_MAX + 1) / CHAR_BIT];

/* Connections that the process has begun to itself, less all that it has accepted. */
static atomic_long own_connections;

void outside_note(enum input_kind kind)
{
    unsigned bit = 1U << kind;

    if (!(kinds & bit) && !(atomic_fetch_or(&kinds, bit) & bit) && agent.mode->took_input)
        agent.mode->took_input(kind);
}

unsigned outside_kinds(void)
{
    return kinds;
}

void outside_bound(int file)
{
    uint16_t port = address_bound_port(file);

    own_ports[port / CHAR_BIT] |= 1 << port % CHAR_BIT;
}

bool outside_is_own(const struct sockaddr_storage *address)
{
    uint16_t port = address_port(address);

    return own_ports[port / CHAR_BIT] & 1 << port % CHAR_BIT &&
           (address->ss_family == AF_UNIX || address_is_local(address));
}

void outside_connecting(const struct sockaddr *to, socklen_t length)
{
    struct sockaddr_storage address = address_copy(to, length);

    if (outside_is_own(&address))
        own_connections++;
    else if (address.ss_family != AF_UNSPEC)
        outside_note(INPUT_SOCKETS);
}

void outside_accepted(void)
{
    if (--own_connections < 0)
        outside_note(INPUT_SOCKETS);
}

void outside_received_from(const struct sockaddr *from, socklen_t length)
{
    struct sockaddr_storage address = address_copy(from, length);

    if (!(kinds & 1U << INPUT_SOCKETS) && address_is_internet(&address) && !outside_is_own(&address))
        outside_note(INPUT_SOCKETS);
}
