#include "common/address.h"

#include "common/memory.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <string.h>
#include <sys/un.h>

enum {
    /* An IPv4 address is mapped into IPv6 as ::ffff:a.b.c.d. */
    MAPPED_MARK_WORD = 2,
    MAPPED_ADDRESS_WORD = 3,
};

struct sockaddr_storage address_copy(const struct sockaddr *address, socklen_t length)
{
    struct sockaddr_storage copy = {0};

    if (address)
        memcpy(&copy, address, length < sizeof copy ? length : sizeof copy);
    return copy;
}

bool address_is_internet(const struct sockaddr_storage *address)
{
    return address->ss_family == AF_INET || address->ss_family == AF_INET6;
}

/* An internet address of either family, as one of IPv6. */
static struct sockaddr_in6 widen(const void *address)
{
    struct sockaddr_in narrow;
    struct sockaddr_in6 wide = {0};

    memcpy(&narrow, address, sizeof narrow);
    if (narrow.sin_family == AF_INET6) {
        memcpy(&wide, address, sizeof wide);
        return wide;
    }
    wide.sin6_port = narrow.sin_port;
    wide.sin6_addr.s6_addr32[MAPPED_MARK_WORD] = htonl(UINT16_MAX);
    wide.sin6_addr.s6_addr32[MAPPED_ADDRESS_WORD] = narrow.sin_addr.s_addr;
    return wide;
}

uint16_t address_port(const struct sockaddr_storage *address)
{
    return address_is_internet(address) ? ntohs(widen(address).sin6_port) : 0;
}

void address_set_port(struct sockaddr_storage *address, uint16_t port)
{
    if (address->ss_family == AF_INET)
        ((struct sockaddr_in *)address)->sin_port = htons(port);
    else if (address->ss_family == AF_INET6)
        ((struct sockaddr_in6 *)address)->sin6_port = htons(port);
}

uint16_t address_bound_port(int socket)
{
    struct sockaddr_storage address = {0};

    getsockname(socket, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return address_port(&address);
}

static bool is_loopback_or_wildcard(const struct in6_addr *host)
{
    in_addr_t narrow = ntohl(host->s6_addr32[MAPPED_ADDRESS_WORD]);

    if (IN6_IS_ADDR_V4MAPPED(host))
        return narrow == INADDR_ANY || narrow >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(host) || IN6_IS_ADDR_UNSPECIFIED(host);
}

/* A link-local address may be another machine's on another link. */
static bool is_same_host(struct sockaddr_in6 own, const struct sockaddr_in6 *other)
{
    return IN6_ARE_ADDR_EQUAL(&own.sin6_addr, &other->sin6_addr) &&
           (!IN6_IS_ADDR_LINKLOCAL(&own.sin6_addr) || own.sin6_scope_id == other->sin6_scope_id);
}

static bool belongs_to_an_interface(const struct sockaddr_in6 *address)
{
    struct ifaddrs *interfaces;
    bool found = false;

    if (getifaddrs(&interfaces) != 0)
        return false;
    for (const struct ifaddrs *one = interfaces; one && !found; one = one->ifa_next) {
        int family = one->ifa_addr ? one->ifa_addr->sa_family : AF_UNSPEC;

        found = (family == AF_INET || family == AF_INET6) && is_same_host(widen(one->ifa_addr), address);
    }
    freeifaddrs(interfaces);
    return found;
}

bool address_is_local(const struct sockaddr_storage *address)
{
    struct sockaddr_in6 wide = widen(address);

    return address_is_internet(address) &&
           (is_loopback_or_wildcard(&wide.sin6_addr) || belongs_to_an_interface(&wide));
}

char *address_describe(const struct sockaddr_storage *address)
{
    struct in6_addr host = widen(address).sin6_addr;
    struct sockaddr_un local;
    char text[INET6_ADDRSTRLEN];

    memcpy(&local, address, sizeof local);
    if (address->ss_family == AF_UNIX)
        return memory_format("%.*s", (int)sizeof local.sun_path, *local.sun_path ? local.sun_path : "@");
    if (!address_is_internet(address))
        return memory_format("an address of family %d", address->ss_family);
    if (IN6_IS_ADDR_V4MAPPED(&host))
        inet_ntop(AF_INET, &host.s6_addr32[MAPPED_ADDRESS_WORD], text, sizeof text);
    else
        inet_ntop(AF_INET6, &host, text, sizeof text);
    return memory_format("%s port %u", text, address_port(address));
}
