/* The History view's state and keys, and the slices of work behind them. */
#include "tests/unit/support/console_fixture.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/store/retention.h"
#include "tui/console/history/history.h"

#include <locale.h>
#include <string.h>
#include <sys/stat.h>

enum { MANY = 2 * WINDOW_ROWS, BEYOND_ONE_SWEEP = 2200 };

static Store *store_of(const Desk *desk)
{
    return desk->engine.store;
}

/* Keeps its claim only if it is live. */
static void add(Desk *desk, Record record)
{
    record.cwd = record.workspace = record.grant_owner = desk->fixture->workspace;
    record.session = record.session ? record.session : "one";
    record.deadline_ms = clock_wall_ms() + 600000;
    Record *kept = ARENA_NEW(desk->arena, Record);
    *kept = record;
    Claim *claim =
        claim_open(store_of(desk), desk->arena, kept, &(GrantIds){0}, &desk->fixture->error);
    assert_ok(desk->fixture, claim != NULL);
    if (outcome_is_live(record.outcome)) {
        VECTOR_PUSH(desk->arena, &desk->claims, claim);
    } else {
        claim_close(claim);
    }
}

static void add_runs(Desk *desk, int count)
{
    for (int i = 1; i <= count; i++) {
        add(desk, (Record){.command = str_format(desk->arena, "cat page-%d.", i),
                           .outcome = OUTCOME_SUCCESS});
    }
}

static void add_question(Desk *desk, const char *command, Outcome outcome)
{
    Record record = {.command = command,
                     .session = "two",
                     .risk = RISK_CAUTION,
                     .decision = DECISION_ASK,
                     .outcome = outcome};
    VECTOR_PUSH(desk->arena, &record.parts, (RecordPart){"rm", RISK_CAUTION, "removes", {0, 2}});
    VECTOR_PUSH(desk->arena, &record.offers, (GrantTerms){.key = "rm", .pattern = "rm *"});
    add(desk, record);
}

/* Works until there is nothing left to do, and returns the screen. */
static const char *settle(Desk *desk)
{
    console_load(desk->console);
    for (int steps = 0; console_work(desk->console); steps++) {
        assert_true(steps < 10000);
    }
    return look(desk);
}

static const char *after(Desk *desk, const char *keys)
{
    type(desk, keys);
    return settle(desk);
}

static HistoryView *open_history(Desk *desk)
{
    size_t index = 0;
    while (!str_equal(VIEWS[index]->name, "History")) {
        index++;
    }
    console_show_view(desk->console, index);
    settle(desk);
    return desk->console->slots[index].state;
}

static void paging_passes_every_request_in_a_bounded_window(void **state)
{
    Desk *desk = *state;
    add_runs(desk, MANY);
    const HistoryView *view = open_history(desk);
    for (int direction = 0; direction < 2; direction++) {
        for (int64_t expected = view->shown.id; expected >= 1 && expected <= MANY;
             expected += direction ? view->page : -view->page) {
            assert_int_equal(view->shown.id, expected);
            assert_true(view->window.count < WINDOW_ROWS);
            console_press(desk->console,
                          (Key){direction ? PRESS_PAGE_UP : PRESS_PAGE_DOWN, ORIGIN_TYPED});
            settle(desk);
        }
        assert_int_equal(view->shown.id, direction ? MANY : 1);
    }
    assert_contains(after(desk, "Gk"), "page-1.");
    assert_int_equal(view->shown.id, 1);
    after(desk, "g");
    assert_int_equal(view->shown.id, MANY);
}

static void a_search_follows_the_typing_and_can_be_stopped(void **state)
{
    Desk *desk = *state;
    add_question(desk, "rm NEEDLE", OUTCOME_DENIED);
    add_runs(desk, BEYOND_ONE_SWEEP);
    const HistoryView *view = open_history(desk);
    assert_contains(after(desk, "/page-219"), "11 matching requests");
    assert_contains(after(desk, "\x1b"), "2,201 requests");

    type(desk, "/needle\n");
    for (int i = 0; i < 3; i++) {
        assert_true(console_work(desk->console));
    }
    assert_contains(look(desk), "searching 93%");
    assert_contains(after(desk, "\x1b"), "stopped");
    assert_int_equal(view->window.count, 0);
    assert_contains(after(desk, "g"), "rm NEEDLE");
}

static void filters_combine_and_one_key_clears_them(void **state)
{
    Desk *desk = *state;
    add_runs(desk, 2);
    add(desk, (Record){.command = "wc", .tool = "count", .outcome = OUTCOME_SUCCESS});
    add_question(desk, "rm a", OUTCOME_DENIED);
    open_history(desk);
    assert_contains(settle(desk), "25% needed a question");
    assert_contains(after(desk, "S\n"), "1 matching request ");
    assert_contains(after(desk, "L"), "level:safe session:two");
    assert_contains(settle(desk), "No request matches");
    assert_contains(after(desk, "L"), "100% needed a question");
    assert_contains(after(desk, "cOOO"), "3 matching requests");
    assert_contains(after(desk, "T\n"), "outcome:success tool:count");
    assert_contains(after(desk, "cWsoon\n"), "or an age (2h)");
    assert_contains(after(desk, "W1h\n"), "4 matching requests");
    assert_contains(after(desk, "W2999-01-01\n"), "0 matching requests");
    assert_contains(after(desk, "c"), "4 requests");
}

static void arrivals_move_the_selection_only_while_following(void **state)
{
    Desk *desk = *state;
    const HistoryView *view = open_history(desk);
    assert_contains(settle(desk), "Nothing has been recorded");
    add_runs(desk, 3);
    assert_contains(settle(desk), "following");
    assert_int_equal(view->shown.id, 3);
    after(desk, "j");
    add_runs(desk, 1);
    settle(desk);
    assert_int_equal(view->shown.id, 2);
    add_runs(desk, MANY);
    settle(desk);
    assert_int_equal(view->shown.id, 2);
    after(desk, "f");
    assert_int_equal(view->shown.id, MANY + 4);
}

