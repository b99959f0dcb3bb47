#include "engine/pipeline/clear.h"

#include "engine/pipeline/clear/waiting_preview.h"
#include "engine/pipeline/context.h"

static void answer_in_place(const Frontend *frontend, const Recorder *recorder)
{
    Answer answer = {.by = ANSWERED_BY_TTY};
    Error error;
    if (frontend->on_input(frontend->context, recorder->record, &answer) &&
        !queue_answer(recorder->engine->store, recorder->record->id, &answer, &error)) {
        frontend_warn(frontend, error.message);
    }
}

static QuestionState await_answer(Question *question, const Frontend *frontend, Replay *previewed,
                                  Error *error)
{
    const Recorder *recorder = question->recorder;
    int input = frontend_announce_wait(frontend, recorder->record);
    QuestionState state = QUESTION_WAITS;
    while (state == QUESTION_WAITS) {
        WaitResult news = claim_wait(recorder->claim, question->deadline_ms, input, error);
        if (news == WAIT_PAUSED) {
            news = waiting_preview_serve(question, frontend, input, previewed, error);
        }
        if (news == WAIT_INPUT) {
            answer_in_place(frontend, recorder);
            input = -1;
        }
        state = question_advance(question, news, error);
    }
    return state;
}

static void add_grants(Arena *arena, GrantIds *ids, const GrantIds *more)
{
    for (size_t i = 0; i < more->count; i++) {
        VECTOR_PUSH(arena, ids, more->items[i]);
    }
}

/* It is decided once more, so that revoking the grant that the answer made voids the approval. */
static bool accept_approval(Arena *arena, const Question *question, const Clearance **clearance,
                            Error *error)
{
    Recorder *recorder = question->recorder;
    const Record *record = recorder->record;
    const Plan *now = plan_again(arena, question->plan, recorder->engine->store, error);
    if (!now) {
        return false;
    }
    Approval approval = {.id = record->id,
                         .cwd = record->cwd,
                         .capabilities = record->capabilities,
                         .decision = now->verdict.decision};
    add_grants(arena, &approval.grants, &question->plan->verdict.used);
    add_grants(arena, &approval.grants, &now->verdict.used);
    return revalidate(arena, now, &approval, recorder, clearance, error);
}

static bool ask(Arena *arena, Question *question, const Frontend *frontend, Cleared *cleared,
                Error *error)
{
    Recorder *recorder = question->recorder;
    const WaitPolicy *wait = &question->plan->context->request->wait;
    QuestionState state = question_ask(question, wait->only_during_run ? 0 : wait->ms, error);
    if (state != QUESTION_WAITS) {
        return state == QUESTION_ENDED;
    }
    Replay previewed = {0};
    state = await_answer(question, frontend, &previewed, error);
    waiting_preview_withdraw(recorder, &previewed, state == QUESTION_APPLIED);
    switch (state) {
    case QUESTION_APPROVED:
        return accept_approval(arena, question, &cleared->clearance, error) ||
               recorder_fail(recorder, error);
    case QUESTION_APPLIED:
        cleared->applied = previewed;
        return waiting_preview_record(recorder, &previewed, error);
    default:
        return state == QUESTION_ENDED || recorder_fail(recorder, error);
    }
}

bool clear_plan(Arena *arena, const Plan *plan, ClearTo purpose, const Frontend *frontend,
                Recorder *recorder, Cleared *cleared, Error *error)
{
    *cleared = (Cleared){.clearance = clearance_by_policy(arena, plan)};
    recorder_describe(recorder, plan);
    if (cleared->clearance) {
        return true;
    }
    if (plan->verdict.decision == DECISION_DENY) {
        return recorder_store(recorder, OUTCOME_DENIED, error);
    }
    if (!plan->backend) {
        error_set(error, "%s, so nothing ran; see 'bailiff doctor'",
                  selection_failure(arena, &plan->selection));
        return recorder_fail(recorder, error);
    }
    Question question = {.plan = plan, .recorder = recorder, .purpose = purpose};
    return ask(arena, &question, frontend, cleared, error);
}
