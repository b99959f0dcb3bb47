#include "engine/base/path.h"
#include "tui/agent/setup/gemini_allowance.h"
#include "tui/agent/setup/open_routes.h"
#include "tui/agent/setup/settings_save.h"
#include "tui/cli/agents/setup_trust.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

typedef struct {
    const Agent *agent;
    Workspace workspace;
    const char *program;
    Settings settings;
} Setup;

static const Option OPTIONS[] = {
    {"--project", .help = "edit this workspace's settings, not the user's"},
    {"--remove", .help = "take the hook out again"},
    {"--trust", .help = "also trust this workspace, without asking"},
    {"--no-trust", .help = "do not offer to trust this workspace"},
    {0},
};

static const char *shown_path(const Cli *cli, const char *path)
{
    return path_abbreviate_home(cli->arena, cli->engine->host.home, path);
}

static void print_changed_line(Arena *arena, char sign, const char *line)
{
    Text shown = text_new(arena);
    for (const char *at = line; *at; at++) {
        if (*at == '\t') {
            text_add(&shown, "    ");
        } else if (*at != '\r') {
            text_add_char(&shown, *at);
        }
    }
    print_line(arena, "%c %s", sign, text_string(&shown));
}

/* Without the lines around it, because settings hold API keys. */
static void print_change(const Cli *cli, const Settings *old, const char *written)
{
    Arena *arena = cli->arena;
    const char *target = path_resolve(arena, old->path);
    const char *verb = old->bytes ? "Changed" : "Created";
    print_line(arena, "%s %s%s%s", written ? verb : "Removed", shown_path(cli, old->path),
               str_equal(target, old->path) ? "" : " -> ",
               str_equal(target, old->path) ? "" : shown_path(cli, target));
    const char *old_extra = NULL;
    const char *new_extra = NULL;
    /* It may lie far from the hook, so in a file that stays it is shown apart. */
    const bool stays = old->bytes && written;
    const char *old_rest = stays ? settings_split_extra(old, old->bytes, &old_extra) : old->bytes;
    const char *new_rest = stays ? settings_split_extra(old, written, &new_extra) : written;
    const Strings before = strings_split(arena, old_rest ? old_rest : "", '\n');
    const Strings after = strings_split(arena, new_rest ? new_rest : "", '\n');
    const size_t shorter = before.count < after.count ? before.count : after.count;
    size_t head = 0;
    while (head < shorter && str_equal(before.items[head], after.items[head])) {
        head++;
    }
    size_t tail = 0;
    while (head + tail < shorter &&
           str_equal(before.items[before.count - 1 - tail], after.items[after.count - 1 - tail])) {
        tail++;
    }
    for (size_t i = head; i + tail < before.count; i++) {
        print_changed_line(arena, '-', before.items[i]);
    }
    for (size_t i = head; i + tail < after.count; i++) {
        print_changed_line(arena, '+', after.items[i]);
    }
    if (!old_extra != !new_extra) {
        print_changed_line(arena, new_extra ? '+' : '-', new_extra ? new_extra : old_extra);
    }
    print_line(arena, "%s", "");
}

static void print_next_steps(const Cli *cli, const Setup *setup)
{
    Arena *arena = cli->arena;
    const Agent *agent = setup->agent;
    const bool is_project = cli_has(cli, "--project");
    const char *disabled_by = settings_disabled_by(&setup->settings);
    if (disabled_by) {
        print_line(arena, "  - Take \"%s\" out of that file: it switches every hook off.",
                   disabled_by);
    }
    print_line(arena, "  - Restart %s, so that it reads the hook.", agent->title);
    const Strings routes = open_routes_find(arena, &cli->engine->host, &setup->workspace, agent);
    for (size_t i = 0; i < routes.count; i++) {
        print_line(arena, "  - %s", routes.items[i]);
    }
    if (agent->kind == AGENT_CODEX) {
        print_line(arena, "  - Start Codex with --sandbox danger-full-access, once the hook is "
                          "trusted: Bailiff's sandbox cannot start inside Codex's.");
    }
    if (is_project) {
        print_line(arena, "  - Let %s trust this folder, or it may ignore the project's settings.",
                   agent->title);
        print_line(arena,
                   "  - Before you commit the file: it names this machine's path to Bailiff.");
    }
    if (!setup->workspace.holds_home && path_within(setup->workspace.root, setup->program)) {
        print_line(arena,
                   "  - Install Bailiff and run this again: the hook's program is inside this "
                   "workspace, where a command could replace it.");
    }
    print_line(arena, "  - Keep the console open in another terminal, to answer requests: bailiff");
}

static int fail_untouched(Cli *cli)
{
    print_notice(cli->arena, "%s (the settings were not changed)", cli->error.message);
    return STATUS_FAILED;
}

