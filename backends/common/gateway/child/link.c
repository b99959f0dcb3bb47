#include "backends/common/gateway/child/link.h"

#include "backends/common/gateway/http.h"
#include "backends/common/gateway/sockets.h"
#include "backends/common/gateway/upstream.h"
#include "backends/common/process/init/channel.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 60000, /* for the owner's proxy */
    PARTING_MS = 2000,
    TROUBLE = POLLERR | POLLHUP | POLLNVAL,
    STATUS_CLASS = 100,
    STATUS_CLASS_SUCCESS = 2,
};

typedef enum {
    LINK_WAITING,  /* for the supervisor */
    LINK_GREETING, /* the owner's proxy has yet to answer */
    LINK_RELAYING,
    LINK_PARTING, /* the client has been told no, and is heard out so that it gets to read that */
    LINK_OVER,
} LinkState;

enum { INSIDE, OUTSIDE, SIDES };

typedef struct Link {
    Arena *arena; /* its own, and it lives there */
    FlowTools *tools;
    int64_t id;
    LinkState state;
    int64_t deadline;
    int sockets[SIDES];
    short events[SIDES]; /* in the last poll */
    Flow flows[SIDES];   /* by the side that they come from */
    bool joined;
    Address target; /* this and `answer` only for a client of the proxy */
    LinkAnswer answer;
    Text reply; /* of the owner's proxy, so far */
} Link;

void links_report(RelayMessage report)
{
    /* If the supervisor has gone, this process is about to. */
    (void)channel_send_bytes(STDIN_FILENO, &report, sizeof report, -1);
}

static Link *link_new(Links *links, int64_t id, int inside)
{
    Arena *arena = arena_child(links->arena);
    Link *link = ARENA_NEW(arena, Link);
    *link = (Link){arena,
                   &links->tools,
                   id,
                   .deadline = NO_DEADLINE,
                   .sockets = {inside, -1},
                   .reply = text_new(arena)};
    VECTOR_PUSH(links->arena, &links->all, link);
    return link;
}

static void enter(Link *link, LinkState state, int64_t patience_ms)
{
    link->state = state;
    link->deadline = patience_ms == NO_DEADLINE ? NO_DEADLINE : clock_steady_ms() + patience_ms;
}

static void link_close(Link *link)
{
    for (int side = 0; side < SIDES; side++) {
        flow_release(&link->flows[side]);
        fd_close(&link->sockets[side]);
    }
    enter(link, LINK_OVER, NO_DEADLINE);
}

static void refuse(Link *link, ConnectionVerdict verdict, const char *detail)
{
    if (link->answer == NULL) {
        link_close(link);
        return;
    }
    link->answer(link->arena, link->sockets[INSIDE],
                 &(Connection){link->target.host, link->target.port, verdict, .detail = detail});
    (void)shutdown(link->sockets[INSIDE], SHUT_WR); /* the client may be gone */
    enter(link, LINK_PARTING, PARTING_MS);
}

/* A relay that is cut must not look complete to either end, even if this process is killed. So the
 * sockets reset when they are closed, until it has ended whole. */
static void end_relay(Link *link, bool whole)
{
    links_report((RelayMessage){FROM_RELAY_CLOSED, link->id,
                                .sent_bytes = link->flows[INSIDE].bytes,
                                .received_bytes = link->flows[OUTSIDE].bytes});
    socket_reset_on_close(link->sockets[INSIDE], !whole);
    socket_reset_on_close(link->sockets[OUTSIDE], !whole);
    link_close(link);
}

static void start_relay(Link *link)
{
    enter(link, LINK_RELAYING, NO_DEADLINE);
    if (link->answer != NULL) {
        socket_reset_on_close(link->sockets[INSIDE], true);
        link->answer(link->arena, link->sockets[INSIDE],
                     &(Connection){.verdict = CONNECTION_ALLOWED});
    }
}

/* The supervisor puts it into words, and sends a refusal. */
static void fail_with(Link *link, int failure)
{
    fd_close(&link->sockets[OUTSIDE]);
    enter(link, LINK_WAITING, NO_DEADLINE);
    links_report(relay_message(FROM_RELAY_FAILED, link->id, failure, NULL));
}

/* Only the status is passed on: the proxy's own words might repeat the owner's credentials. */
static void on_reply(Link *link)
{
    char *scratch = link->tools->scratch;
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
        fail_with(link, -status);
    } else {
        link->flows[OUTSIDE].preface = reply->bytes + head;
        link->flows[OUTSIDE].preface_length = reply->length - head;
        link->flows[OUTSIDE].state = FLOW_WRITING;
        start_relay(link);
    }
}

void links_request(Links *links, int inside, const Address *target, const Text *preface,
                   LinkAnswer answer)
{
    Link *link = link_new(links, --links->last_id, inside);
    link->target = *target;
    link->answer = answer;
    if (preface->length > 0) {
        link->flows[INSIDE] =
            (Flow){.state = FLOW_WRITING,
                   .preface = str_copy_n(link->arena, preface->bytes, preface->length),
                   .preface_length = preface->length};
    }
    links_report(relay_message(FROM_RELAY_CONNECT, link->id, target->port, target->host));
}

