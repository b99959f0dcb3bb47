#include "tests/unit/support/policy_fixture.h"

static void a_wildcard_survives_arguments_and_wrappers(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    assert_string_equal(policy_fixture_grant(&policy, "git add . && git commit -m one | tail"),
                        "git add * | git commit *");
    assert_verdict(&policy, "git commit -am 'two; rm x'", "allow");
    assert_verdict(&policy, "bash -lc 'timeout 5 git -C . commit -m three'", "allow");
    assert_verdict(&policy, "git stash", "ask first_execution");
    assert_verdict(&policy, "git add x && rm y", "ask first_execution");
}

static void a_wildcard_never_covers_more(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    assert_string_equal(policy_fixture_grant(&policy, "rm notes.txt"), "rm *");
    assert_verdict(&policy, "rm -r build", "allow");
    assert_verdict(&policy, "./rm build", "ask first_execution");
    assert_verdict(&policy, "rm -r .", "escalate high_risk");
    assert_verdict(&policy, "rm ~/notes.txt", "escalate high_risk");
    assert_verdict(&policy, "rm .env", "escalate path_sensitive");
    assert_verdict(&policy, "rm .git/config", "ask capability");

    assert_string_equal(policy_fixture_grant(&policy, "curl https://a.test/x"), "curl *");
    assert_verdict(&policy, "curl -s https://a.test/y", "allow");
    assert_verdict(&policy, "curl https://b.test/x", "ask network");
    assert_verdict(&policy, "curl -o saved https://a.test/x", "ask network");
}

static void code_with_outside_access_is_remembered_exactly(void **state)
{
    Fixture *fixture = *state;
    PolicyFixture policy = policy_fixture_new(fixture, "");
    capset_add(fixture->arena, &policy.question.requested, CAP_NET, "a.test");
    assert_string_equal(policy_fixture_grant(&policy, "make fetch"), "make fetch");
    assert_verdict(&policy, "make fetch", "allow");
    assert_verdict(&policy, "make other", "ask network");

    policy.question.requested = (CapSet){0};
    const Verdict later = policy_fixture_decide(&policy, "make fetch");
    assert_int_equal(later.decision, DECISION_ALLOW);
    assert_true(capset_has(&later.access, CAP_NET, "a.test"));
}

static void an_escalation_is_remembered_exactly(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    assert_string_equal(policy_fixture_grant(&policy, "git reset --hard v1"),
                        "git reset --hard v1");
    assert_verdict(&policy, "git reset --hard v1", "allow");
    assert_verdict(&policy, "git reset --hard v2", "escalate high_risk");
    assert_verdict(&policy, "cd sub && git reset --hard v1", "escalate high_risk");
}

static void what_cannot_be_named_is_once_only(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    assert_string_equal(policy_fixture_grant(&policy, "rm x; $(cat which) y"), "");
    assert_string_equal(policy_fixture_grant(&policy, "rm x; if"), "");
}

static void separate_grants_do_not_add_up(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    policy_fixture_grant(&policy, "curl https://a.test/");
    policy_fixture_grant(&policy, "make test");
    policy_fixture_grant(&policy, "cat /srv/x");
    assert_verdict(&policy, "curl https://a.test/ | wc -c", "allow");
    assert_verdict(&policy, "curl https://a.test/; make test", "ask network");

    /* What `cat *` holds but does not need here is left out, so it causes no question. */
    const Verdict verdict = policy_fixture_decide(&policy, "cat README; make test");
    assert_int_equal(verdict.decision, DECISION_ALLOW);
    assert_int_equal(verdict.access.count, 0);

    assert_string_equal(policy_fixture_grant(&policy, "curl https://a.test/; make test"),
                        "make test");
    assert_verdict(&policy, "curl https://a.test/; make test", "allow");
}

static void assert_allowed_with(PolicyFixture *policy, const char *line, size_t capabilities)
{
    const Verdict verdict = policy_fixture_decide(policy, line);
    assert_int_equal(verdict.decision, DECISION_ALLOW);
    assert_int_equal(verdict.access.count, capabilities);
}

