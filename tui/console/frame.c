/* What surrounds every view: the header, the status line, the footer and the help. */
#include "tui/console/console.h"

enum {
    LEAST_WIDTH = 50,
    LEAST_HEIGHT = 14,
    SURROUND_ROWS = 3,
    HELP_KEY_WIDTH = 14,
    HINT_GAP = 2,
    LEAST_FIELD_WIDTH = 12,
};

static Line backend_status(const Console *console, const Pen *pen)
{
    /* Listed hosts matter only to a request for the network, which then names that gap itself. */
    static const unsigned COMPLETE = GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_SOCKETS |
                                     GUARD_PROTECTED_NAMES | GUARD_SENSITIVE_PATHS |
                                     GUARD_PRIVATE_TMP | GUARD_PROCESSES | GUARD_LIMITS;
    if (!console->backend) {
        return line_of(pen, ROLE_DANGER | STYLE_BOLD, "no sandbox: see bailiff doctor");
    }
    const unsigned guards = console->backend->guards(&console->engine->host);
    Line status = line_of(pen, ROLE_PLAIN, console->backend->name);
    line_add_symbols(&status, ROLE_QUIET, " · ");
    if ((guards & COMPLETE) == COMPLETE) {
        line_add(&status, ROLE_GOOD, "enforced");
    } else if (guards & GUARD_WRITES) {
        line_add(&status, ROLE_WARNING, "partly enforced");
    } else {
        line_add(&status, ROLE_DANGER | STYLE_BOLD, "not enforced");
    }
    return status;
}

static void draw_header(const Console *console, Canvas *canvas)
{
    Line tabs = line_of(canvas->pen, ROLE_ACCENT | STYLE_BADGE | STYLE_BOLD, " bailiff ");
    if (console->guide) {
        line_addf(&tabs, ROLE_STRANGE | STYLE_BADGE | STYLE_BOLD, " %s ", console->guide->label);
    }
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        const size_t waiting = VIEWS[i]->waiting ? VIEWS[i]->waiting(console->slots[i].state) : 0;
        line_addf(&tabs, ROLE_QUIET, "  %zu ", i + 1);
        line_add(&tabs, i == console->view ? ROLE_ACCENT | STYLE_BOLD : ROLE_PLAIN, VIEWS[i]->name);
        if (waiting > 0 && VIEWS[i]->waiting_noun) {
            line_addf(&tabs, ROLE_WARNING | STYLE_BOLD, " (%zu %s%s)", waiting,
                      VIEWS[i]->waiting_noun, waiting == 1 ? "" : "s");
        } else if (waiting > 0) {
            line_addf(&tabs, ROLE_WARNING | STYLE_BOLD, " (%zu)", waiting);
        }
    }
    const Line status = backend_status(console, canvas->pen);
    line_clip(&tabs, canvas->width - status.width - 2);
    canvas_put(canvas, 0, 0, &tabs);
    canvas_put(canvas, canvas->width - status.width - 1, 0, &status);
}

static void add_hint(Line *line, const char *label, const char *hint, bool enabled)
{
    line_add_symbols(line, enabled ? ROLE_ACCENT | STYLE_BOLD : ROLE_BORDER, label);
    line_addf(line, enabled ? ROLE_PLAIN : ROLE_BORDER, " %s", hint);
    line_pad(line, ROLE_PLAIN, line->width + HINT_GAP);
}

/* Answer keys that do not work now are greyed, and other such keys are left out. When room runs
 * out, whole hints go, from the end of the view's own: help and quit stay. */
static Line binding_hints(const Console *console, const Pen *pen, int width)
{
    Lines hints = {0};
    size_t own_count = 0;
    bool own = true;
    const KeyBinding *binding = NULL;
    for (size_t i = 0; (binding = console_binding(console, i)); i++) {
        own = own && VIEWS[console->view]->bindings[i].label;
        const bool blocked = console_obstacle(console, binding) != NULL;
        const bool answers = binding->kind == BINDING_ANSWERS && console->subject != 0;
        if (binding->hint && (answers || !blocked)) {
            Line hint = line_new(pen);
            add_hint(&hint, binding->label, binding->hint,
                     !blocked && !(answers && console_is_arming(console)));
            VECTOR_PUSH(pen->arena, &hints, hint);
            own_count += own;
            width -= own ? 0 : hint.width;
        }
    }
    Line footer = line_new(pen);
    for (size_t i = 0; i < hints.count; i++) {
        width -= i < own_count ? hints.items[i].width : 0;
        if (i >= own_count || width + HINT_GAP >= 0) {
            line_append(&footer, &hints.items[i]);
        }
    }
    return footer;
}

static bool has_notice(const Console *console)
{
    return console->steady_ms < console->notice_until_ms;
}

static Line notice_line(const Console *console, const Pen *pen)
{
    return line_of(pen, console->notice_role | STYLE_BOLD, console->notice.message);
}

