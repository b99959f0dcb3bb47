#include "tui/console/pending/running.h"

#include "engine/approval/live/live.h"
#include "engine/approval/queue.h"
#include "engine/base/clock.h"
#include "tui/format.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_DETAIL_HEIGHT = 5, PAST_THE_END = 1 << 20 };

static const Record *selected_run(const Pending *pending)
{
    const Record *record = pending_selected_record(pending);
    return record && record->outcome == OUTCOME_RUNNING ? record : NULL;
}

static void stop(Console *console, void *state, int argument, const char *typed)
{
    (void)argument;
    (void)typed;
    const int64_t id = ((const Pending *)state)->stopping_id;
    Error error;
    if (queue_stop(console->store, id, &error)) {
        console_notify(console, ROLE_WARNING, "Told #%" PRId64 " to stop", id);
    } else {
        console_notify(console, ROLE_DANGER, "Not stopped: %s", error.message);
    }
}

void running_ask_to_stop(Console *console, void *state, int argument)
{
    Pending *pending = state;
    pending->stopping_id = pending->selected_id;
    console_ask(console, (Prompt){PROMPT_KEY, ROLE_DANGER, argument, stop},
                "Kill #%" PRId64 " and everything that it started? y/n", pending->stopping_id);
}

const char *running_stop_obstacle(const void *state, int argument)
{
    (void)argument;
    return selected_run(state) ? NULL : "Select a running command first.";
}

void running_follow(Console *console, const Pending *before, Pending *after)
{
    Followed *followed = &console->followed;
    if (followed->shown && pending_position(before, followed->id) >= 0 &&
        before->selected_id != followed->id) {
        *followed = (Followed){0};
    }
    /* Between its approval and its start, it is in no list. */
    if (followed->id == 0 || pending_position(after, followed->id) < 0) {
        return;
    }
    if (after->selected_id != followed->id) {
        after->selected_id = followed->id;
        after->scroll = (Scroll){0};
    }
    followed->shown = true;
    if (!outcome_is_live(pending_selected_record(after)->outcome)) {
        after->scroll.first = PAST_THE_END; /* where its result and output are */
        *followed = (Followed){0};
    }
}

void running_load_output(Console *console, Pending *pending)
{
    if (selected_run(pending)) {
        live_output(console->store, pending->selected_id, &pending->output);
        pending->rows.items[pending_selection(pending)].record.connections =
            live_connections(console->store, pending->output.arena, pending->selected_id);
    }
}

/* Enough of the last lines to fill `room`, wrapped. `start` is where they begin. */
static Lines last_rows(const Pen *pen, const Text *output, Rect room, size_t *start)
{
    const char *bytes = text_string(output);
    size_t at = output->length;
    for (int lines = 0; at > 0 && lines < room.height; lines++) {
        const char *newline = memrchr(bytes, '\n', at - 1);
        at = newline ? (size_t)(newline - bytes) + 1 : 0;
    }
    *start = at;
    Line gutter = line_new(pen);
    line_add_symbols(&gutter, ROLE_BORDER, "┃ ");
    Lines rows = {0};
    while (at < output->length) {
        const Line line = output_line(pen, output, &at);
        lines_add_labelled(&rows, &gutter, &line, room.width);
    }
    return rows;
}

static void draw_output(Canvas *canvas, Rect box, const Record *record, const Text *output)
{
    const Pen *pen = canvas->pen;
    const Rect inside = canvas_box(canvas, box, ROLE_ACCENT);
    size_t start = 0;
    Lines rows = last_rows(pen, output, inside, &start);
    const int above = larger(0, (int)rows.count - inside.height);
    if (rows.count == 0) {
        VECTOR_PUSH(pen->arena, &rows, line_of(pen, ROLE_QUIET, "Nothing yet"));
    }
    canvas_put_lines(canvas, inside, &rows, (size_t)above);

    const Line title = line_of(pen, STYLE_BOLD,
                               start > 0 || above > 0 ? "Live output, last lines" : "Live output");
    const int64_t elapsed_ms = pen->wall_ms - record->started_ms;
    Line corner = line_of(pen, ROLE_ACCENT, "running");
    if (elapsed_ms >= MS_PER_SECOND) {
        line_addf(&corner, ROLE_ACCENT, " for %s",
                  format_duration(pen->arena, elapsed_ms - elapsed_ms % MS_PER_SECOND));
    }
    canvas_caption(canvas, box, box.y, &title, &corner);
}

void running_draw(Canvas *canvas, Rect box, const Record *record, const Text *output,
                  Scroll *scroll)
{
    const int upper = larger(LEAST_DETAIL_HEIGHT, box.height / 2);
    detail_draw(canvas, (Rect){box.x, box.y, box.width, upper}, record, NULL, NULL, scroll);
    draw_output(canvas, (Rect){box.x, box.y + upper, box.width, box.height - upper}, record,
                output);
}
