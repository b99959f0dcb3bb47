/* The owner orders a waiting request's preview, and holds the request while reading it.
 * pipeline/pending_preview.h describes each step. */
#pragma once

#include "engine/store/store.h"

bool previewing_order(Store *store, int64_t id, Error *error) MUST_CHECK;
int previewing_hold(Store *store, int64_t id, Error *error) MUST_CHECK;
