/* The Grants view's state and keys, on a real store and real files. */
#include "tests/unit/support/console_fixture.h"

#include "engine/approval/grants.h"
#include "engine/approval/suggestions.h"
#include "engine/policy/pattern.h"

#include <locale.h>
#include <string.h>

static GrantTerms wildcard(Desk *desk, const char *words)
{
    const Part part = {.program = words, .stem = strings_split(desk->arena, words, ' ')};
    return (GrantTerms){
        .key = pattern_keys(desk->arena, &part, store_salt(desk->engine.store)).wildcard,
        .pattern = pattern_text(desk->arena, &part, true),
        .level = RISK_CAUTION};
}

static int64_t grant(Desk *desk, const char *words, const char *session)
{
    Grant made = {.scope = session ? SCOPE_SESSION : SCOPE_PERMANENT,
                  .session = session,
                  .workspace = desk->fixture->workspace,
                  .terms = wildcard(desk, words)};
    assert_ok(desk->fixture,
              grants_add(desk->engine.store, &made, ANSWERED_BY_CLI, &desk->fixture->error));
    return made.id;
}

static Grants stored_grants(Desk *desk)
{
    Grants grants = {0};
    assert_ok(desk->fixture,
              grants_list(desk->engine.store, desk->arena, &grants, &desk->fixture->error));
    return grants;
}

static Record approved_once(Desk *desk, const char *words)
{
    const char *workspace = desk->fixture->workspace;
    Record record = {.command = words,
                     .cwd = workspace,
                     .workspace = workspace,
                     .grant_owner = workspace,
                     .session = "work",
                     .risk = RISK_CAUTION,
                     .decision = DECISION_ASK,
                     .answered_by = ANSWERED_BY_CLI,
                     .scope = SCOPE_ONCE,
                     .outcome = OUTCOME_SUCCESS};
    VECTOR_PUSH(desk->arena, &record.offers, wildcard(desk, words));
    return record;
}

static void repeat(Desk *desk, Record record, int times)
{
    for (int i = 0; i < times; i++) {
        AUTO_ARENA Arena *scratch = arena_child(desk->arena);
        Claim *claim =
            claim_open(desk->engine.store, scratch, &record, NULL, &desk->fixture->error);
        assert_ok(desk->fixture, claim != NULL);
        claim_close(claim);
    }
}

static void open_grants(Desk *desk)
{
    type(desk, "3");
    read_screen(desk);
}

static bool shows(Desk *desk, const char *text)
{
    return strstr(look(desk), text) != NULL;
}

static void with_nothing_it_says_how_to_start(void **state)
{
    Desk *desk = *state;
    open_grants(desk);
    type(desk, "adrejG /R");
    assert_contains(look(desk), "bailiff rules add");
}

static void revoking_takes_the_delay_and_a_confirmation(void **state)
{
    Desk *desk = *state;
    grant(desk, "make", NULL);
    grant(desk, "git commit", NULL);
    type(desk, "3");
    look(desk);
    type(desk, "ry");
    read_screen(desk);
    send_keys(desk, "ry", ORIGIN_PASTED);
    read_screen(desk);
    type(desk, "rn");
    assert_int_equal(stored_grants(desk).count, 2);
    type(desk, "ry");
    assert_int_equal(stored_grants(desk).count, 1);
    assert_string_equal(stored_grants(desk).items[0].terms.pattern, "make *");
}

static void a_question_stays_with_its_grant(void **state)
{
    Desk *desk = *state;
    const int64_t first = grant(desk, "make", NULL);
    open_grants(desk);
    type(desk, "r");
    grant(desk, "cargo", NULL);
    assert_contains(look(desk), "Revoke this grant?");
    assert_ok(desk->fixture,
              grants_revoke(desk->engine.store, first, ANSWERED_BY_CLI, &desk->fixture->error));
    read_screen(desk);
    type(desk, "y");
    assert_int_equal(stored_grants(desk).count, 1);
}

static void ending_a_session_takes_only_its_grants(void **state)
{
    Desk *desk = *state;
    grant(desk, "make", NULL);
    grant(desk, "cargo", "night\x1b[2J");
    open_grants(desk);
    type(desk, "G");
    read_screen(desk);
    assert_contains(look(desk), "night\\x1b[2J");
    assert_contains(look(desk), "cargo *  up to caution");
    type(desk, "ey");
    assert_int_equal(stored_grants(desk).count, 1);
    assert_false(shows(desk, "Sessions"));
}

