/* One request on its way through the pipeline. Private to pipeline/. */
#pragma once

#include "engine/approval/claim.h"
#include "engine/pipeline/judge.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/replay.h"

typedef struct ToolRun ToolRun;
typedef struct Destination Destination;

typedef struct {
    int64_t settled_ms; /* these two are on the steady clock, and 0 before the command starts */
    int64_t next_check_ms;
    bool announced;
    bool session_over;
} BackgroundRun;

typedef struct {
    Arena *arena;
    const Request *request;
    const Frontend *frontend;
    Store *store;
    Judge *judge;
    ToolRun *tool; /* NULL for a command */
    Plan plan;
    bool defers;  /* it stops short of running, for a ticket */
    bool cleared; /* and it got that far */
    bool kept;    /* what it removes has saved versions */
    BackgroundRun background;
    Replay previewed; /* the last preview that the owner asked for */
    bool applied;     /* and that was the answer */
    Record *record;
    Claim *claim; /* NULL until the record is stored */
    Text output;  /* the end of it */

    int64_t began_ms;                   /* on the steady clock */
    VECTOR(Destination *) destinations; /* that it reached for, and was granted or asked about */
    size_t questions;
} Run;

/* pipeline.c: everything but running. It sets `cleared`, or leaves the record ended. */
bool run_clear(Run *run, Error *error) MUST_CHECK;

/* run_record.c */
Run run_new(Arena *arena, const Request *request, const Frontend *frontend, Record *record);
const char *run_command_text(const Run *run);
bool run_open_store(Run *run, Error *error) MUST_CHECK;
bool run_decide(Run *run, Error *error) MUST_CHECK; /* fills the plan and the record */
void run_describe(Run *run);                        /* fills the record from the plan */
void run_describe_parts(const Run *run, Record *record);
bool run_store(Run *run, Outcome outcome, Error *error) MUST_CHECK;

/* Records Bailiff's own failure, as far as the store still works. Returns false. */
bool run_fail(Run *run, const Error *error);

/* run_execute.c */
RunSpec run_spec(const Run *run, const Capabilities *capabilities);
RunHooks run_hooks(Run *run);
void run_keep_tail(Text *tail, size_t kept, const char *bytes, size_t length); /* at least `kept` */
RunResult run_execute(Run *run, Error *error);
bool run_finish(Run *run, const RunResult *result, Error *error) MUST_CHECK;

/* run_keep.c: just before the command of a stored record starts, and once it has ended. */
void run_keep(Run *run);
void run_keep_settle(Run *run);

/* explanation.c: Backend.execute, with notes on what the sandbox refused. */
RunResult run_explained(Run *run, const RunSpec *spec, const RunHooks *hooks, Error *error);

/* run_ask.c: stores the request, waits, and runs it if it is approved. */
bool run_ask(Run *run, Error *error) MUST_CHECK;
bool run_started(Run *run, Error *error) MUST_CHECK; /* runs an approved record that has started */

bool run_is_granted(Run *run, Plan *plan); /* a new grant covers the waiting request, by `plan` */

/* run_preview.c. The first follows WAIT_PAUSED, and moves the deadline on by as long as it took. It
 * returns what claim_wait() would, or WAIT_NO_NEWS; WAIT_EXPIRED also stands for a signal. */
WaitResult run_pause(Run *run, int64_t *deadline_ms, int input_fd, Error *error);
void run_leave_queue(const Run *run);
bool run_applied(Run *run, Error *error) MUST_CHECK;
void run_replay(const Frontend *frontend, const Replay *replay);

/* run_reach.c. The first two are RunHooks. `rung` says that the run's wake FIFO has been. */
Admission run_admit(void *context, const char *host, int port);
void run_connected(void *context, const Connection *connection);
void run_attend_questions(Run *run, bool woken, PollRequest *poll_request);
void run_withdraw_questions(Run *run);

/* run_background.c: adds to what the backend is told before each sleep. */
void run_background_attend(Run *run, bool called, PollRequest *poll_request);

/* run_directory.c. The first returns the file for the second, or NULL when nobody is interested. */
const char *run_directory_watch(const Run *run, RunSpec *spec);
void run_directory_report(const Run *run, const char *file);

/* run_tool.c. The first two record a refusal themselves, and leave the record denied. */
bool run_tool_prepare(Run *run, Error *error) MUST_CHECK;
bool run_tool_recheck(Run *run, Error *error) MUST_CHECK; /* after waiting for the owner */
RunResult run_tool_execute(Run *run, const RunSpec *usual, const RunHooks *hooks, Error *error);
void run_tool_count(Run *run);
bool run_tool_fixes_network(const Run *run);
