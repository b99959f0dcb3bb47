/* The supervisor's signals, read from a descriptor for the length of one run. No handler is
 * installed, and those that the requester ignores, as under nohup, stay ignored. */
#pragma once

#include "engine/base/error.h"

#include <signal.h>

typedef struct {
    int events; /* readable when signals_next has one; -1 when none are caught */
    sigset_t previous_mask;
    bool interrupt_typed; /* the last SIGINT came from the terminal */
} Signals;

bool signals_catch(Signals *signals, Error *error) MUST_CHECK;

/* The next signal that arrived, or 0. */
int signals_next(Signals *signals);

/* Stops this process, or its whole group, as job-control signal `number` would, and returns when it
 * is continued. False if it never stopped, because no shell is there to continue it. */
bool signals_suspend(int number, bool whole_group);

/* Discards those not yet read, and restores the mask. */
void signals_release(Signals *signals);
