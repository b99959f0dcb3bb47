#include "backends/common/gateway/gateway.h"

#include "backends/common/gateway/dial.h"
#include "backends/common/gateway/sockets.h"
#include "engine/base/clock.h"

#include <fcntl.h>
#include <sys/resource.h>

enum {
    MOST_LINKS = 4096,
    SIDES = 2,
    SPARE_DESCRIPTORS = 256, /* for the rest of either process, watches, look-ups and conduits */
    FEW_LINKS = 32,          /* these fit under any limit */
    STALL_MS = 5000,         /* after the command's end, for a peer that takes nothing */
    FINISH_PATIENCE_MS = 2000,
    LAST_ARRIVAL_ROUNDS = MOST_LINKS,
    REPORTS_AT_ONCE = 64, /* so that a flood of them starves nothing else */
};

struct Gateway {
    Arena *arena;
    Poller poller;
    DialCommons commons;
    VECTOR(Dial *) dials;
    int64_t last_id;
    int64_t last_relay_id;
    const char *proxy_credentials;
    DnsResolver resolver;
    size_t most_links; /* 0 until there is traffic */
    bool limit_raised;
    struct rlimit limit_before;
    bool winding_down;
    int64_t moved_at; /* when bytes last moved, since then */
};

Gateway *gateway_open(Arena *arena, const RunSpec *spec, const RunHooks *hooks)
{
    Gateway *gateway = ARENA_NEW(arena, Gateway);
    *gateway =
        (Gateway){arena,
                  {.arena = arena},
                  .commons = {spec, hooks, .relay = {.arena = arena, .host = spec->places->host}}};
    return gateway;
}

/* The command is running by now, so it keeps the limit that it was given. Another program's limit
 * is left alone: it may use select(). */
static size_t count_affordable_links(Gateway *gateway)
{
    const rlim_t wanted = (rlim_t)MOST_LINKS * SIDES + SPARE_DESCRIPTORS;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) {
        return FEW_LINKS;
    }
    if (limit.rlim_cur < wanted && !gateway->commons.spec->places->host->embedded) {
        gateway->limit_before = limit;
        limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
        gateway->limit_raised = setrlimit(RLIMIT_NOFILE, &limit) == 0;
        limit = gateway->limit_raised ? limit : gateway->limit_before;
    }
    if (limit.rlim_cur < SPARE_DESCRIPTORS + FEW_LINKS * SIDES) {
        return FEW_LINKS;
    }
    return limit.rlim_cur < wanted ? (limit.rlim_cur - SPARE_DESCRIPTORS) / SIDES : MOST_LINKS;
}

/* Before the relay process starts, since that inherits the limit. */
static void prepare_for_traffic(Gateway *gateway)
{
    if (gateway->most_links == 0) {
        gateway->most_links = count_affordable_links(gateway);
    }
}

static Dial *add_dial(Gateway *gateway, int64_t id, int client)
{
    prepare_for_traffic(gateway);
    Dial *dial = dial_new(gateway->arena, &gateway->commons, id, client);
    VECTOR_PUSH(gateway->arena, &gateway->dials, dial);
    return dial;
}

static void begin_dial(Gateway *gateway, int64_t id, int client, const char *host, int port)
{
    Dial *dial = add_dial(gateway, id, client);
    const bool crowded = gateway->dials.count > gateway->most_links;
    dial_begin(dial, host, port,
               crowded ? "too many connections at once" : gateway_trouble(gateway));
}

void gateway_carry(Gateway *gateway, int inside, const char *host, int port)
{
    begin_dial(gateway, ++gateway->last_id, inside, host, port);
}

void gateway_join(Gateway *gateway, int one, int other)
{
    Dial *dial = add_dial(gateway, ++gateway->last_id, one);
    if (gateway->dials.count > gateway->most_links) {
        socket_abort(other);
        dial_close(dial);
    } else {
        dial_join(dial, other);
    }
}

void gateway_watch(Gateway *gateway, int fd, WatchReady ready, void *context)
{
    poller_watch(&gateway->poller, fd, ready, context);
    if (gateway->poller.watches.count > SPARE_DESCRIPTORS / 2) {
        prepare_for_traffic(gateway);
    }
}

/* As a WatchReady: the watch's own descriptor closes once the relay process has a copy. */
static bool hand_over(Gateway *gateway, RelayMessageKind kind, const char *text, int fd)
{
    prepare_for_traffic(gateway);
    const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0) {
        relay_process_send(&gateway->commons.relay, relay_message(kind, 0, 0, text), copy);
    }
    return copy < 0;
}

