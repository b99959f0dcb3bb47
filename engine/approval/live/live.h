/* Reaching a command while it runs. The owner's side asks through the request's wake FIFO; the
 * requester's side listens to it, and does nothing until it is asked. */
#pragma once

#include "engine/store/masking/secrets.h"
#include "engine/store/store.h"

enum { LIVE_TAIL_BYTES = 8 * 1024, LIVE_INTERVAL_MS = 100 };

/* As queue_stop(), without looking at the store. Fails with errno set. */
bool live_order_stop(const Store *store, int64_t id);

/* Appends the masked end of the output, as last published, and asks for the next. Every Watch wakes
 * when that is there, so a caller that reads at each change follows the output. */
void live_output(Store *store, int64_t id, Text *output);

/* The connections that had ended or been refused when that was published. */
Connections live_connections(Store *store, Arena *arena, int64_t id);

/* The requester's side. It borrows the first five, and the rest starts zeroed. */
typedef struct {
    Store *store;
    Masker *masker;
    int64_t id;
    const Connections *connections;
    int wake_fifo;

    bool grown; /* the caller sets it when there is more output, or a connection */
    bool wanted;
    bool stop_ordered;
    bool published;
    int64_t next_ms;
} Live;

/* Takes what has been asked. Call it when the wake FIFO is readable. */
void live_listen(Live *live);

/* Publishes the end of `output` if that is wanted and due. Returns how soon to call it again, or -1
 * for not until something happens. */
int64_t live_publish(Live *live, const Text *output);

/* Removes whatever was published for a request. */
void live_withdraw(const Store *store, int64_t id);
