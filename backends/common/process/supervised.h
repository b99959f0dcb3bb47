/* One run as the supervisor sees it, shared by the files that start it, attend it and sum it up. */
#pragma once

#include "backends/common/gateway/gateway.h"
#include "backends/common/process/init/channel.h"
#include "backends/common/process/signals.h"
#include "backends/common/process/streams.h"
#include "backends/common/process/supervisor.h"

#include <sys/types.h>

/* Why the run was ended from outside. The first cause stands. */
typedef enum {
    CUT_NONE,
    CUT_BY_TIMEOUT,
    CUT_BY_MEMORY,
    CUT_BY_PROCESSES,
    CUT_BY_REQUESTER,
    CUT_BY_OWNER,
    CUT_BY_FAILURE, /* see the error */
} Cut;

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const RunHooks *hooks;
    const Confinement *confinement;
    Error *error;
    Gateway *gateway; /* or NULL */
    Signals signals;
    Streams streams;
    pid_t init;
    int channel;

    int64_t started_at; /* this and the deadline move on by the time spent suspended or asking */
    int64_t deadline;
    bool kill_ordered;
    bool is_silenced; /* no more of its output is passed on */
    bool suspend_requested;
    bool called; /* the descriptor that RunHooks.before_poll named is readable */

    bool over; /* there is no more to wait for */
    bool command_started;
    bool init_ended; /* and it said so: `status` and `leftovers` are set */
    Cut cut;
    int interrupting_signal;
    int exec_error;
    int status;
    Leftovers leftovers;
    int64_t duration_ms;
} Supervised;

/* Lets the command start, and returns when it has ended and its output is passed on. */
void run_attend(Supervised *run);

RunResult run_result(const Supervised *run);
