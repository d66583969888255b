/* Socket addresses. Each function takes one of any family, in storage that is large enough for all. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

/* A copy of as much as fits, with the rest zeroed. */
struct sockaddr_storage address_copy(const struct sockaddr *address, socklen_t length);

bool address_is_internet(const struct sockaddr_storage *address);

/* 0 unless it is an internet address. */
uint16_t address_port(const struct sockaddr_storage *address);

void address_set_port(struct sockaddr_storage *address, uint16_t port);

/* The port to which a socket is bound, or 0. */
uint16_t address_bound_port(int socket);

/* Whether it is a loopback or wildcard internet address, or that of one of this machine's interfaces. */
bool address_is_local(const struct sockaddr_storage *address);

/* Such as "192.0.2.1 port 80", or a Unix socket's path. The caller frees it. */
char *address_describe(const struct sockaddr_storage *address);
