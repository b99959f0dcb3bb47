/* Narrowing, trust, marks and missed requests: the Pending view's state and keys. */
#include "tests/unit/support/console_fixture.h"

#include "engine/approval/grants.h"
#include "engine/approval/missed.h"
#include "engine/base/path.h"
#include "engine/caps/mode.h"
#include "engine/pipeline/withholding.h"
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

static void need(Desk *desk, Record *record, CapKind kind, const char *value)
{
    capset_add(desk->arena, &record->diff, kind, value);
    capset_add(desk->arena, &record->capabilities.access, kind, value);
    capset_add(desk->arena, &record->offers.items[0].capabilities, kind, value);
}

/* It asks for a host, and its checklist is that host and then its pattern. */
static Record *fetching(Desk *desk, const char *command, Outcome outcome)
{
    const char *root = desk->fixture->workspace;
    Record *record = ARENA_NEW(desk->arena, Record);
    record->command = command;
    record->cwd = record->workspace = record->grant_owner = root;
    record->session = "test";
    record->decision = DECISION_ASK;
    record->outcome = outcome;
    record->backend = WHOLE.name;
    record->capabilities =
        mode_capabilities(desk->arena, MODE_WORKSPACE_WRITE, &(Workspace){.root = root});
    GrantTerms offer = {.key = command, .pattern = "fetch *"};
    VECTOR_PUSH(desk->arena, &offer.exact, (ExactWords){"exact", command});
    VECTOR_PUSH(desk->arena, &record->offers, offer);
    need(desk, record, CAP_NET, "example.test");
    return record;
}

static Claim *open_claim(Desk *desk, Record *record)
{
    desk->engine.registry = &REGISTRY;
    Claim *claim = claim_open(desk->engine.store, desk->arena, record, NULL, &desk->fixture->error);
    assert_non_null(claim);
    VECTOR_PUSH(desk->arena, &desk->claims, claim);
    return claim;
}

static Grants all_grants(Desk *desk)
{
    Grants grants = {0};
    assert_true(grants_list(desk->engine.store, desk->arena, &grants, &desk->fixture->error));
    return grants;
}

static Misses all_misses(Desk *desk)
{
    Misses misses = {0};
    assert_true(missed_list(desk->engine.store, desk->arena, &misses, &desk->fixture->error));
    return misses;
}

static size_t count_waiting(Desk *desk)
{
    Records waiting = {0};
    assert_true(queue_pending(desk->engine.store, desk->arena, &waiting, &desk->fixture->error));
    return waiting.count;
}

static void start_approved(Desk *desk, Claim *claim)
{
    assert_int_equal(claim_wait(claim, 0, -1, &desk->fixture->error), WAIT_APPROVED);
    assert_ok(desk->fixture, claim_start(claim, NULL, &desk->fixture->error));
}

static void the_run_and_the_grant_get_only_the_rest(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_PENDING);
    need(desk, record, CAP_ENV, "COLOUR");
    Claim *claim = open_claim(desk, record);
    read_screen(desk);
    type(desk, "e G s");
    start_approved(desk, claim);
    assert_false(capset_has_kind(&record->capabilities.access, CAP_NET));
    assert_true(capset_has_kind(&record->capabilities.access, CAP_ENV));
    const Grants grants = all_grants(desk);
    assert_int_equal(grants.count, 1);
    assert_string_equal(grants.items[0].terms.key, "exact");
    assert_int_equal(grants.items[0].terms.capabilities.count, 1);
    look(desk);
    type(desk, "j");
    assert_contains(look(desk), "example.test  withheld");
}

static void leaving_the_checklist_forgets_it(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_PENDING);
    Claim *claim = open_claim(desk, record);
    read_screen(desk);
    type(desk, "e \x1b");
    assert_null(strstr(look(desk), "withheld"));
    type(desk, "o");
    start_approved(desk, claim);
    assert_true(capset_has_kind(&record->capabilities.access, CAP_NET));
}

