#include "engine/policy/line.h"

#include "engine/base/path.h"
#include "engine/caps/workspace_scan.h"
#include "engine/policy/binding_rules.h"

static void add_bounded(Line *line, CapSet *set, const Capability *need)
{
    if (set->count < MOST_NEEDS) {
        capset_add(line->arena, set, need->kind, need->value);
    } else if (!capset_has(set, need->kind, need->value)) {
        line->too_many_needs = true;
    }
}

static bool is_allowed_host(const Line *line, const Capability *need)
{
    const Strings *allowed = &line->question->config->allowed_hosts;
    for (size_t i = 0; line->question->enforcement.lists_hosts && i < allowed->count; i++) {
        if (capability_includes(&(Capability){CAP_NET, allowed->items[i]}, need)) {
            return true;
        }
    }
    return false;
}

static void add_extra(Line *line, Item *item, const Capability *need, Place place)
{
    if (place == PLACE_OWN) {
        item->forbidden = str_format(line->arena, "%s is Bailiff's own", need->value);
    } else if (place == PLACE_DENIED) {
        const Rule *rule =
            places_find_rule(line->places, need->value, need->kind == CAP_WRITE, ACTION_DENY);
        item->forbidden =
            rule ? str_format(line->arena, "%s is denied by %s", need->value, rule->citation)
                 : str_format(line->arena, "%s is in paths.deny", need->value);
    }
    if (!is_allowed_host(line, need)) {
        add_bounded(line, &item->own_needs, need);
        add_bounded(line, &line->needs, need);
    }
}

static bool is_read_only(const Line *line)
{
    return line->question->fixed_mode && *line->question->fixed_mode == MODE_READ_ONLY;
}

static bool is_in_workspace(const Line *line, const char *path)
{
    const Workspace *workspace = &line->places->workspace;
    return path_within(workspace->root, path) ||
           (workspace->git_common && path_within(workspace->git_common, path));
}

static void add_named(Line *line, Item *item, const Capability *need)
{
    const Place place = line_place_of(line, need);
    if (need->kind == CAP_WRITE && is_in_workspace(line, need->value) && place < PLACE_DENIED) {
        if (is_read_only(line)) {
            return;
        }
        item->writes_workspace = true;
    }
    if (place == PLACE_GIT) {
        add_bounded(line, &line->git, need);
    } else if (place >= PLACE_OUTSIDE) {
        add_extra(line, item, need, place);
    }
}

static Item gather_item(Line *line, const Part *part, PartKeys keys, PartKeys in_line)
{
    const PolicyQuestion *question = line->question;
    const Conditions *conditions = &question->conditions;
    const RuleMatch owners = rules_match(line->arena, &question->config->rules, part, conditions);
    const RuleMatch workspaces =
        rules_match(line->arena, &question->workspace_config->rules, part, conditions);
    Item item = {
        .part = part,
        .keys = keys,
        .keys_in_line = in_line,
        .rule = owners.winner,
        .workspace_rule = workspaces.winner,
        .possible_rule = owners.possible ? owners.possible : workspaces.possible,
        .doubt = owners.doubt ? owners.doubt : workspaces.doubt,
        .writes_workspace =
            !is_read_only(line) && (part->writes_workspace || part->level == RISK_UNKNOWN),
    };
    item.binding_rule = binding_rule_find(line->arena, question, part);
    if (rule_permits(item.rule)) {
        item.rule_access = rule_access(line->arena, line->places, item.rule);
    }
    for (size_t i = 0; i < part->needs.count; i++) {
        add_named(line, &item, &part->needs.items[i]);
    }
    return item;
}

/* Flags, the directory and the workspace belong to no one part. They are gathered as an item of
 * their own, which the parts then answer for. */
static Item gather_flags(Line *line)
{
    const CapSet *requested = &line->question->requested;
    Item flags = {0};
    for (size_t i = 0; i < requested->count; i++) {
        const Capability *need = &requested->items[i];
        const Place place = line_place_of(line, need);
        if (place == PLACE_WORKSPACE || place == PLACE_AMBIENT) {
            add_named(line, &flags, need);
        } else {
            add_extra(line, &flags, need, place);
        }
    }
    add_named(line, &flags, &(Capability){CAP_READ, line->places->host->cwd});
    return flags;
}

static void choose_mode(Line *line, Item *flags)
{
    bool writes = flags->writes_workspace;
    for (size_t i = 0; i < line->items.count; i++) {
        writes = writes || line->items.items[i].writes_workspace;
    }
    const Mode lowest = writes ? MODE_WORKSPACE_WRITE : MODE_READ_ONLY;
    line->mode = line->question->fixed_mode ? *line->question->fixed_mode : lowest;

    const CapKind kind = line->mode == MODE_READ_ONLY ? CAP_READ : CAP_WRITE;
    add_named(line, flags, &(Capability){kind, line->places->workspace.root});
    if (line->mode == MODE_FULL_ACCESS) {
        add_extra(line, flags, &(Capability){CAP_MODE, MODE_NAMES[MODE_FULL_ACCESS]},
                  PLACE_OUTSIDE);
    }
}

/* What code needs cannot be read from its words, so what its rule or grant holds is taken as its
 * need. The line's other parts must then be covered for that too. */
