/* Styled text, measured in terminal cells. Text enters the screen only through here, so whatever
 * is hostile is escaped. Lines live in their pen's arena. Widths follow the process's LC_CTYPE. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

/* One role, and any of the flags. The terminal decides what they look like. */
typedef unsigned Style;

enum {
    ROLE_PLAIN,
    ROLE_QUIET,
    ROLE_BORDER,
    ROLE_ACCENT,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_STRANGE,
    ROLE_DANGER,
    ROLE_COUNT,

    STYLE_ROLE_MASK = 0xf,
    STYLE_BOLD = 1 << 4,
    STYLE_BADGE = 1 << 5, /* the role's colour is the background */
    STYLE_SELECTED = 1 << 6,
    STYLE_UNDERLINED = 1 << 7,
    STYLE_ROW = 1 << 8, /* on the first cell of a list's row, which can be clicked */
};

/* What every drawing function needs, for one frame. */
typedef struct {
    Arena *arena;
    bool ascii; /* the terminal does not take UTF-8 */
    const char *home;
    int64_t wall_ms;
} Pen;

typedef struct {
    uint32_t character;
    uint16_t style;
    uint8_t width; /* 1 or 2; on a canvas, 0 for the right half of a wide one */
} Cell;

typedef struct {
    const Pen *pen;
    VECTOR(Cell) cells;
    int width;
} Line;

typedef VECTOR(Line) Lines;

Line line_new(const Pen *pen);

/* A new line that starts with `text`. */
Line line_of(const Pen *pen, Style style, const char *text);

/* These take hostile text. What has no width of its own, such as a combining mark, is escaped too.
 * line_add_character adds the first character of `bytes`, and returns how many bytes it took. */
size_t line_add_character(Line *line, Style style, const char *bytes, size_t length);
void line_add(Line *line, Style style, const char *text);
void line_addf(Line *line, Style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds as much as keeps the line within `width`, and marks a cut. */
void line_add_clipped(Line *line, Style style, const char *text, int width);

/* For the console's own symbols only. An ASCII terminal gets a stand-in for each. */
void line_add_symbols(Line *line, Style style, const char *symbols);

void line_append(Line *line, const Line *more);

/* Adds spaces until it is `width` wide. */
void line_pad(Line *line, Style style, int width);

/* Cuts it to `width`, and marks the cut. */
void line_clip(Line *line, int width);

/* Breaks at spaces where it can, and drops nothing. A break inside a word is marked. */
Lines line_wrap(const Line *line, int width);

/* Adds `body` to `lines`, wrapped to `width` beside `label` and hanging below itself. */
void lines_add_labelled(Lines *lines, const Line *label, const Line *body, int width);
