#include "backends/common/gateway/lookup.h"

#include "backends/common/gateway/sockets.h"
#include "backends/common/process/init/channel.h"
#include "engine/base/clock.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <string.h>

enum { KEEP_ANSWER_MS = 10000, KEEP_FAILURE_MS = 1000 };

static bool start(Arena *arena, const Host *host, Lookup *lookup, const char *name)
{
    *lookup = (Lookup){0};
    memcpy(lookup->name, name, strnlen(name, LONGEST_HOST_NAME));
    if (spawn_start(arena, host, LOOKUP_PROCESS, &lookup->child) &&
        !channel_send_bytes(lookup->child.channel, lookup->name, sizeof lookup->name, -1)) {
        spawn_stop(&lookup->child);
    }
    return lookup->child.pid != 0;
}

bool lookups_find(Arena *arena, const Host *host, Lookups *lookups, const char *name,
                  Addresses *found)
{
    const int64_t now = clock_steady_ms();
    Lookup *oldest = NULL;
    for (Lookup *slot = lookups->slots; slot < lookups->slots + LOOKUP_SLOTS; slot++) {
        const bool pending = slot->child.pid != 0;
        if (str_equal(slot->name, name) && (pending || now < slot->expires_at)) {
            *found = slot->found;
            return !pending;
        }
        if (!pending && (oldest == NULL || slot->expires_at < oldest->expires_at)) {
            oldest = slot;
        }
    }
    *found = (Addresses){.failure = EAI_AGAIN};
    return oldest != NULL && !start(arena, host, oldest, name);
}

bool lookup_collect(Lookup *lookup, Error *error)
{
    Addresses found;
    const bool valid =
        channel_receive_bytes(lookup->child.channel, &found, sizeof found, NULL) == sizeof found &&
        found.count <= MOST_ADDRESSES;
    spawn_stop(&lookup->child);
    if (!valid) {
        return error_set(error, "the process that looked up %s failed", lookup->name);
    }
    lookup->found = found;
    lookup->expires_at = clock_steady_ms() + (found.count > 0 ? KEEP_ANSWER_MS : KEEP_FAILURE_MS);
    errno = found.unconfined;
    return errno == 0 || error_errno(error, "cannot confine the look-up of %s", lookup->name);
}

void lookups_close(Lookups *lookups)
{
    for (size_t i = 0; i < LOOKUP_SLOTS; i++) {
        spawn_stop(&lookups->slots[i].child);
    }
}

static void free_interfaces(struct ifaddrs **interfaces)
{
    if (*interfaces != NULL) {
        freeifaddrs(*interfaces);
    }
}

bool lookup_own_addresses(Arena *arena, Ips *own)
{
    __attribute__((cleanup(free_interfaces))) struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) != 0) {
        return false;
    }
    for (const struct ifaddrs *entry = interfaces; entry != NULL; entry = entry->ifa_next) {
        Ip ip;
        if (socket_address_ip(entry->ifa_addr, &ip)) {
            VECTOR_PUSH(arena, own, ip);
        }
    }
    return true;
}
