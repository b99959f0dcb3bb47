/* What a previewed command said and how it ended, for the requester whose preview is applied. */
#pragma once

#include "engine/sandbox/backend.h"

typedef struct {
    int64_t id;      /* of the request; 0 when there has been no preview */
    Text streams[2]; /* by Stream */
    bool cut;
    RunResult result;
} Replay;
