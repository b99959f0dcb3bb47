#include "engine/store/history.h"

#include "engine/store/requests.h"

/* Records are visited between transactions: a reader that waits for a pager while it holds one
 * would keep the log from being emptied. */
enum { BATCH_SIZE = 128 };

enum { SWEEP_IDS = 2048 };

/* No name of a level or an outcome is part of another. */
#define SELECT_MATCHING                                                                            \
    "SELECT id, time, risk, decision, program FROM requests"                                       \
    " WHERE id > ?1 AND id <= ?2 AND time >= ?3"                                                   \
    " AND last_event > ?4 AND last_event <= ?5 AND (?6 IS NULL OR session = ?6)"                   \
    " AND (?7 IS NULL OR instr(?7, risk)) AND (?8 IS NULL OR instr(?8, outcome))"                  \
    " AND (?9 IS NULL OR instr(lower(command), lower(?9))) AND (?10 IS NULL OR tool = ?10) "

typedef struct {
    Store *store;
    const HistoryFilter *filter;
    const char *risks;
    const char *outcomes;
    int64_t after_id;
    int64_t last_id;
} Search;

static const char *chosen_names(Arena *arena, const char *const *names, unsigned chosen)
{
    Text text = text_new(arena);
    for (unsigned i = 0; names[i]; i++) {
        if (chosen & 1U << i) {
            text_addf(&text, "%s ", names[i]);
        }
    }
    return chosen ? text_string(&text) : NULL;
}

static Query query_matching(const Search *search, const char *sql, size_t count, Error *error)
{
    const HistoryFilter *filter = search->filter;
    return QUERY(search->store, error, sql, sql_number(search->after_id),
                 sql_number(search->last_id),
                 sql_number(filter->since_ms ? filter->since_ms : INT64_MIN),
                 sql_number(filter->changed_after ? filter->changed_after : INT64_MIN),
                 sql_number(filter->changed_until ? filter->changed_until : INT64_MAX),
                 sql_text(filter->session), sql_text(search->risks), sql_text(search->outcomes),
                 sql_text(filter->search), sql_text(filter->tool), sql_number((int64_t)count));
}

static Search search_new(Store *store, Arena *arena, const HistoryFilter *filter)
{
    return (Search){
        .store = store,
        .filter = filter,
        .risks = chosen_names(arena, RISK_NAMES, filter->risks),
        .outcomes = chosen_names(arena, OUTCOME_NAMES, filter->outcomes),
        .after_id = filter->after_id,
    };
}

static void start_at(Search *search, int64_t id)
{
    if (id > search->after_id) {
        search->after_id = id - 1;
    }
}

/* Narrows the search to a range of ids, so that it need not read the whole index. */
static bool search_start(Store *store, Arena *arena, const HistoryFilter *filter, Search *search,
                         Error *error)
{
    *search = search_new(store, arena, filter);
    const unsigned live = 1U << OUTCOME_PENDING | 1U << OUTCOME_RUNNING;
    int64_t first = 0;
    if (!query_one(QUERY(store, error, "SELECT max(id) FROM requests"), &search->last_id)) {
        return false;
    }
    if (filter->changed_after || (filter->outcomes && !(filter->outcomes & ~live))) {
        const Query query =
            filter->changed_after
                ? QUERY(store, error, "SELECT min(request) FROM events WHERE seq > ? AND request",
                        sql_number(filter->changed_after))
                : QUERY(store, error, "SELECT min(id) FROM requests WHERE " IS_LIVE);
        if (!query_one(query, &first)) {
            return false;
        }
        search->last_id = first ? search->last_id : 0;
        start_at(search, first);
    }
    if (filter->limit) {
        const char *sql = SELECT_MATCHING "ORDER BY id DESC LIMIT 1 OFFSET ?11";
        if (!query_one(query_matching(search, sql, filter->limit - 1, error), &first)) {
            return false;
        }
        start_at(search, first);
    }
    return true;
}

/* Appends the next batch, and sets `more` unless it was the last. */
static bool search_next(Search *search, Arena *arena, Records *records, bool *more, Error *error)
{
    Store *store = search->store;
    if (!transaction_begin_read(store, error)) {
        return false;
    }
    const size_t before = records->count;
    const Query query =
        query_matching(search, SELECT_MATCHING "ORDER BY id LIMIT ?11", BATCH_SIZE, error);
    const bool loaded = request_load_records(store, query, arena, records, error);
    *more = records->count - before == BATCH_SIZE;
    if (*more) {
        search->after_id = records->items[records->count - 1].id;
    }
    return transaction_end(store, loaded, error);
}

bool history_each(Store *store, const HistoryFilter *filter, RecordVisitor visit, void *context,
                  Error *error)
{
    AUTO_ARENA Arena *arena = arena_child(store->arena);
    Search search;
    bool succeeded = search_start(store, arena, filter, &search, error);
    for (bool more = true; succeeded && more;) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        Records batch = {0};
        succeeded = search_next(&search, scratch, &batch, &more, error);
        for (size_t i = 0; succeeded && i < batch.count; i++) {
            succeeded = visit(scratch, &batch.items[i], context, error);
        }
    }
    return succeeded;
}

bool history_list(Store *store, Arena *arena, const HistoryFilter *filter, Records *records,
                  Error *error)
{
    Search search;
    bool succeeded = search_start(store, arena, filter, &search, error);
    for (bool more = true; succeeded && more;) {
        succeeded = search_next(&search, arena, records, &more, error);
    }
    return succeeded;
}

