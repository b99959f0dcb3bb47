/* The command's network namespace, as the supervisor works on it from outside. The supervisor owns
 * the user namespace, and so has every privilege over the sockets that it makes there. */
#pragma once

#include "backends/linux/net/endpoint.h"
#include "engine/base/vector.h"

#include <sys/types.h>

/* The sandbox's own address, the first of 198.18.0.0/15. That range is set aside for benchmarks:
 * no service lives there, and it is not one of the private ranges that clients refuse. */
#define NETNS_ADDRESS UINT32_C(0xc6120001)

typedef struct {
    int namespace; /* both are -1 until they are known or needed */
    int diagnostics;
} Netns;

typedef struct {
    Endpoint endpoint;
    ino_t inode;
} ListeningSocket;

typedef VECTOR(ListeningSocket) ListeningSockets;

/* A non-blocking socket in the namespace, which the caller owns, or -1 with errno set. */
int netns_socket(const Netns *netns, int family, int type, int protocol);

/* Makes every address a local one, so that any packet reaches a socket in the namespace or is
 * refused at once. Fails with errno set. IPv6 is done where the kernel has it. */
bool netns_claim_addresses(const Netns *netns) MUST_CHECK;

/* Whether that is the sandbox's own address, which it has besides loopback. */
bool netns_is_own_address(const Endpoint *endpoint);

/* Appends the TCP sockets that listen there. */
void netns_listening_sockets(Arena *arena, Netns *netns, ListeningSockets *sockets);

/* One that has the port, or NULL. It is lent. */
const ListeningSocket *listening_socket_find(const ListeningSockets *sockets, int port);

void netns_close(Netns *netns);
