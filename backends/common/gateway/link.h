/* One connection through the gateway, from its arrival to its report. */
#pragma once

#include "backends/common/gateway/flow.h"
#include "backends/common/gateway/gateway.h"
#include "backends/common/gateway/route.h"

#define NO_DEADLINE INT64_MAX

/* What the links of a gateway share. */
typedef struct {
    const RunSpec *spec;
    const RunHooks *hooks;
    Lookups lookups;
    FlowTools tools;
} LinkCommons;

typedef enum {
    LINK_HELD, /* the owner is being asked */
    LINK_ROUTING,
    LINK_DIALLING,
    LINK_GREETING, /* the owner's proxy has yet to answer */
    LINK_RELAYING,
    LINK_PARTING, /* the client has been told no, and is heard out so that it gets to read that */
    LINK_OVER,
} LinkState;

enum { INSIDE, OUTSIDE, SIDES };

typedef struct {
    Arena *arena; /* its own, and it lives there */
    LinkCommons *commons;
    LinkState state;
    int64_t deadline;
    int sockets[SIDES];
    Flow flows[SIDES]; /* by the side that they come from */
    bool joined;       /* either side may be the command's, and there is nothing to report */
    bool reportable;
    Address target;
    void (*answer)(Arena *arena, int inside, const Connection *connection);
    Route route;
    size_t attempts;
    Text reply; /* of the owner's proxy, so far */
} Link;

/* Takes the sockets. Follow it with link_join, link_begin or link_turn_away. */
Link *link_new(Arena *parent, LinkCommons *commons, int inside, int outside) NEVER_NULL;
void link_join(Link *link);
void link_begin(Link *link, const Passage *passage);
void link_turn_away(Link *link, const Passage *passage, const char *why);

/* Try again what a LINK_HELD and a LINK_ROUTING link wait for. */
void link_admit(Link *link);
void link_route(Link *link);

/* The events that it waits for on one side, or 0. */
short link_interest(const Link *link, int side);
void link_advance(Link *link, const short events[SIDES], int64_t now);

/* True while something that the command sent may yet be delivered. */
bool link_is_delivering(const Link *link);

/* Ends it wherever it stands, and reports. link_close only closes. */
void link_finish(Link *link);
void link_close(Link *link);
