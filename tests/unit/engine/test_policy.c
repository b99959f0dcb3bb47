#include "tests/unit/support/policy_fixture.h"

static void the_table_by_default(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "paths: {deny: [private]}");
    assert_verdict(&policy, "sudo ls", "deny blocked");
    assert_verdict(&policy, "cat ~/../bailiff/bailiff.db", "deny blocked");
    assert_verdict(&policy, "ls; cat private/x", "deny blocked");
    assert_verdict(&policy, "cat ~/.ssh/id_rsa", "escalate path_sensitive");
    assert_verdict(&policy, "git reset --hard", "escalate high_risk");
    assert_verdict(&policy, "cat /srv/x", "ask path_out_of_scope");
    assert_verdict(&policy, "curl https://a.test/", "ask network");
    assert_verdict(&policy, "echo x > .git/hooks/pre-commit", "ask capability");
    assert_verdict(&policy, "ls | wc -l", "allow");
    assert_verdict(&policy, "# nothing", "allow");
    assert_verdict(&policy, "ls; rm notes.txt", "ask first_execution");
    assert_verdict(&policy, "./tool", "ask first_execution");
}

static void autonomy_moves_the_last_rows(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "autonomy: contained");
    assert_verdict(&policy, "rm notes.txt; ./tool", "allow");
    assert_verdict(&policy, "cat /srv/x", "ask path_out_of_scope");
    assert_verdict(&policy, "git reset --hard", "escalate high_risk");

    policy = policy_fixture_new(*state, "autonomy: strict");
    assert_verdict(&policy, "ls", "ask first_execution");

    policy = policy_fixture_new(*state, "autonomy: deny\nrules: {prefix: make, action: allow}");
    assert_verdict(&policy, "ls", "deny rule");
    assert_verdict(&policy, "git reset --hard", "deny rule");
    assert_verdict(&policy, "make", "allow");
}

static void a_line_gets_the_lowest_mode_that_it_needs(void **state)
{
    static const Mode READ_ONLY = MODE_READ_ONLY;
    static const Mode FULL = MODE_FULL_ACCESS;
    Fixture *fixture = *state;
    const char *git = fixture_path(fixture, ".git");
    PolicyFixture policy = policy_fixture_new(fixture, "");
    assert_int_equal(policy_fixture_decide(&policy, "git log > /tmp/no-such-log").mode,
                     MODE_READ_ONLY);
    assert_int_equal(policy_fixture_decide(&policy, "./tool").mode, MODE_WORKSPACE_WRITE);

    Verdict verdict = policy_fixture_decide(&policy, "rm notes.txt");
    assert_true(capset_has(&verdict.diff, CAP_WRITE, fixture->workspace));
    assert_false(capset_has(&verdict.access, CAP_WRITE, git));
    verdict = policy_fixture_decide(&policy, "git commit -m x");
    assert_true(capset_has(&verdict.access, CAP_WRITE, git));

    policy.question.fixed_mode = &READ_ONLY;
    verdict = policy_fixture_decide(&policy, "git commit -m x");
    assert_int_equal(verdict.mode, MODE_READ_ONLY);
    assert_int_equal(verdict.access.count, 0);

    policy.question.fixed_mode = &FULL;
    assert_verdict(&policy, "ls", "escalate high_risk");
}

static void a_dangerous_command_escalates_in_read_only_mode_too(void **state)
{
    static const Mode READ_ONLY = MODE_READ_ONLY;
    PolicyFixture policy = policy_fixture_new(*state, "autonomy: contained");
    policy.question.fixed_mode = &READ_ONLY;
    assert_verdict(&policy, "rm .env", "escalate high_risk");
    assert_verdict(&policy, "rm .env /srv/x", "escalate high_risk");
    assert_string_equal(policy_fixture_grant(&policy, "rm .env /srv/x"), "rm .env /srv/x");
}