static bool hand_over_proxy(void *context, int listener)
{
    Gateway *gateway = context;
    return hand_over(gateway, TO_RELAY_PROXY, gateway->proxy_credentials, listener);
}

static bool hand_over_dns(void *gateway, int fd)
{
    return hand_over(gateway, TO_RELAY_DNS, NULL, fd);
}

void gateway_serve_proxy(Gateway *gateway, int listener, const char *credentials)
{
    gateway->proxy_credentials = credentials;
    gateway_watch(gateway, listener, hand_over_proxy, gateway);
}

void gateway_serve_dns(Gateway *gateway, int fd, DnsResolver resolver)
{
    gateway->resolver = resolver;
    gateway_watch(gateway, fd, hand_over_dns, gateway);
}

static void each_dial(const Gateway *gateway, DialState state, void (*step)(Dial *dial))
{
    for (size_t i = 0; i < gateway->dials.count; i++) {
        if (gateway->dials.items[i]->state == state) {
            step(gateway->dials.items[i]);
        }
    }
}

static Dial *find_relayed(const Gateway *gateway, int64_t id)
{
    for (size_t i = 0; i < gateway->dials.count; i++) {
        if (gateway->dials.items[i]->id == id && gateway->dials.items[i]->state == DIAL_RELAYED) {
            return gateway->dials.items[i];
        }
    }
    return NULL;
}

/* False for a message that does not fit what has happened so far. */
static bool take_report(Gateway *gateway, const RelayMessage *report)
{
    RelayProcess *relay = &gateway->commons.relay;
    const DnsResolver *resolver = &gateway->resolver;
    Dial *dial = find_relayed(gateway, report->id);
    if (report->kind == FROM_RELAY_QUERY && resolver->resolve != NULL) {
        const int64_t answer =
            resolver->resolve(resolver->context, report->text, report->value != 0);
        relay_process_send(relay, relay_message(TO_RELAY_ANSWER, 0, answer, NULL), -1);
    } else if (report->kind == FROM_RELAY_CONNECT && report->id == gateway->last_relay_id - 1) {
        begin_dial(gateway, --gateway->last_relay_id, -1, report->text, (int)report->value);
    } else if (report->kind == FROM_RELAY_MOVING && gateway->winding_down) {
        gateway->moved_at = clock_steady_ms();
    } else if (report->kind == FROM_RELAY_FINISHED && gateway->winding_down) {
        relay_process_stop(relay, NULL);
    } else {
        return (report->kind == FROM_RELAY_FAILED || report->kind == FROM_RELAY_CLOSED) &&
               dial != NULL && dial_conclude(dial, report);
    }
    return true;
}

static void hear_relay(Gateway *gateway)
{
    RelayProcess *relay = &gateway->commons.relay;
    RelayMessage report;
    for (int i = 0; i < REPORTS_AT_ONCE && relay_process_receive(relay, &report); i++) {
        if (!take_report(gateway, &report)) {
            relay_process_stop(relay, RELAY_MISBEHAVED);
        }
    }
    relay_process_flush(relay);
}

static void collect_lookups(Gateway *gateway)
{
    for (size_t i = 0; i < LOOKUP_SLOTS && !gateway->commons.relay.over; i++) {
        Lookup *lookup = &gateway->commons.lookups.slots[i];
        Error error;
        if (lookup->events != 0 && lookup_collect(lookup, &error)) {
            each_dial(gateway, DIAL_ROUTING, dial_route);
        } else if (lookup->events != 0) {
            relay_process_stop(&gateway->commons.relay, error.message);
        }
    }
}

/* Forgets the dials that are over, and returns the first deadline of the rest. */
static int64_t expect_dials(Gateway *gateway)
{
    int64_t deadline = NO_DEADLINE;
    size_t kept = 0;
    for (size_t i = 0; i < gateway->dials.count; i++) {
        Dial *dial = gateway->dials.items[i];
        if (dial->state == DIAL_OVER) {
            arena_free(dial->arena);
            continue;
        }
        gateway->dials.items[kept++] = dial;
        poller_expect(&gateway->poller, dial->server, POLLOUT, &dial->events);
        deadline = dial->deadline < deadline ? dial->deadline : deadline;
    }
    gateway->dials.count = kept;
    return deadline;
}

