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

static void add_uses(Writer *writer, const char *label, const GrantRow *entry)
{
    Arena *arena = writer->pen->arena;
    writer_field(writer, label, ROLE_PLAIN,
                 entry->count == 0 ? "never"
                                   : str_format(arena, "%" PRId64 " time%s, last %s", entry->count,
                                                entry->count == 1 ? "" : "s",
                                                format_time(arena, entry->last_ms)));
}

static void describe_problem(Writer *writer, const GrantRow *entry)
{
    writer_field(writer, "Problem", ROLE_DANGER | STYLE_BOLD, entry->title);
    writer_gap(writer, GAP_ORIGIN);
    writer_field(
        writer, "So", ROLE_PLAIN,
        "Commands that depend on it are refused, and its rules are not listed. Put it right, "
        "then press R.");
}

static void describe_suggestion(Writer *writer, const GrantRow *entry)
{
    const Pen *pen = writer->pen;
    const Suggestion *suggestion = entry->suggestion;
    const char *line = rule_file_line(pen->arena, entry->rule);
    writer_field(writer, "Adds", STYLE_BOLD, line ? str_trim(pen->arena, line) : entry->title);
    writer_field(writer, "To", ROLE_PLAIN, entry->source);
    writer_gap(writer, GAP_COVER);
    writer_field(writer, "Holds in", ROLE_WARNING | STYLE_BOLD, "every workspace and session");
    writer_field(
        writer, "Covers", ROLE_PLAIN,
        "any command that starts with these words, unless it is Dangerous or reaches beyond "
        "the workspace. It runs in the sandbox, unasked");
    writer_gap(writer, GAP_ORIGIN);
    add_uses(writer, "Approved", entry);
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

static void describe_grant(Writer *writer, const GrantRow *entry)
{
    Arena *arena = writer->pen->arena;
    const Grant *grant = entry->grant;
    writer_field(writer, "Covers", STYLE_BOLD, entry->title);
    writer_field(writer, "Up to", risk_role(grant->terms.level), risk_label(grant->terms.level));
    add_access(writer, &grant->terms.capabilities);
    writer_field(writer, "Despite", ROLE_PLAIN, grant->terms.rule);
    writer_gap(writer, GAP_COVER);
    writer_field(writer, "Holds in", ROLE_PLAIN, entry->workspace);
    writer_field(writer, "Until", ROLE_PLAIN,
                 grant->session ? str_format(arena, "session %s ends", grant->session)
                                : "you revoke it");
    writer_gap(writer, GAP_ORIGIN);
    writer_field(writer, "From", ROLE_PLAIN,
                 str_format(arena, "your answer, %s", format_time(arena, grant->created_ms)));
    add_uses(writer, "Used", entry);
}

static void describe_session(Writer *writer, const GrantRow *entry)
{
    const Pen *pen = writer->pen;
    writer_field(writer, "Name", STYLE_BOLD, entry->title);
    writer_field(writer, "Last used", ROLE_PLAIN, format_time(pen->arena, entry->last_ms));
    writer_field(writer, "Until", ROLE_PLAIN, "you end it, or 12 idle hours");
    writer_gap(writer, GAP_ORIGIN);
    writer->label = "Grants";
    if (entry->count == 0) {
        writer_text(writer, ROLE_QUIET, "none");
    }
    for (int64_t i = 0; i < entry->count; i++) {
        writer_text(writer, ROLE_PLAIN,
                    format_terms(pen->arena, pen->home, &entry->grant[i].terms));
    }
}

static void describe_rule(Writer *writer, const GrantRow *entry)
{
    static const char *const EFFECTS[] = {
        [ACTION_ALLOW] = "runs unasked",
        [ACTION_SANDBOX] = "runs unasked, always in the sandbox",
        [ACTION_ASK] = "waits for your answer",
        [ACTION_ESCALATE] = "waits for your typed confirmation",
        [ACTION_DENY] = "never runs",
    };
    Arena *arena = writer->pen->arena;
    const Rule *rule = entry->rule;
    const bool permits = rule_permits(rule);
    writer_field(writer, "Covers", STYLE_BOLD, entry->title);
    writer_field(writer, "When", ROLE_PLAIN, rule->when);
    writer_field(writer, "Which", grant_row_role(entry),
                 permits && entry->workspace ? "gains nothing: a workspace's file can only tighten"
                                             : EFFECTS[rule->action]);
    if (permits && !entry->workspace) {
        const CapSet access = rule_written_access(arena, rule);
        writer_field(writer, "", ROLE_DANGER, rule->dangerous ? "even if it is Dangerous" : NULL);
        add_access(writer, &access);
    }
    writer_field(writer, "Message", ROLE_PLAIN, rule->message);
    writer_field(writer, "Priority", ROLE_PLAIN,
                 rule->priority ? str_format(arena, "%" PRId64, rule->priority) : NULL);
    writer_gap(writer, GAP_COVER);
    writer_field(writer, "Holds in", ROLE_PLAIN,
                 entry->workspace ? entry->workspace : "every workspace");
    writer_gap(writer, GAP_ORIGIN);
    writer_field(writer, "From", ROLE_ACCENT, entry->source);
    writer_text(writer, ROLE_QUIET, "edit that line to change or remove it");
    add_uses(writer, "Used", entry);
}

static const struct {
    const char *badge;
    void (*describe)(Writer *writer, const GrantRow *entry);
} KINDS[] = {
    [ROW_PROBLEM] = {" BROKEN ", describe_problem},
    [ROW_SUGGESTION] = {" SUGGESTED ", describe_suggestion},
    [ROW_GRANT] = {" GRANT ", describe_grant},
    [ROW_SESSION] = {" SESSION ", describe_session},
    [ROW_RULE] = {" RULE ", describe_rule},
};

static void describe(Writer *writer, const void *subject)
{
    const GrantRow *entry = subject;
    writer_gap(writer, GAP_TOP);
    KINDS[entry->kind].describe(writer, entry);
}

void grant_row_detail_draw(Canvas *canvas, Rect box, const GrantRow *entry, Scroll *scroll)
{
    const Pen *pen = canvas->pen;
    const Style role = grant_row_role(entry);
    const Pane pane = {
        .border = entry->kind <= ROW_SUGGESTION ? role : ROLE_BORDER,
        .title = line_of(pen, role | STYLE_BADGE | STYLE_BOLD, KINDS[entry->kind].badge),
        .corner = line_of(
            pen, ROLE_QUIET,
            entry->kind == ROW_GRANT ? str_format(pen->arena, "#%" PRId64, entry->grant->id) : ""),
        .describe = describe,
        .subject = entry,
    };
    pane_draw(canvas, box, &pane, scroll);
}
