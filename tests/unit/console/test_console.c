/* The console's state and keys, on a real store, with no terminal and a clock of its own. */
#include "tests/unit/support/console_fixture.h"

#include "engine/base/clock.h"
#include "engine/base/utf8.h"

#include <locale.h>
#include <string.h>

static Record *draft(Desk *desk, const char *command)
{
    const char *workspace = desk->fixture->workspace;
    Record *record = ARENA_NEW(desk->arena, Record);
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
    capset_add(desk->arena, &record->diff, CAP_NET, "example.test");
    VECTOR_PUSH(desk->arena, &record->offers, (GrantTerms){.key = command, .pattern = "rm *"});
    return record;
}

static int64_t submit(Desk *desk, Record *record)
{
    Claim *claim =
        claim_open(desk->engine.store, desk->arena, record, &(GrantIds){0}, &desk->fixture->error);
    assert_ok(desk->fixture, claim != NULL);
    VECTOR_PUSH(desk->arena, &desk->claims, claim);
    return record->id;
}

static Record stored(Desk *desk, int64_t id)
{
    Record record;
    assert_ok(desk->fixture,
              history_get(desk->engine.store, desk->arena, id, &record, &desk->fixture->error));
    return record;
}

#define assert_unanswered(desk, id)                                                                \
    assert_int_equal(stored((desk), (id)).answered_by, ANSWERED_BY_NOBODY)

static void deny_elsewhere(Desk *desk, int64_t id)
{
    const Answer answer = {.by = ANSWERED_BY_CLI};
    assert_ok(desk->fixture, queue_answer(desk->engine.store, id, &answer, &desk->fixture->error));
}

static void a_new_request_cannot_be_answered_at_once(void **state)
{
    Desk *desk = *state;
    const int64_t id = submit(desk, draft(desk, "rm a"));
    assert_contains(look(desk), "Answer keys are off");
    for (int repeat = 0; repeat < 3; repeat++) {
        desk->console->steady_ms += ARMING_MS - 1;
        type(desk, "o");
    }
    assert_contains(look(desk), "Ignored");
    assert_unanswered(desk, id);
    read_screen(desk);
    type(desk, "o");
    assert_int_equal(stored(desk, id).scope, SCOPE_ONCE);
}

static void words_for_another_window_do_not_answer(void **state)
{
    Desk *desk = *state;
    const int64_t id = submit(desk, draft(desk, "rm a"));
    read_screen(desk);
    for (const char *key = "zoo"; *key; key++) {
        console_press(desk->console, (Key){(uint32_t)*key, ORIGIN_TYPED});
        desk->console->steady_ms += ARMING_MS / 2;
    }
    assert_unanswered(desk, id);
}

static void a_paste_that_overfills_a_prompt_says_so(void **state)
{
    Desk *desk = *state;
    submit(desk, draft(desk, "rm a"));
    read_screen(desk);
    type(desk, "d");
    send_keys(desk, str_format(desk->arena, "%*s", PROMPT_TEXT_SIZE + 1, "x"), ORIGIN_PASTED);
    assert_contains(look(desk), "the rest was left out");
}

static void a_trial_run_is_marked_unless_it_is_worse(void **state)
{
    Desk *desk = *state;
    Record *trial = draft(desk, "wc a");
    trial->tool = "count";
    trial->reasons = STRINGS(desk->arena, "first_execution");
    Record dangerous = *trial;
    dangerous.risk = RISK_DANGEROUS;
    submit(desk, trial);
    submit(desk, &dangerous);
    assert_contains(look(desk), "#1  TRIAL  count");
    type(desk, "j");
    assert_contains(look(desk), "#2  DANGEROUS  count");
}

static void a_double_press_does_not_answer_the_next(void **state)
{
    Desk *desk = *state;
    submit(desk, draft(desk, "rm a"));
    const int64_t next = submit(desk, draft(desk, "rm b"));
    read_screen(desk);
    type(desk, "o");
    assert_contains(look(desk), "$ rm b");
    type(desk, "o");
    assert_unanswered(desk, next);
}

static void arrivals_and_departures_leave_the_selection(void **state)
{
    Desk *desk = *state;
    const int64_t first = submit(desk, draft(desk, "rm a"));
    submit(desk, draft(desk, "rm b"));
    look(desk);
    type(desk, "j");
    desk->console->ringing = false;
    deny_elsewhere(desk, first);
    assert_contains(look(desk), "$ rm b");
    assert_false(desk->console->ringing);
    submit(desk, draft(desk, "rm c"));
    assert_contains(look(desk), "$ rm b");
    assert_true(desk->console->ringing);
}

static void an_answer_names_the_request_that_was_drawn(void **state)
{
    Desk *desk = *state;
    const int64_t drawn = submit(desk, draft(desk, "rm a"));
    const int64_t next = submit(desk, draft(desk, "rm b"));
    read_screen(desk);
    deny_elsewhere(desk, drawn);
    console_load(desk->console);
    type(desk, "o");
    assert_contains(look(desk), "Not answered");
    assert_unanswered(desk, next);
}

static void a_prompt_that_outlives_its_request_swallows_keys(void **state)
{
    Desk *desk = *state;
    const int64_t first = submit(desk, draft(desk, "rm a"));
    const int64_t next = submit(desk, draft(desk, "rm b"));
    read_screen(desk);
    type(desk, "dn");
    deny_elsewhere(desk, first);
    read_screen(desk);
    assert_contains(look(desk), "no longer waiting");
    type(desk, "o thanks\no");
    assert_unanswered(desk, next);
}

