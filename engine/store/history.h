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

/* How far the history reaches, at one moment. With no requests, last is first - 1. */
typedef struct {
    int64_t first;
    int64_t last;
    int64_t settled; /* no request up to this one is live */
    int64_t event;   /* history_position() */
} HistoryExtent;

bool history_extent(Store *store, HistoryExtent *extent, Error *error) MUST_CHECK;

/* What the index says of a request. Unlike a record, it is not signed. */
typedef struct {
    int64_t id;
    int64_t time_ms;
    RiskLevel risk;
    bool asked;
    const char *program; /* or NULL */
} HistoryEntry;

typedef VECTOR(HistoryEntry) HistoryEntries;

/* A walk over the ids from `next` to `end`, both included. */
typedef struct {
    int64_t next;
    int64_t end;
    bool backwards;
} Sweep;

bool sweep_is_over(const Sweep *sweep);

/* Moves the sweep on by a few milliseconds' work, or until `most` entries are in the empty list. It
 * ignores the filter's limit and after_id. */
bool history_sweep(Store *store, Arena *arena, const HistoryFilter *filter, Sweep *sweep,
                   size_t most, HistoryEntries *entries, Error *error) MUST_CHECK;

/* The request that an event is about, or 0. */
bool history_subject(Store *store, int64_t event, int64_t *id, Error *error) MUST_CHECK;

/* Fails when there is no such request. */
bool history_get(Store *store, Arena *arena, int64_t id, Record *record, Error *error) MUST_CHECK;

/* Appends the stored tail of a run's output, if any is kept. */
bool history_output(Store *store, int64_t id, Text *output, Error *error) MUST_CHECK;

/* Whether a tool may have been added, or changed stage, after that event. It reads no earlier
 * one. */
bool history_tools_changed(Store *store, int64_t after, bool *changed, Error *error) MUST_CHECK;

/* The number of the latest event, or 0. */
bool history_position(Store *store, int64_t *event, Error *error) MUST_CHECK;
