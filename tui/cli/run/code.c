#include "engine/base/file.h"
#include "engine/pipeline/subjects/snippet.h"
#include "tui/cli/commands.h"
#include "tui/cli/run/request_options.h"
#include "tui/cli/run/runner.h"

#include <errno.h>
#include <unistd.h>

static bool read_snippet(Cli *cli, Snippet *snippet)
{
    snippet->runtime = cli_value(cli, "--runtime");
    if (!snippet->runtime) {
        return error_set(&cli->error, "missing --runtime: bash, sh, python3 or node");
    }
    if (!snippet_check_runtime(snippet->runtime, &cli->error)) {
        return false;
    }
    for (size_t i = 1; i < cli->operands.count; i++) {
        strings_push(cli->arena, &snippet->arguments, cli->operands.items[i]);
    }
    if (!str_equal(cli->operands.items[0], "-")) {
        snippet->file = cli->operands.items[0];
        return true;
    }
    if (fd_read_all(STDIN_FILENO, SNIPPET_MAX_BYTES, &snippet->source)) {
        return true;
    }
    return errno == EFBIG ? error_set(&cli->error, "the snippet is longer than 1 MiB")
                          : error_errno(&cli->error, "cannot read the snippet from stdin");
}

static int run(Cli *cli)
{
    Request request = {0};
    Snippet snippet = {.source = text_new(cli->arena)};
    if (!request_read_options(cli, &request) || !runner_read_options(cli, &request) ||
        !read_snippet(cli, &snippet) ||
        !snippet_prepare(cli->engine, cli->arena, &snippet, &request, &cli->error)) {
        return cli_fail_usage(cli);
    }
    return runner_run(cli, &request);
}

static const Option OPTIONS[] = {
    {"--runtime", "NAME", "bash, sh, python3 or node", false},
    ACCESS_OPTIONS,
    RUNNER_OPTIONS,
    {0},
};

const Command CODE_COMMAND = {
    .name = "code",
    .operands = "FILE|- [ARG...]",
    .summary = "Run a snippet as `run` does a command",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_argv = true,
    .runs_child = true,
    .examples = "echo 'print(6 * 7)' | bailiff code --runtime python3 -\n"
                "bailiff code --runtime node report.js --month 3",
    .run = run,
};
