/* Granting for next time what a request that has ended would have remembered. For any view whose
 * frame's subject is the shown record's id, or that id negated. */
#pragma once

#include "engine/store/record.h"
#include "tui/console/console.h"

/* The action of a BINDING_ANSWERS key whose argument is SCOPE_SESSION or SCOPE_PERMANENT. It asks
 * for the confirmation that the live request would have needed, and ignores `state`. */
void regrant(Console *console, void *state, int scope);

/* For that key's obstacle: why the shown record (or NULL) cannot be granted, or NULL. */
const char *regrant_obstacle(const Record *record);
