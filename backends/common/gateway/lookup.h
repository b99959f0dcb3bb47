/* Finds the addresses of names without blocking. Each look-up runs in a thread that shares nothing
 * with its caller but a socket, so closing that socket abandons it. */
#pragma once

#include "engine/config/address.h"

enum { MOST_ADDRESSES = 8, LOOKUP_SLOTS = 16 };

typedef struct {
    int failure; /* for gai_strerror, when there are none */
    size_t count;
    Ip ips[MOST_ADDRESSES]; /* the families take turns */
} Addresses;

typedef struct {
    char name[LONGEST_HOST_NAME + 1];
    bool pending;
    int fd; /* while it is pending: readable when lookup_collect has work */
    int64_t expires_at;
    Addresses found;
} Lookup;

/* Zeroed, it is empty. Connections to one name share one look-up. */
typedef struct {
    Lookup slots[LOOKUP_SLOTS];
} Lookups;

/* True with the answer. Else a look-up is pending: ask again after the next lookup_collect. */
bool lookups_find(Lookups *lookups, const char *name, Addresses *found) MUST_CHECK;

void lookup_collect(Lookup *lookup);
void lookups_close(Lookups *lookups);

/* Appends the addresses of this machine's interfaces. */
bool lookup_own_addresses(Arena *arena, Ips *own) MUST_CHECK;
