/* The Tools view's state, shared by its keys (tools.c), its list (draw.c) and its pane
 * (detail.c). */
#pragma once

#include "engine/admin/tools.h"
#include "engine/store/record.h"
#include "tui/console/console.h"
#include "tui/console/pane.h"

typedef struct {
    Tool tool;
    int64_t subject; /* it keeps this number only while its version and its standing last */
} ToolRow;

typedef VECTOR(ToolRow) ToolRows;

typedef struct {
    Arena *listing; /* holds the rows, which outlast a load because listing hashes files */
    ToolRows rows;
    int64_t listed_at; /* the history's position then */
    bool fresh;        /* it has been on screen, with no answer given, since it was listed */
    int64_t last_subject;

    int selected; /* a row, unless there are none */
    Records runs; /* of the selected one, oldest first */
    Scroll scroll;
    int top;
} ToolsView;

/* A draft that has not been turned down. */
bool tool_awaits_review(const Tool *tool);

Style stage_role(const Tool *tool);

void tools_view_draw(void *state, Frame *frame, Rect area);
void tool_detail_draw(Canvas *canvas, Rect box, const Tool *tool, const Records *runs,
                      Scroll *scroll);
