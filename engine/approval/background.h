/* Background runs last as long as their session, and do not keep it alive. */
#pragma once

#include "engine/store/store.h"

/* Tells each of the session's background runs to stop, and does not wait for that. */
bool background_stop_all(Store *store, Arena *arena, const char *session, Error *error) MUST_CHECK;

/* Whether the session has a live request other than a background run. */
bool background_session_is_busy(Store *store, Arena *arena, const char *session, bool *busy,
                                Error *error) MUST_CHECK;
