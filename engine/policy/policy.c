#include "engine/policy/policy.h"

#include "engine/caps/workspace_scan.h"
#include "engine/policy/line.h"

#include <inttypes.h>

/* Each part may have to answer for every need of the line. */
enum { MOST_NEEDS_WEIGHED = 256 * 1024 };

static void credit(const Line *line, const Ruling *ruling, Verdict *verdict)
{
    Arena *arena = line->arena;
    const Grant *grant = ruling->grant;
    const size_t cited = verdict->decided_by.count;
    if (grant) {
        verdict->answered_by = ANSWERED_BY_GRANT;
        strings_push_unique(
            arena, &verdict->decided_by,
            str_format(arena, "grant %" PRId64 " (%s)", grant->id, grant->terms.pattern));
        if (verdict->decided_by.count > cited) {
            VECTOR_PUSH(arena, &verdict->used, grant->id);
        }
    } else if (ruling->rule) {
        if (verdict->answered_by == ANSWERED_BY_POLICY) {
            verdict->answered_by = ANSWERED_BY_RULE;
        }
        strings_push_unique(arena, &verdict->decided_by, rule_citation(arena, ruling->rule));
        strings_push_unique(arena, &verdict->rules_used, rule_identity(arena, ruling->rule));
    }
}

/* The line takes its strictest part. */
static void sum_up(const Line *line, const Ruling *rulings, Verdict *verdict)
{
    for (size_t i = 0; i < line->items.count; i++) {
        if (rulings[i].decision > verdict->decision) {
            verdict->decision = rulings[i].decision;
            verdict->explanation = rulings[i].explanation;
        }
    }
    for (size_t i = 0; i < line->items.count; i++) {
        if (rulings[i].decision != verdict->decision) {
            continue;
        }
        credit(line, &rulings[i], verdict);
        for (size_t reason = 0; reason < rulings[i].reasons.count; reason++) {
            strings_push_unique(line->arena, &verdict->reasons, rulings[i].reasons.items[reason]);
        }
    }
    if (verdict->decision == DECISION_ASK || verdict->decision == DECISION_ESCALATE) {
        verdict->answered_by = ANSWERED_BY_NOBODY;
    }
}

static bool is_held(const Line *line, const Item *item, const Capability *capability)
{
    const Grant *grant = cover_grant(line, item, &item->own_needs);
    return cover_by_rule(line, item, capability) ||
           (grant && places_cover(line->places, &grant->terms.capabilities, capability));
}

static bool is_held_by_all_unsafe(const Line *line, const Capability *capability)
{
    for (size_t i = 0; i < line->items.count; i++) {
        const Item *item = &line->items.items[i];
        if (item->part->level != RISK_SAFE && !is_held(line, item, capability)) {
            return false;
        }
    }
    return true;
}

/* A program that runs no code has named its needs. The rest of what its rule or grant holds comes
 * along only where that hands nothing new to another part, and never a socket that runs commands.
 */
static void add_spare(const Line *line, const Item *item, const CapSet *held, CapSet *seen,
                      Verdict *verdict)
{
    for (size_t i = 0; i < held->count; i++) {
        const Capability *capability = &held->items[i];
        if (capset_has(seen, capability->kind, capability->value)) {
            continue;
        }
        capset_add(line->arena, seen, capability->kind, capability->value);
        if (cover_can_be_supplied(line, capability) && is_held(line, item, capability) &&
            is_held_by_all_unsafe(line, capability) &&
            !places_command_socket(line->arena, line->places, capability).path) {
            capset_add(line->arena, &verdict->access, capability->kind, capability->value);
        }
    }
}

/* A wildcard stands for many commands, and gives no host to one that does not use the network. */
static CapSet spare_of_grant(const Line *line, const Item *item, const GrantTerms *terms)
{
    const bool is_offline =
        cover_is_wildcard(item, terms) && !capset_has_kind(&item->part->needs, CAP_NET);
    CapSet spare = {0};
    for (size_t i = 0; i < terms->capabilities.count; i++) {
        if (!is_offline || terms->capabilities.items[i].kind != CAP_NET) {
            VECTOR_PUSH(line->arena, &spare, terms->capabilities.items[i]);
        }
    }
    return spare;
}

