#include "tests/unit/support/support.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/view/git_excludes.h"
#include "engine/sandbox/view/plan.h"

#include <unistd.h>

typedef struct {
    Fixture *fixture;
    Capabilities capabilities;
    RunSpec spec;
    FsView view;
} Plan;

static void grant(Plan *plan, CapKind kind, const char *path)
{
    Arena *arena = plan->fixture->arena;
    capset_add(arena, &plan->capabilities.access, kind,
               path_normalise(arena, fixture_path(plan->fixture, path)));
}

static bool try_plan(Plan *plan)
{
    Fixture *fixture = plan->fixture;
    plan->spec = (RunSpec){.places = fixture_places(fixture), .capabilities = &plan->capabilities};
    return view_plan(fixture->arena, &plan->spec, &plan->view, &fixture->error);
}

static ViewAccess access_to(const Plan *plan, const char *path)
{
    const ViewEntry *entry = view_at(&plan->view, fixture_path(plan->fixture, path));
    return entry && entry->origin == ORIGIN_HOST ? entry->access : VIEW_HIDDEN;
}

static void test_git_opens_only_as_far_as_it_is_named(void **state)
{
    Plan plan = {.fixture = *state};
    fixture_write(plan.fixture, ".git/config", "");
    fixture_write(plan.fixture, ".git/hooks/pre-commit", "");
    grant(&plan, CAP_WRITE, ".");
    assert_ok(plan.fixture, try_plan(&plan));
    assert_int_equal(access_to(&plan, "src"), VIEW_WRITE);
    assert_int_equal(access_to(&plan, ".git/index"), VIEW_READ);
    assert_int_equal(access_to(&plan, "~/notes"), VIEW_HIDDEN);

    grant(&plan, CAP_WRITE, ".git");
    assert_ok(plan.fixture, try_plan(&plan));
    assert_int_equal(access_to(&plan, ".git/index"), VIEW_WRITE);
    assert_int_equal(access_to(&plan, ".git/config"), VIEW_READ);

    grant(&plan, CAP_WRITE, ".git/config");
    assert_ok(plan.fixture, try_plan(&plan));
    assert_int_equal(access_to(&plan, ".git/config"), VIEW_WRITE);
    assert_int_equal(access_to(&plan, ".git/hooks/pre-commit"), VIEW_READ);
}

static void test_entries_are_followed_directly_by_those_below(void **state)
{
    Plan plan = {.fixture = *state};
    fixture_write(plan.fixture, "~/.config/gh/hosts.yml", "");
    fixture_write(plan.fixture, "~/.config-old/.claude", "");
    grant(&plan, CAP_WRITE, "~/.config-old");
    grant(&plan, CAP_WRITE, "~/");
    assert_ok(plan.fixture, try_plan(&plan));
    const ViewEntry *pin = view_at(&plan.view, fixture_path(plan.fixture, "~/.config"));
    assert_int_equal(pin->cause, CAUSE_PIN);
    assert_string_equal(pin[1].path, fixture_path(plan.fixture, "~/.config/gh"));
    assert_int_equal(pin[1].access, VIEW_HIDDEN);
}

static void test_a_sensitive_path_is_closed_where_its_link_leads(void **state)
{
    Plan plan = {.fixture = *state};
    fixture_write(plan.fixture, "keys/id", "");
    assert_int_equal(
        symlink(fixture_path(plan.fixture, "keys"), fixture_path(plan.fixture, "~/.ssh")), 0);
    grant(&plan, CAP_WRITE, ".");
    assert_ok(plan.fixture, try_plan(&plan));
    assert_int_equal(access_to(&plan, "keys/id"), VIEW_HIDDEN);
}

static void test_a_home_inside_the_system_is_not_readable(void **state)
{
    Plan plan = {.fixture = *state};
    Arena *arena = plan.fixture->arena;
    fixture_write(plan.fixture, "~/.pyenv/version", "");
    Places *places = fixture_places(plan.fixture);
    places->system = STRINGS(arena, plan.fixture->root);
    const RunSpec spec = {.places = places, .capabilities = &plan.capabilities};
    assert_ok(plan.fixture, view_plan(arena, &spec, &plan.view, &plan.fixture->error));
    assert_int_equal(access_to(&plan, plan.fixture->outside), VIEW_READ);
    assert_int_equal(access_to(&plan, "~/notes"), VIEW_HIDDEN);
    assert_int_equal(access_to(&plan, "~/.pyenv/version"), VIEW_READ);
}

