#include "tests/unit/support/policy_fixture.h"

static void priority_then_deny_then_length_then_strictness(void **state)
{
    PolicyFixture policy =
        policy_fixture_new(*state, "rules:\n"
                                   "- {prefix: [make], action: ask}\n"
                                   "- {prefix: [make, test], action: allow}\n"
                                   "- {glob: 'make test*', action: escalate}\n"
                                   "- {prefix: [make, dist, fast], action: allow}\n"
                                   "- {regex: 'make dist', action: deny}\n"
                                   "- {prefix: [make, dist, mine], action: allow, priority: 1}\n"
                                   "- {prefix: [make, lint], action: allow}\n"
                                   "- {prefix: [make, lint], action: escalate}\n");
    assert_verdict(&policy, "make all", "ask rule");
    assert_verdict(&policy, "make test -j2", "allow");
    assert_verdict(&policy, "make tests", "ask rule");
    assert_verdict(&policy, "make dist fast", "deny rule");
    assert_verdict(&policy, "make dist mine", "allow");
    assert_verdict(&policy, "make lint", "escalate rule");
    assert_contains(policy_fixture_decide(&policy, "make test").decided_by.items[0],
                    "config.yaml:3 (allow prefix make test)");
}

static void a_deny_holds_however_the_command_is_dressed(void **state)
{
    static const char *const LINES[] = {
        "git tag v1",
        "git -C sub --no-pager tag v1",
        "/usr/bin/git tag v1",
        "./bin/git tag v1",
        "'g'it t\\ag v1",
        "X=1 nice timeout 5 git tag v1",
        "bash -lc 'ls; git tag v1'",
        "echo $(git tag v1)",
        "s=tag; git $s v1",
        "ls | xargs git tag",
        "nohup ls",
    };
    PolicyFixture policy =
        policy_fixture_new(*state, "autonomy: contained\nrules:\n"
                                   "- {prefix: [git, tag], action: deny}\n"
                                   "- {prefix: [nohup], action: deny}\n"
                                   "- {prefix: [timeout], action: allow, priority: 9}\n");
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        assert_verdict(&policy, LINES[i], "deny rule");
    }
    assert_verdict(&policy, "echo git tag v1", "allow");
}

static void a_computed_word_that_could_meet_a_deny_is_asked_about(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "autonomy: contained\nrules:\n"
                                                      "- {prefix: [make], action: allow}\n"
                                                      "- {prefix: [make, deploy], action: deny}\n");
    assert_verdict(&policy, "make \"$(cat target)\"", "ask rule");
    assert_verdict(&policy, "make test \"$(cat target)\"", "allow");
    policy_fixture_grant(&policy, "make \"$(cat target)\"");
    assert_verdict(&policy, "make \"$(cat target)\"", "allow");
    assert_verdict(&policy, "make \"$(cat other)\"", "ask rule");
}

static void an_allow_covers_only_the_program_that_it_names(void **state)
{
    PolicyFixture policy =
        policy_fixture_new(*state, "rules:\n"
                                   "- {prefix: [make, check], action: sandbox}\n"
                                   "- {prefix: [python3, -m, mytool], action: allow}\n");
    assert_verdict(&policy, "/bin/bash -lc 'make check'", "allow");
    assert_verdict(&policy, "CI=1 timeout 9 make check | tail", "allow");
    assert_verdict(&policy, "python3 -m mytool x", "allow");
    assert_verdict(&policy, "make checkout", "ask first_execution");
    assert_verdict(&policy, "make check && rm -r src", "ask first_execution");
    assert_verdict(&policy, "./make check", "ask first_execution");
    assert_verdict(&policy, "PATH=. make check", "ask first_execution");
    assert_verdict(&policy, "make check > /srv/log", "ask path_out_of_scope");
}

static void a_catch_all_does_not_return_through_a_wrapper(void **state)
{
    PolicyFixture policy =
        policy_fixture_new(*state, "rules:\n"
                                   "- {glob: '*', action: deny}\n"
                                   "- {prefix: [make], action: allow, priority: 1}\n");
    assert_verdict(&policy, "timeout 5 make", "allow");
    assert_verdict(&policy, "timeout 5 ls", "deny rule");
}

