/* A running command in the Pending view: its live output, and stopping it. */
#pragma once

#include "tui/console/pending/pending.h"

/* The action of `x`, and its obstacle. The state is a Pending. */
void running_ask_to_stop(Console *console, void *state, int argument);
const char *running_stop_obstacle(const void *state, int argument);

/* Keeps the command that was typed here selected, from the queue to its end, unless the owner has
 * selected another. Call it once a load has carried the selection over. */
void running_follow(Console *console, const Pending *before, Pending *after);

/* Loads the selection's live output, if it is running. */
void running_load_output(Console *console, Pending *pending);

/* Draws the request, and below it the latest lines of its output. */
void running_draw(Canvas *canvas, Rect box, const Record *record, const Text *output,
                  Scroll *scroll);
