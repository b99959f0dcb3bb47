/* The signals that the console answers. They are blocked, except while it sleeps, so that none
 * arrives between looking and sleeping. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef struct {
    int ending; /* the signal that asks it to end, or 0 */
    bool suspend;
    bool redraw; /* the window has changed, or the process was stopped */
} Interrupts;

/* Catches and blocks them, for the rest of the process. Returns the mask to sleep under. A crash
 * restores the terminal before it ends the process. */
sigset_t interrupts_catch(void);

/* What has arrived since the last call. */
Interrupts interrupts_take(const sigset_t *sleeping_mask);

/* Stops the process as Ctrl-Z does, and returns when it is continued. */
void interrupts_stop(void);
