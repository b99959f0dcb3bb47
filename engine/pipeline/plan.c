#include "engine/pipeline/plan.h"

#include "engine/approval/grants.h"
#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/caps/variables.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/plan/conditions.h"
#include "engine/policy/host_policy.h"
#include "engine/risk/agent.h"
#include "engine/risk/implied_needs/container_needs.h"
#include "engine/session/session_ports.h"
#include "engine/store/masking/secret_scan.h"

#include <string.h>

/* What each step may allocate for one line. Nearly all of the work allocates, so this bounds its
 * time too: linear in the line's length, even where counts multiply, as directories by paths do. */
enum { ANALYSIS_QUOTA = 128 * BYTES_PER_MB, QUOTA_PER_BYTE = 768, KEYS_QUOTA = 48 * BYTES_PER_MB };

static bool is_builtin(const Context *context)
{
    return context->request->subject.kind == SUBJECT_FILE_ACCESS;
}

static Plan *copy_plan(Arena *arena, const Plan *plan)
{
    Plan *copy = ARENA_NEW(arena, Plan);
    *copy = *plan;
    return copy;
}

/* Without a sandbox, `fallback` decides. Under `deny` the plan has no backend, and is judged as if
 * for a whole one, so that `check` still tells what policy says of the command. Returns the guards
 * to judge by. */
static unsigned choose_backend(Arena *arena, Plan *plan)
{
    static const unsigned ALL_GUARDS = ~0U;
    const Context *context = plan->context;
    const Selection *selection = &plan->selection;
    const Fallback fallback = context->engine->config.fallback;
    plan->backend = is_builtin(context) ? &BUILTIN_BACKEND : selection->backend;
    if (plan->backend) {
        return plan->backend->guards(context->host);
    }
    plan->backend =
        fallback == FALLBACK_DENY ? NULL : backend_unconfined(context->backends.registry);
    if (!plan->backend) {
        return ALL_GUARDS;
    }
    plan->warning =
        str_format(arena, "running unconfined: %s", selection_failure(arena, selection));
    /* Naming a backend that cannot work here is not a way to shed the one that can. */
    const bool unasked =
        fallback == FALLBACK_WARN_AND_EXECUTE && selection->wanted == context->backends.configured;
    return unasked ? ALL_GUARDS & ~(unsigned)GUARD_PRIVATE_TMP : 0;
}

