#include "engine/pipeline/execute/host_question.h"

#include "engine/approval/grants.h"
#include "engine/approval/presence.h"
#include "engine/base/clock.h"
#include "engine/pipeline/clear/question.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/refusal.h"

/* The wait ends one such share before the caller gives up, which leaves the command time to finish
 * or to say why it failed. */
enum { MOST_QUESTIONS = 16, SHARES_OF_CALLERS_TIME = 5 };

struct Destination {
    const HostRequest *connection;
    Admission admission;
    Record record; /* these three are set only if the owner was asked */
    Recorder recorder;
    Question question;
};

/* Not above zero when nobody could answer in time. */
static int64_t time_to_answer(const Context *context)
{
    const WaitPolicy *wait = &context->request->wait;
    if (!wait->given && !presence_detect(context->engine->store)) {
        return 0;
    }
    if (!wait->caller_limit_ms) {
        return wait->ms;
    }
    const int64_t margin_ms = wait->caller_limit_ms / SHARES_OF_CALLERS_TIME;
    const int64_t elapsed_ms = clock_steady_ms() - context->began_ms;
    const int64_t left_ms = wait->caller_limit_ms - margin_ms - elapsed_ms;
    return left_ms < wait->ms ? left_ms : wait->ms;
}

static Admission refuse_for_failure(HostQuestions *questions, Error *error)
{
    error_prefix(error, "a connection was refused, because Bailiff failed");
    recorder_note(questions->recorder, error->message);
    return ADMIT_REFUSED;
}

/* The plan's arena must now last as long as the run. */
static Destination *remember(HostQuestions *questions, const Plan *plan, Admission admission)
{
    Arena *arena = questions->recorder->arena;
    Destination *destination = ARENA_NEW(arena, Destination);
    *destination = (Destination){.connection = plan->connection, .admission = admission};
    VECTOR_PUSH(arena, &questions->destinations, destination);
    return destination;
}

static Admission ask(HostQuestions *questions, const Plan *plan, int64_t wait_ms)
{
    const Recorder *run = questions->recorder;
    Destination *destination = remember(questions, plan, ADMIT_REFUSED);
    destination->recorder = recorder_new(run->engine, run->arena, &destination->record);
    destination->question = (Question){.plan = plan, .recorder = &destination->recorder};
    recorder_describe(&destination->recorder, plan);
    questions->asked++;
    Error error;
    if (question_ask(&destination->question, wait_ms, &error) != QUESTION_WAITS) {
        return refuse_for_failure(questions, &error);
    }
    destination->admission = ADMIT_WAITING;
    (void)frontend_announce_wait(questions->frontend, &destination->record);
    return ADMIT_WAITING;
}

/* A refusal that is not the owner's is not remembered: a console may open, or a grant be made. */
static Admission admit_new(HostQuestions *questions, Arena *arena, const char *host, int port)
{
    const Record *run = questions->recorder->record;
    Store *store = questions->recorder->engine->store;
    const HostRequest connection = {questions->run, run->id, &run->withheld, host, port};
    Error error;
    const Plan *plan = plan_for_host(arena, &connection, store, &error);
    if (!plan) {
        return refuse_for_failure(questions, &error);
    }
    if (plan_is_allowed(plan)) {
        return grants_use(store, &plan->verdict.used, &error)
                   ? remember(questions, plan, ADMIT_ALLOWED)->admission
                   : refuse_for_failure(questions, &error);
    }
    const int64_t wait_ms = plan_needs_owner(plan) ? time_to_answer(plan->context) : 0;
    if (wait_ms <= 0) {
        return ADMIT_REFUSED;
    }
    if (questions->asked == MOST_QUESTIONS) {
        recorder_note(questions->recorder,
                      str_format(arena, "a run may ask about %d hosts, so the rest were refused",
                                 MOST_QUESTIONS));
        return ADMIT_REFUSED;
    }
    return ask(questions, plan, wait_ms);
}

Admission host_questions_admit(HostQuestions *questions, const char *host, int port)
{
    const size_t known_count = questions->destinations.count;
    for (size_t i = 0; i < known_count; i++) {
        const Destination *known = questions->destinations.items[i];
        if (known->connection->port == port && str_equal(known->connection->host, host)) {
            return known->admission;
        }
    }
    const Plan *run = questions->run;
    Arena *arena = arena_child(questions->recorder->arena);
    const Capability need = {CAP_NET, connection_destination(arena, host, port)};
    Admission admission = ADMIT_ALLOWED;
    if (!places_cover(run->places, &run->capabilities.access, &need)) {
        const bool may_ask = questions->recorder->claim && !run->capabilities.preview;
        admission = may_ask ? admit_new(questions, arena, host, port) : ADMIT_REFUSED;
    }
    if (questions->destinations.count == known_count) {
        arena_free(arena); /* a command can be refused any number of times */
    }
    return admission;
}

static void close_question(Destination *destination, Outcome outcome)
{
    Error unrecorded; /* then it is reaped as interrupted */
    destination->record.outcome = outcome;
    destination->admission = outcome == OUTCOME_SUCCESS ? ADMIT_ALLOWED : ADMIT_REFUSED;
    (void)!claim_finish(destination->recorder.claim, NULL, &unrecorded);
    claim_close(destination->recorder.claim);
}

static void look_for_answer(HostQuestions *questions, Destination *destination)
{
    Question *question = &destination->question;
    Record *record = &destination->record;
    Arena *arena = questions->recorder->arena;
    Error error;
    const WaitResult news = claim_check(destination->recorder.claim, question->deadline_ms, &error);
    const QuestionState state = question_advance(question, news, &error);
    if (state == QUESTION_APPROVED) {
        close_question(destination, OUTCOME_SUCCESS);
    } else if (state == QUESTION_ENDED) {
        recorder_note(questions->recorder, record_explain(arena, record, NULL));
        close_question(destination, record->outcome);
    } else if (state == QUESTION_FAILED) {
        record->message = str_copy(arena, error.message);
        close_question(destination, OUTCOME_ERROR);
        refuse_for_failure(questions, &error);
    }
}

void host_questions_poll(HostQuestions *questions, bool woken, PollRequest *request)
{
    for (size_t i = 0; i < questions->destinations.count; i++) {
        Destination *destination = questions->destinations.items[i];
        if (destination->admission != ADMIT_WAITING) {
            continue;
        }
        const int64_t left_ms = destination->question.deadline_ms - clock_steady_ms();
        if (woken || left_ms <= 0) {
            look_for_answer(questions, destination);
        }
        if (destination->admission == ADMIT_WAITING) {
            request->asking = true;
            poll_request_wake_by(request, left_ms > 0 ? left_ms : 0);
        } else {
            request->answered = true;
        }
    }
}

/* As expired, so that the owner finds them among the missed, and can grant them for next time. */
void host_questions_withdraw(HostQuestions *questions)
{
    for (size_t i = 0; i < questions->destinations.count; i++) {
        Destination *destination = questions->destinations.items[i];
        if (destination->admission == ADMIT_WAITING) {
            destination->record.message = "its run ended first";
            close_question(destination, OUTCOME_EXPIRED);
        }
    }
}
