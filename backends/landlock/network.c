#include "backends/landlock/network.h"

#include "backends/common/gateway/proxy.h"
#include "backends/common/process/seccomp/filters.h"
#include "engine/config/address.h"

static bool has_grant(const Capabilities *capabilities)
{
    return capset_has_kind(&capabilities->access, CAP_NET) ||
           capset_has_kind(&capabilities->access, CAP_LISTEN);
}

/* The port of a grant that works without the proxy, or ANY_PORT. Database clients know no proxy,
 * and need no look-up for an address. */
static int direct_port(const Capability *grant)
{
    int port = ANY_PORT;
    Address address;
    Ip ip;
    if (grant->kind == CAP_LISTEN && port_parse(grant->value, &port)) {
        return port;
    }
    if (grant->kind == CAP_NET && address_parse(grant->value, &address) &&
        (str_equal(address.host, "localhost") || ip_parse(address.host, &ip))) {
        return address.port;
    }
    return ANY_PORT;
}

bool landlock_network_open(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                           Ruleset *ruleset, Strings *environment, Gateway **gateway, Error *error)
{
    const CapSet *access = &spec->capabilities->access;
    ruleset->deny_network = true;
    *gateway = NULL;
    if (!has_grant(spec->capabilities)) {
        return true;
    }
    for (size_t i = 0; i < access->count; i++) {
        const PortRule rule = {direct_port(&access->items[i]), access->items[i].kind == CAP_LISTEN};
        if (rule.port != ANY_PORT) {
            VECTOR_PUSH(arena, &ruleset->ports, rule);
        }
    }
    proxy_spare_own_servers(arena, spec->capabilities, environment);
    *gateway = gateway_open(arena, spec, hooks);
    const int port = proxy_open(arena, *gateway, environment, error);
    VECTOR_PUSH(arena, &ruleset->ports, (PortRule){.port = port});
    return port != 0;
}

unsigned landlock_network_filters(int abi, const Capabilities *capabilities)
{
    if (!has_grant(capabilities)) {
        return FILTER_BIT(FILTER_NO_NETWORK);
    }
    return abi >= LANDLOCK_ABI_TCP ? FILTER_BIT(FILTER_ONLY_TCP) : 0;
}

void landlock_network_gaps(Arena *arena, int abi, const Capabilities *capabilities, Strings *gaps)
{
    if (capabilities != NULL && !has_grant(capabilities)) {
        return;
    }
    if (abi < LANDLOCK_ABI_TCP) {
        strings_push(arena, gaps, "a network grant opens the whole network, localhost too");
        return;
    }
    strings_push(arena, gaps,
                 "a network grant opens the proxy's port, and any port granted with an address, on "
                 "every host; it can also accept connections");
    strings_push(arena, gaps, "names work only for git and programs that honour HTTPS_PROXY");
}
