#include "tui/console/detail.h"

#include "engine/approval/queue.h"
#include "engine/base/path.h"
#include "tui/console/record_text.h"
#include "tui/format.h"

#include <inttypes.h>
#include <string.h>

enum { KIND_WIDTH = 8, PROGRAM_WIDTH = 16, OUTPUT_LINES = 40 };

/* The blank lines, from the most useful to the least. */
typedef enum {
    GAP_BEFORE_ORIGIN,
    GAP_BEFORE_ACCESS,
    GAP_BEFORE_END,
    GAP_BEFORE_BACKEND,
    GAP_BEFORE_PARTS,
    GAP_TOP
} Gap;

static const char *short_path(const Writer *writer, const char *path)
{
    return path_abbreviate_home(writer->pen->arena, writer->pen->home, path);
}

void detail_add_command(Writer *writer, const Record *record)
{
    const Lines command = command_lines(writer->pen, record, writer->width);
    for (size_t i = 0; i < command.count; i++) {
        VECTOR_PUSH(writer->pen->arena, &writer->detail.lines, command.items[i]);
    }
    writer->detail.command_end = writer->detail.lines.count;
}

static void add_parts(Writer *writer, const Record *record)
{
    int column = 0;
    for (size_t i = 0; i < record->parts.count; i++) {
        const int width = line_of(writer->pen, ROLE_PLAIN, record->parts.items[i].program).width;
        column = larger(column, smaller(width, PROGRAM_WIDTH));
    }
    for (size_t i = 0; i < record->parts.count; i++) {
        const RecordPart *part = &record->parts.items[i];
        Line level =
            line_of(writer->pen, risk_role(part->level) | STYLE_BOLD, risk_label(part->level));
        line_pad(&level, ROLE_PLAIN, LABEL_WIDTH);
        Line body = line_of(writer->pen, STYLE_BOLD, part->program);
        line_pad(&body, ROLE_PLAIN, column);
        line_addf(&body, ROLE_PLAIN, "%s%s", column ? "  " : "", part->reason ? part->reason : "");
        lines_add_labelled(&writer->detail.lines, &level, &body, writer->width);
    }
}

static void add_origin(Writer *writer, const Record *record)
{
    Line from = line_of(writer->pen, STYLE_BOLD, record->requester ? record->requester : "unknown");
    line_add(&from, ROLE_QUIET, " in ");
    line_add(&from, ROLE_PLAIN, short_path(writer, record->cwd));
    if (!str_equal(record->cwd, record->workspace)) {
        line_add(&from, ROLE_QUIET, ", workspace ");
        line_add(&from, ROLE_PLAIN, short_path(writer, record->workspace));
    }
    line_add(&from, ROLE_QUIET, ", session ");
    line_add(&from, ROLE_PLAIN, record->session);
    writer->label = "From";
    writer_row(writer, NULL, &from);

    if (record->during) {
        writer_field(writer, "During", ROLE_ACCENT,
                     str_format(writer->pen->arena, "run #%" PRId64 "%s", record->during,
                                record_is_open(record)
                                    ? ", whose connection waits. Once lasts until it ends."
                                    : ""));
    }
    if (record->purpose) {
        writer->label = "It says";
        writer_quote(writer, record->purpose);
    }
}

static void add_verdict(Writer *writer, const Record *record)
{
    static const char *const LABELS[] = {[DECISION_ALLOW] = "Allowed",
                                         [DECISION_ASK] = "Asked",
                                         [DECISION_ESCALATE] = "Escalated",
                                         [DECISION_DENY] = "Blocked"};
    const char *why = record->explanation
                          ? record->explanation
                          : strings_join(writer->pen->arena, &record->reasons, ", ");
    if (*why) {
        writer_field(writer, LABELS[record->decision],
                     record->decision >= DECISION_ESCALATE ? ROLE_DANGER : ROLE_PLAIN, why);
    }
}

static void add_capability(Writer *writer, const Capability *capability, char sign)
{
    const bool added = sign == '+';
    const Style style = added ? ROLE_WARNING | STYLE_BOLD : ROLE_PLAIN;
    Line kind = line_new(writer->pen);
    line_addf(&kind, added ? style : ROLE_QUIET, "%c %s ", sign, CAP_KIND_NAMES[capability->kind]);
    line_pad(&kind, ROLE_PLAIN, KIND_WIDTH + 1);
    Line value = line_of(writer->pen, style,
                         format_capability(writer->pen->arena, writer->pen->home, capability));
    line_add(&value, ROLE_GOOD, sign == '-' ? "  withheld" : "");
    writer_row(writer, &kind, &value);
}

