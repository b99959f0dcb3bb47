#include "engine/policy/line.h"

static const char *asking_identity(const Line *line, const Rule *rule)
{
    const bool asks = rule && (rule->action == ACTION_ASK || rule->action == ACTION_ESCALATE);
    return asks ? rule_identity(line->arena, rule) : NULL;
}

const char *cover_asking_rules(const Line *line, const Item *item)
{
    const char *owners = asking_identity(line, item->rule);
    const char *workspaces = asking_identity(line, item->workspace_rule);
    if (owners && workspaces) {
        return str_format(line->arena, "%s; %s", owners, workspaces);
    }
    return owners ? owners : workspaces;
}

static bool stays_in_workspace(const CapSet *capabilities)
{
    return capabilities->count == (capset_has(capabilities, CAP_WRITE, ANY_WORKTREE) ? 1 : 0);
}

static bool matches(const Line *line, const Item *item, const GrantTerms *terms)
{
    const bool exact = item->keys.exact && str_equal(terms->key, item->keys.exact);
    const bool wildcard = item->keys.wildcard && str_equal(terms->key, item->keys.wildcard);
    if ((!exact && !wildcard) || terms->level < item->part->level) {
        return false;
    }
    /* The same program can come to run code, as tar does with --to-command. */
    if (wildcard && item->part->runs_code && !stays_in_workspace(&terms->capabilities)) {
        return false;
    }
    const char *asking = cover_asking_rules(line, item);
    return !asking || str_equal(terms->rule, asking);
}

static bool covers_all(const Line *line, const CapSet *held, const CapSet *needs)
{
    for (size_t i = 0; i < needs->count; i++) {
        if (!places_cover(line->places, held, &needs->items[i])) {
            return false;
        }
    }
    return true;
}

static bool covers(const Line *line, const Item *item, const CapSet *held, const CapSet *needs)
{
    return (!item->writes_workspace || capset_has(held, CAP_WRITE, ANY_WORKTREE)) &&
           covers_all(line, held, needs) && covers_all(line, held, &line->unenforced);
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
    return rule_permits(item->rule) && (!is_network || line->question->enforcement.lists_hosts) &&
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
