/* Marking several waiting requests, and answering them together. */
#include "tui/console/pending/keys.h"

#include "engine/approval/queue.h"

static bool can_be_marked(const PendingRow *row)
{
    return row->seen && row->record.decision != DECISION_ESCALATE;
}

size_t pending_marked(const Pending *pending)
{
    size_t count = 0;
    for (size_t i = 0; i < pending->queued; i++) {
        count += pending->rows.items[i].marked;
    }
    return count;
}

void pending_unmark(Pending *pending)
{
    for (size_t i = 0; i < pending->queued; i++) {
        pending->rows.items[i].marked = false;
    }
}

const char *pending_mark_obstacle(const void *state, int argument)
{
    const Pending *pending = state;
    return pending->checklist.id ? "A narrowed request is answered on its own."
                                 : pending_live_obstacle(state, argument);
}

void pending_mark(Console *console, void *state, int argument)
{
    (void)argument;
    PendingRow *row = pending_drawn_row(state, console);
    if (row && can_be_marked(row)) {
        row->marked = !row->marked;
    } else if (row) {
        console_notify(console, ROLE_WARNING, "An escalation is answered on its own.");
    }
}

void pending_mark_all(Console *console, void *state, int argument)
{
    (void)argument;
    Pending *pending = state;
    for (size_t i = 0; i < pending->queued; i++) {
        pending->rows.items[i].marked = can_be_marked(&pending->rows.items[i]);
    }
    const size_t marked = pending_marked(pending);
    if (marked < pending->queued) {
        console_notify(console, ROLE_WARNING,
                       "Marked %zu of %zu: never escalations, or those that you have not opened.",
                       marked, pending->queued);
    }
}

const char *pending_marked_obstacle(const Pending *pending, Scope scope)
{
    for (size_t i = 0; scope >= SCOPE_SESSION && i < pending->queued; i++) {
        if (pending->rows.items[i].marked && pending->rows.items[i].record.offers.count == 0) {
            return "Only once is possible: a marked request has nothing safe to remember.";
        }
    }
    return NULL;
}

/* The grant from one answer may settle the next request before its own turn comes. */
static bool is_settled(Console *console, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    Record record;
    Error unread; /* the answer's own failure is the one to report */
    return history_get(console->store, scratch, id, &record, &unread) &&
           record.answered_by == ANSWERED_BY_GRANT;
}

static void send_answers(Console *console, void *state, int scope, const char *typed)
{
    Pending *pending = state;
    const Answer answer = {.approved = scope != SCOPE_NONE,
                           .scope = (Scope)scope,
                           .by = ANSWERED_BY_CONSOLE,
                           .message = scope == SCOPE_NONE && *typed ? typed : NULL};
    const size_t marked = pending_marked(pending);
    size_t answered = 0;
    Error failure = {0};
    for (size_t i = 0; i < pending->queued; i++) {
        const PendingRow *row = &pending->rows.items[i];
        Error error;
        if (!row->marked) {
            continue;
        }
        if (queue_answer(console->store, row->record.id, &answer, &error) ||
            (answer.approved && is_settled(console, row->record.id))) {
            answered++;
        } else {
            failure = error;
        }
    }
    const char *verb = answer.approved ? "Allowed" : "Denied";
    if (answered < marked) {
        console_notify(console, ROLE_DANGER, "%s %zu of %zu: %s", verb, answered, marked,
                       failure.message);
    } else {
        console_notify(console, answer.approved ? ROLE_GOOD : ROLE_WARNING, "%s %zu request%s",
                       verb, answered, answered == 1 ? "" : "s");
    }
    pending_unmark(pending);
    console->outdated = true;
}

void pending_answer_marked(Console *console, const Pending *pending, Scope scope)
{
    static const char *const ENDINGS[] = {
        [SCOPE_NONE] = ". Message (optional):",
        [SCOPE_ONCE] = " once? y/n",
        [SCOPE_SESSION] = " for the session? y/n",
        [SCOPE_PERMANENT] = " permanently, until revoked? y/n",
    };
    const size_t marked = pending_marked(pending);
    const bool denying = scope == SCOPE_NONE;
    const Prompt prompt = {denying ? PROMPT_TEXT : PROMPT_KEY, ROLE_WARNING, (int)scope,
                           send_answers};
    console_ask(console, prompt, "%s %zu marked request%s%s", denying ? "Deny" : "Allow", marked,
                marked == 1 ? "" : "s", ENDINGS[scope]);
}
