/* The Grants view's state and keys, on a real store and real files. */
#include "tests/unit/support/console_fixture.h"

#include "engine/approval/grants.h"
#include "engine/approval/suggestions.h"
#include "engine/policy/pattern.h"

#include <locale.h>
#include <string.h>

static GrantTerms wildcard(ConsoleFixture *fixture, const char *words)
{
    const Part part = {.program = words, .stem = strings_split(fixture->arena, words, ' ')};
    return (GrantTerms){
        .key = pattern_keys(fixture->arena, &part, store_salt(fixture->engine.store)).wildcard,
        .pattern = pattern_text(fixture->arena, &part, true),
        .level = RISK_CAUTION};
}

static int64_t grant(ConsoleFixture *fixture, const char *words, const char *session)
{
    Grant made = {.scope = session ? SCOPE_SESSION : SCOPE_PERMANENT,
                  .session = session,
                  .workspace = fixture->base->workspace,
                  .terms = wildcard(fixture, words)};
    assert_ok(fixture->base,
              grants_add(fixture->engine.store, &made, ANSWERED_BY_CLI, &fixture->base->error));
    return made.id;
}

static Grants stored_grants(ConsoleFixture *fixture)
{
    Grants grants = {0};
    assert_ok(fixture->base,
              grants_list(fixture->engine.store, fixture->arena, &grants, &fixture->base->error));
    return grants;
}

static Record approved_once(ConsoleFixture *fixture, const char *words)
{
    const char *workspace = fixture->base->workspace;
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
    VECTOR_PUSH(fixture->arena, &record.offers, wildcard(fixture, words));
    return record;
}

static void repeat(ConsoleFixture *fixture, Record record, int times)
{
    for (int i = 0; i < times; i++) {
        AUTO_ARENA Arena *scratch = arena_child(fixture->arena);
        Claim *claim =
            claim_open(fixture->engine.store, scratch, &record, NULL, &fixture->base->error);
        assert_ok(fixture->base, claim != NULL);
        claim_close(claim);
    }
}

static void open_grants(ConsoleFixture *fixture)
{
    type(fixture, "3");
    read_screen(fixture);
}

static bool shows(ConsoleFixture *fixture, const char *text)
{
    return strstr(look(fixture), text) != NULL;
}

static void with_nothing_it_says_how_to_start(void **state)
{
    ConsoleFixture *fixture = *state;
    open_grants(fixture);
    type(fixture, "adrejG /R");
    assert_contains(look(fixture), "bailiff rules add");
}

static void revoking_takes_the_delay_and_a_confirmation(void **state)
{
    ConsoleFixture *fixture = *state;
    grant(fixture, "make", NULL);
    grant(fixture, "git commit", NULL);
    type(fixture, "3");
    look(fixture);
    type(fixture, "ry");
    read_screen(fixture);
    send_keys(fixture, "ry", ORIGIN_PASTED);
    read_screen(fixture);
    type(fixture, "rn");
    assert_int_equal(stored_grants(fixture).count, 2);
    type(fixture, "ry");
    assert_int_equal(stored_grants(fixture).count, 1);
    assert_string_equal(stored_grants(fixture).items[0].terms.pattern, "make *");
}

static void a_question_stays_with_its_grant(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t first = grant(fixture, "make", NULL);
    open_grants(fixture);
    type(fixture, "r");
    grant(fixture, "cargo", NULL);
    assert_contains(look(fixture), "Revoke this grant?");
    assert_ok(fixture->base,
              grants_revoke(fixture->engine.store, first, ANSWERED_BY_CLI, &fixture->base->error));
    read_screen(fixture);
    type(fixture, "y");
    assert_int_equal(stored_grants(fixture).count, 1);
}

static void ending_a_session_takes_only_its_grants(void **state)
{
    ConsoleFixture *fixture = *state;
    grant(fixture, "make", NULL);
    grant(fixture, "cargo", "night\x1b[2J");
    open_grants(fixture);
    type(fixture, "G");
    read_screen(fixture);
    assert_contains(look(fixture), "night\\x1b[2J");
    assert_contains(look(fixture), "cargo *  up to caution");
    type(fixture, "ey");
    assert_int_equal(stored_grants(fixture).count, 1);
    assert_false(shows(fixture, "Sessions"));
}

static void rules_follow_their_files_and_keep_their_counts(void **state)
{
    ConsoleFixture *fixture = *state;
    fixture_configure(fixture->base, "rules:\n- {prefix: [make], action: deny}\n");
    Record denied = approved_once(fixture, "make");
    denied.rules_used = STRINGS(fixture->arena, "deny prefix make");
    repeat(fixture, denied, 2);
    open_grants(fixture);
    type(fixture, "G");
    assert_contains(look(fixture), "config.yaml:2");
    fixture_configure(fixture->base, "\n\nrules:\n- {prefix: [make], action: deny}\n");
    assert_contains(look(fixture), "config.yaml:4");
    assert_contains(look(fixture), "2 times");

    fixture_write(fixture->base, ".bailiff.yaml", "rules: [{prefix: [npm], action: ask}]\n");
    fixture_configure(fixture->base, "rulez: []\n");
    look(fixture);
    type(fixture, "g");
    assert_contains(look(fixture), "BROKEN");
    assert_contains(look(fixture), "rulez");
    assert_contains(look(fixture), "npm *");
}

