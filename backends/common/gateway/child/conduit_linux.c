#include "backends/common/gateway/child/conduit.h"

#include <fcntl.h>
#include <unistd.h>

enum { CAPACITY = 1 << 20 };

bool conduit_open(Conduit *conduit)
{
    conduit->open = pipe2(conduit->ends, O_CLOEXEC | O_NONBLOCK) == 0;
    if (conduit->open) {
        (void)fcntl(conduit->ends[0], F_SETPIPE_SZ, CAPACITY); /* a small one is only slower */
    }
    return conduit->open;
}

ssize_t conduit_fill(Conduit *conduit, int from)
{
    const ssize_t count = splice(from, NULL, conduit->ends[1], NULL, CAPACITY, SPLICE_F_NONBLOCK);
    conduit->held += count > 0 ? (size_t)count : 0;
    return count;
}

/* splice has no MSG_NOSIGNAL, but the relay process has every signal blocked. */
ssize_t conduit_empty(Conduit *conduit, int to)
{
    const ssize_t count =
        splice(conduit->ends[0], NULL, to, NULL, conduit->held, SPLICE_F_NONBLOCK);
    conduit->held -= count > 0 ? (size_t)count : 0;
    return count;
}
