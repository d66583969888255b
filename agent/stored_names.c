/* Name lookups, and the machine's own name. A replay asks no resolver. */
#include "agent/stored.h"

#include "common/address.h"
#include "common/memory.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct answer {
    struct addrinfo info;
    struct sockaddr_storage address;
};

/* The list that a replay has made for this thread's lookup, which the JDK frees before it returns. */
static __thread struct addrinfo *made;

/* These functions return a code of their own, of which one means "see errno". */
static int stored_code(const char *name, const char *target, int actual)
{
    int cause = (int)stored_number(actual == EAI_SYSTEM ? errno : 0);
    int code = (int)stored_number(actual);

    stored_check(&(struct stored_call){name, .target = target}, 0, -1);
    errno = cause;
    return code;
}

static void stored_text(char *text, size_t capacity)
{
    socklen_t length = IF_LIVE(strnlen(text, capacity - 1));

    stored_buffer(text, &length, capacity - 1);
    text[length] = '\0';
}

static struct addrinfo *new_answer(void)
{
    struct answer *answer = memory_new(1, sizeof *answer);

    answer->info.ai_addr = (struct sockaddr *)&answer->address;
    return &answer->info;
}

/* The JDK uses only the addresses. */
static int stored_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                              struct addrinfo **found)
{
    int code = stored_code("getaddrinfo", name, IF_LIVE(getaddrinfo(name, service, hints, found)));

    if (code != 0)
        return code;
    if (stored_is_replay())
        *found = NULL;
    struct addrinfo **link = found;
    do {
        if (!*link)
            *link = new_answer();
        stored_buffer((*link)->ai_addr, &(*link)->ai_addrlen, sizeof(struct sockaddr_storage));
        (*link)->ai_family = (*link)->ai_addr->sa_family;
        link = &(*link)->ai_next;
    } while (stored_number(*link != NULL));
    made = stored_is_replay() ? *found : NULL;
    return 0;
}

static void stored_freeaddrinfo(struct addrinfo *list)
{
    for (made = NULL; list;) {
        struct addrinfo *next = list->ai_next;

        free(list);
        list = next;
    }
}

static int stored_getnameinfo(const struct sockaddr *address, socklen_t length, char *host,
                              socklen_t capacity, char *service, socklen_t service_capacity, int flags)
{
    struct sockaddr_storage copy = address_copy(address, length);
    char *target = address_describe(&copy);
    int code =
        stored_code("getnameinfo", target,
                    IF_LIVE(getnameinfo(address, length, host, capacity, service, service_capacity, flags)));

    if (code == 0)
        stored_text(host, capacity);
    free(target);
    return code;
}

static int stored_gethostname(char *name, size_t capacity)
{
    int result =
        (int)stored_call(&(struct stored_call){.name = "gethostname"}, IF_LIVE(gethostname(name, capacity)));

    if (result == 0)
        stored_text(name, capacity);
    return result;
}

/* clang-format off */
STORED_HOOK(stored_applies(), int, getaddrinfo,
            (const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found),
            (name, service, hints, found))
STORED_HOOK(list == made, void, freeaddrinfo, (struct addrinfo *list), (list))
STORED_HOOK(stored_applies() && capacity > 0 && !service, int, getnameinfo,
            (const struct sockaddr *address, socklen_t length, char *host, socklen_t capacity, char *service,
             socklen_t service_capacity, int flags),
            (address, length, host, capacity, service, service_capacity, flags))
STORED_HOOK(stored_applies() && capacity > 0, int, gethostname, (char *name, size_t capacity), (name, capacity))

static const struct import IMPORTS[] = {
    HOOKED_IMPORT(getaddrinfo), HOOKED_IMPORT(freeaddrinfo), HOOKED_IMPORT(getnameinfo), HOOKED_IMPORT(gethostname),
};
/* clang-format on */

const struct import_table stored_name_imports = {IMPORTS, COUNT_OF(IMPORTS)};
