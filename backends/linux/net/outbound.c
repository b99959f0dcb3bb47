#include "backends/linux/net/outbound.h"

#include "backends/common/gateway/sockets.h"
#include "backends/linux/net/shared_ports.h"
#include "engine/base/file.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_LISTENERS = 256 };

/* A listener of the supervisor's in the namespace. It stays only while a connection is expected,
 * since it would keep a server of the command's from taking that port on every address. */
typedef struct Listener {
    Outbound *outbound;
    Endpoint endpoint;
    int fd; /* -1 in a free slot */
    ino_t inode;
    int expected;
    bool lasting; /* when calls cannot be seen */
    bool forced;  /* it shares its port with a server of the command's */
    bool closing; /* it is shut down, and the gateway has yet to notice */
} Listener;

/* The name under which the run was granted this port of the host's loopback, or NULL. */
static const char *granted_loopback(Arena *scratch, const Outbound *outbound,
                                    const Endpoint *target)
{
    char *literal = arena_alloc(scratch, INET6_ADDRSTRLEN);
    endpoint_format(target, literal);
    const char *const hosts[] = {"localhost", literal, names_at(&outbound->names, target)};
    const CapSet *access = &outbound->spec->capabilities->access;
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

static void report_refusal(Outbound *outbound, int port)
{
    for (size_t i = 0; i < outbound->refused_ports.count; i++) {
        if (outbound->refused_ports.items[i] == port) {
            return;
        }
    }
    VECTOR_PUSH(outbound->arena, &outbound->refused_ports, port);
    const RunHooks *hooks = outbound->hooks;
    if (hooks->connected != NULL) {
        const Connection refused = {
            .host = "localhost", .port = port, .verdict = CONNECTION_REFUSED};
        hooks->connected(hooks->context, &refused);
    }
}

static void carry_loopback(Outbound *outbound, int inside, const Endpoint *target)
{
    const int peer = shared_ports_connect(outbound->arena, outbound->spec, target->port);
    if (peer >= 0) {
        gateway_join(outbound->gateway, inside, peer);
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(outbound->arena);
    const char *host = granted_loopback(scratch, outbound, target);
    if (host != NULL) {
        gateway_carry(outbound->gateway, inside, host, target->port);
    } else {
        report_refusal(outbound, target->port);
        socket_abort(inside);
    }
}

static void carry(Outbound *outbound, int inside, const Endpoint *target)
{
    if (endpoint_is_loopback(target)) {
        carry_loopback(outbound, inside, target);
        return;
    }
    char literal[INET6_ADDRSTRLEN];
    endpoint_format(target, literal);
    const char *name = names_at(&outbound->names, target);
    gateway_carry(outbound->gateway, inside, name != NULL ? name : literal, target->port);
}

/* An accepted socket inherits the mode that forced its listener in, and cannot be used in it. */
static bool leave_repair_mode(int fd)
{
    return setsockopt(fd, IPPROTO_TCP, TCP_REPAIR, &(int){TCP_REPAIR_OFF_NO_WP}, sizeof(int)) ==
               0 &&
           socket_enable(fd, SOL_SOCKET, SO_REUSEADDR);
}

static bool accept_connection(void *context, int fd)
{
    Listener *listener = context;
    const int inside =
        listener->closing ? -1 : accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    /* Out of descriptors, it would stay readable for ever. Closing it resets those who wait. */
    bool stays = !listener->closing && (inside >= 0 || errno == EAGAIN || errno == ECONNABORTED);
    if (inside >= 0) {
        stays = listener->lasting || --listener->expected > 0;
        if (listener->forced && !leave_repair_mode(inside)) {
            socket_abort(inside);
        } else {
            carry(listener->outbound, inside, &listener->endpoint);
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

static Listener *find_listener(const Outbound *outbound, const Endpoint *target)
{
    for (size_t i = 0; i < outbound->listeners.count; i++) {
        Listener *listener = outbound->listeners.items[i];
        if (is_open(listener) && endpoint_equal(&listener->endpoint, target)) {
            return listener;
        }
    }
    return NULL;
}

/* A call that fails after all leaves its listener open, so the oldest give way. The list is in the
 * order of opening. */
static Listener *take_slot(Outbound *outbound)
{
    Listener *slot = NULL;
    size_t kept = 0;
    size_t temporary = 0;
    for (size_t i = 0; i < outbound->listeners.count; i++) {
        Listener *listener = outbound->listeners.items[i];
        if (slot == NULL && listener->fd < 0) {
            slot = listener;
        } else {
            outbound->listeners.items[kept++] = listener;
            temporary += is_open(listener) && !listener->lasting;
        }
    }
    outbound->listeners.count = kept;
    for (size_t i = 0; temporary >= MOST_LISTENERS && i < kept; i++) {
        Listener *listener = outbound->listeners.items[i];
        if (is_open(listener) && !listener->lasting) {
            listener->closing = shutdown(listener->fd, SHUT_RDWR) == 0;
            temporary--;
        }
    }
    slot = slot != NULL ? slot : ARENA_NEW(outbound->arena, Listener);
    VECTOR_PUSH(outbound->arena, &outbound->listeners, slot);
    return slot;
}

/* A server of the command's may have this port on every address. Repair mode lets a socket bind
 * all the same, and the more specific listener gets the connection. */
static Listener *open_listener(Outbound *outbound, const Endpoint *target)
{
    AUTO_CLOSE int fd = netns_socket(&outbound->netns, endpoint_family(target), SOCK_STREAM, 0);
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
    Listener *listener = take_slot(outbound);
    *listener = (Listener){outbound, *target, fd_take(&fd), status.st_ino, .forced = forced};
    gateway_watch(outbound->gateway, listener->fd, accept_connection, listener);
    return listener;
}

ListeningSockets outbound_own_servers(Arena *arena, Outbound *outbound)
{
    ListeningSockets sockets = {0};
    netns_listening_sockets(arena, &outbound->netns, &sockets);
    size_t kept = 0;
    for (size_t i = 0; i < sockets.count; i++) {
        bool is_ours = false;
        for (size_t j = 0; !is_ours && j < outbound->listeners.count; j++) {
            const Listener *listener = outbound->listeners.items[j];
            is_ours = listener->fd >= 0 && listener->inode == sockets.items[i].inode;
        }
        if (!is_ours) {
            sockets.items[kept++] = sockets.items[i];
        }
    }
    sockets.count = kept;
    return sockets;
}

static bool serves_itself(Outbound *outbound, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(outbound->arena);
    const ListeningSockets own = outbound_own_servers(scratch, outbound);
    return listening_socket_find(&own, port) != NULL;
}

/* The command's own server comes first, then the session's, then the host's. */
static bool leads_out_of_loopback(Outbound *outbound, const Endpoint *target)
{
    if (serves_itself(outbound, target->port)) {
        return false;
    }
    AUTO_ARENA Arena *scratch = arena_child(outbound->arena);
    const ListeningSockets shared = shared_ports_list(scratch, outbound->spec);
    if (listening_socket_find(&shared, target->port) != NULL ||
        granted_loopback(scratch, outbound, target) != NULL) {
        return true;
    }
    report_refusal(outbound, target->port);
    return false;
}

int outbound_expect(Outbound *outbound, Endpoint target)
{
    if (endpoint_is_wildcard(&target)) {
        target = endpoint_loopback(endpoint_family(&target), target.port);
    }
    if (target.port == 0 || netns_is_own_address(&target)) {
        return 0;
    }
    Listener *listener = find_listener(outbound, &target);
    if (listener == NULL && endpoint_is_loopback(&target) &&
        !leads_out_of_loopback(outbound, &target)) {
        return 0;
    }
    if (listener == NULL && !endpoint_is_loopback(&target) &&
        names_is_own(&outbound->names, &target) && serves_itself(outbound, target.port)) {
        return 0;
    }
    listener = listener != NULL ? listener : open_listener(outbound, &target);
    if (listener == NULL) {
        return errno == EMFILE || errno == ENFILE ? ENOBUFS : ENETUNREACH;
    }
    listener->expected++;
    return 0;
}

static void keep_listening(Outbound *outbound, const Endpoint *target)
{
    Listener *listener = find_listener(outbound, target);
    listener = listener != NULL ? listener : open_listener(outbound, target);
    if (listener != NULL) {
        listener->lasting = true;
    }
}

void outbound_keep_listening(Outbound *outbound, Endpoint target)
{
    if (target.port != 0) {
        keep_listening(outbound, &target);
        return;
    }
    for (size_t i = 0; i < outbound->likely_ports.count; i++) {
        target.port = outbound->likely_ports.items[i];
        keep_listening(outbound, &target);
    }
}
