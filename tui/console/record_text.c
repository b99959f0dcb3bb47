#include "tui/console/record_text.h"

#include "engine/base/clock.h"
#include "engine/changes/backups.h"
#include "engine/changes/preview_store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SIXTY = 60, URGENT_SECONDS = 15, LONGEST_BLANK_RUN = 16, GUTTER_WIDTH = 2 };

static const struct {
    const char *label;
    Style role;
} RISKS[] = {
    [RISK_SAFE] = {"SAFE", ROLE_GOOD},
    [RISK_CAUTION] = {"CAUTION", ROLE_WARNING},
    [RISK_UNKNOWN] = {"UNKNOWN", ROLE_STRANGE},
    [RISK_DANGEROUS] = {"DANGEROUS", ROLE_DANGER},
};

Style risk_role(RiskLevel level)
{
    return RISKS[level].role;
}

const char *risk_label(RiskLevel level)
{
    return RISKS[level].label;
}

/* An escalated or dangerous trial run keeps its level's look. */
static bool is_plain_trial(const Record *record)
{
    return record->tool && record->decision == DECISION_ASK && record->risk != RISK_DANGEROUS &&
           strings_contain(&record->reasons, "first_execution");
}

Style request_role(const Record *record)
{
    return is_plain_trial(record) ? ROLE_ACCENT : risk_role(record->risk);
}

const char *request_label(const Record *record)
{
    return is_plain_trial(record) ? "TRIAL" : risk_label(record->risk);
}

Line countdown_line(const Pen *pen, const Record *record)
{
    /* Whole seconds of the clock, so that every countdown turns over on the same tick. */
    int64_t seconds = record->deadline_ms / MS_PER_SECOND - pen->wall_ms / MS_PER_SECOND;
    seconds = seconds < 0 ? 0 : seconds;
    const int64_t minutes = seconds / SIXTY;
    const Style style = seconds <= URGENT_SECONDS ? ROLE_DANGER | STYLE_BOLD : ROLE_PLAIN;
    Line line = line_new(pen);
    if (minutes >= SIXTY) {
        line_addf(&line, style, "%" PRId64 " h", minutes / SIXTY);
    } else {
        line_addf(&line, style, "%" PRId64 ":%02" PRId64, minutes, seconds % SIXTY);
    }
    return line;
}

Line outcome_line(const Pen *pen, const Record *record)
{
    static const struct {
        const char *symbols;
        Style role;
    } OUTCOMES[] = {
        [OUTCOME_PENDING] = {"● wait", ROLE_WARNING},
        [OUTCOME_RUNNING] = {"● run", ROLE_ACCENT},
        [OUTCOME_SUCCESS] = {"✓ 0", ROLE_GOOD},
        [OUTCOME_TIMEOUT] = {"✗ time", ROLE_WARNING},
        [OUTCOME_ERROR] = {"✗ error", ROLE_DANGER},
        [OUTCOME_DENIED] = {"✗ deny", ROLE_DANGER},
        [OUTCOME_EXPIRED] = {"✗ missed", ROLE_QUIET},
        [OUTCOME_INTERRUPTED] = {"✗ gone", ROLE_QUIET},
    };
    Line line = line_new(pen);
    if (record->outcome == OUTCOME_SUCCESS && record->during) {
        line_add_symbols(&line, ROLE_GOOD, "✓ net");
    } else if (record->outcome == OUTCOME_SUCCESS && record->exit_code != 0) {
        line_addf(&line, ROLE_WARNING, "! %d", record->exit_code);
    } else if (record->outcome == OUTCOME_DENIED && record->decision == DECISION_DENY) {
        line_add_symbols(&line, ROLE_DANGER, "✗ block");
    } else if (record->held_until_ms) {
        line_add_symbols(&line, ROLE_QUIET, "● ready");
    } else if (record->unused) {
        line_add_symbols(&line, ROLE_QUIET, "✗ unused");
    } else {
        line_add_symbols(&line, OUTCOMES[record->outcome].role, OUTCOMES[record->outcome].symbols);
    }
    return line;
}

const char *record_changes_text(Arena *arena, const Host *host, const Record *record)
{
    if (record->landing == LANDING_UNDONE) {
        return "undone";
    }
    if (record->landing == LANDING_APPLIED) {
        return "previewed, then applied";
    }
    if (backup_exists(arena, host, record->id)) {
        return "what it removed was kept";
    }
    return preview_store_exists(arena, host, record->id) ? "previewed, not applied" : NULL;
}

static int outermost_first(const void *left, const void *right)
{
    const Span *one = &((const RecordPart *)left)->span;
    const Span *other = &((const RecordPart *)right)->span;
    if (one->start != other->start) {
        return one->start < other->start ? -1 : 1;
    }
    return (one->end < other->end) - (one->end > other->end);
}

/* A style for each byte. A part inside another, as in $(...), has its own. */
static uint8_t *colour_parts(Arena *arena, const Record *record, size_t length)
{
    uint8_t *styles = arena_alloc(arena, length + 1);
    RecordPart *parts = arena_array(arena, record->parts.count + 1, sizeof(RecordPart));
    for (size_t i = 0; i < record->parts.count; i++) {
        parts[i] = record->parts.items[i];
    }
    qsort(parts, record->parts.count, sizeof(RecordPart), outermost_first);
    for (size_t i = 0; i < record->parts.count; i++) {
        Style style = risk_role(parts[i].level) | STYLE_BOLD;
        for (size_t at = parts[i].span.start; at < parts[i].span.end && at < length; at++) {
            style = record->command[at] == ' ' ? risk_role(parts[i].level) : style;
            styles[at] = (uint8_t)style;
        }
    }
    return styles;
}

/* Adds up to and including the next newline, and returns where it stopped. Padding is drawn as
 * dots, so that a screen of it does not look like the end of the command. */
static size_t add_source_line(Line *line, const char *command, size_t length, const uint8_t *styles,
                              size_t at)
{
    bool ended = false;
    while (at < length && !ended) {
        const size_t blanks = strspn(command + at, " ");
        ended = command[at] == '\n';
        if (blanks > LONGEST_BLANK_RUN) {
            for (size_t i = 0; i < blanks; i++) {
                line_add_symbols(line, ROLE_QUIET, "∙");
            }
            at += blanks;
        } else {
            at += line_add_character(line, ended ? ROLE_QUIET : styles[at], command + at,
                                     length - at);
        }
    }
    return at;
}

Lines command_lines(const Pen *pen, const Record *record, int width)
{
    const size_t length = strlen(record->command);
    const uint8_t *styles = colour_parts(pen->arena, record, length);
    Lines lines = {0};
    size_t at = 0;
    do {
        Line source = line_new(pen);
        at = add_source_line(&source, record->command, length, styles, at);
        const Lines rows = line_wrap(&source, width - GUTTER_WIDTH);
        for (size_t i = 0; i < rows.count; i++) {
            Line row = line_new(pen);
            line_add_symbols(&row, ROLE_QUIET, lines.count == 0 ? "$ " : "┃ ");
            line_append(&row, &rows.items[i]);
            VECTOR_PUSH(pen->arena, &lines, row);
        }
    } while (at < length);
    return lines;
}
