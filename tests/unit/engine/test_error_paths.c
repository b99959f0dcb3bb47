#include "engine/denials/error_paths.h"
#include "tests/unit/support/support.h"

#include <string.h>

static ErrorPaths find(Arena *arena, const char *bytes, size_t length)
{
    Text output = text_new(arena);
    text_add_bytes(&output, bytes, length);
    return error_paths_find(arena, &output);
}

static const struct {
    const char *message;
    const char *path;
    ErrorPathKind kind;
} MESSAGES[] = {
    {"python3: can't open file '/a b': [Errno 2] No such file", "/a b", ERROR_PATH_MISSING},
    {"mkdir: cannot create directory \u2018a\u2019: Read-only file system", "a",
     ERROR_PATH_READ_ONLY},
    {"cat: \"/it's\": Permission denied", "/it's", ERROR_PATH_FORBIDDEN},
    {"sh: 1: cannot create /a/b: Directory nonexistent", "/a/b", ERROR_PATH_MISSING},
    {"dial unix /run/s: connect: no such file or directory", "/run/s", ERROR_PATH_MISSING},
    {"Cannot connect to the daemon at unix:///run/s ", "/run/s", ERROR_PATH_NO_SERVER},
    {"a.c:1:10: fatal error: \x1b[1m../b.h\x1b[m: No such file\r\n", "../b.h", ERROR_PATH_MISSING},
    {"error: reading `/a`\n\nCaused by:\n  Permission denied", "/a", ERROR_PATH_FORBIDDEN},
};

static void a_message_gives_its_path_and_kind(void **state)
{
    const Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(MESSAGES); i++) {
        const char *message = MESSAGES[i].message;
        const ErrorPaths found = find(fixture->arena, message, strlen(message));
        assert_int_equal(found.count, 1);
        assert_string_equal(found.items[0].paths.items[0], MESSAGES[i].path);
        assert_int_equal(found.items[0].kind, MESSAGES[i].kind);
    }
}

static void cut_and_repeated_messages_stay_bounded(void **state)
{
    const Fixture *fixture = *state;
    Text pieces = text_new(fixture->arena);
    for (size_t i = 0; i < COUNT_OF(MESSAGES); i++) {
        const char *message = MESSAGES[i].message;
        for (size_t cut = 0; cut < strlen(message); cut++) {
            assert_true(find(fixture->arena, message, cut).count <= 1);
            assert_true(find(fixture->arena, message + cut, strlen(message) - cut).count <= 1);
            text_addf(&pieces, "%s\n", message + cut);
        }
    }
    assert_in_range(error_paths_find(fixture->arena, &pieces).count, 1, MOST_ERROR_PATHS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_message_gives_its_path_and_kind),
        FIXTURE_TEST(cut_and_repeated_messages_stay_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
