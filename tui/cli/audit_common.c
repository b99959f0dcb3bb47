#include "engine/approval/queue.h"
#include "engine/base/clock.h"
#include "engine/base/quantity.h"
#include "tui/cli/audit.h"
#include "tui/cli/output.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* Reads a fraction of a second, if there is one, and returns what follows it. */
static const char *parse_fraction(const char *rest, int *milliseconds)
{
    if (*rest != '.') {
        return rest;
    }
    rest++;
    for (int unit = MS_PER_SECOND / 10; *rest >= '0' && *rest <= '9'; rest++, unit /= 10) {
        *milliseconds += (*rest - '0') * unit;
    }
    return rest;
}

/* What may follow the time of day. Sets `zoned`, and calendar->tm_gmtoff, if it names a zone. */
static bool parse_zone(const char *rest, struct tm *calendar, bool *zoned)
{
    *zoned = *rest != '\0';
    rest = *zoned ? strptime(rest, "%z", calendar) : rest;
    return rest && !*rest;
}

static bool parse_date(const char *text, int64_t *time_ms)
{
    static const char *const FORMS[] = {"%FT%T", "%F %T", "%FT%R", "%F %R", "%F"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        struct tm calendar = {.tm_isdst = -1};
        const char *rest = strptime(text, FORMS[i], &calendar);
        bool zoned = false;
        int milliseconds = 0;
        if (rest && parse_zone(parse_fraction(rest, &milliseconds), &calendar, &zoned)) {
            const int day = calendar.tm_mday;
            const long offset = zoned ? calendar.tm_gmtoff : 0;
            const time_t seconds = zoned ? timegm(&calendar) : mktime(&calendar);
            *time_ms = ((int64_t)seconds - offset) * MS_PER_SECOND + milliseconds;
            return calendar.tm_mday == day; /* 30 February would have become March */
        }
    }
    return false;
}

bool audit_time(Cli *cli, const char *option, int64_t *time_ms)
{
    const char *text = cli_value(cli, option);
    if (!text || parse_date(text, time_ms)) {
        return true;
    }
    /* A bare number could be a year, seconds ago or a Unix time, and pruning cannot be undone. */
    int64_t age_ms = 0;
    if (text[strspn(text, "0123456789. ")] && quantity_duration_ms(text, &age_ms)) {
        *time_ms = clock_wall_ms() - age_ms;
        return true;
    }
    return error_set(&cli->error,
                     "%s takes a date (2026-03-01), a date and time (2026-03-01T14:05) or an age "
                     "(2h), not '%s'",
                     option, text);
}

bool audit_filter(Cli *cli, HistoryFilter *filter)
{
    *filter = (HistoryFilter){.search = cli_value(cli, "--search"),
                              .session = cli_value(cli, "--session")};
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
    *store = NULL;
    if (!store_exists(cli->arena, &cli->engine->host)) {
        return true;
    }
    *store = engine_store(cli->engine, &cli->error);
    Error unreaped; /* a full or read-only store is when its history is most wanted */
    if (*store && !queue_reap(*store, &unreaped)) {
        print_notice(cli->arena, "requests whose process died still show as live: %s",
                     unreaped.message);
    }
    return *store != NULL;
}

const char *audit_result(Arena *arena, const Record *record)
{
    if (record->altered) {
        return "ALTERED";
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
