#include "engine/admin/profile.h"

#include "engine/pipeline/context.h"
#include "engine/pipeline/execute.h"

const char *profile_request(Engine *engine, Arena *arena, const Backend *backend,
                            const Request *request, Error *error)
{
    Request named = *request;
    named.backend = backend->name;
    const Context *context = context_open(engine, arena, &named, error);
    Store *grants = NULL;
    if (!context || !engine_store_if_made(engine, arena, &grants, error)) {
        return NULL;
    }
    const Plan *plan = plan_make(arena, context, &(Probes){0}, grants, error);
    if (!plan) {
        return NULL;
    }
    if (plan->verdict.decision == DECISION_DENY) {
        error_set(error, "it would be denied: %s", plan->verdict.explanation);
        return NULL;
    }
    if (plan->capabilities.full_access) {
        error_set(error, "it would run without a sandbox, so it has no profile");
        return NULL;
    }
    const RunSpec spec = run_spec(arena, plan, NULL);
    return backend->profile(arena, &spec, error);
}
