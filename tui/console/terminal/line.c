#include "tui/console/terminal/line.h"

#include "engine/base/escape.h"
#include "engine/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum { ASCII_END = 0x80, NARROWEST_WRAP = 4 };

static const struct {
    const wchar_t *symbols;
    char stand_in;
} STAND_INS[] = {
    {L"─·", '-'}, {L"│┃", '|'}, {L"╭╮╰╯├┤", '+'}, {L"▸", '>'},   {L"▲↑", '^'},
    {L"▼↓", 'v'}, {L"✓", '+'},  {L"✗", 'x'},      {L"●", '*'},   {L"“”", '"'},
    {L"…", '~'},  {L"∙○", '.'}, {L"▁▂", '_'},     {L"▃▄▅", ':'}, {L"▆▇█■", '#'},
};

Line line_new(const Pen *pen)
{
    return (Line){.pen = pen};
}

Line line_of(const Pen *pen, Style style, const char *text)
{
    Line line = line_new(pen);
    line_add(&line, style, text);
    return line;
}

static void add_cell(Line *line, Cell cell)
{
    VECTOR_PUSH(line->pen->arena, &line->cells, cell);
    line->width += cell.width;
}

static void add_narrow(Line *line, Style style, uint32_t character)
{
    add_cell(line, (Cell){character, (uint16_t)style, 1});
}

size_t line_add_character(Line *line, Style style, const char *bytes, size_t length)
{
    uint32_t character = 0;
    const size_t size = utf8_decode(bytes, length, &character);
    const bool drawable =
        size > 0 && !escape_is_invisible(character) && (size == 1 || !line->pen->ascii);
    const int width = drawable ? wcwidth((wchar_t)character) : 0;
    if (width > 0 && character != '\\') {
        add_cell(line, (Cell){character, (uint16_t)style, (uint8_t)width});
        return size;
    }

    Text visible = text_new(line->pen->arena);
    const size_t taken = escape_character(&visible, bytes, length, true);
    const bool ordinary = bytes[0] == '\\' || bytes[0] == '\n' || bytes[0] == '\t';
    for (size_t i = 0; i < visible.length; i++) {
        add_narrow(line, ordinary ? style : ROLE_STRANGE | STYLE_BADGE, (uint32_t)visible.bytes[i]);
    }
    return taken;
}

/* Stops early once the line is wider than `enough`. */
static void add_up_to(Line *line, Style style, const char *text, int enough)
{
    const size_t length = strlen(text);
    for (size_t at = 0; at < length && line->width <= enough;) {
        at += line_add_character(line, style, text + at, length - at);
    }
}

void line_add(Line *line, Style style, const char *text)
{
    add_up_to(line, style, text, INT32_MAX);
}

void line_addf(Line *line, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0) {
        arena_exhausted(line->pen->arena);
    }
    char *text = arena_alloc(line->pen->arena, (size_t)length + 1);
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments); /* measured above */
    va_end(arguments);
    line_add(line, style, text);
}

void line_add_clipped(Line *line, Style style, const char *text, int width)
{
    add_up_to(line, style, text, width);
    line_clip(line, width);
}

static uint32_t stand_in_for(uint32_t symbol)
{
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++) {
        if (wcschr(STAND_INS[i].symbols, (wchar_t)symbol)) {
            return (uint32_t)STAND_INS[i].stand_in;
        }
    }
    return '?';
}

void line_add_symbols(Line *line, Style style, const char *symbols)
{
    uint32_t symbol = 0;
    for (size_t size = 0; *symbols && (size = utf8_decode(symbols, strlen(symbols), &symbol));
         symbols += size) {
        add_narrow(line, style,
                   line->pen->ascii && symbol >= ASCII_END ? stand_in_for(symbol) : symbol);
    }
}

static void add_range(Line *line, const Line *from, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        add_cell(line, from->cells.items[i]);
    }
}

void line_append(Line *line, const Line *more)
{
    add_range(line, more, 0, more->cells.count);
}

void line_pad(Line *line, Style style, int width)
{
    while (line->width < width) {
        add_narrow(line, style, ' ');
    }
}

void line_clip(Line *line, int width)
{
    if (line->width <= width) {
        return;
    }
    while (line->cells.count > 0 && line->width >= width) {
        line->width -= line->cells.items[--line->cells.count].width;
    }
    if (width > 0) {
        line_add_symbols(line, ROLE_QUIET, "…");
    }
}

/* The end of the longest run from `start` that fits in `width`. */
static size_t fitting_end(const Line *line, size_t start, int width)
{
    size_t end = start;
    while (end < line->cells.count && (width -= line->cells.items[end].width) >= 0) {
        end++;
    }
    return end;
}

/* Just after the last space in the second half of the run, or `start` when there is none. */
static size_t word_break(const Line *line, size_t start, size_t end)
{
    for (size_t at = end; at > start + (end - start) / 2; at--) {
        if (line->cells.items[at - 1].character == ' ') {
            return at;
        }
    }
    return start;
}

Lines line_wrap(const Line *line, int width)
{
    width = width < NARROWEST_WRAP ? NARROWEST_WRAP : width;
    Lines rows = {0};
    size_t start = 0;
    do {
        size_t end = fitting_end(line, start, width);
        if (end < line->cells.count) {
            end = word_break(line, start, end);
        }
        const bool inside_word = end == start && start < line->cells.count;
        if (inside_word) {
            end = fitting_end(line, start, width - 1);
        }
        Line row = line_new(line->pen);
        add_range(&row, line, start, end);
        line_add_symbols(&row, ROLE_QUIET, inside_word ? "…" : "");
        VECTOR_PUSH(line->pen->arena, &rows, row);
        start = end;
    } while (start < line->cells.count);
    return rows;
}

void lines_add_labelled(Lines *lines, const Line *label, const Line *body, int width)
{
    const Lines rows = line_wrap(body, width - label->width);
    for (size_t i = 0; i < rows.count; i++) {
        Line row = line_new(body->pen);
        if (i == 0) {
            line_append(&row, label);
        }
        line_pad(&row, ROLE_PLAIN, label->width);
        line_append(&row, &rows.items[i]);
        VECTOR_PUSH(body->pen->arena, lines, row);
    }
}
