/* What a command sends to the filtering proxy, what the owner's proxy replies, and its settings. */
#include "backends/common/gateway/child/proxy_request.h"
#include "backends/common/gateway/http.h"
#include "backends/common/gateway/upstream.h"
#include "tests/fuzz/harness.h"

#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    (void)scratch; /* no file is involved */
    Address *target = ARENA_NEW(arena, Address);
    REQUIRE(address_parse("192.0.2.7:443", target));
    return target;
}

static bool is_one_head(const char *text)
{
    return http_head_length(text, strlen(text)) == strlen(text);
}

static void check_request(Arena *arena, const char *head, size_t length)
{
    ProxyRequest request;
    if (!proxy_request_parse(arena, head, length, &request)) {
        return;
    }
    const Address *target = &request.target;
    REQUIRE(target->port > 0 && target->port <= UINT16_MAX);
    REQUIRE(!strpbrk(target->host, "\r\n /@"));
    REQUIRE(is_one_head(request.forwarded) && request.tunnel == (*request.forwarded == '\0'));
    REQUIRE(!strcasestr(request.forwarded, "\nproxy-authorization"));
    REQUIRE(is_one_head(upstream_request(arena, &(Upstream){0}, target)));
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    const char *bytes = text_string(input);
    const size_t length = http_head_length(bytes, input->length);
    REQUIRE(length <= input->length);
    check_request(arena, bytes, length);
    REQUIRE(upstream_status(bytes) >= 0);

    const Strings environment = STRINGS(arena, str_format(arena, "https_proxy=%s", bytes),
                                        str_format(arena, "no_proxy=%s", bytes));
    Upstream upstream;
    if (upstream_choose(arena, &environment, prepared, &upstream) == UPSTREAM_FOUND) {
        REQUIRE(is_one_head(upstream_request(arena, &upstream, prepared)));
    }
}
