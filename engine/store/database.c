#include "engine/store/database.h"

#include "engine/store/wake_fifo.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    /* The first process to open the store reads the whole log, and emptying it costs several
     * fsyncs. This many pages, about 40 runs, keeps the sum of the two lowest. */
    CHECKPOINT_PAGES = 300,
    LOCK_PATIENCE_MS = 60 * 1000,
    LONGEST_LOCK_PAUSE_MS = 20,
    MICROSECONDS_PER_MS = 1000,
};

static bool report_system_failure(const Store *store, int cause, Error *error)
{
    const bool no_room = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return error_set(error, "cannot use the store %s: %s; %s", store->path,
                     cause ? strerror(cause) : sqlite3_errmsg(store->database),
                     no_room ? "free some space (`bailiff gc` may help), or raise the limit"
                             : "check its disk, and that it and its directory are writable");
}

static bool report_failure(const Store *store, Error *error)
{
    switch (sqlite3_errcode(store->database)) {
    case SQLITE_FULL:
        return report_system_failure(store, ENOSPC, error);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return report_system_failure(store, sqlite3_system_errno(store->database), error);
    case SQLITE_READONLY:
        return error_set(error,
                         "the store %s is read-only; make bailiff.db* and their directory "
                         "writable",
                         store->path);
    case SQLITE_BUSY:
        return error_set(error,
                         "another process has held the store %s for a minute; resume or "
                         "end it",
                         store->path);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR: /* our own SQL fails only if the tables were changed */
        return error_set(error,
                         "the store %s is corrupt (%s); restore it, or move bailiff.db* "
                         "aside to start a new history",
                         store->path, sqlite3_errmsg(store->database));
    default:
        return error_set(error, "cannot use the store %s: %s", store->path,
                         sqlite3_errmsg(store->database));
    }
}

/* SQLite's own handler soon sleeps 100 ms at a time, for a lock that is held for less than one. */
static int pause_for_lock(void *unused, int attempts)
{
    (void)unused;
    const int pause_ms = attempts < LONGEST_LOCK_PAUSE_MS ? attempts + 1 : LONGEST_LOCK_PAUSE_MS;
    (void)usleep((useconds_t)(pause_ms * MICROSECONDS_PER_MS)); /* a signal only shortens it */
    return attempts < LOCK_PATIENCE_MS / LONGEST_LOCK_PAUSE_MS;
}

static int note_log_size(void *store, sqlite3 *database, const char *name, int pages)
{
    (void)database;
    (void)name;
    ((Store *)store)->log_pages = pages;
    return SQLITE_OK;
}

bool database_connect(Store *store, Error *error)
{
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(store->path, &store->database, flags, NULL) != SQLITE_OK) {
        return report_failure(store, error);
    }
    sqlite3 *database = store->database;
    sqlite3_wal_hook(database, note_log_size, store); /* in place of automatic checkpoints */
    /* The lookaside pool costs a short run more page faults than it saves allocations. */
    return (sqlite3_db_config(database, SQLITE_DBCONFIG_LOOKASIDE, NULL, 0, 0) == SQLITE_OK &&
            sqlite3_busy_handler(database, pause_for_lock, NULL) == SQLITE_OK &&
            sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL) == SQLITE_OK &&
            sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL) == SQLITE_OK &&
            sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) == SQLITE_OK) ||
           report_failure(store, error);
}

void database_disconnect(Store *store)
{
    /* Nothing here can lose data: all that counts has been committed. */
    for (size_t i = 0; i < store->prepared.count; i++) {
        (void)sqlite3_finalize(store->prepared.items[i].statement);
    }
    store->prepared.count = 0;
    (void)sqlite3_close(store->database);
    store->database = NULL;
}

bool database_script(Store *store, const char *sql, Error *error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           report_failure(store, error);
}

static void roll_back(Store *store)
{
    /* Both only repeat a failure that has been reported. */
    for (size_t i = 0; i < store->prepared.count; i++) {
        (void)sqlite3_reset(store->prepared.items[i].statement);
    }
    (void)sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
}

static bool begin(Store *store, const char *sql, Error *error)
{
    if (!sqlite3_get_autocommit(store->database)) {
        roll_back(store); /* an earlier caller ran out of memory halfway */
    }
    store->log_pages = 0;
    return query_run(QUERY(store, error, sql));
}

bool transaction_begin_write(Store *store, Error *error)
{
    return begin(store, "BEGIN IMMEDIATE", error);
}

bool transaction_begin_read(Store *store, Error *error)
{
    return begin(store, "BEGIN", error);
}

/* It must truncate: a new process cannot tell that a log was copied, and would only append to it.
 * It waits for nobody, and a failure loses nothing: the next commit tries again. */
