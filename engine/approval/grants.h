/* Stored grants, and the sessions that they last for. A grant without a valid signature, or of a
 * session that has ended or has been idle for 12 hours, is never returned. */
#pragma once

#include "engine/policy/verdict.h"
#include "engine/store/store.h"

/* Appends the grants of this workspace and session whose key is one of `keys`. Only reads. */
bool grants_find(Store *store, Arena *arena, const char *workspace, const char *session,
                 const Strings *keys, Grants *found, Error *error) MUST_CHECK;

/* All of them, oldest first. */
bool grants_list(Store *store, Arena *arena, Grants *grants, Error *error) MUST_CHECK;

/* Stores a grant that no request offered, such as trust in a workspace, and sets its id. */
bool grants_add(Store *store, Grant *grant, Answerer by, Error *error) MUST_CHECK;

/* Counts a use of each, outside any request. Fails if one has been revoked. */
bool grants_use(Store *store, const GrantIds *ids, Error *error) MUST_CHECK;

/* Fails when there is no such grant. */
bool grants_revoke(Store *store, int64_t id, Answerer by, Error *error) MUST_CHECK;

/* Call it before using the session's /tmp. It ends a session that has gone idle now, rather than
 * when the request is stored, which would take that directory from under the command. `renewed`
 * says whether the directory may have been removed. */
bool session_resume(Store *store, const char *session, bool *renewed, Error *error) MUST_CHECK;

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

/* Where a session's private /tmp and a workspace's private caches are kept. Creates nothing. */
const char *session_tmp_directory(Arena *arena, const Host *host, const char *session);
const char *workspace_cache_directory(Arena *arena, const Host *host, const char *workspace);

/* Few, because a Unix socket's whole path must fit 108 bytes. */
enum { SESSION_NAME_DIGITS = 12 };

/* Where an agent's session keeps what no command may touch, until it ends: by the session, or by
 * a word that starts with the name of its /tmp directory. Creates nothing. */
const char *session_agent_directory(Arena *arena, const Host *host, const char *session);
const char *session_agent_directory_of(Arena *arena, const Host *host, const char *word);
