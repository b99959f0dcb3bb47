#include "engine/config/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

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

static bool ipv6_is_local(const struct in6_addr *address)
{
    if (IN6_IS_ADDR_V4MAPPED(address)) {
        uint32_t mapped = 0;
        memcpy(&mapped, address->s6_addr + sizeof *address - sizeof mapped, sizeof mapped);
        return ipv4_is_local(ntohl(mapped));
    }
    const bool global_unicast = (address->s6_addr[0] & 0xe0) == 0x20;
    return !global_unicast;
}

bool address_is_local(const char *host)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;
    /* inet_aton, because clients also take 127.1 and 0x7f000001. */
    if (inet_aton(host, &ipv4)) {
        return ipv4_is_local(ntohl(ipv4.s_addr));
    }
    if (inet_pton(AF_INET6, host, &ipv6) == 1) {
        return ipv6_is_local(&ipv6);
    }
    return str_equal(host, "localhost") || str_ends_with(host, ".localhost");
}

static bool host_includes(const char *held, const char *needed)
{
    if (str_equal(held, ALL_HOSTS)) {
        return !address_is_local(needed);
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
