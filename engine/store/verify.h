/* Checking that the history is what Bailiff wrote. */
#pragma once

#include "engine/store/store.h"

#include <stdint.h>

/* A token for the latest event, to be kept somewhere else. A chain cannot show that its own tail
 * was cut; a token from before the cut does. */
const char *history_head(Store *store, Arena *arena, Error *error) MUST_CHECK;

/* True when the text has the form of such a token. */
bool history_is_head(Arena *arena, const char *token);

typedef struct {
    int64_t events;
    int64_t requests;
} Verified;

/* Checks the chain, then that it still holds `head` (or NULL), then the index and the stored output
 * against it. Fails with the first fault. */
bool history_verify(Store *store, const char *head, Verified *verified, Error *error) MUST_CHECK;

/* The same check a little at a time, while others write. It lives in its arena. */
typedef struct Check Check;

Check *check_start(Store *store, Arena *arena);

/* Does a few milliseconds of it, and holds nothing afterwards. Fails with the first fault. Sets
 * `percent` to 100 only when it has checked everything; a later step checks what was added since.
 */
bool check_step(Check *check, int *percent, Error *error) MUST_CHECK;
