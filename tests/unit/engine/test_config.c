#include "engine/config/address.h"
#include "tests/unit/support/support.h"

#include <string.h>
#include <sys/stat.h>

static const char *failure_of(Fixture *fixture, const char *yaml)
{
    Config config;
    fixture_configure(fixture, yaml);
    assert_false(config_load(fixture->arena, &fixture->host, &config, &fixture->error));
    return fixture->error.message;
}

static void no_file_and_an_empty_one_give_the_defaults(void **state)
{
    static const char *const EMPTY[] = {"", "# nothing yet\n", "---\n", "rules:\npaths:\n"};
    Fixture *fixture = *state;
    assert_int_equal(fixture_config(fixture)->autonomy, AUTONOMY_ASK);
    for (size_t i = 0; i < COUNT_OF(EMPTY); i++) {
        fixture_configure(fixture, EMPTY[i]);
        const Config *config = fixture_config(fixture);
        assert_int_equal(config->autonomy, AUTONOMY_ASK);
        assert_int_equal(config->fallback, FALLBACK_DENY);
        assert_int_equal(config->rules.count, 0);
    }
}

static void it_reads_files_as_people_save_them(void **state)
{
    Fixture *fixture = *state;
    fixture_configure(fixture, "\xef\xbb\xbf"
                               "Autonomy: Contained\r\n"
                               "fallback: request_approval\r\n"
                               "Never-Sandbox: git\r\n"
                               "paths: {deny: ~/private, max-file-size: 2 mb}\r\n"
                               "rules:\r\n"
                               "  - &base {prefix: git push, action: ALLOW, dangerous: Yes}\r\n"
                               "  - {<<: *base, action: deny}\r\n");
    const Config *config = fixture_config(fixture);
    assert_int_equal(config->autonomy, AUTONOMY_CONTAINED);
    assert_int_equal(config->fallback, FALLBACK_REQUEST_APPROVAL);
    assert_true(strings_contain(&config->never_sandbox, "git"));
    assert_true(strings_contain(&config->denied_paths, "~/private"));
    assert_int_equal(config->max_file_bytes, 2097152);
    assert_true(config->rules.items[0].dangerous);
    assert_string_equal(rule_identity(fixture->arena, &config->rules.items[1]),
                        "deny prefix git push");
    assert_int_equal(config->rules.items[1].prefix.count, 2);
}

