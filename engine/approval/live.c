#include "engine/approval/live.h"

#include "engine/approval/queue.h"
#include "engine/approval/steps.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/store/wake_fifo.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ASK_OUTPUT = 'o', ASK_STOP = 's' };
enum { MOST_CONNECTIONS_BYTES = 1024 * 1024 };

static const char *tail_path(const Store *store, Arena *arena, int64_t id)
{
    return str_format(arena, "%s.tail", request_fifo(store, arena, id));
}

static const char *connections_path(const Store *store, Arena *arena, int64_t id)
{
    return str_format(arena, "%s.connections", request_fifo(store, arena, id));
}

/* A fixed name, so that the reaper finds one that a crash left half written. */
static const char *draft_path(const Store *store, Arena *arena, int64_t id)
{
    return str_format(arena, "%s.draft", request_fifo(store, arena, id));
}

bool live_order_stop(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return wake_fifo_send(request_fifo(store, scratch, id), ASK_STOP);
}

bool live_stop(Store *store, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Record record;
    if (!queue_reap(store, error) || !history_get(store, scratch, id, &record, error)) {
        return false;
    }
    if (record.outcome != OUTCOME_RUNNING) {
        return error_set(error, "request #%" PRId64 " is not running: it %s", id,
                         record.outcome == OUTCOME_PENDING ? "has not started" : "has ended");
    }
    return live_order_stop(store, id) || error_errno(error, "cannot reach request #%" PRId64, id);
}

void live_output(Store *store, int64_t id, Text *output)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const size_t before = output->length;
    Error not_yet_published;
    if (!file_read(tail_path(store, scratch, id), LIVE_TAIL_BYTES, output, &not_yet_published) &&
        output->length > before) {
        text_truncate(output, before);
    }
    (void)wake_fifo_send(request_fifo(store, scratch, id), ASK_OUTPUT); /* it may just have ended */
}

Connections live_connections(Store *store, Arena *arena, int64_t id)
{
    Text content = text_new(arena);
    Error none_published;
    if (!file_read(connections_path(store, arena, id), MOST_CONNECTIONS_BYTES, &content,
                   &none_published)) {
        return (Connections){0};
    }
    json_auto_t *array = json_loads(text_string(&content), 0, NULL);
    return connections_from_json(arena, array);
}

void live_listen(Live *live)
{
    char asked[PIPE_BUF];
    const ssize_t length = read(live->wake_fifo, asked, sizeof asked);
    if (length > 0) {
        live->wanted = live->wanted || memchr(asked, ASK_OUTPUT, (size_t)length);
        live->stop_ordered = live->stop_ordered || memchr(asked, ASK_STOP, (size_t)length);
    }
}

static bool replace_file(const Live *live, Arena *arena, const char *path, const char *bytes,
                         size_t length)
{
    const char *draft = draft_path(live->store, arena, live->id);
    AUTO_CLOSE int fd =
        open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, PRIVATE_FILE_MODE);
    return fd >= 0 && fd_write_all(fd, bytes, length) && rename(draft, path) == 0;
}

static bool write_connections(const Live *live, Arena *arena)
{
    const Connections masked = mask_connections(live->masker, arena, live->connections);
    json_auto_t *array = connections_to_json(arena, &masked);
    const char *line = json_line(arena, array);
    return replace_file(live, arena, connections_path(live->store, arena, live->id), line,
                        strlen(line));
}

/* A failure, such as a full disk, costs only the view: the command goes on. */
static void write_tail(const Live *live, const Text *output)
{
    const Store *store = live->store;
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const Text tail = mask_unfinished_output(live->masker, scratch, output, LIVE_TAIL_BYTES);
    if (replace_file(live, scratch, tail_path(store, scratch, live->id), text_string(&tail),
                     tail.length) &&
        (live->connections->count == 0 || write_connections(live, scratch))) {
        wake_fifo_notify_all(scratch, store->watchers);
    }
}

int64_t live_publish(Live *live, const Text *output)
{
    if (!live->wanted || !live->grown) {
        return -1;
    }
    const int64_t now_ms = clock_steady_ms();
    if (now_ms < live->next_ms) {
        return live->next_ms - now_ms;
    }
    live->wanted = false;
    live->grown = false;
    live->published = true;
    live->next_ms = now_ms + LIVE_INTERVAL_MS;
    write_tail(live, output);
    return -1;
}

void live_withdraw(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    (void)unlink(tail_path(store, scratch, id)); /* usually none is there */
    (void)unlink(connections_path(store, scratch, id));
    (void)unlink(draft_path(store, scratch, id));
}
