/* Sessions: keeping them alive, ending them, and the sweep that ends the idle ones. */
#pragma once

#include "engine/store/record.h"
#include "engine/store/store.h"

/* Call it before using the session's /tmp. It ends a session that has gone idle now, rather than
 * when the request is stored, which would take that directory from under the command. */
bool session_resume(Store *store, const char *session, Error *error) MUST_CHECK;

/* Notes that the session is in use, as storing a request does. One that had gone idle ends first.
 */
bool session_keep_alive(Store *store, const char *session, Error *error) MUST_CHECK;

/* Ends the session if it has gone idle. `over` says whether it has ended, now or earlier. */
bool session_end_if_idle(Store *store, const char *session, bool *over, Error *error) MUST_CHECK;

typedef struct {
    const char *name;
    int64_t last_seen_ms; /* to the minute */
} Session;

typedef VECTOR(Session) Sessions;

/* Appends those that have not ended or gone idle, the most recently used first. */
bool sessions_list(Store *store, Arena *arena, Sessions *sessions, Error *error) MUST_CHECK;

/* Revokes the session's grants, stops its background runs and removes its /tmp. Fails when there
 * is no such session. */
bool session_end(Store *store, const char *session, Answerer by, size_t *revoked, Error *error)
    MUST_CHECK;

/* Reaps, and sweeps whether or not that is due. */
bool sweep_now(Store *store, Error *error) MUST_CHECK;

/* A step of the caller's write transaction, as is the next. Notes that the session is in use. One
 * that had gone idle is ended first, and starts afresh. Both set `ended` if they end any: call
 * sessions_clean_up() after the commit. */
bool session_touch(Store *store, Arena *arena, const char *session, bool *ended, Error *error)
    MUST_CHECK;

/* When it is due, ends some idle sessions and removes some old output. */
bool sweep_if_due(Store *store, Arena *arena, bool *ended, Error *error) MUST_CHECK;

/* Removes the /tmp directories of ended sessions. What it cannot remove waits for the next time. */
void sessions_clean_up(Store *store, Arena *arena);
