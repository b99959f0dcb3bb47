#include "backends/common/gateway/link.h"

#include "backends/common/gateway/http.h"
#include "backends/common/gateway/sockets.h"
#include "backends/common/gateway/upstream.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum {
    NEXT_ADDRESS_MS = 4000, /* lets two lost packets be sent again */
    PATIENCE_MS = 60000,    /* for a look-up, the last address, or the owner's proxy */
    PARTING_MS = 2000,
    TROUBLE = POLLERR | POLLHUP | POLLNVAL,
    STATUS_CLASS = 100,
    STATUS_CLASS_SUCCESS = 2,
};

Link *link_new(Arena *parent, LinkCommons *commons, int inside, int outside)
{
    Arena *arena = arena_child(parent);
    Link *link = ARENA_NEW(arena, Link);
    *link = (Link){.arena = arena,
                   .commons = commons,
                   .deadline = NO_DEADLINE,
                   .sockets = {inside, outside},
                   .reply = text_new(arena)};
    return link;
}

static void enter(Link *link, LinkState state, int64_t patience_ms)
{
    link->state = state;
    link->deadline = patience_ms == NO_DEADLINE ? NO_DEADLINE : clock_steady_ms() + patience_ms;
}

void link_close(Link *link)
{
    for (int side = 0; side < SIDES; side++) {
        flow_release(&link->flows[side]);
        fd_close(&link->sockets[side]);
    }
    enter(link, LINK_OVER, NO_DEADLINE);
}

static Connection describe(const Link *link, ConnectionVerdict verdict, const char *detail)
{
    return (Connection){.host = link->target.host,
                        .port = link->target.port,
                        .verdict = verdict,
                        .detail = detail,
                        .sent_bytes = link->flows[INSIDE].bytes,
                        .received_bytes = link->flows[OUTSIDE].bytes};
}

static void report(Link *link, const Connection *connection)
{
    const RunHooks *hooks = link->commons->hooks;
    if (link->reportable && hooks->connected != NULL) {
        hooks->connected(hooks->context, connection);
    }
    link->reportable = false;
}

static void refuse(Link *link, ConnectionVerdict verdict, const char *detail)
{
    const Connection connection = describe(link, verdict, detail);
    report(link, &connection);
    fd_close(&link->sockets[OUTSIDE]);
    if (link->answer == NULL) {
        socket_abort(&link->sockets[INSIDE]);
        link_close(link);
        return;
    }
    link->answer(link->arena, link->sockets[INSIDE], &connection);
    (void)shutdown(link->sockets[INSIDE], SHUT_WR); /* the client may be gone */
    enter(link, LINK_PARTING, PARTING_MS);
}

/* A relay that is cut must not look complete to either end. */
static void end_relay(Link *link, bool whole)
{
    const Connection connection = describe(link, CONNECTION_ALLOWED, NULL);
    report(link, &connection);
    if (!whole) {
        socket_abort(&link->sockets[INSIDE]);
        socket_abort(&link->sockets[OUTSIDE]);
    }
    link_close(link);
}

static void start_relay(Link *link)
{
    enter(link, LINK_RELAYING, NO_DEADLINE);
    if (link->answer != NULL) {
        const Connection connection = describe(link, CONNECTION_ALLOWED, NULL);
        link->answer(link->arena, link->sockets[INSIDE], &connection);
    }
}

static void fail_with(Link *link, int failure)
{
    const char *party = link->route.greeting ? "the upstream proxy: " : "";
    refuse(link, CONNECTION_FAILED, str_format(link->arena, "%s%s", party, strerror(failure)));
}

/* `failure` is why the attempt before this one failed. */
static void dial_next(Link *link, int failure)
{
    const Addresses *addresses = &link->route.addresses;
    fd_close(&link->sockets[OUTSIDE]);
    while (link->attempts < addresses->count) {
        link->sockets[OUTSIDE] = socket_dial(&addresses->ips[link->attempts++], link->route.port);
        if (link->sockets[OUTSIDE] >= 0) {
            enter(link, LINK_DIALLING,
                  link->attempts < addresses->count ? NEXT_ADDRESS_MS : PATIENCE_MS);
            return;
        }
        /* That this machine lacks a family says less than what an address answered. */
        failure = failure != 0 ? failure : errno;
    }
    fail_with(link, failure);
}

