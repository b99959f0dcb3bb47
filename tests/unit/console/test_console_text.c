/* Hostile text on its way to the screen. */
#include "tests/unit/support/support.h"

#include "engine/base/utf8.h"
#include "tui/console/record_text.h"
#include "tui/console/terminal/canvas.h"

#include <locale.h>
#include <string.h>

static Pen pen_for(void **state)
{
    return (Pen){.arena = ((Fixture *)*state)->arena};
}

static const char *plain(const Line *line)
{
    Text text = text_new(line->pen->arena);
    for (size_t i = 0; i < line->cells.count; i++) {
        utf8_add(&text, line->cells.items[i].character);
    }
    return text_string(&text);
}

static void what_has_no_width_is_escaped(void **state)
{
    const Pen pen = pen_for(state);
    const Line line = line_of(&pen, ROLE_PLAIN, "\033[2J\r\xff\xe2\x80\x8b/\xcc\xb8");
    assert_string_equal(plain(&line), "\\x1b[2J\\r\\xff\\u{200b}/\\u{0338}");
    assert_true(line.cells.items[0].style & STYLE_BADGE);
}

static void an_ascii_terminal_gets_only_ascii(void **state)
{
    Pen pen = pen_for(state);
    pen.ascii = true;
    Line line = line_of(&pen, ROLE_PLAIN, "é");
    line_add_symbols(&line, ROLE_PLAIN, "▸─");
    assert_string_equal(plain(&line), "\\u{00e9}>-");
}

static void wide_characters_take_two_cells(void **state)
{
    const Pen pen = pen_for(state);
    Line line = line_of(&pen, ROLE_PLAIN, "漢字漢");
    assert_int_equal(line.width, 6);

    Canvas canvas = canvas_new(&pen, 5, 1);
    canvas_put(&canvas, 0, 0, &line);
    assert_int_equal(canvas.cells[4].character, ' ');
    const Line narrow = line_of(&pen, ROLE_PLAIN, "x");
    canvas_put(&canvas, 1, 0, &narrow);
    assert_int_equal(canvas.cells[0].character, ' ');

    line_clip(&line, 4);
    assert_string_equal(plain(&line), "漢…");
}

static void wrapping_drops_nothing_at_any_width(void **state)
{
    static const char TEXT[] = "cp  a-rather-long-word 漢字漢字漢字 x y   z/z/z/z/z/z/z/z ";
    const Pen pen = pen_for(state);
    const Line line = line_of(&pen, ROLE_PLAIN, TEXT);
    for (int width = 4; width < 70; width++) {
        const Lines rows = line_wrap(&line, width);
        Text joined = text_new(pen.arena);
        for (size_t i = 0; i < rows.count; i++) {
            assert_in_range(rows.items[i].width, 1, width);
            const char *row = plain(&rows.items[i]);
            text_add_bytes(&joined, row, strlen(row) - (str_ends_with(row, "…") ? strlen("…") : 0));
        }
        assert_string_equal(text_string(&joined), TEXT);
    }
}

static void padding_and_newlines_show(void **state)
{
    const Pen pen = pen_for(state);
    const Record record = {.command = "ls\n\n                 x"};
    const Lines lines = command_lines(&pen, &record, 40);
    assert_int_equal(lines.count, 3);
    assert_string_equal(plain(&lines.items[0]), "$ ls\\n");
    assert_string_equal(plain(&lines.items[1]), "┃ \\n");
    assert_string_equal(plain(&lines.items[2]), "┃ ∙∙∙∙∙∙∙∙∙∙∙∙∙∙∙∙∙x");
}

static void a_part_inside_another_has_its_own_colour(void **state)
{
    const Pen pen = pen_for(state);
    Record record = {.command = "echo $(rm x) y"};
    VECTOR_PUSH(pen.arena, &record.parts, (RecordPart){"rm", RISK_CAUTION, "", {7, 11}});
    VECTOR_PUSH(pen.arena, &record.parts, (RecordPart){"echo", RISK_SAFE, "", {0, 999}});
    const Cell *cells = command_lines(&pen, &record, 40).items[0].cells.items + 2;
    assert_int_equal(cells[0].style, ROLE_GOOD | STYLE_BOLD);
    assert_int_equal(cells[7].style, ROLE_WARNING | STYLE_BOLD);
    assert_int_equal(cells[13].style, ROLE_GOOD);
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(what_has_no_width_is_escaped),
        FIXTURE_TEST(an_ascii_terminal_gets_only_ascii),
        FIXTURE_TEST(wide_characters_take_two_cells),
        FIXTURE_TEST(wrapping_drops_nothing_at_any_width),
        FIXTURE_TEST(padding_and_newlines_show),
        FIXTURE_TEST(a_part_inside_another_has_its_own_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
