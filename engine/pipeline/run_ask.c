#include "engine/pipeline/run.h"

#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "engine/pipeline/withholding.h"

/* What runs is what was shown: a path that has since come to lead elsewhere is not that. */
static bool check_paths_unmoved(const Run *run, Error *error)
{
    const CapSet *access = &run->record->capabilities.access;
    for (size_t i = 0; i < access->count; i++) {
        const char *path = access->items[i].value;
        const char *now = *path == '/' ? path_resolve_entry(run->arena, path) : path;
        if (!str_equal(now, path)) {
            return error_set(error, "%s now leads to %s, which was not approved", path, now);
        }
    }
    return true;
}

/* Before the record is stored as running, so that its gaps are those of what is left. */
static bool prepare_narrowed(Run *run, Error *error)
{
    Record *record = run->record;
    const unsigned guards = run->plan.backend->guards(&run->judge->engine->host);
    if (!withholding_check(run->arena, record, &record->withheld, guards, error)) {
        return error_prefix(error, "the owner approved only part of the request");
    }
    run->plan.capabilities = narrowed_capabilities(run->arena, record, &record->withheld);
    record->gaps = judge_gaps(run->judge, run->arena, &run->plan);
    return true;
}

static void note_withheld(Run *run)
{
    Record *record = run->record;
    for (size_t i = 0; i < record->withheld.count; i++) {
        const Capability *capability = &record->withheld.items[i];
        strings_push(run->arena, &record->notes,
                     str_format(run->arena, "the owner withheld %s %s, so it ran without that",
                                CAP_KIND_NAMES[capability->kind], capability->value));
    }
}

bool run_started(Run *run, Error *error)
{
    if (!check_paths_unmoved(run, error)) {
        return run_fail(run, error);
    }
    note_withheld(run);
    const RunResult result = run_execute(run, error);
    return run_finish(run, &result, error);
}

static bool run_approved(Run *run, const GrantIds *settled_by, Error *error)
{
    if (run->record->withheld.count > 0 && !prepare_narrowed(run, error)) {
        run_leave_queue(run);
        return run_fail(run, error);
    }
    const bool started = (run->defers ? claim_hold : claim_start)(run->claim, settled_by, error);
    if (claim_is_reserved(run->claim)) {
        return false;
    }
    run_leave_queue(run);
    if (!started) {
        return run->record->outcome == OUTCOME_DENIED || run_fail(run, error);
    }
    /* A narrowed answer can land between a grant's settling the request and its start. */
    if (settled_by && run->record->withheld.count > 0 && !prepare_narrowed(run, error)) {
        return run_fail(run, error);
    }
    if (run->tool && !run_tool_recheck(run, error)) {
        return false;
    }
    if (run->record->outcome == OUTCOME_DENIED) {
        return true;
    }
    run->cleared = run->defers;
    return run->cleared || run_started(run, error);
}

bool run_is_granted(Run *run, Plan *plan)
{
    Error unreadable; /* then the request waits on, and the owner can still answer it */
    *plan = run->plan;
    return judge_again(run->judge, run->arena, plan, &unreadable) &&
           plan->verdict.decision == DECISION_ALLOW && plan->backend == run->plan.backend;
}

/* True when a new grant has settled the request, and `succeeded` says how that went. */
static bool run_if_granted(Run *run, bool *succeeded, Error *error)
{
    const Plan asked_plan = run->plan;
    const Record asked = *run->record;
    Plan plan;
    if (!run_is_granted(run, &plan)) {
        return false;
    }
    run->plan = plan;
    run->record->capabilities = plan.capabilities;
    run->record->answered_by = ANSWERED_BY_GRANT;
    *succeeded = run_approved(run, &run->plan.verdict.used, error);
    if (!claim_is_reserved(run->claim)) {
        return true;
    }
    run->plan = asked_plan; /* applying its preview came first */
    *run->record = asked;
    return false;
}

static void answer_in_place(Run *run)
{
    const Frontend *frontend = run->frontend;
    Answer answer = {.by = ANSWERED_BY_TTY};
    Error error;
    if (frontend->on_input(frontend->context, run->record, &answer) &&
        !queue_answer(run->store, run->record->id, &answer, &error) && frontend->on_warning) {
        frontend->on_warning(frontend->context, error.message);
    }
}

static bool end_without_running(Run *run, WaitResult woken, Error *error)
{
    const bool succeeded = woken == WAIT_APPLIED ? run_applied(run, error)
                                                 : woken != WAIT_FAILED || run_fail(run, error);
    run_leave_queue(run);
    return succeeded;
}

bool run_ask(Run *run, Error *error)
{
    const Frontend *frontend = run->frontend;
    const int64_t wait_ms = run->request->is_ticket ? 0 : run->request->wait_ms;
    int64_t deadline_ms = clock_steady_ms() + wait_ms;
    run->record->deadline_ms = clock_wall_ms() + wait_ms;
    if (!run_store(run, wait_ms ? OUTCOME_PENDING : OUTCOME_EXPIRED, error) || !wait_ms) {
        return run->claim != NULL;
    }
    int input = frontend->on_waiting ? frontend->on_waiting(frontend->context, run->record) : -1;
    for (;;) {
        WaitResult woken = claim_wait(run->claim, deadline_ms, input, error);
        if (woken == WAIT_PAUSED) {
            woken = run_pause(run, &deadline_ms, input, error);
        }
        bool succeeded = false;
        if (woken == WAIT_GRANTS_CHANGED && run_if_granted(run, &succeeded, error)) {
            return succeeded;
        }
        if (woken == WAIT_INPUT) {
            answer_in_place(run);
            input = -1;
        } else if (woken == WAIT_APPROVED) {
            return run_approved(run, NULL, error);
        } else if (woken != WAIT_GRANTS_CHANGED && woken != WAIT_NO_NEWS) {
            return end_without_running(run, woken, error);
        }
    }
}
