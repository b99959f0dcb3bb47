/* What the Grants view says about one row: what it covers, then where it comes from. */
#include "tui/console/grants/grants.h"

#include "engine/base/path.h"
#include "engine/caps/capability.h"
#include "engine/config/rule_file.h"
#include "tui/console/record_text.h"
#include "tui/format.h"

#include <inttypes.h>

/* The blank lines, from the most useful to the least. */
enum { GAP_ORIGIN, GAP_COVER, GAP_TOP };

static void add_field(Writer *writer, const char *label, Style style, const char *text)
{
    if (text) {
        writer->label = label;
        writer_text(writer, style, text);
    }
}

static void add_access(Writer *writer, const CapSet *access)
{
    const Pen *pen = writer->pen;
    writer->label = "Access";
    if (access->count == 0) {
        writer_text(writer, ROLE_PLAIN, "nothing beyond the workspace");
    }
    for (size_t i = 0; i < access->count; i++) {
        const CapSet one = {.items = &access->items[i], .count = 1};
        writer_text(writer, ROLE_WARNING, format_capset(pen->arena, pen->home, &one));
    }
}

static void add_uses(Writer *writer, const char *label, const Permit *permit)
{
    Arena *arena = writer->pen->arena;
    add_field(writer, label, ROLE_PLAIN,
              permit->count == 0
                  ? "never"
                  : str_format(arena, "%" PRId64 " time%s, last %s", permit->count,
                               permit->count == 1 ? "" : "s", format_time(arena, permit->last_ms)));
}

static void describe_problem(Writer *writer, const Permit *permit)
{
    add_field(writer, "Problem", ROLE_DANGER | STYLE_BOLD, permit->title);
    writer_gap(writer, GAP_ORIGIN);
    add_field(writer, "So", ROLE_PLAIN,
              "Commands that depend on it are refused, and its rules are not listed. Put it right, "
              "then press R.");
}

static void describe_suggestion(Writer *writer, const Permit *permit)
{
    const Pen *pen = writer->pen;
    const Suggestion *suggestion = permit->suggestion;
    const char *line = rule_file_line(pen->arena, permit->rule);
    add_field(writer, "Adds", STYLE_BOLD, line ? str_trim(pen->arena, line) : permit->title);
    add_field(writer, "To", ROLE_PLAIN, permit->source);
    writer_gap(writer, GAP_COVER);
    add_field(writer, "Holds in", ROLE_WARNING | STYLE_BOLD, "every workspace and session");
    add_field(writer, "Covers", ROLE_PLAIN,
              "any command that starts with these words, unless it is Dangerous or reaches beyond "
              "the workspace. It runs in the sandbox, unasked");
    writer_gap(writer, GAP_ORIGIN);
    add_uses(writer, "Approved", permit);
    writer->label = "In";
    for (size_t i = 0; i < suggestion->workspaces.count; i++) {
        writer_text(writer, ROLE_PLAIN,
                    path_abbreviate_home(pen->arena, pen->home, suggestion->workspaces.items[i]));
    }
    writer->label = "Such as";
    for (size_t i = 0; i < suggestion->commands.count; i++) {
        Line command = line_of(pen, ROLE_QUIET, "$ ");
        line_add_clipped(&command, ROLE_PLAIN, suggestion->commands.items[i],
                         writer->width - LABEL_WIDTH);
        writer_row(writer, NULL, &command);
    }
}

static void describe_grant(Writer *writer, const Permit *permit)
{
    Arena *arena = writer->pen->arena;
    const Grant *grant = permit->grant;
    add_field(writer, "Covers", STYLE_BOLD, permit->title);
    add_field(writer, "Up to", risk_role(grant->terms.level), risk_label(grant->terms.level));
    add_access(writer, &grant->terms.capabilities);
    add_field(writer, "Despite", ROLE_PLAIN, grant->terms.rule);
    writer_gap(writer, GAP_COVER);
    add_field(writer, "Holds in", ROLE_PLAIN, permit->workspace);
    add_field(writer, "Until", ROLE_PLAIN,
              grant->session ? str_format(arena, "session %s ends", grant->session)
                             : "you revoke it");
    writer_gap(writer, GAP_ORIGIN);
    add_field(writer, "From", ROLE_PLAIN,
              str_format(arena, "your answer, %s", format_time(arena, grant->created_ms)));
    add_uses(writer, "Used", permit);
}

