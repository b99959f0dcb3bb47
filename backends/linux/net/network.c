#include "backends/linux/net/network.h"

#include "backends/linux/net/inbound.h"
#include "backends/linux/net/shared_ports.h"
#include "engine/base/file.h"
#include "engine/config/address.h"

#include <arpa/nameser.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_SETTINGS_BYTES = 16 << 20, PROC_PATH_SIZE = 64, PROTOCOL_NAME_SIZE = 32 };
enum { PIDFD_OF_THREAD = O_EXCL };

/* Some resolvers never connect, but bind. The last is wanted only by a run that shares its ports.
 */
static const int CALLS[] = {SYS_connect, SYS_bind, SYS_listen};
static const int USUAL_PORTS[] = {22, 80, 443};

struct Network {
    Arena *arena;
    const RunSpec *spec;
    Outbound outbound;
    Inbound inbound;
    bool is_set_up;      /* addresses are claimed, and DNS is answered */
    bool blind;          /* calls cannot be seen, so listeners stand open on the likely ports */
    const char *trouble; /* why it could not be set up */
};

/* The command sees the same file. To a resolver, one that cannot be read is empty. */
static const char *read_settings(Arena *arena, const char *path)
{
    Text content = text_new(arena);
    Error ignored;
    return file_read(path, MOST_SETTINGS_BYTES, &content, &ignored) ? text_string(&content) : "";
}

typedef VECTOR(Address) Addresses;

static Addresses granted_addresses(const Network *network)
{
    Arena *arena = network->arena;
    const Strings values = capset_values(arena, &network->spec->capabilities->access, CAP_NET);
    Addresses addresses = {0};
    for (size_t i = 0; i < values.count; i++) {
        Address address;
        if (address_parse(values.items[i], &address)) {
            VECTOR_PUSH(arena, &addresses, address);
        }
    }
    return addresses;
}

static int64_t resolve(void *context, const char *name, bool wants_address)
{
    Network *network = context;
    if (!names_is_host(name)) {
        return -(int64_t)DNS_NO_SUCH_NAME;
    }
    if (!wants_address) {
        return 0;
    }
    const uint32_t address = names_address(&network->outbound.names, name);
    if (address == 0) {
        return -(int64_t)DNS_FAILED;
    }
    if (network->blind && address != INADDR_LOOPBACK) {
        outbound_keep_listening(&network->outbound, endpoint_v4(address, 0));
    }
    return address;
}

/* It answers at every address, whatever resolv.conf names. */
static bool serve_dns(Network *network, Endpoint wildcard)
{
    const int family = endpoint_family(&wildcard);
    AUTO_CLOSE int fd = netns_socket(&network->outbound.netns, family, SOCK_DGRAM, 0);
    if (fd < 0 || !socket_enable(fd, IPPROTO_IP, IP_FREEBIND)) {
        return false;
    }
    const bool tells_arrival = family == AF_INET
                                   ? socket_enable(fd, IPPROTO_IP, IP_PKTINFO)
                                   : socket_enable(fd, IPPROTO_IPV6, IPV6_V6ONLY) &&
                                         socket_enable(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO);
    if (!tells_arrival || !endpoint_bind(fd, &wildcard)) {
        return false;
    }
    gateway_serve_dns(network->outbound.gateway, fd_take(&fd), (DnsResolver){resolve, network});
    return true;
}

static void set_up(Network *network)
{
    if (network->is_set_up) {
        return;
    }
    network->is_set_up = true;
    Arena *arena = network->arena;
    const Addresses granted = granted_addresses(network);
    Strings hosts = {0};
    for (size_t i = 0; i < granted.count; i++) {
        strings_push(arena, &hosts, granted.items[i].host);
    }
    network->outbound.names = names_new(arena, &hosts, read_settings(arena, "/etc/resolv.conf"),
                                        read_settings(arena, "/etc/hosts"));
    char own[HOST_NAME_MAX + 1];
    network->outbound.names.own = gethostname(own, sizeof own) == 0 ? str_copy(arena, own) : NULL;
    serve_dns(network, (Endpoint){in6addr_any, NS_DEFAULTPORT}); /* where the kernel has IPv6 */
    if (!netns_claim_addresses(&network->outbound.netns) ||
        !serve_dns(network, endpoint_v4(INADDR_ANY, NS_DEFAULTPORT))) {
        network->trouble =
            str_format(arena, "cannot set up the sandbox's network: %s", strerror(errno));
    }
}

static void listen_on_loopback(Network *network, int port)
{
    outbound_keep_listening(&network->outbound, endpoint_loopback(AF_INET, port));
    outbound_keep_listening(&network->outbound, endpoint_loopback(AF_INET6, port));
}

