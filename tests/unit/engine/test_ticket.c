/* What only a clock can show. tests/e2e/agents/test_tickets.py has the rest. */
#include "tests/unit/support/support.h"

#include "engine/approval/claim.h"
#include "engine/approval/lifetimes.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/session_paths.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/pipeline/ticket_file.h"
#include "engine/store/requests.h"

static void a_ticket_is_good_only_for_its_time(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    const Host *host = &fixture->host;
    Error *error = &fixture->error;
    Store *store = store_open(arena, host, error);
    assert_ok(fixture, store != NULL);
    store_close(store);
    assert_ok(fixture, directory_make(arena, session_agent_directory(arena, host, "s"), error));

    const int64_t left_ms[] = {HOLD_MS, -1, (int64_t)HOLD_MS * 3 /* the clock went back */};
    for (size_t i = 0; i < COUNT_OF(left_ms); i++) {
        const Ticket issued = {.request.subject.command.line = "ls",
                               .expires_ms = clock_wall_ms() + left_ms[i]};
        const char *word = ticket_new_word(arena, host, "s");
        assert_ok(fixture, ticket_write(arena, host, word, &issued, error));
        Ticket found;
        assert_int_equal(
            ticket_read(arena, host, word, &issued.request.subject.command, &found, error), i == 0);
    }
    assert_contains(error->message, "expired");
}

static void a_held_request_outlives_its_process_until_its_time_is_up(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    Error *error = &fixture->error;
    Store *store = store_open(arena, &fixture->host, error);
    assert_ok(fixture, store != NULL);
    Record asked = {.command = "make",
                    .cwd = "/",
                    .workspace = "/",
                    .grant_owner = "/",
                    .session = "s",
                    .decision = DECISION_ASK,
                    .outcome = OUTCOME_PENDING};
    Claim *claim = claim_open(store, arena, &asked, NULL, error);
    assert_ok(fixture, claim != NULL);
    assert_false(claim_hold(claim, NULL, error));
    const Answer yes = {.approved = true, .by = ANSWERED_BY_CLI};
    assert_ok(fixture,
              queue_answer(store, asked.id, &yes, error) && claim_hold(claim, NULL, error));
    claim_close(claim);

    Record found = {0};
    assert_ok(fixture,
              queue_reap(store, error) && history_get(store, arena, asked.id, &found, error));
    assert_int_equal(found.outcome, OUTCOME_PENDING);

    json_t *fields = json_new_object(arena);
    json_put_string(arena, fields, "outcome", "pending");
    json_put_number(arena, fields, FIELD_HELD_UNTIL, clock_wall_ms() - 1);
    assert_ok(fixture,
              transaction_begin_write(store, error) &&
                  transaction_end(store,
                                  request_change(store, arena, asked.id, EVENT_HELD, fields, error),
                                  error));
    assert_null(claim_resume(store, arena, &asked, &found, error));
    assert_ok(fixture,
              queue_reap(store, error) && history_get(store, arena, asked.id, &found, error));
    assert_int_equal(found.outcome, OUTCOME_EXPIRED);
    assert_true(found.unused);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_ticket_is_good_only_for_its_time),
        FIXTURE_TEST(a_held_request_outlives_its_process_until_its_time_is_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