static void the_mouse_on_the_queue_leaves_the_checklist_alone(void **state)
{
    Desk *desk = *state;
    open_claim(desk, fetching(desk, "fetch a", OUTCOME_PENDING));
    open_claim(desk, fetching(desk, "fetch b", OUTCOME_PENDING));
    read_screen(desk);
    type(desk, "e");
    look(desk);
    Console *console = desk->console;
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

    type(desk, "\x1b");
    look(desk);
    mouse_press(console, click);
    assert_int_equal(pending->selected_id, 2);
}

static void a_narrowed_escalation_still_needs_yes(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_PENDING);
    record->decision = DECISION_ESCALATE;
    Claim *claim = open_claim(desk, record);
    read_screen(desk);
    type(desk, "e o");
    assert_int_equal(count_waiting(desk), 1);
    type(desk, "yes\n");
    start_approved(desk, claim);
    assert_int_equal(record->withheld.count, 1);
}

static void what_cannot_be_withheld_says_why(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_PENDING);
    record->capabilities.full_access = true;
    open_claim(desk, record);
    read_screen(desk);
    type(desk, "e ");
    assert_contains(look(desk), "not fully confined");
    const Answer answer = {.approved = true, .narrowing.withheld = record->diff};
    assert_false(queue_answer(desk->engine.store, record->id, &answer, &desk->fixture->error));
}

static void one_host_of_two_needs_a_backend_that_lists_hosts(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_PENDING);
    need(desk, record, CAP_NET, "other.test");
    const CapSet one = {record->diff.items, 1, 1};
    Error *error = &desk->fixture->error;
    assert_true(withholding_check(desk->arena, record, &one, GUARD_LISTED_HOSTS, error));
    assert_false(withholding_check(desk->arena, record, &one, GUARD_NETWORK, error));
    assert_true(withholding_check(desk->arena, record, &record->diff, GUARD_NETWORK, error));
}

static void the_workspace_takes_git_along_and_limits_go_back(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_PENDING);
    const int64_t usual_mb = record->capabilities.memory_mb++;
    need(desk, record, CAP_WRITE, path_join(desk->arena, record->workspace, ".git/hooks"));
    CapSet withheld = {0};
    capset_add(desk->arena, &withheld, CAP_WRITE, record->workspace);
    capset_add(desk->arena, &withheld, CAP_MEMORY, "1000000");
    const Capabilities left = narrowed_capabilities(desk->arena, record, &withheld);
    assert_false(capset_has_kind(&left.access, CAP_WRITE));
    assert_true(capset_has(&left.access, CAP_READ, record->workspace));
    assert_int_equal(left.memory_mb, usual_mb);
}

static void home_is_never_trusted(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_PENDING);
    record->workspace = record->grant_owner = desk->fixture->home;
    open_claim(desk, record);
    look(desk);
    type(desk, "t");
    assert_contains(look(desk), "only just appeared");
    read_screen(desk);
    type(desk, "t");
    assert_contains(look(desk), "holds your whole home directory");
    type(desk, "y");
    assert_int_equal(all_grants(desk).count, 0);
}

static void marks_leave_out_escalations_and_the_unseen(void **state)
{
    Desk *desk = *state;
    Record *escalated = fetching(desk, "fetch b", OUTCOME_PENDING);
    escalated->decision = DECISION_ESCALATE;
    open_claim(desk, fetching(desk, "fetch a", OUTCOME_PENDING));
    open_claim(desk, escalated);
    open_claim(desk, fetching(desk, "fetch c", OUTCOME_PENDING));
    look(desk);
    type(desk, "j");
    read_screen(desk);
    type(desk, "m");
    assert_contains(look(desk), "An escalation is answered on its own");
    type(desk, "Mo");
    assert_contains(look(desk), "Allow 1 marked request once?");
    type(desk, "y");
    assert_int_equal(count_waiting(desk), 2);
    assert_contains(look(desk), "$ fetch b");
}

