/* The catalogue's form: every bundled entry and its examples, and the owner's additions. */
#include "tests/unit/support/risk_support.h"

#include "engine/base/path.h"
#include "engine/risk/catalogue/catalogue.h"
#include "engine/risk/catalogue/examples.h"

static void every_bundled_entry_is_valid(void **state)
{
    Fixture *fixture = *state;
    const Analyser analyser = risk_analyser(fixture);
    const char *name = NULL;
    assert_null(catalogue_find(analyser.catalogue, "not-there", &name)); /* lists them all */
    assert_true(analyser.catalogue->bundled.exact.count > 0);
    assert_ok(fixture,
              entry_table_check(fixture->arena, &analyser.catalogue->bundled, &fixture->error));
}

static void every_example_holds(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Analyser analyser = risk_analyser(*state);
    const Examples examples = examples_bundled(arena);
    const Strings failures = examples_run(arena, &analyser, &examples);
    for (size_t i = 0; i < failures.count; i++) {
        print_error("%s\n", failures.items[i]);
    }
    assert_true(examples.count > 0);
    assert_int_equal(failures.count, 0);
}

static void write_catalogue(Fixture *fixture, const char *yaml)
{
    fixture_write(
        fixture, path_join(fixture->arena, fixture->host.config_directory, "catalogue.yaml"), yaml);
}

static void the_owner_adds_and_replaces_entries(void **state)
{
    assert_risk(*state, "peek /srv/a", "unknown");
    write_catalogue(*state, "peek|peek2: read\nls: {level: dangerous}\nsudo: data\n");
    assert_risk(*state, "peek2 /srv/a", "safe read:/srv/a stem:peek");
    assert_risk(*state, "ls", "dangerous");
    assert_risk(*state, "sudo id", "dangerous blocked");
}

static void the_owners_examples_are_run(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    write_catalogue(*state, "peek:\n  examples:\n    peek a: safe\n    peek b: caution\n");
    const Analyser analyser = risk_analyser(*state);
    const Examples examples = examples_of_owner(arena, analyser.catalogue);
    const Strings failures = examples_run(arena, &analyser, &examples);
    assert_int_equal(failures.count, 1);
    assert_contains(failures.items[0], "catalogue.yaml:4: 'peek b' gives 'safe");
}

static void a_broken_entry_is_named_with_its_line(void **state)
{
    static const char *const BROKEN[][2] = {
        {"a: read\nb: {levle: safe}\n", "catalogue.yaml:2: unknown key 'levle'"},
        {"a: raed\n", "catalogue.yaml:1: a: unknown word 'raed'"},
        {"a:\n", "the entry is empty"},
        {"a: {level: fine}\n", "level: expected safe"},
        {"a: {flags: {o: write}}\n", "'o' is not a flag"},
        {"a: {switches: -o, flags: {-o: write}}\n", "-o has two meanings"},
        {"a: {cases: {with: -x}}\n", "'-x' is not among the flags"},
        {"a: {cases: {count: many}}\n", "count: expected"},
        {"a: command read\n", "'command' must come last"},
        {"a: read... write...\n", "only one role may repeat"},
        {"a b: read\nb: read\n", "'b' is already described"},
        {"a:\n  subcommands:\n    b: {git: head}\n", "catalogue.yaml:3: git: unknown word"},
        {"- a\n", "expected 'key: value' pairs"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(BROKEN); i++) {
        write_catalogue(fixture, BROKEN[i][0]);
        assert_null(catalogue_open(fixture->arena, &fixture->host, &fixture->error));
        assert_contains(fixture->error.message, BROKEN[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_bundled_entry_is_valid),
        FIXTURE_TEST(every_example_holds),
        FIXTURE_TEST(the_owner_adds_and_replaces_entries),
        FIXTURE_TEST(the_owners_examples_are_run),
        FIXTURE_TEST(a_broken_entry_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
