#include "tests/unit/support/support.h"

#include "engine/approval/claim.h"
#include "engine/approval/grants.h"
#include "engine/approval/session_paths.h"
#include "engine/approval/sessions.h"
#include "engine/approval/watch.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/database.h"
#include "engine/store/verify.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, HOUR_MS = 3600000 };

typedef struct {
    Fixture *fixture;
    Arena *arena;
    Error *error;
    Store *store;
} Desk;

typedef struct {
    Record record;
    Claim *claim;
} Asked;

#define assert_done(desk, succeeded) assert_ok((desk)->fixture, (succeeded))

static int desk_setup(void **state)
{
    fixture_setup(state);
    Fixture *fixture = *state;
    Desk *desk = ARENA_NEW(fixture->arena, Desk);
    *desk = (Desk){fixture, fixture->arena, &fixture->error,
                   store_open(fixture->arena, &fixture->host, &fixture->error)};
    assert_ok(fixture, desk->store);
    *state = desk;
    return 0;
}

static int desk_teardown(void **state)
{
    Desk *desk = *state;
    store_close(desk->store);
    *state = desk->fixture;
    return fixture_teardown(state);
}

static Asked *ask(Desk *desk, Decision decision)
{
    Asked *asked = ARENA_NEW(desk->arena, Asked);
    asked->record = (Record){.command = "make --token abcdef \xff",
                             .cwd = "/w",
                             .workspace = "/w",
                             .grant_owner = "/owner",
                             .session = "one",
                             .decision = decision,
                             .capabilities = {.preset = "read-only"},
                             .exit_code = NO_EXIT_CODE,
                             .duration_ms = NO_DURATION};
    VECTOR_PUSH(desk->arena, &asked->record.offers, (GrantTerms){.key = "k", .pattern = "make *"});
    asked->claim = claim_open(desk->store, desk->arena, &asked->record, NULL, desk->error);
    assert_done(desk, asked->claim);
    return asked;
}

static bool approve(Desk *desk, const Asked *asked, Scope scope)
{
    const Answer answer = {.approved = true, .scope = scope, .by = ANSWERED_BY_CLI};
    return queue_answer(desk->store, asked->record.id, &answer, desk->error);
}

static WaitResult wait_for(Desk *desk, const Asked *asked, int64_t milliseconds)
{
    return claim_wait(asked->claim, clock_steady_ms() + milliseconds, -1, desk->error);
}

static Record stored(Desk *desk, const Asked *asked)
{
    Record record;
    assert_done(desk,
                history_get(desk->store, desk->arena, asked->record.id, &record, desk->error));
    return record;
}

static size_t count_pending(Desk *desk)
{
    Records pending = {0};
    assert_done(desk, queue_pending(desk->store, desk->arena, &pending, desk->error));
    return pending.count;
}

static Grants find(Desk *desk, const char *workspace, const char *session)
{
    const Strings keys = STRINGS(desk->arena, "k", "other", "k");
    Grants found = {0};
    assert_done(desk, grants_find(desk->store, desk->arena, workspace, session, &keys, &found,
                                  desk->error));
    return found;
}

static void tamper(Desk *desk, const char *sql)
{
    assert_done(desk, database_script(desk->store, sql, desk->error));
}

static void grant(Desk *desk, Scope scope)
{
    Asked *asked = ask(desk, DECISION_ASK);
    assert_done(desk, approve(desk, asked, scope));
    claim_close(asked->claim);
}

static void an_approval_runs_once(void **state)
{
    Desk *desk = *state;
    Asked *asked = ask(desk, DECISION_ASK);
    assert_int_equal(count_pending(desk), 1);
    assert_false(claim_start(asked->claim, NULL, desk->error));
    assert_done(desk, approve(desk, asked, SCOPE_ONCE));
    assert_int_equal(count_pending(desk), 0);
    assert_false(approve(desk, asked, SCOPE_PERMANENT));
    assert_contains(desk->error->message, "already been approved");

    assert_int_equal(wait_for(desk, asked, 0), WAIT_APPROVED); /* it came before the expiry */
    assert_done(desk, claim_start(asked->claim, NULL, desk->error));
    assert_false(claim_start(asked->claim, NULL, desk->error));
    asked->record.outcome = OUTCOME_SUCCESS;
    asked->record.exit_code = 3;
    assert_done(desk, claim_finish(asked->claim, NULL, desk->error));
    claim_close(asked->claim);

    const Record record = stored(desk, asked);
    assert_string_equal(record.command, "make --token [masked] \xff");
    assert_int_equal(record.answered_by, ANSWERED_BY_CLI);
    assert_int_equal(record.scope, SCOPE_ONCE);
    assert_int_equal(record.exit_code, 3);
    assert_int_equal(find(desk, "/owner", "one").count, 0);
    assert_done(desk, history_verify(desk->store, NULL, &(Verified){0}, desk->error));
}

