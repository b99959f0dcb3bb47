/* Letting go of old history. Each removal is itself an event, so the chain still verifies. */
#pragma once

#include "engine/store/store.h"

#include <stdint.h>

/* Fields of those events: the last request, event and event's mac that went. */
#define FIELD_LAST_REQUEST "last_request"
#define FIELD_LAST_EVENT "last_event"
#define FIELD_LAST_MAC "last_mac"

/* Removes the oldest requests, up to the first that is live or was made at `before_ms` or later.
 * It works in steps, so that other processes can write meanwhile. */
bool history_prune(Store *store, int64_t before_ms, int64_t *removed, Error *error) MUST_CHECK;

/* In a write transaction: removes a bounded amount of output older than 30 days. Sets `more` if
 * it stopped at the bound. */
bool history_expire_output(Store *store, int64_t now_ms, bool *more, Error *error) MUST_CHECK;
