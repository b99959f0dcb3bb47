#include "engine/policy/line.h"

const char *cover_asking_rules(const Line *line, const Item *item)
{
    const Rule *const rules[] = {item->rule, item->workspace_rule, item->possible_rule};
    Strings identities = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i] && !rule_permits(rules[i])) {
            strings_push(line->arena, &identities, rule_identity(line->arena, rules[i]));
        }
    }
    return identities.count ? strings_join(line->arena, &identities, "; ") : NULL;
}

static bool stays_in_workspace(const CapSet *capabilities)
{
    return capabilities->count == (capset_has(capabilities, CAP_WRITE, ANY_WORKTREE) ? 1 : 0);
}

static bool has_key(const GrantTerms *terms, const char *key)
{
    return key && str_equal(terms->key, key);
}

bool cover_is_wildcard(const Item *item, const GrantTerms *terms)
{
    return has_key(terms, item->keys.wildcard) || has_key(terms, item->keys_in_line.wildcard);
}

static bool matches(const Line *line, const Item *item, const GrantTerms *terms)
{
    const bool exact = has_key(terms, item->keys.exact) || has_key(terms, item->keys_in_line.exact);
    const bool wildcard = cover_is_wildcard(item, terms);
    if ((!exact && !wildcard) || terms->level < item->part->level) {
        return false;
    }
    /* The same program can come to run code, as tar does with --to-command. */
    if (wildcard && item->part->runs_code && !stays_in_workspace(&terms->capabilities)) {
        return false;
    }
    /* It was given for listed hosts, without the escalation that the whole network takes. */
    if (wildcard && line_shares_host_network(line, &terms->capabilities)) {
        return false;
    }
    /* Such a socket takes an escalation, which is remembered for the exact words. */
    if (wildcard && capset_has_kind(&line->command_sockets, CAP_SOCKET) &&
        item->part->level != RISK_SAFE) {
        return false;
    }
    const char *asking = cover_asking_rules(line, item);
    return !asking || str_equal(terms->rule, asking);
}

/* The part that has the need must still be covered for it by a rule or grant of its own. */
static bool may_run_beside(const Line *line, const Item *item, const CapSet *held,
                           const Capability *need)
{
    return capset_has_kind(held, CAP_BESIDE) && line_needs_for_another(line, item, need) &&
           capset_has(held, CAP_BESIDE, capability_beside(line->arena, need).value);
}

static bool covers_all(const Line *line, const Item *item, const CapSet *held, const CapSet *needs)
{
    for (size_t i = 0; i < needs->count; i++) {
        const Capability *need = &needs->items[i];
        if (!places_cover(line->places, held, need) && !may_run_beside(line, item, held, need)) {
            return false;
        }
    }
    return true;
}

static bool covers(const Line *line, const Item *item, const CapSet *held, const CapSet *needs)
{
    return (!item->writes_workspace || capset_has(held, CAP_WRITE, ANY_WORKTREE)) &&
           covers_all(line, item, held, needs) && covers_all(line, item, held, &line->unenforced);
}

/* One grant must cover everything: leave to read a secret, and leave to reach a host, do not add
 * up to leave to do both. With NULL `needs`, any grant that matches will do. */
const Grant *cover_grant(const Line *line, const Item *item, const CapSet *needs)
{
    const Grants *grants = &line->question->grants;
    const Grant *latest = NULL;
    for (size_t i = 0; i < grants->count; i++) {
        const Grant *grant = &grants->items[i];
        if ((!latest || grant->id > latest->id) && matches(line, item, &grant->terms) &&
            (!needs || covers(line, item, &grant->terms.capabilities, needs))) {
            latest = grant;
        }
    }
    return latest;
}

const Grant *cover_latest_grant(const Line *line, const Item *item)
{
    return cover_grant(line, item, NULL);
}

bool cover_by_rule(const Line *line, const Item *item, const Capability *need)
{
    /* A rule lists hosts. It does not stand for the whole of the host's network. */
    const bool is_network = need->kind == CAP_NET || need->kind == CAP_LISTEN;
    const bool runs_commands = capset_has(&line->command_sockets, need->kind, need->value);
    return rule_permits(item->rule) && (!runs_commands || item->rule->dangerous) &&
           (!is_network || line->question->enforcement.lists_hosts) &&
           rule_access_covers(line->places, &item->rule_access, need);
}

/* Leaving the sandbox is never supplied: it has to be requested each time. */
bool cover_can_be_supplied(const Line *line, const Capability *capability)
{
    if (capability->kind >= CAP_BACKEND || str_equal(capability->value, ANY_WORKTREE)) {
        return false;
    }
    const Place place = line_place_of(line, capability);
    return place != PLACE_AMBIENT && place != PLACE_WORKSPACE && place < PLACE_DENIED;
}
