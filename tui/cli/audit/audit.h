/* What the `audit` subcommands share. */
#pragma once

#include "engine/store/history.h"
#include "tui/cli/cli.h"

/* The options that audit_filter() reads, for a table of options. */
/* clang-format off */
#define AUDIT_FILTER_OPTIONS                                                                       \
    {"--limit", "N", "only the latest N requests", false},                                         \
    {"--search", "TEXT", "only commands that contain TEXT, in any letter case", false},            \
    {"--risk", "LEVEL", "only this level: safe, caution, unknown or dangerous", false},            \
    {"--outcome", "OUTCOME", "only this outcome, such as success, denied or expired", false},      \
    {"--session", "ID", "only this session", false},                                               \
    {"--tool", "NAME", "only runs of this tool", false},                                           \
    {"--since", "TIME", "only since a date, a date and time, or an age such as 2h", false}
/* clang-format on */

bool audit_filter(Cli *cli, HistoryFilter *filter) MUST_CHECK;

/* Reads a time as moment_parse() does. Leaves the output alone when the option is absent. */
bool audit_time(Cli *cli, const char *option, int64_t *time_ms) MUST_CHECK;

/* Opens the store and reaps dead requests. Where there is no store yet, it makes none: `store` is
 * then NULL. */
bool audit_open(Cli *cli, Store **store) MUST_CHECK;

/* "exit 0", "denied" */
const char *audit_result(Arena *arena, const Record *record);

/* "policy", "console, session", or "-". */
const char *audit_answer(Arena *arena, const Record *record);

/* For a RecordVisitor to return: stops a listing that nobody reads any more. */
bool audit_check_output(Error *error) MUST_CHECK;
