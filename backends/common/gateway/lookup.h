/* Finds the addresses of names without blocking. Each look-up is a confined process of its own. */
#pragma once

#include "backends/common/gateway/protocol.h"
#include "backends/common/gateway/spawn.h"

enum { LOOKUP_SLOTS = 16 };

typedef struct {
    char name[LONGEST_HOST_NAME + 1];
    Spawned child; /* while it is pending. Its channel is readable when lookup_collect has work */
    short events;  /* of that, in the last poll */
    int64_t expires_at;
    Addresses found;
} Lookup;

/* Zeroed, it is empty. Connections to one name share one look-up. */
typedef struct {
    Lookup slots[LOOKUP_SLOTS];
} Lookups;

/* True with the answer. Else a look-up is pending: ask again after the next lookup_collect. */
bool lookups_find(Arena *arena, const Host *host, Lookups *lookups, const char *name,
                  Addresses *found) MUST_CHECK;

/* False if the process failed, and not just the look-up. */
bool lookup_collect(Lookup *lookup, Error *error) MUST_CHECK;
void lookups_close(Lookups *lookups);

/* Appends the addresses of this machine's interfaces. */
bool lookup_own_addresses(Arena *arena, Ips *own) MUST_CHECK;
