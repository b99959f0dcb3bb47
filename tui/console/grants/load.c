#include "tui/console/grants/grants.h"

#include "engine/approval/rule_uses.h"
#include "engine/approval/sessions.h"
#include "engine/base/path.h"
#include "engine/config/rule_file.h"
#include "engine/workspace/workspace.h"
#include "tui/format.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Store *store;
    const Host *host;
    GrantRows *all;

    Rules rules;        /* the owner's, then the workspace's */
    size_t owner_rules; /* how many are the owner's */
    const char *workspace;
    bool may_suggest;
    Grants grants;
} Reading;

/* Agents choose sessions' names, so the hash must be one that they cannot make collide. */
static void add_entry(Reading *reading, const char *identity, GrantRow entry)
{
    const char *name = str_format(reading->arena, "%d %s", (int)entry.kind, identity);
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const unsigned char *)name, strlen(name));
    memcpy(&entry.subject, hash, sizeof entry.subject);
    entry.subject = -(entry.subject & INT64_MAX) - 1;
    VECTOR_PUSH(reading->arena, reading->all, entry);
}

static const char *brief_path(const Reading *reading, const char *path)
{
    return path_abbreviate_home(reading->arena, reading->host->home, path);
}

static void add_problem(Reading *reading, const Error *error)
{
    const char *message = str_copy(reading->arena, error->message);
    add_entry(reading, message,
              (GrantRow){.kind = ROW_PROBLEM, .title = brief_path(reading, message), .scope = ""});
}

static void read_files(Reading *reading)
{
    Arena *arena = reading->arena;
    Config config;
    Error error;
    if (config_load(arena, reading->host, &config, &error)) {
        reading->rules = config.rules;
        reading->owner_rules = config.rules.count;
        reading->may_suggest = config.autonomy != AUTONOMY_CONTAINED;
    } else {
        add_problem(reading, &error);
    }
    Workspace workspace;
    if (!workspace_find(arena, reading->host, NULL, &workspace, &error) ||
        !config_load_workspace(arena, workspace.root, &config, &error)) {
        add_problem(reading, &error);
        return;
    }
    reading->workspace = brief_path(reading, workspace.root);
    for (size_t i = 0; i < config.rules.count; i++) {
        VECTOR_PUSH(arena, &reading->rules, config.rules.items[i]);
    }
}

static const char *rule_title(Arena *arena, const Rule *rule)
{
    if (rule->prefix.count > 0) {
        return str_format(arena, "%s *", strings_join(arena, &rule->prefix, " "));
    }
    return rule->glob ? rule->glob : str_format(arena, "/%s/", rule->regex);
}

static bool add_suggestions(Reading *reading, Error *error)
{
    Arena *arena = reading->arena;
    Suggestions suggestions = {0};
    if (reading->may_suggest && !suggestions_list(reading->store, arena, &reading->rules,
                                                  &reading->grants, &suggestions, error)) {
        return false;
    }
    for (size_t i = 0; i < suggestions.count; i++) {
        const Suggestion *suggestion = &suggestions.items[i];
        add_entry(reading, suggestion->key,
                  (GrantRow){.kind = ROW_SUGGESTION,
                             .title = rule_title(arena, &suggestion->rule),
                             .scope = ACTION_NAMES[suggestion->rule.action],
                             .count = suggestion->approvals,
                             .last_ms = suggestion->last_ms,
                             .rule = &suggestion->rule,
                             .suggestion = suggestion,
                             .source = brief_path(reading, rule_file_path(arena, reading->host))});
    }
    return true;
}

static void add_grants(Reading *reading)
{
    Arena *arena = reading->arena;
    for (size_t i = reading->grants.count; i-- > 0;) {
        const Grant *grant = &reading->grants.items[i];
        add_entry(
            reading, str_format(arena, "%" PRId64, grant->id),
            (GrantRow){.kind = ROW_GRANT,
                       .title = format_pattern(arena, reading->host->home, grant->terms.pattern),
                       .scope = SCOPE_NAMES[grant->scope],
                       .workspace = brief_path(reading, grant->workspace),
                       .count = grant->uses,
                       .last_ms = grant->last_used_ms,
                       .grant = grant});
    }
}

static bool add_sessions(Reading *reading, Error *error)
{
    Sessions sessions = {0};
    if (!sessions_list(reading->store, reading->arena, &sessions, error)) {
        return false;
    }
    for (size_t i = 0; i < sessions.count; i++) {
        const Session *session = &sessions.items[i];
        Grants own = {0};
        for (size_t k = 0; k < reading->grants.count; k++) {
            if (str_equal(reading->grants.items[k].session, session->name)) {
                VECTOR_PUSH(reading->arena, &own, reading->grants.items[k]);
            }
        }
        add_entry(reading, session->name,
                  (GrantRow){.kind = ROW_SESSION,
                             .title = session->name,
                             .scope = "",
                             .count = (int64_t)own.count,
                             .last_ms = session->last_seen_ms,
                             .grant = own.items});
    }
    return true;
}

static bool add_rules(Reading *reading, Error *error)
{
    Arena *arena = reading->arena;
    RuleUses *uses = arena_array(arena, reading->rules.count, sizeof(RuleUses));
    if (!rule_uses_read(reading->store, &reading->rules, uses, error)) {
        return false;
    }
    for (size_t i = 0; i < reading->rules.count; i++) {
        const Rule *rule = &reading->rules.items[i];
        const char *source = str_format(arena, "%s:%u", brief_path(reading, doc_file(rule->origin)),
                                        rule->origin->line);
        add_entry(reading, str_format(arena, "%s %s", source, rule_identity(arena, rule)),
                  (GrantRow){.kind = ROW_RULE,
                             .title = rule_title(arena, rule),
                             .scope = ACTION_NAMES[rule->action],
                             .workspace = i < reading->owner_rules ? NULL : reading->workspace,
                             .count = uses[i].count,
                             .last_ms = uses[i].last_ms,
                             .rule = rule,
                             .source = source});
    }
    return true;
}

bool grants_view_read(Console *console, Arena *arena, GrantRows *all, Error *error)
{
    Reading reading = {
        .arena = arena, .store = console->store, .host = &console->engine->host, .all = all};
    read_files(&reading);
    if (!grants_list(reading.store, arena, &reading.grants, error) ||
        !add_suggestions(&reading, error)) {
        return false;
    }
    add_grants(&reading);
    return add_sessions(&reading, error) && add_rules(&reading, error);
}

const GrantRow *grants_view_selected(const GrantsView *grants_view)
{
    return grants_view->shown_count > 0 ? grants_view->shown[grants_view->selected] : NULL;
}

Style grant_row_role(const GrantRow *entry)
{
    static const Style ACTION_ROLES[] = {
        [ACTION_ALLOW] = ROLE_GOOD,      [ACTION_SANDBOX] = ROLE_GOOD, [ACTION_ASK] = ROLE_WARNING,
        [ACTION_ESCALATE] = ROLE_DANGER, [ACTION_DENY] = ROLE_DANGER,
    };
    switch (entry->kind) {
    case ROW_PROBLEM:
        return ROLE_DANGER;
    case ROW_SUGGESTION:
        return ROLE_STRANGE;
    case ROW_GRANT:
        return entry->grant->session ? ROLE_ACCENT : ROLE_GOOD;
    case ROW_RULE:
        return ACTION_ROLES[entry->rule->action];
    default:
        return ROLE_ACCENT;
    }
}