static void danger_and_guarded_paths_must_be_named(void **state)
{
    PolicyFixture policy = policy_fixture_new(
        *state, "rules:\n"
                "- {prefix: [git, reset], action: allow}\n"
                "- {prefix: [git, clean], action: allow, dangerous: true}\n"
                "- {prefix: cat, action: allow, dangerous: true, read: ['~', '~/.*/*']}\n"
                "- {prefix: head, action: allow, dangerous: true, read: ~/.aws/config}\n"
                "- {prefix: sudo, action: allow, dangerous: true}\n");
    assert_verdict(&policy, "git reset --hard", "escalate high_risk");
    assert_verdict(&policy, "git clean -fd", "allow");
    assert_verdict(&policy, "cat ~/notes", "allow");
    assert_verdict(&policy, "cat ~/.aws/config", "escalate path_sensitive");
    assert_verdict(&policy, "head ~/.aws/config", "allow");
    assert_verdict(&policy, "head ~/.aws/credentials", "escalate path_sensitive");
    assert_verdict(&policy, "sudo ls", "deny blocked");
}

static void path_globs_cover_and_supply(void **state)
{
    Fixture *fixture = *state;
    const char *table = fixture_write(fixture, "~/data/a.csv", "");
    fixture_write(fixture, "~/data/b.txt", "");
    PolicyFixture policy = policy_fixture_new(
        fixture, "rules:\n"
                 "- {prefix: wc, action: allow, read: '~/data/*.csv'}\n"
                 "- {prefix: make, action: allow, read: '~/data/*.csv', write: '~/out/**'}\n");
    assert_verdict(&policy, "wc ~/data/a.csv", "allow");
    assert_verdict(&policy, "wc ~/data/b.txt", "ask path_out_of_scope");

    const Verdict verdict = policy_fixture_decide(&policy, "make");
    assert_int_equal(verdict.access.count, 2);
    assert_true(capset_has(&verdict.access, CAP_READ, table));
    assert_true(capset_has(&verdict.access, CAP_WRITE, fixture_path(fixture, "~/out")));
    assert_verdict(&policy, "make; ./other", "ask path_out_of_scope");
}

static void a_workspace_file_only_tightens(void **state)
{
    fixture_write(*state, ".bailiff.yaml",
                  "autonomy: contained\npaths: {deny: [vault]}\nrules:\n"
                  "- {prefix: [rm], action: allow, priority: 99}\n"
                  "- {prefix: [make, release], action: deny, priority: -99}\n"
                  "- {prefix: [wc], action: ask}\n");
    PolicyFixture policy =
        policy_fixture_new(*state, "rules: {prefix: make, action: allow, read: /srv}");
    assert_verdict(&policy, "rm x", "ask first_execution");
    assert_verdict(&policy, "make release", "deny rule");
    assert_verdict(&policy, "make all", "allow");
    assert_verdict(&policy, "wc x", "ask rule");
    assert_verdict(&policy, "cat vault/x", "deny blocked");
}

static void only_a_plain_allowed_line_of_listed_programs_leaves_the_sandbox(void **state)
{
    static const char *const CONFINED[] = {
        "make > log", "X=1 make", "make $(echo a)", "timeout 5 make",
        "make; ls",   "touch x",  "mkdir x",        "id",
    };
    PolicyFixture policy =
        policy_fixture_new(*state, "never_sandbox: [make, touch, mkdir, id]\n"
                                   "always_sandbox: [mkdir]\nrules:\n"
                                   "- {regex: '^(make|mkdir|ls)', action: allow}\n"
                                   "- {prefix: touch, action: sandbox}\n");
    const Verdict verdict = policy_fixture_decide(&policy, "make a && make b");
    assert_true(verdict.on_host && capset_has_kind(&verdict.diff, CAP_UNCONFINED));
    for (size_t i = 0; i < COUNT_OF(CONFINED); i++) {
        assert_verdict(&policy, CONFINED[i], "allow");
        assert_false(policy_fixture_decide(&policy, CONFINED[i]).on_host);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(priority_then_deny_then_length_then_strictness),
        FIXTURE_TEST(a_deny_holds_however_the_command_is_dressed),
        FIXTURE_TEST(a_computed_word_that_could_meet_a_deny_is_asked_about),
        FIXTURE_TEST(an_allow_covers_only_the_program_that_it_names),
        FIXTURE_TEST(a_catch_all_does_not_return_through_a_wrapper),
        FIXTURE_TEST(danger_and_guarded_paths_must_be_named),
        FIXTURE_TEST(path_globs_cover_and_supply),
        FIXTURE_TEST(a_workspace_file_only_tightens),
        FIXTURE_TEST(only_a_plain_allowed_line_of_listed_programs_leaves_the_sandbox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
