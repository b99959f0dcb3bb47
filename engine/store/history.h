/* Reading the history. verify.h checks it, and retention.h shortens it. */
#pragma once

#include "engine/store/record.h"
#include "engine/store/store.h"

/* A zeroed filter matches everything. */
typedef struct {
    const char *search; /* in the command, ignoring ASCII letter case; no wildcards */
    const char *session;
    const char *tool;
    unsigned risks;    /* a bit for each RiskLevel wanted, or 0 for all */
    unsigned outcomes; /* the same for Outcome */
    int64_t since_ms;
    int64_t after_id;
    int64_t changed_after; /* only those whose latest event is after this one, */
    int64_t changed_until; /* and not after this one: see history_position() */
    size_t limit;          /* only the latest so many, or 0 */
} HistoryFilter;

/* The record is lent for the call. Return false, with the error set, to stop. */
typedef bool (*RecordVisitor)(Arena *scratch, const Record *record, void *context, Error *error);

/* Visits the matching records, oldest first, in constant memory. */
bool history_each(Store *store, const HistoryFilter *filter, RecordVisitor visit, void *context,
                  Error *error) MUST_CHECK;

/* The same into a list, for filters with a limit. */
bool history_list(Store *store, Arena *arena, const HistoryFilter *filter, Records *records,
                  Error *error) MUST_CHECK;

/* A tool's latest runs, oldest first, however long ago they were. */
bool history_of_tool(Store *store, Arena *arena, const char *tool, size_t limit, Records *runs,
                     Error *error) MUST_CHECK;

/* Fails when there is no such request. */
bool history_get(Store *store, Arena *arena, int64_t id, Record *record, Error *error) MUST_CHECK;

/* Appends the stored tail of a run's output, if any is kept. */
bool history_output(Store *store, int64_t id, Text *output, Error *error) MUST_CHECK;

/* Whether a tool may have been added, or changed stage, after that event. It reads no earlier
 * one. */
bool history_tools_changed(Store *store, int64_t after, bool *changed, Error *error) MUST_CHECK;

/* The number of the latest event, or 0. */
bool history_position(Store *store, int64_t *event, Error *error) MUST_CHECK;
