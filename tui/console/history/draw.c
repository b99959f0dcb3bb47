#include "tui/console/detail.h"
#include "tui/console/history/history.h"
#include "tui/console/record_text.h"
#include "tui/console/regrant.h"
#include "tui/format.h"

#include <inttypes.h>
#include <string.h>

enum {
    WIDEST_LIST = 110,
    ROOMY_ROW = 60, /* from here a row has its duration too */
    OUTCOME_WIDTH = sizeof "x missed",
    LEAST_HEIGHT_FOR_SUMMARY = 16,
    STRIP_HEIGHT = 3,
    DATE_LENGTH = sizeof "2026-03-01" - 1,
    YEAR_LENGTH = sizeof "2026-" - 1,
    DAY_AND_MINUTE_LENGTH = sizeof "03-01 14:05" - 1,
};

static const Style ALARM = ROLE_DANGER | STYLE_BADGE | STYLE_BOLD;

/* "14:05:09" today, else "03-01 14:05", or the date in another year. */
static const char *short_time(const Pen *pen, int64_t time_ms)
{
    const char *then = format_time(pen->arena, time_ms);
    const char *now = format_time(pen->arena, pen->wall_ms);
    if (strlen(then) <= YEAR_LENGTH + DAY_AND_MINUTE_LENGTH ||
        strncmp(then, now, YEAR_LENGTH) != 0) {
        return str_format(pen->arena, "%.*s", DATE_LENGTH, then);
    }
    return strncmp(then, now, DATE_LENGTH) == 0
               ? then + DATE_LENGTH + 1
               : str_copy_n(pen->arena, then + YEAR_LENGTH, DAY_AND_MINUTE_LENGTH);
}

static Line list_row(const Pen *pen, const HistoryRow *row, bool selected, int time_width,
                     int width)
{
    const Record *brief = &row->brief;
    Line line = line_new(pen);
    line_add_symbols(&line, ROLE_ACCENT | STYLE_BOLD, selected ? "▸ " : "  ");
    line_addf(&line, ROLE_QUIET, "%*s ", time_width, short_time(pen, brief->time_ms));
    line_addf(&line, risk_role(brief->risk), "%-*s ", RISK_LABEL_WIDTH, risk_label(brief->risk));
    Line outcome = brief->altered ? line_of(pen, ALARM, "ALTERED") : outcome_line(pen, brief);
    line_pad(&outcome, ROLE_PLAIN, OUTCOME_WIDTH);
    line_append(&line, &outcome);

    const bool timed = width >= ROOMY_ROW && brief->duration_ms != NO_DURATION;
    const Line took =
        line_of(pen, ROLE_QUIET, timed ? format_duration(pen->arena, brief->duration_ms) : "");
    if (*row->tool) {
        line_addf(&line, ROLE_ACCENT, "%s ", row->tool);
    }
    line_add_clipped(&line, ROLE_PLAIN, row->command, width - took.width - 2);
    line_clip(&line, width - took.width - 2);
    row_finish(&line, &took, width, selected);
    return line;
}

static void add_filter(Line *title, const char *name, const char *value)
{
    if (*value) {
        line_add(title, ROLE_PLAIN, title->width ? " " : "");
        line_add(title, ROLE_QUIET, name);
        line_add(title, ROLE_ACCENT | STYLE_BOLD, value);
    }
}

static const char *chosen_name(const char *const *names, unsigned chosen)
{
    return chosen ? names[__builtin_ctz(chosen)] : "";
}

static Line list_title(const HistoryView *view, const Pen *pen)
{
    Line title = line_of(pen, STYLE_BOLD, history_view_is_filtered(view) ? "" : "All requests");
    add_filter(&title, "/", view->typed[TYPED_SEARCH]);
    add_filter(&title, "level:", chosen_name(RISK_NAMES, view->source.filter.risks));
    add_filter(&title, "outcome:", chosen_name(OUTCOME_NAMES, view->source.filter.outcomes));
    add_filter(&title, "session:", view->typed[TYPED_SESSION]);
    add_filter(&title, "tool:", view->typed[TYPED_TOOL]);
    add_filter(&title, "since:", view->typed[TYPED_SINCE]);
    return title;
}

static Line progress_line(const HistoryView *view, const Pen *pen)
{
    const HistoryWindow *window = &view->window;
    Line line = line_new(pen);
    if (view->export_arena) {
        line_addf(&line, ROLE_WARNING | STYLE_BOLD, "exporting %d%%",
                  history_view_percent(view, view->export.sweep.next - 1));
    } else if (view->stopped && history_view_is_searching(view)) {
        line_add(&line, ROLE_WARNING | STYLE_BOLD, "stopped: g searches again");
    } else if (window_wants_more(window, &view->source.extent)) {
        line_addf(
            &line, ROLE_WARNING | STYLE_BOLD, "searching %d%%",
            history_view_percent(view, view->source.extent.first + window->high - window->low));
    } else if (view->following) {
        line_add_symbols(&line, ROLE_ACCENT, "● following");
    }
    return line;
}

