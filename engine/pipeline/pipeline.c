/*   check    context -> plan
 *   run      context -> plan -> clear -> execute -> record
 *   issue    context -> plan -> clear -> ticket
 *   redeem   ticket -> context -> plan -> revalidate -> execute -> record
 *   preview  context -> plan -> restrict to an overlay -> execute -> record */
#include "engine/pipeline/pipeline.h"

#include "engine/pipeline/clear.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/execute.h"
#include "engine/pipeline/preview.h"
#include "engine/pipeline/ticket.h"
#include "engine/store/history.h"

struct Checker {
    const Context *context;
    Probes probes;
};

/* The arguments of one composition. */
typedef struct {
    Engine *engine;
    const Request *request;
    const Frontend *frontend;
    Recorder recorder;
    union {
        const char **issued;
        const Ticket *redeemed;
        StoredPreview *preview;
    };
} Call;

bool pipeline_locate(Engine *engine, Arena *arena, const Request *request, Location *location,
                     Error *error)
{
    const Context *context = context_open(engine, arena, request, error);
    if (context) {
        *location = (Location){context->session, &context->analyser};
    }
    return context != NULL;
}

Checker *pipeline_checker(Engine *engine, Arena *arena, const Request *request, Error *error)
{
    Checker *checker = ARENA_NEW(arena, Checker);
    checker->context = context_open(engine, arena, request, error);
    if (!checker->context) {
        return NULL;
    }
    probes_find_usable(arena, &checker->probes, &checker->context->backends);
    return checker;
}

const Plan *pipeline_check(const Checker *checker, Arena *arena, const CommandText *command,
                           Error *error)
{
    const Context *context = context_for_command(arena, checker->context, command);
    Store *grants = NULL;
    return engine_store_if_made(context->engine, arena, &grants, error)
               ? plan_make(arena, context, &checker->probes, grants, error)
               : NULL;
}

/* The owner is never asked about a backend that has not been tried. An allowed command tries its
 * own, by running. */
static const Plan *plan_to_clear(Arena *arena, const Context *context, Probes *probes, Error *error)
{
    Store *grants = engine_store(context->engine, error);
    const Plan *plan = grants ? plan_make(arena, context, probes, grants, error) : NULL;
    while (plan && plan_needs_owner(plan) && !probes_try(arena, probes, &plan->selection)) {
        plan = plan_make(arena, context, probes, grants, error);
    }
    return plan;
}

static bool finish(Call *call, const RunResult *result, Error *error)
{
    frontend_report_ctrl_c(call->frontend, result);
    return recorder_finish(&call->recorder, result, error);
}

static bool run(Arena *arena, void *arguments, Error *error)
{
    Call *call = arguments;
    const Context *context = context_open(call->engine, arena, call->request, error);
    /* It goes round again only when a backend proves unavailable before anything is recorded. */
    for (Probes probes = {0}; context;) {
        const Plan *plan = plan_to_clear(arena, context, &probes, error);
        Cleared cleared;
        if (!plan || !clear_plan(arena, plan, CLEAR_TO_RUN, call->frontend, &call->recorder,
                                 &cleared, error)) {
            return false;
        }
        if (!cleared.clearance) {
            frontend_replay(call->frontend, &cleared.applied);
            return true;
        }
        const RunResult result =
            execute(arena, cleared.clearance, call->frontend, &call->recorder, error);
        if (result.end != RUN_UNAVAILABLE || call->recorder.claim ||
            plan->backend != plan->selection.backend) {
            return finish(call, &result, error);
        }
        probes_note_failure(arena, &probes, plan->backend, error->message);
    }
    return false;
}

static bool issue(Arena *arena, void *arguments, Error *error)
{
    Call *call = arguments;
    const Context *context = context_open(call->engine, arena, call->request, error);
    Probes probes = {0};
    /* A grant only ever allows more, so what is allowed without any needs no store. */
    const Plan *plan = context ? plan_make(arena, context, &probes, NULL, error) : NULL;
    if (plan && !plan_is_allowed(plan)) {
        plan = plan_to_clear(arena, context, &probes, error);
    }
    Cleared cleared;
    if (!plan ||
        !clear_plan(arena, plan, CLEAR_TO_HOLD, call->frontend, &call->recorder, &cleared, error)) {
        return false;
    }
    if (!cleared.clearance && !cleared.applied.id) {
        return true;
    }
    *call->issued = ticket_issue(arena, context, cleared.clearance, &cleared.applied, error);
    return *call->issued || (call->recorder.claim && recorder_fail(&call->recorder, error));
}