bool history_of_tool(Store *store, Arena *arena, const char *tool, size_t limit, Records *runs,
                     Error *error)
{
    if (!transaction_begin_read(store, error)) {
        return false;
    }
    const Query ids = QUERY(store, error,
                            "SELECT id FROM (SELECT id FROM requests WHERE tool = ?"
                            " ORDER BY id DESC LIMIT ?) ORDER BY id",
                            sql_text(tool), sql_number((int64_t)limit));
    return transaction_end(store, request_load_records(store, ids, arena, runs, error), error);
}

bool history_extent(Store *store, HistoryExtent *extent, Error *error)
{
    enum { FIRST, LAST, FIRST_LIVE, EVENT };
    /* Only an altered index has ids outside these bounds, where a sweep would overflow. */
    Query query =
        QUERY(store, error,
              "SELECT coalesce((SELECT min(id) FROM requests WHERE id > 0 AND id < ?1), 1),"
              " (SELECT max(id) FROM requests WHERE id > 0 AND id < ?1),"
              " (SELECT min(id) FROM requests WHERE " IS_LIVE "),"
              " (SELECT max(seq) FROM events)",
              sql_number(INT64_MAX / 2));
    if (query_next(&query)) {
        const int64_t last = query_number(&query, LAST);
        const int64_t first_live = query_number(&query, FIRST_LIVE);
        *extent =
            (HistoryExtent){.first = query_number(&query, FIRST),
                            .last = last,
                            .settled = first_live > 0 && first_live <= last ? first_live - 1 : last,
                            .event = query_number(&query, EVENT)};
    }
    return query_end(&query);
}

bool sweep_is_over(const Sweep *sweep)
{
    return sweep->backwards ? sweep->next < sweep->end : sweep->next > sweep->end;
}

static HistoryEntry entry_from_row(const Query *row, Arena *arena)
{
    enum { ID, TIME, RISK, DECISION, PROGRAM };
    const char *risk = query_text(row, RISK);
    const char *decision = query_text(row, DECISION);
    const int level = risk ? str_index(RISK_NAMES, risk) : -1;
    const bool asked = str_equal(decision, DECISION_NAMES[DECISION_ASK]) ||
                       str_equal(decision, DECISION_NAMES[DECISION_ESCALATE]);
    return (HistoryEntry){query_number(row, ID), query_number(row, TIME),
                          level < 0 ? RISK_UNKNOWN : (RiskLevel)level, asked,
                          query_copy(row, arena, PROGRAM)};
}

/* Sets the range of ids for the sweep's next step, which starts beyond any gap in them. */
static bool aim(Search *search, const Sweep *sweep, Error *error)
{
    const char *sql = sweep->backwards ? "SELECT max(id) FROM requests WHERE id <= ?"
                                       : "SELECT min(id) FROM requests WHERE id >= ?";
    int64_t start = 0;
    if (!query_one(QUERY(search->store, error, sql, sql_number(sweep->next)), &start)) {
        return false;
    }
    if (sweep->backwards) {
        search->last_id = sweep->next;
        search->after_id = start >= sweep->end + SWEEP_IDS ? start - SWEEP_IDS : sweep->end - 1;
    } else {
        search->after_id = sweep->next - 1;
        search->last_id = start && start < sweep->end - SWEEP_IDS ? start + SWEEP_IDS : sweep->end;
    }
    return true;
}

bool history_sweep(Store *store, Arena *arena, const HistoryFilter *filter, Sweep *sweep,
                   size_t most, HistoryEntries *entries, Error *error)
{
    Search search = search_new(store, arena, filter);
    if (!aim(&search, sweep, error)) {
        return false;
    }
    const char *sql = sweep->backwards ? SELECT_MATCHING "ORDER BY id DESC LIMIT ?11"
                                       : SELECT_MATCHING "ORDER BY id LIMIT ?11";
    Query query = query_matching(&search, sql, most, error);
    while (query_next(&query)) {
        VECTOR_PUSH(arena, entries, entry_from_row(&query, arena));
    }
    if (entries->count == most) {
        sweep->next = entries->items[most - 1].id + (sweep->backwards ? -1 : 1);
    } else {
        sweep->next = sweep->backwards ? search.after_id : search.last_id + 1;
    }
    return query_end(&query);
}

bool history_subject(Store *store, int64_t event, int64_t *id, Error *error)
{
    return query_one(
        QUERY(store, error, "SELECT request FROM events WHERE seq = ?", sql_number(event)), id);
}

bool history_get(Store *store, Arena *arena, int64_t id, Record *record, Error *error)
{
    StoredRequest request;
    if (!transaction_begin_read(store, error) ||
        !transaction_end(store, request_load(store, arena, id, &request, error), error)) {
        return false;
    }
    *record = request.record;
    return true;
}

bool history_output(Store *store, int64_t id, Text *output, Error *error)
{
    Query query =
        QUERY(store, error, "SELECT bytes FROM outputs WHERE request = ?", sql_number(id));
    if (query_next(&query)) {
        const Text stored = query_bytes(&query, 0);
        text_add_bytes(output, text_string(&stored), stored.length);
    }
    return query_end(&query);
}

bool history_tools_changed(Store *store, int64_t after, bool *changed, Error *error)
{
    int64_t found = 0;
    const char *sql = "SELECT EXISTS (SELECT 1 FROM events WHERE seq > ? AND"
                      " (kind LIKE 'tool%' OR kind = '" EVENT_REVOKED "'))";
    const bool read = query_one(QUERY(store, error, sql, sql_number(after)), &found);
    *changed = found != 0;
    return read;
}

bool history_position(Store *store, int64_t *event, Error *error)
{
    Signature mac;
    return event_last(store, event, &mac, error);
}
