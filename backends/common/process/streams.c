#include "backends/common/process/streams.h"

#include "engine/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WAIT_INPUT = OUTPUT_PIPES, WAIT_KEYS, WAIT_SCREEN };
enum { OUTPUT_RELAYS = OUTPUT_PIPES + 1 }; /* with the terminal's screen */

/* Far more than a pipe holds, so only a writer that is still alive reaches it. */
enum { MAX_FLUSH_ROUNDS = 4096 };

static bool same_file(int left, int right)
{
    struct stat one;
    struct stat other;
    return fstat(left, &one) == 0 && fstat(right, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool open_output(OutputPipe *output, Arena *arena, int sink, const RunHooks *hooks,
                        Stream stream)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    output->read_end = ends[0]; /* first, so that they are closed if memory runs out */
    output->command_end = ends[1];
    output->relay = relay_new(arena, ends[0], sink);
    output->relay.hooks = hooks;
    output->relay.stream = stream;
    return fcntl(output->read_end, F_SETFL, O_NONBLOCK) == 0;
}

static bool connect_input(Streams *streams, int source, Launch *launch)
{
    int *stream = &launch->streams[STDIN_FILENO];
    if (streams->terminal.carries[STDIN_FILENO]) {
        *stream = STREAM_FROM_TERMINAL;
    } else if (source >= 0 && launch->confinement->restrict_command == NULL) {
        *stream = source;
    } else if (input_open(&streams->input, source)) {
        *stream = streams->input.command_end >= 0 ? streams->input.command_end : STREAM_FROM_NULL;
    } else {
        return false;
    }
    return true;
}

static bool connect_outputs(Streams *streams, Arena *arena, const int sinks[STANDARD_STREAMS],
                            const RunHooks *hooks, Launch *launch)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        Stream stream = fd == STDOUT_FILENO ? STREAM_OUTPUT : STREAM_ERRORS;
        if (streams->terminal.carries[fd]) {
            launch->streams[fd] = STREAM_FROM_TERMINAL;
        } else if (fd == STDERR_FILENO && same_file(sinks[STDOUT_FILENO], sinks[fd])) {
            launch->streams[fd] = launch->streams[STDOUT_FILENO]; /* one pipe keeps their order */
        } else if (open_output(&streams->outputs[stream], arena, sinks[fd], hooks, stream)) {
            launch->streams[fd] = streams->outputs[stream].command_end;
        } else {
            return false;
        }
    }
    return true;
}

/* If the requester closed a stream, its number may since have gone to a file of Bailiff's own, all
 * of which are close-on-exec. */
static int if_inherited(int fd)
{
    int flags = fcntl(fd, F_GETFD);
    return flags < 0 || (fd < STANDARD_STREAMS && (flags & FD_CLOEXEC) != 0) ? -1 : fd;
}

bool streams_open(Streams *streams, Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                  Launch *launch, Error *error)
{
    const int given[] = {if_inherited(spec->input), if_inherited(spec->output),
                         if_inherited(spec->errors)};
    streams->input = INPUT_NONE;
    for (size_t i = 0; i < OUTPUT_PIPES; i++) {
        streams->outputs[i] = (OutputPipe){.read_end = -1, .command_end = -1, .relay.source = -1};
    }
    terminal_open(&streams->terminal, given, &launch->terminal);
    if (!connect_input(streams, given[STDIN_FILENO], launch) ||
        !connect_outputs(streams, arena, given, hooks, launch)) {
        return error_errno(error, "cannot make pipes for the command");
    }
    for (size_t i = 0; i < OUTPUT_PIPES; i++) {
        streams->outputs[i].relay.secrets = spec->secrets;
    }
    streams->terminal.secrets = spec->secrets;
    return true;
}

void streams_launched(Streams *streams)
{
    for (size_t i = 0; i < OUTPUT_PIPES; i++) {
        fd_close(&streams->outputs[i].command_end);
    }
}

void streams_interests(const Streams *streams, struct pollfd interests[STREAM_INTERESTS])
{
    for (size_t i = 0; i < OUTPUT_PIPES; i++) {
        interests[i] = relay_interest(&streams->outputs[i].relay);
    }
    interests[WAIT_INPUT] = input_interest(&streams->input);
    interests[WAIT_KEYS] = terminal_keys_interest(&streams->terminal);
    interests[WAIT_SCREEN] = relay_interest(&streams->terminal.screen);
}

void streams_advance(Streams *streams, const struct pollfd events[STREAM_INTERESTS])
{
    for (size_t i = 0; i < OUTPUT_PIPES; i++) {
        OutputPipe *output = &streams->outputs[i];
        if (events[i].revents != 0) {
            relay_advance(&output->relay);
        }
        if (output->relay.source < 0) {
            fd_close(&output->read_end); /* the command's next write gets SIGPIPE */
        }
    }
    if (events[WAIT_INPUT].revents != 0) {
        input_advance(&streams->input);
    }
    if (events[WAIT_KEYS].revents != 0) {
        terminal_relay_keys(&streams->terminal);
    }
    if (events[WAIT_SCREEN].revents != 0) {
        relay_advance(&streams->terminal.screen);
    }
}

static Relay *output_relay(Streams *streams, size_t i)
{
    return i < OUTPUT_PIPES ? &streams->outputs[i].relay : &streams->terminal.screen;
}

int64_t streams_release_due(Streams *streams)
{
    int64_t soonest_ms = -1;
    for (size_t i = 0; i < OUTPUT_RELAYS; i++) {
        const int64_t wait_ms = relay_release_due(output_relay(streams, i));
        if (wait_ms >= 0 && (soonest_ms < 0 || wait_ms < soonest_ms)) {
            soonest_ms = wait_ms;
        }
    }
    return soonest_ms;
}

void streams_end(Streams *streams)
{
    for (size_t i = 0; i < OUTPUT_RELAYS; i++) {
        output_relay(streams, i)->is_ending = true;
    }
}

bool streams_flush(Streams *streams, struct pollfd *waiting_for)
{
    bool flushed = true;
    for (size_t i = 0; i < OUTPUT_RELAYS; i++) {
        Relay *relay = output_relay(streams, i);
        for (int round = 0; round < MAX_FLUSH_ROUNDS && relay_advance(relay); round++) {
            if (relay_is_backed_up(relay)) {
                *waiting_for = relay_interest(relay);
                flushed = false;
                break;
            }
        }
    }
    return flushed;
}

int streams_write_error(const Streams *streams)
{
    for (size_t i = 0; i < OUTPUT_PIPES; i++) {
        int number = streams->outputs[i].relay.sink_error;
        if (number != 0 && number != EPIPE && number != ECONNRESET) {
            return number;
        }
    }
    return 0;
}

void streams_close(Streams *streams)
{
    input_close(&streams->input);
    for (size_t i = 0; i < OUTPUT_PIPES; i++) {
        fd_close(&streams->outputs[i].read_end);
        fd_close(&streams->outputs[i].command_end);
    }
    terminal_close(&streams->terminal);
}
