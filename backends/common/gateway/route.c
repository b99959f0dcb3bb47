#include "backends/common/gateway/route.h"

#include "backends/common/gateway/upstream.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>

static bool is_pinned(const RunSpec *spec, const char *host, Addresses *found)
{
    for (size_t i = 0; i < spec->pinned_hosts.count; i++) {
        const HostPin *pin = &spec->pinned_hosts.items[i];
        Address name;
        if (address_parse(pin->name, &name) && str_equal(name.host, host) &&
            ip_parse(pin->address, &found->ips[0])) {
            found->count = 1;
            return true;
        }
    }
    return false;
}

static RouteState find_addresses(Arena *arena, const RunSpec *spec, Lookups *lookups,
                                 const char *host, Route *route)
{
    Addresses *found = &route->addresses;
    if (is_pinned(spec, host, found) || ip_parse(host, &found->ips[0])) {
        found->count = 1;
    } else if (address_is_local(host)) {
        const Ip ipv4 = ip_from_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)});
        *found = (Addresses){.count = 2, .ips = {ipv4, in6addr_loopback}};
    } else if (!lookups_find(arena, spec->places->host, lookups, host, found)) {
        return ROUTE_PENDING;
    }
    if (found->count == 0) {
        route->detail =
            str_format(arena, "cannot look up %s: %s", host, gai_strerror(found->failure));
        return ROUTE_FAILED;
    }
    return ROUTE_READY;
}

static RouteState apply_address_rule(Arena *arena, const RunSpec *spec, Route *route)
{
    Ips own = {0};
    if (!lookup_own_addresses(arena, &own)) {
        route->detail =
            str_format(arena, "cannot list this machine's addresses: %s", strerror(errno));
        return ROUTE_FAILED;
    }
    const Strings granted = capset_values(arena, &spec->capabilities->access, CAP_NET);
    const Addresses found = route->addresses;
    route->addresses.count = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (ip_is_permitted(&found.ips[i], route->port, &own, &granted)) {
            route->addresses.ips[route->addresses.count++] = found.ips[i];
        }
    }
    if (route->addresses.count == 0) {
        route->detail = ip_format(arena, &found.ips[0]);
        return ROUTE_LOCAL;
    }
    return ROUTE_READY;
}

/* The proxy looks a name up, so the rule can be applied only to a target that is an address. It is
 * the owner's choice, so the rule is not applied to the proxy itself. */
static RouteState find_through(Arena *arena, const RunSpec *spec, Lookups *lookups,
                               const Upstream *upstream, const Address *target, Route *route)
{
    if (ip_parse(target->host, &route->addresses.ips[0])) {
        route->addresses.count = 1;
        const RouteState state = apply_address_rule(arena, spec, route);
        if (state != ROUTE_READY) {
            return state;
        }
    }
    route->port = upstream->address.port;
    route->greeting = upstream_request(arena, upstream, target);
    return find_addresses(arena, spec, lookups, upstream->address.host, route);
}

RouteState route_find(Arena *arena, const RunSpec *spec, Lookups *lookups, const Address *target,
                      Route *route)
{
    *route = (Route){.port = target->port};
    /* Neither "all" nor a wildcard admits a local address, so this one was granted itself. */
    if (is_pinned(spec, target->host, &route->addresses) || address_is_local(target->host)) {
        return find_addresses(arena, spec, lookups, target->host, route);
    }
    Upstream upstream;
    switch (upstream_choose(arena, &spec->places->host->environment, target, &upstream)) {
    case UPSTREAM_FOUND:
        return find_through(arena, spec, lookups, &upstream, target, route);
    case UPSTREAM_UNUSABLE:
        route->detail = str_format(arena, "%s is not of the form http://[USER:PASSWORD@]HOST:PORT",
                                   upstream.variable);
        return ROUTE_FAILED;
    case UPSTREAM_NONE:
        break;
    }
    const RouteState state = find_addresses(arena, spec, lookups, target->host, route);
    return state == ROUTE_READY ? apply_address_rule(arena, spec, route) : state;
}
