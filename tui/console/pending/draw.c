#include "tui/console/pending/pending.h"

#include "engine/base/clock.h"
#include "tui/console/pending/keys.h"
#include "tui/console/pending/running.h"
#include "tui/console/pending/trusting.h"
#include "tui/console/record_text.h"
#include "tui/format.h"

#include <string.h>

enum {
    LIST_PERCENT = 40,
    WIDEST_LIST = 72,
    LEAST_QUEUE_ROWS = 5,
    STACKED_DETAIL_HEIGHT = 16,
    STACKED_QUEUE_ROWS = 3,
    LIST_BORDER_ROWS = 3,
    MARKER_WIDTH = 2,
    STATUS_WIDTH = RISK_LABEL_WIDTH + 2,
};

/* "3x 14:05", or the date if that was not today. */
static Line missed_time(const Pen *pen, const PendingRow *row)
{
    enum { YEAR = sizeof "2026-" - 1, DATE = sizeof "2026-03-01 " - 1, SHOWN = sizeof "14:05" - 1 };
    const char *then = format_time(pen->arena, row->record.time_ms);
    const bool today = strncmp(then, format_time(pen->arena, pen->wall_ms), DATE) == 0;
    Line line = line_new(pen);
    if (row->repeats > 1) {
        line_addf(&line, ROLE_WARNING | STYLE_BOLD, "%zux ", row->repeats);
    }
    if (strlen(then) > DATE) {
        line_addf(&line, ROLE_QUIET, "%.*s", SHOWN, then + (today ? DATE : YEAR));
    }
    return line;
}

static Line row_time(const Pen *pen, const PendingRow *row, Frame *frame)
{
    const Record *record = &row->record;
    if (row->repeats > 0) {
        return missed_time(pen, row);
    }
    if (record_is_open(record) && record->deadline_ms != 0) {
        frame->ticking = true;
        return countdown_line(pen, record);
    }
    if (record->outcome == OUTCOME_RUNNING) {
        frame->ticking = true;
        const int64_t elapsed = pen->wall_ms - record->started_ms;
        return line_of(pen, ROLE_ACCENT,
                       elapsed < MS_PER_SECOND ? "" : format_duration(pen->arena, elapsed));
    }
    const bool timed = record->duration_ms != NO_DURATION;
    return line_of(pen, ROLE_QUIET, timed ? format_duration(pen->arena, record->duration_ms) : "");
}

static Line list_row(Frame *frame, const PendingRow *row, bool selected, int width)
{
    const Pen *pen = frame->canvas.pen;
    const Record *record = &row->record;
    Line line = line_new(pen);
    line_add_symbols(&line, ROLE_ACCENT | STYLE_BOLD, selected ? "▸" : " ");
    line_add_symbols(&line, ROLE_ACCENT | STYLE_BOLD, row->marked ? "●" : " ");
    if (record_is_open(record) || row->repeats > 0) {
        line_add(&line, request_role(record) | STYLE_BOLD, request_label(record));
    } else {
        const Line outcome = outcome_line(pen, record);
        line_append(&line, &outcome);
    }
    line_pad(&line, ROLE_PLAIN, MARKER_WIDTH + STATUS_WIDTH);

    const Line time = row_time(pen, row, frame);
    if (record->tool) {
        line_addf(&line, ROLE_ACCENT, "%s ", record->tool);
    }
    line_add_clipped(&line, ROLE_PLAIN, format_subject(pen->arena, record), width - time.width - 2);
    row_finish(&line, &time, width, selected);
    return line;
}

/* A run of the view's rows, under a caption on the row above `area`. */
typedef struct {
    const char *title;
    const char *when_empty;
    int first;
    int count;
    int *top;
} Section;

static void draw_section(const Pending *pending, Frame *frame, Rect box, Rect area,
                         const Section *section)
{
    const Pen *pen = frame->canvas.pen;
    const int selected = pending_selection(pending) - section->first;
    const bool has_selection = selected >= 0 && selected < section->count;
    int top =
        has_selection ? larger(smaller(*section->top, selected), selected - area.height + 1) : 0;
    top = larger(0, smaller(top, section->count - area.height));
    *section->top = top;

    const int shown = smaller(area.height, section->count - top);
    frame->canvas.next_row = section->first + top;
    for (int i = 0; i < shown; i++) {
        const PendingRow *row = &pending->rows.items[section->first + top + i];
        const Line line = list_row(frame, row, top + i == selected, area.width);
        canvas_put(&frame->canvas, area.x, area.y + i, &line);
    }
    if (section->count == 0) {
        const Line empty = line_of(pen, ROLE_QUIET, section->when_empty);
        canvas_put(&frame->canvas, area.x + MARKER_WIDTH, area.y, &empty);
    }
    const Line title = line_of(pen, STYLE_BOLD, section->title);
    Line range = line_new(pen);
    if (shown < section->count) {
        line_addf(&range, ROLE_QUIET, "%d-%d of %d", top + 1, top + shown, section->count);
    }
    canvas_caption(&frame->canvas, box, area.y - 1, &title, &range);
}

static const char *counted(const Pen *pen, const char *title, size_t count, const char *what)
{
    return count ? str_format(pen->arena, "%s (%zu%s)", title, count, what) : title;
}

/* Draws a section of `rows` below `area`, and moves `area` onto it. */
static void draw_next_section(const Pending *pending, Frame *frame, Rect box, Rect *area, int rows,
                              const Section *section)
{
    canvas_divider(&frame->canvas, box, area->y + area->height, ROLE_BORDER);
    area->y += area->height + 1;
    area->height = rows;
    draw_section(pending, frame, box, *area, section);
}

