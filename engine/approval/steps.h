/* What the files of this folder share. Whatever writes here is one step of the caller's write
 * transaction. */
#pragma once

#include "engine/approval/grants.h"
#include "engine/store/requests.h"

/* The wake FIFO that a request's process holds from before the request is stored until it has
 * ended. */
const char *request_fifo(const Store *store, Arena *arena, int64_t id);

/* Fails, saying why, unless the request can be answered now. */
bool request_check_waiting(const StoredRequest *request, Error *error) MUST_CHECK;

bool requests_live(Store *store, Arena *arena, Numbers *ids, Error *error) MUST_CHECK;

/* Ends the live requests whose wake FIFOs are abandoned: as interrupted, or as expired when they
 * were held and their time is up. Removes the files of requests that are not live. */
bool requests_reap(Store *store, Arena *arena, Error *error) MUST_CHECK;

/* Ends, as expired, the session's held requests. */
bool requests_release(Store *store, Arena *arena, const char *session, Error *error) MUST_CHECK;

/* After the commit that made a grant. */
void requests_wake_all(Store *store, Arena *arena);

/* Sets the grant's id: that of an equal one, if there is one already. `request` may be 0. */
bool grant_insert(Store *store, Arena *arena, Grant *grant, Answerer by, int64_t request,
                  Error *error) MUST_CHECK;

/* Appends the grants in force, of this workspace and session, that have this key. */
bool grants_find_by_key(Store *store, Arena *arena, const char *workspace, const char *session,
                        const char *key, Grants *found, Error *error) MUST_CHECK;

/* Takes an expired request off the list of missed ones. */
bool request_dismiss(Store *store, Arena *arena, const StoredRequest *request, Error *error)
    MUST_CHECK;

/* Fails if one of them has been revoked. Accepts NULL. */
bool grants_count_use(Store *store, const GrantIds *ids, Error *error) MUST_CHECK;

bool grants_revoke_session(Store *store, Arena *arena, const char *session, Answerer by,
                           size_t *revoked, Error *error) MUST_CHECK;

/* Also true when the clock has gone back, since how long it has been idle is then unknown. */
bool session_is_idle(int64_t last_seen_ms, int64_t now_ms);

/* Notes that the session is in use. One that had gone idle is ended first, and starts afresh.
 * This and the next set `ended` if they end any: call sessions_clean_up() after the commit. */
bool session_touch(Store *store, Arena *arena, const char *session, bool *ended, Error *error)
    MUST_CHECK;

/* When it is due, ends some idle sessions and removes some old output. */
bool sweep_if_due(Store *store, Arena *arena, bool *ended, Error *error) MUST_CHECK;

#define SESSION_ENDED_PREFIX "ended-" /* of their names, until they are removed */

/* Removes the /tmp directories of ended sessions. What it cannot remove waits for the next time. */
void sessions_clean_up(Store *store, Arena *arena);

/* A transaction of its own: reaps, and sweeps whether or not that is due. */
bool sweep_now(Store *store, Error *error) MUST_CHECK;
