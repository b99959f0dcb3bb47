/* All that a front end can do with a request. pipeline.c composes each from the same stages. */
#pragma once

#include "engine/changes/preview_store.h"
#include "engine/pipeline/frontend.h"
#include "engine/pipeline/plan.h"

/* Where a request would run, for a front end that must look at files to word it. */
typedef struct {
    const char *session;
    const Analyser *analyser; /* with its places */
} Location;

/* Fails on a bad option or a broken file of the owner's. The result lives in the arena. */
bool pipeline_locate(Engine *engine, Arena *arena, const Request *request, Location *location,
                     Error *error) MUST_CHECK;

/* Decides on any number of commands that share a request's options. It borrows the request. */
typedef struct Checker Checker;

Checker *pipeline_checker(Engine *engine, Arena *arena, const Request *request, Error *error)
    MUST_CHECK;

/* Runs nothing and records nothing. Fails only when the grants cannot be read. */
const Plan *pipeline_check(const Checker *checker, Arena *arena, const CommandText *command,
                           Error *error) MUST_CHECK;

/* Fills `record`, unmasked, in the arena; its outcome says how the request ended. False means that
 * Bailiff itself failed. The record's id is 0 if that was before anything was stored. */
bool pipeline_run(Engine *engine, Arena *arena, const Request *request, const Frontend *frontend,
                  Record *record, Error *error) MUST_CHECK;

/* The same, but nobody is asked, and the command runs against a copy of the workspace. `stored`
 * is sealed under the record's id, unless the record is denied or interrupted: its own id is then
 * 0. */
bool pipeline_preview(Engine *engine, Arena *arena, const Request *request,
                      const Frontend *frontend, Record *record, StoredPreview *stored, Error *error)
    MUST_CHECK;

/* The first half of an agent's command, for its hook: decides, and asks if need be, but runs
 * nothing. When the command may run, `*ticket` is a word of letters and digits, in the arena.
 * Otherwise it is NULL, and `record` has been stored and says how the request ended. */
bool pipeline_issue_ticket(Engine *engine, Arena *arena, const Request *request,
                           const Frontend *frontend, Record *record, const char **ticket,
                           Error *error) MUST_CHECK;

/* The second half: uses the ticket up and runs its request, without asking again. Fails unless
 * `command` is the one that it was issued for. */
bool pipeline_redeem_ticket(Engine *engine, Arena *arena, const char *ticket,
                            const CommandText *command, const Frontend *frontend, Record *record,
                            Error *error) MUST_CHECK;
