#include "engine/caps/connection.h"
#include "engine/policy/host_policy.h"
#include "tests/unit/support/policy_fixture.h"

typedef struct {
    PolicyFixture policy;
    CapSet held;
    CapSet withheld;
} Running;

static Verdict reach_for(Running *running, const char *line, const char *host, int port)
{
    Fixture *fixture = running->policy.fixture;
    const PolicyQuestion *question = &running->policy.question;
    const Analyser analyser = {.catalogue =
                                   catalogue_open(fixture->arena, &fixture->host, &fixture->error),
                               .places = question->places,
                               .config = question->config};
    assert_ok(fixture, analyser.catalogue != NULL);
    const Analysis analysis = analyse_line(fixture->arena, &analyser, line);
    const HostQuestion asked = {.host = host,
                                .port = port,
                                .analysis = &analysis,
                                .places = question->places,
                                .config = question->config,
                                .workspace_config = question->workspace_config,
                                .held = &running->held,
                                .withheld = &running->withheld,
                                .salt = question->salt,
                                .grants = question->grants};
    return host_policy_decide(fixture->arena, &asked);
}

static Decision decision_on(Running *running, const char *line, const char *host, int port)
{
    return reach_for(running, line, host, port).decision;
}

static void grant(Running *running, const char *line, const char *host, int port)
{
    Grants *grants = &running->policy.question.grants;
    const Verdict verdict = reach_for(running, line, host, port);
    for (size_t i = 0; i < verdict.offers.count; i++) {
        VECTOR_PUSH(running->policy.fixture->arena, grants,
                    (Grant){.id = (int64_t)grants->count + 1, .terms = verdict.offers.items[i]});
    }
}

static void a_grant_is_for_one_command_host_and_port(void **state)
{
    Running running = {.policy = policy_fixture_new(*state, "")};
    grant(&running, "make fetch", "a.test", 443);
    grant(&running, "make fetch", "b.test", 443);
    assert_int_equal(decision_on(&running, "make fetch", "a.test", 443), DECISION_ALLOW);
    assert_int_equal(decision_on(&running, "ls; make fetch", "b.test", 443), DECISION_ALLOW);
    assert_int_equal(decision_on(&running, "make fetch", "a.test", 22), DECISION_ASK);
    assert_int_equal(decision_on(&running, "make fetch", "c.test", 443), DECISION_ASK);
    assert_int_equal(decision_on(&running, "make test", "a.test", 443), DECISION_ASK);
    assert_int_equal(decision_on(&running, "make fetch; ./x", "a.test", 443), DECISION_ASK);
    assert_verdict(&running.policy, "make fetch", "ask first_execution");
    assert_int_equal(reach_for(&running, "make fetch; $X", "a.test", 443).offers.count, 0);
}

static void a_host_granted_to_several_commands_is_no_one_commands(void **state)
{
    Running running = {.policy = policy_fixture_new(*state, "")};
    grant(&running, "make fetch && make test", "a.test", 443);
    assert_int_equal(decision_on(&running, "make fetch && make test", "a.test", 443),
                     DECISION_ALLOW);
    assert_int_equal(decision_on(&running, "make test", "a.test", 443), DECISION_ASK);
}

static void a_grant_does_not_follow_the_command_into_more_access(void **state)
{
    Fixture *fixture = *state;
    const Capability MORE[] = {
        {CAP_READ, "/srv/data"},
        {CAP_SOCKET, "/srv/agent.sock"},
        {CAP_READ, str_format(fixture->arena, "%s/.ssh/id_rsa", fixture->home)},
    };
    for (size_t i = 0; i < COUNT_OF(MORE); i++) {
        Running running = {.policy = policy_fixture_new(fixture, "")};
        grant(&running, "make", "a.test", 443);
        VECTOR_PUSH(fixture->arena, &running.held, MORE[i]);
        assert_int_equal(decision_on(&running, "make", "a.test", 443),
                         i == 0 ? DECISION_ASK : DECISION_ESCALATE);
    }
}

static void a_withheld_host_is_refused_whatever_was_granted(void **state)
{
    Fixture *fixture = *state;
    Running running = {.policy = policy_fixture_new(fixture, "")};
    grant(&running, "make", "a.test", 443);
    capset_add(fixture->arena, &running.withheld, CAP_NET, "a.test:80");
    capset_add(fixture->arena, &running.withheld, CAP_NET, "*.b.test");
    capset_add(fixture->arena, &running.withheld, CAP_NET, "[fd00::1]:80");
    assert_int_equal(decision_on(&running, "make", "a.test", 443), DECISION_DENY);
    assert_int_equal(decision_on(&running, "make", "x.b.test", 443), DECISION_DENY);
    assert_int_equal(decision_on(&running, "make", "fd00::1", 443), DECISION_DENY);
    assert_int_equal(decision_on(&running, "make", "c.test", 443), DECISION_ASK);
}

static void a_name_that_means_more_than_one_host_is_never_asked_about(void **state)
{
    static const char *const NAMES[] = {"all", "ALL.", "*.test", "*", "", "a b", "\033[2Ja.test"};
    Running running = {.policy = policy_fixture_new(*state, "")};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        assert_int_equal(decision_on(&running, "make", NAMES[i], 443), DECISION_DENY);
    }
    assert_int_equal(decision_on(&running, "make", "a.test", 0), DECISION_DENY);
    assert_string_equal(reach_for(&running, "make", "::1", 80).explanation,
                        "it reaches for [::1]:80, a local address");
}

static void refusals_cannot_crowd_out_what_was_allowed(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    Connections list = {0};
    for (int port = 1; port <= 5000; port++) {
        connections_add(
            arena, &list,
            &(Connection){.host = "a.test", .port = port, .verdict = CONNECTION_REFUSED});
    }
    const Connection allowed = {.host = "b.test", .port = 1, .sent_bytes = 2, .received_bytes = 3};
    connections_add(arena, &list, &allowed);
    connections_add(arena, &list, &allowed);

    json_auto_t *stored = connections_to_json(arena, &list);
    list = connections_from_json(arena, stored);
    assert_int_equal(list.count, MOST_DESTINATIONS + 2);
    assert_string_equal(list.items[MOST_DESTINATIONS].host, OTHER_DESTINATIONS);
    assert_int_equal(list.items[MOST_DESTINATIONS].count, 5000 - MOST_DESTINATIONS);
    const Connection *last = &list.items[list.count - 1];
    assert_string_equal(last->host, "b.test");
    assert_int_equal(last->verdict, CONNECTION_ALLOWED);
    assert_int_equal(last->count, 2);
    assert_int_equal(last->sent_bytes, 4);
    assert_int_equal(last->received_bytes, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_grant_is_for_one_command_host_and_port),
        FIXTURE_TEST(a_host_granted_to_several_commands_is_no_one_commands),
        FIXTURE_TEST(a_grant_does_not_follow_the_command_into_more_access),
        FIXTURE_TEST(a_withheld_host_is_refused_whatever_was_granted),
        FIXTURE_TEST(a_name_that_means_more_than_one_host_is_never_asked_about),
        FIXTURE_TEST(refusals_cannot_crowd_out_what_was_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
