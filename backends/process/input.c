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

enum { LARGEST_LOAN = 64 * 1024, NULL_MAJOR = 1, NULL_MINOR = 3 };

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
    input->kind = kind_of(status.st_mode);
    input->source = source;
    input->feed = ends[1];
    input->command_end = ends[0];
    input->null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    return input->null >= 0 && fcntl(input->feed, F_SETFL, O_NONBLOCK) == 0;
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

/* Never blocks: another reader may have been quicker. Returns how many bytes went, or -1. */
static ssize_t discard(const Input *input, int from, size_t most)
{
    ssize_t count = 0;
    if (most > 0 && from == input->source && input->kind == INPUT_SOCKET) {
        char unused[LARGEST_LOAN];
        count = recv(from, unused, most, MSG_DONTWAIT);
    } else if (most > 0) {
        count = splice(from, NULL, input->null, NULL, most, SPLICE_F_NONBLOCK);
    }
    return count < 0 && errno == EAGAIN ? 0 : count;
}

/* Only the front of a stream can be looked at, so each loan is settled before the next: what the
 * command has not read comes back out of the pipe, and the rest is taken from the source. */
static bool settle_stream(Input *input)
{
    ssize_t unread = discard(input, input->command_end, LARGEST_LOAN);
    if (unread < 0) {
        return false;
    }
    size_t taken = input->lent > (size_t)unread ? input->lent - (size_t)unread : 0;
    input->lent = 0;
    input->appetite = unread > 0 ? taken : 2 * taken;
    return discard(input, input->source, taken) >= 0;
}

static bool settle_file(Input *input)
{
    size_t unread = bytes_waiting(input->command_end);
    size_t taken = input->lent > unread ? input->lent - unread : 0;
    input->lent -= taken;
    return lseek(input->source, (off_t)taken, SEEK_CUR) >= 0;
}

static void take_what_was_read(Input *input)
{
    if (input->kind != INPUT_DEVICE &&
        !(input->kind == INPUT_FILE ? settle_file(input) : settle_stream(input))) {
        fd_close(&input->feed); /* going on would repeat those bytes */
    }
}

/* The pipe is sized so that the loan fills it: then room in it means that the command has read. */
static size_t fit_pipe_to_loan(const Input *input)
{
    size_t waiting = bytes_waiting(input->source);
    size_t size = PIPE_BUF;
    while (size < LARGEST_LOAN && 2 * size <= waiting && 2 * size <= input->appetite) {
        size *= 2;
    }
    /* Refused when the user's pipes are too many, or the command has written into this one. */
    return fcntl(input->feed, F_SETPIPE_SZ, (int)size) >= 0 ? size : PIPE_BUF;
}

/* As write: 0 at the end of the input. */
static ssize_t lend(const Input *input)
{
    if (input->kind == INPUT_PIPE) {
        return tee(input->source, input->feed, fit_pipe_to_loan(input), SPLICE_F_NONBLOCK);
    }
    char bytes[LARGEST_LOAN];
    ssize_t count = 0;
    if (input->kind == INPUT_FILE) {
        off_t position = lseek(input->source, 0, SEEK_CUR);
        count = pread(input->source, bytes, sizeof bytes, position + (off_t)input->lent);
    } else if (input->kind == INPUT_SOCKET) {
        count = recv(input->source, bytes, fit_pipe_to_loan(input), MSG_PEEK | MSG_DONTWAIT);
    } else {
        count = read(input->source, bytes, PIPE_BUF);
    }
    return count <= 0 ? count : write(input->feed, bytes, (size_t)count);
}

void input_advance(Input *input)
{
    if (input->wants_room) {
        take_what_was_read(input);
        input->wants_room = false;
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
    fd_close(&input->null);
}