static void add_access(Writer *writer, const Record *record)
{
    const CapSet *access = &record->capabilities.access;
    writer->label = "Access";
    writer->detail.diff_start = writer->detail.lines.count;
    for (size_t i = 0; i < record->diff.count; i++) {
        const Capability *asked = &record->diff.items[i];
        const bool withheld =
            narrowing_withholds(writer->pen->arena, record, &record->withheld, asked);
        add_capability(writer, asked, withheld ? '-' : '+');
    }
    writer->detail.diff_end = writer->detail.lines.count;
    for (size_t i = 0; i < access->count; i++) {
        if (!capset_has(&record->diff, access->items[i].kind, access->items[i].value)) {
            add_capability(writer, &access->items[i], ' ');
        }
    }
    if (record->capabilities.full_access) {
        writer_text(writer, ROLE_DANGER | STYLE_BOLD, "everything that you can do");
    }
    writer_field(writer, "Limits", ROLE_PLAIN,
                 format_limits(writer->pen->arena, &record->capabilities));
}

static void add_backend(Writer *writer, const Record *record)
{
    Line backend = line_of(writer->pen, ROLE_PLAIN, record->backend ? record->backend : "none");
    if (record->gaps.count > 0) {
        line_add(&backend, ROLE_QUIET, ", with gaps:");
    }
    writer->label = "Sandbox";
    writer_row(writer, NULL, &backend);
    const Line mark = line_of(writer->pen, ROLE_WARNING | STYLE_BOLD, "! ");
    for (size_t i = 0; i < record->gaps.count; i++) {
        const Line gap = line_of(writer->pen, ROLE_QUIET, record->gaps.items[i]);
        writer_row(writer, &mark, &gap);
    }
}

void detail_add_offers(Writer *writer, const Record *record)
{
    const Pen *pen = writer->pen;
    writer->label = "Remember";
    if (record->offers.count == 0) {
        writer_text(writer, ROLE_PLAIN,
                    record->tool ? "nothing: a tool's run can only be allowed once"
                                 : "nothing: this request can only be allowed once");
        return;
    }
    Line where = line_of(pen, ROLE_QUIET, "session and permanent would allow, in ");
    line_addf(&where, ROLE_QUIET, "%s:", short_path(writer, record->grant_owner));
    writer_row(writer, NULL, &where);
    for (size_t i = 0; i < record->offers.count; i++) {
        const GrantTerms *terms = &record->offers.items[i];
        Line offer = line_of(pen, ROLE_ACCENT | STYLE_BOLD,
                             format_pattern(pen->arena, pen->home, terms->pattern));
        line_addf(&offer, ROLE_QUIET, "  up to %s", RISK_NAMES[terms->level]);
        if (terms->capabilities.count > 0) {
            line_add(&offer, ROLE_QUIET, ", with ");
            line_add(&offer, ROLE_PLAIN,
                     format_capset(pen->arena, pen->home, &terms->capabilities));
        }
        writer_row(writer, NULL, &offer);
    }
}

static void add_result(Writer *writer, const Record *record)
{
    Line result = line_new(writer->pen);
    if (record->outcome == OUTCOME_SUCCESS && record->during) {
        line_add(&result, STYLE_BOLD, "allowed");
    } else if (record->outcome == OUTCOME_SUCCESS) {
        line_addf(&result, STYLE_BOLD, "exit status %d", record->exit_code);
    } else if (record->held_until_ms) {
        line_add(&result, STYLE_BOLD, "approved, not yet run");
    } else {
        line_add(&result, STYLE_BOLD, OUTCOME_NAMES[record->outcome]);
    }
    if (record->duration_ms != NO_DURATION) {
        line_addf(&result, ROLE_PLAIN, " after %s",
                  format_duration(writer->pen->arena, record->duration_ms));
    }
    if (record->answered_by != ANSWERED_BY_NOBODY) {
        line_addf(&result, ROLE_QUIET, ", answered by %s", ANSWERER_NAMES[record->answered_by]);
    }
    if (record->scope != SCOPE_NONE) {
        line_addf(&result, ROLE_QUIET, " (%s)", SCOPE_NAMES[record->scope]);
    }
    writer->label = "Result";
    writer_row(writer, NULL, &result);
    if (record->message) {
        writer_text(writer, ROLE_PLAIN, record->message);
    }
    for (size_t i = 0; i < record->notes.count; i++) {
        writer_text(writer, ROLE_WARNING, record->notes.items[i]);
    }
}

