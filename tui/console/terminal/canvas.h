/* One frame of the screen, as a grid of cells in the pen's arena. Drawing outside it is ignored. */
#pragma once

#include "tui/console/terminal/line.h"

typedef struct {
    int x;
    int y;
    int width;
    int height;
} Rect;

typedef enum { SPOT_TAB, SPOT_ROW, SPOT_PANE } SpotKind;

/* A place that the mouse can use. */
typedef struct {
    SpotKind kind;
    Rect area;
    int number; /* of a tab or a row */
    bool selected;
} Spot;

typedef VECTOR(Spot) Spots;

/* How far the wheel has turned over a pane since the last frame. */
typedef struct {
    int x;
    int y;
    int lines;
} Wheel;

typedef struct {
    const Pen *pen;
    int width;
    int height;
    Cell *cells; /* row after row */
    Spots spots;
    Wheel wheel;
    int next_row; /* rows are numbered as they are drawn; a list that skips some must set it */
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

void canvas_add_spot(Canvas *canvas, Spot spot);

static inline bool rect_holds(Rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

static inline int smaller(int left, int right)
{
    return left < right ? left : right;
}

static inline int larger(int left, int right)
{
    return left > right ? left : right;
}
