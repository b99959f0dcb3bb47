/* The few hundred matching requests around the selected one, newest first. It is filled a step at a
 * time, so neither its speed nor its size depends on the length of the history. */
#pragma once

#include "engine/store/history.h"

enum {
    WINDOW_MARGIN = 128,
    WINDOW_ROWS = 3 * WINDOW_MARGIN,
    ROW_COMMAND_SIZE = 1024,
    ROW_TOOL_SIZE = 80
};

typedef struct {
    Record brief; /* its numbers only: no string or list */
    char tool[ROW_TOOL_SIZE];
    char command[ROW_COMMAND_SIZE]; /* more than a row can show */
} HistoryRow;

typedef struct {
    HistoryRow *rows; /* room for WINDOW_ROWS */
    int count;
    int selected;
    int top;      /* the first on screen */
    int64_t low;  /* it holds every match from this id */
    int64_t high; /* to this one */
} HistoryWindow;

/* What a window is filled from. */
typedef struct {
    Arena *arena; /* the parent of its scratch arenas */
    Store *store;
    HistoryFilter filter;
    HistoryExtent extent;
} HistorySource;

/* Empties it. The selection will be the newest match up to `id`, or else the oldest after it. */
void window_restart(HistoryWindow *window, int64_t id);

/* The selected request, or 0. */
int64_t window_selection(const HistoryWindow *window);

bool window_wants_more(const HistoryWindow *window, const HistoryExtent *extent);
bool window_fill(HistoryWindow *window, const HistorySource *source, Error *error) MUST_CHECK;

/* Reads again a request that has changed, and may have begun or ceased to match. */
bool window_update(HistoryWindow *window, const HistorySource *source, int64_t id, Error *error)
    MUST_CHECK;
