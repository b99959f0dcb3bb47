/* What the sandbox refused a run, and the words that say how to request it. */
#pragma once

#include "engine/denials/attempt.h"

typedef struct {
    Place place;      /* of a path */
    const char *what; /* "writing /srv/x" */
    const char *flag; /* "--write /srv/x", fit for a shell; NULL when nothing can grant it */
} Denial;

typedef struct {
    VECTOR(Denial) listed;
    bool more; /* than are listed */
} Denials;

void denials_add_attempts(Arena *arena, const Places *places, const Attempts *attempts,
                          Denials *denials);
void denials_add_connections(Arena *arena, const Connections *connections, Denials *denials);

/* True for a refused port of the loopback on which the host has no server either. */
bool connection_fails_outside(Arena *arena, const Connection *connection);

/* As --net takes it. */
const char *net_value(Arena *arena, const char *host, int port);

/* One line for all of them, of which there must be some; and a line for one. A tool takes no flags.
 */
const char *denials_summary(Arena *arena, const Denials *denials, bool of_tool);
const char *denial_line(Arena *arena, const Denial *denial);
