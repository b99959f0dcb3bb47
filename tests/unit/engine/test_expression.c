#include "engine/base/file.h"
#include "engine/expression/child.h"
#include "engine/expression/expression.h"
#include "tests/unit/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void results_are_json(void **state)
{
    static const char *const CASES[][2] = {
        {"6 * 7", "42"},
        {"0.1", "0.1"},
        {"1e20", "100000000000000000000"},
        {"{a: [1, undefined]} // note", "{\"a\":[1,null]}"},
        {"var x = 2; x + 1", "3"},
        {"undefined", "null"},
        {"NaN", "null"},
        {"function () {}", "null"},
        {"'\\x1b\\x7f\\0'", "\"\\u001b\\u007F\\u0000\""},
        {"'\\ud800x\\udc00'", "\"\\uFFFDx\\uFFFD\""},
        {"[1, 2].includes(2)", "true"},
        {"new Date(86400000 * 400).getFullYear()", "1971"},
        {"['Duktape', 'Buffer', 'require', 'print'].filter(function (n) { return n in this })",
         "[]"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *text =
            expression_evaluate_text(fixture->arena, CASES[i][0], NULL, &fixture->error);
        assert_ok(fixture, text != NULL);
        assert_string_equal(text, CASES[i][1]);
    }
}

static void text_survives_both_ways(void **state)
{
    Fixture *fixture = *state;
    json_auto_t *context = json_new_object(fixture->arena);
    json_put_string(fixture->arena, context, "word", "é😀");
    json_put_string(fixture->arena, context, "raw", "\xff");
    json_auto_t *value = expression_evaluate(fixture->arena, "word === 'é😀' && word + raw + '𝒳'",
                                             context, &fixture->error);
    assert_ok(fixture, value != NULL);
    assert_string_equal(json_as_string(fixture->arena, value), "é😀\xff𝒳");
}

static void failures_name_their_cause(void **state)
{
    static const char *const CASES[][2] = {
        {"1 +", "SyntaxError"},
        {"missing", "ReferenceError"},
        {"throw new Error('né')", "Error: né"},
        {"var a = []; a[0] = a; a", "cyclic"},
        {"(function f() { return 1 + f() })()", "RangeError"},
        {"new ArrayBuffer(40 * 1024 * 1024).byteLength", "memory limit"},
        {"'x'.repeat(1100000)", "result is over"},
        {"/^(a+)+$/.test('a'.repeat(50) + 'b')", "time limit"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_null(expression_evaluate(fixture->arena, CASES[i][0], NULL, &fixture->error));
        assert_contains(fixture->error.message, CASES[i][1]);
    }
}

static void a_loop_ends_by_itself_whatever_is_ignored(void **state)
{
    Fixture *fixture = *state;
    assert_true(signal(SIGCHLD, SIG_IGN) != SIG_ERR && signal(SIGALRM, SIG_IGN) != SIG_ERR);
    json_auto_t *value = expression_evaluate(fixture->arena, "1 + 1", NULL, &fixture->error);
    assert_int_equal(json_integer_value(value), 2);
    assert_null(expression_evaluate(fixture->arena, "for (;;) {}", NULL, &fixture->error));
    assert_contains(fixture->error.message, "time limit");
    assert_true(signal(SIGCHLD, SIG_DFL) != SIG_ERR && signal(SIGALRM, SIG_DFL) != SIG_ERR);
}

/* One bit for each thing that the process could do. */
static int probe(const char *path, int fd)
{
    static const struct itimerval NEVER;
    const bool could[] = {
        open(path, O_RDONLY | O_CLOEXEC) >= 0,
        write(fd, "x", 1) == 1,
        socket(AF_INET, SOCK_STREAM, 0) >= 0,
        kill(getpid(), 0) == 0,
        setitimer(ITIMER_REAL, &NEVER, NULL) == 0,
        mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED,
        mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0) != MAP_FAILED,
    };
    int bits = 0;
    for (size_t i = 0; i < COUNT_OF(could); i++) {
        bits |= could[i] << i;
    }
    return bits;
}

static int probe_in_child(Fixture *fixture, bool confined)
{
    const char *path = fixture_write(fixture, "file", "content");
    Reply *reply = ARENA_NEW(fixture->arena, Reply);
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CLOEXEC);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
        _exit(!confined || expression_confine(parent, reply) ? probe(path, fd) : UINT8_MAX);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void the_child_can_do_nothing_else(void **state)
{
    assert_int_equal(probe_in_child(*state, false), 0x7f);
    assert_int_equal(probe_in_child(*state, true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(results_are_json),
        FIXTURE_TEST(text_survives_both_ways),
        FIXTURE_TEST(failures_name_their_cause),
        FIXTURE_TEST(a_loop_ends_by_itself_whatever_is_ignored),
        FIXTURE_TEST(the_child_can_do_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