/* Without seeing where the command connects, the supervisor listens wherever it is likely to. */
static void listen_in_advance(void *context)
{
    Network *network = context;
    if (network->blind) {
        return;
    }
    set_up(network);
    network->blind = true;
    const Addresses granted = granted_addresses(network);
    for (size_t i = 0; i < COUNT_OF(USUAL_PORTS); i++) {
        VECTOR_PUSH(network->arena, &network->outbound.likely_ports, USUAL_PORTS[i]);
    }
    for (size_t i = 0; i < granted.count; i++) {
        if (granted.items[i].port != ANY_PORT) {
            VECTOR_PUSH(network->arena, &network->outbound.likely_ports, granted.items[i].port);
        }
    }
    for (size_t i = 0; i < granted.count; i++) {
        Endpoint literal;
        if (str_equal(granted.items[i].host, "localhost")) {
            listen_on_loopback(network, granted.items[i].port);
        } else if (endpoint_parse(granted.items[i].host, granted.items[i].port, &literal)) {
            outbound_keep_listening(&network->outbound, literal);
        }
    }
    for (size_t i = 0; i < network->outbound.names.names.count; i++) {
        outbound_keep_listening(&network->outbound, endpoint_v4(names_address_at(i), 0));
    }
    const ListeningSockets shared = shared_ports_list(network->arena, network->spec);
    for (size_t i = 0; i < shared.count; i++) {
        listen_on_loopback(network, shared.items[i].endpoint.port);
    }
    inbound_offer(&network->inbound, 0);
}

/* Resolvers connect datagram sockets to choose among addresses. When in doubt, it is a stream. */
static bool is_stream(const InterceptedCall *call)
{
    char path[PROC_PATH_SIZE];
    char protocol[PROTOCOL_NAME_SIZE] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", call->thread, (int)call->arguments[0]);
    return getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1) < 0 ||
           strstr(protocol, "TCP") != NULL;
}

/* The port of the socket in a call to listen(), or 0 when it cannot be told yet. */
static int bound_port(const InterceptedCall *call)
{
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, call->thread, PIDFD_OF_THREAD);
    if (process < 0) {
        process = (int)syscall(SYS_pidfd_open, call->thread, 0);
    }
    AUTO_CLOSE int fd = (int)syscall(SYS_pidfd_getfd, process, (int)call->arguments[0], 0);
    SocketAddress address = {0};
    socklen_t length = sizeof address;
    Endpoint bound;
    return fd >= 0 && getsockname(fd, &address.any, &length) == 0 &&
                   endpoint_from_socket(&address, length, &bound)
               ? bound.port
               : 0;
}

static int observe(void *context, const InterceptedCall *call)
{
    Network *network = context;
    if (call->number == SYS_listen) {
        inbound_offer(&network->inbound, bound_port(call));
        return 0;
    }
    SocketAddress address = {0};
    const size_t given = (socklen_t)call->arguments[2];
    errno = 0;
    const size_t length = interception_read(call, call->arguments[1], &address,
                                            given < sizeof address ? given : sizeof address);
    if (length == 0 && (errno == EPERM || errno == ENOSYS)) {
        listen_in_advance(network);
    }
    /* Over netlink, a resolver asks which addresses the machine has. */
    Endpoint target;
    const bool is_internet = endpoint_from_socket(&address, length, &target);
    if (is_internet || address.any.sa_family == AF_NETLINK) {
        set_up(network);
    }
    return is_internet && call->number == SYS_connect && is_stream(call)
               ? outbound_expect(&network->outbound, target)
               : 0;
}

static void take_namespace(void *context, int namespace)
{
    Network *network = context;
    network->outbound.netns.namespace = namespace;
    inbound_serve(&network->inbound);
}

Network *network_prepare(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                         Confinement *confinement, Error *error)
{
    Network *network = ARENA_NEW(arena, Network);
    *network = (Network){
        .arena = arena,
        .spec = spec,
        .outbound = {arena, spec, hooks, gateway_open(arena, spec, hooks), .netns = {-1, -1}},
        .inbound = {arena, spec, &network->outbound}};
    if (!inbound_publish(&network->inbound, error)) {
        inbound_finish(&network->inbound);
        return NULL;
    }
    confinement->gateway = network->outbound.gateway;
    confinement->interception = interception_new(arena, network->outbound.gateway);
    interception_add(confinement->interception,
                     (Interest){CALLS, COUNT_OF(CALLS) - (spec->shares_ports ? 0 : 1), observe,
                                network, listen_in_advance});
    confinement->network = (NetworkTaker){take_namespace, network};
    return network;
}

void network_finish(Network *network, Strings *notes)
{
    inbound_finish(&network->inbound);
    netns_close(&network->outbound.netns);
    if (network->trouble != NULL) {
        strings_push(network->arena, notes, network->trouble);
    }
    if (network->inbound.trouble != NULL) {
        strings_push(network->arena, notes, network->inbound.trouble);
    }
    if (network->blind && network->outbound.names.names.count > 0) {
        strings_push(network->arena, notes,
                     "connections cannot be intercepted here, so only ports 22, 80, 443 and those "
                     "granted as HOST:PORT could be reached");
    }
}
