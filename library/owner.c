/* The owner's side: what waits, and answering it. It does not depend on the current directory. */
#include "engine/approval/queue.h"
#include "library/call.h"
#include "library/report.h"

typedef struct {
    int64_t id;
    const char *scope; /* of an approval */
    Answer answer;
} Answering;

static bool list_pending(Call *call, const void *destination, Error *error)
{
    if (!destination) {
        return error_set(error, "there is nowhere to put the list");
    }
    Records pending = {0};
    Store *store = NULL;
    if (!call_open_engine(call, "/", error) ||
        !engine_store_if_made(call->engine, call->arena, &store, error) ||
        (store && !queue_pending(store, call->arena, &pending, error))) {
        return false;
    }
    for (size_t i = pending.count; i > 0; i--) {
        BailiffReport *report = report_new(call->reports, &pending.items[i - 1]);
        report->next = call->report;
        call->report = report;
    }
    return true;
}

bool bailiff_pending(Bailiff *bailiff, BailiffReport **first)
{
    return call_make(bailiff, list_pending, first, first);
}

static bool send_answer(Call *call, const void *arguments, Error *error)
{
    const Answering *answering = arguments;
    Answer answer = answering->answer;
    answer.by = ANSWERED_BY_CLI;
    if (answer.approved) {
        const int scope = str_index(SCOPE_NAMES, answering->scope);
        if (scope <= SCOPE_NONE) {
            return error_set(error, "scope: expected once, session or permanent, found '%s'",
                             answering->scope);
        }
        answer.scope = (Scope)scope;
    }
    Store *store = call_open_engine(call, "/", error) ? engine_store(call->engine, error) : NULL;
    return store && queue_answer(store, answering->id, &answer, error);
}

bool bailiff_approve(Bailiff *bailiff, int64_t id, const char *scope, bool confirmed)
{
    const Answering approval = {id, scope ? scope : "", {.approved = true, .confirmed = confirmed}};
    return call_make(bailiff, send_answer, &approval, NULL);
}

bool bailiff_deny(Bailiff *bailiff, int64_t id, const char *message)
{
    const Answering denial = {.id = id, .answer.message = message};
    return call_make(bailiff, send_answer, &denial, NULL);
}
