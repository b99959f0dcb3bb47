#include "backends/common/process/init/descriptors.h"

#include "backends/common/process/init/channel.h"
#include "backends/common/process/native.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <unistd.h>

static void close_between(int first, int last)
{
    for (int fd = first; fd <= last; fd++) {
        (void)close(fd); /* some are not open */
    }
}

/* Made here, and not by the supervisor, so that it has a name in the sandbox's own /dev/pts. */
static bool open_terminal(const Launch *launch, int *terminal, SetupFailure *failure)
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    AUTO_CLOSE int master = open("/dev/ptmx", flags | O_NONBLOCK);
    if (master < 0) {
        return setup_failed(failure, "open", "/dev/ptmx");
    }
    *terminal = native_open_peer(master, flags);
    if (*terminal < 0 || ioctl(*terminal, TIOCSCTTY, 0) != 0 ||
        tcsetattr(*terminal, TCSANOW, &launch->terminal.modes) != 0 ||
        ioctl(*terminal, TIOCSWINSZ, &launch->terminal.size) != 0) {
        return setup_failed(failure, "set up a private terminal", NULL);
    }
    channel_send(launch->channel, &(Message){.kind = REPORT_TERMINAL}, master);
    return true;
}

/* The supervisor may have started with a standard stream closed, so any descriptor can be in the
 * way. The original is closed with the strays. */
static bool copy_above_streams(int *fd)
{
    int copy = fcntl(*fd, F_DUPFD_CLOEXEC, STANDARD_STREAMS);
    if (copy >= 0) {
        *fd = copy;
    }
    return copy >= 0;
}

static bool place_streams(const Launch *launch, int terminal)
{
    int sources[STANDARD_STREAMS];
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        sources[i] = launch->streams[i];
        if (sources[i] == STREAM_FROM_TERMINAL) {
            sources[i] = terminal;
        } else if (sources[i] == STREAM_FROM_NULL) {
            sources[i] = open("/dev/null", O_RDONLY | O_CLOEXEC);
        }
        if (sources[i] < 0 || !copy_above_streams(&sources[i])) {
            return false;
        }
    }
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        if (dup2(sources[i], i) < 0) {
            return false;
        }
    }
    return true;
}

bool descriptors_arrange(Launch *launch, int *terminal, SetupFailure *failure)
{
    if (launch->terminal.wanted && !open_terminal(launch, terminal, failure)) {
        return false;
    }
    if (!copy_above_streams(&launch->channel) ||
        (*terminal >= 0 && !copy_above_streams(terminal)) || !place_streams(launch, *terminal)) {
        return setup_failed(failure, "connect the command's streams", NULL);
    }
    int other = *terminal >= 0 ? *terminal : launch->channel;
    int low = other < launch->channel ? other : launch->channel;
    int high = other < launch->channel ? launch->channel : other;
    close_between(STANDARD_STREAMS, low - 1);
    close_between(low + 1, high - 1);
    closefrom(high + 1);
    return true;
}

void descriptors_release_streams(void)
{
    close_between(0, STANDARD_STREAMS - 1);
}
