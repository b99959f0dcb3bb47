#include "engine/foreign/packages.h"
#include "tests/unit/support/support.h"

static const char *copy_of(Fixture *fixture, PackageTool tool, const char *path, const char *text)
{
    fixture_write(fixture, path, text);
    const Packages packages = packages_read(fixture->arena, fixture_places(fixture), tool);
    assert_int_equal(packages.copies.count, 1);
    return packages.copies.items[0].content;
}

static void addresses_lose_their_credentials(void **state)
{
    static const char *const CASES[][2] = {
        {"https://me:pw@a.test:8443/x", "https://a.test:8443/x"},
        {"https://token@a.test/@scope/", "https://a.test/@scope/"},
        {"https://me@b.test:p/w@a.test/", "https://a.test/"},
        {"https://me:p@ss/@a.test/", "https://a.test/"},
        {"https://a.test/x?token=pw", "https://a.test/x"},
        {"https://me:pw@[::1]:80/", "https://[::1]:80/"},
        {"https://a.test/x7Kq2mWz9RbT4vLp/our/npm/", "https://a.test/withheld/our/npm/"},
        {"https://a.test/1Ab-QzRtkXwPLmnBvGhsY/our", "https://a.test/withheld/our"},
        {"https://a.test/0f3a9c1be47d20586f3a9c1be47d2058", "https://a.test/withheld"},
        {"https://a.test/auth/0f3a9c1b-e47d-2058-6f3a-9c1be47d2058/",
         "https://a.test/auth/withheld/"},
        {"https://a.test/0f3a9c1b-e47d-2058-6f3a-9c1be47d2058/",
         "https://a.test/0f3a9c1b-e47d-2058-6f3a-9c1be47d2058/"},
        {"https://a.test/AcmeDevNpmFeedV2/py311-cu118-x86_64/",
         "https://a.test/AcmeDevNpmFeedV2/py311-cu118-x86_64/"},
        {"https://me:p#w@a.test/", "unreadable-address:"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(copy_of(fixture, TOOL_NPM, "~/.npmrc",
                                    str_format(fixture->arena, "registry=%s", CASES[i][0])),
                            str_format(fixture->arena, "registry=%s\n", CASES[i][1]));
    }
}

static void a_file_from_windows_is_read(void **state)
{
    assert_string_equal(copy_of(*state, TOOL_PIP, "~/.pip/pip.conf",
                                "\xef\xbb\xbf[global]\r\n; note\r\nIndex_URL: http://a.test\r\n"
                                "proxy=x\r\n\tmore\r\n"),
                        "[global]\nindex-url=http://a.test\n");
}

static void toml_keeps_its_types_and_tables(void **state)
{
    assert_string_equal(
        copy_of(*state, TOOL_UV, "~/.config/uv/uv.toml",
                "note = '''\nindex-url = \"x\"'''\n"
                "index = [{url = 'http://u:p@a.test', default = true}]\n"
                "extra-index-url = [ # two\n \"http://b.test\",\n 'http://c.test']"),
        "\"extra-index-url\" = [\"http://b.test\", \"http://c.test\"]\n"
        "[[\"index\"]]\n\"url\" = \"http://a.test\"\n\"default\" = true\n");
}

static void a_toml_value_cannot_become_a_setting(void **state)
{
    static const char *const CASES[][2] = {
        {"offline = ['''1]\ncache-dir = [2''', 3]",
         "\"offline\" = [\"1]\\u000acache-dir = [2\", \"3\"]\n"},
        {"offline = [1, 'a']", "\"offline\" = [\"1\", \"a\"]\n"},
        {"index-url = me@'''a", "\"index-url\" = \"'''a\"\n"},
        {"exclude-newer = 2024-01-02T03:04:05Z", "\"exclude-newer\" = 2024-01-02T03:04:05Z\n"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(copy_of(*state, TOOL_UV, "~/.config/uv/uv.toml", CASES[i][0]),
                            CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(addresses_lose_their_credentials),
        FIXTURE_TEST(a_file_from_windows_is_read),
        FIXTURE_TEST(toml_keeps_its_types_and_tables),
        FIXTURE_TEST(a_toml_value_cannot_become_a_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
