#include "engine/pipeline/judge.h"

#include "engine/approval/grants.h"
#include "engine/approval/session_paths.h"
#include "engine/base/clock.h"
#include "engine/base/quantity.h"
#include "engine/pipeline/agent_tmp.h"
#include "engine/pipeline/conditions.h"
#include "engine/pipeline/workspace_pin.h"
#include "engine/risk/agent.h"
#include "engine/risk/implied_needs/container_needs.h"
#include "engine/session/requester.h"
#include "engine/session/session_ports.h"

#include <string.h>

/* What each step may allocate for one line. Nearly all of the work allocates, so this bounds its
 * time too: linear in the line's length, even where counts multiply, as directories by paths do. */
enum { ANALYSIS_QUOTA = 128 * BYTES_PER_MB, QUOTA_PER_BYTE = 768, KEYS_QUOTA = 48 * BYTES_PER_MB };

static bool is_builtin(const Judge *judge)
{
    return judge->request->action && judge->request->action->perform;
}

/* An agent's command that starts in one of its linked worktrees works there. What the pinned
 * workspace denies stays denied. */
static Places *follow_into_worktree(const Judge *judge, Arena *arena)
{
    const Request *request = judge->request;
    Places *pinned = judge->places;
    const Host *host = pinned->host;
    const bool has_command = request->command.line || request->command.argv.count;
    Workspace worktree;
    if (!has_command || request->action || request->tool ||
        !workspace_find_agent_worktree(arena, host, &pinned->workspace, host->cwd, &worktree)) {
        return pinned;
    }
    Places *places =
        places_new(arena, host, &worktree, &judge->engine->config, &judge->workspace_config);
    strings_extend(arena, &places->denied, &pinned->denied);
    return places;
}

static bool writes_fit_mode(const Judge *judge, Error *error)
{
    const Mode *mode = judge->request->mode;
    for (size_t i = 0; mode && *mode == MODE_READ_ONLY && i < judge->requested.count; i++) {
        const Capability *need = &judge->requested.items[i];
        if (need->kind == CAP_WRITE &&
            places_classify(judge->places, need->value, true) == PLACE_WORKSPACE) {
            return error_set(error,
                             "cannot write %s: the mode read-only keeps the whole workspace "
                             "unwritten; use workspace-write",
                             need->value);
        }
    }
    return true;
}

Judge *judge_open(Engine *engine, Arena *arena, const Request *request, Error *error)
{
    const Host *host = &engine->host;
    Judge *judge = ARENA_NEW(arena, Judge);
    Workspace workspace;
    judge->session = requester_session(arena, host, request->session);
    const bool found =
        request->pins_workspace
            ? workspace_pin(engine, arena, judge->session, request->workspace, &workspace, error)
            : workspace_find(arena, host, request->workspace, &workspace, error);
    if (!found || !config_load_workspace(arena, workspace.root, &judge->workspace_config, error) ||
        !request_resolve(arena, host, &workspace, request, &judge->requested, error) ||
        !selection_start(engine, arena, request->backend, &judge->selection, error)) {
        return NULL;
    }
    if (!engine->host.workspace || !str_equal(engine->host.workspace, workspace.root)) {
        engine->host.workspace = str_copy(engine->arena, workspace.root);
    }
    judge->beyond_usual = selection_is_beyond_usual(&judge->selection);
    judge->engine = engine;
    judge->request = request;
    judge->has_grants = engine->store || store_exists(arena, host);
    if (is_builtin(judge)) {
        /* No program starts in the requester's directory, so that need not be readable. */
        Host *moved = ARENA_NEW(arena, Host);
        *moved = *host;
        moved->cwd = workspace.root;
        host = moved;
    }
    judge->places = places_new(arena, host, &workspace, &engine->config, &judge->workspace_config);
    if (request->pins_workspace) {
        judge->places = follow_into_worktree(judge, arena);
        judge->places->shared_tmp = agent_tmp_collect(judge, arena);
    }
    judge->analyser =
        (Analyser){catalogue_open(arena, host, error), judge->places, &engine->config,
                   workspace_cache_directory(arena, host, judge->places->workspace.owner)};
    return judge->analyser.catalogue && writes_fit_mode(judge, error) ? judge : NULL;
}

