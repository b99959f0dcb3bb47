/* Starts the owner's `notify` command when requests arrive, and never waits for it. One runs at a
 * time, with a pause between, and what arrives meanwhile is announced as one. */
#pragma once

#include "tui/console/console.h"

#include <sys/types.h>

/* Starts zeroed. */
typedef struct {
    pid_t child; /* 0 when none runs */
    int64_t free_ms;
    int64_t deadline_ms;
    int64_t announced_id;
    bool due;
    bool complained;
} Notifier;

/* Call it after each load, before `ringing` is cleared, and when a child ends. Returns how long
 * until it must be called again, or -1. */
int64_t notifier_tend(Notifier *notifier, Console *console);
