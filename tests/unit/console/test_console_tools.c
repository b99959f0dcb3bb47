/* The Tools view's state and keys, on real manifests. */
#include "tests/unit/support/console_fixture.h"

#include "engine/admin/tools.h"
#include "engine/base/file.h"

#include <locale.h>
#include <string.h>

/* Writes the manifest, which tells the store nothing, and returns its path. */
static const char *edit(ConsoleFixture *fixture, const char *name, const char *more)
{
    const char *path = str_format(fixture->arena, "%s/%s.yaml", fixture->base->workspace, name);
    Text manifest = text_new(fixture->arena);
    text_addf(&manifest,
              "name: %s\ndescription: \"Says\\e[2Jhello\"\ncommand: [/bin/echo, hello]\n"
              "base_preset: file_processor\n%s\n",
              name, more);
    assert_ok(fixture->base, file_replace(fixture->arena, path, &manifest, &fixture->base->error));
    return path;
}

static void declare(ConsoleFixture *fixture, const char *name, const char *more)
{
    Tool tool;
    assert_ok(fixture->base, tool_add(&fixture->engine, fixture->arena, edit(fixture, name, more),
                                      &tool, &fixture->base->error));
}

static Tool stored(ConsoleFixture *fixture, const char *name)
{
    Tools tools = {0};
    assert_ok(fixture->base,
              tools_list(&fixture->engine, fixture->arena, &tools, &fixture->base->error));
    for (size_t i = 0; i < tools.count; i++) {
        if (str_equal(tools.items[i].name, name)) {
            return tools.items[i];
        }
    }
    fail_msg("there is no tool %s", name);
    return (Tool){0};
}

static void approve_elsewhere(ConsoleFixture *fixture, const char *name)
{
    assert_ok(fixture->base, tool_approve(&fixture->engine, name, stored(fixture, name).version,
                                          ANSWERED_BY_CLI, &fixture->base->error));
}

static void open_tools(ConsoleFixture *fixture)
{
    type(fixture, "2");
    read_screen(fixture);
}

static void with_no_tools_it_says_how_to_add_one(void **state)
{
    ConsoleFixture *fixture = *state;
    open_tools(fixture);
    type(fixture, "adrjG ");
    assert_contains(look(fixture), "bailiff tool add");
}

static void approval_takes_the_delay_a_typed_key_and_a_confirmation(void **state)
{
    ConsoleFixture *fixture = *state;
    fixture->width = 120; /* room for the tab's noun */
    declare(fixture, "greet", "");
    assert_contains(look(fixture), "2 Tools (1 draft)");
    type(fixture, "2");
    assert_contains(look(fixture), "Says\\x1b[2Jhello");
    type(fixture, "a");
    assert_contains(look(fixture), "this tool has only just appeared");
    read_screen(fixture);
    send_keys(fixture, "ay", ORIGIN_PASTED);
    read_screen(fixture);
    send_keys(fixture, "ay", ORIGIN_BURST);
    read_screen(fixture);
    type(fixture, "an");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_DRAFT);
    type(fixture, "ay");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_TRIAL);
    assert_contains(look(fixture), "0 of 3");
}

static void a_tool_that_changed_is_shown_again_and_not_approved(void **state)
{
    ConsoleFixture *fixture = *state;
    declare(fixture, "greet", "");
    open_tools(fixture);
    type(fixture, "a");
    edit(fixture, "greet", "overrides: {read: [/srv/more]}");
    type(fixture, "y");
    assert_contains(look(fixture), "Not approved");
    assert_contains(look(fixture), "/srv/more");
    type(fixture, "ay");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_DRAFT);
}

static void a_question_does_not_pass_to_a_newer_version(void **state)
{
    ConsoleFixture *fixture = *state;
    declare(fixture, "greet", "");
    declare(fixture, "other", "");
    open_tools(fixture);
    type(fixture, "a");
    edit(fixture, "greet", "overrides: {read: [/srv/more]}");
    approve_elsewhere(fixture, "other");
    read_screen(fixture);
    type(fixture, "y");
    assert_contains(look(fixture), "That tool has just changed");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_DRAFT);
}