static void an_approval_is_for_what_was_shown(void **state)
{
    Desk *desk = *state;
    Asked *asked = ask(desk, DECISION_ASK);
    assert_done(desk, approve(desk, asked, SCOPE_ONCE));
    const Record shown = asked->record;
    Record changes[] = {shown, shown, shown};
    changes[0].command = "make --token ghijkl \xff"; /* the same when masked */
    changes[1].cwd = "/elsewhere";
    changes[2].capabilities.full_access = true;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        asked->record = changes[i];
        assert_int_equal(wait_for(desk, asked, PATIENCE_MS), WAIT_FAILED);
        assert_false(claim_start(asked->claim, NULL, desk->error));
    }
    asked->record = shown;
    assert_int_equal(wait_for(desk, asked, PATIENCE_MS), WAIT_APPROVED);
    claim_close(asked->claim);
}

static void denial_and_expiry_are_final(void **state)
{
    Desk *desk = *state;
    Asked *denied = ask(desk, DECISION_ESCALATE);
    assert_false(approve(desk, denied, SCOPE_ONCE));
    assert_contains(desk->error->message, "--confirm");
    const Answer no = {.by = ANSWERED_BY_CONSOLE, .message = "not today"};
    assert_done(desk, queue_answer(desk->store, denied->record.id, &no, desk->error));
    assert_false(claim_start(denied->claim, &(GrantIds){0}, desk->error));
    assert_int_equal(wait_for(desk, denied, PATIENCE_MS), WAIT_DENIED);
    assert_string_equal(denied->record.message, "not today");
    claim_close(denied->claim);

    Asked *late = ask(desk, DECISION_ASK);
    assert_int_equal(wait_for(desk, late, 5), WAIT_EXPIRED);
    assert_false(approve(desk, late, SCOPE_ONCE));
    assert_contains(desk->error->message, "expired");
    claim_close(late->claim);
}

static void what_is_written_without_the_key_is_ignored(void **state)
{
    Desk *desk = *state;
    Asked *asked = ask(desk, DECISION_ASK);
    tamper(desk, "INSERT INTO events SELECT 2, time, 'answered', 1, 1, mac, mac, json_object("
                 "'answered_by', 'cli', 'approved', json_extract(body, '$.asked')) FROM events;"
                 "UPDATE requests SET last_event = 2");
    assert_int_equal(count_pending(desk), 1);
    assert_int_equal(wait_for(desk, asked, 0), WAIT_EXPIRED);
    claim_close(asked->claim);

    asked = ask(desk, DECISION_ASK);
    tamper(desk, "UPDATE events SET body = replace(body, 'make', 'echo') WHERE request = 2");
    assert_int_equal(count_pending(desk), 0);
    assert_false(approve(desk, asked, SCOPE_ONCE));
    assert_true(stored(desk, asked).altered);
    claim_close(asked->claim);

    grant(desk, SCOPE_SESSION);
    tamper(desk,
           "CREATE TEMP TABLE saved AS SELECT * FROM grants; UPDATE grants SET session = NULL");
    assert_int_equal(find(desk, "/owner", "one").count, 0);
    tamper(desk, "REPLACE INTO grants SELECT * FROM saved");
    assert_int_equal(find(desk, "/owner", "one").count, 1);
    assert_done(desk, grants_revoke(desk->store, 1, ANSWERED_BY_CLI, desk->error));
    tamper(desk, "REPLACE INTO grants SELECT * FROM saved");
    assert_int_equal(find(desk, "/owner", "one").count, 0);
}

static void a_grant_settles_other_waiters(void **state)
{
    Desk *desk = *state;
    Asked *first = ask(desk, DECISION_ASK);
    Asked *second = ask(desk, DECISION_ASK);
    assert_done(desk, approve(desk, first, SCOPE_SESSION));
    assert_int_equal(wait_for(desk, first, PATIENCE_MS), WAIT_APPROVED);
    assert_int_equal(wait_for(desk, second, PATIENCE_MS), WAIT_GRANTS_CHANGED);
    grant(desk, SCOPE_SESSION); /* the same terms again */

    const Grants found = find(desk, "/owner", "one");
    assert_int_equal(found.count, 1);
    assert_int_equal(find(desk, "/owner", "two").count, 0);
    assert_int_equal(find(desk, "/w", "one").count, 0);
    GrantIds ids = {0};
    VECTOR_PUSH(desk->arena, &ids, found.items[0].id);
    assert_done(desk, claim_start(second->claim, &ids, desk->error));
    assert_int_equal(stored(desk, second).answered_by, ANSWERED_BY_GRANT);
    assert_int_equal(find(desk, "/owner", "one").items[0].uses, 1);

    assert_done(desk, grants_revoke(desk->store, ids.items[0], ANSWERED_BY_CLI, desk->error));
    assert_null(claim_open(desk->store, desk->arena, &first->record, &ids, desk->error));
    assert_contains(desk->error->message, "revoked");
    claim_close(first->claim);
    claim_close(second->claim);
}