/* Missed and Recent share the rows that the queue leaves. Where there is room for only one of them,
 * the selection decides. */
static void draw_lists(Pending *pending, Frame *frame, Rect box, int queue_rows)
{
    const Pen *pen = frame->canvas.pen;
    const int queued = (int)pending->queued;
    const int listed = queued + (int)pending->missed;
    const Section queue = {counted(pen, "Queue", pending_marked(pending), " marked"),
                           "Nothing is waiting", 0, queued, &pending->queue_top};
    const Section missed = {counted(pen, "Missed", pending->missed, ""), "", queued,
                            (int)pending->missed, &pending->missed_top};
    const Section recent = {"Recent", "Nothing has run yet", listed,
                            (int)pending->rows.count - listed, &pending->recent_top};
    const Section *second =
        missed.count > 0 && pending_selection(pending) < listed ? &missed : &recent;
    canvas_box(&frame->canvas, box, ROLE_BORDER);
    Rect area = {box.x + 1, box.y + 1, box.width - 2, queue_rows};
    const int left = box.height - LIST_BORDER_ROWS - queue_rows;
    if (left <= 0) {
        area.height = box.height - 2;
        draw_section(pending, frame, box, area,
                     pending_selection(pending) >= queued ? second : &queue);
        return;
    }
    draw_section(pending, frame, box, area, &queue);
    const int missed_rows = smaller(missed.count, (left - 1) / 2);
    if (missed_rows == 0) {
        draw_next_section(pending, frame, box, &area, left, second);
        return;
    }
    draw_next_section(pending, frame, box, &area, missed_rows, &missed);
    draw_next_section(pending, frame, box, &area, left - missed_rows - 1, &recent);
}

static const Paragraph FIRST_RUN[] = {
    {STYLE_BOLD, "No requests yet."},
    {ROLE_PLAIN, ""},
    {ROLE_PLAIN, "Send one from a project, in another terminal:"},
    {ROLE_PLAIN, ""},
    {ROLE_ACCENT | STYLE_BOLD, "  bailiff run -c 'ls'"},
    {ROLE_QUIET, "      only reads, so it runs at once"},
    {ROLE_ACCENT | STYLE_BOLD, "  bailiff run -c 'touch hello.txt'"},
    {ROLE_QUIET, "      writes, so it waits here for your answer"},
    {ROLE_PLAIN, ""},
    {ROLE_PLAIN, "Or quit, and take the tour: bailiff demo"},
    {ROLE_PLAIN, NULL},
};

static const Paragraph ALL_CLEAR[] = {
    {ROLE_GOOD | STYLE_BOLD, "All clear."},
    {ROLE_QUIET, "The next request appears here, and rings the bell."},
    {ROLE_PLAIN, NULL},
};

static void draw_selection(Pending *pending, Frame *frame, Rect box)
{
    const int position = pending_selection(pending);
    if (position < 0) {
        pane_draw_message(&frame->canvas, box, ALL_CLEAR);
        return;
    }
    const Record *record = &pending->rows.items[position].record;
    if (trusting_is_asked(pending->console, record)) {
        trusting_draw(&frame->canvas, box, record);
    } else if (pending->checklist.id) {
        checklist_draw(&pending->checklist, &frame->canvas, box, record);
    } else if (record->outcome == OUTCOME_RUNNING) {
        running_draw(&frame->canvas, box, record, &pending->output, &pending->scroll);
    } else {
        const char *changes =
            record_changes_text(frame->canvas.pen->arena, &pending->console->engine->host, record);
        detail_draw(&frame->canvas, box, record, &pending->output, changes, &pending->scroll);
        pending->rows.items[position].seen = true;
    }
    /* Negated for a missed one, so that no question outlives the wait that it was about. */
    if (record_is_open(record) || pending_shows_missed(pending)) {
        frame->subject = record_is_open(record) ? record->id : -record->id;
    }
}

static void draw_side_by_side(Pending *pending, Frame *frame, Rect area)
{
    const int width = smaller(area.width * LIST_PERCENT / 100, WIDEST_LIST);
    const int room = area.height - LIST_BORDER_ROWS;
    const int queue_rows = smaller(larger((int)pending->queued, LEAST_QUEUE_ROWS), room * 2 / 3);
    draw_lists(pending, frame, (Rect){area.x, area.y, width, area.height}, queue_rows);
    draw_selection(pending, frame, (Rect){area.x + width, area.y, area.width - width, area.height});
}

/* The request comes first: the lists get what it can spare. */
static void draw_stacked(Pending *pending, Frame *frame, Rect area)
{
    if (pending->selected_id == 0) {
        draw_lists(pending, frame, area, 1);
        return;
    }
    const int spare = smaller(area.height - STACKED_DETAIL_HEIGHT, area.height / 3);
    const int queue_rows = larger(1, smaller((int)pending->queued, STACKED_QUEUE_ROWS));
    const int height = larger(spare, LIST_BORDER_ROWS);
    draw_lists(pending, frame, (Rect){area.x, area.y, area.width, height}, queue_rows);
    draw_selection(pending, frame,
                   (Rect){area.x, area.y + height, area.width, area.height - height});
}

void pending_draw(void *state, Frame *frame, Rect area)
{
    Pending *pending = state;
    if (pending->rows.count == 0) {
        pane_draw_message(&frame->canvas, area, FIRST_RUN);
    } else if (area.width >= SIDE_BY_SIDE_WIDTH) {
        draw_side_by_side(pending, frame, area);
    } else {
        draw_stacked(pending, frame, area);
    }
}
