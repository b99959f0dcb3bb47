#include "tui/console/grants/grants.h"

#include "engine/base/path.h"
#include "tui/format.h"

#include <inttypes.h>
#include <string.h>

enum {
    LIST_PERCENT = 54,
    STACKED_DETAIL_HEIGHT = 11,
    BORDER_ROWS = 2,
    ROOMY_HEIGHT = 14, /* from here on, sections have a blank line between them */
    WIDTH_FOR_ALL_COLUMNS = 60,
    WIDTH_FOR_TWO_PANES = 116, /* more than other views need, since the list is a table */
    SCOPE_WIDTH = 11,
    WORKSPACE_WIDTH = 11,
    COUNT_WIDTH = 6,
    DATE_LENGTH = sizeof "2026-03-01" - 1,
    CLOCK_LENGTH = sizeof "14:05" - 1,
};

typedef struct {
    const char *title;
    const char *scope;
    const char *workspace;
    const char *count;
    const char *last;
} Columns;

static const Columns HEADINGS[] = {
    [PERMIT_PROBLEM] = {"Broken files", "", "", "", ""},
    [PERMIT_SUGGESTION] = {"Suggested rules", "action", "workspace", "asked", "last"},
    [PERMIT_GRANT] = {"Grants", "scope", "workspace", "uses", "last"},
    [PERMIT_SESSION] = {"Sessions", "", "", "grants", "last"},
    [PERMIT_RULE] = {"Rules", "action", "workspace", "uses", "last"},
};

Style permit_role(const Permit *permit)
{
    static const Style ACTION_ROLES[] = {
        [ACTION_ALLOW] = ROLE_GOOD,      [ACTION_SANDBOX] = ROLE_GOOD, [ACTION_ASK] = ROLE_WARNING,
        [ACTION_ESCALATE] = ROLE_DANGER, [ACTION_DENY] = ROLE_DANGER,
    };
    switch (permit->kind) {
    case PERMIT_PROBLEM:
        return ROLE_DANGER;
    case PERMIT_SUGGESTION:
        return ROLE_STRANGE;
    case PERMIT_GRANT:
        return permit->grant->session ? ROLE_ACCENT : ROLE_GOOD;
    case PERMIT_RULE:
        return ACTION_ROLES[permit->rule->action];
    default:
        return ROLE_ACCENT;
    }
}

/* The time if it was today, else the date. Neither needs the screen to tick. */
static const char *brief_time(const Pen *pen, int64_t time_ms)
{
    if (time_ms == 0) {
        return "never";
    }
    const char *then = format_time(pen->arena, time_ms);
    const bool today = strlen(then) > DATE_LENGTH &&
                       strncmp(then, format_time(pen->arena, pen->wall_ms), DATE_LENGTH) == 0;
    return today ? str_format(pen->arena, "%.*s", CLOCK_LENGTH, then + DATE_LENGTH + 1)
                 : str_format(pen->arena, "%.*s", DATE_LENGTH, then);
}

/* All but the title. A narrow list leaves the workspace and the time to the pane. */
static Line columns_line(const Pen *pen, const Columns *columns, Style scope, Style count,
                         int width)
{
    const bool all = width >= WIDTH_FOR_ALL_COLUMNS;
    Line line = line_of(pen, scope, columns->scope);
    line_pad(&line, ROLE_PLAIN, SCOPE_WIDTH);
    if (all) {
        line_add_clipped(&line, ROLE_QUIET, columns->workspace, SCOPE_WIDTH + WORKSPACE_WIDTH);
        line_pad(&line, ROLE_PLAIN, SCOPE_WIDTH + WORKSPACE_WIDTH);
    }
    line_addf(&line, count, "%*s", COUNT_WIDTH, columns->count);
    if (all) {
        line_addf(&line, ROLE_QUIET, " %*s", DATE_LENGTH, columns->last);
    }
    return line;
}

static Line heading_row(const Pen *pen, PermitKind kind, int width)
{
    Line line = line_new(pen);
    line_addf(&line, STYLE_BOLD, " %s", HEADINGS[kind].title);
    const Line end = columns_line(pen, &HEADINGS[kind], ROLE_QUIET, ROLE_QUIET, width);
    line_pad(&line, ROLE_PLAIN, width - end.width - 1);
    line_append(&line, &end);
    return line;
}

static Line permit_row(const Pen *pen, const Permit *permit, bool selected, int width)
{
    const char *everywhere = permit->kind == PERMIT_SESSION ? "" : "all";
    const Columns columns = {
        permit->title, permit->scope, permit->workspace ? path_name(permit->workspace) : everywhere,
        str_format(pen->arena, "%" PRId64, permit->count), brief_time(pen, permit->last_ms)};
    const bool broken = permit->kind == PERMIT_PROBLEM;
    const Line end = broken ? line_new(pen)
                            : columns_line(pen, &columns, permit_role(permit),
                                           permit->count ? ROLE_PLAIN : ROLE_QUIET, width);
    Line line = line_new(pen);
    line_add_symbols(&line, ROLE_ACCENT | STYLE_BOLD, selected ? "▸ " : "  ");
    line_add_clipped(&line, broken ? ROLE_DANGER : ROLE_PLAIN, columns.title,
                     width - end.width - 2);
    row_finish(&line, &end, width, selected);
    return line;
}

