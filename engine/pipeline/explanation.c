/* Running the command on its backend, and then saying what the sandbox refused it. */
#include "engine/denials/denials.h"
#include "engine/pipeline/run.h"

static bool has_failed(const RunResult *result)
{
    return result->end == RUN_TIMED_OUT || (result->end == RUN_EXITED && result->exit_code != 0);
}

static Confines confines_of(const Run *run, const RunSpec *spec)
{
    return (Confines){.spec = spec, .guards = run->plan.backend->guards(spec->places->host)};
}

static bool is_confined(const Confines *confines)
{
    return (confines->guards & GUARD_WRITES) && !confines->spec->capabilities->full_access;
}

static Denials collect(const Run *run, const Confines *confines, const Attempts *attempts)
{
    Denials denials = {0};
    denials_add_connections(run->arena, &run->record->connections, &denials);
    denials_add_attempts(run->arena, confines->spec->places, attempts, &denials);
    return denials;
}

static void explain_failure(const Run *run, const RunSpec *spec, RunResult *result)
{
    Confines confines = confines_of(run, spec);
    if (!is_confined(&confines)) {
        return;
    }
    /* A remote command's messages name another machine's paths, which no flag can open. */
    const Attempts attempts =
        spec->places->remote
            ? (Attempts){0}
            : attempts_from_output(run->arena, &confines, &run->output, result->exit_code);
    const Denials denials = collect(run, &confines, &attempts);
    if (denials.listed.count) {
        strings_push(run->arena, &result->notes,
                     denials_summary(run->arena, &denials, run->tool != NULL));
    }
}

static void list_denials(Arena *arena, const Denials *denials, const Trace *trace, Strings *notes)
{
    for (size_t i = 0; i < denials->listed.count; i++) {
        strings_push(arena, notes, denial_line(arena, &denials->listed.items[i]));
    }
    if (denials->more) {
        strings_push(arena, notes, "the sandbox refused more than is listed");
    } else if (trace->incomplete) {
        strings_push(arena, notes, "not every path could be traced, so the list may lack some");
    } else if (!denials->listed.count) {
        strings_push(arena, notes, "the sandbox refused nothing");
    }
}

static RunResult execute_watched(Run *run, const RunSpec *usual, const RunHooks *hooks,
                                 Error *error)
{
    Arena *arena = run->arena;
    Trace trace = {.arena = arena};
    RunSpec spec = *usual;
    spec.trace = &trace;
    Confines confines = confines_of(run, &spec);
    RunResult result = run->plan.backend->execute(arena, &spec, hooks, error);
    if (result.end == RUN_FAILED || result.end == RUN_UNAVAILABLE) {
        return result;
    }
    if (trace.missed) {
        strings_push(arena, &result.notes,
                     "it was not watched, since system calls cannot be intercepted here");
        if (has_failed(&result)) {
            explain_failure(run, &spec, &result);
        }
        return result;
    }
    Error unplanned;
    if (!view_plan(arena, &spec, &confines.view, &unplanned)) {
        strings_push(arena, &result.notes,
                     str_format(arena, "cannot tell what was refused: %s", unplanned.message));
        return result;
    }
    const Observation seen = {spec.places, attempts_from_trace(arena, &confines, &trace),
                              trace.forked, trace.incomplete};
    const Denials denials = collect(run, &confines, &seen.attempts);
    list_denials(arena, &denials, &trace, &result.notes);
    if (run->frontend->on_observed) {
        run->frontend->on_observed(run->frontend->context, &seen);
    }
    return result;
}

RunResult run_explained(Run *run, const RunSpec *spec, const RunHooks *hooks, Error *error)
{
    const Backend *backend = run->plan.backend;
    if (run->request->watch && backend->watches && !spec->capabilities->full_access) {
        return execute_watched(run, spec, hooks, error);
    }
    RunResult result = backend->execute(run->arena, spec, hooks, error);
    if (run->request->watch) {
        strings_push(run->arena, &result.notes,
                     backend->watches
                         ? "it was not watched, since danger-full-access has no sandbox"
                         : str_format(run->arena,
                                      "the %s backend cannot watch; linux and landlock can",
                                      backend->name));
    }
    if (has_failed(&result)) {
        explain_failure(run, spec, &result);
    }
    return result;
}
