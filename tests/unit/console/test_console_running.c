/* Running commands: what passes through a request's wake FIFO, and the console's keys for them. */
#include "tests/unit/support/console_fixture.h"

#include <string.h>

static Claim *submit(ConsoleFixture *fixture, const char *command, Outcome outcome)
{
    const char *workspace = fixture->base->workspace;
    Record *record = ARENA_NEW(fixture->arena, Record);
    *record = (Record){.command = command,
                       .cwd = workspace,
                       .workspace = workspace,
                       .grant_owner = workspace,
                       .session = "test",
                       .decision = DECISION_ASK,
                       .capabilities = {.preset = "read-only"},
                       .backend = "linux",
                       .outcome = outcome};
    Claim *claim = claim_open(fixture->engine.store, fixture->arena, record, &(GrantIds){0},
                              &fixture->base->error);
    assert_ok(fixture->base, claim != NULL);
    VECTOR_PUSH(fixture->arena, &fixture->claims, claim);
    return claim;
}

static Text text_of(ConsoleFixture *fixture, const char *string)
{
    Text text = text_new(fixture->arena);
    text_add(&text, string);
    return text;
}

/* One turn of the supervisor's loop, after the command has printed more. */
static int64_t print(ConsoleFixture *fixture, Live *live, const char *output)
{
    const Text text = text_of(fixture, output);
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
    ConsoleFixture *fixture = *state;
    Live *live = claim_live(submit(fixture, "make", OUTCOME_RUNNING));
    look(fixture);
    assert_int_equal(print(fixture, live, "one\n"), -1);
    assert_false(live->published);

    type(fixture, "j");
    assert_contains(look(fixture), "Nothing yet");
    assert_int_equal(print(fixture, live, "one\n"), -1);
    assert_contains(look(fixture), "┃ one");

    live->next_ms = INT64_MAX;
    assert_true(print(fixture, live, "one\ntwo\n") > 0);
    assert_null(strstr(look(fixture), "┃ two"));
    live->next_ms = 0;
    assert_int_equal(print(fixture, live, "one\ntwo\n"), -1);
    assert_contains(look(fixture), "┃ two");
}

static void what_may_become_a_secret_is_withheld(void **state)
{
    ConsoleFixture *fixture = *state;
    static const char *const CASES[][2] = {
        {"key ghp_0123abc", "key "},
        {"at https://me:passw", "at "},
        {"it is open ses", "it is "},
        {"it is open sesame 42\n", "it is [masked]\n"},
        {"done 50%", "done 50%"},
        {"wait ..........", "wait .........."},
        {"", ""},
    };
    const Strings environment = STRINGS(fixture->arena, "PASSWORD=open sesame 42");
    const Masker *masker = masker_new(fixture->arena, &environment);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Text output = text_of(fixture, CASES[i][0]);
        const Text tail = mask_unfinished_output(masker, fixture->arena, &output, LIVE_TAIL_BYTES);
        assert_string_equal(text_string(&tail), CASES[i][1]);
    }
}

static void killing_takes_a_typed_confirmation_and_hits_only_its_target(void **state)
{
    ConsoleFixture *fixture = *state;
    Live *target = claim_live(submit(fixture, "make", OUTCOME_RUNNING));
    look(fixture);
    type(fixture, "x");
    assert_contains(look(fixture), "Select a running command first");
    type(fixture, "j");
    look(fixture);
    type(fixture, "x");
    Live *newer = claim_live(submit(fixture, "pytest", OUTCOME_RUNNING));
    assert_contains(look(fixture), "Kill #1");
    send_keys(fixture, "y", ORIGIN_PASTED);
    send_keys(fixture, "y", ORIGIN_BURST);
    assert_false(told_to_stop(target));
    type(fixture, "y");
    assert_true(told_to_stop(target));
    assert_false(told_to_stop(newer));
}

static void only_a_running_request_can_be_stopped(void **state)
{
    ConsoleFixture *fixture = *state;
    Error *error = &fixture->base->error;
    submit(fixture, "rm a", OUTCOME_PENDING);
    claim_close(submit(fixture, "make", OUTCOME_RUNNING));
    assert_false(queue_stop(fixture->engine.store, 1, error));
    assert_contains(error->message, "has not started");
    assert_false(queue_stop(fixture->engine.store, 2, error));
    assert_contains(error->message, "has ended");
    assert_false(queue_stop(fixture->engine.store, 3, error));
    assert_contains(error->message, "no request #3");
}

static void the_run_prompt_outlasts_an_arrival(void **state)
{
    ConsoleFixture *fixture = *state;
    look(fixture);
    type(fixture, ":ech");
    submit(fixture, "rm a", OUTCOME_PENDING);
    read_screen(fixture);
    type(fixture, "o ok");
    const char *screen = look(fixture);
    assert_contains(screen, "Run: echo ok");
    assert_contains(screen, "Pending (1)");
}

static void a_line_that_the_prompt_has_cut_is_not_run(void **state)
{
    ConsoleFixture *fixture = *state;
    look(fixture);
    type(fixture, ":");
    for (int i = 0; i < PROMPT_TEXT_SIZE; i++) {
        send_keys(fixture, "ab", ORIGIN_PASTED);
    }
    type(fixture, "\n");
    assert_contains(look(fixture), "too long");
    assert_null(fixture->console->launches);
}

static void a_typed_command_is_selected_until_the_owner_moves(void **state)
{
    ConsoleFixture *fixture = *state;
    submit(fixture, "rm a", OUTCOME_PENDING);
    submit(fixture, "make", OUTCOME_RUNNING);
    look(fixture);
    fixture->console->followed = (Followed){.id = 2};
    assert_contains(look(fixture), "$ make");
    type(fixture, "k");
    assert_contains(look(fixture), "$ rm a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONSOLE_TEST(output_is_published_only_when_asked_for_and_due),
        CONSOLE_TEST(what_may_become_a_secret_is_withheld),
        CONSOLE_TEST(killing_takes_a_typed_confirmation_and_hits_only_its_target),
        CONSOLE_TEST(only_a_running_request_can_be_stopped),
        CONSOLE_TEST(the_run_prompt_outlasts_an_arrival),
        CONSOLE_TEST(a_line_that_the_prompt_has_cut_is_not_run),
        CONSOLE_TEST(a_typed_command_is_selected_until_the_owner_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
