#include "tui/console/tools/tools.h"

#include <inttypes.h>

enum {
    LIST_PERCENT = 30,
    WIDEST_LIST = 48,
    STACKED_DETAIL_HEIGHT = 17,
    BORDER_ROWS = 2,
    MOST_PIPS = 5,
};

static const char *const HEADINGS[][2] = {
    [STAGE_DRAFT] = {"Draft", "cannot run"},
    [STAGE_TRIAL] = {"Trial", "each run asks"},
    [STAGE_VERIFIED] = {"Verified", "runs unasked"},
};

static const char *draft_standing(const Tool *tool)
{
    if (tool->rejected) {
        return "rejected";
    }
    if (tool->problem) {
        return "broken";
    }
    if (str_equal(tool->demotion.reason, "revoked")) {
        return "revoked";
    }
    return tool->ever_approved ? "demoted" : "new";
}

static Line standing_line(const Pen *pen, const Tool *tool)
{
    const Style role = stage_role(tool);
    Line line = line_new(pen);
    if (tool->stage == STAGE_DRAFT) {
        line_add(&line, role | STYLE_BOLD, draft_standing(tool));
    } else if (tool->stage == STAGE_VERIFIED) {
        line_add_symbols(&line, role, "✓");
    } else {
        const int64_t pips = tool->successes_needed <= MOST_PIPS ? tool->successes_needed : 0;
        for (int64_t i = 0; i < pips; i++) {
            line_add_symbols(&line, role, i < tool->successes ? "●" : "○");
        }
        line_addf(&line, role, " %" PRId64 " of %" PRId64, tool->successes, tool->successes_needed);
    }
    return line;
}

/* Without headings, each row names its own stage. */
static Line tool_row(const Pen *pen, const Tool *tool, bool selected, bool headed, int width)
{
    Line line = line_new(pen);
    line_add_symbols(&line, ROLE_ACCENT | STYLE_BOLD, selected ? "▸ " : "  ");
    if (!headed) {
        line_add(&line, stage_role(tool) | STYLE_BOLD, HEADINGS[tool->stage][0]);
        line_pad(&line, ROLE_PLAIN, LABEL_WIDTH + 1);
    }
    const Line standing = standing_line(pen, tool);
    line_add_clipped(&line, tool->rejected ? ROLE_QUIET : ROLE_PLAIN, tool->name,
                     width - standing.width - 2);
    row_finish(&line, &standing, width, selected);
    return line;
}

static void add_heading(const Pen *pen, Lines *lines, Stage stage)
{
    if (lines->count > 0) {
        VECTOR_PUSH(pen->arena, lines, line_new(pen));
    }
    Line heading = line_new(pen);
    line_addf(&heading, STYLE_BOLD, " %s  ", HEADINGS[stage][0]);
    line_add(&heading, ROLE_QUIET, HEADINGS[stage][1]);
    VECTOR_PUSH(pen->arena, lines, heading);
}

static void draw_list(ToolsView *tools_view, Canvas *canvas, Rect box, bool headed)
{
    const Pen *pen = canvas->pen;
    const Rect area = {box.x + 1, box.y + 1, box.width - 2, box.height - BORDER_ROWS};
    Lines lines = {0};
    int cursor = 0;
    for (int i = 0; i < (int)tools_view->rows.count; i++) {
        const Tool *tool = &tools_view->rows.items[i].tool;
        if (headed && (i == 0 || tool->stage != tools_view->rows.items[i - 1].tool.stage)) {
            add_heading(pen, &lines, tool->stage);
        }
        cursor = i == tools_view->selected ? (int)lines.count : cursor;
        VECTOR_PUSH(pen->arena, &lines,
                    tool_row(pen, tool, i == tools_view->selected, headed, area.width));
    }
    const int top = larger(smaller(tools_view->top, cursor - headed), cursor - area.height + 1);
    tools_view->top = larger(0, smaller(top, (int)lines.count - area.height));

    canvas_box(canvas, box, ROLE_BORDER);
    canvas_put_lines(canvas, area, &lines, (size_t)tools_view->top);
    const Line title = line_of(pen, STYLE_BOLD, "Tools");
    Line place = line_new(pen);
    if ((int)lines.count > area.height) {
        line_addf(&place, ROLE_QUIET, "%d of %zu", tools_view->selected + 1,
                  tools_view->rows.count);
    }
    canvas_caption(canvas, box, box.y, &title, &place);
}

static const Paragraph NO_TOOLS[] = {
    {STYLE_BOLD, "No tools yet."},
    {ROLE_PLAIN, ""},
    {ROLE_PLAIN, "A tool is a command that declares its access."},
    {ROLE_PLAIN, "Describe one in a manifest, and add it:"},
    {ROLE_PLAIN, ""},
    {ROLE_ACCENT | STYLE_BOLD, "  bailiff tool add word-count.yaml"},
    {ROLE_PLAIN, ""},
    {ROLE_PLAIN, "It waits here as a draft, for you to review."},
    {ROLE_QUIET, "docs/tools.md has a manifest to start from."},
    {ROLE_PLAIN, NULL},
};

void tools_view_draw(void *state, Frame *frame, Rect area)
{
    ToolsView *tools_view = state;
    if (tools_view->rows.count == 0) {
        pane_draw_message(&frame->canvas, area, NO_TOOLS);
        return;
    }
    const bool side_by_side = area.width >= SIDE_BY_SIDE_WIDTH;
    Rect list = area;
    Rect pane = area;
    if (side_by_side) {
        list.width = smaller(area.width * LIST_PERCENT / 100, WIDEST_LIST);
        pane.x += list.width;
        pane.width -= list.width;
    } else {
        const int spare = smaller(area.height - STACKED_DETAIL_HEIGHT, area.height / 3);
        list.height =
            BORDER_ROWS + larger(1, smaller((int)tools_view->rows.count, spare - BORDER_ROWS));
        pane.y += list.height;
        pane.height -= list.height;
    }
    draw_list(tools_view, &frame->canvas, list, side_by_side);
    const ToolRow *row = &tools_view->rows.items[tools_view->selected];
    tool_detail_draw(&frame->canvas, pane, &row->tool, &tools_view->runs, &tools_view->scroll);
    frame->subject = row->subject;
}
