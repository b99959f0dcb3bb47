/* The console's state and keys, on a real store, with no terminal and a clock of its own. */
#include "tests/unit/support/console_fixture.h"

#include "engine/base/clock.h"

#include <locale.h>
#include <string.h>

static Record *draft(ConsoleFixture *fixture, const char *command)
{
    const char *workspace = fixture->base->workspace;
    Record *record = ARENA_NEW(fixture->arena, Record);
    *record = (Record){.command = command,
                       .cwd = workspace,
                       .workspace = workspace,
                       .grant_owner = workspace,
                       .session = "test",
                       .risk = RISK_CAUTION,
                       .decision = DECISION_ASK,
                       .capabilities = {.preset = "workspace-write"},
                       .backend = "linux",
                       .deadline_ms = clock_wall_ms() + 600000,
                       .exit_code = NO_EXIT_CODE,
                       .duration_ms = NO_DURATION};
    capset_add(fixture->arena, &record->diff, CAP_NET, "example.test");
    VECTOR_PUSH(fixture->arena, &record->offers, (GrantTerms){.key = command, .pattern = "rm *"});
    return record;
}

static int64_t submit(ConsoleFixture *fixture, Record *record)
{
    Claim *claim = claim_open(fixture->engine.store, fixture->arena, record, &(GrantIds){0},
                              &fixture->base->error);
    assert_ok(fixture->base, claim != NULL);
    VECTOR_PUSH(fixture->arena, &fixture->claims, claim);
    return record->id;
}

static Record stored(ConsoleFixture *fixture, int64_t id)
{
    Record record;
    assert_ok(fixture->base, history_get(fixture->engine.store, fixture->arena, id, &record,
                                         &fixture->base->error));
    return record;
}

#define assert_unanswered(fixture, id)                                                             \
    assert_int_equal(stored((fixture), (id)).answered_by, ANSWERED_BY_NOBODY)

static void deny_elsewhere(ConsoleFixture *fixture, int64_t id)
{
    const Answer answer = {.by = ANSWERED_BY_CLI};
    assert_ok(fixture->base,
              queue_answer(fixture->engine.store, id, &answer, &fixture->base->error));
}

static void a_new_request_cannot_be_answered_at_once(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t id = submit(fixture, draft(fixture, "rm a"));
    assert_contains(look(fixture), "Answer keys are off");
    for (int repeat = 0; repeat < 3; repeat++) {
        fixture->console->steady_ms += ARMING_MS - 1;
        type(fixture, "o");
    }
    assert_contains(look(fixture), "Ignored");
    assert_unanswered(fixture, id);
    read_screen(fixture);
    type(fixture, "o");
    assert_int_equal(stored(fixture, id).scope, SCOPE_ONCE);
}

static void words_for_another_window_do_not_answer(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t id = submit(fixture, draft(fixture, "rm a"));
    read_screen(fixture);
    for (const char *key = "zoo"; *key; key++) {
        console_press(fixture->console, (KeyPress){(uint32_t)*key, ORIGIN_TYPED});
        fixture->console->steady_ms += ARMING_MS / 2;
    }
    assert_unanswered(fixture, id);
}

static void a_paste_that_overfills_a_prompt_says_so(void **state)
{
    ConsoleFixture *fixture = *state;
    submit(fixture, draft(fixture, "rm a"));
    read_screen(fixture);
    type(fixture, "d");
    send_keys(fixture, str_format(fixture->arena, "%*s", PROMPT_TEXT_SIZE + 1, "x"), ORIGIN_PASTED);
    assert_contains(look(fixture), "the rest was left out");
}

static void a_trial_run_is_marked_unless_it_is_worse(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *trial = draft(fixture, "wc a");
    trial->tool = "count";
    trial->reasons = STRINGS(fixture->arena, "first_execution");
    Record dangerous = *trial;
    dangerous.risk = RISK_DANGEROUS;
    submit(fixture, trial);
    submit(fixture, &dangerous);
    assert_contains(look(fixture), "#1  TRIAL  count");
    type(fixture, "j");
    assert_contains(look(fixture), "#2  DANGEROUS  count");
}