static void widenings_come_first_and_take_a_typed_yes(void **state)
{
    ConsoleFixture *fixture = *state;
    declare(fixture, "greet", "overrides: {read: [/srv/before]}");
    approve_elsewhere(fixture, "greet");
    declare(fixture, "greet", "overrides: {write: [/srv/after]}");
    open_tools(fixture);
    const char *screen = look(fixture);
    assert_contains(screen, "Widens     + write");
    assert_contains(strstr(screen, "Changes"), "- read        /srv/before");
    type(fixture, "ay\n");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_DRAFT);
    type(fixture, "yes\n");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_TRIAL);
}

static void rejecting_and_revoking(void **state)
{
    ConsoleFixture *fixture = *state;
    declare(fixture, "greet", "");
    open_tools(fixture);
    type(fixture, "d");
    assert_true(stored(fixture, "greet").rejected);
    assert_null(strstr(look(fixture), "1 draft"));
    approve_elsewhere(fixture, "greet");
    read_screen(fixture);
    type(fixture, "r");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_TRIAL);
    type(fixture, "y");
    assert_int_equal(stored(fixture, "greet").stage, STAGE_DRAFT);
}

static void a_broken_manifest_is_shown_and_cannot_be_approved(void **state)
{
    ConsoleFixture *fixture = *state;
    declare(fixture, "greet", "");
    edit(fixture, "greet", "scoep: []");
    open_tools(fixture);
    type(fixture, "a");
    assert_contains(look(fixture), "scoep");
    assert_contains(look(fixture), "cannot be approved");
}

static void files_are_not_read_again_while_it_is_hidden(void **state)
{
    ConsoleFixture *fixture = *state;
    fixture->width = 120; /* room for the tab's noun */
    declare(fixture, "greet", "");
    approve_elsewhere(fixture, "greet");
    look(fixture);
    declare(fixture, "other", "");
    assert_contains(look(fixture), "(1 draft)");
    edit(fixture, "greet", "overrides: {read: [/srv/more]}");
    assert_contains(look(fixture), "(1 draft)");
    type(fixture, "2");
    assert_contains(look(fixture), "(2 drafts)");
}

static void paging_shows_every_line_at_the_least_size(void **state)
{
    enum { PATHS = 30 };
    ConsoleFixture *fixture = *state;
    fixture->width = 50;
    fixture->height = 14;
    Text more = text_new(fixture->arena);
    for (int i = 0; i < PATHS; i++) {
        text_addf(&more, "%s/srv/p%02d", i == 0 ? "overrides: {read: [" : ", ", i);
    }
    text_add(&more, "]}");
    declare(fixture, "greet", text_string(&more));
    open_tools(fixture);
    assert_contains(look(fixture), "more lines");
    Text seen = text_new(fixture->arena);
    for (int page = 0; page < PATHS; page++) {
        text_add(&seen, look(fixture));
        type(fixture, " ");
    }
    for (int i = 0; i < PATHS; i++) {
        assert_contains(text_string(&seen), str_format(fixture->arena, "/srv/p%02d", i));
    }
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        CONSOLE_TEST(with_no_tools_it_says_how_to_add_one),
        CONSOLE_TEST(approval_takes_the_delay_a_typed_key_and_a_confirmation),
        CONSOLE_TEST(a_tool_that_changed_is_shown_again_and_not_approved),
        CONSOLE_TEST(a_question_does_not_pass_to_a_newer_version),
        CONSOLE_TEST(widenings_come_first_and_take_a_typed_yes),
        CONSOLE_TEST(rejecting_and_revoking),
        CONSOLE_TEST(a_broken_manifest_is_shown_and_cannot_be_approved),
        CONSOLE_TEST(files_are_not_read_again_while_it_is_hidden),
        CONSOLE_TEST(paging_shows_every_line_at_the_least_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
