/* Narrowing, trust, marks and missed requests: the Pending view's state and keys. */
#include "tests/unit/support/console_fixture.h"

#include "engine/approval/grants.h"
#include "engine/approval/missed.h"
#include "engine/base/path.h"
#include "engine/caps/mode.h"
#include "engine/pipeline/clear/withholding.h"
#include "tui/console/mouse.h"
#include "tui/console/pending/pending.h"

#include <locale.h>
#include <string.h>

static unsigned every_guard(const Host *host)
{
    (void)host;
    return ~0U;
}

static const Backend WHOLE = {.name = "whole", .guards = every_guard};
static const Backend *const BACKENDS[] = {&WHOLE};
static const Registry REGISTRY = {BACKENDS, COUNT_OF(BACKENDS)};

static void need(ConsoleFixture *fixture, Record *record, CapKind kind, const char *value)
{
    capset_add(fixture->arena, &record->diff, kind, value);
    capset_add(fixture->arena, &record->capabilities.access, kind, value);
    capset_add(fixture->arena, &record->offers.items[0].capabilities, kind, value);
}

/* It asks for a host, and its checklist is that host and then its pattern. */
static Record *fetching(ConsoleFixture *fixture, const char *command, Outcome outcome)
{
    const char *root = fixture->base->workspace;
    Record *record = ARENA_NEW(fixture->arena, Record);
    record->command = command;
    record->cwd = record->workspace = record->grant_owner = root;
    record->session = "test";
    record->decision = DECISION_ASK;
    record->outcome = outcome;
    record->backend = WHOLE.name;
    record->capabilities =
        mode_capabilities(fixture->arena, MODE_WORKSPACE_WRITE, &(Workspace){.root = root});
    GrantTerms offer = {.key = command, .pattern = "fetch *"};
    VECTOR_PUSH(fixture->arena, &offer.exact, (ExactWords){"exact", command});
    VECTOR_PUSH(fixture->arena, &record->offers, offer);
    need(fixture, record, CAP_NET, "example.test");
    return record;
}

static Claim *open_claim(ConsoleFixture *fixture, Record *record)
{
    fixture->engine.registry = &REGISTRY;
    Claim *claim =
        claim_open(fixture->engine.store, fixture->arena, record, NULL, &fixture->base->error);
    assert_non_null(claim);
    VECTOR_PUSH(fixture->arena, &fixture->claims, claim);
    return claim;
}

static Grants all_grants(ConsoleFixture *fixture)
{
    Grants grants = {0};
    assert_true(grants_list(fixture->engine.store, fixture->arena, &grants, &fixture->base->error));
    return grants;
}

static Misses all_misses(ConsoleFixture *fixture)
{
    Misses misses = {0};
    assert_true(missed_list(fixture->engine.store, fixture->arena, &misses, &fixture->base->error));
    return misses;
}

static size_t count_waiting(ConsoleFixture *fixture)
{
    Records waiting = {0};
    assert_true(
        queue_pending(fixture->engine.store, fixture->arena, &waiting, &fixture->base->error));
    return waiting.count;
}

static void start_approved(ConsoleFixture *fixture, Claim *claim)
{
    assert_int_equal(claim_wait(claim, 0, -1, &fixture->base->error), WAIT_APPROVED);
    assert_ok(fixture->base, claim_start(claim, NULL, &fixture->base->error));
}

static void the_run_and_the_grant_get_only_the_rest(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_PENDING);
    need(fixture, record, CAP_ENV, "COLOUR");
    Claim *claim = open_claim(fixture, record);
    read_screen(fixture);
    type(fixture, "e G s");
    start_approved(fixture, claim);
    assert_false(capset_has_kind(&record->capabilities.access, CAP_NET));
    assert_true(capset_has_kind(&record->capabilities.access, CAP_ENV));
    const Grants grants = all_grants(fixture);
    assert_int_equal(grants.count, 1);
    assert_string_equal(grants.items[0].terms.key, "exact");
    assert_int_equal(grants.items[0].terms.capabilities.count, 1);
    look(fixture);
    type(fixture, "j");
    assert_contains(look(fixture), "example.test  withheld");
}

static void leaving_the_checklist_forgets_it(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_PENDING);
    Claim *claim = open_claim(fixture, record);
    read_screen(fixture);
    type(fixture, "e \x1b");
    assert_null(strstr(look(fixture), "withheld"));
    type(fixture, "o");
    start_approved(fixture, claim);
    assert_true(capset_has_kind(&record->capabilities.access, CAP_NET));
}

