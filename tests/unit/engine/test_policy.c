#include "tests/unit/support/policy_fixture.h"

static void the_table_by_default(void **state)
{
    Trial trial = trial_new(*state, "paths: {deny: [private]}");
    assert_verdict(&trial, "sudo ls", "deny blocked");
    assert_verdict(&trial, "cat ~/../bailiff/bailiff.db", "deny blocked");
    assert_verdict(&trial, "ls; cat private/x", "deny blocked");
    assert_verdict(&trial, "cat ~/.ssh/id_rsa", "escalate path_sensitive");
    assert_verdict(&trial, "git reset --hard", "escalate high_risk");
    assert_verdict(&trial, "cat /srv/x", "ask path_out_of_scope");
    assert_verdict(&trial, "curl https://a.test/", "ask network");
    assert_verdict(&trial, "echo x > .git/hooks/pre-commit", "ask capability");
    assert_verdict(&trial, "ls | wc -l", "allow");
    assert_verdict(&trial, "# nothing", "allow");
    assert_verdict(&trial, "ls; rm notes.txt", "ask first_execution");
    assert_verdict(&trial, "./tool", "ask first_execution");
}

static void autonomy_moves_the_last_rows(void **state)
{
    Trial trial = trial_new(*state, "autonomy: contained");
    assert_verdict(&trial, "rm notes.txt; ./tool", "allow");
    assert_verdict(&trial, "cat /srv/x", "ask path_out_of_scope");
    assert_verdict(&trial, "git reset --hard", "escalate high_risk");

    trial = trial_new(*state, "autonomy: strict");
    assert_verdict(&trial, "ls", "ask first_execution");

    trial = trial_new(*state, "autonomy: deny\nrules: {prefix: make, action: allow}");
    assert_verdict(&trial, "ls", "deny rule");
    assert_verdict(&trial, "git reset --hard", "deny rule");
    assert_verdict(&trial, "make", "allow");
}

static void a_line_gets_the_lowest_mode_that_it_needs(void **state)
{
    static const Mode READ_ONLY = MODE_READ_ONLY;
    static const Mode FULL = MODE_FULL_ACCESS;
    Fixture *fixture = *state;
    const char *git = fixture_path(fixture, ".git");
    Trial trial = trial_new(fixture, "");
    assert_int_equal(trial_decide(&trial, "git log > /tmp/no-such-log").mode, MODE_READ_ONLY);
    assert_int_equal(trial_decide(&trial, "./tool").mode, MODE_WORKSPACE_WRITE);

    Verdict verdict = trial_decide(&trial, "rm notes.txt");
    assert_true(capset_has(&verdict.diff, CAP_WRITE, fixture->workspace));
    assert_false(capset_has(&verdict.access, CAP_WRITE, git));
    verdict = trial_decide(&trial, "git commit -m x");
    assert_true(capset_has(&verdict.access, CAP_WRITE, git));

    trial.question.fixed_mode = &READ_ONLY;
    verdict = trial_decide(&trial, "git commit -m x");
    assert_int_equal(verdict.mode, MODE_READ_ONLY);
    assert_int_equal(verdict.access.count, 0);

    trial.question.fixed_mode = &FULL;
    assert_verdict(&trial, "ls", "escalate high_risk");
}

static void a_dangerous_command_escalates_in_read_only_mode_too(void **state)
{
    static const Mode READ_ONLY = MODE_READ_ONLY;
    Trial trial = trial_new(*state, "autonomy: contained");
    trial.question.fixed_mode = &READ_ONLY;
    assert_verdict(&trial, "rm .env", "escalate high_risk");
    assert_verdict(&trial, "rm .env /srv/x", "escalate high_risk");
    assert_string_equal(trial_grant(&trial, "rm .env /srv/x"), "rm .env /srv/x");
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
        Trial trial = trial_new(fixture, "autonomy: contained");
        VECTOR_PUSH(fixture->arena, &trial.question.requested, FLAGS[i]);
        assert_verdict(&trial, "ls", "ask capability");
        assert_verdict(&trial, "./tool", "ask capability");
    }
}

static void a_workspace_around_the_home_directory_escalates(void **state)
{
    Fixture *fixture = *state;
    fixture->host.cwd = fixture->home;
    Trial trial = trial_new(fixture, "autonomy: contained");
    assert_verdict(&trial, "ls", "escalate path_sensitive");
    assert_verdict(&trial, "./tool", "escalate path_sensitive");
}

static void what_a_backend_cannot_enforce_is_asked(void **state)
{
    Trial trial = trial_new(*state, "autonomy: contained\nrules: {prefix: make, action: allow}");
    trial.question.enforcement.guards_protected_names = false;
    assert_verdict(&trial, "ls", "allow");
    assert_verdict(&trial, "make", "ask unenforced");

    trial.question.enforcement.confines_writes = false;
    assert_verdict(&trial, "ls -l", "ask unenforced");
    assert_string_equal(trial_grant(&trial, "ls -l"), "ls -l");
    assert_verdict(&trial, "ls -l", "allow");
    assert_verdict(&trial, "ls -a", "ask unenforced");
}

static void sharing_the_hosts_network_escalates(void **state)
{
    Trial trial = trial_new(*state, "network: {allow: a.test}\n"
                                    "rules: {prefix: make, action: allow, net: b.test}");
    assert_verdict(&trial, "make", "allow");
    assert_verdict(&trial, "curl https://a.test/", "ask first_execution");
    assert_string_equal(trial_grant(&trial, "curl https://c.test/"), "curl *");
    assert_verdict(&trial, "curl https://c.test/", "allow");
    trial.question.enforcement.lists_hosts = false;
    assert_verdict(&trial, "curl https://c.test/", "escalate network");
    assert_verdict(&trial, "make", "escalate network");
    assert_verdict(&trial, "curl https://a.test/", "escalate network");
    assert_int_equal(trial_decide(&trial, "ls").access.count, 0);
}

static void trust_acts_as_contained(void **state)
{
    Fixture *fixture = *state;
    Trial trial = trial_new(fixture, "");
    const Grant trust = {.id = 1, .terms = policy_trust_terms(fixture->arena, "salt")};
    VECTOR_PUSH(fixture->arena, &trial.question.grants, trust);
    assert_int_equal(trial_decide(&trial, "./tool").answered_by, ANSWERED_BY_GRANT);
    assert_int_equal(trial_decide(&trial, "ls").answered_by, ANSWERED_BY_POLICY);
    assert_verdict(&trial, "./tool", "allow");
    assert_verdict(&trial, "cat /srv/x", "ask path_out_of_scope");
}

static void too_many_outside_paths_are_refused(void **state)
{
    Fixture *fixture = *state;
    Trial trial = trial_new(fixture, "");
    Text line = text_new(fixture->arena);
    text_add(&line, "cat");
    for (int i = 0; i < 600; i++) {
        text_addf(&line, " /srv/%d", i);
    }
    assert_verdict(&trial, text_string(&line), "deny blocked");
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
