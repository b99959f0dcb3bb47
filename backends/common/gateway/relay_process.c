#include "backends/common/gateway/relay_process.h"

#include "backends/common/gateway/poller.h"
#include "backends/common/gateway/sockets.h"
#include "backends/common/process/init/channel.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <string.h>

enum { START_PATIENCE_MS = 10000, MOST_QUEUED = 16384 };

void relay_process_stop(RelayProcess *relay, const char *why)
{
    if (why != NULL && !relay->over) {
        error_set(&relay->trouble, "the network was cut off: %s", why);
    }
    relay->over = true;
    spawn_stop(&relay->child);
    while (relay->queue.count > 0) {
        fd_close(&relay->queue.items[--relay->queue.count].fd);
    }
}

static void start(RelayProcess *relay)
{
    Arena *arena = relay->arena;
    if (!spawn_start(arena, relay->host, RELAY_PROCESS, &relay->child)) {
        relay_process_stop(
            relay, str_format(arena, "cannot start the relay process: %s", strerror(errno)));
        return;
    }
    const int channel = relay->child.channel;
    const int64_t deadline = clock_steady_ms() + START_PATIENCE_MS;
    Poller poller = {.arena = arena};
    for (short events = 0; events == 0 && clock_steady_ms() < deadline;) {
        poller_expect(&poller, channel, POLLIN, &events);
        poller_wait(&poller, -1, deadline);
    }
    RelayMessage first;
    if (channel_receive_bytes(channel, &first, sizeof first, NULL) != sizeof first ||
        first.kind != FROM_RELAY_READY) {
        relay_process_stop(relay, "the relay process did not start");
    } else if (first.value != 0) {
        relay_process_stop(relay, str_format(arena, "cannot confine the relay process: %s",
                                             strerror((int)first.value)));
    }
}

bool relay_process_send(RelayProcess *relay, RelayMessage message, int fd)
{
    if (relay->child.pid == 0 && !relay->over) {
        start(relay);
    }
    if (relay->queue.count == MOST_QUEUED) {
        relay_process_stop(relay, "the relay process stopped answering");
    }
    if (relay->over) {
        fd_close(&fd);
        return false;
    }
    VECTOR_PUSH(relay->arena, &relay->queue, (QueuedMessage){message, fd});
    relay_process_flush(relay);
    return !relay->over;
}

void relay_process_flush(RelayProcess *relay)
{
    QueuedMessage *queue = relay->queue.items;
    size_t sent = 0;
    while (sent < relay->queue.count &&
           channel_send_bytes(relay->child.channel, &queue[sent].message, sizeof(RelayMessage),
                              queue[sent].fd)) {
        fd_close(&queue[sent++].fd);
    }
    /* If it has gone, its last messages say whether it had finished. */
    if (sent < relay->queue.count && !socket_would_block() && errno != EPIPE &&
        errno != ECONNRESET) {
        relay_process_stop(
            relay, str_format(relay->arena, "cannot reach the relay process: %s", strerror(errno)));
    } else if (sent > 0) {
        relay->queue.count -= sent;
        memmove(queue, queue + sent, relay->queue.count * sizeof *queue);
    }
}

bool relay_process_receive(RelayProcess *relay, RelayMessage *report)
{
    if (relay->child.pid == 0) {
        return false;
    }
    const ssize_t length =
        channel_receive_bytes(relay->child.channel, report, sizeof *report, NULL);
    if (length == sizeof *report && relay_report_is_valid(report)) {
        return true;
    }
    if (length >= 0 || !socket_would_block()) {
        relay_process_stop(relay, length > 0 ? RELAY_MISBEHAVED : "the relay process died");
    }
    return false;
}
