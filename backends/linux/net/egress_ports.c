/* The ways in to the command's servers: from the host's loopback, and from the session's other
 * runs. See RunSpec.session_ports. */
#include "backends/linux/net/egress_state.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/config/address.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

enum { SWEEP_NS = 250 * 1000 * 1000 };

static int connect_to_server(Egress *egress, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    const ListeningSockets sockets = listeners_of_command(scratch, egress);
    const ListeningSocket *server = listening_socket_find(&sockets, port);
    if (server == NULL) {
        return -1;
    }
    const int family = endpoint_family(&server->endpoint);
    const Endpoint target = endpoint_is_wildcard(&server->endpoint)
                                ? endpoint_loopback(family, port)
                                : server->endpoint;
    AUTO_CLOSE int fd = netns_socket(&egress->netns, family, SOCK_STREAM, 0);
    return fd >= 0 && endpoint_connect(fd, &target) ? fd_take(&fd) : -1;
}

static bool let_in(void *context, int fd)
{
    Entrance *entrance = context;
    if (entrance->closing) {
        entrance->fd = -1;
        return false;
    }
    const int visitor = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (visitor < 0) {
        return true;
    }
    const int server = connect_to_server(entrance->egress, entrance->port);
    if (server >= 0) {
        gateway_join(entrance->egress->gateway, server, visitor);
    } else {
        socket_reset(visitor);
    }
    return true;
}

static Entrance *add_entrance(Egress *egress, Entrances *entrances, int port, int fd)
{
    Entrance *slot = NULL;
    for (size_t i = 0; slot == NULL && i < entrances->count; i++) {
        slot = entrances->items[i]->fd < 0 ? entrances->items[i] : NULL;
    }
    if (slot == NULL) {
        slot = ARENA_NEW(egress->arena, Entrance);
        VECTOR_PUSH(egress->arena, entrances, slot);
    }
    *slot = (Entrance){egress, port, fd, .is_new = true};
    return slot;
}

static bool publish(Egress *egress, int family, int port)
{
    const Endpoint loopback = endpoint_loopback(family, port);
    AUTO_CLOSE int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || !socket_enable(fd, SOL_SOCKET, SO_REUSEADDR) || !endpoint_bind(fd, &loopback) ||
        listen(fd, SOMAXCONN) != 0) {
        return family == AF_INET6 && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL);
    }
    add_entrance(egress, &egress->published, port, fd_take(&fd));
    return true;
}

bool ports_publish(Egress *egress, Error *error)
{
    const Strings ports =
        capset_values(egress->arena, &egress->spec->capabilities->access, CAP_LISTEN);
    for (size_t i = 0; i < ports.count; i++) {
        int port = 0;
        if (!port_parse(ports.items[i], &port)) {
            return error_set(error, "cannot publish %s: it is not a port", ports.items[i]);
        }
        if (!publish(egress, AF_INET, port) || !publish(egress, AF_INET6, port)) {
            return error_errno(error, "cannot publish port %d on localhost", port);
        }
    }
    return true;
}

void ports_serve(Egress *egress)
{
    for (size_t i = 0; i < egress->published.count; i++) {
        Entrance *entrance = egress->published.items[i];
        gateway_watch(egress->gateway, entrance->fd, let_in, entrance);
    }
    egress->published.count = 0;
}

/* Binds or connects a new socket, and returns it or -1. It goes by the directory's descriptor,
 * since a socket's path has to be short. */