static void find_access(const Line *line, Verdict *verdict)
{
    const Config *config = line->question->config;
    CapSet seen = {0};
    capset_add_all(line->arena, &verdict->access, &line->git);
    capset_add_all(line->arena, &verdict->access, &line->needs);
    for (size_t i = 0; i < line->items.count; i++) {
        const Item *item = &line->items.items[i];
        const Grant *grant = cover_grant(line, item, item->needs);
        add_spare(line, item, &item->rule_access.plain, &seen, verdict);
        if (grant) {
            const CapSet spare = spare_of_grant(line, item, &grant->terms);
            add_spare(line, item, &spare, &seen, verdict);
        }
    }
    for (size_t i = 0; line->question->enforcement.lists_hosts && i < config->allowed_hosts.count;
         i++) {
        capset_add(line->arena, &verdict->access, CAP_NET, config->allowed_hosts.items[i]);
    }
}

static void find_diff(const Line *line, const Ruling *rulings, Verdict *verdict)
{
    Arena *arena = line->arena;
    if (line->question->tool) {
        capset_add_all(arena, &verdict->diff, &line->question->tool->capabilities.access);
        capset_add_all(arena, &verdict->diff, &line->unenforced);
        return;
    }
    const CapSet *shared = NULL; /* the same set for every part that is not safe */
    for (size_t i = 0; i < line->items.count; i++) {
        const Item *item = &line->items.items[i];
        if (rulings[i].decision != DECISION_ALLOW && item->needs != shared) {
            capset_add_all(arena, &verdict->diff, item->needs);
            shared = item->needs == &item->own_needs ? shared : item->needs;
        }
    }
    if (line->mode == MODE_WORKSPACE_WRITE) {
        capset_add(arena, &verdict->diff, CAP_WRITE, line->places->workspace.root);
        capset_add_all(arena, &verdict->diff, &line->git);
    }
    capset_add_all(arena, &verdict->diff, &line->unenforced);
}

/* Such a grant is tied to the remote, and to lines that cannot read the credentials. So it need not
 * be tied to a commit's message or a pull request's number too. */
static bool escalates_for_credentials_only(const Line *line, const Item *item, const Ruling *ruling)
{
    const CapSet *credentials = &line->question->analysis->credentials;
    for (size_t i = 0; i < item->needs->count; i++) {
        const Capability *need = &item->needs->items[i];
        if (line_place_of(line, need) == PLACE_SENSITIVE &&
            !capset_has(credentials, need->kind, need->value)) {
            return false;
        }
    }
    return credentials->count && item->part->level != RISK_DANGEROUS &&
           ruling->reasons.count == 1 && strings_contain(&ruling->reasons, "path_sensitive");
}

static const char *pattern_for(const Line *line, const Part *part, bool wildcard)
{
    return str_format(line->arena, "%s%s", pattern_text(line->arena, part, wildcard),
                      line->ties_grants ? " (in this line)" : "");
}

/* A grant holds the part's own needs. Of the others' it keeps only that it may run beside them. */
static void add_needs(const Line *line, const Item *item, CapSet *held)
{
    for (size_t i = 0; i < item->needs->count; i++) {
        Capability need = item->needs->items[i];
        if (line_needs_for_another(line, item, &need)) {
            need = capability_beside(line->arena, &need);
        }
        capset_add(line->arena, held, need.kind, need.value);
    }
}

static GrantTerms terms_for(const Line *line, const Item *item, Decision decision)
{
    const Part *part = item->part;
    const bool wildcard = item->keys.wildcard && decision == DECISION_ASK && !item->possible_rule &&
                          !line->unenforced.count && (!item->needs->count || !part->runs_code);
    const PartKeys keys = line->ties_grants ? item->keys_in_line : item->keys;
    GrantTerms terms = {
        .key = wildcard ? keys.wildcard : keys.exact,
        .pattern = pattern_for(line, part, wildcard),
        .level = part->level,
        .rule = cover_asking_rules(line, item),
    };
    if (wildcard) {
        VECTOR_PUSH(line->arena, &terms.exact,
                    (ExactWords){keys.exact, pattern_for(line, part, false)});
    }
    if (item->writes_workspace) {
        capset_add(line->arena, &terms.capabilities, CAP_WRITE, ANY_WORKTREE);
    }
    add_needs(line, item, &terms.capabilities);
    capset_add_all(line->arena, &terms.capabilities, &line->unenforced);
    return terms;
}

/* An offer that stands for too many commands cannot be tightened. */
static void add_exact(Arena *arena, ExactWordsList *list, const ExactWordsList *more)
{
    if (list->count == 0 || more->count == 0) {
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (str_equal(list->items[i].key, more->items[0].key)) {
            return;
        }
    }
    VECTOR_PUSH(arena, list, more->items[0]);
    if (list->count > MOST_OFFERS) {
        *list = (ExactWordsList){0};
    }
}

