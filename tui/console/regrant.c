#include "tui/console/regrant.h"

#include "engine/approval/queue.h"

#include <inttypes.h>

static const char *how_long(int scope)
{
    return scope == SCOPE_SESSION ? "for its session" : "permanently";
}

static void send_grant(Console *console, void *state, int scope, const char *typed)
{
    (void)state;
    const int64_t id = imaxabs(console->subject);
    const Answer answer = {.approved = true,
                           .scope = (Scope)scope,
                           .confirmed = str_equal(typed, "yes"),
                           .by = ANSWERED_BY_CONSOLE};
    Error error;
    if (queue_grant_afterwards(console->store, id, &answer, &error)) {
        console_notify(console, ROLE_GOOD, "Granted #%" PRId64 " %s. It runs when it is next sent.",
                       id, how_long(scope));
    } else {
        console_notify(console, ROLE_DANGER, "Not granted: %s", error.message);
    }
    console->outdated = true;
}

void regrant(Console *console, void *state, int scope)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    Record record;
    Error error;
    if (!history_get(console->store, scratch, imaxabs(console->subject), &record, &error)) {
        console_notify(console, ROLE_DANGER, "Not granted: %s", error.message);
    } else if (record.decision == DECISION_ESCALATE) {
        console_ask(console, (Prompt){PROMPT_WORD, ROLE_DANGER, scope, send_grant},
                    "Type yes to grant #%" PRId64 " %s:", record.id, how_long(scope));
    } else if (scope == SCOPE_PERMANENT) {
        console_ask(console, (Prompt){PROMPT_KEY, ROLE_WARNING, scope, send_grant},
                    "Grant #%" PRId64 " permanently, until you revoke it? y/n", record.id);
    } else {
        send_grant(console, state, scope, "");
    }
}

const char *regrant_obstacle(const Record *record)
{
    return record ? queue_why_not_grantable(record) : "Nothing is on screen to grant.";
}
