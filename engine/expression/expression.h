/* JavaScript expressions, evaluated by Duktape in a child process that has no files, network or
 * host objects, under a time and a memory limit. */
#pragma once

#include "engine/formats/json.h"

/* Each field of `context`, an object or NULL, becomes a variable. The caller owns the result. NULL,
 * with the cause, when the expression threw or passed a limit. */
json_t *expression_evaluate(Arena *arena, const char *expression, const json_t *context,
                            Error *error) MUST_CHECK;

/* The same, as one line of ASCII JSON in the arena. Numbers are as JavaScript writes them, where
 * Jansson would turn 0.1 into 0.10000000000000001. */
const char *expression_evaluate_text(Arena *arena, const char *expression, const json_t *context,
                                     Error *error) MUST_CHECK;