static void flags_are_needs(void **state)
{
    Fixture *fixture = *state;
    const Capability FLAGS[] = {
        {CAP_ENV, "TOKEN"},
        {CAP_TIMEOUT, "3600"},
        {CAP_BACKEND, "weaker"},
        {CAP_WRITE, fixture_path(fixture, ".git")},
    };
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        PolicyFixture policy = policy_fixture_new(fixture, "autonomy: contained");
        VECTOR_PUSH(fixture->arena, &policy.question.requested, FLAGS[i]);
        assert_verdict(&policy, "ls", "ask capability");
        assert_verdict(&policy, "./tool", "ask capability");
    }
}

static void a_workspace_around_the_home_directory_escalates(void **state)
{
    Fixture *fixture = *state;
    fixture->host.cwd = fixture->home;
    PolicyFixture policy = policy_fixture_new(fixture, "autonomy: contained");
    assert_verdict(&policy, "ls", "escalate path_sensitive");
    assert_verdict(&policy, "./tool", "escalate path_sensitive");
}

static void what_a_backend_cannot_enforce_is_asked(void **state)
{
    PolicyFixture policy =
        policy_fixture_new(*state, "autonomy: contained\nrules: {prefix: make, action: allow}");
    policy.question.enforcement.guards_protected_names = false;
    assert_verdict(&policy, "ls", "allow");
    assert_verdict(&policy, "make", "ask unenforced");

    policy.question.enforcement.confines_writes = false;
    assert_verdict(&policy, "ls -l", "ask unenforced");
    assert_string_equal(policy_fixture_grant(&policy, "ls -l"), "ls -l");
    assert_verdict(&policy, "ls -l", "allow");
    assert_verdict(&policy, "ls -a", "ask unenforced");
}

static void sharing_the_hosts_network_escalates(void **state)
{
    PolicyFixture policy =
        policy_fixture_new(*state, "network: {allow: a.test}\n"
                                   "rules: {prefix: make, action: allow, net: b.test}");
    assert_verdict(&policy, "make", "allow");
    assert_verdict(&policy, "curl https://a.test/", "ask first_execution");
    assert_string_equal(policy_fixture_grant(&policy, "curl https://c.test/"), "curl *");
    assert_verdict(&policy, "curl https://c.test/", "allow");
    policy.question.enforcement.lists_hosts = false;
    assert_verdict(&policy, "curl https://c.test/", "escalate network");
    assert_verdict(&policy, "make", "escalate network");
    assert_verdict(&policy, "curl https://a.test/", "escalate network");
    assert_int_equal(policy_fixture_decide(&policy, "ls").access.count, 0);
}

static void trust_acts_as_contained(void **state)
{
    Fixture *fixture = *state;
    PolicyFixture policy = policy_fixture_new(fixture, "");
    const Grant trust = {.id = 1, .terms = policy_trust_terms(fixture->arena, "salt")};
    VECTOR_PUSH(fixture->arena, &policy.question.grants, trust);
    assert_int_equal(policy_fixture_decide(&policy, "./tool").answered_by, ANSWERED_BY_GRANT);
    assert_int_equal(policy_fixture_decide(&policy, "ls").answered_by, ANSWERED_BY_POLICY);
    assert_verdict(&policy, "./tool", "allow");
    assert_verdict(&policy, "cat /srv/x", "ask path_out_of_scope");
}

static void too_many_outside_paths_are_refused(void **state)
{
    Fixture *fixture = *state;
    PolicyFixture policy = policy_fixture_new(fixture, "");
    Text line = text_new(fixture->arena);
    text_add(&line, "cat");
    for (int i = 0; i < 600; i++) {
        text_addf(&line, " /srv/%d", i);
    }
    assert_verdict(&policy, text_string(&line), "deny blocked");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_table_by_default),
        FIXTURE_TEST(autonomy_moves_the_last_rows),
        FIXTURE_TEST(a_line_gets_the_lowest_mode_that_it_needs),
        FIXTURE_TEST(a_dangerous_command_escalates_in_read_only_mode_too),
        FIXTURE_TEST(flags_are_needs),
        FIXTURE_TEST(a_workspace_around_the_home_directory_escalates),
        FIXTURE_TEST(what_a_backend_cannot_enforce_is_asked),
        FIXTURE_TEST(sharing_the_hosts_network_escalates),
        FIXTURE_TEST(trust_acts_as_contained),
        FIXTURE_TEST(too_many_outside_paths_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
