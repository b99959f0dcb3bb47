/* poll() over a changing set of descriptors, for the supervisor and for the relay process. */
#pragma once

#include "engine/base/vector.h"

#include <poll.h>
#include <stdint.h>

#define NO_DEADLINE INT64_MAX

/* Called whenever `fd` is readable or has hung up. False closes it. It may add watches. */
typedef bool (*WatchReady)(void *context, int fd);

typedef struct {
    int fd; /* -1 once it is closed */
    WatchReady ready;
    void *context;
} Watch;

typedef struct {
    Arena *arena;
    VECTOR(Watch) watches;
    VECTOR(struct pollfd) polled; /* only open descriptors: poll counts entries against the limit */
    VECTOR(short *) results;
    bool fired; /* a watch was called in the last wait */
} Poller;

/* Takes `fd`. */
void poller_watch(Poller *poller, int fd, WatchReady ready, void *context);

/* For the next wait only, which leaves what happened in `result`. */
void poller_expect(Poller *poller, int fd, short events, short *result);

/* Waits for at most `wait_ms`, unless that is negative, and until `deadline` on the steady clock.
 * Then it calls the watches that are ready. */
void poller_wait(Poller *poller, int wait_ms, int64_t deadline);

void poller_close(Poller *poller);
