/* The summary above the History view's list: activity, levels and questions, side by side. */
#include "tui/console/history/history.h"
#include "tui/console/record_text.h"
#include "tui/format.h"

#include <inttypes.h>
#include <string.h>

enum {
    ROWS = SUMMARY_HEIGHT - 2,
    CHART_ROWS = ROWS - 1,
    STEPS_PER_ROW = 8,
    GAP = 3,
    PANEL_PERCENT = 30,
    WIDEST_PANEL = 44,
    NARROWEST_PANEL = 22,
    WIDEST_PROGRAM = 12,
    GROUP_DIGITS = 3,
    MINUTE_LENGTH = sizeof "2026-03-01 14:05" - 1,
    DATE_LENGTH = sizeof "2026-03-01" - 1,
};

/* "1,204,311" */
static const char *grouped(Arena *arena, int64_t number)
{
    const char *digits = str_format(arena, "%" PRId64, number);
    Text text = text_new(arena);
    for (size_t left = strlen(digits); left > 0; left--) {
        text_add_char(&text, *digits++);
        text_add(&text, left > 1 && left % GROUP_DIGITS == 1 ? "," : "");
    }
    return text_string(&text);
}

/* To the nearest step, but anything at all gets one. */
static int scaled(double amount, double most, int steps)
{
    return amount > 0 ? larger(1, (int)((2 * amount * steps + most) / (2 * most))) : 0;
}

static Line time_axis(const Summary *summary, const Pen *pen, int width)
{
    const char *first = format_time(pen->arena, summary->first_ms);
    const char *last = format_time(pen->arena, summary->last_ms);
    const bool one_day = strlen(first) > DATE_LENGTH && strncmp(first, last, DATE_LENGTH + 1) == 0;
    const int skipped = one_day ? DATE_LENGTH + 1 : 0;
    const int length = width > 2 * MINUTE_LENGTH ? MINUTE_LENGTH : DATE_LENGTH;
    Line axis = line_new(pen);
    line_addf(&axis, ROLE_QUIET, "%.*s", length, first + skipped);
    const Line end =
        line_of(pen, ROLE_QUIET, str_format(pen->arena, "%.*s", length, last + skipped));
    line_pad(&axis, ROLE_PLAIN, width - end.width);
    line_append(&axis, &end);
    return axis;
}

static Lines activity_panel(const Summary *summary, const Pen *pen, int width)
{
    static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double *activity = arena_array(pen->arena, (size_t)width, sizeof *activity);
    double most = 0;
    for (int x = 0; x < width; x++) {
        activity[x] = summary_activity(summary, (size_t)x, (size_t)width);
        most = activity[x] > most ? activity[x] : most;
    }
    Lines lines = {0};
    for (int row = CHART_ROWS - 1; row >= 0; row--) {
        Line line = line_new(pen);
        for (int x = 0; x < width; x++) {
            const int steps =
                scaled(activity[x], most, CHART_ROWS * STEPS_PER_ROW) - row * STEPS_PER_ROW;
            line_add_symbols(&line, ROLE_ACCENT, BLOCKS[larger(0, smaller(steps, STEPS_PER_ROW))]);
        }
        VECTOR_PUSH(pen->arena, &lines, line);
    }
    VECTOR_PUSH(pen->arena, &lines, time_axis(summary, pen, width));
    return lines;
}

/* Ends a row of `width` cells with its count and a bar, which is full at `most`. */
static void add_bar(Line *row, Style style, int64_t count, int64_t most, int width)
{
    Arena *arena = row->pen->arena;
    line_addf(row, ROLE_PLAIN, " %*s ", (int)strlen(grouped(arena, most)), grouped(arena, count));
    const int room = width - row->width;
    for (int left = smaller(room, scaled((double)count, (double)most, room)); left > 0; left--) {
        line_add_symbols(row, style, "■");
    }
}

static Lines level_panel(const Summary *summary, const Pen *pen, int width)
{
    int64_t most = 0;
    for (RiskLevel level = RISK_SAFE; level <= RISK_DANGEROUS; level++) {
        most = summary->by_level[level] > most ? summary->by_level[level] : most;
    }
    Lines lines = {0};
    for (RiskLevel level = RISK_SAFE; level <= RISK_DANGEROUS; level++) {
        Line row = line_of(pen, risk_role(level), risk_label(level));
        line_pad(&row, ROLE_PLAIN, RISK_LABEL_WIDTH);
        add_bar(&row, risk_role(level), summary->by_level[level], most, width);
        VECTOR_PUSH(pen->arena, &lines, row);
    }
    return lines;
}

static Lines question_panel(const Summary *summary, const Pen *pen, int width)
{
    const int64_t percent = (100 * summary->asked + summary->total / 2) / summary->total;
    Line share = line_of(pen, STYLE_BOLD,
                         percent == 0 && summary->asked > 0
                             ? "<1%"
                             : str_format(pen->arena, "%" PRId64 "%%", percent));
    line_add(&share, ROLE_QUIET, " needed a question");
    Lines lines = {0};
    VECTOR_PUSH(pen->arena, &lines, share);
    const ProgramCount *programs = summary->programs;
    int column = 0;
    for (size_t i = 0; i < ROWS - 1; i++) {
        column = larger(column,
                        smaller(line_of(pen, ROLE_PLAIN, programs[i].name).width, WIDEST_PROGRAM));
    }
    for (size_t i = 0; i < ROWS - 1 && programs[i].count > 0; i++) {
        Line row = line_new(pen);
        line_add_clipped(&row, ROLE_PLAIN, programs[i].name, column);
        line_pad(&row, ROLE_PLAIN, column);
        add_bar(&row, ROLE_QUIET, programs[i].count, programs[0].count, width);
        VECTOR_PUSH(pen->arena, &lines, row);
    }
    return lines;
}

static void draw_panels(const Summary *summary, Canvas *canvas, Rect area)
{
    static Lines (*const PANELS[])(const Summary *, const Pen *, int) = {question_panel,
                                                                         level_panel};
    const int width =
        larger(NARROWEST_PANEL, smaller(area.width * PANEL_PERCENT / 100 - GAP, WIDEST_PANEL));
    for (size_t i = 0; i < COUNT_OF(PANELS) && area.width >= width; i++) {
        const Lines lines = PANELS[i](summary, canvas->pen, width);
        canvas_put_lines(canvas, (Rect){area.x + area.width - width, area.y, width, ROWS}, &lines,
                         0);
        area.width -= width + GAP;
    }
    if (area.width > 2 * DATE_LENGTH) {
        const Lines lines = activity_panel(summary, canvas->pen, area.width);
        canvas_put_lines(canvas, area, &lines, 0);
    }
}

void history_summary_draw(const HistoryView *view, Canvas *canvas, Rect box)
{
    const Pen *pen = canvas->pen;
    const Summary *summary = &view->tally.summary;
    const Rect inside = canvas_box(canvas, box, ROLE_BORDER);
    Line title = line_new(pen);
    line_addf(&title, STYLE_BOLD, "%s %srequest%s", grouped(pen->arena, summary->total),
              history_view_is_filtered(view) ? "matching " : "", summary->total == 1 ? "" : "s");
    Line progress = line_new(pen);
    if (view->tally.through < view->source.extent.last) {
        line_add(&title, ROLE_QUIET, " so far");
        line_addf(&progress, ROLE_WARNING, "%d%% counted",
                  history_view_percent(view, view->tally.through));
    }
    canvas_caption(canvas, box, box.y, &title, &progress);
    if (summary->total > 0) {
        draw_panels(summary, canvas, inside);
    }
}
