#include "backends/common/gateway/poller.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"

void poller_watch(Poller *poller, int fd, WatchReady ready, void *context)
{
    VECTOR_PUSH(poller->arena, &poller->watches, (Watch){fd, ready, context});
}

void poller_expect(Poller *poller, int fd, short events, short *result)
{
    *result = 0;
    if (fd >= 0 && events != 0) {
        VECTOR_PUSH(poller->arena, &poller->polled, (struct pollfd){.fd = fd, .events = events});
        VECTOR_PUSH(poller->arena, &poller->results, result);
    }
}

static int shorten_wait(int wait_ms, int64_t deadline)
{
    if (deadline == NO_DEADLINE) {
        return wait_ms;
    }
    const int64_t left_ms = deadline - clock_steady_ms();
    if (wait_ms >= 0 && wait_ms <= left_ms) {
        return wait_ms;
    }
    return left_ms > 0 ? (int)left_ms : 0;
}

void poller_wait(Poller *poller, int wait_ms, int64_t deadline)
{
    size_t watched = 0;
    for (size_t i = 0; i < poller->watches.count; i++) {
        const Watch watch = poller->watches.items[i];
        if (watch.fd >= 0) {
            poller->watches.items[watched++] = watch;
            VECTOR_PUSH(poller->arena, &poller->polled, (struct pollfd){watch.fd, POLLIN, 0});
        }
    }
    poller->watches.count = watched;
    const struct pollfd *next = poller->polled.items;
    /* A failure leaves every result empty, and the caller comes round again. */
    (void)poll(poller->polled.items, (nfds_t)poller->polled.count, shorten_wait(wait_ms, deadline));
    for (size_t i = 0; i < poller->results.count; i++) {
        *poller->results.items[i] = next++->revents;
    }
    poller->polled.count = poller->results.count = 0;
    poller->fired = false;
    for (size_t i = 0; i < watched; i++) {
        const Watch watch = poller->watches.items[i]; /* `ready` may move the vector */
        poller->fired |= next[i].revents != 0;
        if (next[i].revents != 0 && !watch.ready(watch.context, watch.fd)) {
            fd_close(&poller->watches.items[i].fd);
        }
    }
}

void poller_close(Poller *poller)
{
    for (size_t i = 0; i < poller->watches.count; i++) {
        fd_close(&poller->watches.items[i].fd);
    }
}