static void missed_requests_are_grouped_until_dealt_with(void **state)
{
    Desk *desk = *state;
    Record *wider = fetching(desk, "fetch a", OUTCOME_EXPIRED);
    need(desk, wider, CAP_ENV, "COLOUR");
    open_claim(desk, wider);
    open_claim(desk, fetching(desk, "fetch a", OUTCOME_EXPIRED));
    open_claim(desk, fetching(desk, "fetch a", OUTCOME_EXPIRED));
    assert_int_equal(all_misses(desk).count, 2);
    assert_int_equal(all_misses(desk).items[0].count, 2);
    look(desk);
    type(desk, "j");
    look(desk);
    type(desk, "x");
    assert_int_equal(all_misses(desk).count, 1);

    open_claim(desk, fetching(desk, "fetch a", OUTCOME_EXPIRED));
    assert_int_equal(all_misses(desk).items[0].count, 1);
    open_claim(desk, fetching(desk, "fetch a", OUTCOME_SUCCESS));
    assert_int_equal(all_misses(desk).count, 1);
    assert_int_equal(all_misses(desk).items[0].latest.id, wider->id);

    Grant grant = {
        .scope = SCOPE_PERMANENT, .workspace = wider->workspace, .terms = wider->offers.items[0]};
    assert_true(grants_add(desk->engine.store, &grant, ANSWERED_BY_CLI, &desk->fixture->error));
    assert_int_equal(all_misses(desk).count, 0);
}

static void a_missed_escalation_needs_yes(void **state)
{
    Desk *desk = *state;
    Record *record = fetching(desk, "fetch a", OUTCOME_EXPIRED);
    record->decision = DECISION_ESCALATE;
    open_claim(desk, record);
    look(desk);
    type(desk, "j");
    read_screen(desk);
    type(desk, "osy\n");
    assert_int_equal(all_grants(desk).count, 0);
    type(desk, "yes\n");
    assert_int_equal(all_grants(desk).count, 1);
}

static bool grant_afterwards(Desk *desk, Record *record)
{
    open_claim(desk, record);
    const Answer answer = {.approved = true, .scope = SCOPE_SESSION, .by = ANSWERED_BY_CLI};
    return queue_grant_afterwards(desk->engine.store, record->id, &answer, &desk->fixture->error);
}

static void only_some_records_can_be_granted_afterwards(void **state)
{
    Desk *desk = *state;
    Record *blocked = fetching(desk, "fetch a", OUTCOME_DENIED);
    blocked->decision = DECISION_DENY;
    Record *unconfirmed = fetching(desk, "fetch a", OUTCOME_DENIED);
    unconfirmed->decision = DECISION_ESCALATE;
    Record *once_only = fetching(desk, "fetch a", OUTCOME_EXPIRED);
    once_only->offers.count = 0;
    assert_false(grant_afterwards(desk, blocked));
    assert_false(grant_afterwards(desk, unconfirmed));
    assert_false(grant_afterwards(desk, once_only));
    assert_false(grant_afterwards(desk, fetching(desk, "fetch a", OUTCOME_PENDING)));
    assert_int_equal(all_grants(desk).count, 0);
    assert_true(grant_afterwards(desk, fetching(desk, "fetch a", OUTCOME_DENIED)));
    assert_int_equal(all_grants(desk).count, 1);
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        DESK_TEST(the_run_and_the_grant_get_only_the_rest),
        DESK_TEST(leaving_the_checklist_forgets_it),
        DESK_TEST(the_mouse_on_the_queue_leaves_the_checklist_alone),
        DESK_TEST(a_narrowed_escalation_still_needs_yes),
        DESK_TEST(what_cannot_be_withheld_says_why),
        DESK_TEST(one_host_of_two_needs_a_backend_that_lists_hosts),
        DESK_TEST(the_workspace_takes_git_along_and_limits_go_back),
        DESK_TEST(home_is_never_trusted),
        DESK_TEST(marks_leave_out_escalations_and_the_unseen),
        DESK_TEST(missed_requests_are_grouped_until_dealt_with),
        DESK_TEST(a_missed_escalation_needs_yes),
        DESK_TEST(only_some_records_can_be_granted_afterwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
