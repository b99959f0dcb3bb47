#include "engine/approval/queue.h"
#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/format.h"

#include <inttypes.h>

static void print_request(Arena *arena, const char *home, const Record *record)
{
    const int64_t left_ms = record->deadline_ms - clock_wall_ms();
    const char *expiry =
        record->deadline_ms
            ? str_format(arena, "expires in %s", format_duration(arena, left_ms > 0 ? left_ms : 0))
            : "does not expire during its preview";
    print_line(arena, "#%" PRId64 "  %s  %s", record->id, RISK_NAMES[record->risk],
               record->command);
    print_line(arena, "    in %s, session %s, %s", path_abbreviate_home(arena, home, record->cwd),
               record->session, expiry);
    if (record->during) {
        print_line(arena, "    asked by run #%" PRId64 ", whose connection waits", record->during);
    }
    if (record->purpose) {
        print_line(arena, "    \"%s\"", record->purpose);
    }
    print_line(arena, "    %s: %s", DECISION_NAMES[record->decision],
               record->explanation ? record->explanation : "");
    for (size_t i = 0; i < record->diff.count; i++) {
        const Capability *added = &record->diff.items[i];
        print_line(arena, "    + %-6s %s", CAP_KIND_NAMES[added->kind],
                   format_capability(arena, home, added));
    }
    if (record->capabilities.background) {
        print_line(arena, "    in the background: %s",
                   format_time_limit(arena, &record->capabilities));
    }
    for (size_t i = 0; i < record->gaps.count; i++) {
        print_line(arena, "    gap of %s: %s", record->backend, record->gaps.items[i]);
    }
    if (record->offers.count == 0) {
        print_line(arena, "    it can only be approved once");
    }
    for (size_t i = 0; i < record->offers.count; i++) {
        print_line(arena, "    session and permanent remember: %s",
                   format_terms(arena, home, &record->offers.items[i]));
    }
}

static int list_pending(Cli *cli)
{
    Records pending = {0};
    Store *store = NULL;
    if (!engine_store_if_made(cli->engine, cli->arena, &store, &cli->error) ||
        (store && !queue_pending(store, cli->arena, &pending, &cli->error))) {
        return cli_fail(cli);
    }
    const bool json = cli_has(cli, "--json");
    for (size_t i = 0; i < pending.count; i++) {
        if (json) {
            print_json(cli->arena, record_to_json(cli->arena, &pending.items[i]));
        } else {
            print_request(cli->arena, cli->engine->host.home, &pending.items[i]);
        }
    }
    if (!json && pending.count == 0) {
        print_line(cli->arena, "Nothing is waiting.");
    }
    return STATUS_OK;
}

const Command PENDING_COMMAND = {
    .name = "pending",
    .summary = "List the requests that wait for an answer",
    .options = JSON_ONLY_OPTIONS,
    .examples = "bailiff pending",
    .run = list_pending,
};
