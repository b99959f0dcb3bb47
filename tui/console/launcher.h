/* Commands typed at the console. Each is a child that runs this binary's `run`, so that it is
 * decided, asked about and recorded like any other. They end with the console. */
#pragma once

#include "tui/console/console.h"

/* The action of `:`. */
void launcher_ask(Console *console, void *state, int argument);

/* Finds the children's requests, reaps those that have ended, and reports any that failed without
 * a record. Call it after every sleep. */
void launcher_attend(Console *console);

/* Stops those that are left, and waits for them. */
void launcher_close(Console *console);
