/* The Tools view's state and keys, on real manifests. */
#include "tests/unit/support/console_fixture.h"

#include "engine/base/file.h"
#include "engine/pipeline/tools.h"

#include <locale.h>
#include <string.h>

/* Writes the manifest, which tells the store nothing, and returns its path. */
static const char *edit(Desk *desk, const char *name, const char *more)
{
    const char *path = str_format(desk->arena, "%s/%s.yaml", desk->fixture->workspace, name);
    Text manifest = text_new(desk->arena);
    text_addf(&manifest,
              "name: %s\ndescription: \"Says\\e[2Jhello\"\ncommand: [/bin/echo, hello]\n"
              "base_preset: file_processor\n%s\n",
              name, more);
    assert_ok(desk->fixture, file_replace(desk->arena, path, &manifest, &desk->fixture->error));
    return path;
}

static void declare(Desk *desk, const char *name, const char *more)
{
    Tool tool;
    assert_ok(desk->fixture, tool_add(&desk->engine, desk->arena, edit(desk, name, more), &tool,
                                      &desk->fixture->error));
}

static Tool stored(Desk *desk, const char *name)
{
    Tools tools = {0};
    assert_ok(desk->fixture, tools_list(&desk->engine, desk->arena, &tools, &desk->fixture->error));
    for (size_t i = 0; i < tools.count; i++) {
        if (str_equal(tools.items[i].name, name)) {
            return tools.items[i];
        }
    }
    fail_msg("there is no tool %s", name);
    return (Tool){0};
}

static void approve_elsewhere(Desk *desk, const char *name)
{
    assert_ok(desk->fixture, tool_approve(&desk->engine, name, stored(desk, name).version,
                                          ANSWERED_BY_CLI, &desk->fixture->error));
}

static void open_tools(Desk *desk)
{
    type(desk, "2");
    read_screen(desk);
}

static void with_no_tools_it_says_how_to_add_one(void **state)
{
    Desk *desk = *state;
    open_tools(desk);
    type(desk, "adrjG ");
    assert_contains(look(desk), "bailiff tool add");
}

static void approval_takes_the_delay_a_typed_key_and_a_confirmation(void **state)
{
    Desk *desk = *state;
    desk->width = 120; /* room for the tab's noun */
    declare(desk, "greet", "");
    assert_contains(look(desk), "2 Tools (1 draft)");
    type(desk, "2");
    assert_contains(look(desk), "Says\\x1b[2Jhello");
    type(desk, "a");
    assert_contains(look(desk), "this tool has only just appeared");
    read_screen(desk);
    send_keys(desk, "ay", ORIGIN_PASTED);
    read_screen(desk);
    send_keys(desk, "ay", ORIGIN_BURST);
    read_screen(desk);
    type(desk, "an");
    assert_int_equal(stored(desk, "greet").stage, STAGE_DRAFT);
    type(desk, "ay");
    assert_int_equal(stored(desk, "greet").stage, STAGE_TRIAL);
    assert_contains(look(desk), "0 of 3");
}

static void a_tool_that_changed_is_shown_again_and_not_approved(void **state)
{
    Desk *desk = *state;
    declare(desk, "greet", "");
    open_tools(desk);
    type(desk, "a");
    edit(desk, "greet", "overrides: {read: [/srv/more]}");
    type(desk, "y");
    assert_contains(look(desk), "Not approved");
    assert_contains(look(desk), "/srv/more");
    type(desk, "ay");
    assert_int_equal(stored(desk, "greet").stage, STAGE_DRAFT);
}

static void a_question_does_not_pass_to_a_newer_version(void **state)
{
    Desk *desk = *state;
    declare(desk, "greet", "");
    declare(desk, "other", "");
    open_tools(desk);
    type(desk, "a");
    edit(desk, "greet", "overrides: {read: [/srv/more]}");
    approve_elsewhere(desk, "other");
    read_screen(desk);
    type(desk, "y");
    assert_contains(look(desk), "That tool has just changed");
    assert_int_equal(stored(desk, "greet").stage, STAGE_DRAFT);
}

