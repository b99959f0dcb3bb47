/* Where the command's outward connections arrive. */
#include "backends/linux/net/egress_state.h"
#include "engine/base/file.h"

#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_LISTENERS = 256 };

/* The name under which the run was granted this port of the host's loopback, or NULL. */
static const char *granted_loopback(Arena *scratch, const Egress *egress, const Endpoint *target)
{
    char *literal = arena_alloc(scratch, INET6_ADDRSTRLEN);
    endpoint_format(target, literal);
    const char *const hosts[] = {"localhost", literal, names_at(&egress->names, target)};
    const CapSet *access = &egress->spec->capabilities->access;
    for (size_t i = 0; i < COUNT_OF(hosts) && hosts[i] != NULL; i++) {
        const char *host = strchr(hosts[i], ':') ? str_format(scratch, "[%s]", hosts[i]) : hosts[i];
        const Capability needed = {CAP_NET, str_format(scratch, "%s:%d", host, target->port)};
        for (size_t j = 0; j < access->count; j++) {
            if (capability_includes(&access->items[j], &needed)) {
                return hosts[i];
            }
        }
    }
    return NULL;
}

static void report_refusal(Egress *egress, int port)
{
    for (size_t i = 0; i < egress->refused_ports.count; i++) {
        if (egress->refused_ports.items[i] == port) {
            return;
        }
    }
    VECTOR_PUSH(egress->arena, &egress->refused_ports, port);
    const RunHooks *hooks = egress->hooks;
    if (hooks->connected != NULL) {
        const Connection refused = {
            .host = "localhost", .port = port, .verdict = CONNECTION_REFUSED};
        hooks->connected(hooks->context, &refused);
    }
}

