#include "engine/base/path.h"
#include "engine/config/rule_file.h"
#include "engine/pipeline/plan/selection.h"
#include "engine/workspace/workspace.h"
#include "tui/agent/import/import.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/format.h"

static json_t *rule_to_json(Arena *arena, const Rule *rule)
{
    const CapSet access = rule_written_access(arena, rule);
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "action", ACTION_NAMES[rule->action]);
    json_put(arena, object, "prefix",
             rule->prefix.count ? json_new_strings(arena, &rule->prefix) : json_null());
    json_put_string(arena, object, "glob", rule->glob);
    json_put_string(arena, object, "regex", rule->regex);
    json_put_string(arena, object, "path", rule->path);
    json_put_bool(arena, object, "only_writes", rule->only_writes);
    json_put_string(arena, object, "when", rule->when);
    json_put_number(arena, object, "priority", rule->priority);
    json_put_bool(arena, object, "dangerous", rule->dangerous);
    json_put_string(arena, object, "backend", rule->backend);
    json_put_string(arena, object, "message", rule->message);
    json_put(arena, object, "capabilities", capset_to_json(arena, &access));
    json_put_string(arena, object, "file", doc_file(rule->origin));
    json_put_number(arena, object, "line", rule->origin->line);
    return object;
}

static void print_rules(const Cli *cli, const Rules *rules)
{
    Arena *arena = cli->arena;
    const char *home = cli->engine->host.home;
    const char *file = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        const Rule *rule = &rules->items[i];
        if (cli_has(cli, "--json")) {
            print_json(arena, rule_to_json(arena, rule));
            continue;
        }
        if (!str_equal(file, doc_file(rule->origin))) {
            file = doc_file(rule->origin);
            print_line(arena, "%s", path_abbreviate_home(arena, home, file));
        }
        print_line(arena, "%5u  %s", rule->origin->line, format_rule(arena, home, rule));
    }
}

static int list_rules(Cli *cli)
{
    Workspace workspace;
    const Rules *own = &cli->engine->config.rules;
    Config workspace_config;
    if (!workspace_find(cli->arena, &cli->engine->host, NULL, &workspace, &cli->error) ||
        !config_load_workspace(cli->arena, workspace.root, &workspace_config, &cli->error)) {
        return cli_fail_usage(cli);
    }
    print_rules(cli, own);
    print_rules(cli, &workspace_config.rules);
    if (!cli_has(cli, "--json") && own->count + workspace_config.rules.count == 0) {
        print_line(cli->arena, "No rules. See 'bailiff rules add --help'.");
    }
    return STATUS_OK;
}

static bool store_rules(Cli *cli, const Rules *rules)
{
    const Host *host = &cli->engine->host;
    size_t added = 0;
    if (!rule_file_add(cli->arena, host, rules, &added, &cli->error)) {
        return false;
    }
    const char *known = str_format(cli->arena, "; %zu already there", rules->count - added);
    print_line(cli->arena, "Added %zu rule%s to %s%s.", added, added == 1 ? "" : "s",
               path_abbreviate_home(cli->arena, host->home, rule_file_path(cli->arena, host)),
               added < rules->count ? known : "");
    return true;
}

/* In a rule a relative path starts at the workspace; on the command line it starts here. */
static Strings absolute_paths(const Cli *cli, const char *option)
{
    Strings paths = cli_values(cli, option);
    for (size_t i = 0; i < paths.count; i++) {
        const char first = paths.items[i][0];
        if (first && first != '~' && first != '$') {
            paths.items[i] = path_normalise(
                cli->arena, path_join(cli->arena, cli->engine->host.cwd, paths.items[i]));
        }
    }
    return paths;
}

static bool read_priority(Cli *cli, int64_t *priority)
{
    const char *text = cli_value(cli, "--priority");
    if (text && !str_to_number(text + (*text == '-'), priority)) {
        return cli_reject(cli, "--priority", "a whole number", text);
    }
    *priority = text && *text == '-' ? -*priority : *priority;
    return true;
}

