/* The address rule, the owner's proxy settings, and requests to the filtering proxy. */
#include "tests/unit/support/support.h"

#include "backends/common/gateway/child/proxy_request.h"
#include "backends/common/gateway/lookup.h"
#include "backends/common/gateway/upstream.h"

#include <string.h>

enum { PORT = 443 };

static Ip ip(const char *text)
{
    Ip parsed;
    assert_true(ip_parse(text, &parsed));
    return parsed;
}

static bool permitted(Arena *arena, const char *address, const char *grant)
{
    Ips own = {0};
    VECTOR_PUSH(arena, &own, ip("203.0.113.9"));
    VECTOR_PUSH(arena, &own, ip("2001:db8::9"));
    const Ip target = ip(address);
    const Strings granted = STRINGS(arena, "all", "a.test", "*.1", grant);
    return ip_is_permitted(&target, PORT, &own, &granted);
}

static void local_addresses_need_a_grant_of_their_own(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Strings local = strings_split(
        arena,
        "0.0.0.0 127.0.0.1 127.9.9.9 127.1 0x7f000001 10.0.0.1 172.16.0.1 172.31.255.255 "
        "192.168.1.1 169.254.0.1 100.64.0.1 100.127.255.255 198.18.0.1 224.0.0.1 255.255.255.255 "
        ":: ::1 fe80::1 fc00::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 "
        "64:ff9b::127.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1 203.0.113.9 ::ffff:203.0.113.9 "
        "64:ff9b::203.0.113.9 2002:cb00:7109::1 2001:db8::9",
        ' ');
    for (size_t i = 0; i < local.count; i++) {
        const char *address = local.items[i];
        const char *other_port = connection_destination(arena, address, 1);
        if (permitted(arena, address, other_port) || !permitted(arena, address, address)) {
            fail_msg("%s", address);
        }
    }
    assert_true(permitted(arena, "::1", "localhost:443"));
    assert_false(permitted(arena, "127.0.0.2", "localhost:443"));
}

static void public_addresses_need_none(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Strings public =
        STRINGS(arena, "203.0.113.8", "172.15.255.255", "172.32.0.0", "100.63.255.255",
                "100.128.0.0", "2001:db8::8", "64:ff9b::203.0.113.8", "2002:cb00:7108::1");
    for (size_t i = 0; i < public.count; i++) {
        assert_true(permitted(arena, public.items[i], NULL));
    }
}

static void only_an_address_includes_an_address(void **state)
{
    (void)state;
    assert_false(address_includes("*.0.1", "127.0.0.1:80"));
    assert_false(address_includes("all", "[2002:7f00:1::]:80"));
    assert_true(address_includes("localhost:80", "127.0.0.1:80"));
    assert_true(address_includes("[2001:db8:0::1]", "[2001:db8::1]:80"));
}

static void the_own_addresses_include_loopback(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    Ips own = {0};
    Strings written = {0};
    assert_true(lookup_own_addresses(arena, &own));
    for (size_t i = 0; i < own.count; i++) {
        strings_push(arena, &written, ip_format(arena, &own.items[i]));
    }
    assert_true(strings_contain(&written, "127.0.0.1"));
}

static void the_owners_settings_choose_the_proxy(void **state)
{
    static const struct {
        const char *setting;
        const char *target;
        UpstreamChoice choice;
    } CASES[] = {
        {"no_proxy=", "a.test:443", UPSTREAM_FOUND},
        {"no_proxy=", "a.test:80", UPSTREAM_NONE},
        {"HTTP_PROXY=proxy.test:3128", "a.test:80", UPSTREAM_FOUND},
        {"https_proxy=socks5://proxy.test:1080", "a.test:443", UPSTREAM_UNUSABLE},
        {"NO_PROXY=*", "a.test:443", UPSTREAM_NONE},
        {"no_proxy=x.test, .A.test", "www.a.test:443", UPSTREAM_NONE},
        {"no_proxy=a.test", "aa.test:443", UPSTREAM_FOUND},
        {"no_proxy=a.test:22", "a.test:443", UPSTREAM_FOUND},
        {"no_proxy=a.test:22", "a.test:22", UPSTREAM_NONE},
        {"no_proxy=203.0.113.0/25", "203.0.113.127:443", UPSTREAM_NONE},
        {"no_proxy=203.0.113.0/25", "203.0.113.128:443", UPSTREAM_FOUND},
    };
    Arena *arena = ((Fixture *)*state)->arena;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Strings environment =
            STRINGS(arena, "HTTPS_PROXY=http://proxy.test:3128", CASES[i].setting);
        Address target;
        Upstream upstream;
        assert_true(address_parse(CASES[i].target, &target));
        if (upstream_choose(arena, &environment, &target, &upstream) != CASES[i].choice) {
            fail_msg("%s for %s", CASES[i].setting, CASES[i].target);
        }
    }
}

static void the_url_and_not_the_host_header_is_the_target(void **state)
{
    static const char HEAD[] = "GET http://b.test@A.test?q HTTP/1.1\nHost: b.test\nX: y\n\n";
    static const char *const BAD[] = {"GET / HTTP/1.1\r\n\r\n",
                                      "GET https://a.test/ HTTP/1.1\r\n\r\n",
                                      "CONNECT a.test:65536 HTTP/1.1\r\n\r\n",
                                      "GET http://a.test/ HTTP/1.1\r\nX: y\rHost: b\r\n\r\n"};
    Arena *arena = ((Fixture *)*state)->arena;
    ProxyRequest request;
    assert_true(proxy_request_parse(arena, HEAD, strlen(HEAD), &request));
    assert_string_equal(request.target.host, "a.test");
    assert_string_equal(request.forwarded,
                        "GET /?q HTTP/1.1\r\nHost: A.test\r\nX: y\r\nConnection: close\r\n\r\n");
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        assert_false(proxy_request_parse(arena, BAD[i], strlen(BAD[i]), &request));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(local_addresses_need_a_grant_of_their_own),
        FIXTURE_TEST(public_addresses_need_none),
        cmocka_unit_test(only_an_address_includes_an_address),
        FIXTURE_TEST(the_own_addresses_include_loopback),
        FIXTURE_TEST(the_owners_settings_choose_the_proxy),
        FIXTURE_TEST(the_url_and_not_the_host_header_is_the_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