static bool redeem(Arena *arena, void *arguments, Error *error)
{
    Call *call = arguments;
    Recorder *recorder = &call->recorder;
    const Approval *approval = &call->redeemed->approval;
    if (!recorder_resume(recorder, &call->request->subject.command, approval, error)) {
        return false;
    }
    const Context *context = context_open(call->engine, arena, call->request, error);
    if (!context) {
        return recorder_fail(recorder, error);
    }
    Probes probes = {0};
    probes_find_named(arena, &probes, &context->backends, recorder->record->backend);
    const Plan *plan = plan_make(arena, context, &probes, call->engine->store, error);
    const Clearance *clearance = NULL;
    if (!plan || !revalidate(arena, plan, approval, recorder, &clearance, error) ||
        !recorder_start(recorder, error)) {
        return recorder_fail(recorder, error);
    }
    const RunResult result = execute(arena, clearance, call->frontend, recorder, error);
    return finish(call, &result, error);
}

/* Nothing runs: the request ended when its preview was applied. */
static bool replay(Arena *arena, void *arguments, Error *error)
{
    Call *call = arguments;
    const Replay *applied = &call->redeemed->applied;
    Store *store = engine_store(call->engine, error);
    if (!store || !history_get(store, arena, applied->id, call->recorder.record, error)) {
        return error_prefix(error, "the command's changes were applied from a preview");
    }
    frontend_replay(call->frontend, applied);
    return true;
}

static bool preview(Arena *arena, void *arguments, Error *error)
{
    Call *call = arguments;
    Recorder *recorder = &call->recorder;
    const Checker *checker = pipeline_checker(call->engine, arena, call->request, error);
    Store *grants = checker ? engine_store(call->engine, error) : NULL;
    const Plan *plan =
        grants ? plan_make(arena, checker->context, &checker->probes, grants, error) : NULL;
    if (!plan) {
        return false;
    }
    if (plan->verdict.decision == DECISION_DENY) {
        recorder_describe(recorder, plan);
        return recorder_store(recorder, OUTCOME_DENIED, error);
    }
    recorder_describe(recorder, plan_for_preview(arena, plan));
    if (!preview_possible(arena, plan, error)) {
        return recorder_fail(recorder, error);
    }
    if (!recorder_start(recorder, error)) {
        return false;
    }
    const RunResult result =
        preview_perform(arena, plan, call->frontend, recorder, call->preview, error);
    return finish(call, &result, error);
}

/* Under a guard of its own, or running out of memory would leave the request looking alive. */
static bool perform(Arena *arena, bool (*composition)(Arena *, void *, Error *), Call call,
                    Record *record, Error *error)
{
    call.recorder = recorder_new(call.engine, arena, record);
    const bool succeeded = arena_guard(arena, composition, &call, error);
    claim_close(call.recorder.claim);
    return succeeded;
}

bool pipeline_run(Engine *engine, Arena *arena, const Request *request, const Frontend *frontend,
                  Record *record, Error *error)
{
    const Call call = {.engine = engine, .request = request, .frontend = frontend};
    return perform(arena, run, call, record, error);
}

bool pipeline_preview(Engine *engine, Arena *arena, const Request *request,
                      const Frontend *frontend, Record *record, StoredPreview *stored, Error *error)
{
    *stored = (StoredPreview){0};
    const Call call = {
        .engine = engine, .request = request, .frontend = frontend, .preview = stored};
    return perform(arena, preview, call, record, error);
}

bool pipeline_issue_ticket(Engine *engine, Arena *arena, const Request *request,
                           const Frontend *frontend, Record *record, const char **ticket,
                           Error *error)
{
    *ticket = NULL;
    if (request->subject.kind != SUBJECT_COMMAND || request->origin != ORIGIN_AGENT) {
        return error_set(error, "only an agent's command can have a ticket");
    }
    const Call call = {
        .engine = engine, .request = request, .frontend = frontend, .issued = ticket};
    return perform(arena, issue, call, record, error);
}

/* A command that policy allowed left nothing but its ticket, and is judged and recorded now. */
bool pipeline_redeem_ticket(Engine *engine, Arena *arena, const char *ticket,
                            const CommandText *command, const Frontend *frontend, Record *record,
                            Error *error)
{
    *record = UNDESCRIBED_RECORD;
    Ticket held;
    Engine *issuers = ticket_redeem(engine, arena, ticket, command, &held, error);
    if (!issuers) {
        return false;
    }
    const Call call = {
        .engine = issuers, .request = &held.request, .frontend = frontend, .redeemed = &held};
    const bool succeeded = perform(
        arena, held.applied.id ? replay : (held.approval.id ? redeem : run), call, record, error);
    engine_close(issuers);
    return succeeded;
}
