#include "tui/console/pending/narrow.h"

#include "tui/console/detail.h"
#include "tui/console/record_text.h"
#include "tui/format.h"

#include <inttypes.h>

enum { KIND_WIDTH = 8, BORDERS_AND_MARK = 3 };

typedef struct {
    const Checklist *list;
    const Record *record;
    Narrowing narrowing;
    int *cursor_line;
} Shown;

static void add_item(Writer *writer, const Shown *shown, size_t item, const char *box,
                     const Line *body)
{
    const bool current = (int)item == shown->list->cursor;
    if (current) {
        *shown->cursor_line = (int)writer->detail.lines.count;
    }
    Line lead = line_new(writer->pen);
    line_add_symbols(&lead, ROLE_ACCENT | STYLE_BOLD, current ? "▸ " : "  ");
    line_addf(&lead, current ? ROLE_ACCENT | STYLE_BOLD : ROLE_PLAIN, "%s ", box);
    writer_row(writer, &lead, body);
}

static void add_capabilities(Writer *writer, const Shown *shown)
{
    const Pen *pen = writer->pen;
    const Record *record = shown->record;
    writer->label = "Allow";
    for (size_t i = 0; i < record->diff.count; i++) {
        const Capability *capability = &record->diff.items[i];
        const bool gone =
            narrowing_withholds(pen->arena, record, &shown->narrowing.withheld, capability);
        const Style style = gone ? ROLE_QUIET : ROLE_WARNING | STYLE_BOLD;
        Line body = line_new(pen);
        line_addf(&body, style, "%s ", CAP_KIND_NAMES[capability->kind]);
        line_pad(&body, ROLE_PLAIN, KIND_WIDTH);
        line_add(&body, style, format_capability(pen->arena, pen->home, capability));
        if (gone) {
            line_add(&body, ROLE_GOOD, "  withheld");
        } else if (narrowing_obstacle(record, capability)) {
            line_add(&body, ROLE_QUIET, "  fixed");
        }
        add_item(writer, shown, i, gone ? "[ ]" : "[x]", &body);
    }
}

static void add_patterns(Writer *writer, const Shown *shown)
{
    const Pen *pen = writer->pen;
    const Record *record = shown->record;
    writer->label = "Match";
    for (size_t i = 0; i < record->offers.count; i++) {
        const GrantTerms *offer = &record->offers.items[i];
        const bool tightened = strings_contain(&shown->narrowing.tightened, offer->key);
        Line body = line_of(pen, tightened ? ROLE_QUIET : ROLE_ACCENT | STYLE_BOLD,
                            format_pattern(pen->arena, pen->home, offer->pattern));
        if (tightened) {
            line_add(&body, ROLE_GOOD, "  only the exact words");
        } else {
            line_add(&body, ROLE_QUIET, offer->exact.count ? "  with any arguments" : "  fixed");
        }
        add_item(writer, shown, record->diff.count + i, tightened ? "[ ]" : "[x]", &body);
    }
}

static void add_outcome(Writer *writer, const Shown *shown)
{
    const Pen *pen = writer->pen;
    const CapSet *withheld = &shown->narrowing.withheld;
    if (*shown->list->problem.message) {
        writer_field(writer, "Problem", ROLE_DANGER | STYLE_BOLD, shown->list->problem.message);
        return;
    }
    Record left = *shown->record;
    left.capabilities = narrowed_capabilities(pen->arena, shown->record, withheld);
    left.offers = narrowed_offers(pen->arena, shown->record, &shown->narrowing);
    writer_field(writer, "Runs with", ROLE_PLAIN,
                 left.capabilities.full_access
                     ? "everything that you can do"
                     : format_capset(pen->arena, pen->home, &left.capabilities.access));
    writer_text(writer, ROLE_QUIET, format_limits(pen->arena, &left.capabilities));
    detail_add_offers(writer, &left);
    if (withheld->count > 0 && left.offers.count > 0) {
        writer_text(writer, ROLE_QUIET, "A request that needs what you withheld asks again.");
    }
}

static void describe(Writer *writer, const void *subject)
{
    const Shown *shown = subject;
    writer_gap(writer, 2);
    detail_add_command(writer, shown->record);
    writer_gap(writer, 0);
    add_capabilities(writer, shown);
    add_patterns(writer, shown);
    writer_gap(writer, 1);
    add_outcome(writer, shown);
}

void checklist_draw(Checklist *list, Canvas *canvas, Rect box, const Record *record)
{
    const Pen *pen = canvas->pen;
    int cursor_line = 0;
    const Shown shown = {list, record, checklist_narrowing(list, pen->arena, record), &cursor_line};

    /* A pane that scrolls has no blank lines, so this finds the cursor's line in it. */
    Canvas unseen = canvas_new(pen, 0, 0);
    Writer trial = {.pen = pen, .width = canvas_box(&unseen, box, ROLE_BORDER).width, .label = ""};
    describe(&trial, &shown);
    const int room = box.height - BORDERS_AND_MARK;
    list->scroll.first =
        list->cursor == list->count - 1 ? cursor_line : larger(0, cursor_line - room / 2);

    Line title = line_new(pen);
    line_addf(&title, STYLE_BOLD, "Narrow #%" PRId64 " ", record->id);
    line_addf(&title, request_role(record) | STYLE_BADGE | STYLE_BOLD, " %s ",
              request_label(record));
    const Pane pane = {ROLE_ACCENT, title, detail_when_line(pen, record), describe, &shown};
    pane_draw(canvas, box, &pane, &list->scroll);
}
