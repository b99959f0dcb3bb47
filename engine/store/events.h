/* The append-only table of events. Each is signed, and carries the signature of the one before. */
#pragma once

#include "engine/formats/json.h"
#include "engine/store/database.h"

/* The body of a request's event holds the fields of the record that it changed. */
#define EVENT_REQUESTED "requested"
#define EVENT_ANSWERED "answered"
#define EVENT_HELD "held" /* approved, and left for another process to run */
#define EVENT_RESUMED "resumed"
#define EVENT_DEADLINE "deadline" /* moved, for a preview */
#define EVENT_RESERVED "reserved" /* its preview is being applied */
#define EVENT_RELEASED "released" /* and was not, so it waits on */
#define EVENT_STARTED "started"
#define EVENT_ENDED "ended"
#define EVENT_DISMISSED "dismissed" /* the owner has dealt with one that expired */
#define EVENT_APPLIED "applied"
#define EVENT_UNDONE "undone"
#define EVENT_ROLLED_BACK "rolled_back" /* an apply or an undo that did not get to its end */

#define EVENT_GRANTED "granted"
#define EVENT_TOOL_ADDED "tool_added"
#define EVENT_TOOL_APPROVED "tool_approved"
#define EVENT_TOOL_REJECTED "tool_rejected"
#define EVENT_TOOL_VERIFIED "tool_verified"
#define EVENT_REVOKED "revoked" /* a grant, or the approval of a tool */
#define EVENT_SESSION_ENDED "session_ended"
#define EVENT_OUTPUT_EXPIRED "output_expired"
#define EVENT_PRUNED "pruned"

typedef struct {
    int64_t seq;
    int64_t time_ms;
    const char *kind;
    int64_t request;  /* or 0 */
    int64_t previous; /* the last event about the same request or grant, or 0 */
    Signature link;   /* the mac of event seq - 1; zeros for the first */
    Signature mac;
    const char *body; /* a JSON object */
} Event;

/* In a write transaction. Takes kind, request and previous from `event` and fills in the rest.
 * Takes over `body`. */
bool event_append(Store *store, Arena *arena, Event *event, json_t *body, Error *error) MUST_CHECK;

#define SELECT_EVENTS "SELECT seq, time, kind, request, previous, link, mac, body FROM events "

/* The current row of a SELECT_EVENTS query. Its strings are lent until the next row. */
Event event_from_row(const Query *query);

/* The first row of such a query, copied into the arena. With no row, event->kind is NULL. */
bool event_fetch(Query query, Arena *arena, Event *event) MUST_CHECK;
bool event_get(Store *store, Arena *arena, int64_t seq, Event *event, Error *error) MUST_CHECK;

/* The number and mac of the latest event: zeros when there is none. */
bool event_last(Store *store, int64_t *seq, Signature *mac, Error *error) MUST_CHECK;

bool event_is_authentic(const Store *store, const Event *event);

/* The caller owns the result. NULL when it is not JSON. */
json_t *event_body(const Event *event);