static Line footer_line(const Console *console, const Pen *pen, int width)
{
    Line footer = line_new(pen);
    if (console->helping) {
        add_hint(&footer, "Esc", "back", true);
        return footer;
    }
    if (!console->prompt_arena) {
        return binding_hints(console, pen, width);
    }
    if (has_notice(console)) {
        return notice_line(console, pen); /* the prompt has the status line */
    }
    if (console->prompt_subject == console->subject) {
        add_hint(&footer, console->prompt.kind == PROMPT_KEY ? "y" : "Enter", "confirm", true);
    }
    add_hint(&footer, "Esc", "back", true);
    return footer;
}

static Line prompt_line(const Console *console, const Pen *pen, int width)
{
    if (console->prompt_subject != console->subject) {
        return line_of(pen, ROLE_WARNING | STYLE_BOLD, VIEWS[console->view]->when_gone);
    }
    Line line = line_new(pen);
    line_add_clipped(&line, console->prompt.role | STYLE_BOLD, console->prompt.question,
                     width - (console->prompt.kind == PROMPT_KEY ? 0 : LEAST_FIELD_WIDTH));
    if (console->prompt.kind == PROMPT_KEY) {
        return line;
    }
    line_add(&line, ROLE_PLAIN, " ");
    Line field = line_of(pen, ROLE_PLAIN, text_string(&console->typed));
    line_add(&field, ROLE_PLAIN | STYLE_BADGE, " ");
    while (field.cells.count > 1 && line.width + field.width > width) {
        field.width -= field.cells.items++->width;
        field.cells.count--;
    }
    line_append(&line, &field);
    return line;
}

static Line status_line(const Console *console, const Pen *pen, int width)
{
    if (console->prompt_arena) {
        return prompt_line(console, pen, width);
    }
    if (has_notice(console)) {
        return notice_line(console, pen);
    }
    if (console_is_arming(console)) {
        return line_of(pen, ROLE_QUIET, "Answer keys are off for a moment.");
    }
    const Guide *guide = console->helping ? NULL : console->guide;
    return line_of(pen, ROLE_STRANGE,
                   guide ? guide->advise(guide->context, pen->arena, console->subject) : "");
}

static void add_help(Lines *lines, const Pen *pen, const char *label, const char *help, int width)
{
    Line keys = line_new(pen);
    line_add_symbols(&keys, ROLE_ACCENT | STYLE_BOLD, label);
    line_pad(&keys, ROLE_PLAIN, HELP_KEY_WIDTH);
    const Line text = line_of(pen, ROLE_PLAIN, help);
    lines_add_labelled(lines, &keys, &text, width);
}

static void draw_help(const Console *console, Canvas *canvas, Rect area)
{
    const Pen *pen = canvas->pen;
    const Rect inside = canvas_box(canvas, area, ROLE_ACCENT);
    Lines lines = {0};
    const KeyBinding *binding = NULL;
    for (size_t i = 0; (binding = console_binding(console, i)); i++) {
        add_help(&lines, pen, binding->label, binding->help, inside.width);
    }
    if (VIEW_COUNT > 1) {
        add_help(&lines, pen, str_format(pen->arena, "1-%zu", VIEW_COUNT), "Switch view",
                 inside.width);
    }
    const Line title = line_of(pen, STYLE_BOLD, "Keys");
    const Line more = line_of(pen, ROLE_WARNING, "more in a larger window");
    canvas_caption(canvas, area, area.y, &title, (int)lines.count > inside.height ? &more : NULL);
    canvas_put_centred(canvas, inside, &lines);
}

static void draw_too_small(const Console *console, Canvas *canvas)
{
    Line notice = line_of(canvas->pen, ROLE_WARNING | STYLE_BOLD, "Too small. ");
    line_addf(&notice, ROLE_PLAIN, "Answering is off below %dx%d. %zu waiting.", LEAST_WIDTH,
              LEAST_HEIGHT, console_waiting(console));
    const Lines lines = line_wrap(&notice, canvas->width);
    canvas_put_centred(canvas, (Rect){0, 0, canvas->width, canvas->height}, &lines);
}

Frame console_draw(Console *console, const Pen *pen, int width, int height)
{
    Frame frame = {.canvas = canvas_new(pen, width, height)};
    if (width < LEAST_WIDTH || height < LEAST_HEIGHT) {
        draw_too_small(console, &frame.canvas);
        console->subject = 0;
        return frame;
    }

    const Rect area = {0, 1, width, height - SURROUND_ROWS};
    if (console->helping) {
        draw_help(console, &frame.canvas, area);
    } else {
        VIEWS[console->view]->draw(console->slots[console->view].state, &frame, area);
    }
    if (frame.subject != console->subject) {
        console->subject = frame.subject;
        console_disarm(console);
    }

    draw_header(console, &frame.canvas);
    const Rect foot = {1, height - 2, width - 1, 2};
    Lines lines = {0};
    VECTOR_PUSH(pen->arena, &lines, status_line(console, pen, foot.width));
    Line footer = footer_line(console, pen, foot.width);
    while (footer.cells.count > 0 && footer.cells.items[footer.cells.count - 1].character == ' ') {
        footer.cells.count--;
        footer.width--;
    }
    VECTOR_PUSH(pen->arena, &lines, footer);
    canvas_put_lines(&frame.canvas, foot, &lines, 0);
    return frame;
}
