/* The inside of a Store, for the engine: its key, queries and transactions.
 *
 *   Query query = QUERY(store, error, "SELECT ... WHERE id = ?", sql_number(id));
 *   while (query_next(&query)) { ... }
 *   return query_end(&query);
 *
 * Statements are prepared once and remembered by their address, so the SQL must be a constant, and
 * a query must end before the same one starts again. */
#pragma once

#include "engine/store/key.h"
#include "engine/store/store.h"

#include <sqlite3.h>

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} Prepared;

struct Store {
    Arena *arena;
    const Host *host;
    const char *path;
    const char *requesters; /* the directory of the live requests' wake FIFOs */
    const char *watchers;   /* and of the watchers' */
    sqlite3 *database;
    VECTOR(Prepared) prepared;
    int log_pages; /* in the write-ahead log, after this process's last commit */
    Key key;
    const char *salt;
    int64_t last_grant_at_open;
};

/* The key of a store that exists, without the cost of opening it. */
bool store_load_key(Arena *arena, const Host *host, Key *key, Error *error) MUST_CHECK;

/* Opens the existing file at store->path. Disconnect after a failure too. */
bool database_connect(Store *store, Error *error) MUST_CHECK;
void database_disconnect(Store *store);

/* Runs statements that are not worth remembering. */
bool database_script(Store *store, const char *sql, Error *error) MUST_CHECK;

/* Copies the write-ahead log into the file and empties it, unless another process is in the way. */
void database_empty_log(Store *store);

/* A write takes the one write lock. A read sees one moment of the store. */
bool transaction_begin_write(Store *store, Error *error) MUST_CHECK;
bool transaction_begin_read(Store *store, Error *error) MUST_CHECK;

/* Commits if `succeeded`, and tells the watchers of a change; else rolls back and returns false. */
bool transaction_end(Store *store, bool succeeded, Error *error) MUST_CHECK;

/* A parameter. It borrows its bytes until the query ends. */
typedef struct {
    int type;
    int64_t number;
    const void *bytes;
    size_t length;
} SqlValue;

SqlValue sql_number(int64_t number);
SqlValue sql_text(const char *string_or_null);
SqlValue sql_blob(const void *bytes, size_t length);
SqlValue sql_signature(const Signature *signature);

typedef struct {
    Store *store;
    sqlite3_stmt *statement;
    Error *error;
    bool failed;
} Query;

/* `values` ends with a zeroed one. A failure is kept for query_end(). */
Query query_start(Store *store, Error *error, const char *sql, const SqlValue *values);
bool query_next(Query *query);
bool query_end(Query *query) MUST_CHECK;

/* Columns of the current row. Text is NULL for SQL's NULL, and lent until the next row. */
int64_t query_number(const Query *query, int column);
const char *query_text(const Query *query, int column);
const char *query_copy(const Query *query, Arena *arena, int column);
Text query_bytes(const Query *query, int column);
Signature query_signature(const Query *query, int column);

typedef VECTOR(int64_t) Numbers;

/* Each runs a query to its end: for its effect, for the first column of its first row (0 when
 * there is none), or for that column of every row. */
bool query_run(Query query) MUST_CHECK;
bool query_one(Query query, int64_t *number) MUST_CHECK;
bool query_all(Query query, Arena *arena, Numbers *numbers) MUST_CHECK;

#define QUERY(store, error, ...) QUERY_WITH_END(store, error, __VA_ARGS__, {0})
#define QUERY_WITH_END(store, error, sql, ...)                                                     \
    query_start((store), (error), (sql), (const SqlValue[]){__VA_ARGS__})

/* Named numbers that the store keeps about itself. One that was never set is 0. */
#define COUNTER_KEY_CHECK "key_check"
#define COUNTER_LAST_GRANT "last_grant"
#define COUNTER_LAST_PRUNED_REQUEST "last_pruned_request"
#define COUNTER_NEXT_SWEEP "next_sweep"

bool counter_get(Store *store, const char *name, int64_t *value, Error *error) MUST_CHECK;
bool counter_set(Store *store, const char *name, int64_t value, Error *error) MUST_CHECK;
