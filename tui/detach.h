/* Letting a run outlive its requester. The run goes on in a child, which depends on its parent as
 * any request does until the command is under way. Only then does the parent leave. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/platform.h"

typedef struct {
    bool in_child;
    int status; /* in the parent: 0 if the child let it go, else the child's own */
    int parent; /* in the child: the way to let it go, or -1 after that */
    Tie tie;
} Detachment;

/* Returns at once in the child, and in the parent when it may leave. No store may be open. The
 * child keeps the descriptors below `kept_descriptors`, but reads /dev/null. */
bool detach_begin(Detachment *detachment, int kept_descriptors, Error *error) MUST_CHECK;

/* In the child: gives up the terminal and the standard streams, and lets the parent go. */
void detach_finish(Detachment *detachment);