static void widenings_come_first_and_take_a_typed_yes(void **state)
{
    Desk *desk = *state;
    declare(desk, "greet", "overrides: {read: [/srv/before]}");
    approve_elsewhere(desk, "greet");
    declare(desk, "greet", "overrides: {write: [/srv/after]}");
    open_tools(desk);
    const char *screen = look(desk);
    assert_contains(screen, "Widens     + write");
    assert_contains(strstr(screen, "Changes"), "- read        /srv/before");
    type(desk, "ay\n");
    assert_int_equal(stored(desk, "greet").stage, STAGE_DRAFT);
    type(desk, "yes\n");
    assert_int_equal(stored(desk, "greet").stage, STAGE_TRIAL);
}

static void rejecting_and_revoking(void **state)
{
    Desk *desk = *state;
    declare(desk, "greet", "");
    open_tools(desk);
    type(desk, "d");
    assert_true(stored(desk, "greet").rejected);
    assert_null(strstr(look(desk), "1 draft"));
    approve_elsewhere(desk, "greet");
    read_screen(desk);
    type(desk, "r");
    assert_int_equal(stored(desk, "greet").stage, STAGE_TRIAL);
    type(desk, "y");
    assert_int_equal(stored(desk, "greet").stage, STAGE_DRAFT);
}

static void a_broken_manifest_is_shown_and_cannot_be_approved(void **state)
{
    Desk *desk = *state;
    declare(desk, "greet", "");
    edit(desk, "greet", "scoep: []");
    open_tools(desk);
    type(desk, "a");
    assert_contains(look(desk), "scoep");
    assert_contains(look(desk), "cannot be approved");
}

static void files_are_not_read_again_while_it_is_hidden(void **state)
{
    Desk *desk = *state;
    desk->width = 120; /* room for the tab's noun */
    declare(desk, "greet", "");
    approve_elsewhere(desk, "greet");
    look(desk);
    declare(desk, "other", "");
    assert_contains(look(desk), "(1 draft)");
    edit(desk, "greet", "overrides: {read: [/srv/more]}");
    assert_contains(look(desk), "(1 draft)");
    type(desk, "2");
    assert_contains(look(desk), "(2 drafts)");
}

static void paging_shows_every_line_at_the_least_size(void **state)
{
    enum { PATHS = 30 };
    Desk *desk = *state;
    desk->width = 50;
    desk->height = 14;
    Text more = text_new(desk->arena);
    for (int i = 0; i < PATHS; i++) {
        text_addf(&more, "%s/srv/p%02d", i == 0 ? "overrides: {read: [" : ", ", i);
    }
    text_add(&more, "]}");
    declare(desk, "greet", text_string(&more));
    open_tools(desk);
    assert_contains(look(desk), "more lines");
    Text seen = text_new(desk->arena);
    for (int page = 0; page < PATHS; page++) {
        text_add(&seen, look(desk));
        type(desk, " ");
    }
    for (int i = 0; i < PATHS; i++) {
        assert_contains(text_string(&seen), str_format(desk->arena, "/srv/p%02d", i));
    }
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        DESK_TEST(with_no_tools_it_says_how_to_add_one),
        DESK_TEST(approval_takes_the_delay_a_typed_key_and_a_confirmation),
        DESK_TEST(a_tool_that_changed_is_shown_again_and_not_approved),
        DESK_TEST(a_question_does_not_pass_to_a_newer_version),
        DESK_TEST(widenings_come_first_and_take_a_typed_yes),
        DESK_TEST(rejecting_and_revoking),
        DESK_TEST(a_broken_manifest_is_shown_and_cannot_be_approved),
        DESK_TEST(files_are_not_read_again_while_it_is_hidden),
        DESK_TEST(paging_shows_every_line_at_the_least_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
