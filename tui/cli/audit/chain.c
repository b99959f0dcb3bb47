/* The subcommands that work on the chain of events: verify, head and prune. */
#include "engine/store/retention.h"
#include "engine/store/verify.h"
#include "tui/cli/audit/audit.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <inttypes.h>

static const char *count_of(Arena *arena, int64_t count, const char *noun)
{
    return str_format(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static int run_verify(Cli *cli)
{
    Arena *arena = cli->arena;
    const char *head = cli_value(cli, "--head");
    if (head && !history_is_head(arena, head)) {
        error_set(&cli->error, "--head takes what `bailiff audit head` printed, not '%s'", head);
        return cli_fail_usage(cli);
    }
    const Host *host = &cli->engine->host;
    if (!store_exists(arena, host)) {
        if (head) {
            error_set(&cli->error, "the whole history in %s was removed", host->state_directory);
            return cli_fail(cli);
        }
        print_line(arena, "Nothing has been recorded yet.");
        return STATUS_OK;
    }
    /* It does not reap: what is being examined must not change. */
    Store *store = engine_store(cli->engine, &cli->error);
    Verified verified;
    if (!store || !history_verify(store, head, &verified, &cli->error)) {
        return cli_fail(cli);
    }
    print_line(arena, "The history is intact: %s, %s.", count_of(arena, verified.events, "event"),
               count_of(arena, verified.requests, "request"));
    return STATUS_OK;
}

static int run_head(Cli *cli)
{
    Store *store = engine_store(cli->engine, &cli->error);
    const char *head = store ? history_head(store, cli->arena, &cli->error) : NULL;
    if (!head) {
        return cli_fail(cli);
    }
    print_line(cli->arena, "%s", head);
    return STATUS_OK;
}

static int run_prune(Cli *cli)
{
    if (!cli_has(cli, "--before")) {
        error_set(&cli->error, "say what to remove, such as --before 90d");
        return cli_fail_usage(cli);
    }
    int64_t before_ms = 0;
    if (!audit_time(cli, "--before", &before_ms)) {
        return cli_fail_usage(cli);
    }
    Store *store = NULL;
    int64_t removed = 0;
    if (!audit_open(cli, &store) ||
        (store && !history_prune(store, before_ms, &removed, &cli->error))) {
        return cli_fail(cli);
    }
    print_line(cli->arena, "Removed %s.", count_of(cli->arena, removed, "request"));
    return STATUS_OK;
}

static const Option VERIFY_OPTIONS[] = {
    {"--head", "TOKEN", "also check that nothing is lost up to this 'audit head'", false},
    {0},
};

const Command AUDIT_VERIFY_COMMAND = {
    .name = "audit verify",
    .summary = "Check that the history has not been altered",
    .options = VERIFY_OPTIONS,
    .examples = "bailiff audit verify\n"
                "bailiff audit verify --head \"$(cat saved-head)\"",
    .run = run_verify,
};

const Command AUDIT_HEAD_COMMAND = {
    .name = "audit head",
    .summary = "Print a token for the latest event, to keep elsewhere",
    .examples = "bailiff audit head > saved-head",
    .run = run_head,
};

static const Option PRUNE_OPTIONS[] = {
    {"--before", "TIME", "a date, a date and time, or an age such as 90d", false},
    {0},
};

const Command AUDIT_PRUNE_COMMAND = {
    .name = "audit prune",
    .summary = "Remove old requests; the rest still verifies",
    .options = PRUNE_OPTIONS,
    .examples = "bailiff audit prune --before 90d",
    .run = run_prune,
};