static void on_dialled(Link *link)
{
    const int failure = socket_failure(link->sockets[OUTSIDE]);
    const char *greeting = link->route.greeting;
    if (failure != 0) {
        dial_next(link, failure);
    } else if (greeting == NULL) {
        start_relay(link);
    } else if (socket_send(link->sockets[OUTSIDE], greeting, strlen(greeting)) ==
               (ssize_t)strlen(greeting)) {
        enter(link, LINK_GREETING, PATIENCE_MS);
    } else {
        dial_next(link, ECONNRESET);
    }
}

/* Only the status is passed on: the proxy's own words might repeat the owner's credentials. */
static void on_reply(Link *link)
{
    char *scratch = link->commons->tools.scratch;
    Text *reply = &link->reply;
    const ssize_t count = recv(link->sockets[OUTSIDE], scratch, FLOW_SCRATCH_SIZE, 0);
    if (count <= 0) {
        if (count == 0 || !socket_would_block()) {
            fail_with(link, count == 0 ? ECONNRESET : errno);
        }
        return;
    }
    text_add_bytes(reply, scratch, (size_t)count);
    const size_t head = http_head_length(reply->bytes, reply->length);
    if (head == 0 && reply->length < LONGEST_HTTP_HEAD) {
        return;
    }
    const int status = head == 0 ? 0 : upstream_status(reply->bytes);
    if (status == 0) {
        fail_with(link, EPROTO);
    } else if (status / STATUS_CLASS != STATUS_CLASS_SUCCESS) {
        refuse(link, CONNECTION_FAILED,
               str_format(link->arena, "the upstream proxy answered %d", status));
    } else {
        link->flows[OUTSIDE].preface = reply->bytes + head;
        link->flows[OUTSIDE].preface_length = reply->length - head;
        link->flows[OUTSIDE].state = FLOW_WRITING;
        start_relay(link);
    }
}

void link_route(Link *link)
{
    LinkCommons *commons = link->commons;
    Route *route = &link->route;
    switch (route_find(link->arena, commons->spec, &commons->lookups, &link->target, route)) {
    case ROUTE_READY:
        dial_next(link, 0);
        break;
    case ROUTE_PENDING:
        break;
    case ROUTE_LOCAL:
        refuse(link, CONNECTION_LOCAL_ADDRESS, route->detail);
        break;
    case ROUTE_FAILED:
        refuse(link, CONNECTION_FAILED, route->detail);
        break;
    }
}

static Admission admission_of(const Link *link)
{
    const RunHooks *hooks = link->commons->hooks;
    if (hooks->admit != NULL) {
        return hooks->admit(hooks->context, link->target.host, link->target.port);
    }
    const CapSet *access = &link->commons->spec->capabilities->access;
    const Capability need = {
        CAP_NET, connection_destination(link->arena, link->target.host, link->target.port)};
    for (size_t i = 0; i < access->count; i++) {
        if (capability_includes(&access->items[i], &need)) {
            return ADMIT_ALLOWED;
        }
    }
    return ADMIT_REFUSED;
}

void link_admit(Link *link)
{
    const Admission admission = admission_of(link);
    if (admission == ADMIT_ALLOWED) {
        enter(link, LINK_ROUTING, PATIENCE_MS);
        link_route(link);
    } else if (admission != ADMIT_WAITING) {
        refuse(link, CONNECTION_REFUSED, NULL);
    }
}

/* False for what is not one port of one host. To ask about "all" or "*.com" would be to ask for far
 * more. */
static bool take_passage(Link *link, const Passage *passage)
{
    link->answer = passage->answer;
    link->reportable = true;
    if (passage->preface.length > 0) {
        link->flows[INSIDE] = (Flow){
            .state = FLOW_WRITING,
            .preface = str_copy_n(link->arena, passage->preface.bytes, passage->preface.length),
            .preface_length = passage->preface.length};
    }
    if (!address_parse(connection_destination(link->arena, passage->host, passage->port),
                       &link->target)) {
        link->target = (Address){.host = "invalid", .port = passage->port};
        return false;
    }
    return link->target.port != ANY_PORT && link->target.host[0] != '*' &&
           !str_equal(link->target.host, ALL_HOSTS);
}

void link_begin(Link *link, const Passage *passage)
{
    if (!take_passage(link, passage)) {
        refuse(link, CONNECTION_FAILED, "not the name of a host");
    } else if (!socket_prepare(link->sockets[INSIDE])) {
        fail_with(link, errno);
    } else {
        link_admit(link);
    }
}