static void a_third_approval_suggests_a_rule(void **state)
{
    ConsoleFixture *fixture = *state;
    repeat(fixture, approved_once(fixture, "git commit"), 2);
    open_grants(fixture);
    assert_false(shows(fixture, "Suggested"));
    repeat(fixture, approved_once(fixture, "git commit"), 1);
    look(fixture);
    type(fixture, "g");
    read_screen(fixture);
    assert_contains(look(fixture), "- {action: sandbox, prefix: [\"git\", \"commit\"]}");
    assert_contains(look(fixture), "every workspace");
    type(fixture, "an");
    assert_int_equal(fixture_config(fixture->base)->rules.count, 0);
    type(fixture, "ay");
    assert_string_equal(rule_identity(fixture->arena, fixture_config(fixture->base)->rules.items),
                        "sandbox prefix git commit");
    assert_false(shows(fixture, "Suggested"));
}

static void a_dismissed_suggestion_stays_away(void **state)
{
    ConsoleFixture *fixture = *state;
    repeat(fixture, approved_once(fixture, "make"), 3);
    open_grants(fixture);
    assert_true(shows(fixture, "Suggested"));
    type(fixture, "dy");
    repeat(fixture, approved_once(fixture, "make"), 3);
    assert_false(shows(fixture, "Suggested"));
    assert_int_equal(fixture_config(fixture->base)->rules.count, 0);
}

static void what_is_risky_covered_or_old_is_not_suggested(void **state)
{
    ConsoleFixture *fixture = *state;
    enum { ESCALATED, DANGEROUS, EXACT, REACHING, ASKED_FOR, DENIED, GRANTED, RULED, CASES };
    Record records[CASES];
    for (int i = 0; i < CASES; i++) {
        records[i] = approved_once(fixture, str_format(fixture->arena, "tool%d", i));
    }
    records[ESCALATED].decision = DECISION_ESCALATE;
    records[DANGEROUS].risk = RISK_DANGEROUS;
    records[EXACT].offers.items[0].key = "the key of some exact words";
    capset_add(fixture->arena, &records[REACHING].offers.items[0].capabilities, CAP_READ, "/srv");
    records[ASKED_FOR].offers.items[0].rule = "ask prefix tool";
    records[DENIED].outcome = OUTCOME_DENIED;
    grant(fixture, records[GRANTED].command, NULL);
    fixture_configure(fixture->base, str_format(fixture->arena,
                                                "rules: [{glob: 'tool%d*', action: deny}]", RULED));
    for (int i = 0; i < CASES; i++) {
        repeat(fixture, records[i], 3);
    }
    open_grants(fixture);
    assert_false(shows(fixture, "Suggested"));

    repeat(fixture, approved_once(fixture, "make"), 3);
    assert_true(shows(fixture, "Suggested"));
    repeat(fixture, records[DENIED], SUGGESTION_WINDOW - 2);
    assert_false(shows(fixture, "Suggested"));
}

static void the_filter_narrows_a_thousand_rules_as_it_is_typed(void **state)
{
    ConsoleFixture *fixture = *state;
    Text yaml = text_new(fixture->arena);
    text_add(&yaml, "rules:\n");
    for (int i = 0; i < 1000; i++) {
        text_addf(&yaml, "- {prefix: [tool%03d], action: ask}\n", i);
    }
    fixture_configure(fixture->base, text_string(&yaml));
    open_grants(fixture);
    type(fixture, "/TOOL9");
    assert_contains(look(fixture), "1 of 100 ");
    type(fixture, "87x");
    assert_contains(look(fixture), "Nothing matches");
    console_press(fixture->console, (KeyPress){PRESS_BACKSPACE, ORIGIN_TYPED});
    type(fixture, "\n");
    assert_contains(look(fixture), "config.yaml:989");
    console_press(fixture->console, (KeyPress){PRESS_ESCAPE, ORIGIN_TYPED});
    assert_contains(look(fixture), "988 of 1000");
    assert_contains(look(fixture), "uses");
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        CONSOLE_TEST(with_nothing_it_says_how_to_start),
        CONSOLE_TEST(revoking_takes_the_delay_and_a_confirmation),
        CONSOLE_TEST(a_question_stays_with_its_grant),
        CONSOLE_TEST(ending_a_session_takes_only_its_grants),
        CONSOLE_TEST(rules_follow_their_files_and_keep_their_counts),
        CONSOLE_TEST(a_third_approval_suggests_a_rule),
        CONSOLE_TEST(a_dismissed_suggestion_stays_away),
        CONSOLE_TEST(what_is_risky_covered_or_old_is_not_suggested),
        CONSOLE_TEST(the_filter_narrows_a_thousand_rules_as_it_is_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
