/* The relay process's part of each connection: it holds the client until the supervisor sends the
 * other socket or a refusal, and then moves the bytes. */
#pragma once

#include "backends/common/gateway/child/flow.h"
#include "backends/common/gateway/poller.h"
#include "backends/common/gateway/protocol.h"
#include "engine/caps/connection.h"

typedef struct {
    Arena *arena;
    VECTOR(struct Link *) all;
    FlowTools tools;
    int64_t last_id;
    int64_t moved_at; /* when one of them last moved bytes */
} Links;

/* Tells a client how its connection went. */
typedef void (*LinkAnswer)(Arena *arena, int inside, const Connection *connection);

/* Takes `inside`, and asks the supervisor to connect it. `preface` is copied, and goes out before
 * anything that is read from the client. */
void links_request(Links *links, int inside, const Address *target, const Text *preface,
                   LinkAnswer answer);

/* Acts on a message about one connection, and takes its descriptor. */
void links_obey(Links *links, const RelayMessage *order, int fd);

/* Before and after each wait. The first returns the earliest deadline. */
int64_t links_expect(Links *links, Poller *poller);
void links_advance(Links *links);

/* True while something that the command sent may yet be delivered. */
bool links_are_delivering(const Links *links);

/* Ends each wherever it stands, and reports. */
void links_finish(Links *links);

/* Sends the supervisor a message. */
void links_report(RelayMessage report);
