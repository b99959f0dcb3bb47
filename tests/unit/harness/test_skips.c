#include "tests/unit/support/support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void skips(void **state)
{
    (void)state;
    skip();
}

/* The exit status of a silent test program that skips its one test. */
static int status_with_ci(const char *value)
{
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        const struct CMUnitTest tests[] = {cmocka_unit_test(skips)};
        if (setenv("CI", value, 1) != 0 || close(STDOUT_FILENO) != 0 || close(STDERR_FILENO) != 0) {
            abort();
        }
        _exit(cmocka_run_group_tests(tests, NULL, NULL));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void a_skip_fails_ci_alone(void **state)
{
    (void)state;
    assert_int_equal(status_with_ci(""), 0);
    assert_int_equal(status_with_ci("true"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_skip_fails_ci_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