static bool read_rule(Cli *cli, Rule *rule)
{
    const int action = str_index(ACTION_NAMES, cli->operands.items[0]);
    if (action < 0) {
        return cli_reject(cli, "ACTION", "allow, sandbox, ask, escalate or deny",
                          cli->operands.items[0]);
    }
    const Strings words = {cli->operands.items + 1, cli->operands.count - 1, 0};
    *rule = (Rule){
        .action = (RuleAction)action,
        .prefix = words.count == 1 ? strings_split(cli->arena, words.items[0], ' ') : words,
        .glob = cli_value(cli, "--glob"),
        .regex = cli_value(cli, "--regex"),
        .when = cli_value(cli, "--when"),
        .message = cli_value(cli, "--message"),
        .backend = cli_value(cli, "--backend"),
        .dangerous = cli_has(cli, "--dangerous"),
        .read = absolute_paths(cli, "--read"),
        .write = absolute_paths(cli, "--write"),
        .socket = absolute_paths(cli, "--socket"),
        .net = cli_values(cli, "--net"),
        .env = cli_values(cli, "--env"),
        .listen = cli_values(cli, "--listen"),
    };
    return read_priority(cli, &rule->priority) && rule_file_check(cli->arena, rule, &cli->error) &&
           backend_check_rule(cli->arena, cli->engine->registry, rule, &cli->error);
}

static int add_rule(Cli *cli)
{
    Rule rule;
    if (!read_rule(cli, &rule)) {
        return cli_fail_usage(cli);
    }
    return store_rules(cli, &(Rules){&rule, 1, 1}) ? STATUS_OK : cli_fail(cli);
}

static int import_file(Cli *cli)
{
    const Host *host = &cli->engine->host;
    Import import = {0};
    if (!import_rules(cli->arena, host, cli->operands.items[0], &import, &cli->error)) {
        return cli_fail(cli);
    }
    if (cli_has(cli, "--dry-run")) {
        for (size_t i = 0; i < import.rules.count; i++) {
            print_line(cli->arena, "%s",
                       format_rule(cli->arena, host->home, &import.rules.items[i]));
        }
    } else if (!store_rules(cli, &import.rules)) {
        return cli_fail(cli);
    }
    for (size_t i = 0; i < import.left_out.count; i++) {
        print_line(cli->arena, "Not carried over: %s", import.left_out.items[i]);
    }
    return STATUS_OK;
}

const Command RULES_LIST_COMMAND = {
    .name = "rules list",
    .summary = "List your rules and this workspace's",
    .options = JSON_ONLY_OPTIONS,
    .examples = "bailiff rules list",
    .run = list_rules,
};

static const Option ADD_OPTIONS[] = {
    {"--glob", "GLOB", "match the whole command, in place of its first words", false},
    {"--regex", "REGEX", "search the whole command, in place of its first words", false},
    {"--when", "EXPR", "match only if this JavaScript holds for argv, cwd, risk and session",
     false},
    {"--priority", "N", "the highest wins (0)", false},
    {"--message", "TEXT", "shown when the rule asks or denies", false},
    {"--dangerous", NULL, "also cover Dangerous commands", false},
    {"--backend", "NAME", "run the line on this backend", false},
    {"--read", "PATH", "cover and supply reading this; a glob only covers", true},
    {"--write", "PATH", "the same for writing", true},
    {"--net", "HOST[:PORT]|all", "cover and supply this host", true},
    {"--listen", "PORT", "the same for a port to serve on", true},
    {"--socket", "PATH", "the same for a Unix socket", true},
    {"--env", "NAME", "the same for a variable", true},
    {0},
};

const Command RULES_ADD_COMMAND = {
    .name = "rules add",
    .operands = "ACTION [WORD...]",
    .summary = "Add a rule: allow, sandbox, ask, escalate or deny",
    .options = ADD_OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .examples = "bailiff rules add allow make test\n"
                "bailiff rules add deny --message 'Open a pull request' -- git push --force\n"
                "bailiff rules add ask --regex '^terraform (apply|destroy)'",
    .run = add_rule,
};

static const Option IMPORT_OPTIONS[] = {
    {"--dry-run", NULL, "show the rules, and add none", false},
    {0},
};

const Command RULES_IMPORT_COMMAND = {
    .name = "rules import",
    .operands = "FILE",
    .summary = "Add the rules of a Claude Code settings.json or a Codex .rules file",
    .options = IMPORT_OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff rules import ~/.claude/settings.json\n"
                "bailiff rules import --dry-run ~/.codex/rules/default.rules",
    .run = import_file,
};
