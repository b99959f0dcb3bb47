#include "backends/windows/command_line.h"
#include "tests/unit/support/support.h"

#include <string.h>

static const Host HOST = {.cwd = "/mnt/c/project", .home = "/home/owner"};

static void quotes_as_the_runtime_reads(void **state)
{
    static const char *const CASES[][2] = {
        {"plain", "plain"},         {"", "\"\""},
        {"a b", "\"a b\""},         {"a\tb\n", "\"a\tb\n\""},
        {"a\"b", "\"a\\\"b\""},     {"a\\b\\", "a\\b\\"},
        {"a b\\", "\"a b\\\\\""},   {"a\\\\\"b", "\"a\\\\\\\\\\\"b\""},
        {"a\\ b", "\"a\\ b\""},     {"*.c", "\"*.c\""},
        {"%PATH%&é😀", "%PATH%&é😀"},
    };
    Arena *arena = arena_new();
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Strings words = STRINGS(arena, "my dir/x", CASES[i][0]);
        assert_string_equal(windows_command_line(arena, &words, &(Error){0}),
                            str_format(arena, "\"my dir\\x\" %s", CASES[i][1]));
    }
    arena_free(arena);
}

static void refuses_what_would_change(void **state)
{
    static const char *const CASES[][3] = {
        {"build.BAT", "x", "batch file"},    {"./npm.cmd", "x", "batch file"},
        {"cmd", "a&b", "reinterpret"},       {"C:\\Windows\\CMD.EXE", "%X%", "reinterpret"},
        {"cmd.exe", "a\nb", "reinterpret"},  {"cmd.exe", "a\"", "reinterpret"},
        {"a\"b", "x", "cannot be the name"}, {"", "x", "cannot be the name"},
        {"x", "\xff", "not UTF-8"},
    };
    Arena *arena = arena_new();
    (void)state;
    Error error;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Strings words = STRINGS(arena, CASES[i][0], CASES[i][1]);
        assert_null(windows_command_line(arena, &words, &error));
        assert_non_null(strstr(error.message, CASES[i][2]));
    }
    const Strings longest = STRINGS(arena, "x", str_format(arena, "%032762d", 0));
    assert_non_null(windows_command_line(arena, &longest, &error));
    const Strings too_long = STRINGS(arena, "x", str_format(arena, "%032761d😀", 0));
    assert_null(windows_command_line(arena, &too_long, &error));
    arena_free(arena);
}

static void takes_only_one_literal_command(void **state)
{
    static const char *const REFUSED[] = {
        "",         "a | b", "a; b",   "a && b", "a &",    "a > f",
        "X=1 a",    "a $X",  "a $(b)", "a *.c",  "! a",    "(a)",
        "time a",   "a 'b",  "{ a; }", "a\nb",   "a <<<x", "for i in 1; do a; done",
        "a \"$1\"", "a $$",
    };
    Arena *arena = arena_new();
    (void)state;
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        if (windows_words(arena, &HOST, REFUSED[i], &(Strings){0}, &(Error){0})) {
            fail_msg("accepted %s", REFUSED[i]);
        }
    }
    Strings words = {0};
    assert_true(
        windows_words(arena, &HOST, " x.exe 'a b' \"*\" c\\&d '' {1,2}\n", &words, &(Error){0}));
    assert_string_equal(strings_join(arena, &words, "|"), "x.exe|a b|*|c&d||1|2");
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_as_the_runtime_reads),
        cmocka_unit_test(refuses_what_would_change),
        cmocka_unit_test(takes_only_one_literal_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
