#include "engine/pipeline/clear/question.h"

#include "engine/approval/narrowing.h"
#include "engine/base/clock.h"

QuestionState question_ask(Question *question, int64_t wait_ms, Error *error)
{
    question->deadline_ms = clock_steady_ms() + wait_ms;
    question->recorder->record->deadline_ms = clock_wall_ms() + wait_ms;
    if (!recorder_store(question->recorder, wait_ms ? OUTCOME_PENDING : OUTCOME_EXPIRED, error)) {
        return QUESTION_FAILED;
    }
    return wait_ms ? QUESTION_WAITS : QUESTION_ENDED;
}

const Plan *question_granted(const Question *question)
{
    const Recorder *recorder = question->recorder;
    Error unreadable; /* then the request waits on, and the owner can still answer it */
    const Plan *plan =
        plan_again(recorder->arena, question->plan, recorder->engine->store, &unreadable);
    return plan && plan_is_allowed(plan) && plan->backend == question->plan->backend ? plan : NULL;
}

/* The start stores the gaps, which must be those of what the owner has left. */
static void narrow_gaps(const Question *question)
{
    Arena *arena = question->recorder->arena;
    Record *record = question->recorder->record;
    if (record->withheld.count) {
        const Capabilities left = narrowed_capabilities(arena, record, &record->withheld);
        record->gaps = plan_gaps(arena, plan_with_capabilities(arena, question->plan, &left));
    }
}

static QuestionState start(const Question *question, const GrantIds *settled_by, Error *error)
{
    Recorder *recorder = question->recorder;
    narrow_gaps(question);
    if ((question->purpose == CLEAR_TO_HOLD ? claim_hold : claim_start)(recorder->claim, settled_by,
                                                                        error)) {
        return QUESTION_APPROVED;
    }
    if (claim_is_reserved(recorder->claim)) {
        return QUESTION_WAITS; /* applying its preview came first */
    }
    return recorder->record->outcome == OUTCOME_DENIED ? QUESTION_ENDED : QUESTION_FAILED;
}

static QuestionState start_if_granted(Question *question, Error *error)
{
    const Plan *granted = question_granted(question);
    if (!granted) {
        return QUESTION_WAITS;
    }
    Record *record = question->recorder->record;
    const Record asked = *record;
    record->capabilities = granted->capabilities;
    record->answered_by = ANSWERED_BY_GRANT;
    const QuestionState state = start(question, &granted->verdict.used, error);
    if (state == QUESTION_WAITS) {
        *record = asked;
    } else {
        question->plan = granted;
    }
    return state;
}

QuestionState question_advance(Question *question, WaitResult news, Error *error)
{
    switch (news) {
    case WAIT_APPROVED:
        return start(question, NULL, error);
    case WAIT_GRANTS_CHANGED:
        return start_if_granted(question, error);
    case WAIT_APPLIED:
        return QUESTION_APPLIED;
    case WAIT_DENIED:
    case WAIT_EXPIRED:
        return QUESTION_ENDED;
    case WAIT_FAILED:
        return QUESTION_FAILED;
    default:
        return QUESTION_WAITS;
    }
}