static Line chain_line(const HistoryView *view, const Pen *pen)
{
    Line line = line_new(pen);
    switch (view->chain) {
    case CHAIN_CHECKING:
        line_addf(&line, ROLE_QUIET, "verifying the chain %d%%", view->check_percent);
        break;
    case CHAIN_INTACT:
        line_add_symbols(&line, ROLE_GOOD, "✓ chain intact");
        break;
    case CHAIN_BROKEN:
        line_add_symbols(&line, ROLE_DANGER | STYLE_BOLD, "✗ not verified");
        break;
    case CHAIN_STOPPED:
        line_add(&line, ROLE_WARNING, "unchecked: V verifies");
        break;
    }
    return line;
}

static const char *why_empty(const HistoryView *view)
{
    if (window_wants_more(&view->window, &view->source.extent)) {
        return "No match so far.";
    }
    return history_view_is_filtered(view) ? "No request matches. c clears the filters."
                                          : "Nothing has been recorded yet.";
}

static void draw_rows(HistoryView *view, Canvas *canvas, Rect area)
{
    HistoryWindow *window = &view->window;
    view->page = area.height;
    const int top =
        larger(smaller(window->top, window->selected), window->selected - area.height + 1);
    window->top = larger(0, smaller(top, window->count - area.height));
    const HistoryRow *rows = window->rows + window->top;
    const int shown = smaller(area.height, window->count - window->top);
    int time_width = 0;
    for (int i = 0; i < shown; i++) {
        time_width =
            larger(time_width, (int)strlen(short_time(canvas->pen, rows[i].brief.time_ms)));
    }
    for (int i = 0; i < shown; i++) {
        const Line line = list_row(canvas->pen, &rows[i], window->top + i == window->selected,
                                   time_width, area.width);
        canvas_put(canvas, area.x, area.y + i, &line);
    }
}

static void draw_list(HistoryView *view, Canvas *canvas, Rect box)
{
    const Pen *pen = canvas->pen;
    const Rect inside = canvas_box(canvas, box, ROLE_BORDER);
    if (view->window.count > 0) {
        draw_rows(view, canvas, (Rect){box.x + 1, box.y + 1, box.width - 2, box.height - 2});
    } else {
        Lines lines = {0};
        VECTOR_PUSH(pen->arena, &lines, line_of(pen, ROLE_QUIET, why_empty(view)));
        canvas_put_centred(canvas, inside, &lines);
    }
    const Line title = list_title(view, pen);
    Line place = line_new(pen);
    if (view->window.count > 0) {
        line_addf(&place, ROLE_QUIET, "#%" PRId64, window_selection(&view->window));
    }
    canvas_caption(canvas, box, box.y, &title, &place);
    const Line chain = chain_line(view, pen);
    const Line progress = progress_line(view, pen);
    canvas_caption(canvas, box, box.y + box.height - 1, &chain, &progress);
}

static void draw_request(HistoryView *view, Frame *frame, Rect box)
{
    if (view->shown.id == 0) {
        canvas_box(&frame->canvas, box, ROLE_BORDER);
        return;
    }
    detail_draw(&frame->canvas, box, &view->shown, &view->output, view->changes, &view->scroll);
    const bool answerable = view->can_undo || !regrant_obstacle(&view->shown);
    frame->subject = answerable && !view->asking ? view->shown.id : 0;
    frame->ticking = view->shown.outcome == OUTCOME_PENDING;
}

/* Returns the top rows of `area`, which keeps the rest. */
static Rect take_rows(Rect *area, int rows)
{
    const Rect taken = {area->x, area->y, area->width, rows};
    area->y += rows;
    area->height -= rows;
    return taken;
}

static void draw_fault(const HistoryView *view, Canvas *canvas, Rect *area)
{
    const Line label = line_of(canvas->pen, ALARM, " NOT VERIFIED ");
    Line fault = line_new(canvas->pen);
    line_addf(&fault, ROLE_DANGER | STYLE_BOLD, " %s", view->fault.message);
    Lines lines = {0};
    lines_add_labelled(&lines, &label, &fault, area->width);
    canvas_put_lines(canvas, take_rows(area, smaller((int)lines.count, STRIP_HEIGHT)), &lines, 0);
}

void history_view_draw(void *state, Frame *frame, Rect area)
{
    HistoryView *view = state;
    Canvas *canvas = &frame->canvas;
    if (view->chain == CHAIN_BROKEN) {
        draw_fault(view, canvas, &area);
    }
    if (!view->opened && area.height >= LEAST_HEIGHT_FOR_SUMMARY) {
        history_summary_draw(view, canvas, take_rows(&area, SUMMARY_HEIGHT));
    }
    if (area.width >= SIDE_BY_SIDE_WIDTH) {
        const int width = smaller(area.width / 2, WIDEST_LIST);
        draw_list(view, canvas, (Rect){area.x, area.y, width, area.height});
        draw_request(view, frame, (Rect){area.x + width, area.y, area.width - width, area.height});
    } else if (view->opened) {
        draw_list(view, canvas, take_rows(&area, STRIP_HEIGHT));
        draw_request(view, frame, area);
    } else {
        draw_list(view, canvas, area);
        view->scroll = (Scroll){0};
    }
}
