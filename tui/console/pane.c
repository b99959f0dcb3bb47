#include "tui/console/pane.h"

enum { PINNED_SHARE = 3 }; /* the repeated diff takes up to a third of the pane */

static const Style ALARM = ROLE_WARNING | STYLE_BADGE | STYLE_BOLD;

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

void pane_draw(Canvas *canvas, Rect box, const Pane *pane, Scroll *scroll)
{
    const Rect inside = canvas_box(canvas, box, pane->border);
    canvas_caption(canvas, box, box.y, &pane->title, &pane->corner);
    canvas_add_spot(canvas, (Spot){.kind = SPOT_PANE, .area = box});
    if (rect_holds(box, canvas->wheel.x, canvas->wheel.y)) {
        scroll->first += canvas->wheel.lines;
    }

    Writer dense = {.pen = canvas->pen, .width = inside.width, .label = ""};
    Writer spaced = dense;
    pane->describe(&dense, pane->subject);
    spaced.gaps = inside.height - (int)dense.detail.lines.count;
    if (spaced.gaps < 0) {
        draw_scrolled(canvas, box, inside, &dense.detail, pane->border, scroll);
        return;
    }
    pane->describe(&spaced, pane->subject);
    canvas_put_lines(canvas, inside, &spaced.detail.lines, 0);
    *scroll = (Scroll){0};
}

void pane_draw_message(Canvas *canvas, Rect box, const Paragraph *paragraphs)
{
    const Rect inside = canvas_box(canvas, box, ROLE_BORDER);
    canvas_add_spot(canvas, (Spot){.kind = SPOT_PANE, .area = box});
    const Line margin = line_new(canvas->pen);
    Lines lines = {0};
    for (; paragraphs->text; paragraphs++) {
        const Line line = line_of(canvas->pen, paragraphs->style, paragraphs->text);
        lines_add_labelled(&lines, &margin, &line, inside.width);
    }
    canvas_put_centred(canvas, inside, &lines);
}

void scroll_turn(Scroll *scroll, int pages)
{
    scroll->first = larger(0, scroll->first + pages * scroll->page);
}

const char *scroll_obstacle(const Scroll *scroll)
{
    return scroll->page == 0 ? "There is nothing more to see." : NULL;
}

void writer_gap(Writer *writer, int rank)
{
    if (rank < writer->gaps) {
        VECTOR_PUSH(writer->pen->arena, &writer->detail.lines, line_new(writer->pen));
    }
}

void writer_row(Writer *writer, const Line *lead, const Line *body)
{
    Line label = line_of(writer->pen, ROLE_QUIET, writer->label);
    writer->label = "";
    line_pad(&label, ROLE_PLAIN, LABEL_WIDTH);
    if (lead) {
        line_append(&label, lead);
    }
    lines_add_labelled(&writer->detail.lines, &label, body, writer->width);
}

void writer_text(Writer *writer, Style style, const char *text)
{
    const Line body = line_of(writer->pen, style, text);
    writer_row(writer, NULL, &body);
}

void writer_field(Writer *writer, const char *label, Style style, const char *text)
{
    if (text) {
        writer->label = label;
        writer_text(writer, style, text);
    }
}

void writer_quote(Writer *writer, const char *text)
{
    Line quote = line_new(writer->pen);
    line_add_symbols(&quote, ROLE_QUIET, "“");
    line_add(&quote, ROLE_PLAIN, text);
    line_add_symbols(&quote, ROLE_QUIET, "”");
    writer_row(writer, NULL, &quote);
}

void row_finish(Line *row, const Line *end, int width, bool selected)
{
    line_pad(row, ROLE_PLAIN, width - end->width - 1);
    line_append(row, end);
    line_pad(row, ROLE_PLAIN, width);
    if (row->cells.count > 0) {
        row->cells.items[0].style |= STYLE_ROW;
    }
    for (size_t i = 0; selected && i < row->cells.count; i++) {
        row->cells.items[i].style |= STYLE_SELECTED;
    }
}
