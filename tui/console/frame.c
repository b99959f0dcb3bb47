/* What surrounds every view: the header, the status line, the footer and the help. */
#include "tui/console/console.h"

#include "tui/console/mouse.h"

enum {
    LEAST_WIDTH = 50,
    LEAST_HEIGHT = 14,
    SURROUND_ROWS = 3,
    HELP_KEY_WIDTH = 12,
    HELP_WIDTH = 90,
    HELP_SURROUND = 4, /* a border and a margin on each side */
    HINT_GAP = 2,
    MAIN_ANSWERS = 4,
    ROOMY_FOOTER = 72, /* below this, quit gives way to the answer keys */
    LEAST_FIELD_WIDTH = 12,
};

/* What the header gives up, in turn, until it fits. */
typedef enum {
    SHED_NOTHING,
    SHED_NOUNS,
    SHED_BACKEND_NAME,
    SHED_BRAND,
    SHED_OTHER_NAMES,
} Shed;

/* Which hints the footer keeps longest. */
typedef enum { KEEP_ALWAYS, KEEP_ANSWER, KEEP_PAGE, KEEP_ACTION, KEEP_MOVE, KEEP_COUNT } Keep;

typedef struct {
    Line line;
    Keep keep;
    bool shown;
} Hint;

static Line backend_status(const Console *console, const Pen *pen, Shed shed)
{
    /* Listed hosts matter only to a request for the network, which then names that gap itself. */
    static const unsigned COMPLETE = GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_SOCKETS |
                                     GUARD_PROTECTED_NAMES | GUARD_SENSITIVE_PATHS |
                                     GUARD_PRIVATE_TMP | GUARD_PROCESSES | GUARD_LIMITS;
    if (!console->backend) {
        return line_of(pen, ROLE_DANGER | STYLE_BOLD,
                       shed < SHED_BACKEND_NAME ? "no sandbox: see bailiff doctor" : "no sandbox");
    }
    const unsigned guards = console->backend->guards(&console->engine->host);
    Line status = line_new(pen);
    if (shed < SHED_BACKEND_NAME) {
        line_add(&status, ROLE_PLAIN, console->backend->name);
        line_add_symbols(&status, ROLE_QUIET, " · ");
    }
    if ((guards & COMPLETE) == COMPLETE) {
        line_add(&status, ROLE_GOOD, "enforced");
    } else if (guards & GUARD_WRITES) {
        line_add(&status, ROLE_WARNING, "partly enforced");
    } else {
        line_add(&status, ROLE_DANGER | STYLE_BOLD, "not enforced");
    }
    return status;
}

static void add_tab(Line *tabs, const Console *console, size_t index, Shed shed)
{
    const View *view = VIEWS[index];
    const size_t waiting = view->waiting ? view->waiting(console->slots[index].state) : 0;
    line_addf(tabs, ROLE_QUIET, "  %zu", index + 1);
    if (index == console->view) {
        line_add(tabs, ROLE_PLAIN, " ");
        line_add(tabs, ROLE_ACCENT | STYLE_BOLD | STYLE_UNDERLINED, view->name);
    } else if (shed < SHED_OTHER_NAMES) {
        line_addf(tabs, ROLE_PLAIN, " %s", view->name);
    }
    if (waiting > 0 && view->waiting_noun && shed < SHED_NOUNS) {
        line_addf(tabs, ROLE_WARNING | STYLE_BOLD, " (%zu %s%s)", waiting, view->waiting_noun,
                  waiting == 1 ? "" : "s");
    } else if (waiting > 0) {
        line_addf(tabs, ROLE_WARNING | STYLE_BOLD, " (%zu)", waiting);
    }
}

/* Each tab's place goes in `places`. */
static Line tabs_line(const Console *console, const Pen *pen, Shed shed, Rect *places)
{
    Line tabs =
        line_of(pen, ROLE_ACCENT | STYLE_BADGE | STYLE_BOLD, shed < SHED_BRAND ? " bailiff " : "");
    if (console->guide) {
        line_addf(&tabs, ROLE_STRANGE | STYLE_BADGE | STYLE_BOLD, " %s ", console->guide->label);
    }
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        const int start = tabs.width + 1;
        add_tab(&tabs, console, i, shed);
        places[i] = (Rect){start, 0, tabs.width + 1 - start, 1};
    }
    return tabs;
}

static void draw_header(const Console *console, Canvas *canvas)
{
    Rect *places = arena_array(canvas->pen->arena, VIEW_COUNT, sizeof(Rect));
    Line tabs;
    Line status;
    Shed shed = SHED_NOTHING;
    do {
        tabs = tabs_line(console, canvas->pen, shed, places);
        status = backend_status(console, canvas->pen, shed);
    } while (tabs.width + status.width + 2 >= canvas->width && shed++ < SHED_OTHER_NAMES);
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        canvas_add_spot(canvas, (Spot){.kind = SPOT_TAB, .area = places[i], .number = (int)i});
    }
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

/* `answers` counts the answer keys before this one. The key for the next page is hinted only while
 * something is off screen, and then it matters more than the rarer answers. */
