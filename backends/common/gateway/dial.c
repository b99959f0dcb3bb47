#include "backends/common/gateway/dial.h"

#include "backends/common/gateway/poller.h"
#include "backends/common/gateway/sockets.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <errno.h>
#include <string.h>

enum {
    NEXT_ADDRESS_MS = 4000, /* lets two lost packets be sent again */
    PATIENCE_MS = 60000,    /* for a look-up, or the last address */
};

static const char COMMAND_ENDED[] = "the command ended before it was connected";

Dial *dial_new(Arena *parent, DialCommons *commons, int64_t id, int client)
{
    Arena *arena = arena_child(parent);
    Dial *dial = ARENA_NEW(arena, Dial);
    *dial = (Dial){arena, commons, id, .deadline = NO_DEADLINE, .client = client, .server = -1};
    socket_reset_on_close(client, true);
    return dial;
}

static void enter(Dial *dial, DialState state, int64_t patience_ms)
{
    dial->state = state;
    dial->deadline = patience_ms == NO_DEADLINE ? NO_DEADLINE : clock_steady_ms() + patience_ms;
}

void dial_close(Dial *dial)
{
    fd_close(&dial->client);
    fd_close(&dial->server);
    enter(dial, DIAL_OVER, NO_DEADLINE);
}

static void report_and_close(Dial *dial, Connection connection)
{
    const RunHooks *hooks = dial->commons->hooks;
    connection.host = dial->target.host;
    connection.port = dial->target.port;
    if (*connection.host != '\0' && hooks->connected != NULL) {
        hooks->connected(hooks->context, &connection);
    }
    dial_close(dial);
}

static bool tell_relay(const Dial *dial, RelayMessageKind kind, int64_t value, const char *text,
                       int fd)
{
    return relay_process_send(&dial->commons->relay, relay_message(kind, dial->id, value, text),
                              fd);
}

static void refuse(Dial *dial, ConnectionVerdict verdict, const char *detail)
{
    if (dial->client < 0) {
        tell_relay(dial, TO_RELAY_REFUSAL, verdict, detail, -1);
    }
    report_and_close(dial, (Connection){.verdict = verdict, .detail = detail});
}

static void fail_with(Dial *dial, int failure)
{
    const char *party = dial->route.greeting ? "the upstream proxy: " : "";
    refuse(dial, CONNECTION_FAILED, str_format(dial->arena, "%s%s", party, strerror(failure)));
}

/* False if there is no confined process to take it. The gateway then finishes every dial. */
static bool hand_over_client(Dial *dial)
{
    return dial->client < 0 || tell_relay(dial, TO_RELAY_CLIENT, 0, NULL, fd_take(&dial->client));
}

static void hand_over_server(Dial *dial, ServerKind kind)
{
    enter(dial, DIAL_RELAYED, NO_DEADLINE);
    socket_reset_on_close(dial->server, true);
    tell_relay(dial, TO_RELAY_SERVER, kind, NULL, fd_take(&dial->server));
}

/* `failure` is why the attempt before this one failed. */
static void connect_to_next(Dial *dial, int failure)
{
    const Addresses *addresses = &dial->route.addresses;
    fd_close(&dial->server);
    while (dial->attempts < addresses->count) {
        dial->server = socket_dial(&addresses->ips[dial->attempts++], dial->route.port);
        if (dial->server >= 0) {
            enter(dial, DIAL_CONNECTING,
                  dial->attempts < addresses->count ? NEXT_ADDRESS_MS : PATIENCE_MS);
            return;
        }
        /* That this machine lacks a family says less than what an address answered. */
        failure = failure != 0 ? failure : errno;
    }
    fail_with(dial, failure);
}

/* The request to the owner's proxy is sent from here, because it may hold a password. */
static void on_connected(Dial *dial)
{
    const int failure = socket_failure(dial->server);
    const char *greeting = dial->route.greeting;
    if (failure != 0) {
        connect_to_next(dial, failure);
    } else if (greeting == NULL) {
        hand_over_server(dial, SERVER_DIRECT);
    } else if (socket_send(dial->server, greeting, strlen(greeting)) == (ssize_t)strlen(greeting)) {
        hand_over_server(dial, SERVER_UPSTREAM);
    } else {
        connect_to_next(dial, ECONNRESET);
    }
}

