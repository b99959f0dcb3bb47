/* The signed rows of the table of grants. Each function is one step of the caller's transaction,
 * and returns only grants that are in force. */
#pragma once

#include "engine/policy/verdict.h"
#include "engine/store/store.h"

/* Appends the grants in force, of this workspace and session, that have this key. */
bool grants_find_by_key(Store *store, Arena *arena, const char *workspace, const char *session,
                        const char *key, Grants *found, Error *error) MUST_CHECK;

/* Appends all of them, oldest first. Sets `saw_idle` if it passes over one of an idle session. */
bool grants_read_all(Store *store, Arena *arena, Grants *grants, bool *saw_idle, Error *error)
    MUST_CHECK;

/* Sets the grant's id: that of an equal one, if there is one already. `request` may be 0. */
bool grant_insert(Store *store, Arena *arena, Grant *grant, Answerer by, int64_t request,
                  Error *error) MUST_CHECK;

/* Fails if one of them has been revoked. Accepts NULL. */
bool grants_count_use(Store *store, const GrantIds *ids, Error *error) MUST_CHECK;

/* Fails when there is no such grant. */
bool grant_revoke(Store *store, Arena *arena, int64_t id, Answerer by, Error *error) MUST_CHECK;

bool grants_revoke_session(Store *store, Arena *arena, const char *session, Answerer by,
                           size_t *revoked, Error *error) MUST_CHECK;
