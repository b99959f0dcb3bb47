#include "engine/approval/live/previewing.h"

#include "engine/approval/live/request_state.h"
#include "engine/base/file.h"
#include "engine/store/wake_fifo.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char *const END_FILES[] = {[ORDER_FAILED] = "failed", [ORDER_REFUSED] = "refused"};

static bool remove_file(const Store *store, Arena *arena, int64_t id, const char *ending)
{
    return unlink(request_file(store, arena, id, ending)) == 0;
}

void previewing_forget_end(const Store *store, Arena *arena, int64_t id)
{
    (void)remove_file(store, arena, id, END_FILES[ORDER_FAILED]); /* usually neither is there */
    (void)remove_file(store, arena, id, END_FILES[ORDER_REFUSED]);
}

void previewing_cancel(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (remove_file(store, scratch, id, PREVIEW_ORDER_FILE)) {
        wake_fifo_notify(request_fifo(store, scratch, id));
        wake_fifo_notify_all(scratch, store->watchers);
    }
}

bool previewing_is_ordered(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return file_exists(request_file(store, scratch, id, PREVIEW_ORDER_FILE));
}

bool previewing_is_held(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    AUTO_CLOSE int fd = open(request_file(store, scratch, id, PREVIEW_READING_FILE),
                             O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void previewing_report(const Store *store, int64_t id, OrderEnd end, const char *why)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (end != ORDER_DONE) {
        AUTO_CLOSE int fd =
            open(request_file(store, scratch, id, END_FILES[end]),
                 O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, PRIVATE_FILE_MODE);
        /* On a full disk the owner learns only that there is no preview. */
        (void)!(fd >= 0 && fd_write_all(fd, why, strlen(why)));
    }
    (void)remove_file(store, scratch, id, PREVIEW_ORDER_FILE); /* it may just have been cancelled */
    wake_fifo_notify_all(scratch, store->watchers);
}

OrderEnd previewing_last_end(const Store *store, int64_t id, Error *why)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    for (OrderEnd end = ORDER_FAILED; end <= ORDER_REFUSED; end++) {
        Text words = text_new(scratch);
        Error absent;
        if (file_read(request_file(store, scratch, id, END_FILES[end]), 2 * sizeof why->message,
                      &words, &absent)) {
            error_set(why, "%s", words.length ? text_string(&words) : "the disk may be full");
            return end;
        }
    }
    return ORDER_DONE;
}

void previewing_withdraw(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    previewing_forget_end(store, scratch, id);
    (void)remove_file(store, scratch, id, PREVIEW_READING_FILE); /* usually it is not there */
    if (remove_file(store, scratch, id, PREVIEW_ORDER_FILE)) {
        Error stays; /* until old previews are pruned */
        (void)!tree_remove(
            str_format(scratch, "%s/previews/%" PRId64, store->host->state_directory, id), &stays);
    }
}
