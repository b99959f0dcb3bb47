#include "engine/pipeline/execute/explanation.h"

#include "engine/base/path.h"
#include "engine/denials/denials.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/execute/unfinished_git.h"
#include "engine/sandbox/view/plan.h"

static bool has_failed(const RunResult *result)
{
    return result->end == RUN_TIMED_OUT || (result->end == RUN_EXITED && result->exit_code != 0);
}

static bool is_confined(const Confines *confines)
{
    return (confines->guards & GUARD_WRITES) && !confines->spec->capabilities->full_access;
}

static Denials collect(const Recorder *recorder, const Confines *confines, const Attempts *attempts)
{
    Denials denials = {0};
    denials_add_connections(recorder->arena, &recorder->record->connections, &denials);
    denials_add_attempts(recorder->arena, confines->spec->places, attempts, &denials);
    return denials;
}

/* The error is the same for a read and a write, and a test may have made the file in its last run.
 */
static bool may_replace_secret_file(const Confines *confines, const Attempt *attempt)
{
    const ViewEntry *entry = view_at(&confines->view, attempt->need.value);
    const Places *places = confines->spec->places;
    return attempt->need.kind == CAP_READ && entry && entry->cause == CAUSE_SECRET_FILE &&
           path_within(places->workspace.root, entry->path) &&
           capset_has(&confines->spec->capabilities->access, CAP_WRITE, places->workspace.root);
}

static void explain_secret_files(Arena *arena, const Confines *confines, const Attempts *attempts,
                                 Strings *notes)
{
    for (size_t i = 0; i < attempts->count; i++) {
        if (may_replace_secret_file(confines, &attempts->items[i])) {
            strings_push(arena, notes,
                         "a secret file that git does not track is closed, even if an earlier run "
                         "made it; replacing one takes --write in place of --read, and a test can "
                         "keep its own in /tmp");
            return;
        }
    }
}

static void explain_failure(const Recorder *recorder, Confines *confines, RunResult *result)
{
    Arena *arena = recorder->arena;
    if (!has_failed(result) || !is_confined(confines)) {
        return;
    }
    /* A remote command's messages name another machine's paths, which no flag can open. */
    const Attempts attempts =
        confines->spec->places->remote
            ? (Attempts){0}
            : attempts_from_output(arena, confines, &recorder->output, result->exit_code);
    const Denials denials = collect(recorder, confines, &attempts);
    if (!recorder->record->tool) {
        explain_secret_files(arena, confines, &attempts, &result->notes);
    }
    if (denials.listed.count) {
        strings_push(arena, &result->notes,
                     denials_summary(arena, &denials, recorder->record->tool != NULL));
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

static void explain_trace(const Recorder *recorder, const Frontend *frontend, Confines *confines,
                          Strings *notes)
{
    Arena *arena = recorder->arena;
    const RunSpec *spec = confines->spec;
    Error unplanned;
    if (!view_plan(arena, spec, &confines->view, &unplanned)) {
        strings_pushf(arena, notes, "cannot tell what was refused: %s", unplanned.message);
        return;
    }
    const Observation seen = {spec->places, attempts_from_trace(arena, confines, spec->trace),
                              spec->trace->forked, spec->trace->incomplete};
    const Denials denials = collect(recorder, confines, &seen.attempts);
    list_denials(arena, &denials, spec->trace, notes);
    if (frontend->on_observed) {
        frontend->on_observed(frontend->context, &seen);
    }
}

Trace *explanation_trace(Arena *arena, const Plan *plan)
{
    if (!plan->context->request->watch || !plan->backend->watches ||
        plan->capabilities.full_access) {
        return NULL;
    }
    Trace *trace = ARENA_NEW(arena, Trace);
    trace->arena = arena;
    return trace;
}

static const char *why_unwatched(Arena *arena, const Backend *backend, const RunSpec *spec)
{
    if (spec->trace) {
        return "it was not watched, since system calls cannot be intercepted here";
    }
    return backend->watches
               ? "it was not watched, since danger-full-access has no sandbox"
               : str_format(arena, "the %s backend cannot watch; linux and landlock can",
                            backend->name);
}

void explanation_add(const Plan *plan, const RunSpec *spec, const Frontend *frontend,
                     const Recorder *recorder, RunResult *result)
{
    Arena *arena = recorder->arena;
    Confines confines = {.spec = spec, .guards = plan->backend->guards(spec->places->host)};
    if (result->end == RUN_FAILED || result->end == RUN_UNAVAILABLE) {
        return;
    }
    const char *unfinished =
        is_confined(&confines)
            ? unfinished_git_note(arena, plan, text_string(&recorder->output), &result->notes)
            : NULL;
    const bool is_traced = spec->trace && !spec->trace->missed;
    if (is_traced) {
        explain_trace(recorder, frontend, &confines, &result->notes);
    } else if (plan->context->request->watch) {
        strings_push(arena, &result->notes, why_unwatched(arena, plan->backend, spec));
    }
    if (unfinished) {
        strings_push(arena, &result->notes, unfinished);
    } else if (!is_traced) {
        explain_failure(recorder, &confines, result);
    }
}
