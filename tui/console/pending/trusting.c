#include "tui/console/pending/trusting.h"

#include "engine/approval/grants.h"
#include "engine/base/path.h"
#include "engine/policy/policy.h"
#include "engine/store/history.h"
#include "tui/console/pane.h"

#include <inttypes.h>

static bool check_trustable(Console *console, Arena *arena, const Record *record, Error *error)
{
    const char *home = path_resolve(arena, console->engine->host.home);
    if (record->altered) {
        return error_set(error, "its record was altered; run `bailiff audit verify`");
    }
    return (!path_within(record->workspace, home) && !path_within(record->grant_owner, home)) ||
           error_set(error, "this workspace holds your whole home directory");
}

static bool store_trust(Console *console, Arena *arena, Record *record, Error *error)
{
    if (!history_get(console->store, arena, imaxabs(console->subject), record, error) ||
        !check_trustable(console, arena, record, error)) {
        return false;
    }
    Grant grant = {.scope = SCOPE_PERMANENT,
                   .workspace = record->grant_owner,
                   .terms = policy_trust_terms(arena, store_salt(console->store))};
    return grants_add(console->store, &grant, ANSWERED_BY_CONSOLE, error);
}

static void send_trust(Console *console, void *state, int argument, const char *typed)
{
    (void)state;
    (void)argument;
    (void)typed;
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    Record record;
    Error error;
    if (store_trust(console, scratch, &record, &error)) {
        console_notify(
            console, ROLE_GOOD, "Trusted %s",
            path_abbreviate_home(scratch, console->engine->host.home, record.grant_owner));
    } else {
        console_notify(console, ROLE_DANGER, "Not trusted: %s", error.message);
    }
    console->outdated = true;
}

void trusting_ask(Console *console, const Record *record)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    Error error;
    if (check_trustable(console, scratch, record, &error)) {
        console_ask(console, (Prompt){PROMPT_KEY, ROLE_WARNING, 0, send_trust},
                    "Trust this workspace, until you revoke it? y/n");
    } else {
        console_notify(console, ROLE_WARNING, "Not trusted: %s.", error.message);
    }
}

bool trusting_is_asked(const Console *console, const Record *record)
{
    return console->prompt_arena && console->prompt.accept == send_trust &&
           imaxabs(console->prompt_subject) == record->id;
}

static void describe(Writer *writer, const void *subject)
{
    const Record *record = subject;
    writer_gap(writer, 2);
    writer_field(writer, "Workspace", ROLE_ACCENT | STYLE_BOLD,
                 path_abbreviate_home(writer->pen->arena, writer->pen->home, record->grant_owner));
    writer_gap(writer, 0);
    writer_field(writer, "Will run", ROLE_WARNING | STYLE_BOLD,
                 "Any command that stays inside it, unasked, in every session. Those can change "
                 "and delete its files, and run its scripts.");
    writer_gap(writer, 1);
    writer_field(writer, "Will ask", ROLE_PLAIN,
                 "The network, other paths, secrets, protected names, dangerous commands, and "
                 "whatever your rules ask about. The sandbox stays on.");
}

void trusting_draw(Canvas *canvas, Rect box, const Record *record)
{
    const Pane pane = {ROLE_WARNING, line_of(canvas->pen, STYLE_BOLD, "Trust"),
                       line_new(canvas->pen), describe, record};
    pane_draw(canvas, box, &pane, &(Scroll){0});
}
