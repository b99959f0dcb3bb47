#include "engine/base/file.h"
#include "engine/pipeline/subjects/file_access.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/cli/run/request_options.h"
#include "tui/cli/run/runner.h"

#include <errno.h>
#include <unistd.h>

static bool read_content(Cli *cli, FileAccess *access)
{
    if (fd_read_all(STDIN_FILENO, (size_t)cli->engine->config.max_file_bytes, &access->content)) {
        return true;
    }
    access->oversized = errno == EFBIG;
    return access->oversized || error_errno(&cli->error, "cannot read the content from stdin");
}

static void print_entry(Cli *cli, const DirectEntry *entry)
{
    Arena *arena = cli->arena;
    if (!cli_has(cli, "--json")) {
        print_line(arena, "%s%s", entry->name, str_equal(entry->type, "directory") ? "/" : "");
        return;
    }
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "name", entry->name);
    json_put_string(arena, object, "type", entry->type);
    json_put(arena, object, "size", entry->size < 0 ? json_null() : json_integer(entry->size));
    print_json(arena, object);
}

static int access_file(Cli *cli, FileOperation operation)
{
    Request request = {0};
    FileAccess access = {
        .operation = operation,
        .path = cli->operands.count ? cli->operands.items[0] : ".",
        .content = text_new(cli->arena),
    };
    if (!request_read_options(cli, &request) || !runner_read_options(cli, &request) ||
        !file_access_prepare(cli->engine, cli->arena, &access, &request, &cli->error)) {
        return cli_fail_usage(cli);
    }
    if (operation == FILE_WRITE && !read_content(cli, &access)) {
        return cli_fail(cli);
    }
    if (runner_run(cli, &request) != STATUS_OK) {
        return STATUS_FAILED;
    }
    for (size_t i = 0; i < access.entries.count; i++) {
        print_entry(cli, &access.entries.items[i]);
    }
    if (operation == FILE_READ &&
        !fd_write_all(STDOUT_FILENO, text_string(&access.content), access.content.length)) {
        error_errno(&cli->error, "cannot write to stdout");
        return cli_fail(cli);
    }
    return STATUS_OK;
}

static int read_file(Cli *cli)
{
    return access_file(cli, FILE_READ);
}

static int write_file(Cli *cli)
{
    return access_file(cli, FILE_WRITE);
}

static int list_directory(Cli *cli)
{
    return access_file(cli, FILE_LIST);
}

static const Option OPTIONS[] = {PLACE_OPTIONS, ASKING_OPTIONS, {0}};

static const Option LIST_OPTIONS[] = {
    PLACE_OPTIONS,
    ASKING_OPTIONS,
    {"--json", NULL, "print JSON, one object an entry", false},
    {0},
};

const Command FILE_READ_COMMAND = {
    .name = "file read",
    .operands = "PATH",
    .summary = "Print a file of the workspace or of paths.allow",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff file read src/main.c",
    .run = read_file,
};

const Command FILE_WRITE_COMMAND = {
    .name = "file write",
    .operands = "PATH",
    .summary = "Replace or make a file of the workspace, from stdin",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "echo 1.2.0 | bailiff file write VERSION",
    .run = write_file,
};

const Command FILE_LIST_COMMAND = {
    .name = "file list",
    .operands = "[PATH]",
    .summary = "List a directory of the workspace or of paths.allow",
    .options = LIST_OPTIONS,
    .most_operands = 1,
    .examples = "bailiff file list --json src",
    .run = list_directory,
};
