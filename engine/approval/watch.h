/* Sleeping until the store changes, without polling. */
#pragma once

#include "engine/store/store.h"

#include <signal.h>
#include <stdint.h>

typedef struct Watch Watch;

/* Open it before reading the store, so that no change is missed. Close it before the store. */
Watch *watch_open(Store *store, Arena *arena, Error *error) MUST_CHECK;

typedef struct {
    bool changed; /* another process wrote to the store, or a requester died */
    bool input;   /* `input_fd` is readable, or has hung up */
} WatchEvents;

/* Returns at an event, at a signal, or after `timeout_ms` (negative: never). `input_fd` may be -1.
 * A `signal_mask` that is not NULL is in force while it sleeps, as for ppoll. */
bool watch_wait(Watch *watch, int input_fd, int64_t timeout_ms, const sigset_t *signal_mask,
                WatchEvents *events, Error *error) MUST_CHECK;

/* Accepts NULL. */
void watch_close(Watch *watch);
