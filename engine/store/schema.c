#include "engine/store/schema.h"

#include <inttypes.h>

/* Step N leads from version N to N + 1. A released step never changes: add another.
 * Every process parses the schema when it starts, so each table and index costs every run. */
static const char *const MIGRATIONS[] = {
    "CREATE TABLE events (seq INTEGER PRIMARY KEY, time INT, kind TEXT, request INT,"
    " previous INT, link BLOB, mac BLOB, body TEXT);"
    "CREATE INDEX revocations ON events (previous) WHERE kind = 'revoked';"
    "CREATE TABLE requests (id INTEGER PRIMARY KEY, time INT, last_event INT, outcome TEXT,"
    " risk TEXT, decision TEXT, session TEXT, tool TEXT, program TEXT, command TEXT);"
    "CREATE INDEX live ON requests (id) WHERE outcome IN ('pending', 'running');"
    "CREATE INDEX tool_runs ON requests (tool) WHERE tool IS NOT NULL;"
    "CREATE TABLE outputs (request INTEGER PRIMARY KEY, time INT, bytes BLOB);"
    "CREATE TABLE grants (id INTEGER PRIMARY KEY, event INT, time INT, uses INT, last_used INT,"
    " workspace TEXT, key TEXT, session TEXT, mac BLOB, terms TEXT);"
    "CREATE INDEX grant_keys ON grants (workspace, key);"
    "CREATE TABLE tools (name TEXT PRIMARY KEY, approval INT, state TEXT, mac BLOB) WITHOUT ROWID;"
    "CREATE TABLE sessions (name TEXT PRIMARY KEY, last_seen INT) WITHOUT ROWID;"
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INT) WITHOUT ROWID;",
};

enum { VERSION = COUNT_OF(MIGRATIONS) };

static bool read_version(Store *store, int64_t *version, Error *error)
{
    if (!query_one(QUERY(store, error, "PRAGMA user_version"), version)) {
        return false;
    }
    return *version <= VERSION || error_set(error,
                                            "the store %s is from a newer Bailiff (format %" PRId64
                                            ", and this one reads up to %d); upgrade Bailiff",
                                            store->path, *version, VERSION);
}

static bool apply_missing_steps(Store *store, Error *error)
{
    int64_t version = 0;
    bool applied = read_version(store, &version, error); /* another process may have been first */
    for (; applied && version >= 0 && version < VERSION; version++) {
        applied = database_script(store, MIGRATIONS[version], error);
    }
    const char *stamp = str_format(store->arena, "PRAGMA user_version = %d", VERSION);
    return applied && database_script(store, stamp, error);
}

static bool migrate(Store *store, Error *error)
{
    return transaction_begin_write(store, error) &&
           transaction_end(store, apply_missing_steps(store, error), error);
}

bool schema_create(Store *store, Error *error)
{
    /* A run changes a few rows in several tables, and writes a whole page for each. */
    return database_script(store, "PRAGMA page_size = 2048", error) && migrate(store, error);
}

bool schema_upgrade(Store *store, Error *error)
{
    int64_t version = 0;
    if (!read_version(store, &version, error)) {
        return false;
    }
    if (version <= 0) {
        return error_set(error,
                         "%s is corrupt, or not a Bailiff store; restore it, or move bailiff.db* "
                         "aside to start a new history",
                         store->path);
    }
    return version == VERSION || migrate(store, error);
}
