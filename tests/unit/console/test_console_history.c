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

static Store *store_of(const ConsoleFixture *fixture)
{
    return fixture->engine.store;
}

/* Keeps its claim only if it is live. */
static void add(ConsoleFixture *fixture, Record record)
{
    record.cwd = record.workspace = record.grant_owner = fixture->base->workspace;
    record.session = record.session ? record.session : "one";
    record.deadline_ms = clock_wall_ms() + 600000;
    Record *kept = ARENA_NEW(fixture->arena, Record);
    *kept = record;
    Claim *claim =
        claim_open(store_of(fixture), fixture->arena, kept, &(GrantIds){0}, &fixture->base->error);
    assert_ok(fixture->base, claim != NULL);
    if (outcome_is_live(record.outcome)) {
        VECTOR_PUSH(fixture->arena, &fixture->claims, claim);
    } else {
        claim_close(claim);
    }
}

static void add_runs(ConsoleFixture *fixture, int count)
{
    for (int i = 1; i <= count; i++) {
        add(fixture, (Record){.command = str_format(fixture->arena, "cat page-%d.", i),
                              .outcome = OUTCOME_SUCCESS});
    }
}

static void add_question(ConsoleFixture *fixture, const char *command, Outcome outcome)
{
    Record record = {.command = command,
                     .session = "two",
                     .risk = RISK_CAUTION,
                     .decision = DECISION_ASK,
                     .outcome = outcome};
    VECTOR_PUSH(fixture->arena, &record.parts, (RecordPart){"rm", RISK_CAUTION, "removes", {0, 2}});
    VECTOR_PUSH(fixture->arena, &record.offers, (GrantTerms){.key = "rm", .pattern = "rm *"});
    add(fixture, record);
}

/* Works until there is nothing left to do, and returns the screen. */
static const char *settle(ConsoleFixture *fixture)
{
    console_load(fixture->console);
    for (int steps = 0; console_work(fixture->console); steps++) {
        assert_true(steps < 10000);
    }
    return look(fixture);
}

static const char *after(ConsoleFixture *fixture, const char *keys)
{
    type(fixture, keys);
    return settle(fixture);
}

static HistoryView *open_history(ConsoleFixture *fixture)
{
    size_t index = 0;
    while (!str_equal(VIEWS[index]->name, "History")) {
        index++;
    }
    console_show_view(fixture->console, index);
    settle(fixture);
    return fixture->console->slots[index].state;
}

static void paging_passes_every_request_in_a_bounded_window(void **state)
{
    ConsoleFixture *fixture = *state;
    add_runs(fixture, MANY);
    const HistoryView *view = open_history(fixture);
    for (int direction = 0; direction < 2; direction++) {
        for (int64_t expected = view->shown.id; expected >= 1 && expected <= MANY;
             expected += direction ? view->page : -view->page) {
            assert_int_equal(view->shown.id, expected);
            assert_true(view->window.count < WINDOW_ROWS);
            console_press(fixture->console,
                          (KeyPress){direction ? PRESS_PAGE_UP : PRESS_PAGE_DOWN, ORIGIN_TYPED});
            settle(fixture);
        }
        assert_int_equal(view->shown.id, direction ? MANY : 1);
    }
    assert_contains(after(fixture, "Gk"), "page-1.");
    assert_int_equal(view->shown.id, 1);
    after(fixture, "g");
    assert_int_equal(view->shown.id, MANY);
}

static void a_search_follows_the_typing_and_can_be_stopped(void **state)
{
    ConsoleFixture *fixture = *state;
    add_question(fixture, "rm NEEDLE", OUTCOME_DENIED);
    add_runs(fixture, BEYOND_ONE_SWEEP);
    const HistoryView *view = open_history(fixture);
    assert_contains(after(fixture, "/page-219"), "11 matching requests");
    assert_contains(after(fixture, "\x1b"), "2,201 requests");

    type(fixture, "/needle\n");
    for (int i = 0; i < 3; i++) {
        assert_true(console_work(fixture->console));
    }
    assert_contains(look(fixture), "searching 93%");
    assert_contains(after(fixture, "\x1b"), "stopped");
    assert_int_equal(view->window.count, 0);
    assert_contains(after(fixture, "g"), "rm NEEDLE");
}

static void filters_combine_and_one_key_clears_them(void **state)
{
    ConsoleFixture *fixture = *state;
    add_runs(fixture, 2);
    add(fixture, (Record){.command = "wc", .tool = "count", .outcome = OUTCOME_SUCCESS});
    add_question(fixture, "rm a", OUTCOME_DENIED);
    open_history(fixture);
    assert_contains(settle(fixture), "25% needed a question");
    assert_contains(after(fixture, "S\n"), "1 matching request ");
    assert_contains(after(fixture, "L"), "level:safe session:two");
    assert_contains(settle(fixture), "No request matches");
    assert_contains(after(fixture, "L"), "100% needed a question");
    assert_contains(after(fixture, "cOOO"), "3 matching requests");
    assert_contains(after(fixture, "T\n"), "outcome:success tool:count");
    assert_contains(after(fixture, "cWsoon\n"), "or an age (2h)");
    assert_contains(after(fixture, "W1h\n"), "4 matching requests");
    assert_contains(after(fixture, "W2999-01-01\n"), "0 matching requests");
    assert_contains(after(fixture, "c"), "4 requests");
}

