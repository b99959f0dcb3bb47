/* The decision table, for one part. docs/policy.md numbers its rows. */
#include "engine/policy/line.h"

#include "engine/base/path.h"
#include "engine/caps/workspace_scan.h"
#include "engine/foreign/containers.h"

static const char *name_of(const Item *item)
{
    const char *program = item->part->program;
    if (!program) {
        return "this command";
    }
    return *program ? program : "this line";
}

/* Adds a reason. The first one explains the ruling. */
static void hold(const Line *line, Ruling *ruling, Decision decision, const char *reason,
                 const char *explanation)
{
    ruling->decision = decision;
    ruling->explanation = ruling->explanation ? ruling->explanation : explanation;
    strings_push_unique(line->arena, &ruling->reasons, reason);
}

static void hold_for_rule(const Line *line, Ruling *ruling, const Rule *rule, RuleAction action,
                          Decision decision)
{
    if (rule && rule->action == action) {
        const char *citation = rule_citation(line->arena, rule);
        ruling->rule = rule;
        hold(line, ruling, decision, "rule",
             rule->message ? str_format(line->arena, "%s [%s]", rule->message, citation)
                           : citation);
    }
}

static void check_denials(const Line *line, const Item *item, Ruling *ruling)
{
    if (item->part->blocked) {
        hold(line, ruling, DECISION_DENY, "blocked",
             str_format(line->arena, "%s is blocked: it %s", name_of(item), item->part->blocked));
    }
    if (item->forbidden) {
        hold(line, ruling, DECISION_DENY, "blocked", item->forbidden);
    }
    hold_for_rule(line, ruling, item->rule, ACTION_DENY, DECISION_DENY);
    hold_for_rule(line, ruling, item->workspace_rule, ACTION_DENY, DECISION_DENY);
}

static bool rule_allows(const Line *line, const Item *item)
{
    if (!rule_permits(item->rule) ||
        (item->part->level == RISK_DANGEROUS && !item->rule->dangerous)) {
        return false;
    }
    for (size_t i = 0; i < item->needs->count; i++) {
        if (!cover_by_rule(line, item, &item->needs->items[i])) {
            return false;
        }
    }
    return true;
}

static const char *shown(const Line *line, const Capability *need)
{
    return path_abbreviate_home(line->arena, line->places->host->home, need->value);
}

static const Capability *first_sensitive(const Line *line, const CapSet *needs)
{
    for (size_t i = 0; i < needs->count; i++) {
        const Capability need = needs->items[i];
        if (line_place_of(line, &need) == PLACE_SENSITIVE) {
            return &needs->items[i];
        }
    }
    return NULL;
}

static void check_shared_network(const Line *line, const CapSet *needs, Ruling *ruling)
{
    if (line_shares_host_network(line, needs)) {
        hold(line, ruling, DECISION_ESCALATE, "network",
             "this backend cannot keep a command to the listed hosts");
    }
}

/* What a socket can do is said even where another reason came first. */
static void hold_for_socket(const Line *line, Ruling *ruling, const char *why)
{
    if (ruling->explanation) {
        ruling->explanation = str_format(line->arena, "%s; %s", ruling->explanation, why);
    }
    hold(line, ruling, DECISION_ESCALATE, "high_risk", why);
}

static void check_command_sockets(const Line *line, const CapSet *needs, Ruling *ruling)
{
    Arena *arena = line->arena;
    for (size_t i = 0; i < line->command_sockets.count; i++) {
        const Capability *need = &line->command_sockets.items[i];
        if (!capset_has(needs, need->kind, need->value)) {
            continue;
        }
        const CommandSocket found = places_command_socket(arena, line->places, need);
        if (found.path) {
            const bool is_folder = !str_equal(found.path, need->value);
            hold_for_socket(
                line, ruling,
                str_format(arena, "it needs %sthe socket %s: that %s, outside the sandbox",
                           is_folder ? "the folder of " : "", found.path, found.reason));
            return;
        }
    }
}

static void check_containers(const Line *line, const Item *item, const CapSet *needs,
                             Ruling *ruling)
{
    const bool is_client = containers_client(item->part->program) != CLIENT_NONE;
    for (size_t i = 0; i < needs->count; i++) {
        const Capability *need = &needs->items[i];
        if (containers_reached_by(line->arena, line->places->host, need) ||
            (is_client && need->kind == CAP_SOCKET)) {
            hold_for_socket(line, ruling,
                            str_format(line->arena, "it needs the socket %s: %s", shown(line, need),
                                       CONTAINERS_UNCONFINED));
            return;
        }
    }
}

