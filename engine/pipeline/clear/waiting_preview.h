/* The requester's side of a preview of its waiting request: performing it, keeping the request from
 * expiring meanwhile, and standing in for the run once the preview has been applied. */
#pragma once

#include "engine/pipeline/clear/question.h"
#include "engine/pipeline/frontend.h"

/* Follows WAIT_PAUSED, and moves the deadline on by as long as it took. It returns what
 * claim_wait() would, or WAIT_NO_NEWS; WAIT_EXPIRED also stands for a signal. `previewed` gets the
 * last preview that the owner asked for. */
WaitResult waiting_preview_serve(Question *question, const Frontend *frontend, int input_fd,
                                 Replay *previewed, Error *error) MUST_CHECK;

/* Once the request no longer waits. Its preview outlasts an expiry, but no other answer. */
void waiting_preview_withdraw(const Recorder *recorder, const Replay *previewed, bool applied);

/* Ends the record as the applied preview's run ended. */
bool waiting_preview_record(Recorder *recorder, const Replay *applied, Error *error) MUST_CHECK;