static void describe_session(Writer *writer, const Permit *permit)
{
    const Pen *pen = writer->pen;
    add_field(writer, "Name", STYLE_BOLD, permit->title);
    add_field(writer, "Last used", ROLE_PLAIN, format_time(pen->arena, permit->last_ms));
    add_field(writer, "Until", ROLE_PLAIN, "you end it, or 12 idle hours");
    writer_gap(writer, GAP_ORIGIN);
    writer->label = "Grants";
    if (permit->count == 0) {
        writer_text(writer, ROLE_QUIET, "none");
    }
    for (int64_t i = 0; i < permit->count; i++) {
        writer_text(writer, ROLE_PLAIN,
                    format_terms(pen->arena, pen->home, &permit->grant[i].terms));
    }
}

static void describe_rule(Writer *writer, const Permit *permit)
{
    static const char *const EFFECTS[] = {
        [ACTION_ALLOW] = "runs unasked",
        [ACTION_SANDBOX] = "runs unasked, always in the sandbox",
        [ACTION_ASK] = "waits for your answer",
        [ACTION_ESCALATE] = "waits for your typed confirmation",
        [ACTION_DENY] = "never runs",
    };
    Arena *arena = writer->pen->arena;
    const Rule *rule = permit->rule;
    const bool permits = rule->action <= ACTION_SANDBOX;
    add_field(writer, "Covers", STYLE_BOLD, permit->title);
    add_field(writer, "When", ROLE_PLAIN, rule->when);
    add_field(writer, "Which", permit_role(permit),
              permits && permit->workspace ? "gains nothing: a workspace's file can only tighten"
                                           : EFFECTS[rule->action]);
    if (permits && !permit->workspace) {
        const CapSet access = rule_written_access(arena, rule);
        add_field(writer, "", ROLE_DANGER, rule->dangerous ? "even if it is Dangerous" : NULL);
        add_access(writer, &access);
    }
    add_field(writer, "Message", ROLE_PLAIN, rule->message);
    add_field(writer, "Priority", ROLE_PLAIN,
              rule->priority ? str_format(arena, "%" PRId64, rule->priority) : NULL);
    writer_gap(writer, GAP_COVER);
    add_field(writer, "Holds in", ROLE_PLAIN,
              permit->workspace ? permit->workspace : "every workspace");
    writer_gap(writer, GAP_ORIGIN);
    add_field(writer, "From", ROLE_ACCENT, permit->source);
    writer_text(writer, ROLE_QUIET, "edit that line to change or remove it");
    add_uses(writer, "Used", permit);
}

static const struct {
    const char *badge;
    void (*describe)(Writer *writer, const Permit *permit);
} KINDS[] = {
    [PERMIT_PROBLEM] = {" BROKEN ", describe_problem},
    [PERMIT_SUGGESTION] = {" SUGGESTED ", describe_suggestion},
    [PERMIT_GRANT] = {" GRANT ", describe_grant},
    [PERMIT_SESSION] = {" SESSION ", describe_session},
    [PERMIT_RULE] = {" RULE ", describe_rule},
};

static void describe(Writer *writer, const void *subject)
{
    const Permit *permit = subject;
    writer_gap(writer, GAP_TOP);
    KINDS[permit->kind].describe(writer, permit);
}

void permit_detail_draw(Canvas *canvas, Rect box, const Permit *permit, Scroll *scroll)
{
    const Pen *pen = canvas->pen;
    const Style role = permit_role(permit);
    const Pane pane = {
        .border = permit->kind <= PERMIT_SUGGESTION ? role : ROLE_BORDER,
        .title = line_of(pen, role | STYLE_BADGE | STYLE_BOLD, KINDS[permit->kind].badge),
        .corner = line_of(pen, ROLE_QUIET,
                          permit->kind == PERMIT_GRANT
                              ? str_format(pen->arena, "#%" PRId64, permit->grant->id)
                              : ""),
        .describe = describe,
        .subject = permit,
    };
    pane_draw(canvas, box, &pane, scroll);
}
