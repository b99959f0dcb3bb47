/* Runs the console on the terminal: draw, sleep until something happens, act, and again. */
#pragma once

#include "tui/console/console.h"

/* Returns when the owner quits, with `status` 0, or at a signal, with 128 and its number. The
 * terminal is then as it was, and those signals stay blocked. `guide` may be NULL. */
bool console_run(Arena *arena, Engine *engine, const Guide *guide, int *status, Error *error)
    MUST_CHECK;
