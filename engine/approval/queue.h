/* The owner's side of the queue: what waits, answering it, and stopping what runs. */
#pragma once

#include "engine/approval/narrowing.h"
#include "engine/store/history.h"

/* The requests that wait for an answer, oldest first. Calls queue_reap() first. */
bool queue_pending(Store *store, Arena *arena, Records *pending, Error *error) MUST_CHECK;

typedef struct {
    bool approved;
    Scope scope;    /* of an approval */
    bool confirmed; /* the owner typed the confirmation that an escalation needs */
    Answerer by;
    const char *message; /* with a denial, or NULL */
    Narrowing narrowing; /* with an approval */
} Answer;

/* Signs the answer, stores the record's offers as grants if the scope lasts, and wakes whoever
 * waits, all or nothing. The first answer wins. Fails, saying why, for a request that is not
 * waiting, an unconfirmed escalation, a lasting scope where nothing is offered, or a narrowing
 * that would not hold. */
bool queue_answer(Store *store, int64_t id, const Answer *answer, Error *error) MUST_CHECK;

/* Why an ended request cannot be granted for next time, as a sentence; or NULL if it can. */
const char *queue_why_not_grantable(const Record *record);

/* Stores as grants the offers of a request that expired or that the owner denied, and wakes whoever
 * waits. The request keeps its outcome. `answer` is an approval with a lasting scope. */
bool queue_grant_afterwards(Store *store, int64_t id, const Answer *answer, Error *error)
    MUST_CHECK;

/* Tells a running request to end its whole tree, and does not wait for that. Fails, saying why,
 * for one that is not running. */
bool queue_stop(Store *store, int64_t id, Error *error) MUST_CHECK;
