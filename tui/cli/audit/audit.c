#include "tui/cli/audit/audit.h"

#include "engine/approval/watch.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/format.h"

#include <inttypes.h>
#include <stdio.h>

#define ROW_FORMAT "%6s  %-19s  %-9s  %-18s  %-11s  %7s  %s"

typedef struct {
    bool json;
    bool following;
    size_t rows;
} Listing;

static void print_row(Arena *arena, const Record *record, bool first)
{
    if (first) {
        print_line(arena, ROW_FORMAT, "ID", "TIME", "RISK", "ANSWERED BY", "RESULT", "TOOK",
                   "COMMAND");
    }
    print_line(arena, ROW_FORMAT, str_format(arena, "%" PRId64, record->id),
               format_time(arena, record->time_ms), RISK_NAMES[record->risk],
               audit_answer(arena, record), audit_result(arena, record),
               record->duration_ms < 0 ? "-" : format_duration(arena, record->duration_ms),
               format_subject(arena, record));
}

static bool list_record(Arena *scratch, const Record *record, void *context, Error *error)
{
    Listing *listing = context;
    const bool about_to_start =
        record->outcome == OUTCOME_PENDING && record->answered_by != ANSWERED_BY_NOBODY;
    if (listing->following && about_to_start) {
        return true;
    }
    if (listing->json) {
        print_json(scratch, record_to_json(scratch, record));
    } else {
        print_row(scratch, record, listing->rows == 0);
    }
    listing->rows++;
    return audit_check_output(error);
}

/* Lists what matches, and then each request again whenever it changes. Returns only on failure. */
static void follow(Store *store, Watch *watch, HistoryFilter filter, Listing *listing, Error *error)
{
    WatchEvents events;
    do {
        if (!history_position(store, &filter.changed_until, error) ||
            (filter.changed_until > filter.changed_after &&
             !history_each(store, &filter, list_record, listing, error))) {
            return;
        }
        if (fflush(stdout) != 0) {
            error_errno(error, "cannot write the listing");
            return;
        }
        filter.changed_after = filter.changed_until;
        filter.limit = 0;
    } while (watch_wait(watch, -1, -1, NULL, &events, error));
}

static int run_audit(Cli *cli)
{
    HistoryFilter filter;
    if (!audit_filter(cli, &filter)) {
        return cli_fail_usage(cli);
    }
    Listing listing = {.json = cli_has(cli, "--json"), .following = cli_has(cli, "--follow")};
    Store *store = NULL;
    if (!audit_open(cli, &store)) {
        return cli_fail(cli);
    }
    if (listing.following) {
        store = engine_store(cli->engine, &cli->error);
        Watch *watch = store ? watch_open(store, cli->arena, &cli->error) : NULL;
        if (watch) {
            follow(store, watch, filter, &listing, &cli->error);
            watch_close(watch);
        }
        return cli_fail(cli);
    }
    if (store && !history_each(store, &filter, list_record, &listing, &cli->error)) {
        return cli_fail(cli);
    }
    if (listing.rows == 0 && !listing.json) {
        print_line(cli->arena, "%s",
                   store && cli->options.count
                       ? "No request matches."
                       : "Nothing has been recorded yet. Try: bailiff run -c ls");
    }
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    {"--json", NULL, "print JSON, one object a line", false},
    AUDIT_FILTER_OPTIONS,
    {"--follow", NULL, "keep listing requests as they arrive or change", false},
    {0},
};

const Command AUDIT_COMMAND = {
    .name = "audit",
    .summary = "List the history, oldest first",
    .options = OPTIONS,
    .examples = "bailiff audit --limit 20\n"
                "bailiff audit --outcome denied --since 2h\n"
                "bailiff audit --follow --json",
    .run = run_audit,
};