static void carry_loopback(Egress *egress, int netns, const Endpoint *target)
{
    const int peer = ports_reach_session(egress, target->port);
    if (peer >= 0) {
        gateway_join(egress->gateway, netns, peer);
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    const char *host = granted_loopback(scratch, egress, target);
    if (host != NULL) {
        gateway_carry(egress->gateway, netns, host, target->port);
    } else {
        report_refusal(egress, target->port);
        socket_reset(netns);
    }
}

static void carry(Egress *egress, int netns, const Endpoint *target)
{
    if (endpoint_is_loopback(target)) {
        carry_loopback(egress, netns, target);
        return;
    }
    char literal[INET6_ADDRSTRLEN];
    endpoint_format(target, literal);
    const char *name = names_at(&egress->names, target);
    gateway_carry(egress->gateway, netns, name != NULL ? name : literal, target->port);
}

/* An accepted socket inherits the mode that forced its listener in, and cannot be used in it. */
static bool leave_repair_mode(int fd)
{
    return setsockopt(fd, IPPROTO_TCP, TCP_REPAIR, &(int){TCP_REPAIR_OFF_NO_WP}, sizeof(int)) ==
               0 &&
           socket_enable(fd, SOL_SOCKET, SO_REUSEADDR);
}

static bool let_through(void *context, int fd)
{
    Listener *listener = context;
    const int netns =
        listener->closing ? -1 : accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    /* Out of descriptors, it would stay readable for ever. Closing it resets those who wait. */
    bool stays = !listener->closing && (netns >= 0 || errno == EAGAIN || errno == ECONNABORTED);
    if (netns >= 0) {
        stays = listener->lasting || --listener->expected > 0;
        if (listener->forced && !leave_repair_mode(netns)) {
            socket_reset(netns);
        } else {
            carry(listener->egress, netns, &listener->endpoint);
        }
    }
    if (!stays) {
        listener->fd = -1;
    }
    return stays;
}

static bool is_open(const Listener *listener)
{
    return listener->fd >= 0 && !listener->closing;
}

static Listener *find_listener(const Egress *egress, const Endpoint *target)
{
    for (size_t i = 0; i < egress->listeners.count; i++) {
        Listener *listener = egress->listeners.items[i];
        if (is_open(listener) && endpoint_equal(&listener->endpoint, target)) {
            return listener;
        }
    }
    return NULL;
}

/* A call that fails after all leaves its listener open, so the oldest give way. The list is in the
 * order of opening. */
static Listener *take_slot(Egress *egress)
{
    Listener *slot = NULL;
    size_t kept = 0;
    size_t passing = 0;
    for (size_t i = 0; i < egress->listeners.count; i++) {
        Listener *listener = egress->listeners.items[i];
        if (slot == NULL && listener->fd < 0) {
            slot = listener;
        } else {
            egress->listeners.items[kept++] = listener;
            passing += is_open(listener) && !listener->lasting;
        }
    }
    egress->listeners.count = kept;
    for (size_t i = 0; passing >= MOST_LISTENERS && i < kept; i++) {
        Listener *listener = egress->listeners.items[i];
        if (is_open(listener) && !listener->lasting) {
            listener->closing = shutdown(listener->fd, SHUT_RDWR) == 0;
            passing--;
        }
    }
    slot = slot != NULL ? slot : ARENA_NEW(egress->arena, Listener);
    VECTOR_PUSH(egress->arena, &egress->listeners, slot);
    return slot;
}

/* A server of the command's may have this port on every address. Repair mode lets a socket bind
 * all the same, and the more specific listener gets the connection. */
static Listener *open_listener(Egress *egress, const Endpoint *target)
{
    AUTO_CLOSE int fd = netns_socket(&egress->netns, endpoint_family(target), SOCK_STREAM, 0);
    if (fd < 0 || !socket_enable(fd, SOL_SOCKET, SO_REUSEADDR) ||
        !socket_enable(fd, IPPROTO_IP, IP_FREEBIND)) {
        return NULL;
    }
    /* Nothing is lost on loopback, and the pacing of other algorithms only costs time. */
    (void)setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
    const bool forced = !endpoint_bind(fd, target);
    if (forced && (errno != EADDRINUSE || !socket_enable(fd, IPPROTO_TCP, TCP_REPAIR) ||
                   !endpoint_bind(fd, target))) {
        return NULL;
    }
    struct stat status;
    if (listen(fd, SOMAXCONN) != 0 || fstat(fd, &status) != 0) {
        return NULL;
    }
    Listener *listener = take_slot(egress);
    *listener = (Listener){egress, *target, fd_take(&fd), status.st_ino, .forced = forced};
    gateway_watch(egress->gateway, listener->fd, let_through, listener);
    return listener;
}

ListeningSockets listeners_of_command(Arena *arena, Egress *egress)
{
    ListeningSockets sockets = {0};
    netns_listening_sockets(arena, &egress->netns, &sockets);
    size_t kept = 0;
    for (size_t i = 0; i < sockets.count; i++) {
        bool is_listener = false;
        for (size_t j = 0; !is_listener && j < egress->listeners.count; j++) {
            const Listener *listener = egress->listeners.items[j];
            is_listener = listener->fd >= 0 && listener->inode == sockets.items[i].inode;
        }
        if (!is_listener) {
            sockets.items[kept++] = sockets.items[i];
        }
    }
    sockets.count = kept;
    return sockets;
}

static bool serves_itself(Egress *egress, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    const ListeningSockets own = listeners_of_command(scratch, egress);
    return listening_socket_find(&own, port) != NULL;
}

/* The command's own server comes first, then the session's, then the host's. */
static bool leads_out_of_loopback(Egress *egress, const Endpoint *target)
{
    if (serves_itself(egress, target->port)) {
        return false;
    }
    AUTO_ARENA Arena *scratch = arena_child(egress->arena);
    const ListeningSockets shared = ports_of_session(scratch, egress);
    if (listening_socket_find(&shared, target->port) != NULL ||
        granted_loopback(scratch, egress, target) != NULL) {
        return true;
    }
    report_refusal(egress, target->port);
    return false;
}

int listeners_expect(Egress *egress, Endpoint target)
{
    if (endpoint_is_wildcard(&target)) {
        target = endpoint_loopback(endpoint_family(&target), target.port);
    }
    if (target.port == 0 || netns_is_own_address(&target)) {
        return 0;
    }
    Listener *listener = find_listener(egress, &target);
    if (listener == NULL && endpoint_is_loopback(&target) &&
        !leads_out_of_loopback(egress, &target)) {
        return 0;
    }
    if (listener == NULL && !endpoint_is_loopback(&target) &&
        names_is_own(&egress->names, &target) && serves_itself(egress, target.port)) {
        return 0;
    }
    listener = listener != NULL ? listener : open_listener(egress, &target);
    if (listener == NULL) {
        return errno == EMFILE || errno == ENFILE ? ENOBUFS : ENETUNREACH;
    }
    listener->expected++;
    return 0;
}

static void leave_open(Egress *egress, const Endpoint *target)
{
    Listener *listener = find_listener(egress, target);
    listener = listener != NULL ? listener : open_listener(egress, target);
    if (listener != NULL) {
        listener->lasting = true;
    }
}

void listeners_leave_open(Egress *egress, Endpoint target)
{
    if (target.port != 0) {
        leave_open(egress, &target);
        return;
    }
    for (size_t i = 0; i < egress->likely_ports.count; i++) {
        target.port = egress->likely_ports.items[i];
        leave_open(egress, &target);
    }
}