static void a_double_press_does_not_answer_the_next(void **state)
{
    ConsoleFixture *fixture = *state;
    submit(fixture, draft(fixture, "rm a"));
    const int64_t next = submit(fixture, draft(fixture, "rm b"));
    read_screen(fixture);
    type(fixture, "o");
    assert_contains(look(fixture), "$ rm b");
    type(fixture, "o");
    assert_unanswered(fixture, next);
}

static void arrivals_and_departures_leave_the_selection(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t first = submit(fixture, draft(fixture, "rm a"));
    submit(fixture, draft(fixture, "rm b"));
    look(fixture);
    type(fixture, "j");
    fixture->console->ringing = false;
    deny_elsewhere(fixture, first);
    assert_contains(look(fixture), "$ rm b");
    assert_false(fixture->console->ringing);
    submit(fixture, draft(fixture, "rm c"));
    assert_contains(look(fixture), "$ rm b");
    assert_true(fixture->console->ringing);
}

static void an_answer_names_the_request_that_was_drawn(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t drawn = submit(fixture, draft(fixture, "rm a"));
    const int64_t next = submit(fixture, draft(fixture, "rm b"));
    read_screen(fixture);
    deny_elsewhere(fixture, drawn);
    console_load(fixture->console);
    type(fixture, "o");
    assert_contains(look(fixture), "Not answered");
    assert_unanswered(fixture, next);
}

static void a_prompt_that_outlives_its_request_swallows_keys(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t first = submit(fixture, draft(fixture, "rm a"));
    const int64_t next = submit(fixture, draft(fixture, "rm b"));
    read_screen(fixture);
    type(fixture, "dn");
    deny_elsewhere(fixture, first);
    read_screen(fixture);
    assert_contains(look(fixture), "no longer waiting");
    type(fixture, "o thanks\no");
    assert_unanswered(fixture, next);
}

static void permanent_needs_y_and_escape_backs_out(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t id = submit(fixture, draft(fixture, "rm a"));
    read_screen(fixture);
    static const char *const NOT_ENOUGH[] = {"\n", "p\nos\033y", "pny"};
    for (size_t i = 0; i < COUNT_OF(NOT_ENOUGH); i++) {
        type(fixture, NOT_ENOUGH[i]);
        read_screen(fixture);
    }
    assert_unanswered(fixture, id);
    type(fixture, "py");
    assert_int_equal(stored(fixture, id).scope, SCOPE_PERMANENT);
}

static void only_typed_keys_confirm_an_escalation(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = draft(fixture, "rm a");
    record->decision = DECISION_ESCALATE;
    const int64_t id = submit(fixture, record);
    read_screen(fixture);
    type(fixture, "s\ny\n");
    send_keys(fixture, "yes\n", ORIGIN_PASTED);
    type(fixture, "\n");
    send_keys(fixture, "yes\n", ORIGIN_BURST);
    assert_unanswered(fixture, id);
    type(fixture, "\n");
    assert_int_equal(stored(fixture, id).scope, SCOPE_SESSION);
}

static void a_message_can_be_edited_and_pasted(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t id = submit(fixture, draft(fixture, "rm a"));
    read_screen(fixture);
    type(fixture, "dwrong\x15use ");
    console_press(fixture->console, (KeyPress){0x6f22, ORIGIN_TYPED});
    type(fixture, "\x7f");
    send_keys(fixture, "git\nrm", ORIGIN_PASTED);
    type(fixture, "\n");
    assert_string_equal(stored(fixture, id).message, "use git rm");
}

static void lasting_keys_say_why_they_do_not_work(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = draft(fixture, "$CMD");
    record->offers.count = 0;
    const int64_t id = submit(fixture, record);
    read_screen(fixture);
    type(fixture, "pys");
    assert_contains(look(fixture), "Only once is possible");
    assert_unanswered(fixture, id);
}

