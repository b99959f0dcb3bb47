/* The History view's state, shared by its keys (history.c), its reading of the store
 * (work.c) and its drawing (draw.c, summary.c). */
#pragma once

#include "engine/store/export.h"
#include "engine/store/summary.h"
#include "engine/store/verify.h"
#include "tui/console/console.h"
#include "tui/console/history/window.h"
#include "tui/console/pane.h"

/* The filters that are typed. */
typedef enum { TYPED_SEARCH, TYPED_SESSION, TYPED_TOOL, TYPED_SINCE, TYPED_COUNT } TypedFilter;

enum { TYPED_SIZE = PROMPT_TEXT_SIZE + sizeof(uint32_t) }; /* the last character can be long */

typedef enum { CHAIN_CHECKING, CHAIN_INTACT, CHAIN_BROKEN, CHAIN_STOPPED } ChainStatus;

/* A summary of the matches up to an id. */
typedef struct {
    Summary summary;
    int64_t through;
} Tally;

typedef struct {
    HistorySource source; /* its store is NULL until the view first shows */
    char typed[TYPED_COUNT][TYPED_SIZE];
    char search_before[TYPED_SIZE]; /* what Esc at the search prompt puts back */
    HistoryWindow window;
    int page; /* rows on screen */

    bool store_changed;
    bool following;
    bool stopped; /* the owner, or a failure, has stopped the search */
    bool asking;  /* one of its own prompts is open, which is about no request */
    bool opened;  /* the request has the summary's room */

    Arena *shown_arena;
    Record shown; /* its id is 0 for none */
    Text output;
    Scroll scroll;
    bool shown_outdated;
    const char *changes; /* see record_changes_text() */
    bool has_preview;
    bool can_undo;
    Error why_not_undo;

    Tally tally;
    Tally settled; /* as far as no request can change, so that counting resumes there */

    Arena *check_arena;
    Check *check;
    ChainStatus chain;
    int check_percent;
    bool check_behind;
    Error fault;

    Arena *export_arena; /* NULL unless it is exporting */
    Export export;
} HistoryView;

bool history_view_work(Console *console, void *state);

/* Looks again from the newest request, after a change to the filter. */
void history_view_refilter(HistoryView *view);
void history_view_verify(Console *console, HistoryView *view);
void history_view_end_export(HistoryView *view);

bool history_view_is_filtered(const HistoryView *view);
bool history_view_is_searching(const HistoryView *view);

/* How much of the history lies up to this id. */
int history_view_percent(const HistoryView *view, int64_t id);

void history_view_draw(void *state, Frame *frame, Rect area);

enum { SUMMARY_HEIGHT = 6 };

void history_summary_draw(const HistoryView *view, Canvas *canvas, Rect box);
