/* The names that the sandbox's resolver makes up addresses for. */
#include "backends/common/gateway/child/dns_wire.h"
#include "backends/linux/net/dns_names.h"
#include "tests/unit/support/support.h"

#include <string.h>

static const char *meant(Names *names, const char *asked)
{
    const Endpoint endpoint = endpoint_v4(names_address(names, asked), 1);
    return names_at(names, &endpoint);
}

static void a_search_domain_is_taken_off_again(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Strings granted = STRINGS(arena, "db", "a.b.corp.test");
    Names usual = names_new(arena, &granted, "# ours\nsearch other.test\tcorp.test.\n", "");
    assert_string_equal(meant(&usual, "db.corp.test"), "db");
    assert_string_equal(meant(&usual, "wiki.corp.test"), "wiki.corp.test");
    assert_string_equal(meant(&usual, "x.y.corp.test"), "x.y.corp.test");
    assert_string_equal(meant(&usual, "corp.test"), "corp.test");

    Names eager = names_new(arena, &granted, "domain corp.test\noptions edns0 ndots:5\n", "");
    assert_string_equal(meant(&eager, "api.example.test.corp.test"), "api.example.test");
    assert_string_equal(meant(&eager, "a.b.corp.test"), "a.b.corp.test");
    assert_string_equal(meant(&eager, "192.0.2.1.corp.test"), "192.0.2.1.corp.test");
}

static void an_address_in_the_hosts_file_has_only_a_granted_name(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Strings granted = STRINGS(arena, "db", "old");
    const Names names =
        names_new(arena, &granted, "", "192.0.2.10\tdb.test DB\n192.0.2.1 other # old\n");
    Endpoint endpoint;
    assert_true(endpoint_parse("192.0.2.10", 1, &endpoint));
    assert_string_equal(names_at(&names, &endpoint), "db");
    assert_true(endpoint_parse("192.0.2.1", 1, &endpoint));
    assert_null(names_at(&names, &endpoint));
}

static void an_address_is_no_name(void **state)
{
    (void)state;
    assert_true(names_is_host("1password.test"));
    assert_false(names_is_host("127.1"));
    assert_false(names_is_host("0x7f000001"));
    assert_false(names_is_host("1.2.0.192.in-addr.arpa"));
}

/* A query for an address, whose labels are runs of `filling` with these lengths, up to a 0. */
static DnsCode code_of(const uint8_t *lengths, char filling)
{
    uint8_t message[DNS_MESSAGE_SIZE] = {[5] = 1};
    size_t at = 12;
    for (; *lengths != 0; at += 1U + *lengths++) {
        message[at] = *lengths;
        memset(message + at + 1, filling, *lengths);
    }
    message[at + 2] = 1;
    message[at + 4] = 1;
    DnsQuery query;
    assert_true(dns_parse(message, at + 4, &query));
    assert_int_equal(query.code, DNS_MALFORMED);
    assert_true(dns_parse(message, at + 5, &query));
    return query.code;
}

static void only_a_plain_name_of_a_legal_length_exists(void **state)
{
    (void)state;
    assert_int_equal(code_of((uint8_t[]){63, 63, 63, 61, 0}, 'A'), DNS_OK);
    assert_int_equal(code_of((uint8_t[]){63, 63, 63, 62, 0}, 'a'), DNS_MALFORMED);
    assert_int_equal(code_of((uint8_t[]){64, 0}, 'a'), DNS_MALFORMED);
    assert_int_equal(code_of((uint8_t[]){0}, 'a'), DNS_NO_SUCH_NAME);
    for (const char *hostile = ".*:\033 \xc3"; *hostile != '\0'; hostile++) {
        assert_int_equal(code_of((uint8_t[]){1, 0}, *hostile), DNS_NO_SUCH_NAME);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_search_domain_is_taken_off_again),
        FIXTURE_TEST(an_address_in_the_hosts_file_has_only_a_granted_name),
        cmocka_unit_test(an_address_is_no_name),
        cmocka_unit_test(only_a_plain_name_of_a_legal_length_exists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
