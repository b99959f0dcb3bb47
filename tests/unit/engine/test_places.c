#include "engine/base/path.h"
#include "engine/caps/variables.h"
#include "engine/workspace/git_config.h"
#include "tests/unit/support/support.h"

#include <unistd.h>

typedef struct {
    const char *path;
    Place reading;
    Place writing;
} Case;

static void check_cases(Fixture *fixture, const Case *cases, size_t count)
{
    const Places *places = fixture_places(fixture);
    for (const Case *row = cases; row < cases + count; row++) {
        const char *path = path_resolve(fixture->arena, fixture_path(fixture, row->path));
        const Place reading = places_classify(places, path, false);
        const Place writing = places_classify(places, path, true);
        if (reading != row->reading || writing != row->writing) {
            fail_msg("%s: read as %d, written as %d", row->path, reading, writing);
        }
    }
}

static void each_kind_of_path_has_its_place(void **state)
{
    static const Case CASES[] = {
        {"src/a.c", PLACE_WORKSPACE, PLACE_WORKSPACE},
        {"../project-old/a", PLACE_OUTSIDE, PLACE_OUTSIDE},
        {"/usr/include/stdio.h", PLACE_AMBIENT, PLACE_OUTSIDE},
        {"~/.pyenv/versions", PLACE_AMBIENT, PLACE_OUTSIDE},
        {"/dev/null", PLACE_AMBIENT, PLACE_AMBIENT},
        {"/dev/stderr", PLACE_AMBIENT, PLACE_AMBIENT},
        {"/tmp/no-such-name-on-the-host/x", PLACE_PRIVATE, PLACE_PRIVATE},
        {"~/.cache/pip", PLACE_PRIVATE, PLACE_PRIVATE},
        {".git/index", PLACE_WORKSPACE, PLACE_GIT},
        {".git/hooks/pre-commit", PLACE_WORKSPACE, PLACE_PROTECTED},
        {".git/commondir", PLACE_WORKSPACE, PLACE_PROTECTED},
        {".git/modules/lib/a/config", PLACE_WORKSPACE, PLACE_PROTECTED},
        {".git/modules/a/refs/heads/config", PLACE_WORKSPACE, PLACE_GIT},
        {".git/refs/heads/hooks", PLACE_WORKSPACE, PLACE_GIT},
        {".git/worktrees/w/config.worktree", PLACE_WORKSPACE, PLACE_PROTECTED},
        {"vendor/x/.git/config", PLACE_WORKSPACE, PLACE_PROTECTED},
        {"sub/.claude/settings.json", PLACE_WORKSPACE, PLACE_PROTECTED},
        {".bailiff.yaml", PLACE_WORKSPACE, PLACE_PROTECTED},
        {"api/.env.local", PLACE_SENSITIVE, PLACE_SENSITIVE},
        {".env.example", PLACE_WORKSPACE, PLACE_WORKSPACE},
        {"~/.ssh/id_ed25519", PLACE_SENSITIVE, PLACE_SENSITIVE},
        {"~/.ssh-notes", PLACE_OUTSIDE, PLACE_OUTSIDE},
        {"/etc/passwd", PLACE_SENSITIVE, PLACE_SENSITIVE},
        {"~/.bashrc", PLACE_OUTSIDE, PLACE_SENSITIVE},
        {"~/../bailiff/bailiff.db", PLACE_OWN, PLACE_OWN},
        {"~/.config/bailiff/config.yaml", PLACE_OWN, PLACE_OWN},
    };
    check_cases(*state, CASES, COUNT_OF(CASES));
}