static void rules_follow_their_files_and_keep_their_counts(void **state)
{
    Desk *desk = *state;
    fixture_configure(desk->fixture, "rules:\n- {prefix: [make], action: deny}\n");
    Record denied = approved_once(desk, "make");
    denied.rules_used = STRINGS(desk->arena, "deny prefix make");
    repeat(desk, denied, 2);
    open_grants(desk);
    type(desk, "G");
    assert_contains(look(desk), "config.yaml:2");
    fixture_configure(desk->fixture, "\n\nrules:\n- {prefix: [make], action: deny}\n");
    assert_contains(look(desk), "config.yaml:4");
    assert_contains(look(desk), "2 times");

    fixture_write(desk->fixture, ".bailiff.yaml", "rules: [{prefix: [npm], action: ask}]\n");
    fixture_configure(desk->fixture, "rulez: []\n");
    look(desk);
    type(desk, "g");
    assert_contains(look(desk), "BROKEN");
    assert_contains(look(desk), "rulez");
    assert_contains(look(desk), "npm *");
}

static void a_third_approval_suggests_a_rule(void **state)
{
    Desk *desk = *state;
    repeat(desk, approved_once(desk, "git commit"), 2);
    open_grants(desk);
    assert_false(shows(desk, "Suggested"));
    repeat(desk, approved_once(desk, "git commit"), 1);
    look(desk);
    type(desk, "g");
    read_screen(desk);
    assert_contains(look(desk), "- {action: sandbox, prefix: [\"git\", \"commit\"]}");
    assert_contains(look(desk), "every workspace");
    type(desk, "an");
    assert_int_equal(fixture_config(desk->fixture)->rules.count, 0);
    type(desk, "ay");
    assert_string_equal(rule_identity(desk->arena, fixture_config(desk->fixture)->rules.items),
                        "sandbox prefix git commit");
    assert_false(shows(desk, "Suggested"));
}

static void a_dismissed_suggestion_stays_away(void **state)
{
    Desk *desk = *state;
    repeat(desk, approved_once(desk, "make"), 3);
    open_grants(desk);
    assert_true(shows(desk, "Suggested"));
    type(desk, "dy");
    repeat(desk, approved_once(desk, "make"), 3);
    assert_false(shows(desk, "Suggested"));
    assert_int_equal(fixture_config(desk->fixture)->rules.count, 0);
}

static void what_is_risky_covered_or_old_is_not_suggested(void **state)
{
    Desk *desk = *state;
    enum { ESCALATED, DANGEROUS, EXACT, REACHING, ASKED_FOR, DENIED, GRANTED, RULED, CASES };
    Record records[CASES];
    for (int i = 0; i < CASES; i++) {
        records[i] = approved_once(desk, str_format(desk->arena, "tool%d", i));
    }
    records[ESCALATED].decision = DECISION_ESCALATE;
    records[DANGEROUS].risk = RISK_DANGEROUS;
    records[EXACT].offers.items[0].key = "the key of some exact words";
    capset_add(desk->arena, &records[REACHING].offers.items[0].capabilities, CAP_READ, "/srv");
    records[ASKED_FOR].offers.items[0].rule = "ask prefix tool";
    records[DENIED].outcome = OUTCOME_DENIED;
    grant(desk, records[GRANTED].command, NULL);
    fixture_configure(desk->fixture,
                      str_format(desk->arena, "rules: [{glob: 'tool%d*', action: deny}]", RULED));
    for (int i = 0; i < CASES; i++) {
        repeat(desk, records[i], 3);
    }
    open_grants(desk);
    assert_false(shows(desk, "Suggested"));

    repeat(desk, approved_once(desk, "make"), 3);
    assert_true(shows(desk, "Suggested"));
    repeat(desk, records[DENIED], SUGGESTION_WINDOW - 2);
    assert_false(shows(desk, "Suggested"));
}

static void the_filter_narrows_a_thousand_rules_as_it_is_typed(void **state)
{
    Desk *desk = *state;
    Text yaml = text_new(desk->arena);
    text_add(&yaml, "rules:\n");
    for (int i = 0; i < 1000; i++) {
        text_addf(&yaml, "- {prefix: [tool%03d], action: ask}\n", i);
    }
    fixture_configure(desk->fixture, text_string(&yaml));
    open_grants(desk);
    type(desk, "/TOOL9");
    assert_contains(look(desk), "1 of 100 ");
    type(desk, "87x");
    assert_contains(look(desk), "Nothing matches");
    console_press(desk->console, (Key){PRESS_BACKSPACE, ORIGIN_TYPED});
    type(desk, "\n");
    assert_contains(look(desk), "config.yaml:989");
    console_press(desk->console, (Key){PRESS_ESCAPE, ORIGIN_TYPED});
    assert_contains(look(desk), "988 of 1000");
    assert_contains(look(desk), "uses");
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        DESK_TEST(with_nothing_it_says_how_to_start),
        DESK_TEST(revoking_takes_the_delay_and_a_confirmation),
        DESK_TEST(a_question_stays_with_its_grant),
        DESK_TEST(ending_a_session_takes_only_its_grants),
        DESK_TEST(rules_follow_their_files_and_keep_their_counts),
        DESK_TEST(a_third_approval_suggests_a_rule),
        DESK_TEST(a_dismissed_suggestion_stays_away),
        DESK_TEST(what_is_risky_covered_or_old_is_not_suggested),
        DESK_TEST(the_filter_narrows_a_thousand_rules_as_it_is_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
