#include "backends/common/gateway/upstream.h"

#include "backends/common/gateway/http.h"
#include "engine/base/encoding.h"
#include "engine/caps/connection.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { IPV6_BITS = 128, IPV4_BITS = 32, HEXADECIMAL = 16, DECIMAL = 10 };

/* Lower case first, as curl has it. */
static const char *const FOR_HTTP[] = {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY", NULL};
static const char *const FOR_OTHERS[] = {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
                                         NULL};
static const char *const EXCEPTIONS[] = {"no_proxy", "NO_PROXY", NULL};

static const char *first_set(const Strings *environment, const char *const *names)
{
    for (; *names != NULL; names++) {
        const char *value = environment_get(environment, *names);
        if (value != NULL && *value != '\0') {
            return *names;
        }
    }
    return NULL;
}

static bool share_prefix(const Ip *left, const Ip *right, int64_t bits)
{
    for (int64_t bit = 0; bit < bits; bit++) {
        const int difference = left->s6_addr[bit / CHAR_BIT] ^ right->s6_addr[bit / CHAR_BIT];
        if (difference & (1 << (CHAR_BIT - 1 - bit % CHAR_BIT))) {
            return false;
        }
    }
    return true;
}

static bool range_includes(Arena *arena, const char *range, const char *host)
{
    const char *slash = strchr(range, '/');
    const int64_t width = strchr(range, ':') ? IPV6_BITS : IPV4_BITS;
    Ip network;
    Ip ip;
    int64_t bits = 0;
    return ip_parse(host, &ip) &&
           ip_parse(str_copy_n(arena, range, (size_t)(slash - range)), &network) &&
           str_to_number(slash + 1, &bits) && bits <= width &&
           share_prefix(&network, &ip, IPV6_BITS - width + bits);
}

static bool exception_includes(Arena *arena, const char *entry, const Address *target)
{
    if (str_equal(entry, "*")) {
        return true;
    }
    if (strchr(entry, '/')) {
        return range_includes(arena, entry, target->host);
    }
    Address named;
    if (!address_parse(entry + strspn(entry, "*."), &named) ||
        (named.port != ANY_PORT && named.port != target->port)) {
        return false;
    }
    return str_equal(target->host, named.host) ||
           str_ends_with(target->host, str_format(arena, ".%s", named.host));
}

static bool is_excepted(Arena *arena, const Strings *environment, const Address *target)
{
    static const char SEPARATORS[] = ", \t";
    const char *variable = first_set(environment, EXCEPTIONS);
    const char *rest = variable ? environment_get(environment, variable) : "";
    while (*(rest += strspn(rest, SEPARATORS)) != '\0') {
        const size_t length = strcspn(rest, SEPARATORS);
        if (exception_includes(arena, str_copy_n(arena, rest, length), target)) {
            return true;
        }
        rest += length;
    }
    return false;
}

static const char *encode_credentials(Arena *arena, const char *written)
{
    Text plain = text_new(arena);
    for (const char *at = written; *at != '\0'; at++) {
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            const char digits[] = {at[1], at[2], '\0'};
            text_add_char(&plain, (char)strtol(digits, NULL, HEXADECIMAL));
            at += 2;
        } else {
            text_add_char(&plain, *at);
        }
    }
    text_add(&plain, strchr(written, ':') ? "" : ":");
    return base64_encode(arena, plain.bytes, plain.length);
}

static bool parse_url(Arena *arena, const char *url, Upstream *upstream)
{
    static const char SCHEME[] = "http://";
    if (strncasecmp(url, SCHEME, strlen(SCHEME)) == 0) {
        url += strlen(SCHEME);
    } else if (strstr(url, "://")) {
        return false;
    }
    const char *at = strrchr(url, '@');
    if (at != NULL) {
        upstream->credentials =
            encode_credentials(arena, str_copy_n(arena, url, (size_t)(at - url)));
        url = at + 1;
    }
    if (!address_parse(str_copy_n(arena, url, strcspn(url, "/")), &upstream->address)) {
        return false;
    }
    if (upstream->address.port == ANY_PORT) {
        upstream->address.port = HTTP_PORT;
    }
    return true;
}

UpstreamChoice upstream_choose(Arena *arena, const Strings *environment, const Address *target,
                               Upstream *upstream)
{
    *upstream = (Upstream){
        .variable = first_set(environment, target->port == HTTP_PORT ? FOR_HTTP : FOR_OTHERS)};
    if (upstream->variable == NULL || is_excepted(arena, environment, target)) {
        return UPSTREAM_NONE;
    }
    const char *url = str_trim(arena, environment_get(environment, upstream->variable));
    return parse_url(arena, url, upstream) ? UPSTREAM_FOUND : UPSTREAM_UNUSABLE;
}

const char *upstream_request(Arena *arena, const Upstream *upstream, const Address *target)
{
    const char *authority = connection_destination(arena, target->host, target->port);
    Text request = text_new(arena);
    text_addf(&request, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n", authority, authority);
    if (upstream->credentials != NULL) {
        text_addf(&request, "Proxy-Authorization: Basic %s\r\n", upstream->credentials);
    }
    text_add(&request, "\r\n");
    return text_string(&request);
}

int upstream_status(const char *head)
{
    const char *space = strchr(head, ' ');
    if (!str_starts_with(head, "HTTP/1.") || !space || strspn(space + 1, "0123456789") != 3) {
        return 0;
    }
    return (int)strtol(space + 1, NULL, DECIMAL);
}

static bool is_proxy_setting(const char *entry)
{
    static const char *const STARTS[] = {
        "http_proxy=", "https_proxy=", "ftp_proxy=", "all_proxy=", "no_proxy="};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        if (strncasecmp(entry, STARTS[i], strlen(STARTS[i])) == 0) {
            return true;
        }
    }
    return false;
}

Strings upstream_withhold(Arena *arena, const Strings *environment, const Strings *owners)
{
    Strings kept = {0};
    for (size_t i = 0; i < environment->count; i++) {
        const char *entry = environment->items[i];
        if (!is_proxy_setting(entry) || !strings_contain(owners, entry)) {
            strings_push(arena, &kept, entry);
        }
    }
    return kept;
}
