#include "engine/approval/watch.h"

#include "engine/approval/lifetimes.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/live/request_state.h"
#include "engine/base/clock.h"
#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/platform.h"
#include "engine/store/wake_fifo.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>

enum {
    /* Each takes a descriptor. The death of a later one is noticed at the next change. */
    MOST_OBSERVED = 512,
    MOST_ATTEMPTS = 16,
    NAME_BYTES = 8,
};

enum { OWN_FIFO, INPUT, FIRST_REQUESTER };

struct Watch {
    Store *store;
    const char *path;
    int wake_fifo;
};

/* A writer removes a wake FIFO that it finds not yet held, perhaps only after it has come to be. So
 * the wake FIFO gets its lasting name afterwards, and the caller tries again if it is gone by then.
 */
static bool create_fifo(Watch *watch, Arena *arena, Error *error)
{
    const char *name = random_hex(arena, NAME_BYTES);
    const char *hidden = str_format(arena, "%s/.%s", watch->store->watchers, name);
    watch->path = path_join(arena, watch->store->watchers, name);
    AUTO_CLOSE int wake_fifo = wake_fifo_create(arena, hidden, error);
    if (wake_fifo < 0) {
        return false;
    }
    if (rename(hidden, watch->path) != 0) {
        error_errno(error, "cannot create %s", watch->path);
        wake_fifo_remove(hidden);
        return false;
    }
    watch->wake_fifo = fd_take(&wake_fifo);
    return true;
}

Watch *watch_open(Store *store, Arena *arena, Error *error)
{
    Watch *watch = ARENA_NEW(arena, Watch);
    watch->store = store;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (create_fifo(watch, arena, error)) {
            return watch;
        }
    }
    return NULL;
}

/* How long a request without a process may still last: 0 unless it is held. */
static int64_t time_left(Store *store, Arena *arena, int64_t id)
{
    StoredRequest request;
    Error unreadable; /* the reaper reports it */
    const int64_t now = clock_wall_ms();
    return request_load(store, arena, id, &request, &unreadable) &&
                   hold_is_current(request.record.held_until_ms, now)
               ? request.record.held_until_ms - now
               : 0;
}

bool watch_wait(Watch *watch, int input_fd, int64_t timeout_ms, const sigset_t *signal_mask,
                WatchEvents *events, Error *error)
{
    *events = (WatchEvents){0};
    Store *store = watch->store;
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Numbers live = {0};
    if (!requests_live(store, scratch, &live, error)) {
        return false;
    }
    const size_t count =
        FIRST_REQUESTER + (live.count < MOST_OBSERVED ? live.count : MOST_OBSERVED);
    struct pollfd *sources = arena_array(scratch, count, sizeof *sources);
    sources[OWN_FIFO] = (struct pollfd){.fd = watch->wake_fifo, .events = POLLIN};
    sources[INPUT] = (struct pollfd){.fd = input_fd, .events = POLLIN};
    bool died = false;
    int64_t sleep_ms = timeout_ms;
    for (size_t i = FIRST_REQUESTER; i < count; i++) {
        const char *wake_fifo = request_fifo(store, scratch, live.items[i - FIRST_REQUESTER]);
        sources[i].fd = wake_fifo_observe(wake_fifo);
        if (sources[i].fd < 0 && wake_fifo_is_abandoned(wake_fifo)) {
            const int64_t left_ms = time_left(store, scratch, live.items[i - FIRST_REQUESTER]);
            died = died || left_ms == 0;
            sleep_ms = sleep_ms < 0 || left_ms < sleep_ms ? left_ms : sleep_ms;
        }
    }

    const int64_t check_ms = count > FIRST_REQUESTER ? platform_fifo_check_ms() : -1;
    if (check_ms >= 0 && (sleep_ms < 0 || check_ms < sleep_ms)) {
        sleep_ms = check_ms;
    }
    const struct timespec timeout = {.tv_sec = sleep_ms / MS_PER_SECOND,
                                     .tv_nsec = sleep_ms % MS_PER_SECOND * NS_PER_MS};
    const bool polled = ppoll(sources, count, sleep_ms < 0 ? NULL : &timeout, signal_mask) >= 0 ||
                        errno == EINTR || error_errno(error, "cannot wait for the store");
    for (size_t i = FIRST_REQUESTER; i < count; i++) {
        died = died || sources[i].revents;
        fd_close(&sources[i].fd);
    }
    /* Reaped here, or a caller that does not reap would be woken by the same death for ever. */
    if (!polled || (died && !queue_reap(store, error))) {
        return false;
    }
    events->input = sources[INPUT].revents != 0;
    events->changed = died || sources[OWN_FIFO].revents;
    if (events->changed) {
        wake_fifo_drain(watch->wake_fifo);
    }
    return true;
}

void watch_close(Watch *watch)
{
    if (watch) {
        wake_fifo_remove(watch->path);
        fd_close(&watch->wake_fifo);
    }
}
