/* The Pending view's state, shared by its keys (pending.c) and its drawing (pending_draw.c). */
#pragma once

#include "tui/console/console.h"
#include "tui/console/detail.h"

typedef struct {
    Record record;
} PendingRow;

typedef VECTOR(PendingRow) PendingRows;

typedef struct {
    PendingRows rows;    /* the queue, oldest first; then what runs and ran, latest first */
    size_t queued;       /* how many of them are the queue */
    int64_t selected_id; /* 0 for none, which needs an empty queue */
    Text output;         /* of the selected one, if it runs or has ended */
    int64_t stopping_id; /* what the last `x` asked about */
    int64_t latest_arrival;
    Scroll scroll;
    int queue_top;
    int recent_top;
} Pending;

/* The selected row's position, or -1. */
int pending_selection(const Pending *pending);

void pending_draw(void *state, Frame *frame, Rect area);
