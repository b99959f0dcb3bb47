/* The way out for one admitted connection: which addresses to try, and through which proxy. */
#pragma once

#include "backends/common/gateway/lookup.h"
#include "engine/sandbox/backend.h"

typedef enum {
    ROUTE_READY,
    ROUTE_PENDING, /* on a look-up */
    ROUTE_LOCAL,   /* the address rule refuses every address */
    ROUTE_FAILED,
} RouteState;

typedef struct {
    Addresses addresses; /* those to connect to, and no other */
    int port;
    const char *greeting; /* the request for the owner's proxy, or NULL for a direct route */
    const char *detail;   /* as in Connection */
} Route;

RouteState route_find(Arena *arena, const RunSpec *spec, Lookups *lookups, const Address *target,
                      Route *route);
