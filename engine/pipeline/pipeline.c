#include "engine/pipeline/pipeline.h"

#include "engine/pipeline/run.h"

/* Each turn decides for one backend, and goes round again when that one proves unavailable. */
static bool carry_out(Run *run, Error *error)
{
    Selection *selection = &run->judge->selection;
    while (run_decide(run, error)) {
        const Decision decision = run->plan.verdict.decision;
        if (decision == DECISION_DENY) {
            return run_store(run, OUTCOME_DENIED, error);
        }
        if (!run->plan.backend) {
            error_set(error, "%s, so nothing ran; see 'bailiff doctor'",
                      selection_failure(selection));
            return run_fail(run, error);
        }
        /* The owner is never asked about a backend that has not been tried. */
        if (decision != DECISION_ALLOW) {
            if (selection_confirm(selection)) {
                return run_ask(run, error);
            }
            continue;
        }
        if (run->defers) {
            run->cleared = true;
            return true;
        }
        const RunResult result = run_execute(run, error);
        if (result.end != RUN_UNAVAILABLE || run->plan.backend != selection->backend) {
            return run_finish(run, &result, error);
        }
        selection_reject(selection, error->message);
    }
    return false;
}

/* A grant only ever allows more, so what is allowed without any needs no store. */
bool run_clear(Run *run, Error *error)
{
    run->defers = true;
    run->judge->has_grants = false;
    run->cleared =
        run_decide(run, error) && run->plan.verdict.decision == DECISION_ALLOW && run->plan.backend;
    return run->cleared || (run_open_store(run, error) && carry_out(run, error));
}

static bool see_tool_through(Run *run, Error *error)
{
    return run_tool_prepare(run, error) &&
           (run->record->outcome == OUTCOME_DENIED || carry_out(run, error));
}

typedef struct {
    Engine *engine;
    Run run;
} Passage;

static bool judge_and_run(Arena *arena, void *context, Error *error)
{
    Passage *passage = context;
    Run *run = &passage->run;
    run->judge = judge_open(passage->engine, arena, run->request, error);
    return run->judge && (run->request->tool ? see_tool_through(run, error)
                                             : run_open_store(run, error) && carry_out(run, error));
}

bool pipeline_run(Engine *engine, Arena *arena, const Request *request, const Frontend *frontend,
                  Record *record, Error *error)
{
    Passage passage = {engine, run_new(arena, request, frontend, record)};
    /* Under a guard of its own, or running out of memory would leave the request looking alive. */
    const bool succeeded = arena_guard(arena, judge_and_run, &passage, error);
    claim_close(passage.run.claim);
    return succeeded;
}
