/* The requester's side of the queue. A claim ties a record to the living process that made it:
 *
 *   claim_open -> [claim_wait -> claim_start] -> claim_finish -> claim_close
 *
 * An approved record can pass to another process:
 *
 *   claim_wait -> claim_hold -> claim_close, then claim_resume -> claim_start_held -> claim_finish
 *
 * The caller's Record stays unmasked; what is stored is masked. */
#pragma once

#include "engine/approval/live/live.h"
#include "engine/approval/queue.h"

enum { STORED_OUTPUT_BYTES = 64 * 1024 };

typedef struct Claim Claim;

/* Stores a new record with the outcome that it has (pending, running, or an ended one), and sets
 * its id and time. In the same step it counts a use of each grant in `used` and of its rules, keeps
 * the session alive, and reaps dead requests. The claim lives in `arena` and borrows `record`. */
Claim *claim_open(Store *store, Arena *arena, Record *record, const GrantIds *used, Error *error)
    MUST_CHECK;

typedef enum {
    WAIT_APPROVED, /* these two set the record's answered_by, scope, withheld and message */
    WAIT_DENIED,
    WAIT_EXPIRED,
    WAIT_GRANTS_CHANGED, /* still pending: decide again, then start or wait on */
    WAIT_INPUT,          /* still pending: `input_fd` is readable */
    WAIT_PAUSED,         /* still pending: a preview is ordered, being read or being applied */
    WAIT_APPLIED,        /* its preview was: nothing may run, so finish the record */
    WAIT_FAILED,
    WAIT_NO_NEWS, /* only from claim_check() */
} WaitResult;

/* Sleeps until one of those happens. `deadline_ms` is on the steady clock; `input_fd` may be -1.
 * An approval counts only if it is signed over this process's own unmasked command, directory and
 * capabilities. After WAIT_DENIED and WAIT_EXPIRED the record has ended. */
WaitResult claim_wait(Claim *claim, int64_t deadline_ms, int input_fd, Error *error) MUST_CHECK;

/* The same without sleeping, and never WAIT_PAUSED. An answer to a question also notifies the FIFO
 * of the run that it is `during`. */
WaitResult claim_check(Claim *claim, int64_t deadline_ms, Error *error) MUST_CHECK;

/* Whether, when the store was last read, its preview was being applied or had been. */
bool claim_is_reserved(const Claim *claim);

/* Stores when the request will expire, on the wall clock: 0 for not yet known. It does nothing to
 * one that has ended. */
bool claim_move_deadline(Claim *claim, int64_t deadline_ms, Error *error) MUST_CHECK;

/* Moves a pending record to running, which uses its approval up. With `settled_by`, those grants
 * stand in for an answer, and the record's capabilities are stored again; it then fails if a
 * denial came first. What the owner withheld is taken out of the record's capabilities. */
bool claim_start(Claim *claim, const GrantIds *settled_by, Error *error) MUST_CHECK;

/* As claim_start(), but the record stays pending, out of the queue, and outlives this process. It
 * expires after HOLD_MS, or with its session. */
bool claim_hold(Claim *claim, const GrantIds *settled_by, Error *error) MUST_CHECK;

/* Takes over a held record, and loads it into `record`. Succeeds only once, and only if the id,
 * command, directory and capabilities of `unmasked` are those that were approved. */
Claim *claim_resume(Store *store, Arena *arena, const Record *unmasked, Record *record,
                    Error *error) MUST_CHECK;

/* Moves a resumed record to running. */
bool claim_start_held(Claim *claim, Error *error) MUST_CHECK;

/* Lends the owner's line to the running command. What it publishes goes when the record ends. */
Live *claim_live(Claim *claim);

/* Stores the record's outcome, exit code, duration, message and notes, and the end of `output`
 * (or NULL). Give it somewhat more than is kept, so that a secret across the cut is masked. */
bool claim_finish(Claim *claim, const Text *output, Error *error) MUST_CHECK;

/* Accepts NULL. A record left unfinished is reaped as interrupted. */
void claim_close(Claim *claim);
