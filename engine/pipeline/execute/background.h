/* What a background run does beside its command: it lets its requester go, and watches its session.
 */
#pragma once

#include "engine/pipeline/frontend.h"
#include "engine/pipeline/recorder.h"

/* It borrows the first three, and the rest starts zeroed. */
typedef struct {
    const Frontend *frontend;
    Recorder *recorder;
    const char *session;
    int64_t settled_ms; /* these two are on the steady clock */
    int64_t next_check_ms;
    bool announced;
    bool session_over;
} BackgroundRun;

/* Adds to what the backend is told before each sleep. */
void background_run_poll(BackgroundRun *run, bool woken, PollRequest *request);