/* A line of the list, before it is drawn: only those on screen are. */
typedef struct {
    enum { SLOT_BLANK, SLOT_HEADING, SLOT_ROW } kind;
    int row;
} Slot;

typedef struct {
    VECTOR(Slot) slots;
    int cursor;
} Layout;

static Layout lay_out(Arena *arena, const Permits *permits, bool roomy)
{
    Layout layout = {0};
    for (int i = 0; i < permits->shown_count; i++) {
        if (i == 0 || permits->shown[i]->kind != permits->shown[i - 1]->kind) {
            if (i > 0 && roomy) {
                VECTOR_PUSH(arena, &layout.slots, (Slot){SLOT_BLANK, i});
            }
            VECTOR_PUSH(arena, &layout.slots, (Slot){SLOT_HEADING, i});
        }
        layout.cursor = i == permits->selected ? (int)layout.slots.count : layout.cursor;
        VECTOR_PUSH(arena, &layout.slots, (Slot){SLOT_ROW, i});
    }
    return layout;
}

static void draw_list(Permits *permits, Canvas *canvas, Rect box, const Layout *layout)
{
    const Pen *pen = canvas->pen;
    const Rect area = {box.x + 1, box.y + 1, box.width - 2, box.height - BORDER_ROWS};
    const int total = (int)layout->slots.count;
    const int top =
        larger(smaller(permits->top, layout->cursor - 1), layout->cursor - area.height + 1);
    permits->top = larger(0, smaller(top, total - area.height));

    canvas_box(canvas, box, ROLE_BORDER);
    for (int y = 0; y < area.height && permits->top + y < total; y++) {
        Slot slot = layout->slots.items[permits->top + y];
        if (y == 0 && slot.kind == SLOT_ROW) {
            slot.kind = SLOT_HEADING; /* it stays in sight, and the cursor is always below it */
        }
        const Permit *permit = permits->shown[slot.row];
        if (slot.kind != SLOT_BLANK) {
            const Line line =
                slot.kind == SLOT_HEADING
                    ? heading_row(pen, permit->kind, area.width)
                    : permit_row(pen, permit, slot.row == permits->selected, area.width);
            canvas_put(canvas, area.x, area.y + y, &line);
        }
    }
    Line title = line_of(pen, STYLE_BOLD, "Grants and rules");
    if (*permits->filter) {
        line_addf(&title, ROLE_ACCENT, "  /%s", permits->filter);
    }
    Line place = line_new(pen);
    if (total > area.height || *permits->filter) {
        line_addf(&place, ROLE_QUIET, "%d of %d", permits->selected + 1, permits->shown_count);
    }
    canvas_caption(canvas, box, box.y, &title, &place);
}

static const Paragraph NO_PERMITS[] = {
    {STYLE_BOLD, "No grants or rules yet."},
    {ROLE_PLAIN, ""},
    {ROLE_PLAIN, "Answer a request with s or p to make a grant."},
    {ROLE_PLAIN, "A rule holds in every workspace:"},
    {ROLE_PLAIN, ""},
    {ROLE_ACCENT | STYLE_BOLD, "  bailiff rules add sandbox make test"},
    {ROLE_PLAIN, ""},
    {ROLE_QUIET, "What you keep allowing once is suggested here."},
    {ROLE_PLAIN, NULL},
};

static const Paragraph NO_MATCH[] = {
    {STYLE_BOLD, "Nothing matches the filter."},
    {ROLE_QUIET, "Esc shows everything again."},
    {ROLE_PLAIN, NULL},
};

void permits_draw(void *state, Frame *frame, Rect area)
{
    Permits *permits = state;
    const Permit *permit = permits_selected(permits);
    if (!permit) {
        pane_draw_message(&frame->canvas, area, *permits->filter ? NO_MATCH : NO_PERMITS);
        return;
    }
    const bool side_by_side = area.width >= WIDTH_FOR_TWO_PANES;
    const Layout layout =
        lay_out(frame->canvas.pen->arena, permits, side_by_side && area.height >= ROOMY_HEIGHT);
    Rect list = area;
    Rect pane = area;
    if (side_by_side) {
        list.width = area.width * LIST_PERCENT / 100;
        pane.x += list.width;
        pane.width -= list.width;
    } else {
        const int spare = area.height - STACKED_DETAIL_HEIGHT - BORDER_ROWS;
        list.height = BORDER_ROWS + larger(2, smaller((int)layout.slots.count, spare));
        pane.y += list.height;
        pane.height -= list.height;
    }
    draw_list(permits, &frame->canvas, list, &layout);
    permit_detail_draw(&frame->canvas, pane, permit, &permits->scroll);
    frame->subject = permits->filtering ? 0 : permit->subject;
}
