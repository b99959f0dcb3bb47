/* The Grants view's state, shared by its keys (grants.c), its rows (load.c), its list
 * (draw.c) and its pane (detail.c). A permit is any row of it. */
#pragma once

#include "engine/approval/grants.h"
#include "engine/approval/suggestions.h"
#include "tui/console/console.h"
#include "tui/console/pane.h"

/* In the order of the list. */
typedef enum {
    PERMIT_PROBLEM,
    PERMIT_SUGGESTION,
    PERMIT_GRANT,
    PERMIT_SESSION,
    PERMIT_RULE,
} PermitKind;

typedef struct {
    PermitKind kind;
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
} Permit;

typedef VECTOR(Permit) PermitList;

typedef struct {
    PermitList all;
    const Permit **shown; /* those that pass the filter; it has room for all */
    int shown_count;

    char filter[2 * PROMPT_TEXT_SIZE];
    bool filtering; /* the filter is being typed */
    int selected;   /* of `shown`, unless there are none */
    Scroll scroll;
    int top;
} Permits;

/* Reads the store and the rules' files. A broken file is a row, and no failure. */
bool permits_read(Console *console, Arena *arena, PermitList *all, Error *error) MUST_CHECK;

/* NULL when none is shown. */
const Permit *permits_selected(const Permits *permits);

Style permit_role(const Permit *permit);

void permits_draw(void *state, Frame *frame, Rect area);
void permit_detail_draw(Canvas *canvas, Rect box, const Permit *permit, Scroll *scroll);
