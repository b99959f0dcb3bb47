#include "engine/approval/previewing.h"

#include "engine/approval/queue.h"
#include "engine/approval/steps.h"
#include "engine/base/file.h"
#include "engine/store/wake_fifo.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define ORDER "order"
#define READING "reading"

enum { CREATE_FLAGS = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW };

static const char *const END_FILES[] = {[ORDER_FAILED] = "failed", [ORDER_REFUSED] = "refused"};

static const char *beside_fifo(const Store *store, Arena *arena, int64_t id, const char *ending)
{
    return str_format(arena, "%s.%s", request_fifo(store, arena, id), ending);
}

static bool remove_file(const Store *store, Arena *arena, int64_t id, const char *ending)
{
    return unlink(beside_fifo(store, arena, id, ending)) == 0;
}

static void forget_last_end(const Store *store, Arena *arena, int64_t id)
{
    (void)remove_file(store, arena, id, END_FILES[ORDER_FAILED]); /* usually neither is there */
    (void)remove_file(store, arena, id, END_FILES[ORDER_REFUSED]);
}

/* Under the write lock, so that the request cannot end or be reserved before the file is there. */
static int create_while_waiting(Store *store, Arena *arena, int64_t id, const char *ending,
                                Error *error)
{
    if (!queue_reap(store, error) || !transaction_begin_write(store, error)) {
        return -1;
    }
    StoredRequest request;
    AUTO_CLOSE int fd = -1;
    if (request_load(store, arena, id, &request, error) && request_check_waiting(&request, error)) {
        const char *path = beside_fifo(store, arena, id, ending);
        fd = open(path, CREATE_FLAGS, PRIVATE_FILE_MODE);
        if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_SH)) != 0) {
            error_errno(error, "cannot create %s", path);
            fd_close(&fd);
        }
    }
    if (!transaction_end(store, fd >= 0, error)) {
        return -1;
    }
    wake_fifo_notify(request_fifo(store, arena, id));
    return fd_take(&fd);
}

bool previewing_order(Store *store, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    forget_last_end(store, scratch, id);
    AUTO_CLOSE int fd = create_while_waiting(store, scratch, id, ORDER, error);
    return fd >= 0;
}

void previewing_cancel(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (remove_file(store, scratch, id, ORDER)) {
        wake_fifo_notify(request_fifo(store, scratch, id));
        wake_fifo_notify_all(scratch, store->watchers);
    }
}

int previewing_hold(Store *store, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return create_while_waiting(store, scratch, id, READING, error);
}

bool previewing_is_ordered(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return file_exists(beside_fifo(store, scratch, id, ORDER));
}

bool previewing_is_held(const Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    AUTO_CLOSE int fd =
        open(beside_fifo(store, scratch, id, READING), O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void previewing_report(const Store *store, int64_t id, OrderEnd end, const char *why)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (end != ORDER_DONE) {
        AUTO_CLOSE int fd = open(beside_fifo(store, scratch, id, END_FILES[end]),
                                 CREATE_FLAGS | O_TRUNC, PRIVATE_FILE_MODE);
        const bool told = fd >= 0 && fd_write_all(fd, why, strlen(why));
        (void)told; /* on a full disk the owner learns only that there is no preview */
    }
    (void)remove_file(store, scratch, id, ORDER); /* it may just have been cancelled */
    wake_fifo_notify_all(scratch, store->watchers);
}

OrderEnd previewing_last_end(const Store *store, int64_t id, Error *why)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    for (OrderEnd end = ORDER_FAILED; end <= ORDER_REFUSED; end++) {
        Text words = text_new(scratch);
        Error absent;
        if (file_read(beside_fifo(store, scratch, id, END_FILES[end]), 2 * sizeof why->message,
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
    forget_last_end(store, scratch, id);
    (void)remove_file(store, scratch, id, READING); /* usually it is not there */
    if (remove_file(store, scratch, id, ORDER)) {
        Error stays; /* until old previews are pruned */
        const bool removed = tree_remove(
            str_format(scratch, "%s/previews/%" PRId64, store->host->state_directory, id), &stays);
        (void)removed;
    }
}
