#include "engine/pipeline/profile.h"

#include "engine/pipeline/run.h"

const char *profile_request(Engine *engine, Arena *arena, const Backend *backend,
                            const Request *request, Error *error)
{
    static const Frontend NO_STREAMS = {.input = -1, .output = -1, .errors = -1};
    Request named = *request;
    named.backend = backend->name;
    Record record;
    Run run = run_new(arena, &named, &NO_STREAMS, &record);
    run.judge = judge_open(engine, arena, &named, error);
    if (!run.judge || !judge_command(run.judge, arena, &named.command, &run.plan, error)) {
        return NULL;
    }
    if (run.plan.verdict.decision == DECISION_DENY) {
        error_set(error, "it would be denied: %s", run.plan.verdict.explanation);
        return NULL;
    }
    if (run.plan.capabilities.full_access) {
        error_set(error, "it would run without a sandbox, so it has no profile");
        return NULL;
    }
    const RunSpec spec = run_spec(&run, &run.plan.capabilities);
    return backend->profile(arena, &spec, error);
}
