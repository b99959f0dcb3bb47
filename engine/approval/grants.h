/* Stored grants. A grant without a valid signature, or of a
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