static void expect_child(Gateway *gateway, const Spawned *child, bool sending, short *result)
{
    poller_expect(&gateway->poller, child->pid != 0 ? child->channel : -1,
                  sending ? POLLIN | POLLOUT : POLLIN, result);
}

static void finish_dials(Gateway *gateway)
{
    for (size_t i = 0; i < gateway->dials.count; i++) {
        dial_finish(gateway->dials.items[i]);
    }
    lookups_close(&gateway->commons.lookups);
}

int gateway_poll(Gateway *gateway, struct pollfd *others, size_t count, int wait_ms)
{
    if (gateway == NULL) {
        return poll(others, (nfds_t)count, wait_ms);
    }
    const RelayProcess *relay = &gateway->commons.relay;
    for (size_t i = 0; i < count; i++) {
        poller_expect(&gateway->poller, others[i].fd, others[i].events, &others[i].revents);
    }
    for (size_t i = 0; i < LOOKUP_SLOTS; i++) {
        Lookup *lookup = &gateway->commons.lookups.slots[i];
        expect_child(gateway, &lookup->child, false, &lookup->events);
    }
    short relay_events = 0;
    expect_child(gateway, &relay->child, relay->queue.count > 0, &relay_events);
    poller_wait(&gateway->poller, wait_ms, expect_dials(gateway));
    for (size_t i = 0; i < gateway->dials.count && !relay->over; i++) {
        dial_advance(gateway->dials.items[i], clock_steady_ms());
    }
    collect_lookups(gateway);
    if (relay_events != 0) {
        hear_relay(gateway);
    }
    if (relay->over) {
        finish_dials(gateway);
    } else if (gateway->winding_down) {
        each_dial(gateway, DIAL_HELD, dial_finish);
    }
    int ready = 0;
    for (size_t i = 0; i < count; i++) {
        ready += others[i].revents != 0;
    }
    return ready;
}

void gateway_reconsider(Gateway *gateway)
{
    if (gateway != NULL) {
        each_dial(gateway, DIAL_HELD, dial_admit);
    }
}

/* Tells the relay process, if there is one. */
static void wind_down(Gateway *gateway, RelayMessageKind order)
{
    gateway->winding_down = true;
    gateway->moved_at = clock_steady_ms();
    if (gateway->commons.relay.child.pid != 0) {
        relay_process_send(&gateway->commons.relay, relay_message(order, 0, 0, NULL), -1);
    }
}

bool gateway_is_delivering(Gateway *gateway)
{
    if (gateway == NULL) {
        return false;
    }
    if (!gateway->winding_down) {
        /* A command can connect, write and exit before its connection has been accepted. */
        gateway->poller.fired = gateway->poller.watches.count > 0;
        for (int round = 0; gateway->poller.fired && round < LAST_ARRIVAL_ROUNDS; round++) {
            gateway_poll(gateway, NULL, 0, 0);
        }
        each_dial(gateway, DIAL_HELD, dial_finish);
        wind_down(gateway, TO_RELAY_DRAIN);
    }
    return gateway->commons.relay.child.pid != 0 &&
           clock_steady_ms() - gateway->moved_at < STALL_MS;
}

void gateway_finish(Gateway *gateway)
{
    if (gateway == NULL) {
        return;
    }
    RelayProcess *relay = &gateway->commons.relay;
    wind_down(gateway, TO_RELAY_FINISH);
    const int64_t deadline = clock_steady_ms() + FINISH_PATIENCE_MS;
    for (int64_t left_ms = 0;
         relay->child.pid != 0 && (left_ms = deadline - clock_steady_ms()) > 0;) {
        gateway_poll(gateway, NULL, 0, (int)left_ms);
    }
    relay_process_stop(relay, relay->child.pid != 0 ? "the relay process stopped answering" : NULL);
    finish_dials(gateway);
}

const char *gateway_trouble(const Gateway *gateway)
{
    const char *trouble = gateway != NULL ? gateway->commons.relay.trouble.message : "";
    return *trouble != '\0' ? trouble : NULL;
}

void gateway_close(Gateway *gateway)
{
    if (gateway == NULL) {
        return;
    }
    relay_process_stop(&gateway->commons.relay, NULL);
    lookups_close(&gateway->commons.lookups);
    for (size_t i = 0; i < gateway->dials.count; i++) {
        dial_close(gateway->dials.items[i]);
    }
    poller_close(&gateway->poller);
    if (gateway->limit_raised) {
        (void)setrlimit(RLIMIT_NOFILE, &gateway->limit_before); /* lowering cannot fail */
        gateway->limit_raised = false;
    }
}
