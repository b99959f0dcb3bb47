/* The smallest manifest that covers what a watched program used or was refused. */
#pragma once

#include "engine/denials/attempt.h"
#include "engine/store/record.h"

typedef struct {
    const char *name;
    Strings argv;
    const char *purpose; /* or NULL */
    int64_t timeout_ms;  /* these two are 0 for the usual */
    int64_t memory_mb;
} WatchedCommand;

/* YAML with every invisible character escaped, in the arena; or NULL when no manifest can hold
 * the command. `record` is of its run. */
const char *learn_manifest(Arena *arena, const WatchedCommand *watched, const Record *record,
                           const Observation *seen, Error *error) MUST_CHECK;