static void add_supplied(Line *line, Item *item)
{
    const Grant *grant = cover_grant(line, item, &item->own_needs);
    grant = grant ? grant : cover_latest_grant(line, item);
    CapSet supplied = rule_access_supplies(line->arena, line->places, &item->rule_access);
    if (grant) {
        capset_add_all(line->arena, &supplied, &grant->terms.capabilities);
        line->ties_grants |= str_equal(grant->terms.key, item->keys_in_line.exact);
    }
    for (size_t i = 0; i < supplied.count; i++) {
        const Capability *capability = &supplied.items[i];
        if (cover_can_be_supplied(line, capability)) {
            add_extra(line, item, capability, line_place_of(line, capability));
        }
    }
}

static bool is_named_by_part(const Line *line, const Capability *need)
{
    for (size_t i = 0; i < line->items.count; i++) {
        if (capset_has(&line->items.items[i].own_needs, need->kind, need->value)) {
            return true;
        }
    }
    return false;
}

/* Among several commands, the access of a flag is that of the one that names it too. */
static void find_common(Line *line, const Item *flags)
{
    for (size_t i = 0; i < flags->own_needs.count; i++) {
        const Capability *need = &flags->own_needs.items[i];
        const bool is_shared_access =
            line->commands && need->kind <= CAP_ENV &&
            capset_has(&line->question->requested, need->kind, need->value);
        if (!is_shared_access || !is_named_by_part(line, need)) {
            VECTOR_PUSH(line->arena, &line->common, *need);
            line->ties_grants |= is_shared_access;
        }
    }
}

/* Every part that is not safe answers for the whole line's needs, since they share one sandbox. If
 * all are safe, or there is to be no sandbox, each answers for the flags. */
static void share_needs(Line *line, const Item *flags)
{
    const bool all_answer =
        line->question->analysis->level == RISK_SAFE || line->mode == MODE_FULL_ACCESS;
    CapSet *shared = ARENA_NEW(line->arena, CapSet); /* the Line itself is returned by value */
    *shared = line->needs;
    for (size_t i = 0; i < line->items.count; i++) {
        Item *item = &line->items.items[i];
        item->forbidden = item->forbidden ? item->forbidden : flags->forbidden;
        if (all_answer) {
            capset_add_all(line->arena, &item->own_needs, &line->common);
        }
        item->needs = item->part->level == RISK_SAFE ? &item->own_needs : shared;
    }
}

static void find_command_sockets(Line *line)
{
    for (size_t i = 0; i < line->needs.count; i++) {
        if (places_command_socket(line->arena, line->places, &line->needs.items[i]).path) {
            VECTOR_PUSH(line->arena, &line->command_sockets, line->needs.items[i]);
        }
    }
}

static void find_unenforced(Line *line)
{
    const Enforcement *backend = &line->question->enforcement;
    const char *gap = NULL;
    if (!backend->confines_writes) {
        gap = "does not confine writes";
    } else if (!backend->confines_network && !capset_has_kind(&line->needs, CAP_NET)) {
        gap = "does not confine the network";
    } else if (!backend->guards_protected_names && line->mode == MODE_WORKSPACE_WRITE) {
        gap = "does not guard git's hooks and other protected names";
    }
    if (gap) {
        capset_add(line->arena, &line->unenforced, CAP_UNCONFINED,
                   str_format(line->arena, "the %s backend %s", backend->name, gap));
    }
}

static const Grant *find_trust(const Line *line)
{
    const Grants *grants = &line->question->grants;
    const char *key = grants->count ? pattern_trust_key(line->arena, line->question->salt) : NULL;
    for (size_t i = 0; key && i < grants->count; i++) {
        if (str_equal(grants->items[i].terms.key, key)) {
            return &grants->items[i];
        }
    }
    return NULL;
}

Line line_gather(Arena *arena, const PolicyQuestion *question)
{
    static const Part NO_COMMAND = {.program = "", .reason = "does nothing"};
    Line line = {.arena = arena,
                 .question = question,
                 .places = question->places,
                 .classified = arena_array(arena, CLASSIFIED_NEEDS, sizeof(ClassifiedNeed))};
    const Analysis *analysis = question->analysis;

    const LineKeys *keys =
        question->keys ? question->keys : policy_line_keys(arena, analysis, question->salt);
    line.commands = keys->commands;
    VECTOR_PRESIZE(arena, &line.items, analysis->parts.count);
    for (size_t i = 0; i < analysis->parts.count; i++) {
        VECTOR_PUSH(
            arena, &line.items,
            gather_item(&line, &analysis->parts.items[i], keys->parts[i], keys->in_line[i]));
    }
    if (analysis->parts.count == 0) {
        const PartKeys own = pattern_keys(arena, &NO_COMMAND, question->salt);
        VECTOR_PUSH(arena, &line.items, gather_item(&line, &NO_COMMAND, own, (PartKeys){0}));
    }
    line.items.items[0].binding_rule =
        binding_rule_add_line(arena, question, line.items.items[0].binding_rule);
    Item flags = gather_flags(&line);
    choose_mode(&line, &flags);
    for (size_t i = 0; i < line.items.count; i++) {
        if (line.items.items[i].part->runs_code) {
            add_supplied(&line, &line.items.items[i]);
        }
    }
    find_common(&line, &flags);
    share_needs(&line, &flags);
    find_command_sockets(&line);
    find_unenforced(&line);
    line.trust = find_trust(&line);
    return line;
}
