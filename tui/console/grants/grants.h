/* The Grants view's state, shared by its keys (grants.c), its rows (load.c), its list
 * (draw.c) and its pane (detail.c). */
#pragma once

#include "engine/approval/grants.h"
#include "engine/approval/suggestions.h"
#include "tui/console/console.h"
#include "tui/console/pane.h"

/* In the order of the list. */
typedef enum {
    ROW_PROBLEM,
    ROW_SUGGESTION,
    ROW_GRANT,
    ROW_SESSION,
    ROW_RULE,
} GrantRowKind;

typedef struct {
    GrantRowKind kind;
    int64_t subject; /* the same in every load, for the same thing */

    /* The list's columns, which are also what the filter searches. */
    const char *title;
    const char *scope;
    const char *workspace; /* NULL where it holds in all of them */
    int64_t count;         /* of uses; a suggestion's approvals; a session's grants */
    int64_t last_ms;       /* 0 if never */

    const Grant *grant; /* `count` of them for a session, whose name is the title */
    const Rule *rule;   /* a suggestion's too */
    const Suggestion *suggestion;
    const char *source; /* a rule's FILE:LINE, or the file that a suggestion would go to */
} GrantRow;

typedef VECTOR(GrantRow) GrantRows;

typedef struct {
    GrantRows all;
    const GrantRow **shown; /* those that pass the filter; it has room for all */
    int shown_count;

    char filter[2 * PROMPT_TEXT_SIZE];
    bool filtering; /* the filter is being typed */
    int selected;   /* of `shown`, unless there are none */
    Scroll scroll;
    int top;
} GrantsView;

/* Reads the store and the rules' files. A broken file is a row, and no failure. */
bool grants_view_read(Console *console, Arena *arena, GrantRows *all, Error *error) MUST_CHECK;

/* NULL when none is shown. */
const GrantRow *grants_view_selected(const GrantsView *grants_view);

Style grant_row_role(const GrantRow *entry);

void grants_view_draw(void *state, Frame *frame, Rect area);
void grant_row_detail_draw(Canvas *canvas, Rect box, const GrantRow *entry, Scroll *scroll);