void link_turn_away(Link *link, const Passage *passage, const char *why)
{
    take_passage(link, passage);
    refuse(link, CONNECTION_FAILED, why);
    link_close(link);
}

void link_join(Link *link)
{
    link->joined = true;
    if (socket_prepare(link->sockets[INSIDE]) && socket_prepare(link->sockets[OUTSIDE])) {
        start_relay(link);
    } else {
        end_relay(link, false);
    }
}

static int opposite(int side)
{
    return side == INSIDE ? OUTSIDE : INSIDE;
}

short link_interest(const Link *link, int side)
{
    switch (link->state) {
    case LINK_DIALLING:
        return side == OUTSIDE ? POLLOUT : 0;
    case LINK_GREETING:
        return side == OUTSIDE ? POLLIN : 0;
    case LINK_PARTING:
        return side == INSIDE ? POLLIN : 0;
    case LINK_RELAYING:
        return (short)((link->flows[side].state == FLOW_READING ? POLLIN : 0) |
                       (link->flows[opposite(side)].state == FLOW_WRITING ? POLLOUT : 0));
    default:
        return 0;
    }
}

static void relay(Link *link, const short events[SIDES])
{
    for (int from = 0; from < SIDES; from++) {
        Flow *flow = &link->flows[from];
        const int to = opposite(from);
        if ((flow->state == FLOW_READING && (events[from] & (POLLIN | TROUBLE))) ||
            (flow->state == FLOW_WRITING && (events[to] & (POLLOUT | TROUBLE)))) {
            flow_advance(flow, &link->commons->tools, link->sockets[from], link->sockets[to]);
        }
    }
    const FlowState up = link->flows[INSIDE].state;
    const FlowState down = link->flows[OUTSIDE].state;
    if (up == FLOW_BROKEN || down == FLOW_BROKEN) {
        end_relay(link, false);
    } else if (up == FLOW_ENDED && down == FLOW_ENDED) {
        end_relay(link, true);
    }
}

static void hear_out(Link *link)
{
    const ssize_t count =
        recv(link->sockets[INSIDE], link->commons->tools.scratch, FLOW_SCRATCH_SIZE, 0);
    if (count == 0 || (count < 0 && !socket_would_block())) {
        link_close(link);
    }
}

static void on_deadline(Link *link)
{
    if (link->state == LINK_DIALLING) {
        dial_next(link, ETIMEDOUT);
    } else if (link->state == LINK_PARTING) {
        link_close(link);
    } else {
        fail_with(link, ETIMEDOUT);
    }
}

void link_advance(Link *link, const short events[SIDES], int64_t now)
{
    if (link->state == LINK_RELAYING) {
        relay(link, events);
    } else if (link->state == LINK_DIALLING && events[OUTSIDE] != 0) {
        on_dialled(link);
    } else if (link->state == LINK_GREETING && events[OUTSIDE] != 0) {
        on_reply(link);
    } else if (now >= link->deadline) {
        on_deadline(link);
    } else if (link->state == LINK_PARTING && events[INSIDE] != 0) {
        hear_out(link);
    }
}

static bool has_bytes_waiting(const Link *link, int side)
{
    const FlowState state = link->flows[side].state;
    char byte = 0;
    return state == FLOW_WRITING ||
           (state == FLOW_READING && recv(link->sockets[side], &byte, 1, MSG_PEEK) > 0);
}

bool link_is_delivering(const Link *link)
{
    if (link->state != LINK_RELAYING) {
        return link->state >= LINK_ROUTING && link->state <= LINK_GREETING &&
               has_bytes_waiting(link, INSIDE);
    }
    if (!link->joined) {
        return link->flows[INSIDE].state != FLOW_ENDED;
    }
    return (link->flows[INSIDE].state != FLOW_ENDED && link->flows[OUTSIDE].state != FLOW_ENDED) ||
           has_bytes_waiting(link, INSIDE) || has_bytes_waiting(link, OUTSIDE);
}

void link_finish(Link *link)
{
    if (link->state == LINK_RELAYING) {
        end_relay(link, !link_is_delivering(link));
    } else if (link->state == LINK_HELD) {
        refuse(link, CONNECTION_REFUSED, NULL);
    } else if (link->state < LINK_RELAYING) {
        refuse(link, CONNECTION_FAILED, "the command ended before it was connected");
    }
    link_close(link);
}
