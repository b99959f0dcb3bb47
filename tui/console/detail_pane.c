/* The detail pane's border and scrolling. Nothing may be off screen without a mark saying so. */
#include "tui/console/detail.h"

#include "tui/console/record_text.h"
#include "tui/format.h"

#include <inttypes.h>

enum { PINNED_SHARE = 3 }; /* the repeated diff takes up to a third of the pane */

static const Style ALARM = ROLE_WARNING | STYLE_BADGE | STYLE_BOLD;

static void draw_title(Canvas *canvas, Rect box, const Record *record)
{
    const Pen *pen = canvas->pen;
    Line title = line_new(pen);
    line_addf(&title, STYLE_BOLD, "#%" PRId64 " ", record->id);
    line_addf(&title, risk_role(record->risk) | STYLE_BADGE | STYLE_BOLD, " %s ",
              risk_label(record->risk));
    Line when = line_new(pen);
    if (record->outcome != OUTCOME_PENDING) {
        line_add(&when, ROLE_QUIET, format_time(pen->arena, record->time_ms));
    } else if (record->deadline_ms != 0) {
        const Line left = countdown_line(pen, record);
        line_add(&when, ROLE_QUIET, "refused in ");
        line_append(&when, &left);
    }
    canvas_caption(canvas, box, box.y, &title, &when);
}

static Line more_mark(const Pen *pen, const char *arrow, int count, bool of_command)
{
    Line mark = line_of(pen, ALARM, " ");
    line_add_symbols(&mark, ALARM, arrow);
    line_addf(&mark, ALARM, " %d more line%s%s ", count, count == 1 ? "" : "s",
              of_command ? ": the command goes on" : "");
    return mark;
}

/* Repeats the diff in the last rows of `inside`, below a divider. */
static void draw_pinned_diff(Canvas *canvas, Rect box, Rect inside, const Detail *detail, int rows)
{
    const int hidden = (int)(detail->diff_end - detail->diff_start) - rows;
    const Rect area = {inside.x, inside.y + inside.height - rows, inside.width, rows};
    canvas_put_lines(canvas, area, &detail->lines, detail->diff_start);
    if (hidden > 0) {
        Line mark = line_new(canvas->pen);
        line_addf(&mark, ALARM, " + %d more line%s of access: scroll ", hidden,
                  hidden == 1 ? "" : "s");
        canvas_caption(canvas, box, box.y + box.height - 1, &mark, NULL);
    }
}

static void draw_scrolled(Canvas *canvas, Rect box, Rect inside, const Detail *detail, Style border,
                          Scroll *scroll)
{
    const int total = (int)detail->lines.count;
    const int diff_rows = (int)(detail->diff_end - detail->diff_start);
    const int pinned_rows = smaller(diff_rows, larger(1, inside.height / PINNED_SHARE));

    /* The first row says what is above, so the title keeps its place. */
    scroll->first = larger(0, smaller(scroll->first, total - inside.height + 1));
    Rect text = inside;
    if (scroll->first > 0) {
        const Line mark = more_mark(canvas->pen, "▲", scroll->first, false);
        canvas_put(canvas, text.x, text.y++, &mark);
        text.height--;
    }
    if (diff_rows > 0 && (int)detail->diff_end > scroll->first + text.height) {
        text.height -= pinned_rows + 1;
        canvas_divider(canvas, box, text.y + text.height, border);
        draw_pinned_diff(canvas, box, inside, detail, pinned_rows);
    }
    canvas_put_lines(canvas, text, &detail->lines, (size_t)scroll->first);

    const int end = scroll->first + text.height;
    if (end < total) {
        const Line mark = more_mark(canvas->pen, "▼", total - end, end < (int)detail->command_end);
        canvas_caption(canvas, box, text.y + text.height, &mark, NULL);
    }
    /* The least that any page shows, so that paging skips no line in either direction. */
    scroll->page = larger(1, inside.height - 1 - (diff_rows > 0 ? pinned_rows + 1 : 0));
}

void detail_draw(Canvas *canvas, Rect box, const Record *record, const Text *output, Scroll *scroll)
{
    const Style border = record->outcome == OUTCOME_PENDING ? risk_role(record->risk) : ROLE_BORDER;
    const Rect inside = canvas_box(canvas, box, border);
    draw_title(canvas, box, record);

    const Detail dense = detail_describe(canvas->pen, record, output, inside.width, 0);
    const int spare = inside.height - (int)dense.lines.count;
    if (spare < 0) {
        draw_scrolled(canvas, box, inside, &dense, border, scroll);
        return;
    }
    const Detail spaced = detail_describe(canvas->pen, record, output, inside.width, spare);
    canvas_put_lines(canvas, inside, &spaced.lines, 0);
    *scroll = (Scroll){0};
}
