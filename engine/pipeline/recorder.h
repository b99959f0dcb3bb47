/* The last stage: a request's record, from its description to its end. A record is stored as soon
 * as the request waits or starts, so the stages before add to it as they go. */
#pragma once

#include "engine/approval/claim.h"
#include "engine/pipeline/plan.h"

/* What the owner's answer was about. */
typedef struct {
    int64_t id; /* of the record; 0 when nobody was asked */
    const char *cwd;
    Capabilities capabilities;
    Decision decision; /* what policy said once the answer was in */
    GrantIds grants;   /* that it rests on */
} Approval;

typedef struct {
    Engine *engine;
    Arena *arena;
    Record *record;       /* borrowed, and unmasked */
    const GrantIds *used; /* by the plan that it describes */
    Claim *claim;         /* NULL until the record is stored. Whoever made the recorder closes it */
    Text output;          /* the end of the command's */
} Recorder;

#define UNDESCRIBED_RECORD ((Record){.outcome = OUTCOME_ERROR, .exit_code = NO_EXIT_CODE})

/* Every record is built here. */
Record record_from_plan(Arena *arena, const Plan *plan);

Recorder recorder_new(Engine *engine, Arena *arena, Record *record);

void recorder_describe(Recorder *recorder, const Plan *plan);

/* Stores the described record for the first time. */
bool recorder_store(Recorder *recorder, Outcome outcome, Error *error) MUST_CHECK;

/* In place of those two: takes over a record that was held for a ticket. */
bool recorder_resume(Recorder *recorder, const CommandText *command, const Approval *approval,
                     Error *error) MUST_CHECK;

/* Sees to it that the record is stored as running. */
bool recorder_start(Recorder *recorder, Error *error) MUST_CHECK;

/* Adds a copy of the note, unless it is there. */
void recorder_note(Recorder *recorder, const char *note);

void recorder_add_output(Recorder *recorder, const char *bytes, size_t length);
void recorder_add_connection(Recorder *recorder, const Connection *connection);

/* Ends the record by how its run ended. `error` has the cause of one that failed. */
bool recorder_finish(Recorder *recorder, const RunResult *result, Error *error) MUST_CHECK;

/* Records Bailiff's own failure, as far as the store still works. Returns false. */
bool recorder_fail(Recorder *recorder, const Error *error);
