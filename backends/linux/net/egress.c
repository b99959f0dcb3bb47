#include "backends/linux/net/egress_state.h"
#include "engine/base/file.h"
#include "engine/config/address.h"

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

void egress_trouble(Egress *egress, const char *what)
{
    if (egress->trouble == NULL) {
        egress->trouble = str_format(egress->arena, "cannot %s: %s", what, strerror(errno));
    }
}

/* The command sees the same file. To a resolver, one that cannot be read is empty. */
static const char *read_settings(Arena *arena, const char *path)
{
    Text content = text_new(arena);
    Error ignored;
    return file_read(path, MOST_SETTINGS_BYTES, &content, &ignored) ? text_string(&content) : "";
}

typedef VECTOR(Address) Addresses;

static Addresses granted_addresses(const Egress *egress)
{
    Arena *arena = egress->arena;
    const Strings values = capset_values(arena, &egress->spec->capabilities->access, CAP_NET);
    Addresses addresses = {0};
    for (size_t i = 0; i < values.count; i++) {
        Address address;
        if (address_parse(values.items[i], &address)) {
            VECTOR_PUSH(arena, &addresses, address);
        }
    }
    return addresses;
}

static void wake(Egress *egress)
{
    if (egress->awake) {
        return;
    }
    egress->awake = true;
    Arena *arena = egress->arena;
    const Addresses granted = granted_addresses(egress);
    Strings hosts = {0};
    for (size_t i = 0; i < granted.count; i++) {
        strings_push(arena, &hosts, granted.items[i].host);
    }
    egress->names = names_new(arena, &hosts, read_settings(arena, "/etc/resolv.conf"),
                              read_settings(arena, "/etc/hosts"));
    char own[HOST_NAME_MAX + 1];
    egress->names.own = gethostname(own, sizeof own) == 0 ? str_copy(arena, own) : NULL;
    if (!netns_claim_addresses(&egress->netns) || !egress_serve_dns(egress)) {
        egress_trouble(egress, "set up the sandbox's network");
    }
}

static void leave_loopback_open(Egress *egress, int port)
{
    listeners_leave_open(egress, endpoint_loopback(AF_INET, port));
    listeners_leave_open(egress, endpoint_loopback(AF_INET6, port));
}

/* Without seeing where the command connects, the supervisor listens wherever it is likely to. */
static void go_blind(void *context)
{
    Egress *egress = context;
    if (egress->blind) {
        return;
    }
    wake(egress);
    egress->blind = true;
    const Addresses granted = granted_addresses(egress);
    for (size_t i = 0; i < COUNT_OF(USUAL_PORTS); i++) {
        VECTOR_PUSH(egress->arena, &egress->likely_ports, USUAL_PORTS[i]);
    }
    for (size_t i = 0; i < granted.count; i++) {
        if (granted.items[i].port != ANY_PORT) {
            VECTOR_PUSH(egress->arena, &egress->likely_ports, granted.items[i].port);
        }
    }
    for (size_t i = 0; i < granted.count; i++) {
        Endpoint literal;
        if (str_equal(granted.items[i].host, "localhost")) {
            leave_loopback_open(egress, granted.items[i].port);
        } else if (endpoint_parse(granted.items[i].host, granted.items[i].port, &literal)) {
            listeners_leave_open(egress, literal);
        }
    }
    for (size_t i = 0; i < egress->names.names.count; i++) {
        listeners_leave_open(egress, endpoint_v4(names_address_at(i), 0));
    }
    const ListeningSockets shared = ports_of_session(egress->arena, egress);
    for (size_t i = 0; i < shared.count; i++) {
        leave_loopback_open(egress, shared.items[i].endpoint.port);
    }
    ports_offer(egress, 0);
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
    Egress *egress = context;
    if (call->number == SYS_listen) {
        ports_offer(egress, bound_port(call));
        return 0;
    }
    SocketAddress address = {0};
    const size_t given = (socklen_t)call->arguments[2];
    errno = 0;
    const size_t length = interception_read(call, call->arguments[1], &address,
                                            given < sizeof address ? given : sizeof address);
    if (length == 0 && (errno == EPERM || errno == ENOSYS)) {
        go_blind(egress);
    }
    /* Over netlink, a resolver asks which addresses the machine has. */
    Endpoint target;
    const bool is_internet = endpoint_from_socket(&address, length, &target);
    if (is_internet || address.any.sa_family == AF_NETLINK) {
        wake(egress);
    }
    return is_internet && call->number == SYS_connect && is_stream(call)
               ? listeners_expect(egress, target)
               : 0;
}

static void take_namespace(void *context, int namespace)
{
    Egress *egress = context;
    egress->netns.namespace = namespace;
    ports_serve(egress);
}

Egress *egress_prepare(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                       Confinement *confinement, Error *error)
{
    Egress *egress = ARENA_NEW(arena, Egress);
    *egress = (Egress){.arena = arena, .spec = spec, .hooks = hooks, .netns = {-1, -1}};
    if (!ports_publish(egress, error)) {
        ports_finish(egress);
        return NULL;
    }
    egress->gateway = gateway_open(arena, spec, hooks);
    confinement->gateway = egress->gateway;
    confinement->interception = interception_new(arena, egress->gateway);
    interception_add(confinement->interception,
                     (Interest){CALLS, COUNT_OF(CALLS) - (spec->shares_ports ? 0 : 1), observe,
                                egress, go_blind});
    confinement->network = (NetworkTaker){take_namespace, egress};
    return egress;
}

void egress_finish(Egress *egress, Strings *notes)
{
    ports_finish(egress);
    netns_close(&egress->netns);
    if (egress->trouble != NULL) {
        strings_push(egress->arena, notes, egress->trouble);
    }
    if (egress->blind && egress->names.names.count > 0) {
        strings_push(egress->arena, notes,
                     "connections cannot be intercepted here, so only ports 22, 80, 443 and those "
                     "granted as HOST:PORT could be reached");
    }
}
