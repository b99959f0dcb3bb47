/* What a run did on the network. Strings are borrowed from the arena that the value was made in. */
#pragma once

#include "engine/base/vector.h"

#include <stdint.h>

typedef enum {
    CONNECTION_ALLOWED,
    CONNECTION_REFUSED,       /* it was not granted */
    CONNECTION_LOCAL_ADDRESS, /* it was, but the name leads to a local address that was not */
    CONNECTION_FAILED,        /* it was, but the look-up or the connection failed */
} ConnectionVerdict;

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