static void test_own_files_and_moved_paths_are_refused(void **state)
{
    Plan own = {.fixture = *state};
    grant(&own, CAP_READ, own.fixture->host.state_directory);
    assert_false(try_plan(&own));
    assert_contains(own.fixture->error.message, "never open");

    Plan moved = {.fixture = *state};
    assert_int_equal(symlink(moved.fixture->outside, fixture_path(moved.fixture, "~/data")), 0);
    grant(&moved, CAP_READ, "~/data/file");
    assert_false(try_plan(&moved));
    assert_contains(moved.fixture->error.message, "now resolves to");
}

static void test_hidden_files_join_the_owners_excludes(void **state)
{
    Plan plan = {.fixture = *state};
    fixture_write(plan.fixture, "~/.config/git/ignore", "*.swp");
    fixture_write(plan.fixture, ".env.a b*", "");
    fixture_write(plan.fixture, ".git/index", "DIRC and then nonsense");
    grant(&plan, CAP_READ, ".");
    assert_ok(plan.fixture, try_plan(&plan));
    Text excludes = git_excludes_for(plan.fixture->arena, plan.spec.places, &plan.view);
    assert_string_equal(text_string(&excludes), "*.swp\n/.env.a\\ b\\*\n");

    fixture_write(plan.fixture, "~/diary", "private");
    fixture_write(plan.fixture, ".git/config", "[core]\nexcludesFile = ~/diary\n");
    assert_ok(plan.fixture, try_plan(&plan));
    excludes = git_excludes_for(plan.fixture->arena, plan.spec.places, &plan.view);
    assert_string_equal(text_string(&excludes), "\n/.env.a\\ b\\*\n");
}

static const char *expanded(Fixture *fixture, const char *glob)
{
    Strings paths = {0};
    path_glob_expand(fixture->arena, fixture_path(fixture, glob), "/", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        paths.items[i] = path_below(fixture->workspace, paths.items[i]);
    }
    return strings_join(fixture->arena, &paths, " ");
}

static void test_globs_expand_by_component(void **state)
{
    Fixture *fixture = *state;
    fixture_write(fixture, "a.pem", "");
    fixture_write(fixture, "[x]/.b.pem", "");
    fixture_write(fixture, "[x]/y/c.pem/d.pem", "");
    assert_string_equal(expanded(fixture, "*.pem"), "a.pem");
    assert_string_equal(expanded(fixture, "*/*.pem"), "[x]/.b.pem");
    assert_string_equal(expanded(fixture, "\\[x]/y"), "[x]/y");
    assert_string_equal(expanded(fixture, "**/*.pem"), "[x]/.b.pem [x]/y/c.pem a.pem");
}

static void test_a_new_git_config_keeps_only_inert_settings(void **state)
{
    static const char *const HOSTILE[] = {
        "[core]\nbare = false\npager = evil\n",
        "[core]\nbare = false\n[core] pager = evil\n",
        "[core]\nbare = false\n[include]\npath = evil\n",
        "[core]\nbare = false\n[user]\nname = a\\\n[core]\neditor = evil\n",
    };
    Plan plan = {.fixture = *state};
    Fixture *fixture = plan.fixture;
    grant(&plan, CAP_WRITE, ".");
    grant(&plan, CAP_WRITE, ".git");
    assert_ok(fixture, try_plan(&plan));
    for (size_t i = 0; i < COUNT_OF(HOSTILE); i++) {
        const char *path = fixture_write(fixture, ".git/config", HOSTILE[i]);
        Strings notes = {0};
        Text kept = text_new(fixture->arena);
        protect_finish(fixture->arena, &plan.spec, &plan.view.guarded, &notes);
        assert_int_equal(notes.count, 1);
        assert_ok(fixture, file_read(path, DOC_MAX_BYTES, &kept, &fixture->error));
        assert_string_equal(text_string(&kept), "[core]\n\tbare = false\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(test_git_opens_only_as_far_as_it_is_named),
        FIXTURE_TEST(test_entries_are_followed_directly_by_those_below),
        FIXTURE_TEST(test_a_sensitive_path_is_closed_where_its_link_leads),
        FIXTURE_TEST(test_a_home_inside_the_system_is_not_readable),
        FIXTURE_TEST(test_own_files_and_moved_paths_are_refused),
        FIXTURE_TEST(test_hidden_files_join_the_owners_excludes),
        FIXTURE_TEST(test_globs_expand_by_component),
        FIXTURE_TEST(test_a_new_git_config_keeps_only_inert_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