/* A socket is lost on the way when this process is out of descriptors. */
static void take_server(Link *link, ServerKind kind, int outside)
{
    link->sockets[OUTSIDE] = outside;
    link->joined = kind == SERVER_JOINED;
    if (!socket_prepare(link->sockets[INSIDE]) || !socket_prepare(outside)) {
        fail_with(link, EMFILE);
    } else if (kind == SERVER_UPSTREAM) {
        enter(link, LINK_GREETING, PATIENCE_MS);
    } else {
        start_relay(link);
    }
}

void links_obey(Links *links, const RelayMessage *order, int fd)
{
    if (order->kind == TO_RELAY_CLIENT) {
        link_new(links, order->id, fd);
        return;
    }
    for (size_t i = 0; i < links->all.count; i++) {
        Link *link = links->all.items[i];
        if (link->id == order->id && order->kind == TO_RELAY_SERVER) {
            take_server(link, (ServerKind)order->value, fd);
        } else if (link->id == order->id) {
            refuse(link, (ConnectionVerdict)order->value, order->text);
        }
    }
}

static int opposite(int side)
{
    return side == INSIDE ? OUTSIDE : INSIDE;
}

static short link_interest(const Link *link, int side)
{
    switch (link->state) {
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
            flow_advance(flow, link->tools, link->sockets[from], link->sockets[to]);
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
    const ssize_t count = recv(link->sockets[INSIDE], link->tools->scratch, FLOW_SCRATCH_SIZE, 0);
    if (count == 0 || (count < 0 && !socket_would_block())) {
        link_close(link);
    }
}

static void link_advance(Link *link, int64_t now)
{
    if (link->state == LINK_RELAYING) {
        relay(link, link->events);
    } else if (link->state == LINK_GREETING && link->events[OUTSIDE] != 0) {
        on_reply(link);
    } else if (link->state == LINK_GREETING && now >= link->deadline) {
        fail_with(link, ETIMEDOUT);
    } else if (now >= link->deadline) {
        link_close(link);
    } else if (link->state == LINK_PARTING && link->events[INSIDE] != 0) {
        hear_out(link);
    }
}

int64_t links_expect(Links *links, Poller *poller)
{
    int64_t deadline = NO_DEADLINE;
    size_t kept = 0;
    for (size_t i = 0; i < links->all.count; i++) {
        Link *link = links->all.items[i];
        if (link->state == LINK_OVER) {
            arena_free(link->arena);
            continue;
        }
        links->all.items[kept++] = link;
        for (int side = 0; side < SIDES; side++) {
            poller_expect(poller, link->sockets[side], link_interest(link, side),
                          &link->events[side]);
        }
        deadline = link->deadline < deadline ? link->deadline : deadline;
    }
    links->all.count = kept;
    return deadline;
}

void links_advance(Links *links)
{
    const int64_t now = clock_steady_ms();
    for (size_t i = 0; i < links->all.count; i++) {
        Link *link = links->all.items[i];
        const int64_t before = link->flows[INSIDE].bytes + link->flows[OUTSIDE].bytes;
        link_advance(link, now);
        if (link->flows[INSIDE].bytes + link->flows[OUTSIDE].bytes != before) {
            links->moved_at = now;
        }
    }
}

static bool has_bytes_waiting(const Link *link, int side)
{
    const FlowState state = link->flows[side].state;
    char byte = 0;
    return state == FLOW_WRITING || (state == FLOW_READING && recv(link->sockets[side], &byte, 1,
                                                                   MSG_PEEK | MSG_DONTWAIT) > 0);
}

static bool link_is_delivering(const Link *link)
{
    if (link->state != LINK_RELAYING) {
        return link->state < LINK_RELAYING && has_bytes_waiting(link, INSIDE);
    }
    if (!link->joined) {
        return link->flows[INSIDE].state != FLOW_ENDED;
    }
    return (link->flows[INSIDE].state != FLOW_ENDED && link->flows[OUTSIDE].state != FLOW_ENDED) ||
           has_bytes_waiting(link, INSIDE) || has_bytes_waiting(link, OUTSIDE);
}

bool links_are_delivering(const Links *links)
{
    bool delivering = false;
    for (size_t i = 0; !delivering && i < links->all.count; i++) {
        delivering = link_is_delivering(links->all.items[i]);
    }
    return delivering;
}

void links_finish(Links *links)
{
    for (size_t i = 0; i < links->all.count; i++) {
        Link *link = links->all.items[i];
        if (link->state == LINK_RELAYING) {
            end_relay(link, !link_is_delivering(link));
        } else if (link->state == LINK_GREETING) {
            fail_with(link, ECANCELED);
        }
    }
}
