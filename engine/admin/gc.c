#include "engine/admin/gc.h"

#include "engine/approval/lifetimes.h"
#include "engine/approval/session_paths.h"
#include "engine/approval/sessions.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/backups.h"
#include "engine/changes/preview_store.h"
#include "engine/sandbox/cache_lock.h"
#include "engine/sandbox/scratch.h"
#include "engine/store/database.h"
#include "engine/store/retention_clock.h"
#include "engine/workspace/run_products.h"
#include "engine/workspace/secret_marks.h"

#include <sys/stat.h>

enum { BYTES_PER_BLOCK = 512 };

const char *const SPACE_NAMES[SPACE_KINDS] = {"cache", "tmp", "scratch", "previews", "saved"};

typedef struct {
    Arena *arena;
    const Host *host;
    int64_t now_ms;
    Error latest;
    Error *first;
    bool failed;
} Collector;

static void check(Collector *collector, bool succeeded)
{
    if (!succeeded && !collector->failed) {
        *collector->first = collector->latest;
        collector->failed = true;
    }
}

/* What removing it would give back, so a file with another name counts for nothing. */
static int64_t measure(Arena *arena, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        return 0;
    }
    int64_t bytes = (int64_t)status.st_blocks * BYTES_PER_BLOCK;
    if (!S_ISDIR(status.st_mode)) {
        return status.st_nlink == 1 ? bytes : 0;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings names = {0};
    Error uncounted;
    const bool listed = directory_list(scratch, path, &names, &uncounted);
    for (size_t i = 0; listed && i < names.count; i++) {
        bytes += measure(scratch, path_join(scratch, path, names.items[i]));
    }
    return bytes;
}

static const char *own(const Collector *collector, const char *name)
{
    return path_join(collector->arena, collector->host->state_directory, name);
}

static Strings paths_in(Collector *collector, const char *directory)
{
    Strings paths = {0};
    check(collector, directory_list(collector->arena, directory, &paths, &collector->latest));
    for (size_t i = 0; i < paths.count; i++) {
        paths.items[i] = path_join(collector->arena, directory, paths.items[i]);
    }
    return paths;
}

static int64_t measure_kind(Collector *collector, size_t kind)
{
    const Strings paths = paths_in(collector, own(collector, SPACE_NAMES[kind]));
    int64_t bytes = 0;
    for (size_t i = 0; i < paths.count; i++) {
        bytes += measure(collector->arena, paths.items[i]);
    }
    return bytes;
}

static void remove_expired_tickets(Collector *collector, const char *directory)
{
    const Strings paths = paths_in(collector, directory);
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (str_starts_with(path_name(paths.items[i]), "ticket-") &&
            lstat(paths.items[i], &status) == 0 &&
            status.st_mtime < (collector->now_ms - HOLD_MS) / MS_PER_SECOND) {
            check(collector, tree_remove(paths.items[i], &collector->latest));
        }
    }
}

static void collect_tmp(Collector *collector)
{
    const Strings paths = paths_in(collector, own(collector, SPACE_NAMES[SPACE_TMP]));
    for (size_t i = 0; i < paths.count; i++) {
        if (str_starts_with(path_name(paths.items[i]), SESSION_ENDED_PREFIX)) {
            check(collector, tree_remove(paths.items[i], &collector->latest));
        } else if (str_ends_with(paths.items[i], ".agent")) {
            remove_expired_tickets(collector, paths.items[i]);
        }
    }
}

static void collect_files(Collector *collector)
{
    Arena *arena = collector->arena;
    const Strings caches = paths_in(collector, own(collector, SPACE_NAMES[SPACE_CACHES]));
    for (size_t i = 0; i < caches.count; i++) {
        check(collector, cache_remove_if_idle(arena, caches.items[i], &collector->latest));
    }
    check(collector, tree_remove(name_index_directory(arena, collector->host), &collector->latest));
    check(collector, run_products_prune(arena, collector->host, &collector->latest));
    check(collector, secret_marks_prune(arena, collector->host, &collector->latest));
    collect_tmp(collector);
    scratch_sweep(arena, collector->host);
    check(collector, preview_store_prune(arena, collector->host, 0, &collector->latest));
    check(collector, backups_trim(arena, collector->host, collector->now_ms, &collector->latest));
}

static bool count_outputs(Store *store, int64_t *count, Error *error)
{
    return query_one(QUERY(store, error, "SELECT count(*) FROM outputs"), count);
}

static bool sweep_all(Store *store, Error *error)
{
    int64_t next_ms = 0;
    do {
        if (!sweep_now(store, error) || !counter_get(store, COUNTER_NEXT_SWEEP, &next_ms, error)) {
            return false;
        }
    } while (next_ms <= clock_wall_ms());
    return true;
}

static bool collect_store(Collector *collector, Store *store, int64_t *outputs)
{
    Error *error = &collector->latest;
    int64_t before = 0;
    int64_t after = 0;
    if (!store_check_pages(store, error) || !count_outputs(store, &before, error)) {
        return false;
    }
    /* A sweep that finds no room to commit has still set the idle sessions' files aside. */
    if (!sweep_all(store, error)) {
        collect_tmp(collector);
        database_empty_log(store);
        if (!sweep_all(store, error)) {
            return false;
        }
    }
    database_empty_log(store);
    if (!count_outputs(store, &after, error)) {
        return false;
    }
    *outputs = before > after ? before - after : 0;
    return true;
}

bool gc_collect(Engine *engine, Arena *arena, Collected *collected, Error *error)
{
    *collected = (Collected){0};
    Collector collector = {.arena = arena, .host = &engine->host, .first = error};
    /* Without a store, these directories may be somebody else's. */
    if (!store_exists(arena, collector.host)) {
        return true;
    }
    if (!store_claim_directory(arena, collector.host, error)) {
        return false;
    }
    collector.now_ms = retention_clock_ms(arena, collector.host);
    int64_t before[SPACE_KINDS];
    for (size_t kind = 0; kind < SPACE_KINDS; kind++) {
        before[kind] = measure_kind(&collector, kind);
    }
    collect_files(&collector);
    Store *store = engine_store(engine, &collector.latest);
    check(&collector, store && collect_store(&collector, store, &collected->outputs));
    for (size_t kind = 0; kind < SPACE_KINDS; kind++) {
        const int64_t kept = measure_kind(&collector, kind);
        collected->kept_bytes[kind] = kept;
        collected->freed_bytes[kind] = before[kind] > kept ? before[kind] - kept : 0;
    }
    collected->history_bytes = measure(arena, own(&collector, "bailiff.db")) +
                               measure(arena, own(&collector, "bailiff.db-wal"));
    return !collector.failed;
}
