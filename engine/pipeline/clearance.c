#include "engine/pipeline/clearance.h"

#include "engine/approval/grants.h"
#include "engine/base/path.h"
#include "engine/pipeline/clear/withholding.h"
#include "engine/pipeline/context.h"

#include <inttypes.h>

struct Clearance {
    const Plan *plan;
    Approval approval;
    const PreviewLayers *overlay;
};

static const Clearance *clearance_new(Arena *arena, Clearance fields)
{
    Clearance *clearance = ARENA_NEW(arena, Clearance);
    *clearance = fields;
    return clearance;
}

const Clearance *clearance_by_policy(Arena *arena, const Plan *plan)
{
    return plan_is_allowed(plan) ? clearance_new(arena, (Clearance){.plan = plan}) : NULL;
}

/* Neither directory will do: the owner saw one, and the agent means the other. */
static bool check_same_directory(const Plan *now, const Approval *approval, Error *error)
{
    const char *cwd = now->context->host->cwd;
    return str_equal(cwd, approval->cwd) ||
           error_set(error,
                     "request #%" PRId64 " was approved for %s but started in %s, so nothing ran; "
                     "to run it there, begin the command with cd",
                     approval->id, approval->cwd, cwd);
}

static bool check_grants_stand(Arena *arena, Store *store, const GrantIds *ids, Error *error)
{
    Grants grants = {0};
    if (ids->count && !grants_list(store, arena, &grants, error)) {
        return false;
    }
    for (size_t i = 0; i < ids->count; i++) {
        bool stands = false;
        for (size_t j = 0; j < grants.count; j++) {
            stands = stands || grants.items[j].id == ids->items[i];
        }
        if (!stands) {
            return error_set(error, "grant #%" PRId64 " has been revoked", ids->items[i]);
        }
    }
    return true;
}

/* What a rule used to supply was not in the question, so the answer does not cover it. */
static bool check_access_stands(const Plan *now, const Record *record, Error *error)
{
    const CapSet *diff = &now->verdict.diff;
    for (size_t i = 0; i < diff->count; i++) {
        const Capability *added = &diff->items[i];
        if (capset_has(&record->capabilities.access, added->kind, added->value) &&
            !capset_has(&record->diff, added->kind, added->value)) {
            return error_set(error, "%s %s is no longer allowed", CAP_KIND_NAMES[added->kind],
                             added->value);
        }
    }
    return true;
}

static bool check_policy_stands(const Plan *now, const Approval *approval, const Record *record,
                                Error *error)
{
    const Verdict *verdict = &now->verdict;
    const char *backend = now->backend ? now->backend->name : "none";
    if (verdict->decision > approval->decision || verdict->decision == DECISION_DENY) {
        return error_set(error, "policy now says %s (%s)", DECISION_NAMES[verdict->decision],
                         verdict->explanation);
    }
    if (!str_equal(backend, record->backend)) {
        return error_set(error, "the backend is now %s", backend);
    }
    return check_access_stands(now, record, error);
}

/* What runs is what was shown: a path that has since come to lead elsewhere is not that. */
static bool check_paths_unmoved(Arena *arena, const CapSet *access, Error *error)
{
    for (size_t i = 0; i < access->count; i++) {
        const char *path = access->items[i].value;
        const char *now = *path == '/' ? path_resolve_entry(arena, path) : path;
        if (!str_equal(now, path)) {
            return error_set(error, "%s now leads to %s, which was not approved", path, now);
        }
    }
    return true;
}

static bool check_withholding(Arena *arena, const Plan *now, const Record *record, Error *error)
{
    return !record->withheld.count ||
           withholding_check(arena, record, &record->withheld,
                             now->backend->guards(now->context->host), error) ||
           error_prefix(error, "the owner approved only part of the request");
}

static bool deny_changed_tool(Recorder *recorder, Error *error)
{
    Record *record = recorder->record;
    record->outcome = OUTCOME_DENIED;
    record->decision = DECISION_DENY;
    record->message =
        "tool_changed: the tool changed or lost its approval while the request waited";
    record->explanation = record->message;
    return claim_finish(recorder->claim, NULL, error);
}