static void arrivals_move_the_selection_only_while_following(void **state)
{
    ConsoleFixture *fixture = *state;
    const HistoryView *view = open_history(fixture);
    assert_contains(settle(fixture), "Nothing has been recorded");
    add_runs(fixture, 3);
    assert_contains(settle(fixture), "following");
    assert_int_equal(view->shown.id, 3);
    after(fixture, "j");
    add_runs(fixture, 1);
    settle(fixture);
    assert_int_equal(view->shown.id, 2);
    add_runs(fixture, MANY);
    settle(fixture);
    assert_int_equal(view->shown.id, 2);
    after(fixture, "f");
    assert_int_equal(view->shown.id, MANY + 4);
}

static void a_request_that_ends_joins_the_filter_and_can_be_granted(void **state)
{
    ConsoleFixture *fixture = *state;
    fixture->width = 120;
    add_question(fixture, "rm a", OUTCOME_PENDING);
    add_runs(fixture, 2);
    open_history(fixture);
    assert_contains(after(fixture, "OOOOOO"), "0 matching");
    assert_ok(fixture->base, queue_answer(store_of(fixture), 1, &(Answer){.by = ANSWERED_BY_CLI},
                                          &fixture->base->error));
    assert_contains(settle(fixture), "1 matching request ");
    assert_contains(after(fixture, "s"), "Ignored");
    read_screen(fixture);
    assert_contains(after(fixture, "s"), "Granted #1");
    assert_contains(settle(fixture), "chain intact");
}

static void what_is_not_on_screen_cannot_be_granted(void **state)
{
    ConsoleFixture *fixture = *state;
    add_question(fixture, "rm a", OUTCOME_DENIED);
    open_history(fixture);
    read_screen(fixture);
    assert_contains(after(fixture, "s"), "Nothing is on screen");
    assert_contains(after(fixture, "\n"), "$ rm a");
    assert_int_equal(fixture->console->subject, 1);
}

static void an_export_is_private_whole_and_replaces_nothing(void **state)
{
    ConsoleFixture *fixture = *state;
    add_runs(fixture, 100);
    open_history(fixture);
    const char *path = str_format(fixture->arena, "%s/out.csv", fixture->base->workspace);
    const char *keys = str_format(fixture->arena, "E%s\n", path);
    type(fixture, keys);
    assert_true(console_work(fixture->console) && console_work(fixture->console));
    assert_contains(look(fixture), "exporting 32%");
    assert_contains(after(fixture, "\x1b"), "stopped");
    assert_false(file_exists(path) || file_exists(str_format(fixture->arena, "%s.partial", path)));

    after(fixture, "/page-1\n");
    type(fixture, keys);
    assert_contains(after(fixture, "c"), "Exported 12 requests");
    assert_contains(after(fixture, keys), "exists already");
    assert_contains(after(fixture, "Eout.txt\n"), "must end in");
    Text content = text_new(fixture->arena);
    assert_ok(fixture->base, file_read(path, SIZE_MAX / 2, &content, &fixture->base->error));
    assert_int_equal(strings_split(fixture->arena, text_string(&content), '\n').count, 13);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void closing_during_an_export_leaves_no_file(void **state)
{
    ConsoleFixture *fixture = *state;
    add_runs(fixture, 100);
    open_history(fixture);
    const char *path = str_format(fixture->arena, "%s/out.csv", fixture->base->workspace);
    const char *partial = str_format(fixture->arena, "%s.partial", path);
    type(fixture, str_format(fixture->arena, "E%s\n", path));
    assert_true(console_work(fixture->console));
    assert_contains(look(fixture), "exporting");
    console_close(fixture->console);
    assert_false(file_exists(path) || file_exists(partial));
}

static void writing_and_pruning_during_a_check_are_no_fault(void **state)
{
    ConsoleFixture *fixture = *state;
    add_runs(fixture, MANY);
    const HistoryView *view = open_history(fixture);
    type(fixture, "V");
    while (view->check_percent < 50) {
        add_runs(fixture, 1);
        assert_true(console_work(fixture->console));
        assert_int_equal(view->chain, CHAIN_CHECKING);
    }
    int64_t removed = 0;
    assert_ok(fixture->base,
              history_prune(store_of(fixture), INT64_MAX, &removed, &fixture->base->error));
    add_runs(fixture, 2);
    assert_contains(settle(fixture), "chain intact");
    assert_contains(settle(fixture), " 2 requests");
}

static void a_hidden_view_does_no_work(void **state)
{
    ConsoleFixture *fixture = *state;
    const HistoryView *view = open_history(fixture);
    type(fixture, "1");
    add_runs(fixture, 1);
    settle(fixture);
    assert_int_equal(view->tally.summary.total, 0);
}

static void a_summary_ranks_programs_and_places_activity(void **state)
{
    ConsoleFixture *fixture = *state;
    Summary *summary = ARENA_NEW(fixture->arena, Summary);
    for (int i = 0; i < 4 * SUMMARY_PROGRAMS; i++) {
        const char *program = i % 2 ? "git" : str_format(fixture->arena, "rare-%d", i);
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
        CONSOLE_TEST(paging_passes_every_request_in_a_bounded_window),
        CONSOLE_TEST(a_search_follows_the_typing_and_can_be_stopped),
        CONSOLE_TEST(filters_combine_and_one_key_clears_them),
        CONSOLE_TEST(arrivals_move_the_selection_only_while_following),
        CONSOLE_TEST(a_request_that_ends_joins_the_filter_and_can_be_granted),
        CONSOLE_TEST(what_is_not_on_screen_cannot_be_granted),
        CONSOLE_TEST(an_export_is_private_whole_and_replaces_nothing),
        CONSOLE_TEST(closing_during_an_export_leaves_no_file),
        CONSOLE_TEST(writing_and_pruning_during_a_check_are_no_fault),
        CONSOLE_TEST(a_hidden_view_does_no_work),
        CONSOLE_TEST(a_summary_ranks_programs_and_places_activity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