static void analyse_subject(Arena *arena, void *unfinished)
{
    Plan *plan = unfinished;
    const Subject *subject = &plan->context->request->subject;
    const CommandText *command = &plan->context->command;
    Analyser analyser = plan->context->analyser;
    analyser.places = plan->places;
    if (subject->kind == SUBJECT_SNIPPET || subject->kind == SUBJECT_FILE_ACCESS) {
        plan->analysis = subject->action->analyse(subject->action->context, arena, &analyser);
        return;
    }
    plan->analysis = command->line ? analyse_line(arena, &analyser, command->line)
                                   : analyse_argv(arena, &analyser, &command->argv);
    container_needs_resolve(arena, plan->places->host, &plan->analysis);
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

static PolicyQuestion pose_question(const Plan *plan)
{
    const Context *context = plan->context;
    return (PolicyQuestion){
        .analysis = &plan->analysis,
        .places = plan->places,
        .config = &context->engine->config,
        .workspace_config = context->workspace_config,
        .agent_rules = context->request->agent_rules,
        .text = context->command.line,
        .fixed_mode = context->mode,
        .requested = plan->requested,
        .tool = context->tool ? &context->tool->declared : NULL,
        .conditions = plan->conditions,
    };
}

/* What a line needs depends on the backend: on whether /tmp is private, for one. */
static Plan *analyse(Arena *arena, const Context *context, Selection selection)
{
    Places *places = ARENA_NEW(arena, Places);
    Plan *plan = ARENA_NEW(arena, Plan);
    *plan = (Plan){.context = context, .selection = selection, .places = places};
    const unsigned guards = choose_backend(arena, plan);
    *places = *context->analyser.places;
    places->private_tmp = guards & GUARD_PRIVATE_TMP;
    places->remote = plan->backend && backend_is_remote(arena, context->host, plan->backend);
    const size_t length = context->command.line ? strlen(context->command.line) : 0;
    if (!arena_ration(arena, ANALYSIS_QUOTA + length * QUOTA_PER_BYTE, analyse_subject, plan)) {
        plan->analysis = too_much_to_judge(arena);
    }
    if ((guards & GUARD_LISTED_HOSTS) && !context->tool && !places->remote) {
        session_ports_settle(arena, context->host, context->session, &plan->analysis);
    }
    const Request *request = context->request;
    if (request->subject.refusal) {
        plan->analysis.refusal = request->subject.refusal;
    }
    if (request->origin == ORIGIN_AGENT && !is_builtin(context)) {
        analysis_restrict_to_agent(&plan->analysis);
    }
    capset_add_all(arena, &plan->requested, &context->requested);
    const PolicyQuestion question = pose_question(plan);
    plan->conditions = policy_conditions(arena, &question);
    conditions_evaluate(arena, &plan->conditions, context->session);
    return plan;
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

/* Where a rule names a backend for the line, analyses it again for that one. */
static Plan *follow_rules(Arena *arena, Plan *plan, const Probes *probes, Error *error)
{
    const Context *context = plan->context;
    if (is_builtin(context) || !any_names_backend(&context->engine->config.rules)) {
        return plan;
    }
    const PolicyQuestion question = pose_question(plan);
    const Placement placement = policy_placement(arena, &question);
    const Backend *ruled = NULL;
    if (placement.rule) {
        if (!backend_find(arena, context->backends.registry, placement.rule->backend, &ruled,
                          error)) {
            return NULL;
        }
        plan = analyse(arena, context, selection_make(arena, &context->backends, ruled, probes));
    }
    plan->placement = placement;
    return plan;
}

/* A rule's backend is the owner's choice for the parts that the rule matches. Another part cannot
 * get a weaker one by joining their line, and --backend is no way around the rule. */
static bool needs_leave_for_backend(Arena *arena, const Plan *plan, unsigned guards)
{
    const Selection *selection = &plan->selection;
    if (!selection->ruled) {
        return plan->context->names_unusual_backend;
    }
    if (selection->wanted != selection->ruled) {
        return true;
    }
    const bool keeps_secrets = (guards & GUARD_READS) && (guards & GUARD_SENSITIVE_PATHS);
    return (keeps_secrets ? plan->placement.has_unsafe_others : plan->placement.has_other_parts) &&
           backend_is_unusual(arena, selection->choice, selection->ruled);
}

static Enforcement enforcement_of(const Plan *plan, unsigned guards)
{
    const Backend *backend = plan->backend;
    return (Enforcement){
        .name = backend ? backend->name : "none",
        .confines_writes = guards & GUARD_WRITES,
        .confines_network = guards & GUARD_NETWORK,
        .lists_hosts = guards & GUARD_LISTED_HOSTS,
        .guards_protected_names =
            (guards & GUARD_PROTECTED_NAMES) || backend == plan->context->backends.configured ||
            (backend == plan->selection.ruled && !plan->placement.has_unsafe_others),
    };
}

typedef struct {
    PolicyQuestion *question;
    Strings keys;
} KeysWork;

static void list_keys(Arena *arena, void *context)
{
    KeysWork *work = context;
    PolicyQuestion *question = work->question;
    question->keys = policy_line_keys(arena, question->analysis, question->salt);
    work->keys = policy_grant_keys(arena, question);
}

static bool load_grants(Arena *arena, const Context *context, Store *grants,
                        PolicyQuestion *question, Error *error)
{
    if (!grants || context->tool) {
        return true;
    }
    question->salt = store_salt(grants);
    KeysWork work = {.question = question};
    /* A line too large for its keys neither uses grants nor earns them. */
    if (!arena_ration(arena, KEYS_QUOTA, list_keys, &work)) {
        question->salt = NULL;
        question->keys = NULL;
        return true;
    }
    return grants_find(grants, arena, question->places->workspace.owner, context->session,
                       &work.keys, &question->grants, error);
}

static void raise_limit(int64_t *limit, const char *value, int64_t unit)
{
    int64_t number = 0;
    if (str_to_number(value, &number) && number <= INT64_MAX / unit && number * unit > *limit) {
        *limit = number * unit;
    }
}

static Capabilities resolve_capabilities(Arena *arena, const Plan *plan)
{
    const Context *context = plan->context;
    const Verdict *verdict = &plan->verdict;
    if (context->tool) {
        return context->tool->declared.capabilities;
    }
    const Request *request = context->request;
    const Strings *variables = &context->engine->config.allowed_variables;
    const Mode mode = verdict->on_host ? MODE_FULL_ACCESS : verdict->mode;
    Capabilities result = mode_capabilities(arena, mode, &plan->places->workspace);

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

static void check_admission(Arena *arena, Plan *plan)
{
    Error why;
    if (plan->verdict.decision == DECISION_DENY) {
        return;
    }
    if (plan->placement.conflict) {
        refuse(arena, &plan->verdict, "rule", plan->placement.conflict);
    } else if (plan->backend && plan->backend->admits &&
               !plan->backend->admits(arena, plan->places, &plan->capabilities, &why)) {
        refuse(arena, &plan->verdict, "unenforced", why.message);
    }
}

/* Whoever chose a container or another machine does not expect the command to run on this one. */
static void refuse_leaving_backend(Arena *arena, const Backend *wanted, Verdict *verdict)
{
    if (verdict->mode == MODE_FULL_ACCESS && verdict->decision != DECISION_DENY && wanted &&
        !wanted->automatic && wanted->strength > 0) {
        refuse(arena, verdict, "unenforced",
               str_format(arena,
                          "danger-full-access would run it on this machine without a sandbox, not "
                          "on %s; add --backend local if you mean that",
                          wanted->name));
    }
}

static const Plan *decide(Arena *arena, Plan *plan, Store *grants, Error *error)
{
    const Context *context = plan->context;
    const unsigned guards = choose_backend(arena, plan);
    PolicyQuestion question = pose_question(plan);
    question.enforcement = enforcement_of(plan, guards);
    if (!load_grants(arena, context, grants, &question, error)) {
        return NULL;
    }
    plan->verdict = policy_decide(arena, &question);
    plan->capabilities = resolve_capabilities(arena, plan);
    if (is_builtin(context)) {
        plan->capabilities.access = action_access(arena, context->request->subject.action);
        plan->verdict.diff =
            plan->verdict.decision == DECISION_ALLOW ? (CapSet){0} : plan->capabilities.access;
    } else if (plan->capabilities.full_access) {
        refuse_leaving_backend(arena, plan->selection.wanted, &plan->verdict);
        plan->backend = backend_unconfined(context->backends.registry);
    }
    plan->warning = plan->warning ? plan->warning : plan->analysis.notice;
    check_admission(arena, plan);
    return plan;
}

/* Nothing was resolved, so there is nothing to analyse. */
static const Plan *deny_tool(Arena *arena, const Context *context)
{
    Plan *plan = ARENA_NEW(arena, Plan);
    *plan = (Plan){.context = context,
                   .places = context->analyser.places,
                   .analysis.level = RISK_UNKNOWN,
                   .capabilities.preset = "none"};
    refuse(arena, &plan->verdict, context->tool->refusal_code, context->tool->refusal);
    return plan;
}

const Plan *plan_make(Arena *arena, const Context *context, const Probes *probes, Store *grants,
                      Error *error)
{
    if (context->tool && context->tool->refusal) {
        return deny_tool(arena, context);
    }
    Plan *plan = analyse(arena, context, selection_make(arena, &context->backends, NULL, probes));
    plan = follow_rules(arena, plan, probes, error);
    if (!plan) {
        return NULL;
    }
    if (needs_leave_for_backend(arena, plan, choose_backend(arena, plan))) {
        capset_add(arena, &plan->requested, CAP_BACKEND, plan->selection.wanted->name);
    }
    return decide(arena, plan, grants, error);
}

static const char *find_secret_variable(Arena *arena, const Plan *run)
{
    const Strings passed = variables_for_run(arena, run->places->host, &run->capabilities);
    for (size_t i = 0; i < passed.count; i++) {
        const size_t length = strcspn(passed.items[i], "=");
        if (name_is_secret(passed.items[i], length)) {
            return str_copy_n(arena, passed.items[i], length);
        }
    }
    return NULL;
}

static const Plan *decide_host(Arena *arena, Plan *plan, Store *grants, Error *error)
{
    const HostRequest *connection = plan->connection;
    const Context *context = plan->context;
    HostQuestion question = {
        .host = connection->host,
        .port = connection->port,
        .analysis = &plan->analysis,
        .places = plan->places,
        .config = &context->engine->config,
        .workspace_config = context->workspace_config,
        .held = &connection->run->capabilities.access,
        .withheld = connection->withheld,
        .secret_variable = find_secret_variable(arena, connection->run),
        .network_is_fixed = context->tool && tool_fixes_network(context->tool),
        .salt = context->tool ? NULL : store_salt(grants),
    };
    const Strings keys = host_policy_grant_keys(arena, &question);
    if (!grants_find(grants, arena, plan->places->workspace.owner, context->session, &keys,
                     &question.grants, error)) {
        return NULL;
    }
    plan->verdict = host_policy_decide(arena, &question);
    CapSet access = {0};
    capset_add_all(arena, &access, &plan->capabilities.access);
    capset_add_all(arena, &access, &plan->verdict.diff);
    plan->capabilities.access = access;
    return plan;
}

const Plan *plan_for_host(Arena *arena, const HostRequest *connection, Store *grants, Error *error)
{
    HostRequest *kept = ARENA_NEW(arena, HostRequest);
    *kept = *connection;
    kept->host = str_copy(arena, connection->host);
    Plan *plan = copy_plan(arena, connection->run);
    plan->connection = kept;
    return decide_host(arena, plan, grants, error);
}

const Plan *plan_again(Arena *arena, const Plan *plan, Store *grants, Error *error)
{
    return (plan->connection ? decide_host : decide)(arena, copy_plan(arena, plan), grants, error);
}

const Plan *plan_with_capabilities(Arena *arena, const Plan *plan, const Capabilities *capabilities)
{
    Plan *changed = copy_plan(arena, plan);
    changed->capabilities = *capabilities;
    return changed;
}

bool plan_is_allowed(const Plan *plan)
{
    return plan->backend && plan->verdict.decision == DECISION_ALLOW;
}

bool plan_needs_owner(const Plan *plan)
{
    const Decision decision = plan->verdict.decision;
    return plan->backend && (decision == DECISION_ASK || decision == DECISION_ESCALATE);
}

CapSet plan_needs(Arena *arena, const Plan *plan)
{
    CapSet needs = {0};
    for (size_t i = 0; i < plan->analysis.parts.count; i++) {
        const Part *part = &plan->analysis.parts.items[i];
        for (size_t n = 0; n < part->needs.count; n++) {
            const Capability *need = &part->needs.items[n];
            if (!path_within_any(&plan->places->devices, need->value)) {
                VECTOR_PUSH(arena, &needs, *need);
            }
        }
        if (part->writes_workspace) {
            VECTOR_PUSH(arena, &needs, (Capability){CAP_WRITE, plan->places->workspace.root});
        }
    }
    for (size_t i = 0; i < plan->context->requested.count; i++) {
        VECTOR_PUSH(arena, &needs, plan->context->requested.items[i]);
    }
    capset_sort_unique(&needs);
    return needs;
}

Strings plan_gaps(Arena *arena, const Plan *plan)
{
    const Plan *run = plan->connection ? plan->connection->run : plan;
    Strings gaps = {0};
    if (run->backend) {
        run->backend->gaps(arena, run->places, &run->capabilities, &gaps);
    }
    return gaps;
}
