/* Applying and undoing. Each is asked about, announced, and only then carried out. */
#include "tui/console/preview/preview.h"

#include "engine/preview/apply_undo.h"

#include <inttypes.h>

Strings preview_view_protected_names(Arena *arena, const PreviewView *shown)
{
    Strings names = {0};
    const Changes *changes = &shown->preview.set.changes;
    for (size_t i = 0; i < changes->count; i++) {
        if (changes->items[i].is_protected) {
            strings_push(arena, &names, changes->items[i].path);
        }
    }
    return names;
}

static void report_landed(Console *console, const char *verb, int64_t id,
                          const ApplyResult *applied)
{
    console_uncover(console);
    console_notify(console, ROLE_GOOD, "%s #%" PRId64 ": %zu path%s changed", verb, id,
                   applied->changed, applied->changed == 1 ? "" : "s");
}

/* Another console may have had the request previewed again since this one read it. */
static bool is_what_was_seen(const PreviewView *shown, Arena *arena, Error *error)
{
    StoredPreview now;
    if (!preview_store_load(arena, &shown->console->engine->host, shown->record.id, &now, error)) {
        return false;
    }
    return now.began_ns == shown->preview.began_ns ||
           error_set(error, "it has been previewed again; press Esc and v to see that");
}

static void apply(Console *console, int64_t id, int confirmed)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    /* preview_view_ask_to_apply() has had an escalation typed out before it comes to this. */
    const ApplyOptions options = {.id = id,
                                  .confirmed = confirmed,
                                  .escalation_confirmed = true,
                                  .answered_by = ANSWERED_BY_CONSOLE};
    ApplyResult applied = {0};
    Error error;
    if (is_what_was_seen(console->cover.state, scratch, &error) &&
        changes_apply(console->store, scratch, &options, &applied, &error)) {
        report_landed(console, "Applied", id, &applied);
    } else {
        error_prefix(&error, "Not applied");
        preview_view_report(console, id, &error);
    }
}

static void begin_apply(Console *console, void *state, int confirmed, const char *typed)
{
    (void)state;
    (void)typed;
    console_notify(console, ROLE_WARNING, "Applying #%" PRId64 ". Keys wait until it is done.",
                   console->subject);
    console->task = (Task){apply, console->subject, confirmed};
}

static void confirm_names(Console *console, void *state, int argument, const char *typed)
{
    (void)argument;
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    PreviewView *shown = state;
    if (preview_view_protected_names(scratch, shown).count == 0) {
        begin_apply(console, state, false, typed);
        return;
    }
    console_ask(console, (Prompt){PROMPT_WORD, ROLE_DANGER, true, begin_apply},
                "Type yes to change these protected names:");
    shown->naming = true;
    shown->names_scroll = (Scroll){0};
}

void preview_view_ask_to_apply(Console *console, void *state, int argument)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    const PreviewView *shown = state;
    if (shown->record.decision == DECISION_ESCALATE) {
        console_ask(console, (Prompt){PROMPT_WORD, ROLE_DANGER, argument, confirm_names},
                    "Type yes to apply #%" PRId64 ":", console->subject);
    } else {
        console_ask(console, (Prompt){PROMPT_KEY, ROLE_WARNING, argument, confirm_names},
                    "Apply #%" PRId64 " (%s)? y/n", console->subject,
                    change_text_totals(scratch, &shown->preview.set));
    }
}

static void undo(Console *console, int64_t id, int argument)
{
    (void)argument;
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    ApplyResult applied = {0};
    Error error;
    if (changes_undo(console->store, scratch, id, &applied, &error)) {
        report_landed(console, "Undid", id, &applied);
    } else {
        error_prefix(&error, "Not undone");
        preview_view_report(console, id, &error);
    }
}

static void begin_undo(Console *console, void *state, int argument, const char *typed)
{
    (void)state;
    (void)typed;
    console_notify(console, ROLE_WARNING, "Undoing #%" PRId64 ". Keys wait until it is done.",
                   console->subject);
    console->task = (Task){undo, console->subject, argument};
}

void preview_view_ask_to_undo(Console *console, void *state, int argument)
{
    (void)state;
    console_ask(console, (Prompt){PROMPT_KEY, ROLE_WARNING, argument, begin_undo},
                "Undo #%" PRId64 ", and put its files back as they were? y/n", console->subject);
}