bool revalidate(Arena *arena, const Plan *now, const Approval *approval, Recorder *recorder,
                const Clearance **clearance, Error *error)
{
    const Context *context = now->context;
    const Record *record = recorder->record;
    *clearance = NULL;
    if (!check_same_directory(now, approval, error)) {
        return false;
    }
    if (!check_grants_stand(arena, context->engine->store, &approval->grants, error) ||
        !check_policy_stands(now, approval, record, error)) {
        return error_prefix(
            error, "nothing ran, because of a change since request #%" PRId64 " was approved",
            approval->id);
    }
    bool tool_changed = false;
    if (!check_withholding(arena, now, record, error) ||
        (context->tool && !tool_check_again(context->engine, arena, now->places, context->tool,
                                            &tool_changed, error))) {
        return false;
    }
    if (tool_changed) {
        return deny_changed_tool(recorder, error);
    }
    if (!check_paths_unmoved(arena, &approval->capabilities.access, error)) {
        return false;
    }
    const Plan *approved = plan_with_capabilities(arena, now, &approval->capabilities);
    *clearance = clearance_new(arena, (Clearance){.plan = approved, .approval = *approval});
    return true;
}

static bool stays_in_preview(const Plan *plan, const Capability *capability)
{
    const Places *places = plan->places;
    if (capability->kind == CAP_ENV) {
        return strings_contain(&plan->context->engine->config.allowed_variables, capability->value);
    }
    return (capability->kind == CAP_READ || capability->kind == CAP_WRITE) &&
           path_within(places->workspace.root, capability->value) &&
           places_classify(places, capability->value, false) < PLACE_SENSITIVE;
}

static int64_t at_most(int64_t wanted, int64_t limit)
{
    return wanted > 0 && wanted < limit ? wanted : limit;
}

static Capabilities preview_capabilities(Arena *arena, const Plan *plan)
{
    const Workspace *workspace = &plan->places->workspace;
    const Capabilities *wanted = &plan->capabilities;
    Capabilities given = mode_capabilities(arena, MODE_WORKSPACE_WRITE, workspace);
    given.preset = "preview";
    given.preview = true;
    given.timeout_ms = at_most(wanted->timeout_ms, given.timeout_ms);
    given.memory_mb = at_most(wanted->memory_mb, given.memory_mb);
    given.access = (CapSet){0};
    for (size_t i = 0; i < wanted->access.count; i++) {
        const Capability *capability = &wanted->access.items[i];
        if (stays_in_preview(plan, capability)) {
            capset_add(arena, &given.access, capability->kind, capability->value);
        }
    }
    if (wanted->full_access && workspace->git_common &&
        path_within(workspace->root, workspace->git_common)) {
        capset_add(arena, &given.access, CAP_WRITE, workspace->git_common);
    }
    const bool writes = capset_has_kind(&given.access, CAP_WRITE);
    capset_add(arena, &given.access, writes ? CAP_WRITE : CAP_READ, workspace->root);
    return given;
}

/* No grant or rule allowed it, so none is counted as used. */
const Plan *plan_for_preview(Arena *arena, const Plan *wanted)
{
    Plan *plan = ARENA_NEW(arena, Plan);
    *plan = *wanted;
    plan->backend = wanted->selection.backend;
    plan->capabilities = preview_capabilities(arena, wanted);
    plan->verdict = (Verdict){.decision = DECISION_ALLOW,
                              .reasons = STRINGS(arena, "preview"),
                              .explanation = "a preview, on a copy of the workspace",
                              .answered_by = ANSWERED_BY_POLICY};
    return plan;
}

const Clearance *clearance_for_preview(Arena *arena, const Plan *wanted,
                                       const PreviewLayers *overlay)
{
    return clearance_new(arena,
                         (Clearance){.plan = plan_for_preview(arena, wanted), .overlay = overlay});
}

const Plan *clearance_plan(const Clearance *clearance)
{
    return clearance->plan;
}

const Approval *clearance_approval(const Clearance *clearance)
{
    return &clearance->approval;
}

const PreviewLayers *clearance_overlay(const Clearance *clearance)
{
    return clearance->overlay;
}
