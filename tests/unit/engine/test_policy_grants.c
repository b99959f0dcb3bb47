#include "tests/unit/support/policy_fixture.h"

static void a_wildcard_survives_arguments_and_wrappers(void **state)
{
    Trial trial = trial_new(*state, "");
    assert_string_equal(trial_grant(&trial, "git add . && git commit -m one | tail"),
                        "git add * | git commit *");
    assert_verdict(&trial, "git commit -am 'two; rm x'", "allow");
    assert_verdict(&trial, "bash -lc 'timeout 5 git -C . commit -m three'", "allow");
    assert_verdict(&trial, "git stash", "ask first_execution");
    assert_verdict(&trial, "git add x && rm y", "ask first_execution");
}

static void a_wildcard_never_covers_more(void **state)
{
    Trial trial = trial_new(*state, "");
    assert_string_equal(trial_grant(&trial, "rm notes.txt"), "rm *");
    assert_verdict(&trial, "rm -r build", "allow");
    assert_verdict(&trial, "./rm build", "ask first_execution");
    assert_verdict(&trial, "rm -r .", "escalate high_risk");
    assert_verdict(&trial, "rm ~/notes.txt", "escalate high_risk");
    assert_verdict(&trial, "rm .env", "escalate path_sensitive");
    assert_verdict(&trial, "rm .git/config", "ask capability");

    assert_string_equal(trial_grant(&trial, "curl https://a.test/x"), "curl *");
    assert_verdict(&trial, "curl -s https://a.test/y", "allow");
    assert_verdict(&trial, "curl https://b.test/x", "ask network");
    assert_verdict(&trial, "curl -o saved https://a.test/x", "ask network");
}

static void code_with_outside_access_is_remembered_exactly(void **state)
{
    Fixture *fixture = *state;
    Trial trial = trial_new(fixture, "");
    capset_add(fixture->arena, &trial.question.requested, CAP_NET, "a.test");
    assert_string_equal(trial_grant(&trial, "make fetch"), "make fetch");
    assert_verdict(&trial, "make fetch", "allow");
    assert_verdict(&trial, "make other", "ask network");

    trial.question.requested = (CapSet){0};
    const Verdict later = trial_decide(&trial, "make fetch");
    assert_int_equal(later.decision, DECISION_ALLOW);
    assert_true(capset_has(&later.access, CAP_NET, "a.test"));
}

static void an_escalation_is_remembered_exactly(void **state)
{
    Trial trial = trial_new(*state, "");
    assert_string_equal(trial_grant(&trial, "git reset --hard v1"), "git reset --hard v1");
    assert_verdict(&trial, "git reset --hard v1", "allow");
    assert_verdict(&trial, "git reset --hard v2", "escalate high_risk");
    assert_verdict(&trial, "cd sub && git reset --hard v1", "escalate high_risk");
}

static void what_cannot_be_named_is_once_only(void **state)
{
    Trial trial = trial_new(*state, "");
    assert_string_equal(trial_grant(&trial, "rm x; $(cat which) y"), "");
    assert_string_equal(trial_grant(&trial, "rm x; if"), "");
}

static void separate_grants_do_not_add_up(void **state)
{
    Trial trial = trial_new(*state, "");
    trial_grant(&trial, "curl https://a.test/");
    trial_grant(&trial, "make test");
    trial_grant(&trial, "cat /srv/x");
    assert_verdict(&trial, "curl https://a.test/ | wc -c", "allow");
    assert_verdict(&trial, "curl https://a.test/; make test", "ask network");

    /* What `cat *` holds but does not need here is left out, so it causes no question. */
    const Verdict verdict = trial_decide(&trial, "cat README; make test");
    assert_int_equal(verdict.decision, DECISION_ALLOW);
    assert_int_equal(verdict.access.count, 0);

    assert_string_equal(trial_grant(&trial, "curl https://a.test/; make test"), "make test");
    assert_verdict(&trial, "curl https://a.test/; make test", "allow");
}

static void an_ask_rule_takes_only_a_grant_made_in_answer_to_it(void **state)
{
    Trial trial = trial_new(*state, "");
    trial_grant(&trial, "make all");
    const Grants earlier = trial.question.grants;

    trial = trial_new(*state, "rules: {prefix: make deploy, action: ask}");
    trial.question.grants = earlier;
    assert_verdict(&trial, "make deploy", "ask rule");
    trial_grant(&trial, "make deploy");
    assert_verdict(&trial, "make deploy", "allow");

    const Grants later = trial.question.grants;
    trial = trial_new(*state, "rules: {prefix: make deploy, action: deny}");
    trial.question.grants = later;
    assert_verdict(&trial, "make deploy", "deny rule");
}

static void leaving_the_sandbox_is_never_supplied(void **state)
{
    static const Mode FULL = MODE_FULL_ACCESS;
    Trial trial = trial_new(*state, "");
    trial.question.fixed_mode = &FULL;
    trial_grant(&trial, "make install");
    assert_verdict(&trial, "make install", "allow");
    assert_verdict(&trial, "make install; ls", "escalate high_risk");

    trial.question.fixed_mode = NULL;
    const Verdict later = trial_decide(&trial, "make install");
    assert_int_equal(later.mode, MODE_WORKSPACE_WRITE);
    assert_int_equal(later.access.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_wildcard_survives_arguments_and_wrappers),
        FIXTURE_TEST(a_wildcard_never_covers_more),
        FIXTURE_TEST(code_with_outside_access_is_remembered_exactly),
        FIXTURE_TEST(an_escalation_is_remembered_exactly),
        FIXTURE_TEST(what_cannot_be_named_is_once_only),
        FIXTURE_TEST(separate_grants_do_not_add_up),
        FIXTURE_TEST(an_ask_rule_takes_only_a_grant_made_in_answer_to_it),
        FIXTURE_TEST(leaving_the_sandbox_is_never_supplied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