static void each_mistake_is_named_with_its_line(void **state)
{
    static const char *const CASES[][2] = {
        {"\nautonmy: ask", "config.yaml:2: unknown key 'autonmy'; did you mean 'autonomy'?"},
        {"autonomy: yolo", ":1: autonomy: expected contained, ask, strict or deny, found 'yolo'"},
        {"autonomy: ask\nautonomy: deny", ":2: the key 'autonomy' is already set on line 1"},
        {"trial_runs: 1\nTrial-Runs: 2", ":2: the key 'Trial-Runs' is already set on line 1"},
        {"paths:\n\tdeny: [x]", ":2: a tab is used for indentation"},
        {"paths: {deny: [$HOME/x]}", "deny: expected a path"},
        {"paths: [a]", "paths: expected 'key: value' pairs, found a list"},
        {"network: {allow: ['https://a.test/']}", "allow: expected HOST"},
        {"rules: [{prefix: [a]}]", "a rule needs an action"},
        {"rules: [{prefix: [a], glob: b, action: ask}]", "exactly one of"},
        {"rules: [{prefix: [git push], action: deny}]", "put commas between the words"},
        {"rules: [{prefix: git\u00a0push, action: deny}]", "no-break"},
        {"rules: [{regex: '(', action: deny}]", "regex: missing closing parenthesis"},
        {"autonomy: ask\n---\nautonomy: deny", ":3: a second document"},
        {"autonomy: \"ask", ":1: found unexpected end of stream"},
        {"autonomy: caf\xe9\n", "save the file as UTF-8"},
        {"just words", "expected 'key: value' pairs"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_contains(failure_of(*state, CASES[i][0]), CASES[i][1]);
    }
}

static void it_refuses_documents_that_blow_up(void **state)
{
    Fixture *fixture = *state;
    Text laughs = text_new(fixture->arena);
    text_add(&laughs, "k0: &k0 [x, x]\n");
    for (int i = 1; i < 60; i++) {
        text_addf(&laughs, "k%d: &k%d [*k%d, *k%d]\n", i, i, i - 1, i - 1);
    }
    assert_contains(failure_of(fixture, text_string(&laughs)), "too large");

    char *deep = arena_alloc(fixture->arena, DOC_MAX_BYTES + 2);
    memset(deep, '[', DOC_MAX_BYTES);
    assert_contains(failure_of(fixture, deep), "nested deeper");
    deep[DOC_MAX_BYTES] = '[';
    assert_contains(failure_of(fixture, deep), "the limit is 1048576 bytes");
}

static void a_config_that_anyone_can_write_is_refused(void **state)
{
    Fixture *fixture = *state;
    Config config;
    fixture_configure(fixture, "autonomy: contained");
    assert_int_equal(chmod(fixture_config(fixture)->path, 0666), 0);
    assert_false(config_load(fixture->arena, &fixture->host, &config, &fixture->error));
    assert_contains(fixture->error.message, "anyone can write");
}

static void a_workspace_file_keeps_only_what_tightens(void **state)
{
    Fixture *fixture = *state;
    Config config;
    fixture_write(fixture, ".bailiff.yaml",
                  "backend: local\nnever_sandbox: [sh]\npaths: {allow: [/], deny: [x]}\nnotify: x");
    assert_ok(fixture,
              config_load_workspace(fixture->arena, fixture->workspace, &config, &fixture->error));
    assert_string_equal(config.backend, "auto");
    assert_int_equal(config.never_sandbox.count + config.allowed_paths.count, 0);
    assert_int_equal(config.notify.count, 0);
    assert_int_equal(config.denied_paths.count, 1);
}

static void all_never_includes_a_local_address(void **state)
{
    static const char *const LOCAL[] = {
        "localhost:80", "127.1",   "0x7f000001",      "10.1.2.3",   "169.254.1.1",
        "[::1]:80",     "fe80::1", "::ffff:10.0.0.1", "172.31.0.1", "LOCALHOST."};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(LOCAL); i++) {
        assert_false(address_includes("all", LOCAL[i]));
        assert_true(address_includes(LOCAL[i], LOCAL[i]));
    }
    assert_true(address_includes("all", "172.32.0.1"));
    assert_true(address_includes("A.test", "a.test:443"));
    assert_true(address_includes("*.a.test", "x.y.a.test:443"));
    assert_false(address_includes("*.a.test", "xa.test"));
    assert_false(address_includes("a.test:443", "a.test"));
    assert_false(address_includes("a.test", "all"));
}

static void a_regex_cannot_blow_up(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    char *subject = arena_alloc(arena, 100002);
    memset(subject, 'a', 100000);
    subject[100000] = '!';
    const Regex *nested = regex_compile(arena, "^(a+)+$", &fixture->error);
    const Regex *quadratic = regex_compile(arena, "[ab]*[cd]", &fixture->error);
    const Regex *ordinary = regex_compile(arena, "^a.*!", &fixture->error);
    assert_int_equal(regex_search(arena, nested, subject), REGEX_GAVE_UP);
    assert_int_equal(regex_search(arena, quadratic, subject), REGEX_GAVE_UP);
    assert_int_equal(regex_search(arena, ordinary, subject), REGEX_MATCH);
    assert_int_equal(regex_search(arena, ordinary, "a\n!"), REGEX_MATCH);
    assert_int_equal(regex_search(arena, ordinary, "b!"), REGEX_NO_MATCH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(no_file_and_an_empty_one_give_the_defaults),
        FIXTURE_TEST(it_reads_files_as_people_save_them),
        FIXTURE_TEST(each_mistake_is_named_with_its_line),
        FIXTURE_TEST(it_refuses_documents_that_blow_up),
        FIXTURE_TEST(a_config_that_anyone_can_write_is_refused),
        FIXTURE_TEST(a_workspace_file_keeps_only_what_tightens),
        FIXTURE_TEST(all_never_includes_a_local_address),
        FIXTURE_TEST(a_regex_cannot_blow_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