/* Without a sandbox, `fallback` decides. Under `deny` the plan has no backend, and is judged as if
 * for a whole one, so that `check` still tells what policy says of the command. */
static unsigned choose_backend(const Judge *judge, Arena *arena, Plan *plan)
{
    static const unsigned ALL_GUARDS = ~0U;
    const Fallback fallback = judge->engine->config.fallback;
    plan->backend = is_builtin(judge) ? &BUILTIN_BACKEND : judge->selection.backend;
    if (plan->backend) {
        return plan->backend->guards(&judge->engine->host);
    }
    plan->backend = fallback == FALLBACK_DENY ? NULL : selection_unconfined(&judge->selection);
    if (!plan->backend) {
        return ALL_GUARDS;
    }
    plan->warning =
        str_format(arena, "running unconfined: %s", selection_failure(&judge->selection));
    /* Naming a backend that cannot work here is not a way to shed the one that can. */
    const bool unasked = fallback == FALLBACK_WARN_AND_EXECUTE &&
                         judge->selection.wanted == judge->selection.configured;
    return unasked ? ALL_GUARDS & ~(unsigned)GUARD_PRIVATE_TMP : 0;
}

static Enforcement enforcement_of(const Judge *judge, const Plan *plan, unsigned guards)
{
    const Backend *backend = plan->backend;
    return (Enforcement){
        .name = backend ? backend->name : "none",
        .confines_writes = guards & GUARD_WRITES,
        .confines_network = guards & GUARD_NETWORK,
        .lists_hosts = guards & GUARD_LISTED_HOSTS,
        .guards_protected_names =
            (guards & GUARD_PROTECTED_NAMES) || backend == judge->selection.configured ||
            (backend == judge->selection.ruled && !plan->placement.has_unsafe_others),
    };
}

typedef struct {
    const Question *question;
    Strings keys;
} KeysWork;

static void list_keys(Arena *arena, void *context)
{
    KeysWork *work = context;
    work->keys = policy_grant_keys(arena, work->question->analysis, work->question->salt);
}

static bool load_grants(Judge *judge, Arena *arena, Question *question, Error *error)
{
    if (!judge->has_grants || judge->tool) {
        return true;
    }
    Store *store = engine_store(judge->engine, error);
    if (!store) {
        return false;
    }
    question->salt = store_salt(store);
    KeysWork work = {.question = question};
    if (!arena_ration(arena, KEYS_QUOTA, list_keys, &work)) {
        question->salt = NULL; /* a line this large neither uses grants nor earns them */
        return true;
    }
    return grants_find(store, arena, judge->places->workspace.owner, judge->session, &work.keys,
                       &question->grants, error);
}

static void raise_limit(int64_t *limit, const char *value, int64_t unit)
{
    int64_t number = 0;
    if (str_to_number(value, &number) && number <= INT64_MAX / unit && number * unit > *limit) {
        *limit = number * unit;
    }
}

static Capabilities resolve_capabilities(const Judge *judge, Arena *arena, const Verdict *verdict)
{
    if (judge->tool) {
        return judge->tool->capabilities;
    }
    const Request *request = judge->request;
    const Strings *variables = &judge->engine->config.allowed_variables;
    const Mode mode = verdict->on_host ? MODE_FULL_ACCESS : verdict->mode;
    Capabilities result = mode_capabilities(arena, mode, &judge->places->workspace);

    for (size_t i = 0; i < verdict->access.count; i++) {
        const Capability *capability = &verdict->access.items[i];
        if (capability->kind == CAP_TIMEOUT) {
            raise_limit(&result.timeout_ms, capability->value, MS_PER_SECOND);
        } else if (capability->kind == CAP_MEMORY) {
            raise_limit(&result.memory_mb, capability->value, 1);
        } else if (capability->kind < CAP_TIMEOUT) {
            capset_add(arena, &result.access, capability->kind, capability->value);
        }
    }
    for (size_t i = 0; i < variables->count; i++) {
        capset_add(arena, &result.access, CAP_ENV, variables->items[i]);
    }
    result.background = request->background;
    if (request->timeout_ms || request->background) {
        result.timeout_ms = request->timeout_ms;
    }
    result.memory_mb = request->memory_mb ? request->memory_mb : result.memory_mb;
    return result;
}

