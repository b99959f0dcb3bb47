#include "backends/linux/net/netns.h"

#include "backends/common/process/init/sandbox_init.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/nsfs.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { VISITOR_STACK_SIZE = 64 * 1024, STACK_ALIGNMENT = 16 };
enum { LOOPBACK_INDEX = 1, REPLY_SIZE = 8192, BITS_IN_BYTE = 8 };

/* From the range for documentation, for the same reasons as NETNS_ADDRESS. */
static const char OWN_V6_ADDRESS[] = "2001:db8:ba11::1";

/* Shared with the process that enters the namespace to open something. */
typedef struct {
    int namespace;
    const char *path; /* or NULL for a socket */
    int family;
    int type;
    int protocol;
    int fd;
    int failure;
} Visit;

/* Has room for the largest that is made here. */
typedef struct {
    struct nlmsghdr header;
    char
        content[sizeof(struct rtmsg) + RTA_SPACE(sizeof(int)) + RTA_SPACE(sizeof(struct in6_addr))];
} Request;

typedef union {
    struct nlmsghdr header;
    char bytes[REPLY_SIZE];
} Reply;

static int open_there(void *context)
{
    Visit *visit = context;
    AUTO_CLOSE int owner = ioctl(visit->namespace, NS_GET_USERNS);
    if (owner >= 0 && setns(owner, CLONE_NEWUSER) == 0 &&
        setns(visit->namespace, CLONE_NEWNET) == 0) {
        visit->fd = visit->path != NULL ? open(visit->path, O_RDONLY | O_CLOEXEC)
                                        : socket(visit->family, visit->type, visit->protocol);
    }
    visit->failure = errno;
    return 0;
}

/* There is no way back out of a user namespace, so a short-lived process goes in. It shares this
 * one's memory and descriptors, and the command cannot see it. */
static int open_in_netns(Visit visit)
{
    _Alignas(STACK_ALIGNMENT) char stack[VISITOR_STACK_SIZE];
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    if (sigprocmask(SIG_SETMASK, &all, &before) != 0) {
        return -1;
    }
    visit.fd = -1;
    const pid_t visitor =
        clone(open_there, stack + sizeof stack, CLONE_VM | CLONE_FILES | CLONE_VFORK, &visit);
    if (visitor < 0) {
        visit.failure = errno;
    } else {
        init_reap(visitor);
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL); /* the kernel gave this mask */
    errno = visit.failure;
    return visit.fd;
}

int netns_socket(const Netns *netns, int family, int type, int protocol)
{
    return open_in_netns((Visit){.namespace = netns->namespace,
                                 .family = family,
                                 .type = type | SOCK_NONBLOCK | SOCK_CLOEXEC,
                                 .protocol = protocol});
}

static void append(Request *request, const void *bytes, size_t length)
{
    memcpy((char *)request + request->header.nlmsg_len, bytes, length);
    request->header.nlmsg_len += (uint32_t)length;
}

static Request request_new(uint16_t type, const void *body, size_t length)
{
    Request request = {.header = {.nlmsg_len = NLMSG_HDRLEN,
                                  .nlmsg_type = type,
                                  .nlmsg_flags = NLM_F_REQUEST | NLM_F_CREATE | NLM_F_ACK}};
    append(&request, body, length);
    return request;
}

static void add_attribute(Request *request, uint16_t type, const void *value, size_t length)
{
    const struct rtattr attribute = {(uint16_t)RTA_LENGTH(length), type};
    append(request, &attribute, sizeof attribute);
    append(request, value, length);
}

/* The kernel has answered by the time that the request is sent. */
static bool submit(int routing, const Request *request)
{
    Reply reply;
    struct nlmsgerr outcome;
    if (send(routing, request, request->header.nlmsg_len, 0) < 0 ||
        recv(routing, &reply, sizeof reply, 0) < (ssize_t)NLMSG_LENGTH(sizeof outcome)) {
        return false;
    }
    memcpy(&outcome, reply.bytes + NLMSG_HDRLEN, sizeof outcome);
    errno = -outcome.error;
    return outcome.error == 0;
}

/* Resolvers leave out a family of which the machine has only loopback, hence the address. */
static bool claim_family(int routing, const Endpoint *own)
{
    const uint8_t family = (uint8_t)endpoint_family(own);
    const size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof own->address;
    const uint8_t *bytes = own->address.s6_addr + sizeof own->address - size;
    const struct ifaddrmsg address = {.ifa_family = family,
                                      .ifa_prefixlen = (uint8_t)(size * BITS_IN_BYTE),
                                      .ifa_flags = IFA_F_NODAD,
                                      .ifa_index = LOOPBACK_INDEX};
    Request naming = request_new(RTM_NEWADDR, &address, sizeof address);
    add_attribute(&naming, IFA_LOCAL, bytes, size);

    const struct rtmsg route = {.rtm_family = family,
                                .rtm_table = RT_TABLE_LOCAL,
                                .rtm_protocol = RTPROT_BOOT,
                                .rtm_scope = RT_SCOPE_HOST,
                                .rtm_type = RTN_LOCAL};
    Request claiming = request_new(RTM_NEWROUTE, &route, sizeof route);
    add_attribute(&claiming, RTA_OIF, &(int){LOOPBACK_INDEX}, sizeof(int));
    add_attribute(&claiming, RTA_PREFSRC, bytes, size);
    return submit(routing, &naming) && submit(routing, &claiming);
}

