/* Runs a command as a child of this process, for every backend that does so. Three processes take
 * part:
 *
 *   the supervisor    is the caller: it relays streams, the terminal and signals, and keeps time
 *   the init process  is its child: it leads the session, adopts orphans, watches the limits, and
 *                     kills whatever is left when the command or the supervisor ends
 *   the command       is the child of the init process
 *
 * A backend says how they are confined. The caller must be single-threaded, unless its host is
 * `embedded`: then no signal is relayed, and no stream may be a terminal. */
#pragma once

#include "backends/common/gateway/gateway.h"
#include "backends/common/process/init/setup_failure.h"
#include "backends/common/process/seccomp/interception.h"
#include "engine/sandbox/backend.h"

/* In the supervisor: takes the descriptor of a REPORT_NETWORK. */
typedef struct {
    void (*take)(void *context, int namespace);
    void *context;
} NetworkTaker;

typedef enum { MONITOR_GO_ON, MONITOR_STOP, MONITOR_STOP_SILENTLY } MonitorVerdict;

/* In the supervisor: looks after the sandbox while the command runs. */
typedef struct {
    void *context;
    /* Takes the descriptor of a REPORT_MOUNTS. `child` is the process that supervise() started. */
    void (*attach)(void *context, pid_t child, int mounts);
    PollRequest (*before_poll)(void *context); /* only its descriptor and its time count */
    /* After each sleep, and before any output is passed on. A silent stop passes on no more. */
    MonitorVerdict (*check)(void *context, Error *error);
    /* Returns a descriptor that is slow to close, or -1. The init process closes it. */
    int (*release)(void *context);
} Monitor;

/* The functions run after a fork, so they must be async-signal-safe. Either may be NULL. */
typedef struct {
    const void *context;
    unsigned long namespaces;   /* CLONE_NEW* flags that the init process starts in */
    Interception *interception; /* or NULL */
    const Monitor *monitor;     /* or NULL; needed if `enter` sends REPORT_MOUNTS */
    NetworkTaker network;       /* needed if `enter` makes that report */

    /* In the init process. It sends REPORT_USABLE on `channel` as soon as it knows that the backend
     * works here: a failure before that makes the run RUN_UNAVAILABLE. */
    bool (*enter)(const void *context, int channel, SetupFailure *failure);

    /* In the command's process, with its streams in place, just before exec. NULL also means that
     * the command may be handed the requester's own input descriptor. */
    bool (*restrict_command)(const void *context, SetupFailure *failure);

    /* Or NULL. supervise() polls it while the command runs, and closes it. */
    Gateway *gateway;
} Confinement;

/* See Backend.execute. The command gets `environment`, not the spec's. */
RunResult supervise(Arena *arena, const RunSpec *spec, const Strings *environment,
                    const Confinement *confinement, const RunHooks *hooks, Error *error);
