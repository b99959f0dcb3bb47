/* macOS cannot splice, so no conduit opens, and the gateway copies the bytes. */
#include "backends/common/gateway/child/conduit.h"

#include <errno.h>

bool conduit_open(Conduit *conduit)
{
    (void)conduit;
    return false;
}

ssize_t conduit_fill(Conduit *conduit, int from)
{
    (void)conduit;
    (void)from;
    errno = ENOSYS;
    return -1;
}

ssize_t conduit_empty(Conduit *conduit, int to)
{
    return conduit_fill(conduit, to);
}
