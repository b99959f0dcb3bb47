#include "backends/common/gateway/conduit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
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

/* splice has no MSG_NOSIGNAL, so the signal is blocked, and taken back if this call raised it. */
ssize_t conduit_empty(Conduit *conduit, int to)
{
    sigset_t broken_pipe;
    sigset_t mask;
    sigset_t pending;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    (void)pthread_sigmask(SIG_BLOCK, &broken_pipe, &mask); /* the arguments are valid */
    const bool was_pending = sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;
    const ssize_t count =
        splice(conduit->ends[0], NULL, to, NULL, conduit->held, SPLICE_F_NONBLOCK);
    const int failure = errno;
    conduit->held -= count > 0 ? (size_t)count : 0;
    if (conduit->held > 0 && !was_pending) {
        (void)sigtimedwait(&broken_pipe, NULL, &(struct timespec){0}); /* there may be none */
    }
    (void)pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = failure;
    return count;
}
