/* Background runs last as long as their session, and do not keep it alive. */
#pragma once

#include "engine/store/record.h"
#include "engine/store/store.h"

/* Tells each of the session's background runs to stop, and does not wait for that. */
bool background_stop_all(Store *store, Arena *arena, const char *session, Error *error) MUST_CHECK;

/* Whether the session has a live request other than a background run. */
bool background_session_is_busy(Store *store, Arena *arena, const char *session, bool *busy,
                                Error *error) MUST_CHECK;

/* Notes that this process supervises that run. */
bool background_claim(Arena *arena, const Host *host, const char *session, int64_t id, Error *error)
    MUST_CHECK;

/* The process that has claimed the run, or 0. */
int64_t background_supervisor(Arena *arena, const Host *host, const char *session, int64_t id);

/* Removes the claim and the sockets of a run that has ended, if it had any. */
void background_withdraw(const Store *store, Arena *arena, const Record *record);