static void an_idle_session_ends_for_good(void **state)
{
    Desk *desk = *state;
    const char *tmp = session_tmp_directory(desk->arena, &desk->fixture->host, "one");
    grant(desk, SCOPE_PERMANENT);
    static const int IDLE_HOURS[] = {11, 13, -1};
    for (size_t i = 0; i < COUNT_OF(IDLE_HOURS); i++) {
        grant(desk, SCOPE_SESSION);
        fixture_write(desk->fixture, path_join(desk->arena, tmp, "script"), "x");
        tamper(desk, str_format(desk->arena, "UPDATE sessions SET last_seen = last_seen - (%d)",
                                IDLE_HOURS[i] * HOUR_MS));
        const bool lasts = i == 0;
        assert_int_equal(find(desk, "/owner", "one").count, 1 + lasts);
        claim_close(ask(desk, DECISION_ASK)->claim);
        assert_int_equal(find(desk, "/owner", "one").count, 1 + lasts);
        Strings left = {0};
        assert_done(desk,
                    directory_list(desk->arena, path_parent(desk->arena, tmp), &left, desk->error));
        assert_int_equal(left.count, lasts);
    }
    grant(desk, SCOPE_SESSION);
    size_t revoked = 0;
    assert_done(desk, session_end(desk->store, "one", ANSWERED_BY_CLI, &revoked, desk->error));
    assert_int_equal(revoked, 1);
    assert_false(session_end(desk->store, "one", ANSWERED_BY_CLI, &revoked, desk->error));
    assert_int_equal(find(desk, "/owner", "two").count, 1);
}

static void a_watch_wakes_at_a_change_and_at_a_death(void **state)
{
    Desk *desk = *state;
    Watch *watch = watch_open(desk->store, desk->arena, desk->error);
    WatchEvents events = {0};
    assert_done(desk, watch && watch_wait(watch, -1, 0, NULL, &events, desk->error));
    assert_false(events.changed);
    Asked *asked = ask(desk, DECISION_ASK);
    assert_done(desk, watch_wait(watch, -1, PATIENCE_MS, NULL, &events, desk->error));
    assert_true(events.changed);
    assert_int_equal(count_pending(desk), 1);
    assert_done(desk, watch_wait(watch, -1, 0, NULL, &events, desk->error));
    assert_false(events.changed); /* reading is no change */

    const pid_t holder = fork();
    if (holder == 0) {
        _exit(usleep(50000));
    }
    claim_close(asked->claim); /* the child now holds the request alone */
    assert_done(desk, watch_wait(watch, -1, PATIENCE_MS, NULL, &events, desk->error));
    assert_true(events.changed);
    assert_int_equal(stored(desk, asked).outcome, OUTCOME_INTERRUPTED);
    assert_int_equal(waitpid(holder, NULL, 0), holder);
    watch_close(watch);
}

/* Each opening recovers the log afresh, as a new process does. */
static void the_log_stays_small_over_many_runs(void **state)
{
    Desk *desk = *state;
    for (int run = 0; run < 300; run++) {
        store_close(desk->store);
        desk->store = store_open(desk->arena, &desk->fixture->host, desk->error);
        assert_done(desk, desk->store);
        claim_close(ask(desk, DECISION_ASK)->claim);
    }
    struct stat log;
    assert_int_equal(stat(str_format(desk->arena, "%s-wal", desk->store->path), &log), 0);
    assert_in_range(log.st_size, 0, 1024 * 1024);
    Records records = {0};
    assert_done(desk,
                history_list(desk->store, desk->arena, &(HistoryFilter){0}, &records, desk->error));
    assert_int_equal(records.count, 300);
}

#define DESK_TEST(function) cmocka_unit_test_setup_teardown(function, desk_setup, desk_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(an_approval_runs_once),
        DESK_TEST(an_approval_is_for_what_was_shown),
        DESK_TEST(denial_and_expiry_are_final),
        DESK_TEST(what_is_written_without_the_key_is_ignored),
        DESK_TEST(a_grant_settles_other_waiters),
        DESK_TEST(an_idle_session_ends_for_good),
        DESK_TEST(a_watch_wakes_at_a_change_and_at_a_death),
        DESK_TEST(the_log_stays_small_over_many_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