static void the_mouse_on_the_queue_leaves_the_checklist_alone(void **state)
{
    ConsoleFixture *fixture = *state;
    open_claim(fixture, fetching(fixture, "fetch a", OUTCOME_PENDING));
    open_claim(fixture, fetching(fixture, "fetch b", OUTCOME_PENDING));
    read_screen(fixture);
    type(fixture, "e");
    look(fixture);
    Console *console = fixture->console;
    Rect row = {0};
    for (size_t i = 0; i < console->spots.count; i++) {
        const Spot *spot = &console->spots.items[i];
        row = spot->kind == SPOT_ROW && !spot->selected ? spot->area : row;
    }
    const Input click = {.key = {.code = PRESS_CLICK}, .x = row.x, .y = row.y};
    const Input wheel = {.key = {.code = PRESS_WHEEL_DOWN}, .x = row.x, .y = row.y};
    const Pending *pending = console->slots[console->view].state;
    mouse_press(console, click);
    mouse_press(console, wheel);
    assert_int_equal(pending->checklist.cursor, 0);
    assert_int_equal(pending->selected_id, 1);

    type(fixture, "\x1b");
    look(fixture);
    mouse_press(console, click);
    assert_int_equal(pending->selected_id, 2);
}

static void a_narrowed_escalation_still_needs_yes(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_PENDING);
    record->decision = DECISION_ESCALATE;
    Claim *claim = open_claim(fixture, record);
    read_screen(fixture);
    type(fixture, "e o");
    assert_int_equal(count_waiting(fixture), 1);
    type(fixture, "yes\n");
    start_approved(fixture, claim);
    assert_int_equal(record->withheld.count, 1);
}

static void what_cannot_be_withheld_says_why(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_PENDING);
    record->capabilities.full_access = true;
    open_claim(fixture, record);
    read_screen(fixture);
    type(fixture, "e ");
    assert_contains(look(fixture), "not fully confined");
    const Answer answer = {.approved = true, .narrowing.withheld = record->diff};
    assert_false(queue_answer(fixture->engine.store, record->id, &answer, &fixture->base->error));
}

static void one_host_of_two_needs_a_backend_that_lists_hosts(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_PENDING);
    need(fixture, record, CAP_NET, "other.test");
    const CapSet one = {record->diff.items, 1, 1};
    Error *error = &fixture->base->error;
    assert_true(withholding_check(fixture->arena, record, &one, GUARD_LISTED_HOSTS, error));
    assert_false(withholding_check(fixture->arena, record, &one, GUARD_NETWORK, error));
    assert_true(withholding_check(fixture->arena, record, &record->diff, GUARD_NETWORK, error));
}

static void the_workspace_takes_git_along_and_limits_go_back(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_PENDING);
    const int64_t usual_mb = record->capabilities.memory_mb++;
    need(fixture, record, CAP_WRITE, path_join(fixture->arena, record->workspace, ".git/hooks"));
    CapSet withheld = {0};
    capset_add(fixture->arena, &withheld, CAP_WRITE, record->workspace);
    capset_add(fixture->arena, &withheld, CAP_MEMORY, "1000000");
    const Capabilities left = narrowed_capabilities(fixture->arena, record, &withheld);
    assert_false(capset_has_kind(&left.access, CAP_WRITE));
    assert_true(capset_has(&left.access, CAP_READ, record->workspace));
    assert_int_equal(left.memory_mb, usual_mb);
}

static void home_is_never_trusted(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_PENDING);
    record->workspace = record->grant_owner = fixture->base->home;
    open_claim(fixture, record);
    look(fixture);
    type(fixture, "t");
    assert_contains(look(fixture), "only just appeared");
    read_screen(fixture);
    type(fixture, "t");
    assert_contains(look(fixture), "holds your whole home directory");
    type(fixture, "y");
    assert_int_equal(all_grants(fixture).count, 0);
}

static void marks_leave_out_escalations_and_the_unseen(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *escalated = fetching(fixture, "fetch b", OUTCOME_PENDING);
    escalated->decision = DECISION_ESCALATE;
    open_claim(fixture, fetching(fixture, "fetch a", OUTCOME_PENDING));
    open_claim(fixture, escalated);
    open_claim(fixture, fetching(fixture, "fetch c", OUTCOME_PENDING));
    look(fixture);
    type(fixture, "j");
    read_screen(fixture);
    type(fixture, "m");
    assert_contains(look(fixture), "An escalation is answered on its own");
    type(fixture, "Mo");
    assert_contains(look(fixture), "Allow 1 marked request once?");
    type(fixture, "y");
    assert_int_equal(count_waiting(fixture), 2);
    assert_contains(look(fixture), "$ fetch b");
}

