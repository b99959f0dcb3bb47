#include "backends/common/gateway/child/relay_loop.h"

#include "backends/common/gateway/child/confine.h"
#include "backends/common/gateway/child/dns_server.h"
#include "backends/common/gateway/child/proxy_server.h"
#include "backends/common/process/init/channel.h"
#include "engine/base/clock.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOVING_EVERY_MS = 100, LAST_ARRIVAL_ROUNDS = 4096 };

typedef struct {
    Poller poller;
    Links links;
    DnsResolver resolver;
    bool draining;
} RelayLoop;

static _Noreturn void finish(RelayLoop *loop)
{
    links_finish(&loop->links);
    links_report(relay_message(FROM_RELAY_FINISHED, 0, 0, NULL));
    _exit(EXIT_SUCCESS);
}

/* Waits for the supervisor's next message, acts on it, and returns it. */
static RelayMessage take_order(RelayLoop *loop)
{
    RelayMessage order;
    int fd = -1;
    if (channel_receive_bytes(STDIN_FILENO, &order, sizeof order, &fd) != sizeof order) {
        _exit(EXIT_FAILURE);
    }
    if (order.kind == TO_RELAY_CLIENT || order.kind == TO_RELAY_SERVER ||
        order.kind == TO_RELAY_REFUSAL) {
        links_obey(&loop->links, &order, fd);
    } else if (order.kind == TO_RELAY_PROXY) {
        proxy_serve(&loop->poller, &loop->links, fd, order.text);
    } else if (order.kind == TO_RELAY_DNS) {
        poller_watch(&loop->poller, fd, dns_answer, &loop->resolver);
    } else if (order.kind == TO_RELAY_DRAIN) {
        loop->draining = true;
    } else if (order.kind == TO_RELAY_FINISH) {
        finish(loop);
    }
    return order;
}

/* The supervisor keeps the names, since it has to know which one an address stands for. */
static int64_t ask_supervisor(void *context, const char *name, bool wants_address)
{
    links_report(relay_message(FROM_RELAY_QUERY, 0, wants_address, name));
    for (;;) {
        const RelayMessage order = take_order(context);
        if (order.kind == TO_RELAY_ANSWER) {
            return order.value;
        }
    }
}

static void run_once(RelayLoop *loop, int wait_ms)
{
    short ordered = 0;
    poller_expect(&loop->poller, STDIN_FILENO, POLLIN, &ordered);
    poller_wait(&loop->poller, wait_ms, links_expect(&loop->links, &loop->poller));
    links_advance(&loop->links);
    /* A query may have taken the message that ended the wait. */
    while (ordered != 0 && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0) {
        take_order(loop);
    }
}

bool relay_loop_run(Arena *arena, void *unused, Error *error)
{
    (void)unused;
    const int failure = child_confine(CONFINE_RELAY) ? 0 : errno;
    links_report(relay_message(FROM_RELAY_READY, 0, failure, NULL));
    if (failure != 0) {
        return error_set(error, "unconfined");
    }
    RelayLoop *loop = ARENA_NEW(arena, RelayLoop);
    loop->poller.arena = loop->links.arena = arena;
    loop->resolver = (DnsResolver){ask_supervisor, loop};
    while (!loop->draining) {
        run_once(loop, -1);
    }
    /* A command can connect, write and exit before its connection has been accepted. */
    for (int round = 0; round == 0 || (loop->poller.fired && round < LAST_ARRIVAL_ROUNDS);
         round++) {
        run_once(loop, 0);
    }
    for (int64_t told_at = clock_steady_ms(); links_are_delivering(&loop->links);) {
        run_once(loop, -1);
        if (loop->links.moved_at >= told_at + MOVING_EVERY_MS) {
            told_at = loop->links.moved_at;
            links_report(relay_message(FROM_RELAY_MOVING, 0, 0, NULL));
        }
    }
    finish(loop);
}
