/* What a run did on the network. Strings are borrowed from the arena that the value was made in. */
#pragma once

#include "engine/formats/json.h"

#include <stdint.h>

typedef enum {
    CONNECTION_ALLOWED,
    CONNECTION_REFUSED,       /* it was not granted */
    CONNECTION_LOCAL_ADDRESS, /* it was, but the name leads to a local address that was not */
    CONNECTION_FAILED,        /* it was, but the look-up or the connection failed */
} ConnectionVerdict;

extern const char *const CONNECTION_VERDICT_NAMES[];

typedef struct {
    const char *host;
    int port;
    ConnectionVerdict verdict;
    const char *detail; /* the local address, or why it failed; else NULL */
    int64_t sent_bytes;
    int64_t received_bytes;
    int64_t count; /* in a list: how many with this host, port and verdict it sums */
} Connection;

typedef VECTOR(Connection) Connections;

/* For each verdict, so that refusals cannot crowd out what was allowed. Any more are summed under
 * this host, with port 0. */
enum { MOST_DESTINATIONS = 100 };
#define OTHER_DESTINATIONS "(others)"

/* "host:443" or "[::1]:443", as --net takes it. */
const char *connection_destination(Arena *arena, const char *host, int port);

/* Counts one connection, and copies what it keeps. */
void connections_add(Arena *arena, Connections *list, const Connection *connection);

json_t *connections_to_json(Arena *arena, const Connections *list);
Connections connections_from_json(Arena *arena, const json_t *array);