static void missed_requests_are_grouped_until_dealt_with(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *wider = fetching(fixture, "fetch a", OUTCOME_EXPIRED);
    need(fixture, wider, CAP_ENV, "COLOUR");
    open_claim(fixture, wider);
    open_claim(fixture, fetching(fixture, "fetch a", OUTCOME_EXPIRED));
    open_claim(fixture, fetching(fixture, "fetch a", OUTCOME_EXPIRED));
    assert_int_equal(all_misses(fixture).count, 2);
    assert_int_equal(all_misses(fixture).items[0].count, 2);
    look(fixture);
    type(fixture, "j");
    look(fixture);
    type(fixture, "x");
    assert_int_equal(all_misses(fixture).count, 1);

    open_claim(fixture, fetching(fixture, "fetch a", OUTCOME_EXPIRED));
    assert_int_equal(all_misses(fixture).items[0].count, 1);
    open_claim(fixture, fetching(fixture, "fetch a", OUTCOME_SUCCESS));
    assert_int_equal(all_misses(fixture).count, 1);
    assert_int_equal(all_misses(fixture).items[0].latest.id, wider->id);

    Grant grant = {
        .scope = SCOPE_PERMANENT, .workspace = wider->workspace, .terms = wider->offers.items[0]};
    assert_true(grants_add(fixture->engine.store, &grant, ANSWERED_BY_CLI, &fixture->base->error));
    assert_int_equal(all_misses(fixture).count, 0);
}

static void a_missed_escalation_needs_yes(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = fetching(fixture, "fetch a", OUTCOME_EXPIRED);
    record->decision = DECISION_ESCALATE;
    open_claim(fixture, record);
    look(fixture);
    type(fixture, "j");
    read_screen(fixture);
    type(fixture, "osy\n");
    assert_int_equal(all_grants(fixture).count, 0);
    type(fixture, "yes\n");
    assert_int_equal(all_grants(fixture).count, 1);
}

static bool grant_afterwards(ConsoleFixture *fixture, Record *record)
{
    open_claim(fixture, record);
    const Answer answer = {.approved = true, .scope = SCOPE_SESSION, .by = ANSWERED_BY_CLI};
    return queue_grant_afterwards(fixture->engine.store, record->id, &answer,
                                  &fixture->base->error);
}

static void only_some_records_can_be_granted_afterwards(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *blocked = fetching(fixture, "fetch a", OUTCOME_DENIED);
    blocked->decision = DECISION_DENY;
    Record *unconfirmed = fetching(fixture, "fetch a", OUTCOME_DENIED);
    unconfirmed->decision = DECISION_ESCALATE;
    Record *once_only = fetching(fixture, "fetch a", OUTCOME_EXPIRED);
    once_only->offers.count = 0;
    assert_false(grant_afterwards(fixture, blocked));
    assert_false(grant_afterwards(fixture, unconfirmed));
    assert_false(grant_afterwards(fixture, once_only));
    assert_false(grant_afterwards(fixture, fetching(fixture, "fetch a", OUTCOME_PENDING)));
    assert_int_equal(all_grants(fixture).count, 0);
    assert_true(grant_afterwards(fixture, fetching(fixture, "fetch a", OUTCOME_DENIED)));
    assert_int_equal(all_grants(fixture).count, 1);
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        CONSOLE_TEST(the_run_and_the_grant_get_only_the_rest),
        CONSOLE_TEST(leaving_the_checklist_forgets_it),
        CONSOLE_TEST(the_mouse_on_the_queue_leaves_the_checklist_alone),
        CONSOLE_TEST(a_narrowed_escalation_still_needs_yes),
        CONSOLE_TEST(what_cannot_be_withheld_says_why),
        CONSOLE_TEST(one_host_of_two_needs_a_backend_that_lists_hosts),
        CONSOLE_TEST(the_workspace_takes_git_along_and_limits_go_back),
        CONSOLE_TEST(home_is_never_trusted),
        CONSOLE_TEST(marks_leave_out_escalations_and_the_unseen),
        CONSOLE_TEST(missed_requests_are_grouped_until_dealt_with),
        CONSOLE_TEST(a_missed_escalation_needs_yes),
        CONSOLE_TEST(only_some_records_can_be_granted_afterwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
