/* Running commands: what passes through a request's bell, and the console's keys for them. */
#include "tests/unit/support/console_fixture.h"

#include <string.h>

static Claim *submit(Desk *desk, const char *command, Outcome outcome)
{
    const char *workspace = desk->fixture->workspace;
    Record *record = ARENA_NEW(desk->arena, Record);
    *record = (Record){.command = command,
                       .cwd = workspace,
                       .workspace = workspace,
                       .grant_owner = workspace,
                       .session = "test",
                       .decision = DECISION_ASK,
                       .capabilities = {.preset = "read-only"},
                       .backend = "linux",
                       .outcome = outcome};
    Claim *claim =
        claim_open(desk->engine.store, desk->arena, record, &(GrantIds){0}, &desk->fixture->error);
    assert_ok(desk->fixture, claim != NULL);
    VECTOR_PUSH(desk->arena, &desk->claims, claim);
    return claim;
}

static Text text_of(Desk *desk, const char *string)
{
    Text text = text_new(desk->arena);
    text_add(&text, string);
    return text;
}

/* One turn of the supervisor's loop, after the command has printed more. */
static int64_t print(Desk *desk, Live *live, const char *output)
{
    const Text text = text_of(desk, output);
    live->grown = true;
    live_listen(live);
    return live_publish(live, &text);
}

static bool told_to_stop(Live *live)
{
    live_listen(live);
    return live->stop_ordered;
}

static void output_is_published_only_when_asked_for_and_due(void **state)
{
    Desk *desk = *state;
    Live *live = claim_live(submit(desk, "make", OUTCOME_RUNNING));
    look(desk);
    assert_int_equal(print(desk, live, "one\n"), -1);
    assert_false(live->published);

    type(desk, "j");
    assert_contains(look(desk), "Nothing yet");
    assert_int_equal(print(desk, live, "one\n"), -1);
    assert_contains(look(desk), "┃ one");

    live->next_ms = INT64_MAX;
    assert_true(print(desk, live, "one\ntwo\n") > 0);
    assert_null(strstr(look(desk), "┃ two"));
    live->next_ms = 0;
    assert_int_equal(print(desk, live, "one\ntwo\n"), -1);
    assert_contains(look(desk), "┃ two");
}

static void what_may_become_a_secret_is_withheld(void **state)
{
    Desk *desk = *state;
    static const char *const CASES[][2] = {
        {"key ghp_0123abc", "key "},
        {"at https://me:passw", "at "},
        {"it is open ses", "it is "},
        {"it is open sesame 42\n", "it is [masked]\n"},
        {"done 50%", "done 50%"},
        {"wait ..........", "wait .........."},
        {"", ""},
    };
    const Strings environment = STRINGS(desk->arena, "PASSWORD=open sesame 42");
    const Masker *masker = masker_new(desk->arena, &environment);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Text output = text_of(desk, CASES[i][0]);
        const Text tail = mask_unfinished_output(masker, desk->arena, &output, LIVE_TAIL_BYTES);
        assert_string_equal(text_string(&tail), CASES[i][1]);
    }
}

static void killing_takes_a_typed_confirmation_and_hits_only_its_target(void **state)
{
    Desk *desk = *state;
    Live *target = claim_live(submit(desk, "make", OUTCOME_RUNNING));
    look(desk);
    type(desk, "x");
    assert_contains(look(desk), "Select a running command first");
    type(desk, "j");
    look(desk);
    type(desk, "x");
    Live *newer = claim_live(submit(desk, "pytest", OUTCOME_RUNNING));
    assert_contains(look(desk), "Kill #1");
    send_keys(desk, "y", ORIGIN_PASTED);
    send_keys(desk, "y", ORIGIN_BURST);
    assert_false(told_to_stop(target));
    type(desk, "y");
    assert_true(told_to_stop(target));
    assert_false(told_to_stop(newer));
}

static void only_a_running_request_can_be_stopped(void **state)
{
    Desk *desk = *state;
    Error *error = &desk->fixture->error;
    submit(desk, "rm a", OUTCOME_PENDING);
    claim_close(submit(desk, "make", OUTCOME_RUNNING));
    assert_false(live_stop(desk->engine.store, 1, error));
    assert_contains(error->message, "has not started");
    assert_false(live_stop(desk->engine.store, 2, error));
    assert_contains(error->message, "has ended");
    assert_false(live_stop(desk->engine.store, 3, error));
    assert_contains(error->message, "no request #3");
}

static void the_run_prompt_outlasts_an_arrival(void **state)
{
    Desk *desk = *state;
    look(desk);
    type(desk, ":ech");
    submit(desk, "rm a", OUTCOME_PENDING);
    read_screen(desk);
    type(desk, "o ok");
    const char *screen = look(desk);
    assert_contains(screen, "Run: echo ok");
    assert_contains(screen, "Pending (1)");
}

static void a_line_that_the_prompt_has_cut_is_not_run(void **state)
{
    Desk *desk = *state;
    look(desk);
    type(desk, ":");
    for (int i = 0; i < PROMPT_TEXT_SIZE; i++) {
        send_keys(desk, "ab", ORIGIN_PASTED);
    }
    type(desk, "\n");
    assert_contains(look(desk), "too long");
    assert_null(desk->console->launches);
}

static void a_typed_command_is_selected_until_the_owner_moves(void **state)
{
    Desk *desk = *state;
    submit(desk, "rm a", OUTCOME_PENDING);
    submit(desk, "make", OUTCOME_RUNNING);
    look(desk);
    desk->console->followed = (Followed){.id = 2};
    assert_contains(look(desk), "$ make");
    type(desk, "k");
    assert_contains(look(desk), "$ rm a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(output_is_published_only_when_asked_for_and_due),
        DESK_TEST(what_may_become_a_secret_is_withheld),
        DESK_TEST(killing_takes_a_typed_confirmation_and_hits_only_its_target),
        DESK_TEST(only_a_running_request_can_be_stopped),
        DESK_TEST(the_run_prompt_outlasts_an_arrival),
        DESK_TEST(a_line_that_the_prompt_has_cut_is_not_run),
        DESK_TEST(a_typed_command_is_selected_until_the_owner_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
