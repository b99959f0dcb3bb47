#include "backends/common/gateway/child/resolver.h"

#include "backends/common/gateway/child/confine.h"
#include "backends/common/gateway/protocol.h"
#include "backends/common/gateway/sockets.h"
#include "backends/common/process/init/channel.h"

#include <netdb.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <nss.h>
#include <resolv.h>
#include <sys/auxv.h>
#endif

/* Alternates the families, so that one which does not work here costs one attempt. */
static void choose_addresses(const struct addrinfo *list, Addresses *found)
{
    const struct addrinfo *next[] = {list, list};
    for (size_t turn = 0; (next[0] || next[1]) && found->count < MOST_ADDRESSES; turn ^= 1) {
        const struct addrinfo *entry = next[turn];
        while (entry != NULL && (entry->ai_family == list->ai_family) != (turn == 0)) {
            entry = entry->ai_next;
        }
        if (entry != NULL && socket_address_ip(entry->ai_addr, &found->ips[found->count])) {
            found->count++;
        }
        next[turn] = entry ? entry->ai_next : NULL;
    }
}

static Addresses look_up(const char *name, const char *port)
{
    struct addrinfo *list = NULL;
    Addresses found = {
        .failure = getaddrinfo(name, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &list)};
    if (found.failure == 0) {
        choose_addresses(list, &found);
        freeaddrinfo(list);
    }
    return found;
}

#ifdef __GLIBC__
/* Asks the machine's own sources, such as /etc/hosts, and no name server. It also has the C library
 * read all its settings, for good, while they can still be opened. */
static Addresses look_up_locally(const char *name)
{
    /* Choosing the sources of any database keeps nsswitch.conf from being read again. A static
     * program cannot safely load the system's modules, and has these two sources built in. */
    if (__nss_configure_lookup(getauxval(AT_BASE) == 0 ? "hosts" : "rpc", "files dns") != 0 ||
        res_init() != 0) {
        return (Addresses){.failure = EAI_SYSTEM};
    }
    look_up(NULL, "0"); /* sorting the two loopback addresses reads gai.conf */
    const int name_servers = _res.nscount;
    _res.options |= RES_NORELOAD;
    _res.nscount = 0;
    const Addresses found = look_up(name, NULL);
    _res.nscount = name_servers;
    return found;
}
#else
/* On macOS, a daemon asks the name servers and reads their replies. */
static Addresses look_up_locally(const char *name)
{
    return look_up(name, NULL);
}
#endif

/* The name has been checked and admitted. What is hostile is a name server's reply. */
bool resolver_run(Arena *arena, void *unused, Error *error)
{
    (void)unused;
    const size_t size = LONGEST_HOST_NAME + 1;
    char *name = arena_alloc(arena, size + 1);
    if (channel_receive_bytes(STDIN_FILENO, name, size, NULL) != (ssize_t)size) {
        return error_set(error, "no name");
    }
    Addresses found = look_up_locally(name);
    if (!child_confine(CONFINE_LOOKUP)) {
        found = (Addresses){.unconfined = errno};
    } else if (found.count == 0) {
        found = look_up(name, NULL);
    }
    return channel_send_bytes(STDIN_FILENO, &found, sizeof found, -1);
}
