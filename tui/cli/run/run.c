#include "tui/cli/commands.h"
#include "tui/cli/run/request_options.h"
#include "tui/cli/run/runner.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static bool check_ticket_options(Cli *cli)
{
    static const char *const USABLE[] = {"--ticket", "--cwd-fd",     "-c",
                                         "--json",   "--background", NULL};
    for (size_t i = 0; i < cli->options.count; i++) {
        const char *name = cli->options.items[i].option->name;
        if (str_index(USABLE, name) < 0) {
            return error_set(&cli->error,
                             "%s cannot go with --ticket, which holds the whole request", name);
        }
    }
    return true;
}

/* The command must not inherit it. */
static bool read_directory_fd(Cli *cli, int64_t *fd)
{
    if (cli_has(cli, "--cwd-fd") && cli_has(cli, "--background")) {
        return error_set(&cli->error, "--cwd-fd cannot go with --background");
    }
    return cli_number(cli, "--cwd-fd", fd) &&
           (!cli_has(cli, "--cwd-fd") ||
            (*fd > STDERR_FILENO && *fd <= INT_MAX && fcntl((int)*fd, F_SETFD, FD_CLOEXEC) == 0) ||
            cli_reject(cli, "--cwd-fd", "an open descriptor above 2", cli_value(cli, "--cwd-fd")));
}

static int redeem(Cli *cli)
{
    CommandText command;
    int64_t directory_fd = -1;
    if (!request_read_command(cli, &command) || !check_ticket_options(cli) ||
        !read_directory_fd(cli, &directory_fd)) {
        return cli_fail_usage(cli);
    }
    return runner_redeem(cli, cli_value(cli, "--ticket"), &command, (int)directory_fd);
}

static int run(Cli *cli)
{
    if (cli_has(cli, "--ticket")) {
        return redeem(cli);
    }
    if (cli_has(cli, "--cwd-fd")) {
        error_set(&cli->error, "--cwd-fd needs --ticket");
        return cli_fail_usage(cli);
    }
    Request request = {.background = cli_has(cli, "--background"),
                       .watch = cli_has(cli, "--watch")};
    if (!request_read_command(cli, &request.subject.command) ||
        !request_read_options(cli, &request) || !runner_read_options(cli, &request)) {
        return cli_fail_usage(cli);
    }
    return runner_run(cli, &request);
}

static const Option OPTIONS[] = {
    REQUEST_OPTIONS,
    RUNNER_OPTIONS,
    {"--watch", NULL, "trace it, and list all that the sandbox refuses; slower", false},
    {"--background", NULL, "leave it running until the session ends, and say its id", false},
    {"--ticket", "TICKET", "run what 'bailiff hook' has cleared; the hook writes this", false},
    {"--cwd-fd", "FD", "with --ticket: write where the line ended to this descriptor", false},
    {0},
};

const Command RUN_COMMAND = {
    .name = "run",
    .operands = "-c 'LINE' | -- PROGRAM ARG...",
    .summary = "Decide on a command, ask if need be, run it confined and record it",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .takes_argv = true,
    .runs_child = true,
    .examples = "bailiff run -c 'git status | head'\n"
                "bailiff run --read ~/data --reason 'Check the import' -- python3 check.py\n"
                "bailiff run --background --listen 3000 -- npm run dev",
    .run = run,
};
