/* The requests that expired unanswered, and that the owner has not dealt with since. Only the last
 * week, and the last few thousand requests, are looked at. */
#pragma once

#include "engine/store/history.h"
#include "engine/store/requests.h"

/* Requests with the same command, workspace and needs. */
typedef struct {
    Record latest;
    size_t count;
} Miss;

typedef VECTOR(Miss) Misses;

/* Latest first. One is left out once it is dismissed or granted, a later grant covers it, or the
 * same request has since run or been denied. */
bool missed_list(Store *store, Arena *arena, Misses *misses, Error *error) MUST_CHECK;

/* Dismisses an expired request, and with it the earlier ones that it repeats. */
bool missed_dismiss(Store *store, int64_t id, Error *error) MUST_CHECK;

/* The same as a step of the caller's write transaction. */
bool request_dismiss(Store *store, Arena *arena, const StoredRequest *request, Error *error)
    MUST_CHECK;
