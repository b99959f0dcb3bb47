/* The Pending view's state, shared by its keys (pending.c) and its drawing (draw.c). */
#pragma once

#include "tui/console/console.h"
#include "tui/console/detail.h"
#include "tui/console/pending/narrow.h"

typedef struct {
    Record record;
    size_t repeats; /* of a missed one: how many times it was asked */
    bool seen;      /* of a waiting one: the pane has shown it */
    bool marked;
} PendingRow;

typedef VECTOR(PendingRow) PendingRows;

typedef struct {
    PendingRows
        rows;      /* the queue, oldest first; then what was missed, runs and ran, latest first */
    size_t queued; /* how many of them are the queue */
    size_t missed; /* and how many come next, under Missed */
    int64_t selected_id; /* 0 for none, which needs an empty queue */
    Text output;         /* of the selected one, if it runs or has ended */
    bool has_preview;    /* a stored one, of the same */
    int64_t stopping_id; /* what the last `x` asked about */
    int64_t latest_arrival;
    Scroll scroll;
    int queue_top;
    int missed_top;
    int recent_top;
    Checklist checklist;    /* open only for the selected request */
    const Console *console; /* for the question that is open */
} Pending;

/* selection.c. A position is that of a row, or -1 for none. */
int pending_position(const Pending *pending, int64_t id);
int pending_selection(const Pending *pending);
const Record *pending_selected_record(const Pending *pending); /* or NULL */
bool pending_is_missed(const Pending *pending, int position);
bool pending_shows_missed(const Pending *pending);

/* The obstacle to a key that needs a waiting request. `state` is a Pending. */
const char *pending_live_obstacle(const void *state, int argument);

/* The waiting or missed request that the last frame showed, or NULL if it has left the lists. */
PendingRow *pending_drawn_row(Pending *pending, const Console *console);

/* draw.c */
void pending_draw(void *state, Frame *frame, Rect area);