static void add_connections(Writer *writer, const Record *record)
{
    for (size_t i = 0; i < record->connections.count; i++) {
        const Connection *connection = &record->connections.items[i];
        writer_field(writer, i ? "" : "Network",
                     connection->verdict == CONNECTION_ALLOWED ? ROLE_PLAIN : ROLE_WARNING,
                     format_connection(writer->pen->arena, connection));
    }
}

/* Where the last OUTPUT_LINES lines begin. */
static size_t tail_start(const Text *output)
{
    size_t start = output->length - 1;
    for (int lines = 0; start > 0; start--) {
        if (output->bytes[start - 1] == '\n' && ++lines == OUTPUT_LINES) {
            break;
        }
    }
    return start;
}

Line output_line(const Pen *pen, const Text *output, size_t *position)
{
    size_t at = *position;
    const char *newline = memchr(output->bytes + at, '\n', output->length - at);
    const size_t end = newline ? (size_t)(newline - output->bytes) : output->length;
    const size_t shown = end > at && newline && newline[-1] == '\r' ? end - 1 : end;
    Line line = line_new(pen);
    while (at < shown) {
        at += line_add_character(&line, ROLE_PLAIN, output->bytes + at, shown - at);
    }
    *position = end + 1;
    return line;
}

static void add_output(Writer *writer, const Text *output)
{
    Line gutter = line_new(writer->pen);
    line_add_symbols(&gutter, ROLE_BORDER, "┃ ");
    size_t at = tail_start(output);
    writer->label = at > 0 ? "Last output" : "Output";
    while (at < output->length) {
        const Line line = output_line(writer->pen, output, &at);
        writer_row(writer, &gutter, &line);
    }
}

typedef struct {
    const Record *record;
    const Text *output;
    const char *changes;
} Shown;

static void describe(Writer *writer, const void *subject)
{
    const Record *record = ((const Shown *)subject)->record;
    const Text *output = ((const Shown *)subject)->output;
    const char *changes = ((const Shown *)subject)->changes;
    writer_gap(writer, GAP_TOP);
    detail_add_command(writer, record);
    writer_gap(writer, GAP_BEFORE_PARTS);
    add_parts(writer, record);
    writer_gap(writer, GAP_BEFORE_ORIGIN);
    add_origin(writer, record);
    add_verdict(writer, record);
    if (record->decision != DECISION_DENY) {
        writer_gap(writer, GAP_BEFORE_ACCESS);
        add_access(writer, record);
    }
    writer_gap(writer, GAP_BEFORE_END);
    if (!record_is_open(record)) {
        add_result(writer, record);
        add_connections(writer, record);
    }
    writer_field(writer, "Changes", ROLE_ACCENT, changes);
    if (record_is_open(record) || !queue_why_not_grantable(record)) {
        detail_add_offers(writer, record);
    }
    if (output && output->length > 0) {
        add_output(writer, output);
    }
    /* Last, because a backend's gaps are much the same on every request, and can be long. */
    if (record->decision != DECISION_DENY) {
        writer_gap(writer, GAP_BEFORE_BACKEND);
        add_backend(writer, record);
    }
}

static Line title_line(const Pen *pen, const Record *record)
{
    Line title = line_new(pen);
    line_addf(&title, STYLE_BOLD, "#%" PRId64 " ", record->id);
    line_addf(&title, request_role(record) | STYLE_BADGE | STYLE_BOLD, " %s ",
              request_label(record));
    if (record->tool) {
        line_addf(&title, STYLE_BOLD, " %s", record->tool);
    }
    return title;
}

Line detail_when_line(const Pen *pen, const Record *record)
{
    Line when = line_new(pen);
    if (!record_is_open(record)) {
        line_add(&when, ROLE_QUIET, format_time(pen->arena, record->time_ms));
    } else if (record->deadline_ms != 0) {
        const Line left = countdown_line(pen, record);
        line_add(&when, ROLE_QUIET, "refused in ");
        line_append(&when, &left);
    }
    return when;
}

void detail_draw(Canvas *canvas, Rect box, const Record *record, const Text *output,
                 const char *changes, Scroll *scroll)
{
    const Shown shown = {record, output, changes};
    const Pane pane = {record_is_open(record) ? request_role(record) : ROLE_BORDER,
                       title_line(canvas->pen, record), detail_when_line(canvas->pen, record),
                       describe, &shown};
    pane_draw(canvas, box, &pane, scroll);
}