static void refuse(Arena *arena, Verdict *verdict, const char *reason, const char *why)
{
    *verdict = (Verdict){.decision = DECISION_DENY,
                         .reasons = STRINGS(arena, reason),
                         .explanation = str_copy(arena, why),
                         .answered_by = ANSWERED_BY_POLICY,
                         .mode = verdict->mode,
                         .diff = verdict->diff};
}

static void check_admission(const Judge *judge, Arena *arena, Plan *plan)
{
    Error why;
    if (plan->verdict.decision == DECISION_DENY) {
        return;
    }
    if (plan->placement.conflict) {
        refuse(arena, &plan->verdict, "rule", plan->placement.conflict);
    } else if (plan->backend && plan->backend->admits &&
               !plan->backend->admits(arena, judge->places, &plan->capabilities, &why)) {
        refuse(arena, &plan->verdict, "unenforced", why.message);
    }
}

/* Whoever chose a container or another machine does not expect the command to run on this one. */
static void refuse_leaving_backend(const Judge *judge, Arena *arena, Verdict *verdict)
{
    const Backend *wanted = judge->selection.wanted;
    if (verdict->mode == MODE_FULL_ACCESS && verdict->decision != DECISION_DENY && wanted &&
        !wanted->automatic && wanted->strength > 0) {
        refuse(arena, verdict, "unenforced",
               str_format(arena,
                          "danger-full-access would run it on this machine without a sandbox, not "
                          "on %s; add --backend local if you mean that",
                          wanted->name));
    }
}

typedef struct {
    const Analyser *analyser;
    const CommandText *command;
    Analysis *analysis;
    const Action *action;
} AnalysisWork;

static void analyse(Arena *arena, void *context)
{
    const AnalysisWork *work = context;
    const CommandText *command = work->command;
    if (work->action) {
        *work->analysis = work->action->analyse(work->action->context, arena, work->analyser);
        return;
    }
    *work->analysis = command->line ? analyse_line(arena, work->analyser, command->line)
                                    : analyse_argv(arena, work->analyser, &command->argv);
    container_needs_resolve(arena, work->analyser->places->host, work->analysis);
}

/* Refused, not asked about: padding a line must not get a blocked command past the analyser. */
static Analysis too_much_to_judge(Arena *arena)
{
    Analysis analysis = {
        .refusal = "it has too many commands, words or paths to judge; split it up",
        .level = RISK_UNKNOWN,
    };
    VECTOR_PUSH(arena, &analysis.parts, (Part){.level = RISK_UNKNOWN, .reason = analysis.refusal});
    return analysis;
}

/* What a line needs depends on the backend: on whether /tmp is private, for one. */
static void analyse_for_backend(Judge *judge, Arena *arena, const CommandText *command, Plan *plan)
{
    *plan = (Plan){0};
    const unsigned guards = choose_backend(judge, arena, plan);
    judge->places->private_tmp = guards & GUARD_PRIVATE_TMP;
    judge->places->remote = plan->backend && selection_is_remote(&judge->selection, plan->backend);
    AnalysisWork work = {&judge->analyser, command, &plan->analysis, judge->request->action};
    const size_t length = command->line ? strlen(command->line) : 0;
    if (!arena_ration(arena, ANALYSIS_QUOTA + length * QUOTA_PER_BYTE, analyse, &work)) {
        plan->analysis = too_much_to_judge(arena);
    }
    if ((guards & GUARD_LISTED_HOSTS) && !judge->tool && !judge->places->remote) {
        session_ports_settle(arena, &judge->engine->host, judge->session, &plan->analysis);
    }
    if (judge->request->pins_workspace && !is_builtin(judge)) {
        analysis_restrict_to_agent(&plan->analysis);
    }
}

