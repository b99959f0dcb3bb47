#include "tui/console/preview/preview.h"

#include "engine/base/clock.h"
#include "tui/console/detail.h"
#include "tui/console/record_text.h"
#include "tui/format.h"

#include <inttypes.h>

enum { COMMAND_ROWS = 2 };

static Line title_line(const Pen *pen, const Record *record)
{
    Line title = line_new(pen);
    line_addf(&title, STYLE_BOLD, "Preview of #%" PRId64 " ", record->id);
    line_addf(&title, request_role(record) | STYLE_BADGE | STYLE_BOLD, " %s ",
              request_label(record));
    return title;
}

static Line corner_line(const Pen *pen, const PreviewView *shown)
{
    const Record *record = &shown->record;
    if (record_is_open(record)) {
        return record->deadline_ms ? detail_when_line(pen, record)
                                   : line_of(pen, ROLE_QUIET, "waits while you read");
    }
    const char *changes = record_changes_text(pen->arena, &shown->console->engine->host, record);
    return line_of(pen, ROLE_QUIET, changes ? changes : OUTCOME_NAMES[record->outcome]);
}

/* What stays above the text that scrolls. */
static Lines heading_lines(const Pen *pen, const PreviewView *shown, int width)
{
    const Record *record = &shown->record;
    Lines lines = command_lines(pen, record, width);
    if (lines.count > COMMAND_ROWS) {
        lines.count = COMMAND_ROWS;
        VECTOR_PUSH(pen->arena, &lines,
                    line_of(pen, ROLE_WARNING | STYLE_BOLD, "The command goes on: Esc shows it."));
    }
    if (record_is_open(record) && record->diff.count > 0) {
        Line access = line_of(pen, ROLE_QUIET, "o, s and p run it afresh, with ");
        line_add(&access, ROLE_WARNING | STYLE_BOLD,
                 format_capset(pen->arena, pen->home, &record->diff));
        VECTOR_PUSH(pen->arena, &lines, access);
    }
    if (*shown->problem.message) {
        const Line margin = line_new(pen);
        const Line problem = line_of(pen, ROLE_DANGER | STYLE_BOLD, shown->problem.message);
        lines_add_labelled(&lines, &margin, &problem, width);
    }
    return lines;
}

static void draw_progress(const PreviewView *shown, Frame *frame, Rect area)
{
    const Pen *pen = frame->canvas.pen;
    Line running = line_new(pen);
    line_add_symbols(&running, ROLE_ACCENT | STYLE_BOLD, "● Previewing");
    line_addf(&running, ROLE_ACCENT, "  %" PRId64 " s",
              (pen->wall_ms - shown->opened_ms) / MS_PER_SECOND);
    Lines lines = {0};
    VECTOR_PUSH(pen->arena, &lines, running);
    VECTOR_PUSH(pen->arena, &lines,
                line_of(pen, ROLE_QUIET, "It runs on a copy, without the network."));
    VECTOR_PUSH(pen->arena, &lines, line_of(pen, ROLE_QUIET, "Esc goes back, and lets it finish."));
    canvas_put_centred(&frame->canvas, area, &lines);
    frame->ticking = true;
}

static void describe_names(Writer *writer, const void *shown)
{
    const Strings names = preview_view_protected_names(writer->pen->arena, shown);
    writer_gap(writer, 0);
    writer->label = "Protected";
    for (size_t i = 0; i < names.count; i++) {
        writer_text(writer, ROLE_DANGER | STYLE_BOLD, names.items[i]);
    }
    writer_gap(writer, 1);
    writer_text(writer, ROLE_PLAIN,
                "Git, an agent or Bailiff acts on what these hold, outside any sandbox.");
}

void preview_view_draw(void *state, Frame *frame, Rect area)
{
    PreviewView *shown = state;
    Canvas *canvas = &frame->canvas;
    const Pen *pen = canvas->pen;
    const Line title = title_line(pen, &shown->record);
    const Line corner = corner_line(pen, shown);
    const bool open = record_is_open(&shown->record);
    frame->subject = open || shown->can_apply || shown->can_undo ? shown->record.id : 0;
    frame->ticking = open && shown->record.deadline_ms != 0;
    shown->naming = shown->naming && shown->console->prompt_arena;
    if (shown->naming) {
        pane_draw(canvas, area, &(Pane){ROLE_DANGER, title, corner, describe_names, shown},
                  &shown->names_scroll);
        return;
    }

    const Style border = open ? request_role(&shown->record) : ROLE_BORDER;
    Rect inside = canvas_box(canvas, area, border);
    canvas_caption(canvas, area, area.y, &title, &corner);
    canvas_add_spot(canvas, (Spot){.kind = SPOT_PANE, .area = area});
    const Lines heading = heading_lines(pen, shown, inside.width);
    const int rows = smaller((int)heading.count, inside.height - 2);
    canvas_put_lines(canvas, (Rect){inside.x, inside.y, inside.width, rows}, &heading, 0);
    canvas_divider(canvas, area, inside.y + rows, border);
    inside.y += rows + 1;
    inside.height -= rows + 1;
    if (shown->stage == STAGE_READY) {
        reader_draw(&shown->reader, canvas, area, inside);
    } else if (shown->stage == STAGE_WAITING) {
        draw_progress(shown, frame, inside);
    }
}
