/* What the Tools view says about one tool: first what needs a decision, then what it is. */
#include "tui/console/tools/tools.h"

#include "tui/console/record_text.h"
#include "tui/format.h"

#include <inttypes.h>
#include <string.h>

enum { KIND_WIDTH = 14, OUTCOME_WIDTH = 9 };

/* The blank lines, from the most useful to the least. */
enum { GAP_DECLARATION, GAP_CHANGES, GAP_ACCESS, GAP_RUNS, GAP_TOP };

typedef struct {
    const Tool *tool;
    const Records *runs;
} Shown;

bool tool_awaits_review(const Tool *tool)
{
    return tool->stage == STAGE_DRAFT && !tool->rejected;
}

Style stage_role(const Tool *tool)
{
    if (tool->stage != STAGE_DRAFT) {
        return tool->stage == STAGE_TRIAL ? ROLE_ACCENT : ROLE_GOOD;
    }
    if (tool->rejected) {
        return ROLE_QUIET;
    }
    return tool->problem || tool->demotion.reason ? ROLE_DANGER : ROLE_WARNING;
}

/* `text` with ~ for the home directory, in each word that starts with it. */
static const char *shorten(const Pen *pen, const char *text)
{
    const char *home = str_format(pen->arena, "%s/", pen->home);
    Text brief = text_new(pen->arena);
    for (const char *at = text; *at; at++) {
        const bool is_home = (at == text || strchr(" (", at[-1])) && str_starts_with(at, home);
        text_add_bytes(&brief, is_home ? "~" : at, 1);
        at += is_home ? strlen(pen->home) - 1 : 0;
    }
    return text_string(&brief);
}

/* A value under its kind, in a column. */
static void add_entry(Writer *writer, char mark, const char *kind, Style style, const Line *value)
{
    Line lead = line_new(writer->pen);
    line_addf(&lead, style, "%c %s ", mark, kind);
    line_pad(&lead, ROLE_PLAIN, KIND_WIDTH);
    writer_row(writer, &lead, value);
}

static void add_demotion(Writer *writer, const Demotion *demotion)
{
    const Pen *pen = writer->pen;
    writer_field(writer, str_equal(demotion->reason, "revoked") ? "Revoked" : "Demoted",
                 ROLE_DANGER | STYLE_BOLD,
                 shorten(pen, demotion->explanation ? demotion->explanation : demotion->reason));
    if (demotion->requested) {
        const Line requested = line_of(pen, ROLE_DANGER, shorten(pen, demotion->requested));
        add_entry(writer, ' ', "requested", ROLE_QUIET, &requested);
    }
    for (size_t i = 0; demotion->requested && i < demotion->approved.count; i++) {
        const Line approved = line_of(pen, ROLE_GOOD, shorten(pen, demotion->approved.items[i]));
        add_entry(writer, ' ', i == 0 ? "approved" : "", ROLE_QUIET, &approved);
    }
}

static const char *standing(Arena *arena, const Tool *tool)
{
    if (tool->stage == STAGE_VERIFIED) {
        return "runs without asking, until it changes or oversteps";
    }
    if (tool->stage == STAGE_TRIAL) {
        return str_format(arena, "%" PRId64 " of %" PRId64 " successes; until then each run asks",
                          tool->successes, tool->successes_needed);
    }
    return str_format(arena, "%s. Once approved, it asks until %" PRId64 " run%s",
                      tool->rejected ? "rejected" : "cannot run", tool->successes_needed,
                      tool->successes_needed == 1 ? " succeeds" : "s succeed");
}

static void add_standing(Writer *writer, const Tool *tool)
{
    if (tool->problem) {
        writer_field(writer, "Problem", ROLE_DANGER | STYLE_BOLD,
                     shorten(writer->pen, tool->problem));
    }
    if (tool->stage == STAGE_DRAFT && tool->demotion.reason) {
        add_demotion(writer, &tool->demotion);
    } else {
        writer_field(writer, "Trust", ROLE_PLAIN, standing(writer->pen->arena, tool));
    }
}

static void add_change(Writer *writer, const ToolLine *change)
{
    const Style harmless = change->op == '+' ? ROLE_GOOD : ROLE_QUIET;
    const Style style = change->widens ? ROLE_WARNING | STYLE_BOLD : harmless;
    const Line value = line_of(writer->pen, style, shorten(writer->pen, change->value));
    add_entry(writer, change->op, change->kind, style, &value);
}

/* The one line of its kind with that sign, or NULL when there are none or several. */
static const ToolLine *sole_change(const ToolLines *changes, const char *kind, char op)
{
    const ToolLine *found = NULL;
    for (size_t i = 0; i < changes->count; i++) {
        if (changes->items[i].op == op && str_equal(changes->items[i].kind, kind)) {
            if (found) {
                return NULL;
            }
            found = &changes->items[i];
        }
    }
    return found;
}

