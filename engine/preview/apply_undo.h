/* Applying a request's previewed changes to its workspace, and taking changes back. Each happens
 * once, wholly or not at all, and is an event of that request. */
#pragma once

#include "engine/store/record.h"
#include "engine/store/store.h"

typedef struct {
    int64_t id;
    bool confirmed;            /* the owner has agreed to the protected names */
    bool escalation_confirmed; /* only to its being an escalation; `confirmed` covers that too */
    Answerer answered_by;      /* who answers the request by this, if it is still waiting */
} ApplyOptions;

/* In the arena. */
typedef struct {
    size_t changed;      /* paths */
    Strings unconfirmed; /* after a failure: the protected names that need `confirmed`, if any */
} ApplyResult;

/* Both wait for any other apply or undo. After a failure the workspace is as it was, and the error
 * names the file concerned. An undo needs no confirmation. */
bool changes_apply(Store *store, Arena *arena, const ApplyOptions *options, ApplyResult *applied,
                   Error *error) MUST_CHECK;
bool changes_undo(Store *store, Arena *arena, int64_t id, ApplyResult *applied, Error *error)
    MUST_CHECK;

/* Whether there is something to apply, or to undo, and why not. They take a few system calls, and
 * do not look for conflicts. */
bool changes_can_apply(Store *store, Arena *arena, const Record *record, Error *why) MUST_CHECK;
bool changes_can_undo(Store *store, Arena *arena, const Record *record, Error *why) MUST_CHECK;

/* Finishes or rolls back an apply or undo whose process died. It is one
 * system call when there is none. What it cannot do is left for the next start. */
void changes_recover(Store *store);

/* For a requester whose request is reserved. If the applier has died, this answers the request or
 * lets it wait on, by how far that had got. It does not wait for one that lives. */
void changes_settle(Store *store, int64_t id);
