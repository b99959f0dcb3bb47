#include "engine/approval/live/preview_order.h"

#include "engine/approval/live/previewing.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/live/request_state.h"
#include "engine/base/file.h"
#include "engine/store/wake_fifo.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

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
        const char *path = request_file(store, arena, id, ending);
        fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, PRIVATE_FILE_MODE);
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
    previewing_forget_end(store, scratch, id);
    AUTO_CLOSE int fd = create_while_waiting(store, scratch, id, PREVIEW_ORDER_FILE, error);
    return fd >= 0;
}

int previewing_hold(Store *store, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return create_while_waiting(store, scratch, id, PREVIEW_READING_FILE, error);
}
