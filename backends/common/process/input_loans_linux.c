#include "backends/common/process/input_loans.h"
#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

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

/* The pipe is sized so that the loan fills it: then room in it means that the command has read. */
static size_t fit_pipe_to_loan(const Input *input)
{
    size_t waiting = fd_bytes_waiting(input->source);
    size_t size = PIPE_BUF;
    while (size < LARGEST_LOAN && 2 * size <= waiting && 2 * size <= input->appetite) {
        size *= 2;
    }
    /* Refused when the user's pipes are too many, or the command has written into this one. */
    return fcntl(input->feed, F_SETPIPE_SZ, (int)size) >= 0 ? size : PIPE_BUF;
}

static ssize_t lend_stream(const Input *input)
{
    if (input->kind == INPUT_PIPE) {
        return tee(input->source, input->feed, fit_pipe_to_loan(input), SPLICE_F_NONBLOCK);
    }
    char bytes[LARGEST_LOAN];
    const ssize_t count =
        recv(input->source, bytes, fit_pipe_to_loan(input), MSG_PEEK | MSG_DONTWAIT);
    return count <= 0 ? count : write(input->feed, bytes, (size_t)count);
}

const StreamLoans *const STREAM_LOANS = &(const StreamLoans){lend_stream, settle_stream};
