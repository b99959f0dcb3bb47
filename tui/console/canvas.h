/* One frame of the screen, as a grid of cells in the pen's arena. Drawing outside it is ignored. */
#pragma once

#include "tui/console/line.h"

typedef struct {
    int x;
    int y;
    int width;
    int height;
} Rect;

typedef struct {
    const Pen *pen;
    int width;
    int height;
    Cell *cells; /* row after row */
} Canvas;

Canvas canvas_new(const Pen *pen, int width, int height);

void canvas_put(Canvas *canvas, int x, int y, const Line *line);

/* Draws the lines from `first` on, as many as fit in `area`. */
void canvas_put_lines(Canvas *canvas, Rect area, const Lines *lines, size_t first);

/* Draws the lines as one block in the middle of `area`. */
void canvas_put_centred(Canvas *canvas, Rect area, const Lines *lines);

/* Draws a border, and returns the room inside it. */
Rect canvas_box(Canvas *canvas, Rect box, Style style);

/* Draws a rule across the box, at the screen's row `y`. */
void canvas_divider(Canvas *canvas, Rect box, int y, Style style);

/* Writes on a box's border or divider at row `y`. Either may be NULL; `left` gives way. */
void canvas_caption(Canvas *canvas, Rect box, int y, const Line *left, const Line *right);

static inline int smaller(int left, int right)
{
    return left < right ? left : right;
}

static inline int larger(int left, int right)
{
    return left > right ? left : right;
}
