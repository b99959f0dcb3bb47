/* Bordered panes that every view shares. Nothing may be off screen without a mark saying so. */
#pragma once

#include "tui/console/terminal/canvas.h"

enum { SIDE_BY_SIDE_WIDTH = 100, LABEL_WIDTH = 11 };

/* What a pane says. */
typedef struct {
    Lines lines;
    size_t command_end; /* a request's command comes first */
    size_t diff_start;
    size_t diff_end;
} Detail;

/* Makes a Detail out of labelled rows. */
typedef struct {
    const Pen *pen;
    int width;
    int gaps;          /* how many blank lines it may use */
    const char *label; /* for the next row only */
    Detail detail;
} Writer;

/* A blank line, if there is room for more than `rank` of them. */
void writer_gap(Writer *writer, int rank);

/* A row: the label if one is due, then `lead` (or NULL), then the body, which wraps. */
void writer_row(Writer *writer, const Line *lead, const Line *body);
void writer_text(Writer *writer, Style style, const char *text);

/* The same under a label. Nothing if `text` is NULL. */
void writer_field(Writer *writer, const char *label, Style style, const char *text);

/* Someone's own claim, in quotation marks. */
void writer_quote(Writer *writer, const char *text);

/* Zeroed, it is at the top. Drawing fills in the rest, and keeps `first` in range. */
typedef struct {
    int first;
    int page; /* how many lines were on screen; 0 when that was all of them */
} Scroll;

void scroll_turn(Scroll *scroll, int pages);

/* Why there is no page to turn, or NULL. */
const char *scroll_obstacle(const Scroll *scroll);

typedef struct {
    Style border;
    Line title;
    Line corner;
    void (*describe)(Writer *writer, const void *subject);
    const void *subject;
} Pane;

/* Lines off screen are counted on the border, and while the diff is among them it is repeated at
 * the bottom. */
void pane_draw(Canvas *canvas, Rect box, const Pane *pane, Scroll *scroll);

typedef struct {
    Style style;
    const char *text;
} Paragraph;

/* A box with the paragraphs in its middle. They end with one that has no text. */
void pane_draw_message(Canvas *canvas, Rect box, const Paragraph *paragraphs);

/* Pads a list's row to `width`, with `end` at its right, and highlights a selected one. A click
 * on it then selects it, by as many presses of the view's up or down key as it takes. */
void row_finish(Line *row, const Line *end, int width, bool selected);
