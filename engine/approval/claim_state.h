/* What the files of a claim share. Private to approval/: claim.c opens and finishes one,
 * claim_wait.c waits for its answer, and claim_start.c starts, holds or resumes it. */
#pragma once

#include "engine/approval/claim.h"
#include "engine/store/masking/secrets.h"
#include "engine/store/requests.h"

struct Claim {
    Store *store;
    Arena *arena;
    Record *record;
    Masker *masker;
    Outcome stored; /* the outcome that the store is known to have */
    const char *fifo_path;
    int wake_fifo;
    int64_t last_grant_seen;
    bool reserved;
    bool applied;
    Live live;
};

/* What an approval is for. It is keyed, so that a masked secret cannot be guessed from it. */
Signature claim_sign_question(const Claim *claim);

bool claim_is_answered_as_it_is(const Claim *claim, const char *answer);

bool claim_create_fifo(Claim *claim, Error *error) MUST_CHECK;

Claim *claim_new(Store *store, Arena *arena, Record *record);

void claim_start_live(Claim *claim);

/* Brings the caller's record up to date with what others have stored about a pending request. An
 * approval of anything but this record is a failure, unless grants cover the record anyway. */
bool claim_read_answer(Claim *claim, bool granted, bool *approved, Error *error) MUST_CHECK;

bool claim_fail_as_ended(const Claim *claim, Error *error);

/* The wake FIFO goes before the commit, so that no crash can leave it behind an ended request. */
bool claim_store_end(Claim *claim, const Text *output, Error *error) MUST_CHECK;