static int session_socket(const Egress *egress, const char *name,
                          int (*use)(int, __CONST_SOCKADDR_ARG, socklen_t))
{
    AUTO_CLOSE int directory = open(egress->spec->session_ports, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const int length =
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", directory, name);
    if (directory < 0 || fd < 0 || length < 0 || (size_t)length >= sizeof address.sun_path) {
        return -1;
    }
    return use(fd, (const struct sockaddr *)&address, sizeof address) == 0 ? fd_take(&fd) : -1;
}

static const char *offer_name(Arena *arena, int port)
{
    return str_format(arena, "%d.%d", port, getpid());
}

static void remove_offer(const Egress *egress, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    const char *path = path_join(scratch, egress->spec->session_ports, offer_name(scratch, port));
    (void)unlink(path); /* one that stays refuses connections */
}

static bool is_offered(const Entrance *entrance)
{
    return entrance->fd >= 0 && !entrance->closing;
}

static void offer(Egress *egress, int port)
{
    for (size_t i = 0; i < egress->offered.count; i++) {
        Entrance *entrance = egress->offered.items[i];
        if (is_offered(entrance) && entrance->port == port) {
            return;
        }
    }
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    Error ignored; /* errno says the same */
    remove_offer(egress, port);
    AUTO_CLOSE int fd = directory_make(scratch, egress->spec->session_ports, &ignored)
                            ? session_socket(egress, offer_name(scratch, port), bind)
                            : -1;
    if (fd < 0 || listen(fd, SOMAXCONN) != 0) {
        egress_trouble(egress, "offer a port to the session");
        return;
    }
    Entrance *entrance = add_entrance(egress, &egress->offered, port, fd_take(&fd));
    gateway_watch(egress->gateway, entrance->fd, let_in, entrance);
}

/* Nothing tells of a listener that closes. */
static bool sweep(void *context, int timer)
{
    Egress *egress = context;
    uint64_t expirations = 0;
    if (read(timer, &expirations, sizeof expirations) < 0) {
        return true;
    }
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    const ListeningSockets sockets = listeners_of_command(scratch, egress);
    for (size_t i = 0; i < egress->offered.count; i++) {
        Entrance *entrance = egress->offered.items[i];
        if (is_offered(entrance) && !entrance->is_new &&
            listening_socket_find(&sockets, entrance->port) == NULL) {
            remove_offer(egress, entrance->port);
            entrance->closing = shutdown(entrance->fd, SHUT_RDWR) == 0;
        }
        entrance->is_new = false;
    }
    for (size_t i = 0; i < sockets.count; i++) {
        offer(egress, sockets.items[i].endpoint.port);
    }
    return true;
}

void ports_offer(Egress *egress, int port)
{
    if (!egress->spec->shares_ports || egress->spec->session_ports == NULL) {
        return;
    }
    if (port != 0) {
        offer(egress, port);
    }
    if (egress->sweeping) {
        return;
    }
    const struct itimerspec period = {.it_interval.tv_nsec = SWEEP_NS,
                                      .it_value.tv_nsec = SWEEP_NS};
    AUTO_CLOSE int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    egress->sweeping = timer >= 0 && timerfd_settime(timer, 0, &period, NULL) == 0;
    if (egress->sweeping) {
        gateway_watch(egress->gateway, fd_take(&timer), sweep, egress);
    } else {
        egress_trouble(egress, "watch the command's ports");
    }
}

static Strings list_offers(Arena *arena, const Egress *egress)
{
    Strings names = {0};
    Error ignored; /* a directory that cannot be read offers nothing */
    const char *directory = egress->spec->session_ports;
    return directory != NULL && directory_list(arena, directory, &names, &ignored) ? names
                                                                                   : (Strings){0};
}

/* The port of a living run's offer, other than this run's, or 0. */
static int offered_port(Arena *arena, const char *name)
{
    const Strings parts = strings_split(arena, name, '.');
    int port = 0;
    int64_t owner = 0;
    if (parts.count != 2 || !port_parse(parts.items[0], &port) ||
        !str_to_number(parts.items[1], &owner) || owner > INT32_MAX) {
        return 0;
    }
    return owner != getpid() && kill((pid_t)owner, 0) == 0 ? port : 0;
}

ListeningSockets ports_of_session(Arena *arena, const Egress *egress)
{
    const Strings names = list_offers(arena, egress);
    ListeningSockets sockets = {0};
    for (size_t i = 0; i < names.count; i++) {
        const int port = offered_port(arena, names.items[i]);
        if (port != 0) {
            VECTOR_PUSH(arena, &sockets,
                        (ListeningSocket){.endpoint = endpoint_loopback(AF_INET, port)});
        }
    }
    return sockets;
}

int ports_reach_session(const Egress *egress, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    const Strings names = list_offers(scratch, egress);
    int fd = -1;
    for (size_t i = 0; fd < 0 && i < names.count; i++) {
        if (offered_port(scratch, names.items[i]) == port) {
            fd = session_socket(egress, names.items[i], connect);
        }
    }
    return fd;
}

void ports_finish(Egress *egress)
{
    for (size_t i = 0; i < egress->published.count; i++) {
        fd_close(&egress->published.items[i]->fd);
    }
    for (size_t i = 0; i < egress->offered.count; i++) {
        if (is_offered(egress->offered.items[i])) {
            remove_offer(egress, egress->offered.items[i]->port);
        }
    }
}