static void a_request_that_ends_joins_the_filter_and_can_be_granted(void **state)
{
    Desk *desk = *state;
    desk->width = 120;
    add_question(desk, "rm a", OUTCOME_PENDING);
    add_runs(desk, 2);
    open_history(desk);
    assert_contains(after(desk, "OOOOOO"), "0 matching");
    assert_ok(desk->fixture, queue_answer(store_of(desk), 1, &(Answer){.by = ANSWERED_BY_CLI},
                                          &desk->fixture->error));
    assert_contains(settle(desk), "1 matching request ");
    assert_contains(after(desk, "s"), "Ignored");
    read_screen(desk);
    assert_contains(after(desk, "s"), "Granted #1");
    assert_contains(settle(desk), "chain intact");
}

static void what_is_not_on_screen_cannot_be_granted(void **state)
{
    Desk *desk = *state;
    add_question(desk, "rm a", OUTCOME_DENIED);
    open_history(desk);
    read_screen(desk);
    assert_contains(after(desk, "s"), "Nothing is on screen");
    assert_contains(after(desk, "\n"), "$ rm a");
    assert_int_equal(desk->console->subject, 1);
}

static void an_export_is_private_whole_and_replaces_nothing(void **state)
{
    Desk *desk = *state;
    add_runs(desk, 100);
    open_history(desk);
    const char *path = str_format(desk->arena, "%s/out.csv", desk->fixture->workspace);
    const char *keys = str_format(desk->arena, "E%s\n", path);
    type(desk, keys);
    assert_true(console_work(desk->console) && console_work(desk->console));
    assert_contains(look(desk), "exporting 32%");
    assert_contains(after(desk, "\x1b"), "stopped");
    assert_false(file_exists(path) || file_exists(str_format(desk->arena, "%s.partial", path)));

    after(desk, "/page-1\n");
    type(desk, keys);
    assert_contains(after(desk, "c"), "Exported 12 requests");
    assert_contains(after(desk, keys), "exists already");
    assert_contains(after(desk, "Eout.txt\n"), "must end in");
    Text content = text_new(desk->arena);
    assert_ok(desk->fixture, file_read(path, SIZE_MAX / 2, &content, &desk->fixture->error));
    assert_int_equal(strings_split(desk->arena, text_string(&content), '\n').count, 13);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void closing_during_an_export_leaves_no_file(void **state)
{
    Desk *desk = *state;
    add_runs(desk, 100);
    open_history(desk);
    const char *path = str_format(desk->arena, "%s/out.csv", desk->fixture->workspace);
    const char *partial = str_format(desk->arena, "%s.partial", path);
    type(desk, str_format(desk->arena, "E%s\n", path));
    assert_true(console_work(desk->console));
    assert_contains(look(desk), "exporting");
    console_close(desk->console);
    assert_false(file_exists(path) || file_exists(partial));
}

static void writing_and_pruning_during_a_check_are_no_fault(void **state)
{
    Desk *desk = *state;
    add_runs(desk, MANY);
    const HistoryView *view = open_history(desk);
    type(desk, "V");
    while (view->check_percent < 50) {
        add_runs(desk, 1);
        assert_true(console_work(desk->console));
        assert_int_equal(view->chain, CHAIN_CHECKING);
    }
    int64_t removed = 0;
    assert_ok(desk->fixture,
              history_prune(store_of(desk), INT64_MAX, &removed, &desk->fixture->error));
    add_runs(desk, 2);
    assert_contains(settle(desk), "chain intact");
    assert_contains(settle(desk), " 2 requests");
}

static void a_hidden_view_does_no_work(void **state)
{
    Desk *desk = *state;
    const HistoryView *view = open_history(desk);
    type(desk, "1");
    add_runs(desk, 1);
    settle(desk);
    assert_int_equal(view->tally.summary.total, 0);
}

static void a_summary_ranks_programs_and_places_activity(void **state)
{
    Desk *desk = *state;
    Summary *summary = ARENA_NEW(desk->arena, Summary);
    for (int i = 0; i < 4 * SUMMARY_PROGRAMS; i++) {
        const char *program = i % 2 ? "git" : str_format(desk->arena, "rare-%d", i);
        summary_add(summary, &(HistoryEntry){i, i, RISK_CAUTION, true, program});
    }
    summary_add(summary, &(HistoryEntry){.time_ms = 1000000, .program = "git"});
    assert_string_equal(summary->programs[0].name, "git");
    assert_int_equal(summary->programs[0].count, 2 * SUMMARY_PROGRAMS);
    assert_true(summary_activity(summary, 0, 3) == 1024 * summary_activity(summary, 2, 3));
    assert_true(summary_activity(summary, 1, 3) == 0);
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        DESK_TEST(paging_passes_every_request_in_a_bounded_window),
        DESK_TEST(a_search_follows_the_typing_and_can_be_stopped),
        DESK_TEST(filters_combine_and_one_key_clears_them),
        DESK_TEST(arrivals_move_the_selection_only_while_following),
        DESK_TEST(a_request_that_ends_joins_the_filter_and_can_be_granted),
        DESK_TEST(what_is_not_on_screen_cannot_be_granted),
        DESK_TEST(an_export_is_private_whole_and_replaces_nothing),
        DESK_TEST(closing_during_an_export_leaves_no_file),
        DESK_TEST(writing_and_pruning_during_a_check_are_no_fault),
        DESK_TEST(a_hidden_view_does_no_work),
        DESK_TEST(a_summary_ranks_programs_and_places_activity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
