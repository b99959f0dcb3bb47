#include "engine/pipeline/frontend.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

void frontend_warn(const Frontend *frontend, const char *warning)
{
    if (frontend->on_warning) {
        frontend->on_warning(frontend->context, warning);
    }
}

int frontend_announce_wait(const Frontend *frontend, const Record *record)
{
    return frontend->on_waiting ? frontend->on_waiting(frontend->context, record) : -1;
}

void frontend_report_ctrl_c(const Frontend *frontend, const RunResult *result)
{
    if (result->ctrl_c != CTRL_C_NONE && frontend->on_ctrl_c) {
        frontend->on_ctrl_c(frontend->context, result->ctrl_c);
    }
}

/* The requester's streams may be non-blocking. */
static void write_patiently(int fd, const Text *text)
{
    for (size_t done = 0; done < text->length;) {
        const ssize_t count = write(fd, text->bytes + done, text->length - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1); /* write tells */
        } else if (errno != EINTR) {
            return; /* nobody reads it, and the record has it */
        }
    }
}

void frontend_replay(const Frontend *frontend, const Replay *replay)
{
    const int fds[] = {frontend->output, frontend->errors};
    for (Stream stream = STREAM_OUTPUT; stream <= STREAM_ERRORS; stream++) {
        const Text *text = &replay->streams[stream];
        if (fds[stream] >= 0) {
            write_patiently(fds[stream], text);
        }
        if (frontend->on_output && text->length) {
            frontend->on_output(frontend->context, stream, text->bytes, text->length);
        }
    }
}
