/* The secrets to mask in a run's output: those that it was not given. */
#pragma once

#include "engine/pipeline/plan.h"

/* NULL for a run with full access, from which nothing is kept. Nothing is read until the command
 * prints. */
OutputSecrets *masking_begin(Arena *arena, const Plan *plan);

/* Forgets the spec's secrets, if any, and adds a note if one was masked or may have been missed. */
void masking_end(Arena *arena, const RunSpec *spec, RunResult *result);