/* An expression that does not compile would make every file of its kind a secret. */
static void secret_files_are_told_by_their_content(void **state)
{
    static const char *const FILES[][3] = {
        {"a.pem", "-----BEGIN EC PRIVATE KEY-----\n", "-----BEGIN PUBLIC KEY-----\n"},
        {"a.key", "0123456789abcdef0123456789abcdef\n", "a slide"},
        {"a.json", "{\"type\": \"authorized_user\"}", "{\"private_key\": \"Your key\"}"},
        {"auth.json", "{\"password\": \"made-up\"}", "{\"title\": \"Sign in\"}"},
        {".npmrc", "_auth = made-up\r\n", "_auth=\"${AUTH}\"\nalways-auth=true\n"},
        {".netrc", "machine a\n  password made-up\n", "machine a login me\n"},
        {".terraformrc", "token = \"made-up\"\n", "disable_checkpoint = true\n"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        fixture_write(fixture, FILES[i][0], FILES[i][1]);
        check_cases(fixture, &(Case){FILES[i][0], PLACE_SENSITIVE, PLACE_SENSITIVE}, 1);
        fixture_write(fixture, FILES[i][0], FILES[i][2]);
        check_cases(fixture, &(Case){FILES[i][0], PLACE_WORKSPACE, PLACE_WORKSPACE}, 1);
    }
}

static void links_and_settings_move_places(void **state)
{
    static const Case CASES[] = {
        {"~/dotfiles/ssh/key", PLACE_SENSITIVE, PLACE_SENSITIVE},
        {"innocent/key", PLACE_SENSITIVE, PLACE_SENSITIVE},
        {"~/notes", PLACE_OUTSIDE, PLACE_OUTSIDE},
        {".husky/pre-push", PLACE_WORKSPACE, PLACE_PROTECTED},
        {"~/data/a.csv", PLACE_AMBIENT, PLACE_OUTSIDE},
        {"~/data/deep/a.key", PLACE_DENIED, PLACE_DENIED},
        {".env/bin/python", PLACE_WORKSPACE, PLACE_WORKSPACE},
        {".env", PLACE_WORKSPACE, PLACE_WORKSPACE},
    };
    Fixture *fixture = *state;
    assert_int_equal(symlink("dotfiles/ssh", fixture_path(fixture, "~/.ssh")), 0);
    assert_int_equal(symlink("../.ssh", fixture_path(fixture, "innocent")), 0);
    assert_int_equal(symlink(".", fixture_path(fixture, "~/.nvm")), 0);
    fixture_write(fixture, ".env/bin/python", "");
    fixture_write(fixture, ".git/config", "[Core]\n\thooksPath = \".husky\" # ours\n");
    fixture_configure(fixture, "paths: {allow: ~/data, deny: '~/data/**/*.key'}");
    check_cases(fixture, CASES, COUNT_OF(CASES));
}

static void a_tree_does_not_cover_the_guarded_paths_in_it(void **state)
{
    Fixture *fixture = *state;
    const Places *places = fixture_places(fixture);
    const Capability key = {CAP_READ, fixture_path(fixture, "~/.ssh/key")};
    const Capability hook = {CAP_WRITE, fixture_path(fixture, ".git/hooks/x")};
    CapSet held = {0};
    capset_add(fixture->arena, &held, CAP_WRITE, fixture->home);
    assert_true(places_cover(places, &held, &(Capability){CAP_READ, fixture_path(fixture, "~/x")}));
    assert_false(places_cover(places, &held, &key));
    assert_false(places_cover(places, &held, &hook));

    capset_add(fixture->arena, &held, CAP_READ, fixture_path(fixture, "~/.ssh"));
    capset_add(fixture->arena, &held, CAP_WRITE, fixture_path(fixture, ".git/hooks"));
    assert_true(places_cover(places, &held, &key));
    assert_true(places_cover(places, &held, &hook));
    assert_false(places_cover(places, &held, &(Capability){CAP_WRITE, key.value}));
}

static Workspace workspace_at(Fixture *fixture, const char *path)
{
    Workspace workspace;
    assert_ok(fixture, workspace_find(fixture->arena, &fixture->host, fixture_path(fixture, path),
                                      &workspace, &fixture->error));
    return workspace;
}

static void a_git_file_is_believed_only_when_its_target_points_back(void **state)
{
    Fixture *fixture = *state;
    fixture_write(fixture, ".git/worktrees/w/commondir", "../..\n");
    fixture_write(fixture, ".git/worktrees/w/gitdir", fixture_path(fixture, "~/linked/.git"));
    fixture_write(fixture, "~/linked/.git", "gitdir: ../project/.git/worktrees/w\n");
    fixture_write(fixture, "~/forged/.git", "gitdir: ../project/.git/worktrees/w\n");
    fixture_write(fixture, "~/direct/.git", "gitdir: ../project/.git\n");

    assert_string_equal(workspace_at(fixture, "~/linked").owner, fixture->workspace);
    assert_string_equal(workspace_at(fixture, "~/linked").git_common,
                        fixture_path(fixture, ".git"));
    assert_string_equal(workspace_at(fixture, "~/forged").owner, fixture_path(fixture, "~/forged"));
    assert_null(workspace_at(fixture, "~/forged").git_common);
    assert_null(workspace_at(fixture, "~/direct").git_common);
    assert_true(workspace_at(fixture, "~").holds_home);
}

static void git_settings_follow_includes_and_the_last_wins(void **state)
{
    Fixture *fixture = *state;
    const Workspace workspace = workspace_at(fixture, ".");
    fixture_write(fixture, "~/.gitconfig",
                  "[include]\npath = more\n[remote \"Up\"]\nurl = first\n");
    fixture_write(fixture, "~/more", "[include] path = more\n[user]\r\n name = \"A; B\" ; c\r\n");
    fixture_write(fixture, ".git/config", "[remote \"Up\"]\n\turl = sec\\\nond\n");
    assert_string_equal(git_config_get(fixture->arena, &fixture->host, &workspace, "user.name"),
                        "A; B");
    assert_string_equal(git_config_get(fixture->arena, &fixture->host, &workspace, "remote.Up.url"),
                        "second");
}

static void only_listed_variables_pass(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    const Host host = {.environment = STRINGS(arena, "LC_ALL=C", "RUSTFLAGS=x", "TOKEN=t", "MINE=1",
                                              "BAILIFF_HOME=/b")};
    Capabilities capabilities = {.environment = ENVIRONMENT_RESTRICTED};
    capset_add(arena, &capabilities.access, CAP_ENV, "MINE");
    Strings passed = variables_for_run(arena, &host, &capabilities);
    assert_string_equal(strings_join(arena, &passed, " "), "LC_ALL=C MINE=1");

    capabilities.toolchain_variables = true;
    passed = variables_for_run(arena, &host, &capabilities);
    assert_string_equal(strings_join(arena, &passed, " "), "LC_ALL=C RUSTFLAGS=x MINE=1");

    capabilities.environment = ENVIRONMENT_NONE;
    assert_int_equal(variables_for_run(arena, &host, &capabilities).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_kind_of_path_has_its_place),
        FIXTURE_TEST(secret_files_are_told_by_their_content),
        FIXTURE_TEST(links_and_settings_move_places),
        FIXTURE_TEST(a_tree_does_not_cover_the_guarded_paths_in_it),
        FIXTURE_TEST(a_git_file_is_believed_only_when_its_target_points_back),
        FIXTURE_TEST(git_settings_follow_includes_and_the_last_wins),
        FIXTURE_TEST(only_listed_variables_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
