/* Everything about one request, as a pane that scrolls. For any view that shows a record. */
#pragma once

#include "engine/store/record.h"
#include "tui/console/canvas.h"

typedef struct {
    Lines lines;
    size_t command_end; /* the command's lines come first */
    size_t diff_start;
    size_t diff_end;
} Detail;

/* `output` is the end of what it printed, or NULL. `gaps` is how many blank lines it may use. */
Detail detail_describe(const Pen *pen, const Record *record, const Text *output, int width,
                       int gaps);

/* Zeroed, it is at the top. Drawing fills in the rest, and keeps `first` in range. */
typedef struct {
    int first;
    int page; /* how many lines were on screen; 0 when that was all of them */
} Scroll;

/* Draws the pane, with its border. Lines off screen are counted on the border, and while the diff
 * is among them it is repeated at the bottom. */
void detail_draw(Canvas *canvas, Rect box, const Record *record, const Text *output,
                 Scroll *scroll);
