/* Everything about one request, as a pane that scrolls. For any view that shows a record. */
#pragma once

#include "engine/store/record.h"
#include "tui/console/pane.h"

/* `output` is the end of what it printed, and `changes` is from record_changes_text(). Either
 * may be NULL. */
void detail_draw(Canvas *canvas, Rect box, const Record *record, const Text *output,
                 const char *changes, Scroll *scroll);

/* The line of `output` that starts at `position`, which moves on to the next. */
Line output_line(const Pen *pen, const Text *output, size_t *position);

/* Pieces of it, for other panes about a request. */
void detail_add_command(Writer *writer, const Record *record);
void detail_add_offers(Writer *writer, const Record *record);
Line detail_when_line(const Pen *pen, const Record *record);
