#include "engine/changes/diff.h"
#include "tests/unit/support/support.h"

#include <stdlib.h>

enum { ROUNDS = 300, MOST_LINES = 60, MANY_LINES = 40000 };

static const char *unified(Arena *arena, const Diff *diff)
{
    static const char *const SIGNS[] = {"", " ", "+", "-", "\\ No newline at end of file"};
    Text text = text_new(arena);
    for (size_t i = 0; i < diff->lines.count; i++) {
        const DiffLine *line = &diff->lines.items[i];
        text_addf(&text, "%s%.*s\n", SIGNS[line->kind], (int)line->length, line->bytes);
    }
    return text_string(&text);
}

static Diff diff_of(Arena *arena, const char *before, const char *after)
{
    Text texts[] = {text_new(arena), text_new(arena)};
    text_add(&texts[0], before);
    text_add(&texts[1], after);
    return diff_texts(arena, &texts[0], &texts[1]);
}

static void hunks_have_three_lines_of_context(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Diff diff = diff_of(arena, "a\n1\n2\n3\n4\n5\n6\n7\nz", "1\n2\n3\n4\n5\n6\n7\nz\n");
    assert_string_equal(unified(arena, &diff),
                        "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n"
                        "@@ -6,4 +5,4 @@\n 5\n 6\n 7\n-z\n\\ No newline at end of file\n+z\n");
    assert_int_equal(diff_of(arena, "same\n", "same\n").lines.count, 0);
}

static Strings random_lines(Arena *arena, unsigned *seed, int count, const Strings *like)
{
    static const char *const LINES[] = {"a\n", "b\n", "a\r\n", "\n", "-- x\n", "@@\n", "\xff\n"};
    Strings lines = {0};
    for (size_t i = 0; i < (size_t)count; i++) {
        const bool copied = like && i < like->count && rand_r(seed) % 8;
        const char *fresh = LINES[(size_t)rand_r(seed) % COUNT_OF(LINES)];
        strings_push(arena, &lines, copied ? like->items[i] : fresh);
    }
    if (rand_r(seed) % 4 == 0 && !like) {
        strings_push(arena, &lines, "unended");
    }
    return lines;
}

static int64_t longest_common(const Strings *left, const Strings *right)
{
    int64_t table[MOST_LINES + 2][MOST_LINES + 2] = {{0}};
    for (size_t x = 0; x < left->count; x++) {
        for (size_t y = 0; y < right->count; y++) {
            const int64_t best =
                table[x][y + 1] > table[x + 1][y] ? table[x][y + 1] : table[x + 1][y];
            table[x + 1][y + 1] =
                str_equal(left->items[x], right->items[y]) ? table[x][y] + 1 : best;
        }
    }
    return table[left->count][right->count];
}

/* Leaves the old text in got/, the new in wanted/, and the diff in `patch`. */
static Diff add_case(Fixture *fixture, int number, const Strings *old, const Strings *new,
                     Text *patch)
{
    Arena *arena = fixture->arena;
    const char *before = strings_join(arena, old, "");
    const char *after = strings_join(arena, new, "");
    const Diff diff = diff_of(arena, before, after);
    fixture_write(fixture, str_format(arena, "~/got/%d", number), before);
    fixture_write(fixture, str_format(arena, "~/wanted/%d", number), after);
    if (diff.lines.count) {
        text_addf(patch, "--- a/%d\n+++ b/%d\n%s", number, number, unified(arena, &diff));
    }
    return diff;
}

static void check_git_applies(Fixture *fixture, const Text *patch)
{
    fixture_write(fixture, "~/patch", text_string(patch));
    const char *line = str_format(fixture->arena,
                                  "cd %s/got && export GIT_CEILING_DIRECTORIES=%s HOME=%s && "
                                  "git apply --whitespace=nowarn ../patch && diff -rq . ../wanted",
                                  fixture->home, fixture->home, fixture->home);
    assert_int_equal(system(line), 0); /* NOLINT(cert-env33-c): a fixed line */
}

static void random_diffs_are_shortest_and_apply(void **state)
{
    Fixture *fixture = *state;
    Text patch = text_new(fixture->arena);
    unsigned seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const Strings old = random_lines(fixture->arena, &seed, rand_r(&seed) % MOST_LINES, NULL);
        const int count = rand_r(&seed) % MOST_LINES;
        const bool similar = round % 2 && (size_t)count < old.count;
        const Strings new = random_lines(fixture->arena, &seed, count, similar ? &old : NULL);
        const Diff diff = add_case(fixture, round, &old, &new, &patch);
        assert_int_equal(diff.added, (int64_t) new.count - longest_common(&old, &new));
        assert_int_equal(diff.removed, (int64_t)old.count - longest_common(&old, &new));
    }
    check_git_applies(fixture, &patch);
}

static void a_diff_beyond_the_budget_still_applies(void **state)
{
    Fixture *fixture = *state;
    Text patch = text_new(fixture->arena);
    unsigned seed = 2;
    const Strings old = random_lines(fixture->arena, &seed, MANY_LINES, NULL);
    const Strings new = random_lines(fixture->arena, &seed, MANY_LINES, NULL);
    assert_true(add_case(fixture, 0, &old, &new, &patch).added > MANY_LINES * 9 / 10);
    check_git_applies(fixture, &patch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(hunks_have_three_lines_of_context),
        FIXTURE_TEST(random_diffs_are_shortest_and_apply),
        FIXTURE_TEST(a_diff_beyond_the_budget_still_applies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