static void check_escalations(const Line *line, const Item *item, Ruling *ruling)
{
    Arena *arena = line->arena;
    const Capability *sensitive = first_sensitive(line, item->needs);
    if (sensitive) {
        const bool is_workspace = str_equal(sensitive->value, line->places->workspace.root);
        hold(line, ruling, DECISION_ESCALATE, "path_sensitive",
             str_format(arena, "%s is %s", shown(line, sensitive),
                        is_workspace ? "the workspace, and holds more than a project"
                                     : "a sensitive path"));
    }
    /* A sensitive path is why such a part is dangerous, and one reason is enough. */
    const bool explained = sensitive && first_sensitive(line, &item->part->needs);
    if (item->part->level == RISK_DANGEROUS && !explained) {
        hold(line, ruling, DECISION_ESCALATE, "high_risk",
             str_format(arena, "%s %s", name_of(item), item->part->reason));
    }
    if (line->mode == MODE_FULL_ACCESS) {
        hold(line, ruling, DECISION_ESCALATE, "high_risk",
             "it asks for everything that you can do");
    }
    hold_for_rule(line, ruling, item->rule, ACTION_ESCALATE, DECISION_ESCALATE);
    check_shared_network(line, item->needs, ruling);
    check_containers(line, item, item->needs, ruling);
    check_command_sockets(line, item->needs, ruling);
}

static const char *explain_capability(const Line *line, const Capability *need)
{
    switch (need->kind) {
    case CAP_ENV:
        return str_format(line->arena, "it needs the variable %s", need->value);
    case CAP_TIMEOUT:
        return str_format(line->arena, "it may run for %s s, longer than usual", need->value);
    case CAP_MEMORY:
        return str_format(line->arena, "it may use %s MB, more than usual", need->value);
    case CAP_BACKEND:
        return str_format(line->arena,
                          line->places->remote
                              ? "it would send a copy of the workspace to the remote backend %s"
                              : "it would run on %s, in place of its usual backend",
                          need->value);
    default:
        return str_format(line->arena, "it needs the %s %s", CAP_KIND_NAMES[need->kind],
                          shown(line, need));
    }
}

static void hold_for_need(const Line *line, Ruling *ruling, const Capability *need)
{
    Arena *arena = line->arena;
    const Place place = line_place_of(line, need);
    if (need->kind == CAP_NET || need->kind == CAP_LISTEN) {
        hold(line, ruling, DECISION_ASK, "network", "it uses the network");
    } else if (need->kind != CAP_READ && need->kind != CAP_WRITE) {
        hold(line, ruling, DECISION_ASK, "capability", explain_capability(line, need));
    } else if (place == PLACE_PROTECTED || place == PLACE_GIT) {
        hold(line, ruling, DECISION_ASK, "capability",
             str_format(arena, "%s is protected", shown(line, need)));
    } else {
        hold(line, ruling, DECISION_ASK, "path_out_of_scope",
             str_format(arena, "%s is outside the workspace", shown(line, need)));
    }
}

static void check_questions(const Line *line, const Item *item, Ruling *ruling)
{
    hold_for_rule(line, ruling, item->rule, ACTION_ASK, DECISION_ASK);
    for (size_t i = 0; i < item->needs->count; i++) {
        hold_for_need(line, ruling, &item->needs->items[i]);
    }
}

/* By its stem, since `git commit` can be new where `git add` has a grant. */
static const char *explain_first_execution(const Line *line, const Item *item)
{
    const Part *part = item->part;
    if (!part->program) {
        return "what it would run cannot be told from its words";
    }
    return str_format(line->arena, "no rule or grant covers %s yet",
                      part->stem.count ? strings_join(line->arena, &part->stem, " ")
                                       : name_of(item));
}

static void check_autonomy(const Line *line, const Item *item, const Config *config,
                           Autonomy autonomy, Ruling *ruling)
{
    const bool is_safe = item->part->level == RISK_SAFE;
    if (autonomy == AUTONOMY_DENY) {
        hold(line, ruling, DECISION_DENY, "rule",
             str_format(line->arena, "no rule or grant allows %s, and %s says 'autonomy: deny'",
                        name_of(item), config->path));
    } else if (autonomy == AUTONOMY_STRICT || (autonomy == AUTONOMY_ASK && !is_safe)) {
        hold(line, ruling, DECISION_ASK, "first_execution", explain_first_execution(line, item));
    }
}

/* Rows 3 to 7, under the owner's config. */
static Ruling owners_ruling(const Line *line, const Item *item)
{
    const Config *config = line->question->config;
    Ruling ruling = {0};
    if (rule_allows(line, item)) {
        ruling.rule = item->rule;
        return ruling;
    }
    if (config->autonomy != AUTONOMY_DENY) {
        check_escalations(line, item, &ruling);
        if (ruling.decision == DECISION_ALLOW) {
            check_questions(line, item, &ruling);
        }
    }
    if (ruling.decision != DECISION_ALLOW) {
        return ruling;
    }
    check_autonomy(line, item, config, config->autonomy, &ruling);
    return ruling.decision == DECISION_ASK && line->trust ? (Ruling){.grant = line->trust} : ruling;
}

/* A tool gets nothing that its words merely name, and the workspace only as far as it asks. */
static bool is_tools_own(const Line *line, const Capability *need)
{
    const CapSet *requested = &line->question->requested;
    const char *root = line->places->workspace.root;
    for (size_t i = 0; str_equal(need->value, root) && i < requested->count; i++) {
        if (path_within(root, requested->items[i].value)) {
            return true;
        }
    }
    return capset_has(requested, need->kind, need->value);
}

/* The owner's approval of a tool stands in for rows 3 to 7, but not for guarded paths, rules that
 * ask, or the host's network. */
