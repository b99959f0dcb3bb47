/* A request that waits for the owner, whether before a run or during one. Nothing here sleeps:
 *
 *   question_ask -> (claim_wait or claim_check -> question_advance)... */
#pragma once

#include "engine/pipeline/recorder.h"

/* An approved request starts at once, or is held for a ticket. */
typedef enum { CLEAR_TO_RUN, CLEAR_TO_HOLD } ClearTo;

typedef struct {
    const Plan *plan;   /* once grants have settled it, theirs */
    Recorder *recorder; /* which has described the plan */
    ClearTo purpose;
    int64_t deadline_ms; /* on the steady clock */
} Question;

typedef enum {
    QUESTION_WAITS,
    QUESTION_APPROVED, /* the record is running or held, with the capabilities that it gets */
    QUESTION_APPLIED,  /* by its preview, so nothing may run */
    QUESTION_ENDED,    /* the record has: denied, expired or interrupted */
    QUESTION_FAILED,
} QuestionState;

/* Stores the record as pending, or with no time to wait, as expired. */
QuestionState question_ask(Question *question, int64_t wait_ms, Error *error) MUST_CHECK;

QuestionState question_advance(Question *question, WaitResult news, Error *error) MUST_CHECK;

/* The plan by which new grants cover it, or NULL. */
const Plan *question_granted(const Question *question);
