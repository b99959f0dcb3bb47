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
    [ROW_PROBLEM] = {"Broken files", "", "", "", ""},
    [ROW_SUGGESTION] = {"Suggested rules", "action", "workspace", "asked", "last"},
    [ROW_GRANT] = {"Grants", "scope", "workspace", "uses", "last"},
    [ROW_SESSION] = {"Sessions", "", "", "grants", "last"},
    [ROW_RULE] = {"Rules", "action", "workspace", "uses", "last"},
};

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

static Line heading_row(const Pen *pen, GrantRowKind kind, int width)
{
    Line line = line_new(pen);
    line_addf(&line, STYLE_BOLD, " %s", HEADINGS[kind].title);
    const Line end = columns_line(pen, &HEADINGS[kind], ROLE_QUIET, ROLE_QUIET, width);
    line_pad(&line, ROLE_PLAIN, width - end.width - 1);
    line_append(&line, &end);
    return line;
}

static Line list_row(const Pen *pen, const GrantRow *entry, bool selected, int width)
{
    const char *everywhere = entry->kind == ROW_SESSION ? "" : "all";
    const Columns columns = {
        entry->title, entry->scope, entry->workspace ? path_name(entry->workspace) : everywhere,
        str_format(pen->arena, "%" PRId64, entry->count), brief_time(pen, entry->last_ms)};
    const bool broken = entry->kind == ROW_PROBLEM;
    const Line end = broken ? line_new(pen)
                            : columns_line(pen, &columns, grant_row_role(entry),
                                           entry->count ? ROLE_PLAIN : ROLE_QUIET, width);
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

static Layout lay_out(Arena *arena, const GrantsView *grants_view, bool roomy)
{
    Layout layout = {0};
    for (int i = 0; i < grants_view->shown_count; i++) {
        if (i == 0 || grants_view->shown[i]->kind != grants_view->shown[i - 1]->kind) {
            if (i > 0 && roomy) {
                VECTOR_PUSH(arena, &layout.slots, (Slot){SLOT_BLANK, i});
            }
            VECTOR_PUSH(arena, &layout.slots, (Slot){SLOT_HEADING, i});
        }
        layout.cursor = i == grants_view->selected ? (int)layout.slots.count : layout.cursor;
        VECTOR_PUSH(arena, &layout.slots, (Slot){SLOT_ROW, i});
    }
    return layout;
}

static void draw_list(GrantsView *grants_view, Canvas *canvas, Rect box, const Layout *layout)
{
    const Pen *pen = canvas->pen;
    const Rect area = {box.x + 1, box.y + 1, box.width - 2, box.height - BORDER_ROWS};
    const int total = (int)layout->slots.count;
    const int top =
        larger(smaller(grants_view->top, layout->cursor - 1), layout->cursor - area.height + 1);
    grants_view->top = larger(0, smaller(top, total - area.height));

    canvas_box(canvas, box, ROLE_BORDER);
    for (int y = 0; y < area.height && grants_view->top + y < total; y++) {
        Slot slot = layout->slots.items[grants_view->top + y];
        if (y == 0 && slot.kind == SLOT_ROW) {
            slot.kind = SLOT_HEADING; /* it stays in sight, and the cursor is always below it */
        }
        const GrantRow *entry = grants_view->shown[slot.row];
        if (slot.kind != SLOT_BLANK) {
            const Line line =
                slot.kind == SLOT_HEADING
                    ? heading_row(pen, entry->kind, area.width)
                    : list_row(pen, entry, slot.row == grants_view->selected, area.width);
            canvas_put(canvas, area.x, area.y + y, &line);
        }
    }
    Line title = line_of(pen, STYLE_BOLD, "Grants and rules");
    if (*grants_view->filter) {
        line_addf(&title, ROLE_ACCENT, "  /%s", grants_view->filter);
    }
    Line place = line_new(pen);
    if (total > area.height || *grants_view->filter) {
        line_addf(&place, ROLE_QUIET, "%d of %d", grants_view->selected + 1,
                  grants_view->shown_count);
    }
    canvas_caption(canvas, box, box.y, &title, &place);
}

static const Paragraph NO_ROWS[] = {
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

void grants_view_draw(void *state, Frame *frame, Rect area)
{
    GrantsView *grants_view = state;
    const GrantRow *entry = grants_view_selected(grants_view);
    if (!entry) {
        pane_draw_message(&frame->canvas, area, *grants_view->filter ? NO_MATCH : NO_ROWS);
        return;
    }
    const bool side_by_side = area.width >= WIDTH_FOR_TWO_PANES;
    const Layout layout =
        lay_out(frame->canvas.pen->arena, grants_view, side_by_side && area.height >= ROOMY_HEIGHT);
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
    draw_list(grants_view, &frame->canvas, list, &layout);
    grant_row_detail_draw(&frame->canvas, pane, entry, &grants_view->scroll);
    frame->subject = grants_view->filtering ? 0 : entry->subject;
}
