#include "engine/base/clock.h"
#include "tui/agent/mcp/server.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { INPUT, OUTPUT, WATCHER, FIRST_FLIGHT, SOURCE_COUNT = FIRST_FLIGHT + MCP_MOST_CALLS };

/* With more than FULL_OUTBOX unread by the client, its requests wait. */
enum { READ_SIZE = 64 * 1024, FULL_OUTBOX = 16 * 1024 * 1024 };

typedef struct {
    McpServer server;
    McpFramer input;
    size_t sent; /* of the outbox */
    bool ending;
    bool unheard; /* the client reads no more */
} Loop;

static void begin_ending(Loop *loop)
{
    loop->ending = true;
    for (size_t i = 0; i < MCP_MOST_CALLS; i++) {
        if (loop->server.flights[i].arena) {
            mcp_flight_cancel(&loop->server.flights[i]);
        }
    }
}

static bool is_transient(ssize_t result)
{
    return result < 0 && (errno == EINTR || errno == EAGAIN);
}

static void read_input(Loop *loop)
{
    char chunk[READ_SIZE];
    const ssize_t length = read(STDIN_FILENO, chunk, sizeof chunk);
    if (length > 0) {
        mcp_framer_feed(&loop->input, chunk, (size_t)length, mcp_receive, &loop->server);
    } else if (!is_transient(length)) {
        mcp_framer_feed(&loop->input, "\n", 1, mcp_receive, &loop->server);
        begin_ending(loop);
    }
}

static size_t unsent(const Loop *loop)
{
    return loop->unheard ? 0 : loop->server.outbox.length - loop->sent;
}

/* No more than a writable pipe takes without blocking. O_NONBLOCK would also change stdout for
 * whoever shares it. */
static void write_output(Loop *loop)
{
    Text *outbox = &loop->server.outbox;
    const size_t wanted = unsent(loop) < PIPE_BUF ? unsent(loop) : PIPE_BUF;
    const ssize_t length = write(STDOUT_FILENO, outbox->bytes + loop->sent, wanted);
    if (length < 0 && !is_transient(length)) {
        loop->unheard = true;
        begin_ending(loop);
        return;
    }
    loop->sent += length > 0 ? (size_t)length : 0;
    const size_t left = unsent(loop);
    if (left <= loop->sent) {
        memmove(outbox->bytes, outbox->bytes + loop->sent, left);
        text_truncate(outbox, left);
        loop->sent = 0;
    }
}

static void read_watcher(McpServer *server)
{
    char news[PIPE_BUF];
    const ssize_t length = read(server->watcher.reports, news, sizeof news);
    if (length > 0) {
        mcp_announce_tools(server);
    } else if (!is_transient(length)) {
        mcp_worker_reap(&server->watcher);
    }
}

/* Returns how long to sleep: -1 when no call is under way. */
static int gather_sources(const Loop *loop, struct pollfd *sources)
{
    const bool reading = !loop->ending && unsent(loop) < FULL_OUTBOX;
    sources[INPUT] = (struct pollfd){.fd = reading ? STDIN_FILENO : -1, .events = POLLIN};
    sources[OUTPUT] = (struct pollfd){.fd = unsent(loop) ? STDOUT_FILENO : -1, .events = POLLOUT};
    sources[WATCHER] = (struct pollfd){.fd = loop->server.watcher.reports, .events = POLLIN};
    const int64_t now_ms = clock_steady_ms();
    int sleep_ms = -1;
    for (size_t i = 0; i < MCP_MOST_CALLS; i++) {
        const McpFlight *flight = &loop->server.flights[i];
        const int left_ms = flight->due_ms > now_ms ? (int)(flight->due_ms - now_ms) : 0;
        sources[FIRST_FLIGHT + i] =
            (struct pollfd){.fd = flight->arena ? flight->worker.reports : -1, .events = POLLIN};
        if (flight->arena && (sleep_ms < 0 || left_ms < sleep_ms)) {
            sleep_ms = left_ms;
        }
    }
    return sleep_ms;
}

/* The input comes last, since it may start workers that `sources` knows nothing of. */
static void attend(Loop *loop, const struct pollfd *sources)
{
    const int64_t now_ms = clock_steady_ms();
    for (size_t i = 0; i < MCP_MOST_CALLS; i++) {
        McpFlight *flight = &loop->server.flights[i];
        if (sources[FIRST_FLIGHT + i].revents) {
            mcp_flight_read(flight);
        } else if (flight->arena && flight->due_ms <= now_ms) {
            mcp_flight_tick(flight);
        }
    }
    if (sources[WATCHER].revents) {
        read_watcher(&loop->server);
    }
    if (sources[OUTPUT].revents) {
        write_output(loop);
    }
    if (sources[INPUT].revents && !loop->ending) {
        read_input(loop);
    }
}

static bool run_loop(Loop *loop, Error *error)
{
    for (;;) {
        struct pollfd sources[SOURCE_COUNT];
        const int sleep_ms = gather_sources(loop, sources);
        if (loop->ending && sleep_ms < 0 && !unsent(loop)) {
            return true;
        }
        if (poll(sources, SOURCE_COUNT, sleep_ms) >= 0) {
            attend(loop, sources);
        } else if (errno != EINTR) {
            return error_errno(error, "cannot wait for the client");
        }
    }
}

bool mcp_serve(Arena *arena, const McpSettings *settings, Error *error)
{
    if (signal(SIGPIPE, SIG_IGN) == SIG_ERR || signal(SIGCHLD, SIG_DFL) == SIG_ERR) {
        return error_errno(error, "cannot set up signals");
    }
    json_auto_t *listeners = json_new_array(arena);
    Loop loop = {
        .server = {.arena = arena,
                   .settings = settings,
                   .outbox = text_new(arena),
                   .listeners = listeners,
                   .watcher.reports = -1},
        .input = {.line = text_new(arena), .limit = MCP_LONGEST_MESSAGE},
    };
    const bool served = run_loop(&loop, error);
    if (loop.server.watcher.reports >= 0) {
        mcp_worker_stop(&loop.server.watcher, true);
        mcp_worker_reap(&loop.server.watcher);
    }
    return served;
}
