#include "engine/config/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

enum { IPV4_OFFSET = 12 };

bool port_parse(const char *text, int *port)
{
    int64_t number = 0;
    if (!str_to_number(text, &number) || number < 1 || number > UINT16_MAX) {
        return false;
    }
    *port = (int)number;
    return true;
}

static bool is_host(const char *host)
{
    struct in6_addr unused;
    if (strchr(host, ':')) {
        return inet_pton(AF_INET6, host, &unused) == 1;
    }
    const char *name = str_starts_with(host, "*.") ? host + 2 : host;
    return *name && *name != '.' && *name != '-' &&
           name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789._-")] == '\0';
}

bool address_parse(const char *text, Address *address)
{
    const bool bracketed = *text == '[';
    const bool bare_ipv6 = !bracketed && strchr(text, ':') != strrchr(text, ':');
    const char *host = text + bracketed;
    size_t length = bare_ipv6 ? strlen(host) : strcspn(host, bracketed ? "]" : ":");
    if (length > LONGEST_HOST_NAME || (bracketed && host[length] != ']')) {
        return false;
    }
    const char *rest = host + length + bracketed;

    *address = (Address){.port = ANY_PORT};
    length -= length && host[length - 1] == '.';
    for (size_t i = 0; i < length; i++) {
        address->host[i] = (char)tolower((unsigned char)host[i]);
    }
    return is_host(address->host) &&
           (!*rest || (*rest == ':' && port_parse(rest + 1, &address->port)));
}

static bool ipv4_is_local(uint32_t address)
{
    static const struct {
        uint32_t network;
        unsigned bits;
    } RANGES[] = {
        {0x00000000, 8},  /* this network */
        {0x0a000000, 8},  /* 10/8 */
        {0x64400000, 10}, /* carrier-grade NAT */
        {0x7f000000, 8},  /* loopback */
        {0xa9fe0000, 16}, /* link-local */
        {0xac100000, 12}, /* 172.16/12 */
        {0xc0000000, 24}, /* protocol assignments */
        {0xc0a80000, 16}, /* 192.168/16 */
        {0xc6120000, 15}, /* benchmarking */
        {0xe0000000, 3},  /* multicast, reserved and broadcast */
    };
    for (size_t i = 0; i < COUNT_OF(RANGES); i++) {
        if ((address ^ RANGES[i].network) >> (32 - RANGES[i].bits) == 0) {
            return true;
        }
    }
    return false;
}

Ip ip_from_ipv4(struct in_addr ipv4)
{
    Ip ip = {.s6_addr = {[IPV4_OFFSET - 2] = 0xff, [IPV4_OFFSET - 1] = 0xff}};
    memcpy(ip.s6_addr + IPV4_OFFSET, &ipv4, sizeof ipv4);
    return ip;
}

static struct in_addr ipv4_at(const Ip *ip, size_t offset)
{
    struct in_addr ipv4;
    memcpy(&ipv4, ip->s6_addr + offset, sizeof ipv4);
    return ipv4;
}

struct in_addr ip_to_ipv4(const Ip *ip)
{
    return ipv4_at(ip, IPV4_OFFSET);
}

bool ip_parse(const char *host, Ip *ip)
{
    struct in_addr ipv4;
    if (inet_aton(host, &ipv4)) {
        *ip = ip_from_ipv4(ipv4);
        return true;
    }
    return inet_pton(AF_INET6, host, ip) == 1;
}

const char *ip_format(Arena *arena, const Ip *ip)
{
    char text[INET6_ADDRSTRLEN];
    const char *written = IN6_IS_ADDR_V4MAPPED(ip)
                              ? inet_ntop(AF_INET, ip->s6_addr + IPV4_OFFSET, text, sizeof text)
                              : inet_ntop(AF_INET6, ip, text, sizeof text);
    return str_copy(arena, written ? written : "");
}

static bool ip_equal(const Ip *left, const Ip *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

/* Where packets end up: NAT64 and 6to4 addresses stand for an IPv4 address that they contain. */
static Ip unwrapped(const Ip *ip)
{
    static const uint8_t NAT64[IPV4_OFFSET] = {0x00, 0x64, 0xff, 0x9b};
    static const uint8_t SIX_TO_FOUR[] = {0x20, 0x02};
    if (memcmp(ip, NAT64, sizeof NAT64) == 0) {
        return ip_from_ipv4(ipv4_at(ip, sizeof NAT64));
    }
    if (memcmp(ip, SIX_TO_FOUR, sizeof SIX_TO_FOUR) == 0) {
        return ip_from_ipv4(ipv4_at(ip, sizeof SIX_TO_FOUR));
    }
    return *ip;
}

static bool ip_is_local(const Ip *ip)
{
    static const uint8_t TEREDO[] = {0x20, 0x01, 0x00, 0x00};
    const Ip target = unwrapped(ip);
    if (IN6_IS_ADDR_V4MAPPED(&target)) {
        return ipv4_is_local(ntohl(ip_to_ipv4(&target).s_addr));
    }
    const bool global_unicast = (target.s6_addr[0] & 0xe0) == 0x20;
    return !global_unicast || memcmp(&target, TEREDO, sizeof TEREDO) == 0;
}

bool address_is_local(const char *host)
{
    Ip ip;
    if (ip_parse(host, &ip)) {
        return ip_is_local(&ip);
    }
    return str_equal(host, "localhost") || str_ends_with(host, ".localhost");
}

static bool ip_is_localhost(const Ip *ip)
{
    const Ip ipv4 = ip_from_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)});
    return IN6_IS_ADDR_LOOPBACK(ip) || ip_equal(ip, &ipv4);
}

/* True when `host` is this very address, in any spelling. */
static bool host_is_ip(const char *host, const Ip *ip)
{
    Ip named = in6addr_loopback;
    return (str_equal(host, "localhost") || ip_parse(host, &named)) &&
           (ip_equal(&named, ip) || (ip_is_localhost(&named) && ip_is_localhost(ip)));
}

static bool host_includes(const char *held, const char *needed)
{
    Ip ip = in6addr_loopback;
    if (str_equal(held, ALL_HOSTS)) {
        return !address_is_local(needed);
    }
    if (str_equal(needed, "localhost") || ip_parse(needed, &ip)) {
        return host_is_ip(held, &ip);
    }
    if (str_starts_with(held, "*.")) {
        return str_ends_with(needed, held + 1);
    }
    return str_equal(held, needed);
}

bool address_includes(const char *held, const char *needed)
{
    Address have;
    Address want;
    if (!address_parse(held, &have) || !address_parse(needed, &want)) {
        return str_equal(held, needed);
    }
    return host_includes(have.host, want.host) && (have.port == ANY_PORT || have.port == want.port);
}

static bool ip_is_among(const Ip *ip, const Ips *list)
{
    const Ip target = unwrapped(ip);
    for (size_t i = 0; i < list->count; i++) {
        if (ip_equal(ip, &list->items[i]) || ip_equal(&target, &list->items[i])) {
            return true;
        }
    }
    return false;
}

bool ip_is_permitted(const Ip *ip, int port, const Ips *own, const Strings *granted)
{
    if (!ip_is_local(ip) && !ip_is_among(ip, own)) {
        return true;
    }
    for (size_t i = 0; i < granted->count; i++) {
        Address held;
        if (address_parse(granted->items[i], &held) && host_is_ip(held.host, ip) &&
            (held.port == ANY_PORT || held.port == port)) {
            return true;
        }
    }
    return false;
}
