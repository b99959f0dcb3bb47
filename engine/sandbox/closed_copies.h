/* Inside the sandbox a secret file is a link to CLOSED_STAND_IN, and `cp -r` copies that link. On
 * the host it leads nowhere, and would pass for the secret itself. */
#pragma once

#include "engine/sandbox/protect.h"

#define CLOSED_STAND_IN "/.bailiff/closed"

/* After the run and a new scan: removes such links from the workspace, with a note for each. */
void closed_copies_remove(Arena *arena, const RunSpec *spec, Strings *notes);
