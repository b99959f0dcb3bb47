#include "engine/approval/live/live.h"

#include "engine/approval/live/request_state.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/store/wake_fifo.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ASK_OUTPUT = 'o', ASK_STOP = 's' };
enum { MOST_CONNECTIONS_BYTES = 1024 * 1024 };

/* Beside the wake FIFO. The draft's name is fixed, so that the reaper finds one that a crash left
 * half written. */
static const char TAIL[] = "tail";
static const char CONNECTIONS[] = "connections";
static const char DRAFT[] = "draft";

bool live_order_stop(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return wake_fifo_send(request_fifo(store, scratch, id), ASK_STOP);
}

void live_output(Store *store, int64_t id, Text *output)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const size_t before = output->length;
    Error not_yet_published;
    if (!file_read(request_file(store, scratch, id, TAIL), LIVE_TAIL_BYTES, output,
                   &not_yet_published) &&
        output->length > before) {
        text_truncate(output, before);
    }
    (void)wake_fifo_send(request_fifo(store, scratch, id), ASK_OUTPUT); /* it may just have ended */
}

Connections live_connections(Store *store, Arena *arena, int64_t id)
{
    Text content = text_new(arena);
    Error none_published;
    if (!file_read(request_file(store, arena, id, CONNECTIONS), MOST_CONNECTIONS_BYTES, &content,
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
    const char *draft = request_file(live->store, arena, live->id, DRAFT);
    AUTO_CLOSE int fd =
        open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, PRIVATE_FILE_MODE);
    return fd >= 0 && fd_write_all(fd, bytes, length) && rename(draft, path) == 0;
}

static bool write_connections(const Live *live, Arena *arena)
{
    const Connections masked = mask_connections(live->masker, arena, live->connections);
    json_auto_t *array = connections_to_json(arena, &masked);
    const char *line = json_line(arena, array);
    return replace_file(live, arena, request_file(live->store, arena, live->id, CONNECTIONS), line,
                        strlen(line));
}

/* A failure, such as a full disk, costs only the view: the command goes on. */
static void write_tail(const Live *live, const Text *output)
{
    const Store *store = live->store;
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const Text tail = mask_unfinished_output(live->masker, scratch, output, LIVE_TAIL_BYTES);
    if (replace_file(live, scratch, request_file(store, scratch, live->id, TAIL),
                     text_string(&tail), tail.length) &&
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
    (void)unlink(request_file(store, scratch, id, TAIL)); /* usually none is there */
    (void)unlink(request_file(store, scratch, id, CONNECTIONS));
    (void)unlink(request_file(store, scratch, id, DRAFT));
}
