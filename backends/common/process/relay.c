#include "backends/common/process/relay.h"

#include "backends/common/process/native.h"
#include "engine/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BUFFER_SIZE = 64 * 1024, BRIEF_HOLD_MS = 30 };

static WriteStyle style_for(int sink)
{
    struct stat status;
    if (fstat(sink, &status) != 0 || S_ISREG(status.st_mode) || S_ISBLK(status.st_mode) ||
        (fcntl(sink, F_GETFL) & O_NONBLOCK) != 0) {
        return WRITE_PLAINLY;
    }
    return WRITE_WITHOUT_WAIT;
}

Relay relay_new(Arena *arena, int source, int sink)
{
    return (Relay){.source = source,
                   .sink = sink,
                   .style = style_for(sink),
                   .buffer = arena_buffer(arena, BUFFER_SIZE)};
}

bool relay_is_backed_up(const Relay *relay)
{
    return relay->start < relay->end;
}

struct pollfd relay_interest(const Relay *relay)
{
    if (relay_is_backed_up(relay)) {
        return (struct pollfd){.fd = relay->sink, .events = POLLOUT};
    }
    return (struct pollfd){.fd = relay->source, .events = POLLIN};
}

static ssize_t write_some(Relay *relay)
{
    struct iovec rest = {relay->outgoing + relay->start, relay->end - relay->start};
    if (relay->style == WRITE_WITHOUT_WAIT) {
        ssize_t written = native_write_now(relay->sink, rest.iov_base, rest.iov_len);
        if (written >= 0 || (errno != EOPNOTSUPP && errno != ENOSYS && errno != EINVAL)) {
            return written;
        }
        relay->style = WRITE_WHEN_READY;
    }
    if (relay->style == WRITE_WHEN_READY) {
        if (poll(&(struct pollfd){.fd = relay->sink, .events = POLLOUT}, 1, 0) <= 0) {
            errno = EAGAIN;
            return -1;
        }
        rest.iov_len = rest.iov_len < PIPE_BUF ? rest.iov_len : PIPE_BUF;
    }
    return write(relay->sink, rest.iov_base, rest.iov_len);
}

static void flush(Relay *relay)
{
    while (relay_is_backed_up(relay)) {
        ssize_t written = write_some(relay);
        if (written == 0 || (written < 0 && (errno == EAGAIN || errno == EINTR))) {
            return;
        }
        if (written < 0) {
            relay->sink_error = errno;
            relay->source = -1;
            relay->start = relay->end;
            return;
        }
        relay->start += (size_t)written;
    }
}

static size_t without_returns(char *bytes, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] != '\r' || i + 1 == length || bytes[i + 1] != '\n') {
            bytes[kept++] = bytes[i];
        }
    }
    return kept;
}

static bool queue(Relay *relay, char *bytes, size_t length)
{
    if (length > 0 && relay->hooks != NULL && relay->hooks->output != NULL) {
        relay->hooks->output(relay->hooks->context, relay->stream, bytes, length);
    }
    relay->outgoing = bytes;
    relay->end = relay->drop_returns ? without_returns(bytes, length) : length;
    relay->start = relay->sink < 0 ? relay->end : 0;
    return length > 0;
}

static void queue_masked(Relay *relay, size_t length)
{
    if (relay->mask == NULL && relay->secrets != NULL) {
        relay->mask = stream_mask_new(relay->secrets);
    }
    if (relay->mask == NULL) {
        queue(relay, relay->buffer, length);
        return;
    }
    Text *masked = stream_mask_feed(relay->mask, relay->buffer, length);
    queue(relay, masked->bytes, masked->length);
    relay->release_at =
        stream_mask_holds_briefly(relay->mask) ? clock_steady_ms() + BRIEF_HOLD_MS : 0;
}

/* For when the source has nothing. */
static bool queue_held(Relay *relay)
{
    const bool is_due = relay->source < 0 || relay->is_ending ||
                        (relay->release_at != 0 && clock_steady_ms() >= relay->release_at);
    if (relay->mask == NULL || !is_due) {
        return false;
    }
    relay->release_at = 0;
    Text *held = stream_mask_release(relay->mask);
    return queue(relay, held->bytes, held->length);
}

static bool fill(Relay *relay)
{
    if (relay->source < 0) {
        return false;
    }
    ssize_t count = read(relay->source, relay->buffer, BUFFER_SIZE);
    if (count > 0) {
        queue_masked(relay, (size_t)count);
        return true;
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        relay->source = -1;
    }
    return queue_held(relay);
}

bool relay_advance(Relay *relay)
{
    if (!relay_is_backed_up(relay) && !fill(relay)) {
        return false;
    }
    flush(relay);
    return true;
}

int64_t relay_release_due(Relay *relay)
{
    if (relay->release_at != 0 && clock_steady_ms() >= relay->release_at) {
        relay_advance(relay);
    }
    if (relay->release_at == 0 || relay->source < 0 || relay_is_backed_up(relay)) {
        return -1;
    }
    const int64_t left_ms = relay->release_at - clock_steady_ms();
    return left_ms > 0 ? left_ms : 0;
}
