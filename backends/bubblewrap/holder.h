/* bwrap builds the sandbox around an idle `cat`, the holder, and the init process then joins it
 * there. As bwrap's own child, a command would lose its exit signal, Ctrl-Z and any Ctrl-C that it
 * handles, since bwrap relays none of them.
 *
 *   supervisor -> anchor -> bwrap -> bwrap's init -> holder
 *                        -> init process -> command
 *
 * The anchor stays outside the PID namespace. It dies with the supervisor, bwrap dies with it, and
 * everything in the sandbox dies with bwrap. */
#pragma once

#include "backends/bubblewrap/plan.h"

typedef struct {
    const BwrapPlan *plan;
    char **argv;
    int errors_pipe[2]; /* a pipe from bwrap's standard error */
} Holder;

/* Borrows the plan. After success, always close it. */
bool holder_open(Holder *holder, const BwrapPlan *plan, Error *error) MUST_CHECK;

/* See Confinement.enter. The caller becomes the anchor, and success is returned in a child of it.
 * Async-signal-safe. */
bool holder_enter(const Holder *holder, int channel, SetupFailure *failure) MUST_CHECK;

/* After a failure to enter: replaces the error with what bwrap said, if it said anything. */
void holder_explain(const Holder *holder, Error *error);

void holder_close(Holder *holder);
