#include "backends/common/gateway/gateway.h"

#include "backends/common/gateway/link.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <sys/resource.h>

enum {
    MOST_LINKS = 4096,
    SPARE_DESCRIPTORS = 256, /* for the rest of the process, watches, look-ups and conduits */
    FEW_LINKS = 32,          /* these fit under any limit */
    STALL_MS = 5000,         /* after the command's end, for a peer that takes nothing */
    LAST_ARRIVAL_ROUNDS = MOST_LINKS,
};

typedef struct {
    int fd; /* -1 once it is closed */
    bool (*ready)(void *context, int fd);
    void *context;
} Watch;

struct Gateway {
    Arena *arena;
    const RunSpec *spec;
    const RunHooks *hooks;
    LinkCommons *commons; /* NULL until there is traffic */
    VECTOR(Link *) links;
    VECTOR(Watch) watches;
    VECTOR(struct pollfd) events; /* only open descriptors: poll counts entries against the limit */
    size_t most_links;
    bool limit_raised;
    struct rlimit limit_before;
    bool watch_fired; /* in the last poll */
    bool winding_down;
    int64_t moved_at; /* when a link last moved bytes */
};

Gateway *gateway_open(Arena *arena, const RunSpec *spec, const RunHooks *hooks)
{
    Gateway *gateway = ARENA_NEW(arena, Gateway);
    *gateway = (Gateway){.arena = arena, .spec = spec, .hooks = hooks};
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
    if (limit.rlim_cur < wanted && !gateway->spec->places->host->embedded) {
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

static void prepare_for_traffic(Gateway *gateway)
{
    if (gateway->commons == NULL) {
        gateway->commons = ARENA_NEW(gateway->arena, LinkCommons);
        gateway->commons->spec = gateway->spec;
        gateway->commons->hooks = gateway->hooks;
        gateway->most_links = count_affordable_links(gateway);
    }
}

static Link *add_link(Gateway *gateway, int inside, int outside)
{
    prepare_for_traffic(gateway);
    Link *link = link_new(gateway->arena, gateway->commons, inside, outside);
    VECTOR_PUSH(gateway->arena, &gateway->links, link);
    return link;
}

void gateway_carry_passage(Gateway *gateway, int inside, const Passage *passage)
{
    Link *link = add_link(gateway, inside, -1);
    if (gateway->links.count > gateway->most_links) {
        link_turn_away(link, passage, "too many connections at once");
    } else {
        link_begin(link, passage);
    }
}

void gateway_carry(Gateway *gateway, int inside, const char *host, int port)
{
    gateway_carry_passage(gateway, inside, &(Passage){.host = host, .port = port});
}

void gateway_join(Gateway *gateway, int one, int other)
{
    Link *link = add_link(gateway, one, other);
    link_join(link);
    if (gateway->links.count > gateway->most_links) {
        link_finish(link);
    }
}

void gateway_watch(Gateway *gateway, int fd, bool (*ready)(void *context, int fd), void *context)
{
    VECTOR_PUSH(gateway->arena, &gateway->watches, (Watch){fd, ready, context});
    if (gateway->watches.count > SPARE_DESCRIPTORS / 2) {
        prepare_for_traffic(gateway);
    }
}

static void forget_the_ended(Gateway *gateway)
{
    size_t kept = 0;
    for (size_t i = 0; i < gateway->links.count; i++) {
        Link *link = gateway->links.items[i];
        if (link->state == LINK_OVER) {
            arena_free(link->arena);
        } else {
            gateway->links.items[kept++] = link;
        }
    }
    gateway->links.count = kept;
    kept = 0;
    for (size_t i = 0; i < gateway->watches.count; i++) {
        if (gateway->watches.items[i].fd >= 0) {
            gateway->watches.items[kept++] = gateway->watches.items[i];
        }
    }
    gateway->watches.count = kept;
}

static void expect(Gateway *gateway, int fd, short events)
{
    if (events != 0) {
        VECTOR_PUSH(gateway->arena, &gateway->events, (struct pollfd){.fd = fd, .events = events});
    }
}

/* Lists links, look-ups and watches, in that order, and returns the first deadline. */
static int64_t list_interests(Gateway *gateway)
{
    int64_t deadline = NO_DEADLINE;
    for (size_t i = 0; i < gateway->links.count; i++) {
        const Link *link = gateway->links.items[i];
        for (int side = 0; side < SIDES; side++) {
            expect(gateway, link->sockets[side], link_interest(link, side));
        }
        deadline = link->deadline < deadline ? link->deadline : deadline;
    }
    for (size_t i = 0; gateway->commons != NULL && i < LOOKUP_SLOTS; i++) {
        const Lookup *lookup = &gateway->commons->lookups.slots[i];
        expect(gateway, lookup->fd, lookup->pending ? POLLIN : 0);
    }
    for (size_t i = 0; i < gateway->watches.count; i++) {
        expect(gateway, gateway->watches.items[i].fd, POLLIN);
    }
    return deadline;
}

static int64_t bytes_moved(const Link *link)
{
    return link->flows[INSIDE].bytes + link->flows[OUTSIDE].bytes;
}

/* This and the next two take their events from `next` on, and return where they stopped. */
static const struct pollfd *advance_links(Gateway *gateway, const struct pollfd *next)
{
    const int64_t now = gateway->links.count > 0 ? clock_steady_ms() : 0;
    for (size_t i = 0; i < gateway->links.count; i++) {
        Link *link = gateway->links.items[i];
        short events[SIDES] = {0};
        for (int side = 0; side < SIDES; side++) {
            if (link_interest(link, side) != 0) {
                events[side] = next++->revents;
            }
        }
        const int64_t moved = bytes_moved(link);
        link_advance(link, events, now);
        if (bytes_moved(link) != moved) {
            gateway->moved_at = now;
        }
    }
    return next;
}

static void retry(const Gateway *gateway, LinkState state, void (*step)(Link *link))
{
    for (size_t i = 0; i < gateway->links.count; i++) {
        if (gateway->links.items[i]->state == state) {
            step(gateway->links.items[i]);
        }
    }
}

static const struct pollfd *collect_lookups(Gateway *gateway, const struct pollfd *next)
{
    bool collected = false;
    for (size_t i = 0; gateway->commons != NULL && i < LOOKUP_SLOTS; i++) {
        Lookup *lookup = &gateway->commons->lookups.slots[i];
        if (lookup->pending && next++->revents != 0) {
            lookup_collect(lookup);
            collected = true;
        }
    }
    if (collected) {
        retry(gateway, LINK_ROUTING, link_route);
    }
    return next;
}

static void call_watches(Gateway *gateway, const struct pollfd *next)
{
    const size_t polled = gateway->watches.count;
    for (size_t i = 0; i < polled; i++) {
        const Watch watch = gateway->watches.items[i]; /* `ready` may move the vector */
        if (next[i].revents == 0) {
            continue;
        }
        gateway->watch_fired = true;
        if (!watch.ready(watch.context, watch.fd)) {
            fd_close(&gateway->watches.items[i].fd);
        }
    }
}

static int shorten_wait(int wait_ms, int64_t deadline)
{
    if (deadline == NO_DEADLINE) {
        return wait_ms;
    }
    const int64_t left_ms = deadline - clock_steady_ms();
    if (wait_ms >= 0 && wait_ms <= left_ms) {
        return wait_ms;
    }
    return left_ms > 0 ? (int)left_ms : 0;
}

int gateway_poll(Gateway *gateway, struct pollfd *others, size_t count, int wait_ms)
{
    if (gateway == NULL) {
        return poll(others, (nfds_t)count, wait_ms);
    }
    forget_the_ended(gateway);
    gateway->watch_fired = false;
    gateway->events.count = 0;
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(gateway->arena, &gateway->events, others[i]);
    }
    wait_ms = shorten_wait(wait_ms, list_interests(gateway));
    if (gateway->events.count == 0) {
        return poll(NULL, 0, wait_ms);
    }
    if (poll(gateway->events.items, (nfds_t)gateway->events.count, wait_ms) < 0) {
        return -1;
    }
    int ready = 0;
    for (size_t i = 0; i < count; i++) {
        others[i].revents = gateway->events.items[i].revents;
        ready += others[i].revents != 0;
    }
    const struct pollfd *next = advance_links(gateway, gateway->events.items + count);
    call_watches(gateway, collect_lookups(gateway, next));
    return ready;
}

void gateway_reconsider(Gateway *gateway)
{
    if (gateway != NULL) {
        retry(gateway, LINK_HELD, link_admit);
    }
}

/* A command can connect, write and exit before its connection has been accepted. */
static void take_last_arrivals(Gateway *gateway)
{
    gateway->watch_fired = gateway->watches.count > 0;
    for (int round = 0; gateway->watch_fired && round < LAST_ARRIVAL_ROUNDS; round++) {
        (void)gateway_poll(gateway, NULL, 0, 0); /* a failure fires no watch */
    }
}

bool gateway_is_delivering(Gateway *gateway)
{
    if (gateway == NULL) {
        return false;
    }
    if (!gateway->winding_down) {
        gateway->winding_down = true;
        take_last_arrivals(gateway);
        gateway->moved_at = clock_steady_ms();
    }
    for (size_t i = 0; i < gateway->links.count; i++) {
        if (link_is_delivering(gateway->links.items[i])) {
            return clock_steady_ms() - gateway->moved_at < STALL_MS;
        }
    }
    return false;
}

void gateway_finish(Gateway *gateway)
{
    for (size_t i = 0; gateway != NULL && i < gateway->links.count; i++) {
        link_finish(gateway->links.items[i]);
    }
}

void gateway_close(Gateway *gateway)
{
    if (gateway == NULL) {
        return;
    }
    for (size_t i = 0; i < gateway->links.count; i++) {
        link_close(gateway->links.items[i]);
    }
    for (size_t i = 0; i < gateway->watches.count; i++) {
        fd_close(&gateway->watches.items[i].fd);
    }
    forget_the_ended(gateway);
    if (gateway->commons != NULL) {
        lookups_close(&gateway->commons->lookups);
        flow_tools_close(&gateway->commons->tools);
    }
    if (gateway->limit_raised) {
        (void)setrlimit(RLIMIT_NOFILE, &gateway->limit_before); /* lowering cannot fail */
        gateway->limit_raised = false;
    }
}