static bool add_allowance(Cli *cli, const Setup *setup)
{
    const Host *host = &cli->engine->host;
    if (setup->agent->kind != AGENT_GEMINI ||
        gemini_allowance_is_current(cli->arena, host, setup->program)) {
        return true;
    }
    if (!gemini_allowance_write(cli->arena, host, setup->program, &cli->error)) {
        return error_prefix(&cli->error,
                            "the hook is set, but Gemini CLI's allow rules will not match");
    }
    print_line(cli->arena, "Wrote %s, so that Gemini CLI's allow rules still count.",
               shown_path(cli, gemini_allowance_path(cli->arena, host)));
    return true;
}

/* It stays while the user's settings or this project's still have the hook. */
static bool remove_allowance(Cli *cli, const Setup *setup)
{
    const Host *host = &cli->engine->host;
    const char *project = cli_has(cli, "--project") ? NULL : setup->workspace.root;
    Settings other;
    Error unusable;
    return setup->agent->kind != AGENT_GEMINI ||
           (settings_read(cli->arena, setup->agent,
                          settings_path(cli->arena, host, setup->agent, project), &other,
                          &unusable) &&
            settings_programs(&other, setup->program).count) ||
           gemini_allowance_remove(cli->arena, host, &cli->error);
}

static int add_hook(Cli *cli, const Setup *setup)
{
    const Settings *settings = &setup->settings;
    const char *written = NULL;
    if (!settings_install(&cli->engine->host, settings, setup->program, &written, &cli->error)) {
        return fail_untouched(cli);
    }
    if (!add_allowance(cli, setup)) {
        return cli_fail(cli);
    }
    if (str_equal(written, settings->bytes)) {
        print_line(cli->arena,
                   "%s already has the hook, in %s. If you have not yet:", setup->agent->title,
                   shown_path(cli, settings->path));
    } else {
        print_change(cli, settings, written);
        if (settings_has_bad_mark(settings)) {
            print_line(cli->arena, "The byte order mark is gone, because %s may not read past one.",
                       setup->agent->title);
        }
        print_line(cli->arena, "%s has the hook. Left for you to do:", setup->agent->title);
    }
    print_next_steps(cli, setup);
    return setup_offer_trust(cli, &setup->workspace) ? STATUS_OK : cli_fail(cli);
}

static int remove_hook(Cli *cli, const Setup *setup)
{
    const Settings *settings = &setup->settings;
    const char *written = NULL;
    if (!settings_uninstall(&cli->engine->host, settings, setup->program, &written, &cli->error) ||
        !remove_allowance(cli, setup)) {
        return cli_fail(cli);
    }
    if (str_equal(written, settings->bytes)) {
        print_line(cli->arena, "%s has no hook of Bailiff's, so nothing was changed.",
                   shown_path(cli, settings->path));
        return STATUS_OK;
    }
    print_change(cli, settings, written);
    print_line(cli->arena, "Restart %s. Grants and trust stay; `bailiff grants` lists them.",
               setup->agent->title);
    return STATUS_OK;
}

static bool read_arguments(Cli *cli, Setup *setup)
{
    setup->agent = agent_find(cli->operands.items[0]);
    if (!setup->agent) {
        return cli_reject(cli, "AGENT", "claude, codex, gemini or cursor", cli->operands.items[0]);
    }
    const bool trusts = cli_has(cli, "--trust");
    if (trusts && (cli_has(cli, "--no-trust") || cli_has(cli, "--remove"))) {
        return error_set(&cli->error, "--trust goes with neither --no-trust nor --remove");
    }
    if (!workspace_find(cli->arena, &cli->engine->host, NULL, &setup->workspace, &cli->error)) {
        return false;
    }
    if (cli_has(cli, "--project") && setup->workspace.holds_home) {
        return error_set(&cli->error,
                         "--project: %s holds your home directory; run this in a "
                         "project",
                         setup->workspace.root);
    }
    return !trusts || setup_check_trustable(cli, &setup->workspace);
}

static int run(Cli *cli)
{
    Setup setup = {0};
    if (!read_arguments(cli, &setup)) {
        return cli_fail_usage(cli);
    }
    const char *project = cli_has(cli, "--project") ? setup.workspace.root : NULL;
    const char *path = settings_path(cli->arena, &cli->engine->host, setup.agent, project);
    setup.program = settings_own_program(cli->arena, &cli->error);
    if (!setup.program ||
        !settings_read(cli->arena, setup.agent, path, &setup.settings, &cli->error)) {
        return fail_untouched(cli);
    }
    return cli_has(cli, "--remove") ? remove_hook(cli, &setup) : add_hook(cli, &setup);
}

const Command SETUP_COMMAND = {
    .name = "setup",
    .operands = "AGENT",
    .summary = "Add the hook to the settings of claude, codex, gemini or cursor",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff setup claude\n"
                "bailiff setup codex --project --trust\n"
                "bailiff setup gemini --remove",
    .run = run,
};
