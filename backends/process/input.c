#include "backends/process/input.h"

#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { FILE_CHUNK = 64 * 1024, NULL_MAJOR = 1, NULL_MINOR = 3 };

static bool is_empty_by_nature(const struct stat *status)
{
    return S_ISDIR(status->st_mode) ||
           (S_ISCHR(status->st_mode) && status->st_rdev == makedev(NULL_MAJOR, NULL_MINOR));
}

static InputKind kind_of(mode_t mode)
{
    if (S_ISREG(mode) || S_ISBLK(mode)) {
        return INPUT_FILE;
    }
    if (S_ISFIFO(mode)) {
        return INPUT_PIPE;
    }
    return S_ISSOCK(mode) ? INPUT_SOCKET : INPUT_DEVICE;
}

/* Only the front of a stream can be looked at, so each loan must be read before the next. A pipe of
 * one page has room exactly when it is empty. */
static bool shrink_to_one_page(const Input *input)
{
    return fcntl(input->feed, F_SETPIPE_SZ, PIPE_BUF) >= 0;
}

bool input_open(Input *input, int source)
{
    *input = INPUT_NONE;
    struct stat status;
    if (fstat(source, &status) != 0 || is_empty_by_nature(&status) ||
        (fcntl(source, F_GETFL) & O_ACCMODE) == O_WRONLY) {
        return true;
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    *input = (Input){
        .kind = kind_of(status.st_mode), .source = source, .feed = ends[1], .command_end = ends[0]};
    return fcntl(input->feed, F_SETFL, O_NONBLOCK) == 0 &&
           (input->kind == INPUT_FILE || shrink_to_one_page(input));
}

struct pollfd input_interest(const Input *input)
{
    if (input->feed < 0 || input->wants_room) {
        return (struct pollfd){.fd = input->feed, .events = POLLOUT};
    }
    return (struct pollfd){.fd = input->source, .events = POLLIN};
}

static size_t bytes_waiting(int fd)
{
    int count = 0;
    return ioctl(fd, FIONREAD, &count) == 0 && count > 0 ? (size_t)count : 0;
}

static void take_what_was_read(Input *input)
{
    size_t unread = bytes_waiting(input->command_end);
    size_t taken = input->lent > unread ? input->lent - unread : 0;
    input->lent -= taken;
    if (taken == 0 || input->kind == INPUT_DEVICE) {
        return;
    }
    bool moved = false;
    if (input->kind == INPUT_FILE) {
        moved = lseek(input->source, (off_t)taken, SEEK_CUR) >= 0;
    } else {
        /* Another reader may have been quicker, and this must not block. */
        char discarded[PIPE_BUF];
        size_t waiting = bytes_waiting(input->source);
        taken = taken < waiting ? taken : waiting;
        moved = read(input->source, discarded, taken < PIPE_BUF ? taken : PIPE_BUF) >= 0;
    }
    if (!moved) {
        fd_close(&input->feed); /* going on would repeat those bytes */
    }
}

/* As write: 0 at the end of the input. */
static ssize_t lend(const Input *input)
{
    if (input->kind == INPUT_PIPE) {
        return tee(input->source, input->feed, PIPE_BUF, SPLICE_F_NONBLOCK);
    }
    char bytes[FILE_CHUNK];
    ssize_t count = 0;
    if (input->kind == INPUT_FILE) {
        off_t position = lseek(input->source, 0, SEEK_CUR);
        count = pread(input->source, bytes, sizeof bytes, position + (off_t)input->lent);
    } else if (input->kind == INPUT_SOCKET) {
        count = recv(input->source, bytes, PIPE_BUF, MSG_PEEK | MSG_DONTWAIT);
    } else {
        count = read(input->source, bytes, PIPE_BUF);
    }
    return count <= 0 ? count : write(input->feed, bytes, (size_t)count);
}

void input_advance(Input *input)
{
    if (input->wants_room) {
        take_what_was_read(input);
        input->wants_room = input->kind != INPUT_FILE && input->lent > 0;
        if (input->wants_room && !shrink_to_one_page(input)) {
            fd_close(&input->feed); /* the command enlarged the pipe, and filled it itself */
        }
        return;
    }
    ssize_t count = lend(input);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
        fd_close(&input->feed);
        return;
    }
    input->lent += count > 0 ? (size_t)count : 0;
    input->wants_room = true;
}

void input_close(Input *input)
{
    if (input->command_end >= 0) {
        take_what_was_read(input);
    }
    fd_close(&input->feed);
    fd_close(&input->command_end);
}
