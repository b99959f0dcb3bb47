/* JavaScript expressions, evaluated by Duktape in a child process that has no files, network or
 * host objects, under a time and a memory limit.
 *
 *   evaluation_start -> [poll evaluation_fd] -> evaluation_finish */
#pragma once

#include "engine/formats/json.h"

typedef struct Evaluation Evaluation;

/* Each field of `context`, an object or NULL, becomes a variable. Lives in the arena. After
 * success, always finish it. */
Evaluation *evaluation_start(Arena *arena, const char *expression, const json_t *context,
                             Error *error) MUST_CHECK;

/* Readable once evaluation_finish() would not block. */
int evaluation_fd(const Evaluation *evaluation);

/* Waits if need be. The caller owns the result. NULL, with the cause, when the expression threw or
 * passed a limit. */
json_t *evaluation_finish(Evaluation *evaluation, Error *error) MUST_CHECK;

/* Both steps in one. */
json_t *expression_evaluate(Arena *arena, const char *expression, const json_t *context,
                            Error *error) MUST_CHECK;

/* The same, as one line of ASCII JSON in the arena. Numbers are as JavaScript writes them, where
 * Jansson would turn 0.1 into 0.10000000000000001. */
const char *expression_evaluate_text(Arena *arena, const char *expression, const json_t *context,
                                     Error *error) MUST_CHECK;
