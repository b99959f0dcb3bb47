#include "backends/common/process/input.h"

#include "backends/common/process/input_loans.h"
#include "backends/common/process/native.h"
#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static InputKind kind_of(mode_t mode)
{
    if (S_ISREG(mode) || S_ISBLK(mode)) {
        return INPUT_FILE;
    }
    if (STREAM_LOANS == NULL) {
        return INPUT_DEVICE;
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
    if (fstat(source, &status) != 0 || S_ISDIR(status.st_mode) || fd_is_null_device(source) ||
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

static bool settle_file(Input *input)
{
    size_t unread = fd_bytes_waiting(input->command_end);
    size_t taken = input->lent > unread ? input->lent - unread : 0;
    input->lent -= taken;
    return lseek(input->source, (off_t)taken, SEEK_CUR) >= 0;
}

static void take_what_was_read(Input *input)
{
    if (input->kind != INPUT_DEVICE &&
        !(input->kind == INPUT_FILE ? settle_file(input) : STREAM_LOANS->settle(input))) {
        fd_close(&input->feed); /* going on would repeat those bytes */
    }
}

/* As write: 0 at the end of the input. */
static ssize_t lend(const Input *input)
{
    if (input->kind == INPUT_PIPE || input->kind == INPUT_SOCKET) {
        return STREAM_LOANS->lend(input);
    }
    char bytes[LARGEST_LOAN];
    ssize_t count = 0;
    if (input->kind == INPUT_FILE) {
        off_t position = lseek(input->source, 0, SEEK_CUR);
        count = pread(input->source, bytes, sizeof bytes, position + (off_t)input->lent);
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
