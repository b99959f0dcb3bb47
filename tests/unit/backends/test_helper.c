#include "backends/common/process/helper.h"

#include "tests/unit/support/support.h"

/* The test's own program stands for a stranger's file beside the host application. */
static void only_bailiff_itself_looks_beside_its_program(void **state)
{
    (void)state;
    Arena *arena = arena_new();
    assert_non_null(arena);
    assert_non_null(helper_find(arena, &(Host){0}, "test_helper"));
    assert_null(helper_find(arena, &(Host){.embedded = true}, "test_helper"));
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_bailiff_itself_looks_beside_its_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
