/* Answering a waiting request by applying its preview. That takes many steps on disk, so the
 * request is reserved first. Until the reservation is concluded nothing else can answer it, even if
 * the process that made it has died. Call both under the lock that applying takes. */
#pragma once

#include "engine/store/record.h"
#include "engine/store/store.h"

/* Succeeds without reserving for a request that nobody can answer and that never ran. Fails, saying
 * why, after another answer, during a preview, and for an escalation that is not `confirmed`. */
bool reservation_make(Store *store, int64_t id, Answerer by, bool confirmed, Error *error)
    MUST_CHECK;

/* Answers the request if its preview was `applied`, and else lets it wait on. It does nothing to
 * one that is not reserved. */
bool reservation_conclude(Store *store, int64_t id, bool applied, Error *error) MUST_CHECK;