void database_empty_log(Store *store)
{
    (void)sqlite3_busy_handler(store->database, NULL, NULL);
    (void)sqlite3_wal_checkpoint_v2(store->database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    (void)sqlite3_busy_handler(store->database, pause_for_lock, NULL);
}

bool transaction_end(Store *store, bool succeeded, Error *error)
{
    if (!succeeded || !query_run(QUERY(store, error, "COMMIT"))) {
        roll_back(store);
        return false;
    }
    if (store->log_pages > 0) {
        wake_fifo_notify_all(store->arena, store->watchers);
    }
    if (store->log_pages >= CHECKPOINT_PAGES) {
        database_empty_log(store);
    }
    return true;
}

SqlValue sql_number(int64_t number)
{
    return (SqlValue){.type = SQLITE_INTEGER, .number = number};
}

SqlValue sql_text(const char *string_or_null)
{
    return (SqlValue){.type = SQLITE_TEXT,
                      .bytes = string_or_null,
                      .length = string_or_null ? strlen(string_or_null) : 0};
}

SqlValue sql_blob(const void *bytes, size_t length)
{
    return (SqlValue){.type = SQLITE_BLOB, .bytes = bytes, .length = length};
}

SqlValue sql_signature(const Signature *signature)
{
    return sql_blob(signature->bytes, sizeof signature->bytes);
}

static int bind_value(sqlite3_stmt *statement, int position, const SqlValue *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, position, value->number);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, position, value->bytes, value->length, SQLITE_STATIC,
                                   SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(statement, position, value->bytes, value->length, SQLITE_STATIC);
    }
}

static sqlite3_stmt *prepare(Store *store, const char *sql)
{
    for (size_t i = 0; i < store->prepared.count; i++) {
        if (store->prepared.items[i].sql == sql) {
            return store->prepared.items[i].statement;
        }
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) == SQLITE_OK) {
        VECTOR_PUSH(store->arena, &store->prepared, (Prepared){sql, statement});
    }
    return statement;
}

Query query_start(Store *store, Error *error, const char *sql, const SqlValue *values)
{
    if (store->key.bytes && !key_is_loaded(&store->key)) {
        error_set(error, "the store was opened before a fork, which leaves its key behind");
        return (Query){.store = store, .error = error, .failed = true};
    }
    Query query = {.store = store, .statement = prepare(store, sql), .error = error};
    query.failed = !query.statement;
    for (int i = 0; !query.failed && values[i].type; i++) {
        query.failed = bind_value(query.statement, i + 1, &values[i]) != SQLITE_OK;
    }
    if (query.failed) {
        report_failure(store, error);
    }
    return query;
}

bool query_next(Query *query)
{
    if (query->failed) {
        return false;
    }
    const int status = sqlite3_step(query->statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        query->failed = !report_failure(query->store, query->error);
    }
    return status == SQLITE_ROW;
}

bool query_end(Query *query)
{
    (void)sqlite3_reset(query->statement); /* it repeats what the last step said */
    return !query->failed;
}

int64_t query_number(const Query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

const char *query_text(const Query *query, int column)
{
    return (const char *)sqlite3_column_text(query->statement, column);
}

const char *query_copy(const Query *query, Arena *arena, int column)
{
    const char *text = query_text(query, column);
    return text ? str_copy(arena, text) : NULL;
}

Text query_bytes(const Query *query, int column)
{
    Text lent = {.bytes = (char *)sqlite3_column_blob(query->statement, column)};
    lent.length = lent.bytes ? (size_t)sqlite3_column_bytes(query->statement, column) : 0;
    return lent;
}

Signature query_signature(const Query *query, int column)
{
    const Text stored = query_bytes(query, column);
    Signature signature = {0};
    if (stored.length == sizeof signature.bytes) {
        memcpy(signature.bytes, stored.bytes, sizeof signature.bytes);
    }
    return signature;
}

bool query_run(Query query)
{
    while (query_next(&query)) {
    }
    return query_end(&query);
}

bool query_one(Query query, int64_t *number)
{
    *number = query_next(&query) ? query_number(&query, 0) : 0;
    return query_end(&query);
}

bool query_all(Query query, Arena *arena, Numbers *numbers)
{
    while (query_next(&query)) {
        VECTOR_PUSH(arena, numbers, query_number(&query, 0));
    }
    return query_end(&query);
}

bool counter_get(Store *store, const char *name, int64_t *value, Error *error)
{
    return query_one(
        QUERY(store, error, "SELECT value FROM counters WHERE name = ?", sql_text(name)), value);
}

bool counter_set(Store *store, const char *name, int64_t value, Error *error)
{
    return query_run(QUERY(store, error, "REPLACE INTO counters (name, value) VALUES (?, ?)",
                           sql_text(name), sql_number(value)));
}
