/* Ending the requests whose processes have gone, and removing what they left. */
#pragma once

#include "engine/store/store.h"

/* Ends, as interrupted, every pending or running record whose process has died. */
bool queue_reap(Store *store, Error *error) MUST_CHECK;

/* A step of the caller's write transaction, as is the next. Ends the live requests whose wake FIFOs
 * are abandoned: as interrupted, or as expired when they were held and their time is up. Removes
 * the files of requests that are not live. */
bool requests_reap(Store *store, Arena *arena, Error *error) MUST_CHECK;

/* Ends, as expired, the session's held requests. */
bool requests_release(Store *store, Arena *arena, const char *session, Error *error) MUST_CHECK;
