#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/formats/json.h"
#include "tests/unit/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool allocate_too_much(Arena *arena, void *context, Error *error)
{
    (void)context;
    (void)error;
    return arena_array(arena_child(arena), SIZE_MAX / 2, 4) != NULL;
}

static void running_out_of_memory_is_an_error(void **state)
{
    Fixture *fixture = *state;
    assert_false(arena_guard(fixture->arena, allocate_too_much, NULL, &fixture->error));
    assert_string_equal(fixture->error.message, "out of memory");
}

static void a_long_path_leaves_room_for_the_cause(void **state)
{
    Fixture *fixture = *state;
    errno = ENOSPC;
    error_errno(&fixture->error, "cannot write %5000s", "x");
    assert_true(str_ends_with(fixture->error.message, ": No space left on device"));
}

static void paths_compare_by_component(void **state)
{
    Fixture *fixture = *state;
    assert_true(path_within("/data", "/data"));
    assert_true(path_within("/data", "/data/x"));
    assert_true(path_within("/", "/data"));
    assert_false(path_within("/data", "/data-old"));
    assert_string_equal(path_normalise(fixture->arena, "//a/./b/../../../c/"), "/c");
}

static void globs_match_a_path_or_its_ancestor(void **state)
{
    (void)state;
    assert_true(path_within_glob("/a/*.key", "/a/.x.key"));
    assert_true(path_within_glob("/a/*", "/a/b/c"));
    assert_true(path_within_glob("/a/**/s", "/a/s"));
    assert_true(path_within_glob("/a/**/s/*.k", "/a/s/b/s/c.k"));
    assert_true(path_within_glob("/a/\\[x]", "/a/[x]"));
    assert_false(path_within_glob("/a/*.key", "/a/b/c.key"));
    assert_false(path_within_glob("/a/**/s", "/a/b/ss"));
    assert_false(path_within_glob("/a/b", "/a"));
}

static void resolving_follows_links_before_dots(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    assert_int_equal(symlink(fixture->outside, fixture_path(fixture, "out")), 0);
    assert_int_equal(symlink("out/missing", fixture_path(fixture, "dangling")), 0);
    assert_int_equal(symlink("loop", fixture_path(fixture, "loop")), 0);

    assert_string_equal(path_resolve(arena, fixture_path(fixture, "out/..")), fixture->root);
    assert_string_equal(path_resolve(arena, fixture_path(fixture, "none/../out")),
                        fixture->outside);
    assert_string_equal(path_resolve(arena, fixture_path(fixture, "dangling/x")),
                        path_join(arena, fixture->outside, "missing/x"));
    assert_string_equal(path_resolve(arena, fixture_path(fixture, "loop")),
                        fixture_path(fixture, "loop"));
    assert_string_equal(path_resolve_entry(arena, fixture_path(fixture, "out")),
                        fixture_path(fixture, "out"));
}

static void removing_a_tree_follows_no_link_and_has_no_depth_limit(void **state)
{
    Fixture *fixture = *state;
    const char *kept = fixture_write(fixture, path_join(fixture->arena, fixture->outside, "f"), "");
    fixture_write(fixture, "tree/locked/file", "");
    assert_int_equal(chmod(fixture_path(fixture, "tree/locked"), 0), 0);
    assert_int_equal(symlink(fixture->outside, fixture_path(fixture, "tree/link")), 0);
    AUTO_CLOSE int fd = open(fixture_path(fixture, "tree"), O_RDONLY);
    for (int depth = 0; depth < 3000; depth++) {
        assert_int_equal(mkdirat(fd, "d", PRIVATE_DIRECTORY_MODE), 0);
        const int deeper = openat(fd, "d", O_RDONLY);
        fd_close(&fd);
        fd = deeper;
    }
    assert_ok(fixture, tree_remove(fixture_path(fixture, "tree"), &fixture->error));
    assert_false(file_exists(fixture_path(fixture, "tree")));
    assert_true(file_exists(kept));
}

static void hostile_text_becomes_visible(void **state)
{
    static const char *const CASES[][2] = {
        {"a\x1b[2Jb\r\n", "a\\x1b[2Jb\\r\\n"},
        {"\xe2\x80\xaez\xe2\x80\x8b", "\\u{202e}z\\u{200b}"},
        {"\xc2\x9b \xff \xc0\xaf \xed\xa0\x80", "\\u{009b} \\xff \\xc0\\xaf \\xed\\xa0\\x80"},
        {"caf\xc3\xa9 \xe6\x97\xa5", "caf\xc3\xa9 \xe6\x97\xa5"},
        {"a\\nb a\\.b \\\n", "a\\\\nb a\\.b \\\\\\n"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(escape_visible(fixture->arena, CASES[i][0]), CASES[i][1]);
    }
}

static void an_argv_is_quoted_so_that_a_shell_reads_it_back(void **state)
{
    Fixture *fixture = *state;
    const Strings argv = STRINGS(fixture->arena, "A=b", "", "it's", "$x;", "k=v", "~");
    assert_string_equal(escape_shell_words(fixture->arena, &argv),
                        "'A=b' '' 'it'\\''s' '$x;' k=v '~'");
}

static void json_carries_any_bytes(void **state)
{
    Fixture *fixture = *state;
    const char *bytes = "\xff ok \xc3\xa9 \xf4\x8f\xbf\xbf \xe2\x80";
    json_t *value = json_new_bytes(fixture->arena, bytes, strlen(bytes));
    json_t *read_back = json_loads(json_line(fixture->arena, value), JSON_DECODE_ANY, NULL);
    assert_string_equal(json_as_string(fixture->arena, read_back), bytes);
    json_decref(value);
    json_decref(read_back);
}

static void amounts_take_units(void **state)
{
    (void)state;
    int64_t amount = 0;
    assert_true(quantity_duration_ms("0.3", &amount) && amount == 300);
    assert_true(quantity_duration_ms("5 Min", &amount) && amount == 300000);
    assert_true(quantity_bytes("1.5GiB", 1, &amount) && amount == 1610612736);
    assert_true(quantity_bytes("2", BYTES_PER_MB, &amount) && amount == 2097152);
    static const char *const WRONG[] = {
        "", "-1", "1e3", "inf", "1,5", "5x", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++) {
        assert_false(quantity_duration_ms(WRONG[i], &amount));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(running_out_of_memory_is_an_error),
        FIXTURE_TEST(a_long_path_leaves_room_for_the_cause),
        FIXTURE_TEST(paths_compare_by_component),
        FIXTURE_TEST(globs_match_a_path_or_its_ancestor),
        FIXTURE_TEST(resolving_follows_links_before_dots),
        FIXTURE_TEST(removing_a_tree_follows_no_link_and_has_no_depth_limit),
        FIXTURE_TEST(hostile_text_becomes_visible),
        FIXTURE_TEST(an_argv_is_quoted_so_that_a_shell_reads_it_back),
        FIXTURE_TEST(json_carries_any_bytes),
        FIXTURE_TEST(amounts_take_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