void dial_route(Dial *dial)
{
    DialCommons *commons = dial->commons;
    Route *route = &dial->route;
    switch (route_find(dial->arena, commons->spec, &commons->lookups, &dial->target, route)) {
    case ROUTE_READY:
        connect_to_next(dial, 0);
        break;
    case ROUTE_PENDING:
        break;
    case ROUTE_LOCAL:
        refuse(dial, CONNECTION_LOCAL_ADDRESS, route->detail);
        break;
    case ROUTE_FAILED:
        refuse(dial, CONNECTION_FAILED, route->detail);
        break;
    }
}

static Admission admission_of(const Dial *dial)
{
    const RunHooks *hooks = dial->commons->hooks;
    if (hooks->admit != NULL) {
        return hooks->admit(hooks->context, dial->target.host, dial->target.port);
    }
    const CapSet *access = &dial->commons->spec->capabilities->access;
    const Capability need = {
        CAP_NET, connection_destination(dial->arena, dial->target.host, dial->target.port)};
    for (size_t i = 0; i < access->count; i++) {
        if (capability_includes(&access->items[i], &need)) {
            return ADMIT_ALLOWED;
        }
    }
    return ADMIT_REFUSED;
}

void dial_admit(Dial *dial)
{
    const Admission admission = admission_of(dial);
    if (admission == ADMIT_ALLOWED) {
        enter(dial, DIAL_ROUTING, PATIENCE_MS);
        if (hand_over_client(dial)) {
            dial_route(dial);
        }
    } else if (admission != ADMIT_WAITING) {
        refuse(dial, CONNECTION_REFUSED, NULL);
    }
}

/* False for what is not one port of one host. To ask about "all" or "*.com" would be to ask for far
 * more. */
static bool take_target(Dial *dial, const char *host, int port)
{
    if (!address_parse(connection_destination(dial->arena, host, port), &dial->target)) {
        dial->target = (Address){.host = "invalid", .port = port};
        return false;
    }
    return dial->target.port != ANY_PORT && dial->target.host[0] != '*' &&
           !str_equal(dial->target.host, ALL_HOSTS);
}

void dial_begin(Dial *dial, const char *host, int port, const char *obstacle)
{
    if (!take_target(dial, host, port)) {
        refuse(dial, CONNECTION_FAILED, "not the name of a host");
    } else if (obstacle != NULL) {
        refuse(dial, CONNECTION_FAILED, obstacle);
    } else {
        dial_admit(dial);
    }
}

void dial_join(Dial *dial, int server)
{
    dial->server = server;
    hand_over_client(dial);
    hand_over_server(dial, SERVER_JOINED);
}

void dial_advance(Dial *dial, int64_t now)
{
    if (dial->state == DIAL_CONNECTING && dial->events != 0) {
        on_connected(dial);
    } else if (dial->state == DIAL_CONNECTING && now >= dial->deadline) {
        connect_to_next(dial, ETIMEDOUT);
    } else if (now >= dial->deadline) {
        fail_with(dial, ETIMEDOUT);
    }
}

bool dial_conclude(Dial *dial, const RelayMessage *report)
{
    const int value = (int)report->value;
    int64_t *total = &dial->commons->total_bytes;
    if (report->kind == FROM_RELAY_CLOSED) {
        /* The record adds these up. */
        if (__builtin_add_overflow(*total, report->sent_bytes, total) ||
            __builtin_add_overflow(*total, report->received_bytes, total)) {
            return false;
        }
        report_and_close(dial, (Connection){.verdict = CONNECTION_ALLOWED,
                                            .sent_bytes = report->sent_bytes,
                                            .received_bytes = report->received_bytes});
    } else if (value < 0) {
        refuse(dial, CONNECTION_FAILED,
               str_format(dial->arena, "the upstream proxy answered %d", -value));
    } else if (value == ECANCELED) {
        refuse(dial, CONNECTION_FAILED, COMMAND_ENDED);
    } else {
        fail_with(dial, value);
    }
    return true;
}

void dial_finish(Dial *dial)
{
    const char *trouble = dial->commons->relay.trouble.message;
    if (dial->state == DIAL_RELAYED) {
        report_and_close(dial, (Connection){.verdict = CONNECTION_ALLOWED});
    } else if (dial->state == DIAL_HELD) {
        refuse(dial, CONNECTION_REFUSED, NULL);
    } else if (dial->state != DIAL_OVER) {
        refuse(dial, CONNECTION_FAILED, *trouble != '\0' ? trouble : COMMAND_ENDED);
    }
}