static Ruling tools_ruling(const Line *line, const Item *item)
{
    const PolicyQuestion *question = line->question;
    Ruling ruling = {0};
    if (question->config->autonomy == AUTONOMY_DENY && !rule_allows(line, item)) {
        check_autonomy(line, item, question->config, AUTONOMY_DENY, &ruling);
        return ruling;
    }
    if (question->tool->escape) {
        hold(line, &ruling, DECISION_ASK, "path_out_of_scope", question->tool->escape);
    }
    if (question->tool->trial) {
        hold(line, &ruling, DECISION_ASK, "first_execution", question->tool->trial);
    }
    hold_for_rule(line, &ruling, item->rule, ACTION_ASK, DECISION_ASK);
    Ruling escalated = {0};
    check_containers(line, item, &question->requested, &escalated);
    check_command_sockets(line, &question->requested, &escalated);
    for (size_t i = 0; i < line->needs.count; i++) {
        const Capability *need = &line->needs.items[i];
        const Place place = is_tools_own(line, need) ? line_place_of(line, need) : PLACE_OUTSIDE;
        if (place == PLACE_SENSITIVE) {
            hold(line, &escalated, DECISION_ESCALATE, "path_sensitive",
                 str_format(line->arena, "%s is a sensitive path", shown(line, need)));
        } else if (place == PLACE_PROTECTED || place == PLACE_GIT || need->kind == CAP_BACKEND) {
            hold_for_need(line, &ruling, need);
        }
    }
    hold_for_rule(line, &escalated, item->rule, ACTION_ESCALATE, DECISION_ESCALATE);
    check_shared_network(line, &question->requested, &escalated);
    if (escalated.decision == DECISION_ALLOW) {
        return ruling;
    }
    strings_extend(line->arena, &escalated.reasons, &ruling.reasons);
    return escalated;
}

/* The workspace's file has no say on needs: the owner's ruling has weighed those. */
static Ruling workspaces_ruling(const Line *line, const Item *item)
{
    const Config *config = line->question->workspace_config;
    Ruling ruling = {0};
    if (rule_permits(item->workspace_rule)) {
        return ruling;
    }
    if (config->autonomy != AUTONOMY_DENY) {
        hold_for_rule(line, &ruling, item->workspace_rule, ACTION_ESCALATE, DECISION_ESCALATE);
        hold_for_rule(line, &ruling, item->workspace_rule, ACTION_ASK, DECISION_ASK);
    }
    if (ruling.decision == DECISION_ALLOW) {
        check_autonomy(line, item, config, config->autonomy, &ruling);
    }
    return ruling;
}

static Ruling apply_rows(const Line *line, const Item *item)
{
    Ruling ruling = {0};
    check_denials(line, item, &ruling);
    if (ruling.decision == DECISION_DENY) {
        return ruling;
    }
    ruling = line->question->tool ? tools_ruling(line, item) : owners_ruling(line, item);
    const Ruling tightened = workspaces_ruling(line, item);
    ruling = tightened.decision > ruling.decision ? tightened : ruling;
    if (item->possible_rule && ruling.decision == DECISION_ALLOW) {
        ruling = (Ruling){.rule = item->possible_rule};
        hold(line, &ruling, DECISION_ASK, "rule",
             str_format(line->arena, "a word that is known only when it runs could meet %s",
                        rule_citation(line->arena, item->possible_rule)));
    }
    if (line->unenforced.count && ruling.decision != DECISION_DENY) {
        ruling.grant = NULL;
        hold(line, &ruling, ruling.decision == DECISION_ALLOW ? DECISION_ASK : ruling.decision,
             "unenforced", line->unenforced.items[0].value);
    }
    /* Row 2 comes before the rest, but a grant is credited only where it makes the difference. */
    const Grant *grant =
        ruling.decision == DECISION_ALLOW ? NULL : cover_grant(line, item, item->needs);
    return grant ? (Ruling){.grant = grant} : ruling;
}

/* It comes after the grants, so that none of them answers for it. */
static Ruling apply_binding_rule(const Line *line, const Rule *rule, Ruling ruling)
{
    if (!rule || ruling.decision == DECISION_DENY) {
        return ruling;
    }
    Ruling bound = {0};
    hold_for_rule(line, &bound, rule, ACTION_DENY, DECISION_DENY);
    hold_for_rule(line, &bound, rule, ACTION_ASK, DECISION_ASK);
    if (bound.decision == DECISION_DENY || ruling.decision == DECISION_ALLOW) {
        return bound;
    }
    ruling.rule = rule;
    ruling.explanation = str_format(line->arena, "%s; %s", ruling.explanation, bound.explanation);
    strings_push_unique(line->arena, &ruling.reasons, "rule");
    return ruling;
}

Ruling table_decide(const Line *line, const Item *item)
{
    Ruling ruling = apply_binding_rule(line, item->binding_rule, apply_rows(line, item));
    if (item->doubt && ruling.decision != DECISION_ALLOW) {
        ruling.explanation = str_format(line->arena, "%s; %s", ruling.explanation, item->doubt);
    }
    return ruling;
}
