/* The checklist with which the owner narrows one request: its state and keys (narrow.c), and its
 * pane (narrow_draw.c). Its items are the record's diff, and then its offers. */
#pragma once

#include "engine/approval/narrowing.h"
#include "tui/console/console.h"
#include "tui/console/pane.h"

/* Zeroed, it is closed. */
typedef struct {
    Arena *arena;
    int64_t id; /* of the request, or 0 */
    int count;
    int cursor;
    bool *changed; /* for each item: unticked, or tightened */
    Error problem; /* why it cannot be answered as it stands, or empty */
    Scroll scroll;
} Checklist;

void checklist_open(Checklist *list, Arena *parent, const Record *record);
void checklist_close(Checklist *list);
void checklist_move(Checklist *list, int step);

/* Changes the item under the cursor, or says on the status line why it cannot change. */
void checklist_toggle(Checklist *list, Console *console, const Record *record);

/* Borrows from the record. */
Narrowing checklist_narrowing(const Checklist *list, Arena *arena, const Record *record);

void checklist_draw(Checklist *list, Canvas *canvas, Rect box, const Record *record);