/* A value that replaces another is shown just below it. The labels say which lines widen, so that
 * it reads the same without colour. */
static void add_changes(Writer *writer, const Tool *tool)
{
    const ToolLines *changes = &tool->changes;
    writer->detail.diff_start = writer->detail.lines.count;
    for (size_t i = 0; i < changes->count; i++) {
        const ToolLine *change = &changes->items[i];
        if (i == 0 || change->widens != changes->items[i - 1].widens) {
            writer->label = change->widens ? "Widens" : "Changes";
        }
        const ToolLine *removed = sole_change(changes, change->kind, '-');
        const ToolLine *added = sole_change(changes, change->kind, '+');
        if (!removed || !added) {
            add_change(writer, change);
        } else if (change == added) {
            add_change(writer, removed);
            add_change(writer, added);
        }
    }
    writer->detail.diff_end = writer->detail.lines.count;
    if (tool->changes.count == 0) {
        writer_field(writer, "Changes", ROLE_PLAIN, "none since you approved it");
    }
}

static void add_lines(Writer *writer, const char *label, const ToolLines *lines)
{
    writer->label = label;
    for (size_t i = 0; i < lines->count; i++) {
        const ToolLine *line = &lines->items[i];
        const bool reaches = str_equal(line->kind, "write") ||
                             (str_equal(line->kind, "net") && !str_equal(line->value, "deny"));
        const Style ordinary = str_equal(line->kind, "command") ? STYLE_BOLD : ROLE_PLAIN;
        const Style style = reaches ? ROLE_WARNING : ordinary;
        const Line value = line_of(writer->pen, style, shorten(writer->pen, line->value));
        add_entry(writer, ' ', line->kind, ROLE_QUIET, &value);
    }
}

static void add_runs(Writer *writer, const Records *runs)
{
    const Pen *pen = writer->pen;
    writer->label = "Runs";
    if (runs->count == 0) {
        writer_text(writer, ROLE_QUIET, "none yet");
    }
    for (size_t i = runs->count; i-- > 0;) {
        const Record *run = &runs->items[i];
        Line row = outcome_line(pen, run);
        line_pad(&row, ROLE_PLAIN, OUTCOME_WIDTH);
        line_addf(&row, ROLE_QUIET, "#%" PRId64 "  ", run->id);
        line_add_clipped(&row, ROLE_PLAIN, shorten(pen, run->command), writer->width - LABEL_WIDTH);
        writer_row(writer, NULL, &row);
    }
}

static void describe(Writer *writer, const void *subject)
{
    const Tool *tool = ((const Shown *)subject)->tool;
    writer_gap(writer, GAP_TOP);
    add_standing(writer, tool);
    if (tool->stage == STAGE_DRAFT && tool->ever_approved && !tool->problem) {
        writer_gap(writer, GAP_CHANGES);
        add_changes(writer, tool);
    }
    writer_gap(writer, GAP_DECLARATION);
    if (tool->description && *tool->description) {
        writer->label = "It says";
        writer_quote(writer, tool->description);
    }
    add_lines(writer, "Declares", &tool->declaration);
    writer_gap(writer, GAP_ACCESS);
    const size_t access_start = writer->detail.lines.count;
    add_lines(writer, "Access", &tool->capabilities);
    if (tool->stage == STAGE_DRAFT && !tool->ever_approved) {
        /* With no earlier version, all of its access is new. */
        writer->detail.diff_start = access_start;
        writer->detail.diff_end = writer->detail.lines.count;
    }
    writer_gap(writer, GAP_RUNS);
    add_runs(writer, ((const Shown *)subject)->runs);
}

void tool_detail_draw(Canvas *canvas, Rect box, const Tool *tool, const Records *runs,
                      Scroll *scroll)
{
    static const char *const BADGES[] = {
        [STAGE_DRAFT] = " DRAFT ", [STAGE_TRIAL] = " TRIAL ", [STAGE_VERIFIED] = " VERIFIED "};
    const Pen *pen = canvas->pen;
    const Shown shown = {tool, runs};
    Pane pane = {tool_awaits_review(tool) ? stage_role(tool) : ROLE_BORDER, line_new(pen),
                 line_new(pen), describe, &shown};
    line_addf(&pane.title, STYLE_BOLD, "%s ", tool->name);
    line_add(&pane.title, stage_role(tool) | STYLE_BADGE | STYLE_BOLD, BADGES[tool->stage]);
    if (tool->stage == STAGE_DRAFT && tool->demotion.time_ms != 0) {
        line_addf(&pane.corner, ROLE_QUIET, "since %s",
                  format_time(pen->arena, tool->demotion.time_ms));
    }
    pane_draw(canvas, box, &pane, scroll);
}
