#include "tui/cli/run/request_options.h"

#include "engine/base/quantity.h"
#include "engine/session/requester.h"

static bool read_mode(Cli *cli, Request *request)
{
    int index = -1;
    if (!cli_choice(cli, "--mode", MODE_NAMES, &index)) {
        return false;
    }
    if (index >= 0) {
        Mode *mode = ARENA_NEW(cli->arena, Mode);
        *mode = (Mode)index;
        request->mode = mode;
    }
    return true;
}

static bool read_limits(Cli *cli, Request *request)
{
    const char *timeout = cli_value(cli, "--timeout");
    const char *memory = cli_value(cli, "--memory");
    int64_t bytes = 0;
    if (!cli_duration_ms(cli, "--timeout", &request->timeout_ms)) {
        return false;
    }
    if (timeout && request->timeout_ms == 0) {
        return cli_reject(cli, "--timeout", "a time above zero", timeout);
    }
    if (memory && (!quantity_bytes(memory, BYTES_PER_MB, &bytes) || bytes < BYTES_PER_MB)) {
        return cli_reject(cli, "--memory", "megabytes, or a size such as 2GB", memory);
    }
    request->memory_mb = bytes / BYTES_PER_MB;
    return true;
}

static bool read_name(Cli *cli, const char *option, const char **name)
{
    *name = cli_value(cli, option);
    return !*name || **name || error_set(&cli->error, "%s is empty", option);
}

bool request_read_options(Cli *cli, Request *request)
{
    for (CapKind kind = CAP_READ; kind <= CAP_ENV; kind++) {
        const Strings values =
            cli_values(cli, str_format(cli->arena, "--%s", CAP_KIND_NAMES[kind]));
        for (size_t i = 0; i < values.count; i++) {
            capset_add(cli->arena, &request->access, kind, values.items[i]);
        }
    }
    return read_mode(cli, request) && read_limits(cli, request) &&
           read_name(cli, "--backend", &request->backend) &&
           read_name(cli, "--workspace", &request->workspace) &&
           read_name(cli, "--session", &request->session);
}

bool request_read_reach(Cli *cli, const char **session)
{
    if (!read_name(cli, "--session", session)) {
        return false;
    }
    if (cli_has(cli, "--as-agent")) {
        *session = requester_session(cli->arena, &cli->engine->host, *session);
    }
    return true;
}

bool request_read_command(Cli *cli, CommandText *command)
{
    *command = (CommandText){cli_value(cli, "-c"), cli->operands};
    if (command->line && command->argv.count) {
        return error_set(&cli->error, "unexpected '%s' after -c LINE; put the whole line in quotes",
                         command->argv.items[0]);
    }
    return command->line || command->argv.count ||
           error_set(&cli->error, "no command given; use -c 'LINE' or -- PROGRAM ARG...");
}