static void add_offer(Arena *arena, GrantOffers *offers, const GrantTerms *terms)
{
    for (size_t i = 0; i < offers->count; i++) {
        GrantTerms *offer = &offers->items[i];
        if (str_equal(offer->key, terms->key) && str_equal(offer->rule, terms->rule)) {
            offer->level = terms->level > offer->level ? terms->level : offer->level;
            capset_add_all(arena, &offer->capabilities, &terms->capabilities);
            add_exact(arena, &offer->exact, &terms->exact);
            return;
        }
    }
    VECTOR_PUSH(arena, offers, *terms);
}

/* Nothing is offered unless every part that asked can be remembered. */
static GrantOffers find_offers(const Line *line, const Ruling *rulings, Decision decision)
{
    GrantOffers offers = {0};
    for (size_t i = 0; i < line->items.count; i++) {
        const Item *item = &line->items.items[i];
        if (rulings[i].decision == DECISION_ALLOW) {
            continue;
        }
        if (!item->keys.exact || item->binding_rule || offers.count == MOST_OFFERS) {
            return (GrantOffers){0};
        }
        const GrantTerms terms = terms_for(
            line, item,
            escalates_for_credentials_only(line, item, &rulings[i]) ? DECISION_ASK : decision);
        add_offer(line->arena, &offers, &terms);
    }
    return offers;
}

static bool is_listed(const Strings *programs, const Part *part)
{
    return strings_contain(programs, part->program) ||
           strings_contain(programs, part->words.items[0]);
}

static bool may_leave_sandbox(const Line *line, const Item *item, const Ruling *ruling)
{
    const Config *config = line->question->config;
    const Part *part = item->part;
    const bool workspace_objects =
        item->workspace_rule && item->workspace_rule->action != ACTION_ALLOW;
    /* As written, because .venv/bin/python is not the python that the owner listed. */
    return ruling->rule && ruling->rule->action == ACTION_ALLOW && !ruling->rule->backend &&
           !workspace_objects && part->words.count &&
           strings_contain(&config->never_sandbox, part->words.items[0]) &&
           !is_listed(&config->always_sandbox, part) &&
           !is_listed(&line->question->workspace_config->always_sandbox, part);
}

static bool runs_on_host(const Line *line, const Ruling *rulings)
{
    for (size_t i = 0; i < line->items.count; i++) {
        if (!may_leave_sandbox(line, &line->items.items[i], &rulings[i])) {
            return false;
        }
    }
    return line->question->analysis->plain && !line->question->fixed_mode;
}

static Verdict refuse(Arena *arena, const char *why)
{
    return (Verdict){.decision = DECISION_DENY,
                     .reasons = STRINGS(arena, "blocked"),
                     .explanation = why,
                     .answered_by = ANSWERED_BY_POLICY};
}

Conditions policy_conditions(Arena *arena, const PolicyQuestion *question)
{
    const Analysis *analysis = question->analysis;
    Conditions conditions = {0};
    if (!analysis->refusal) {
        rules_list_conditions(arena, &question->config->rules, analysis, &conditions);
        rules_list_conditions(arena, &question->workspace_config->rules, analysis, &conditions);
    }
    return conditions;
}

Verdict policy_decide(Arena *arena, const PolicyQuestion *question)
{
    if (question->analysis->refusal) {
        return refuse(arena, question->analysis->refusal);
    }
    const Line line = line_gather(arena, question);
    if (line.too_many_needs) {
        return refuse(arena, str_format(arena,
                                        "it names more than %d paths and hosts beyond the "
                                        "workspace; name their directory instead",
                                        MOST_NEEDS));
    }
    if (line.items.count * line.needs.count > MOST_NEEDS_WEIGHED) {
        return refuse(arena, "it has too many commands for the paths and hosts that it names "
                             "beyond the workspace; split it up");
    }
    Ruling *rulings = arena_array(arena, line.items.count, sizeof(Ruling));
    for (size_t i = 0; i < line.items.count; i++) {
        rulings[i] = table_decide(&line, &line.items.items[i]);
    }
    Verdict verdict = {.mode = line.mode, .answered_by = ANSWERED_BY_POLICY};
    sum_up(&line, rulings, &verdict);
    find_access(&line, &verdict);
    if (verdict.decision == DECISION_ALLOW) {
        verdict.on_host = runs_on_host(&line, rulings);
        if (verdict.on_host) {
            capset_add(arena, &verdict.diff, CAP_UNCONFINED, "listed in never_sandbox");
        }
        return verdict;
    }
    find_diff(&line, rulings, &verdict);
    if (verdict.decision != DECISION_DENY) {
        verdict.offers = find_offers(&line, rulings, verdict.decision);
    }
    return verdict;
}