static Keep keep_for(const Console *console, const KeyBinding *binding, int answers)
{
    static const uint32_t GUESSABLE[] = {PRESS_UP, PRESS_DOWN, 'b'};
    if (binding->kind == BINDING_ANSWERS) {
        return answers < MAIN_ANSWERS ? KEEP_ANSWER : KEEP_ACTION;
    }
    for (size_t i = 0; i < COUNT_OF(GUESSABLE); i++) {
        if (binding == console_binding_for(console, GUESSABLE[i])) {
            return KEEP_MOVE;
        }
    }
    if (console->covering && binding->keys[0] == PRESS_ESCAPE) {
        return KEEP_ALWAYS;
    }
    return binding == console_binding_for(console, ' ') ? KEEP_PAGE : KEEP_ACTION;
}

/* Answer keys that do not work now are greyed, and other such keys are left out. When room runs
 * out, whole hints go, the least needed and the latest in the table first. Help always stays. */
static Line binding_hints(const Console *console, const Pen *pen, int width)
{
    VECTOR(Hint) hints = {0};
    int answer_count = 0;
    const KeyBinding *binding = NULL;
    for (size_t i = 0; (binding = console_binding(console, i)); i++) {
        const bool blocked = console_obstacle(console, binding) != NULL;
        const bool answers = binding->kind == BINDING_ANSWERS && console->subject != 0;
        const bool stays =
            binding->keys[0] == '?' || (binding->keys[0] == 'q' && width >= ROOMY_FOOTER);
        if (binding->hint && (answers || !blocked)) {
            Hint hint = {line_new(pen),
                         stays ? KEEP_ALWAYS : keep_for(console, binding, answer_count), false};
            answer_count += answers;
            add_hint(&hint.line, binding->label, binding->hint,
                     !blocked && !(binding_answers(binding) && console_is_arming(console)));
            VECTOR_PUSH(pen->arena, &hints, hint);
        }
    }
    for (Keep keep = KEEP_ALWAYS; keep < KEEP_COUNT; keep++) {
        for (size_t i = 0; i < hints.count; i++) {
            Hint *hint = &hints.items[i];
            if (hint->keep == keep) {
                width -= hint->line.width;
                hint->shown = width + HINT_GAP >= 0;
            }
        }
    }
    Line footer = line_new(pen);
    for (size_t i = 0; i < hints.count; i++) {
        if (hints.items[i].shown) {
            line_append(&footer, &hints.items[i].line);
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
        if (console->help_scroll.page > 0) {
            add_hint(&footer, "Space", "more", true);
            add_hint(&footer, "b", "up", true);
        }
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
        return line_of(pen, ROLE_WARNING | STYLE_BOLD, console_view(console)->when_gone);
    }
    Line line = line_new(pen);
    line_add_clipped(&line, console->prompt.role | STYLE_BOLD, text_string(&console->question),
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
    return line_of(
        pen, ROLE_STRANGE,
        guide ? guide->advise(guide->context, pen->arena, console_view(console), console->subject)
              : "");
}

static void add_help(Writer *writer, const char *label, const char *help)
{
    Line keys = line_new(writer->pen);
    line_add_symbols(&keys, ROLE_ACCENT | STYLE_BOLD, label);
    line_pad(&keys, ROLE_PLAIN, HELP_KEY_WIDTH);
    const Line text = line_of(writer->pen, ROLE_PLAIN, help);
    lines_add_labelled(&writer->detail.lines, &keys, &text, writer->width);
}

static void describe_keys(Writer *writer, const void *console)
{
    writer_gap(writer, 1);
    const KeyBinding *binding = NULL;
    for (size_t i = 0; (binding = console_binding(console, i)); i++) {
        add_help(writer, binding->label, binding->help);
    }
    add_help(writer, str_format(writer->pen->arena, "1-%zu", VIEW_COUNT), "Switch view");
    add_help(writer, "Ctrl-L, -Z", "Redraw the screen; suspend");
    add_help(writer, "Mouse", "Click a tab or a row, or turn the wheel. Shift selects text");
}

static void draw_help(Console *console, Canvas *canvas, Rect area)
{
    const Pen *pen = canvas->pen;
    Writer measure = {.pen = pen, .width = smaller(area.width, HELP_WIDTH) - HELP_SURROUND};
    describe_keys(&measure, console);
    Rect box = {.width = smaller(area.width, HELP_WIDTH),
                .height = smaller(area.height, (int)measure.detail.lines.count + HELP_SURROUND)};
    box.x = area.x + (area.width - box.width) / 2;
    box.y = area.y + (area.height - box.height) / 2;
    const Pane pane = {.border = ROLE_ACCENT,
                       .title = line_of(pen, STYLE_BOLD, "Keys"),
                       .corner = line_of(pen, ROLE_QUIET, console_view(console)->name),
                       .describe = describe_keys,
                       .subject = console};
    pane_draw(canvas, box, &pane, &console->help_scroll);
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
        mouse_remember(console, &frame.canvas);
        return frame;
    }

    frame.canvas.wheel = console->wheel;
    const Rect area = {0, 1, width, height - SURROUND_ROWS};
    if (console->helping) {
        draw_help(console, &frame.canvas, area);
    } else {
        console_view(console)->draw(console_state(console), &frame, area);
    }
    if (frame.subject != console->subject) {
        console->subject = frame.subject;
        console_disarm(console);
    }
    if (console->prompt_stands_alone) {
        console->prompt_subject = console->subject;
    }

    draw_header(console, &frame.canvas);
    mouse_remember(console, &frame.canvas);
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