static void what_is_not_on_screen_cannot_be_answered(void **state)
{
    ConsoleFixture *fixture = *state;
    const int64_t id = submit(fixture, draft(fixture, "rm a"));
    read_screen(fixture);
    type(fixture, "?");
    assert_contains(look(fixture), "Allow this request once");
    type(fixture, "o");
    fixture->width = 40;
    read_screen(fixture);
    type(fixture, "o");
    assert_contains(look(fixture), "Too small");
    assert_unanswered(fixture, id);
}

static void a_long_command_hides_neither_itself_nor_the_diff(void **state)
{
    ConsoleFixture *fixture = *state;
    Text command = text_new(fixture->arena);
    for (int i = 0; i < 100; i++) {
        text_addf(&command, "echo <%d>\n", i);
    }
    submit(fixture, draft(fixture, text_string(&command)));
    assert_contains(look(fixture), "the command goes on");
    Text seen = text_new(fixture->arena);
    for (int page = 0; page < 12; page++) {
        const char *screen = look(fixture);
        assert_contains(screen, "+ net    example.test");
        text_add(&seen, screen);
        type(fixture, " ");
    }
    for (int i = 1; i < 100; i++) {
        assert_contains(text_string(&seen), str_format(fixture->arena, "┃ echo <%d>", i));
    }
    assert_contains(look(fixture), "▲");
    assert_null(strstr(look(fixture), "▼"));
}

static void a_long_diff_is_counted_at_every_size(void **state)
{
    ConsoleFixture *fixture = *state;
    Record *record = draft(fixture, "curl 漢字");
    for (int i = 0; i < 60; i++) {
        capset_add(fixture->arena, &record->diff, CAP_NET,
                   str_format(fixture->arena, "h%d.test", i));
    }
    submit(fixture, record);
    for (fixture->width = 1; fixture->width < 130; fixture->width += 7) {
        for (fixture->height = 2; fixture->height < 45; fixture->height += 3) {
            const char *screen = look(fixture);
            if (fixture->console->subject != 0) {
                assert_contains(screen, "$ curl 漢字");
                assert_contains(screen, "lines of access");
            }
        }
    }
}

static void it_ticks_only_while_a_time_is_on_screen(void **state)
{
    ConsoleFixture *fixture = *state;
    assert_contains(look(fixture), "No requests yet");
    assert_int_equal(fixture->sleep_ms, -1);
    const int64_t id = submit(fixture, draft(fixture, "rm a"));
    read_screen(fixture);
    look(fixture);
    assert_in_range(fixture->sleep_ms, 1, MS_PER_SECOND);
    deny_elsewhere(fixture, id);
    look(fixture);
    assert_int_equal(fixture->sleep_ms, -1);
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        CONSOLE_TEST(a_new_request_cannot_be_answered_at_once),
        CONSOLE_TEST(words_for_another_window_do_not_answer),
        CONSOLE_TEST(a_paste_that_overfills_a_prompt_says_so),
        CONSOLE_TEST(a_trial_run_is_marked_unless_it_is_worse),
        CONSOLE_TEST(a_double_press_does_not_answer_the_next),
        CONSOLE_TEST(arrivals_and_departures_leave_the_selection),
        CONSOLE_TEST(an_answer_names_the_request_that_was_drawn),
        CONSOLE_TEST(a_prompt_that_outlives_its_request_swallows_keys),
        CONSOLE_TEST(permanent_needs_y_and_escape_backs_out),
        CONSOLE_TEST(only_typed_keys_confirm_an_escalation),
        CONSOLE_TEST(a_message_can_be_edited_and_pasted),
        CONSOLE_TEST(lasting_keys_say_why_they_do_not_work),
        CONSOLE_TEST(what_is_not_on_screen_cannot_be_answered),
        CONSOLE_TEST(a_long_command_hides_neither_itself_nor_the_diff),
        CONSOLE_TEST(a_long_diff_is_counted_at_every_size),
        CONSOLE_TEST(it_ticks_only_while_a_time_is_on_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
