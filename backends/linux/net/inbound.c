#include "backends/linux/net/inbound.h"

#include "backends/common/gateway/sockets.h"
#include "backends/linux/net/shared_ports.h"
#include "engine/base/file.h"
#include "engine/config/address.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { SWEEP_NS = 250 * 1000 * 1000 };

typedef struct InboundPort {
    Inbound *inbound;
    int port;
    int fd;       /* -1 in a free slot; the gateway owns it once it watches it */
    bool is_new;  /* its server may not be listening yet */
    bool closing; /* it is shut down, and the gateway has yet to notice */
} InboundPort;

static void note_trouble(Inbound *inbound, const char *what)
{
    if (inbound->trouble == NULL) {
        inbound->trouble = str_format(inbound->arena, "cannot %s: %s", what, strerror(errno));
    }
}

static int connect_to_server(Inbound *inbound, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(inbound->arena);
    const ListeningSockets sockets = outbound_own_servers(scratch, inbound->outbound);
    const ListeningSocket *server = listening_socket_find(&sockets, port);
    if (server == NULL) {
        return -1;
    }
    const int family = endpoint_family(&server->endpoint);
    const Endpoint target = endpoint_is_wildcard(&server->endpoint)
                                ? endpoint_loopback(family, port)
                                : server->endpoint;
    AUTO_CLOSE int fd = netns_socket(&inbound->outbound->netns, family, SOCK_STREAM, 0);
    return fd >= 0 && endpoint_connect(fd, &target) ? fd_take(&fd) : -1;
}

static bool accept_client(void *context, int fd)
{
    InboundPort *entry = context;
    if (entry->closing) {
        entry->fd = -1;
        return false;
    }
    const int client = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (client < 0) {
        return true;
    }
    const int server = connect_to_server(entry->inbound, entry->port);
    if (server >= 0) {
        gateway_join(entry->inbound->outbound->gateway, server, client);
    } else {
        socket_abort(client);
    }
    return true;
}

static InboundPort *add_port(Inbound *inbound, InboundPorts *ports, int port, int fd)
{
    InboundPort *slot = NULL;
    for (size_t i = 0; slot == NULL && i < ports->count; i++) {
        slot = ports->items[i]->fd < 0 ? ports->items[i] : NULL;
    }
    if (slot == NULL) {
        slot = ARENA_NEW(inbound->arena, InboundPort);
        VECTOR_PUSH(inbound->arena, ports, slot);
    }
    *slot = (InboundPort){inbound, port, fd, .is_new = true};
    return slot;
}

static bool publish(Inbound *inbound, int family, int port)
{
    const Endpoint loopback = endpoint_loopback(family, port);
    AUTO_CLOSE int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || !socket_enable(fd, SOL_SOCKET, SO_REUSEADDR) || !endpoint_bind(fd, &loopback) ||
        listen(fd, SOMAXCONN) != 0) {
        return family == AF_INET6 && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL);
    }
    add_port(inbound, &inbound->published, port, fd_take(&fd));
    return true;
}

bool inbound_publish(Inbound *inbound, Error *error)
{
    const Strings ports =
        capset_values(inbound->arena, &inbound->spec->capabilities->access, CAP_LISTEN);
    for (size_t i = 0; i < ports.count; i++) {
        int port = 0;
        if (!port_parse(ports.items[i], &port)) {
            return error_set(error, "cannot publish %s: it is not a port", ports.items[i]);
        }
        if (!publish(inbound, AF_INET, port) || !publish(inbound, AF_INET6, port)) {
            return error_errno(error, "cannot publish port %d on localhost", port);
        }
    }
    return true;
}

void inbound_serve(Inbound *inbound)
{
    for (size_t i = 0; i < inbound->published.count; i++) {
        InboundPort *entry = inbound->published.items[i];
        gateway_watch(inbound->outbound->gateway, entry->fd, accept_client, entry);
    }
    inbound->published.count = 0;
}

static bool is_offered(const InboundPort *entry)
{
    return entry->fd >= 0 && !entry->closing;
}

static void offer(Inbound *inbound, int port)
{
    for (size_t i = 0; i < inbound->offered.count; i++) {
        InboundPort *entry = inbound->offered.items[i];
        if (is_offered(entry) && entry->port == port) {
            return;
        }
    }
    const int fd = shared_ports_add(inbound->arena, inbound->spec, port);
    if (fd < 0) {
        note_trouble(inbound, "offer a port to the session");
        return;
    }
    InboundPort *entry = add_port(inbound, &inbound->offered, port, fd);
    gateway_watch(inbound->outbound->gateway, entry->fd, accept_client, entry);
}

/* Nothing tells of a listener that closes. */
static bool sweep(void *context, int timer)
{
    Inbound *inbound = context;
    uint64_t expirations = 0;
    if (read(timer, &expirations, sizeof expirations) < 0) {
        return true;
    }
    AUTO_ARENA Arena *scratch = arena_child(inbound->arena);
    const ListeningSockets sockets = outbound_own_servers(scratch, inbound->outbound);
    for (size_t i = 0; i < inbound->offered.count; i++) {
        InboundPort *entry = inbound->offered.items[i];
        if (is_offered(entry) && !entry->is_new &&
            listening_socket_find(&sockets, entry->port) == NULL) {
            shared_ports_remove(inbound->arena, inbound->spec, entry->port);
            entry->closing = shutdown(entry->fd, SHUT_RDWR) == 0;
        }
        entry->is_new = false;
    }
    for (size_t i = 0; i < sockets.count; i++) {
        offer(inbound, sockets.items[i].endpoint.port);
    }
    return true;
}

void inbound_offer(Inbound *inbound, int port)
{
    if (!inbound->spec->shares_ports || inbound->spec->session_ports == NULL) {
        return;
    }
    if (port != 0) {
        offer(inbound, port);
    }
    if (inbound->sweeping) {
        return;
    }
    const struct itimerspec period = {.it_interval.tv_nsec = SWEEP_NS,
                                      .it_value.tv_nsec = SWEEP_NS};
    AUTO_CLOSE int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    inbound->sweeping = timer >= 0 && timerfd_settime(timer, 0, &period, NULL) == 0;
    if (inbound->sweeping) {
        gateway_watch(inbound->outbound->gateway, fd_take(&timer), sweep, inbound);
    } else {
        note_trouble(inbound, "watch the command's ports");
    }
}

void inbound_finish(Inbound *inbound)
{
    for (size_t i = 0; i < inbound->published.count; i++) {
        fd_close(&inbound->published.items[i]->fd);
    }
    for (size_t i = 0; i < inbound->offered.count; i++) {
        if (is_offered(inbound->offered.items[i])) {
            shared_ports_remove(inbound->arena, inbound->spec, inbound->offered.items[i]->port);
        }
    }
}
