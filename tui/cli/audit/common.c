#include "engine/approval/live/reap.h"
#include "tui/cli/audit/audit.h"
#include "tui/cli/output.h"
#include "tui/moment.h"

#include <stdio.h>

bool audit_time(Cli *cli, const char *option, int64_t *time_ms)
{
    const char *text = cli_value(cli, option);
    return !text || moment_parse(text, time_ms) ||
           error_set(&cli->error, "%s takes " MOMENT_FORMS ", not '%s'", option, text);
}

bool audit_filter(Cli *cli, HistoryFilter *filter)
{
    *filter = (HistoryFilter){.search = cli_value(cli, "--search"),
                              .session = cli_value(cli, "--session"),
                              .tool = cli_value(cli, "--tool")};
    int64_t limit = 0;
    int risk = -1;
    int outcome = -1;
    if (!cli_number(cli, "--limit", &limit) || !cli_choice(cli, "--risk", RISK_NAMES, &risk) ||
        !cli_choice(cli, "--outcome", OUTCOME_NAMES, &outcome) ||
        !audit_time(cli, "--since", &filter->since_ms)) {
        return false;
    }
    filter->limit = (size_t)limit;
    filter->risks = risk < 0 ? 0 : 1U << risk;
    filter->outcomes = outcome < 0 ? 0 : 1U << outcome;
    return limit > 0 || !cli_has(cli, "--limit") ||
           error_set(&cli->error, "--limit must be at least 1");
}

bool audit_open(Cli *cli, Store **store)
{
    if (!engine_store_if_made(cli->engine, cli->arena, store, &cli->error)) {
        return false;
    }
    Error unreaped; /* a full or read-only store is when its history is most wanted */
    if (*store && !queue_reap(*store, &unreaped)) {
        print_notice(cli->arena, "requests whose process died still show as live: %s",
                     unreaped.message);
    }
    return true;
}

const char *audit_result(Arena *arena, const Record *record)
{
    if (record->altered) {
        return "ALTERED";
    }
    if (record->landing != LANDING_NONE) {
        return LANDING_NAMES[record->landing];
    }
    if (record->held_until_ms) {
        return "approved";
    }
    if (record->during && record->outcome == OUTCOME_SUCCESS) {
        return "allowed";
    }
    return record->outcome == OUTCOME_SUCCESS ? str_format(arena, "exit %d", record->exit_code)
                                              : OUTCOME_NAMES[record->outcome];
}

const char *audit_answer(Arena *arena, const Record *record)
{
    if (record->answered_by == ANSWERED_BY_NOBODY) {
        return "-";
    }
    const char *answerer = ANSWERER_NAMES[record->answered_by];
    return record->scope == SCOPE_NONE
               ? answerer
               : str_format(arena, "%s, %s", answerer, SCOPE_NAMES[record->scope]);
}

bool audit_check_output(Error *error)
{
    return !ferror(stdout) || error_errno(error, "cannot write the listing");
}