static Endpoint own_address(int family, int port)
{
    Endpoint own = endpoint_v4(NETNS_ADDRESS, port);
    if (family == AF_INET6) {
        endpoint_parse(OWN_V6_ADDRESS, port, &own);
    }
    return own;
}

bool netns_claim_addresses(const Netns *netns)
{
    AUTO_CLOSE int routing = netns_socket(netns, AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
    const Endpoint v4 = own_address(AF_INET, 0);
    const Endpoint v6 = own_address(AF_INET6, 0);
    if (routing < 0 || !claim_family(routing, &v4)) {
        return false;
    }
    claim_family(routing, &v6);
    return true;
}

bool netns_is_own_address(const Endpoint *endpoint)
{
    const Endpoint own = own_address(endpoint_family(endpoint), endpoint->port);
    return endpoint_equal(endpoint, &own);
}

static ListeningSocket listener_of(int family, const uint32_t *address, int port, ino_t inode)
{
    ListeningSocket listener = {endpoint_v4(ntohl(address[0]), port), inode};
    if (family == AF_INET6) {
        memcpy(&listener.endpoint.address, address, sizeof listener.endpoint.address);
    }
    return listener;
}

/* False when the kernel has no such diagnostics. */
static bool ask_for_listeners(Arena *arena, int diagnostics, int family, ListeningSockets *sockets)
{
    const struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 filter;
    } request = {{.nlmsg_len = sizeof request,
                  .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                  .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
                 {.sdiag_family = (uint8_t)family,
                  .sdiag_protocol = IPPROTO_TCP,
                  .idiag_states = 1U << TCP_LISTEN}};
    if (send(diagnostics, &request, sizeof request, 0) < 0) {
        return false;
    }
    Reply reply;
    for (ssize_t length = 0; (length = recv(diagnostics, &reply, sizeof reply, 0)) > 0;) {
        struct nlmsghdr header;
        for (size_t at = 0; at < (size_t)length; at += NLMSG_ALIGN(header.nlmsg_len)) {
            memcpy(&header, reply.bytes + at, sizeof header);
            const char *body = reply.bytes + at + NLMSG_HDRLEN;
            if (header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
                return header.nlmsg_type == NLMSG_DONE && memcmp(body, &(int){0}, sizeof(int)) == 0;
            }
            struct inet_diag_msg found;
            memcpy(&found, body, sizeof found);
            VECTOR_PUSH(arena, sockets,
                        listener_of(family, found.id.idiag_src, ntohs(found.id.idiag_sport),
                                    found.idiag_inode));
        }
    }
    return false;
}

/* The slow way. Its rows read "0: 0100007F:1F90 00000000:0000 0A ...", in hexadecimal words. */
static void read_listeners(Arena *arena, const Netns *netns, int family, ListeningSockets *sockets)
{
    enum { LOCAL = 1, STATE = 3, INODE = 9, WORD = 8, HEX = 16, DECIMAL = 10, LIMIT = 1 << 24 };
    const char *path = family == AF_INET ? "/proc/self/net/tcp" : "/proc/self/net/tcp6";
    AUTO_CLOSE int table = open_in_netns((Visit){.namespace = netns->namespace, .path = path});
    Text content = text_new(arena);
    if (table < 0 || !fd_read_all(table, LIMIT, &content)) {
        return;
    }
    const Strings rows = strings_split(arena, text_string(&content), '\n');
    for (size_t i = 1; i < rows.count; i++) {
        const Strings cells = strings_split(arena, rows.items[i], ' ');
        if (cells.count <= INODE || strtol(cells.items[STATE], NULL, HEX) != TCP_LISTEN) {
            continue;
        }
        const char *local = cells.items[LOCAL];
        uint32_t address[4] = {0};
        for (size_t word = 0; word < COUNT_OF(address) && *local != ':'; word++, local += WORD) {
            address[word] = (uint32_t)strtoul(str_copy_n(arena, local, WORD), NULL, HEX);
        }
        VECTOR_PUSH(arena, sockets,
                    listener_of(family, address, (int)strtol(local + 1, NULL, HEX),
                                strtoul(cells.items[INODE], NULL, DECIMAL)));
    }
}

void netns_listening_sockets(Arena *arena, Netns *netns, ListeningSockets *sockets)
{
    if (netns->diagnostics < 0) {
        netns->diagnostics = netns_socket(netns, AF_NETLINK, SOCK_RAW, NETLINK_SOCK_DIAG);
    }
    static const int FAMILIES[] = {AF_INET, AF_INET6};
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        if (!ask_for_listeners(arena, netns->diagnostics, FAMILIES[i], sockets)) {
            read_listeners(arena, netns, FAMILIES[i], sockets);
        }
    }
}

const ListeningSocket *listening_socket_find(const ListeningSockets *sockets, int port)
{
    for (size_t i = 0; i < sockets->count; i++) {
        if (sockets->items[i].endpoint.port == port) {
            return &sockets->items[i];
        }
    }
    return NULL;
}

void netns_close(Netns *netns)
{
    fd_close(&netns->diagnostics);
    fd_close(&netns->namespace);
}