static Question question_about(const Judge *judge, Arena *arena, Plan *plan)
{
    Question question = {
        .analysis = &plan->analysis,
        .places = judge->places,
        .config = &judge->engine->config,
        .workspace_config = &judge->workspace_config,
        .fixed_mode = judge->request->mode,
        .requested = judge->requested,
        .tool = judge->tool,
    };
    if (!plan->conditions.count) {
        plan->conditions = policy_conditions(arena, &question);
        conditions_evaluate(arena, &plan->conditions, judge->session);
    }
    question.conditions = plan->conditions;
    return question;
}

static bool any_names_backend(const Rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        if (rules->items[i].backend) {
            return true;
        }
    }
    return false;
}

bool judge_command(Judge *judge, Arena *arena, const CommandText *command, Plan *plan, Error *error)
{
    const Selection previous = judge->selection;
    judge->unruled = previous.ruled ? judge->unruled : previous;
    judge->selection = judge->unruled;
    analyse_for_backend(judge, arena, command, plan);
    if (is_builtin(judge) || !any_names_backend(&judge->engine->config.rules)) {
        return judge_again(judge, arena, plan, error);
    }
    const Question question = question_about(judge, arena, plan);
    const Placement placement = policy_placement(arena, &question);
    if (placement.rule) {
        const Backend *ruled = NULL;
        if (!selection_find(judge->engine, placement.rule->backend, &ruled, error)) {
            return false;
        }
        /* What has been learnt of that backend, such as that it is unavailable, still holds. */
        judge->selection =
            previous.ruled == ruled ? previous : selection_for_rule(&judge->unruled, ruled);
        analyse_for_backend(judge, arena, command, plan);
    }
    plan->placement = placement;
    return judge_again(judge, arena, plan, error);
}

/* A rule's backend is the owner's choice for the parts that the rule matches. Another part cannot
 * get a weaker one by joining their line, and --backend is no way around the rule. */
static bool needs_leave_for_backend(const Judge *judge, const Placement *placement, unsigned guards)
{
    const Selection *selection = &judge->selection;
    if (!selection->ruled) {
        return judge->beyond_usual;
    }
    if (selection->wanted != selection->ruled) {
        return true;
    }
    const bool keeps_secrets = (guards & GUARD_READS) && (guards & GUARD_SENSITIVE_PATHS);
    return (keeps_secrets ? placement->has_unsafe_others : placement->has_other_parts) &&
           selection_is_beyond_usual(selection);
}

bool judge_again(Judge *judge, Arena *arena, Plan *plan, Error *error)
{
    const unsigned guards = choose_backend(judge, arena, plan);
    Question question = question_about(judge, arena, plan);
    question.enforcement = enforcement_of(judge, plan, guards);
    if (needs_leave_for_backend(judge, &plan->placement, guards)) {
        question.requested = (CapSet){0};
        capset_add_all(arena, &question.requested, &judge->requested);
        capset_add(arena, &question.requested, CAP_BACKEND, judge->selection.wanted->name);
    }
    if (!load_grants(judge, arena, &question, error)) {
        return false;
    }
    plan->verdict = policy_decide(arena, &question);
    plan->capabilities = resolve_capabilities(judge, arena, &plan->verdict);
    if (is_builtin(judge)) {
        plan->capabilities.access = action_access(arena, judge->request->action);
        plan->verdict.diff =
            plan->verdict.decision == DECISION_ALLOW ? (CapSet){0} : plan->capabilities.access;
    } else if (plan->capabilities.full_access) {
        refuse_leaving_backend(judge, arena, &plan->verdict);
        plan->backend = selection_unconfined(&judge->selection);
    }
    plan->warning = plan->warning ? plan->warning : plan->analysis.notice;
    check_admission(judge, arena, plan);
    return true;
}

Strings judge_gaps(const Judge *judge, Arena *arena, const Plan *plan)
{
    Strings gaps = {0};
    if (plan->backend) {
        plan->backend->gaps(arena, judge->places, &plan->capabilities, &gaps);
    }
    return gaps;
}