static void permanent_needs_y_and_escape_backs_out(void **state)
{
    Desk *desk = *state;
    const int64_t id = submit(desk, draft(desk, "rm a"));
    read_screen(desk);
    static const char *const NOT_ENOUGH[] = {"\n", "p\nos\033y", "pny"};
    for (size_t i = 0; i < COUNT_OF(NOT_ENOUGH); i++) {
        type(desk, NOT_ENOUGH[i]);
        read_screen(desk);
    }
    assert_unanswered(desk, id);
    type(desk, "py");
    assert_int_equal(stored(desk, id).scope, SCOPE_PERMANENT);
}

static void only_typed_keys_confirm_an_escalation(void **state)
{
    Desk *desk = *state;
    Record *record = draft(desk, "rm a");
    record->decision = DECISION_ESCALATE;
    const int64_t id = submit(desk, record);
    read_screen(desk);
    type(desk, "s\ny\n");
    send_keys(desk, "yes\n", ORIGIN_PASTED);
    type(desk, "\n");
    send_keys(desk, "yes\n", ORIGIN_BURST);
    assert_unanswered(desk, id);
    type(desk, "\n");
    assert_int_equal(stored(desk, id).scope, SCOPE_SESSION);
}

static void a_message_can_be_edited_and_pasted(void **state)
{
    Desk *desk = *state;
    const int64_t id = submit(desk, draft(desk, "rm a"));
    read_screen(desk);
    type(desk, "dwrong\x15use ");
    console_press(desk->console, (Key){0x6f22, ORIGIN_TYPED});
    type(desk, "\x7f");
    send_keys(desk, "git\nrm", ORIGIN_PASTED);
    type(desk, "\n");
    assert_string_equal(stored(desk, id).message, "use git rm");
}

static void lasting_keys_say_why_they_do_not_work(void **state)
{
    Desk *desk = *state;
    Record *record = draft(desk, "$CMD");
    record->offers.count = 0;
    const int64_t id = submit(desk, record);
    read_screen(desk);
    type(desk, "pys");
    assert_contains(look(desk), "Only once is possible");
    assert_unanswered(desk, id);
}

static void what_is_not_on_screen_cannot_be_answered(void **state)
{
    Desk *desk = *state;
    const int64_t id = submit(desk, draft(desk, "rm a"));
    read_screen(desk);
    type(desk, "?");
    assert_contains(look(desk), "Allow this request once");
    type(desk, "o");
    desk->width = 40;
    read_screen(desk);
    type(desk, "o");
    assert_contains(look(desk), "Too small");
    assert_unanswered(desk, id);
}

static void a_long_command_hides_neither_itself_nor_the_diff(void **state)
{
    Desk *desk = *state;
    Text command = text_new(desk->arena);
    for (int i = 0; i < 100; i++) {
        text_addf(&command, "echo <%d>\n", i);
    }
    submit(desk, draft(desk, text_string(&command)));
    assert_contains(look(desk), "the command goes on");
    Text seen = text_new(desk->arena);
    for (int page = 0; page < 12; page++) {
        const char *screen = look(desk);
        assert_contains(screen, "+ net    example.test");
        text_add(&seen, screen);
        type(desk, " ");
    }
    for (int i = 1; i < 100; i++) {
        assert_contains(text_string(&seen), str_format(desk->arena, "┃ echo <%d>", i));
    }
    assert_contains(look(desk), "▲");
    assert_null(strstr(look(desk), "▼"));
}

static void a_long_diff_is_counted_at_every_size(void **state)
{
    Desk *desk = *state;
    Record *record = draft(desk, "curl 漢字");
    for (int i = 0; i < 60; i++) {
        capset_add(desk->arena, &record->diff, CAP_NET, str_format(desk->arena, "h%d.test", i));
    }
    submit(desk, record);
    for (desk->width = 1; desk->width < 130; desk->width += 7) {
        for (desk->height = 2; desk->height < 45; desk->height += 3) {
            const char *screen = look(desk);
            if (desk->console->subject != 0) {
                assert_contains(screen, "$ curl 漢字");
                assert_contains(screen, "lines of access");
            }
        }
    }
}

static void it_ticks_only_while_a_time_is_on_screen(void **state)
{
    Desk *desk = *state;
    assert_contains(look(desk), "No requests yet");
    assert_int_equal(desk->sleep_ms, -1);
    const int64_t id = submit(desk, draft(desk, "rm a"));
    read_screen(desk);
    look(desk);
    assert_in_range(desk->sleep_ms, 1, MS_PER_SECOND);
    deny_elsewhere(desk, id);
    look(desk);
    assert_int_equal(desk->sleep_ms, -1);
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        DESK_TEST(a_new_request_cannot_be_answered_at_once),
        DESK_TEST(words_for_another_window_do_not_answer),
        DESK_TEST(a_paste_that_overfills_a_prompt_says_so),
        DESK_TEST(a_trial_run_is_marked_unless_it_is_worse),
        DESK_TEST(a_double_press_does_not_answer_the_next),
        DESK_TEST(arrivals_and_departures_leave_the_selection),
        DESK_TEST(an_answer_names_the_request_that_was_drawn),
        DESK_TEST(a_prompt_that_outlives_its_request_swallows_keys),
        DESK_TEST(permanent_needs_y_and_escape_backs_out),
        DESK_TEST(only_typed_keys_confirm_an_escalation),
        DESK_TEST(a_message_can_be_edited_and_pasted),
        DESK_TEST(lasting_keys_say_why_they_do_not_work),
        DESK_TEST(what_is_not_on_screen_cannot_be_answered),
        DESK_TEST(a_long_command_hides_neither_itself_nor_the_diff),
        DESK_TEST(a_long_diff_is_counted_at_every_size),
        DESK_TEST(it_ticks_only_while_a_time_is_on_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
