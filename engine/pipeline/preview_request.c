/* A request for a preview alone. It is a record of its own, and nobody is asked. */
#include "engine/pipeline/preview.h"

typedef struct {
    Run run;
    StoredPreview *preview;
} PreviewRequest;

/* The record says what ran. No grant or rule allowed that, so none is counted as used. */
static void describe_as_preview(Run *run)
{
    Record *record = run->record;
    Plan given = run->plan;
    given.backend = run->judge->selection.backend;
    given.capabilities = preview_capabilities(run);
    record->capabilities = given.capabilities;
    record->backend = given.backend ? given.backend->name : NULL;
    record->gaps = judge_gaps(run->judge, run->arena, &given);
    record->decision = DECISION_ALLOW;
    record->answered_by = ANSWERED_BY_POLICY;
    record->reasons = STRINGS(run->arena, "preview");
    record->explanation = "a preview, on a copy of the workspace";
    record->diff = (CapSet){0};
    record->offers = (GrantOffers){0};
    run->plan.verdict.used = (GrantIds){0};
    run->plan.verdict.rules_used = (Strings){0};
}

static bool judge_and_preview(Arena *arena, void *context, Error *error)
{
    PreviewRequest *request = context;
    Run *run = &request->run;
    (void)arena; /* the run has it */
    selection_confirm(&run->judge->selection);
    if (!run_open_store(run, error) || !run_decide(run, error)) {
        return false;
    }
    if (run->plan.verdict.decision == DECISION_DENY) {
        return run_store(run, OUTCOME_DENIED, error);
    }
    describe_as_preview(run);
    if (!preview_possible(run, error)) {
        return run_fail(run, error);
    }
    if (!run_store(run, OUTCOME_RUNNING, error)) {
        return false;
    }
    const RunHooks usual = run_hooks(run);
    const PreviewWatch watch = {usual.context, usual.before_poll, usual.output, usual.connected,
                                true};
    RunResult result;
    if (preview_perform(run, &watch, request->preview, &result, error)) {
        result.notes = request->preview->notes;
    }
    return run_finish(run, &result, error);
}

bool pipeline_preview(Engine *engine, Arena *arena, const Request *request,
                      const Frontend *frontend, Record *record, StoredPreview *preview,
                      Error *error)
{
    *preview = (StoredPreview){0};
    PreviewRequest work = {run_new(arena, request, frontend, record), preview};
    work.run.judge = judge_open(engine, arena, request, error);
    const bool succeeded = work.run.judge && arena_guard(arena, judge_and_preview, &work, error);
    claim_close(work.run.claim);
    return succeeded;
}
