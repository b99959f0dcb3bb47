#include "backends/common/gateway/child/conduit.h"

#include "engine/base/file.h"

void conduit_close(Conduit *conduit)
{
    if (conduit->open) {
        fd_close(&conduit->ends[0]);
        fd_close(&conduit->ends[1]);
    }
    *conduit = (Conduit){0};
}
