/* Finds the subcommand, opens the engine for it, and turns its result into an exit status. */
#include "backends/common/gateway/child/main.h"
#include "backends/registry.h"
#include "tui/agent/hook/answer.h"
#include "tui/cli/commands.h"
#include "tui/cli/help.h"
#include "tui/cli/output.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *const *argv;
    Cli cli;
    int status;
} Invocation;

/* Otherwise the database could be opened as descriptor 1, and be written to as output. */
static bool fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) {
            return false;
        }
    }
    return true;
}

static Strings without_first(const Strings *list, size_t count)
{
    return (Strings){list->items + count, list->count - count, 0};
}

/* The command with the longest name that the arguments start with. */
static const Command *find_command(Arena *arena, const Strings *arguments, size_t *name_words)
{
    const Command *found = NULL;
    *name_words = 0;
    for (const Command *const *command = COMMANDS; *command; command++) {
        const Strings name = strings_split(arena, (*command)->name, ' ');
        if (name.count > *name_words && strings_start_with(arguments, &name)) {
            found = *command;
            *name_words = name.count;
        }
    }
    return found;
}

static int fail_unknown_command(Cli *cli, const char *typed)
{
    Arena *arena = cli->arena;
    Strings names = {0};
    Strings in_group = {0};
    for (const Command *const *command = COMMANDS; *command; command++) {
        const char *name = (*command)->name;
        strings_push(arena, &names, str_copy_n(arena, name, strcspn(name, " ")));
        if (str_equal(names.items[names.count - 1], typed)) {
            strings_push(arena, &in_group, name);
        }
    }
    const char *meant =
        in_group.count ? strings_join(arena, &in_group, "' or '")
                       : str_nearest((const char *const *)strings_to_array(arena, &names), typed);
    error_set(&cli->error, "unknown %s '%s'; %s", *typed == '-' ? "option" : "command", typed,
              meant ? str_format(arena, "did you mean '%s'?", meant) : "see 'bailiff --help'");
    return cli_fail_usage(cli);
}

static int run_command(Cli *cli, const Strings *arguments)
{
    if (cli->command->starts_bare) {
        cli->operands = *arguments;
        return cli->command->run(cli);
    }
    if (!cli_parse(cli, arguments)) {
        return cli_fail_usage(cli);
    }
    if (cli_has(cli, HELP_OPTION.name)) {
        help_command(cli->arena, cli->command);
        return STATUS_OK;
    }
    const Strings environment = strings_from_array(cli->arena, (const char *const *)environ);
    cli->engine = engine_open(cli->arena, &environment, NULL, &BUILT_IN_BACKENDS, &cli->error);
    if (!cli->engine && !cli->command->tolerates_bad_config) {
        return cli_fail_usage(cli);
    }
    return cli->command->run(cli);
}

static int dispatch(Cli *cli, Strings arguments)
{
    static const char *const HELP[] = {"--help", "-h", "help", NULL};
    if (arguments.count == 0) {
        strings_push(cli->arena, &arguments, "console");
    }
    if (str_equal(arguments.items[0], "--version")) {
        print_line(cli->arena, "bailiff %s", BAILIFF_VERSION);
        return STATUS_OK;
    }
    if (str_index(HELP, arguments.items[0]) >= 0) {
        if (arguments.count == 1) {
            help_overview(cli->arena);
            return STATUS_OK;
        }
        arguments = without_first(&arguments, 1);
        strings_push(cli->arena, &arguments, HELP_OPTION.name);
    }
    size_t name_words = 0;
    cli->command = find_command(cli->arena, &arguments, &name_words);
    if (!cli->command && strings_contain(&arguments, HELP_OPTION.name) &&
        help_group(cli->arena, arguments.items[0])) {
        return STATUS_OK;
    }
    if (!cli->command) {
        return fail_unknown_command(cli, arguments.items[0]);
    }
    const Strings rest = without_first(&arguments, name_words);
    return run_command(cli, &rest);
}

static bool invoke(Arena *arena, void *context, Error *error)
{
    Invocation *invocation = context;
    invocation->status = dispatch(&invocation->cli, strings_from_array(arena, invocation->argv));
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_errno(error, "cannot write the output");
}

/* Before anything can fail, because an agent carries on when its hook does. */
static void arm_if_hook(int argc, char **argv)
{
    if (argc < 2 || !str_equal(argv[1], HOOK_COMMAND.name)) {
        return;
    }
    const Agent *agent = NULL;
    for (int i = 2; i < argc && !agent; i++) {
        agent = agent_find(argv[i]);
    }
    hook_answer_arm(agent);
}

int main(int argc, char **argv)
{
    gateway_child_main(argv[0]);
    arm_if_hook(argc, argv);
    AUTO_ARENA Arena *arena = arena_new();
    Invocation invocation = {.argv = (const char *const *)argv + (argc > 0), .cli.arena = arena};
    Error error = {"cannot start: out of memory, or no /dev/null"};

    /* A file size limit is then a failed write, reported like a full disk. */
    const bool ready = arena && fill_standard_descriptors() && signal(SIGXFSZ, SIG_IGN) != SIG_ERR;
    if (!ready || !arena_guard(arena, invoke, &invocation, &error)) {
        hook_answer_exhausted();
        (void)fprintf(stderr, "bailiff: %s\n", error.message); /* nowhere else to report to */
        const Command *command = invocation.cli.command;
        invocation.status = command && command->runs_child ? STATUS_RUN_FAILED : STATUS_FAILED;
    }
    engine_close(invocation.cli.engine);
    return invocation.status;
}
