/* The smallest manifest that covers what a watched program used or was refused. */
#pragma once

#include "engine/denials/attempt.h"
#include "engine/pipeline/request.h"
#include "engine/store/record.h"

/* YAML with every invisible character escaped, in the arena; or NULL when no manifest can hold
 * the command. `request` has an argv, and `record` is of its run. */
const char *learn_manifest(Arena *arena, const char *name, const Request *request,
                           const Record *record, const Observation *seen, Error *error) MUST_CHECK;
