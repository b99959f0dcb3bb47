#include "engine/approval/live.h"

#include "engine/approval/queue.h"
#include "engine/approval/steps.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/store/bell.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ASK_OUTPUT = 'o', ASK_STOP = 's' };

static const char *tail_path(const Store *store, Arena *arena, int64_t id)
{
    return str_format(arena, "%s.tail", request_bell(store, arena, id));
}

/* A fixed name, so that the reaper finds one that a crash left half written. */
static const char *draft_path(const Store *store, Arena *arena, int64_t id)
{
    return str_format(arena, "%s.draft", request_bell(store, arena, id));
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
    return bell_say(request_bell(store, scratch, id), ASK_STOP) ||
           error_errno(error, "cannot reach request #%" PRId64, id);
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
    (void)bell_say(request_bell(store, scratch, id), ASK_OUTPUT); /* it may just have ended */
}

void live_listen(Live *live)
{
    char asked[PIPE_BUF];
    const ssize_t length = read(live->bell, asked, sizeof asked);
    if (length > 0) {
        live->wanted = live->wanted || memchr(asked, ASK_OUTPUT, (size_t)length);
        live->stop_ordered = live->stop_ordered || memchr(asked, ASK_STOP, (size_t)length);
    }
}

/* A failure, such as a full disk, costs only the view: the command goes on. */
static void write_tail(const Live *live, const Text *output)
{
    const Store *store = live->store;
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const Text tail = mask_unfinished_output(live->masker, scratch, output, LIVE_TAIL_BYTES);
    const char *draft = draft_path(store, scratch, live->id);
    AUTO_CLOSE int fd =
        open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, PRIVATE_FILE_MODE);
    if (fd >= 0 && fd_write_all(fd, text_string(&tail), tail.length) &&
        rename(draft, tail_path(store, scratch, live->id)) == 0) {
        bell_ring_all(scratch, store->watchers);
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
    (void)unlink(tail_path(store, scratch, id)); /* usually neither is there */
    (void)unlink(draft_path(store, scratch, id));
}
