/* The supervisor's part of one connection: it admits it, makes the outward socket, gives that to
 * the relay process, and reports. It reads nothing that either end sends. */
#pragma once

#include "backends/common/gateway/relay_process.h"
#include "backends/common/gateway/route.h"

/* What the dials of a gateway share. */
typedef struct {
    const RunSpec *spec;
    const RunHooks *hooks;
    Lookups lookups;
    RelayProcess relay;
    int64_t total_bytes; /* as the relay process has reported them */
} DialCommons;

typedef enum {
    DIAL_HELD, /* the owner is being asked */
    DIAL_ROUTING,
    DIAL_CONNECTING,
    DIAL_RELAYED,
    DIAL_OVER,
} DialState;

typedef struct {
    Arena *arena; /* its own, and it lives there */
    DialCommons *commons;
    int64_t id;
    DialState state;
    int64_t deadline;
    int client; /* -1 when the relay process has it */
    int server;
    short events;   /* of `server`, in the last poll */
    Address target; /* empty for a joined one, which is not reported */
    Route route;
    size_t attempts;
} Dial;

/* Takes `client`. Follow it with dial_begin or dial_join. */
Dial *dial_new(Arena *parent, DialCommons *commons, int64_t id, int client) NEVER_NULL;

/* With an `obstacle`, it fails at once for that reason. */
void dial_begin(Dial *dial, const char *host, int port, const char *obstacle);
void dial_join(Dial *dial, int server);

/* Try again what a DIAL_HELD and a DIAL_ROUTING one wait for. */
void dial_admit(Dial *dial);
void dial_route(Dial *dial);

void dial_advance(Dial *dial, int64_t now);

/* Takes a FROM_RELAY_FAILED or FROM_RELAY_CLOSED. False if it cannot be true. */
bool dial_conclude(Dial *dial, const RelayMessage *report) MUST_CHECK;

/* Ends it wherever it stands, and reports. dial_close only closes. */
void dial_finish(Dial *dial);
void dial_close(Dial *dial);
