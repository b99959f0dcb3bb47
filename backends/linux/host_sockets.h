/* Keeps the host's Unix sockets closed where Landlock cannot. A read-only mount does not: it lets
 * a command connect to a socket, and write to a FIFO. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Hides each socket that the view shows and the run was not granted. With `fifos`, it does the
 * same for the FIFOs in read-only trees. A dead socket in a writable tree stays, so that a server
 * can replace it. */
bool host_sockets_hide(Arena *arena, const RunSpec *spec, bool fifos, FsView *view, Error *error)
    MUST_CHECK;

/* The read-only directories to show through an overlay. A socket or FIFO seen through one leads
 * nowhere, whenever it was made, so each that was granted by name gets an entry of its own. */
Strings host_sockets_plan_overlays(Arena *arena, const RunSpec *spec, FsView *view);
