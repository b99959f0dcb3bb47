/* One request from start to end: parse, analyse, resolve capabilities, decide, ask, choose a
 * backend, run, record. Every front end calls pipeline_run(). */
#pragma once

#include "engine/approval/queue.h"
#include "engine/changes/preview_store.h"
#include "engine/denials/attempt.h"
#include "engine/pipeline/engine.h"
#include "engine/pipeline/request.h"

/* How the pipeline reaches whoever made the request. Any callback may be NULL. */
typedef struct {
    void *context;
    int input; /* the command's streams; an output of -1 goes only to `on_output` */
    int output;
    int errors;
    void (*on_output)(void *context, Stream stream, const char *bytes, size_t length);
    void (*on_warning)(void *context, const char *warning);
    /* The request now waits. Returns a descriptor on which the owner may answer in place, or -1.
     * A question `during` the run comes here too, and is never answered in place. */
    int (*on_waiting)(void *context, const Record *record);
    /* That descriptor is readable. Returns false when no answer will come from there. */
    bool (*on_input)(void *context, const Record *record, Answer *answer);
    /* A background run has started, and has not ended at once. */
    void (*on_under_way)(void *context, const Record *record);
    /* The command died of Ctrl-C. May be NULL. */
    void (*on_ctrl_c)(void *context, CtrlC how);
    /* Where a line's shell ended, as the command saw it and as it claims: hostile text. */
    void (*on_directory)(void *context, const char *directory);
    /* What a watched command did. Its parts live in the request's arena. */
    void (*on_observed)(void *context, const Observation *seen);
} Frontend;

/* Fills `record`, unmasked, in the arena; its outcome says how the request ended. False means that
 * Bailiff itself failed. The record's id is 0 if that was before anything was stored. */
bool pipeline_run(Engine *engine, Arena *arena, const Request *request, const Frontend *frontend,
                  Record *record, Error *error) MUST_CHECK;

/* The same, but nobody is asked, and the command runs against a copy of the workspace. `preview`
 * is sealed under the record's id, unless the record is denied or interrupted: its own id is then
 * 0. */
bool pipeline_preview(Engine *engine, Arena *arena, const Request *request,
                      const Frontend *frontend, Record *record, StoredPreview *preview,
                      Error *error) MUST_CHECK;
