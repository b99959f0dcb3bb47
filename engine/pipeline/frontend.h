/* How the pipeline reaches whoever made the request. */
#pragma once

#include "engine/approval/queue.h"
#include "engine/denials/attempt.h"

/* Any callback may be NULL. */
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
    /* The command died of Ctrl-C. */
    void (*on_ctrl_c)(void *context, CtrlC how);
    /* Where a line's shell ended, as the command saw it and as it claims: hostile text. */
    void (*on_directory)(void *context, const char *directory);
    /* What a watched command did. Its parts live in the request's arena. */
    void (*on_observed)(void *context, const Observation *seen);
    /* Takes the place of listening to the owner, for a run that has no record of its own. */
    PollRequest (*before_poll)(void *context, bool readable);
} Frontend;

/* What a previewed command said and how it ended, for the requester whose preview is applied. */
typedef struct {
    int64_t id;      /* of the request; 0 when there has been no preview */
    Text streams[2]; /* by Stream */
    bool cut;
    RunResult result;
} Replay;

void frontend_warn(const Frontend *frontend, const char *warning);

/* Returns what `on_waiting` does, or -1. */
int frontend_announce_wait(const Frontend *frontend, const Record *record);

/* Does nothing unless the command died of Ctrl-C. */
void frontend_report_ctrl_c(const Frontend *frontend, const RunResult *result);

/* Gives the preview's output as if the command ran now. */
void frontend_replay(const Frontend *frontend, const Replay *replay);