static void a_grant_holds_only_its_own_parts_needs(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    const char *line = "touch a && make test && curl https://a.test/ && cp a /srv/a";
    policy_fixture_grant(&policy, line);
    assert_allowed_with(&policy, line, 2);
    assert_allowed_with(&policy, "touch b", 0);
    assert_allowed_with(&policy, "make test", 0);
    assert_allowed_with(&policy, "curl https://a.test/b", 1);
    assert_allowed_with(&policy, "touch b && curl https://a.test/b", 1);
    assert_verdict(&policy, "touch /srv/a", "ask path_out_of_scope");

    capset_add(((Fixture *)*state)->arena, &policy.question.requested, CAP_NET, "a.test:443");
    assert_verdict(&policy, "make test", "ask network");
    assert_verdict(&policy, "touch a && make test", "ask network");
}

static void a_flags_access_stays_with_the_whole_line(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "autonomy: contained");
    capset_add(((Fixture *)*state)->arena, &policy.question.requested, CAP_NET, "a.test");
    assert_string_equal(policy_fixture_grant(&policy, "make fetch && make test && touch a"),
                        "make fetch (in this line) | make test (in this line) | "
                        "touch * (in this line)");
    assert_allowed_with(&policy, "make fetch && make test | tail && touch b", 1);
    assert_verdict(&policy, "make test", "ask network");
    assert_verdict(&policy, "make test && touch a", "ask network");

    policy.question.requested = (CapSet){0};
    assert_allowed_with(&policy, "make fetch && make test && touch a", 1);
    assert_allowed_with(&policy, "make test", 0);

    /* What the line is supplied with does not become a part's own at the next question. */
    policy_fixture_grant(&policy, "make fetch && make test && touch /srv/a");
    assert_allowed_with(&policy, "make test", 0);
}

static void a_wildcard_gives_no_host_to_a_command_that_names_none(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    capset_add(((Fixture *)*state)->arena, &policy.question.requested, CAP_NET, "mirror.test");
    policy_fixture_grant(&policy, "touch a");
    policy_fixture_grant(&policy, "curl -L https://a.test/");
    assert_allowed_with(&policy, "touch b", 1);

    policy.question.requested = (CapSet){0};
    assert_allowed_with(&policy, "touch b", 0);
    assert_allowed_with(&policy, "curl -L https://a.test/b", 2);
}

static void an_ask_rule_takes_only_a_grant_made_in_answer_to_it(void **state)
{
    PolicyFixture policy = policy_fixture_new(*state, "");
    policy_fixture_grant(&policy, "make all");
    const Grants earlier = policy.question.grants;

    policy = policy_fixture_new(*state, "rules: {prefix: make deploy, action: ask}");
    policy.question.grants = earlier;
    assert_verdict(&policy, "make deploy", "ask rule");
    policy_fixture_grant(&policy, "make deploy");
    assert_verdict(&policy, "make deploy", "allow");

    const Grants later = policy.question.grants;
    policy = policy_fixture_new(*state, "rules: {prefix: make deploy, action: deny}");
    policy.question.grants = later;
    assert_verdict(&policy, "make deploy", "deny rule");
}

static void leaving_the_sandbox_is_never_supplied(void **state)
{
    static const Mode FULL = MODE_FULL_ACCESS;
    PolicyFixture policy = policy_fixture_new(*state, "");
    policy.question.fixed_mode = &FULL;
    policy_fixture_grant(&policy, "make install");
    assert_verdict(&policy, "make install", "allow");
    assert_verdict(&policy, "make install; ls", "escalate high_risk");

    policy.question.fixed_mode = NULL;
    const Verdict later = policy_fixture_decide(&policy, "make install");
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
        FIXTURE_TEST(a_grant_holds_only_its_own_parts_needs),
        FIXTURE_TEST(a_flags_access_stays_with_the_whole_line),
        FIXTURE_TEST(a_wildcard_gives_no_host_to_a_command_that_names_none),
        FIXTURE_TEST(an_ask_rule_takes_only_a_grant_made_in_answer_to_it),
        FIXTURE_TEST(leaving_the_sandbox_is_never_supplied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
