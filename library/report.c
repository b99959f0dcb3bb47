#include "library/report.h"

typedef struct {
    BailiffReport report; /* first, so that the two have one address */
    Arena *arena;
} OwnedReport;

static const char *copy_text(Arena *arena, const char *text_or_null)
{
    return text_or_null ? str_copy(arena, text_or_null) : NULL;
}

static const char *const *copy_list(Arena *arena, const Strings *list)
{
    const char **copy = arena_array(arena, list->count + 1, sizeof *copy);
    for (size_t i = 0; i < list->count; i++) {
        copy[i] = str_copy(arena, list->items[i]);
    }
    return copy;
}

static const char *const *describe_access(Arena *arena, const CapSet *access)
{
    const char **lines = arena_array(arena, access->count + 1, sizeof *lines);
    for (size_t i = 0; i < access->count; i++) {
        const Capability *capability = &access->items[i];
        lines[i] = str_format(arena, "%s %s", CAP_KIND_NAMES[capability->kind], capability->value);
    }
    return lines;
}

BailiffReport *report_new(Arena *arena, const Record *record)
{
    OwnedReport *owned = ARENA_NEW(arena, OwnedReport);
    owned->arena = arena;
    owned->report = (BailiffReport){
        .id = record->id,
        .command = copy_text(arena, record->command),
        .cwd = copy_text(arena, record->cwd),
        .session = copy_text(arena, record->session),
        .purpose = copy_text(arena, record->purpose),
        .risk = RISK_NAMES[record->risk],
        .decision = DECISION_NAMES[record->decision],
        .reasons = copy_list(arena, &record->reasons),
        .explanation = copy_text(arena, record->explanation),
        .diff = describe_access(arena, &record->diff),
        .backend = copy_text(arena, record->backend),
        .gaps = copy_list(arena, &record->gaps),
        .outcome = record->id ? OUTCOME_NAMES[record->outcome] : NULL,
        .message = copy_text(arena, record->message),
        .notes = copy_list(arena, &record->notes),
        .exit_code = record->exit_code,
        .duration_ms = record->duration_ms,
    };
    return &owned->report;
}

void bailiff_report_free(BailiffReport *report)
{
    if (report) {
        arena_free(((OwnedReport *)report)->arena);
    }
}
