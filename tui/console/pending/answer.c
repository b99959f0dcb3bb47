/* Answering the request on screen. Each action is about the request that was drawn, whatever has
 * been loaded or selected since. */
#include "tui/console/pending/keys.h"

#include "engine/approval/missed.h"
#include "engine/approval/queue.h"
#include "tui/console/pending/trusting.h"
#include "tui/console/regrant.h"

#include <inttypes.h>

static bool answers_marked(const Pending *pending)
{
    return !pending->checklist.id && pending_marked(pending) > 0;
}

static void send_answer(Console *console, const Answer *answer)
{
    static const char *const DONE[] = {[SCOPE_NONE] = "Denied",
                                       [SCOPE_ONCE] = "Allowed once:",
                                       [SCOPE_SESSION] = "Allowed for the session:",
                                       [SCOPE_PERMANENT] = "Allowed permanently:"};
    const bool narrowed = answer->narrowing.withheld.count || answer->narrowing.tightened.count;
    Error error;
    if (queue_answer(console->store, console->subject, answer, &error)) {
        console_notify(console, answer->approved ? ROLE_GOOD : ROLE_WARNING, "%s #%" PRId64 "%s",
                       DONE[answer->scope], console->subject, narrowed ? ", narrowed" : "");
        console_uncover(console);
    } else {
        console_notify(console, ROLE_DANGER, "Not answered: %s", error.message);
    }
    console->outdated = true;
}

static Answer approval(int scope, const char *typed)
{
    return (Answer){.approved = true,
                    .scope = (Scope)scope,
                    .confirmed = str_equal(typed, "yes"),
                    .by = ANSWERED_BY_CONSOLE};
}

static void send_whole_approval(Console *console, void *state, int scope, const char *typed)
{
    (void)state;
    const Answer answer = approval(scope, typed);
    send_answer(console, &answer);
}

static void send_approval(Console *console, void *state, int scope, const char *typed)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    Pending *pending = state;
    const PendingRow *row = pending_drawn_row(pending, console);
    Answer answer = approval(scope, typed);
    if (row) {
        answer.narrowing = checklist_narrowing(&pending->checklist, scratch, &row->record);
    }
    send_answer(console, &answer);
}

/* Calls `send`, after a question if the answer needs one. */
static void confirm_approval(Console *console, bool escalated, int scope,
                             void (*send)(Console *, void *, int, const char *))
{
    static const char *const HOW_LONG[] = {[SCOPE_ONCE] = "once",
                                           [SCOPE_SESSION] = "for the session",
                                           [SCOPE_PERMANENT] = "permanently"};
    if (escalated) {
        console_ask(console, (Prompt){PROMPT_WORD, ROLE_DANGER, scope, send},
                    "Type yes to allow #%" PRId64 " %s:", console->subject, HOW_LONG[scope]);
    } else if (scope == SCOPE_PERMANENT) {
        console_ask(console, (Prompt){PROMPT_KEY, ROLE_WARNING, scope, send},
                    "Allow #%" PRId64 " permanently, until you revoke it? y/n", console->subject);
    } else {
        send(console, console_state(console), scope, "");
    }
}

void pending_approve_whole(Console *console, const Record *record, Scope scope)
{
    confirm_approval(console, record->decision == DECISION_ESCALATE, (int)scope,
                     send_whole_approval);
}

void pending_approve(Console *console, void *state, int scope)
{
    if (console->subject < 0) {
        regrant(console, state, scope);
        return;
    }
    if (answers_marked(state)) {
        pending_answer_marked(console, state, (Scope)scope);
        return;
    }
    const PendingRow *row = pending_drawn_row(state, console);
    confirm_approval(console, row && row->record.decision == DECISION_ESCALATE, scope,
                     send_approval);
}

const char *pending_scope_obstacle(const Record *record, Scope scope)
{
    return scope != SCOPE_ONCE && record->offers.count == 0
               ? "Only once is possible: nothing in this request is safe to remember."
               : NULL;
}

const char *pending_approve_obstacle(const void *state, int scope)
{
    const Pending *pending = state;
    const Record *record = pending_selected_record(pending);
    if (pending_shows_missed(pending) && scope != SCOPE_ONCE) {
        return regrant_obstacle(record);
    }
    if (!record || !record_is_open(record)) {
        return pending_live_obstacle(state, scope);
    }
    if (*pending->checklist.problem.message) {
        return pending->checklist.problem.message;
    }
    if (answers_marked(pending)) {
        return pending_marked_obstacle(pending, (Scope)scope);
    }
    return pending_scope_obstacle(record, (Scope)scope);
}

static void send_denial(Console *console, void *state, int argument, const char *message)
{
    (void)state;
    (void)argument;
    send_answer(console,
                &(Answer){.by = ANSWERED_BY_CONSOLE, .message = *message ? message : NULL});
}

void pending_deny(Console *console, void *state, int argument)
{
    if (answers_marked(state)) {
        pending_answer_marked(console, state, SCOPE_NONE);
    } else {
        pending_deny_shown(console, state, argument);
    }
}

void pending_deny_shown(Console *console, void *state, int argument)
{
    (void)state;
    console_ask(console, (Prompt){PROMPT_TEXT, ROLE_WARNING, argument, send_denial},
                "Deny #%" PRId64 ". Message (optional):", console->subject);
}

void pending_dismiss(Console *console, void *state, int argument)
{
    (void)state;
    (void)argument;
    const int64_t id = imaxabs(console->subject);
    Error error;
    if (missed_dismiss(console->store, id, &error)) {
        console_notify(console, ROLE_PLAIN, "Dismissed #%" PRId64, id);
    } else {
        console_notify(console, ROLE_DANGER, "Not dismissed: %s", error.message);
    }
    console->outdated = true;
}

const char *pending_dismiss_obstacle(const void *state, int argument)
{
    (void)argument;
    return pending_shows_missed(state) ? NULL : "Only a missed request can be dismissed.";
}

void pending_trust(Console *console, void *state, int argument)
{
    (void)argument;
    const PendingRow *row = pending_drawn_row(state, console);
    if (console_is_arming(console)) {
        console_disarm(console);
        console_notify(console, ROLE_WARNING, "Ignored: this request has only just appeared.");
    } else if (row) {
        trusting_ask(console, &row->record);
    }
}

const char *pending_trust_obstacle(const void *state, int argument)
{
    if (((const Pending *)state)->checklist.id) {
        return "Trust would let it run whole. Leave the checklist first, with Esc.";
    }
    return pending_shows_missed(state) ? NULL : pending_live_obstacle(state, argument);
}

void pending_narrow(Console *console, void *state, int argument)
{
    (void)argument;
    Pending *pending = state;
    const Record *record = pending_selected_record(pending);
    if (record && record->id == console->subject) {
        checklist_open(&pending->checklist, console->arena, record);
    }
}

const char *pending_narrow_obstacle(const void *state, int argument)
{
    const Record *record = pending_selected_record(state);
    if (((const Pending *)state)->checklist.id) {
        return "Space unticks; then o, s or p answers.";
    }
    if (record && record->diff.count + record->offers.count == 0) {
        return "It asks for nothing that could be left out.";
    }
    return pending_live_obstacle(state, argument);
}

void pending_tick(Console *console, void *state, int argument)
{
    (void)argument;
    Pending *pending = state;
    checklist_toggle(&pending->checklist, console, pending_selected_record(pending));
}

const char *pending_tick_obstacle(const void *state, int argument)
{
    (void)argument;
    return ((const Pending *)state)->checklist.id ? NULL : "";
}
