/*
 * Notices when the program takes input from outside its process, which a rerun will not get unless the
 * schedule stores it. A program that talks to itself through a socket takes none.
 */
#pragma once

#include "schedules/input_kind.h"

#include <stdbool.h>
#include <sys/socket.h>

void outside_note(enum input_kind kind);

/* What the program does with its sockets. Call the second before the connection is made. */
void outside_bound(int file);
void outside_connecting(const struct sockaddr *to, socklen_t length);
void outside_accepted(void);
void outside_received_from(const struct sockaddr *from, socklen_t length);

/* A bit for each kind noted so far. */
unsigned outside_kinds(void);

/* Whether this process has bound a socket to that address. */
bool outside_is_own(const struct sockaddr_storage *address);
