#include "engine/store/store.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATABASE_NAME "bailiff.db"
#define KEY_NAME "bailiff.key"

static const char *own_file(const Store *store, const char *name)
{
    return path_join(store->arena, store->host->state_directory, name);
}

bool store_claim_directory(Arena *arena, const Host *host, Error *error)
{
    const char *path = host->state_directory;
    struct stat status;
    if (!directory_make(arena, path, error)) {
        return error_prefix(error, "no place for the store (BAILIFF_HOME names another)");
    }
    if (stat(path, &status) != 0) {
        return error_errno(error, "cannot use the directory %s", path);
    }
    if (status.st_uid != geteuid()) {
        return error_set(error,
                         "the directory %s belongs to another user; set BAILIFF_HOME to "
                         "one of your own",
                         path);
    }
    if (status.st_mode & (S_IWGRP | S_IWOTH)) {
        return error_set(error, "other users can write to the directory %s; chmod 700 it", path);
    }
    return !(status.st_mode & (S_IRWXG | S_IRWXO)) || chmod(path, status.st_mode & S_IRWXU) == 0 ||
           error_errno(error, "cannot make the directory %s private", path);
}

/* Lets the store recognise its key, and gives away nothing about it. */
static int64_t key_check(const Key *key)
{
    const Signature signature = KEY_SIGN(key, "key check", signed_string(""));
    int64_t check = 0;
    for (size_t i = 0; i < sizeof check - 1; i++) {
        check = check << CHAR_BIT | signature.bytes[i];
    }
    return check;
}

static bool write_empty_store(const Store *store, const char *path, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (fd < 0) {
        return error_errno(error, "cannot create %s", path);
    }
    Store draft = {.arena = store->arena, .path = path};
    const bool written =
        database_connect(&draft, error) &&
        database_script(&draft, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF", error) &&
        schema_create(&draft, error) &&
        counter_set(&draft, COUNTER_KEY_CHECK, key_check(&store->key), error) &&
        database_script(&draft, "PRAGMA journal_mode = WAL", error);
    database_disconnect(&draft);
    return written && (fsync(fd) == 0 || error_errno(error, "cannot write %s", path));
}

/* SQLite would replay the log of a database that was moved away into the new one. */
static bool set_old_log_aside(const Store *store, Error *error)
{
    const char *log = own_file(store, DATABASE_NAME "-wal");
    const char *aside = str_format(store->arena, "%s.%" PRId64, log, clock_wall_ms());
    return (rename(log, aside) == 0 || errno == ENOENT ||
            error_errno(error, "cannot move %s aside", log)) &&
           tree_remove(own_file(store, DATABASE_NAME "-shm"), error);
}

/* One process builds the file under another name, so that the others only ever see it whole. */
static bool create_store(Store *store, Error *error)
{
    const char *directory = store->host->state_directory;
    AUTO_CLOSE int lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (lock < 0 || flock(lock, LOCK_EX) != 0) {
        if (lock < 0 || errno != EINTR) {
            return error_errno(error, "cannot lock the directory %s", directory);
        }
    }
    if (file_exists(store->path)) {
        return true;
    }
    const char *key = own_file(store, KEY_NAME);
    const char *draft = own_file(store, DATABASE_NAME ".new");
    if ((file_exists(key) || key_create(store->arena, key, error)) &&
        key_load(key, &store->key, error) && write_empty_store(store, draft, error) &&
        set_old_log_aside(store, error) &&
        (rename(draft, store->path) == 0 || error_errno(error, "cannot create %s", store->path))) {
        return true;
    }
    (void)unlink(draft); /* the first failure is the one to report */
    return error_prefix(error, "the store needs a writable directory with free space");
}

static bool check_key(Store *store, Error *error)
{
    const char *path = own_file(store, KEY_NAME);
    int64_t expected = 0;
    if (!key_load(path, &store->key, error) ||
        !counter_get(store, COUNTER_KEY_CHECK, &expected, error)) {
        return false;
    }
    return expected == key_check(&store->key) ||
           error_set(error,
                     "the signing key %s is not this store's; restore the right one, or move "
                     "bailiff.db* aside to start a new history",
                     path);
}

static bool fail_as_corrupt(const Store *store, const char *how, Error *error)
{
    return error_set(error,
                     "the store %s is corrupt (%s); restore it, or move bailiff.db* aside to "
                     "start a new history",
                     store->path, how);
}

/* SQLite takes an empty file for a new database, and deletes the log beside it. */
static bool check_not_emptied(const Store *store, Error *error)
{
    struct stat status;
    if (stat(store->path, &status) != 0) {
        return error_errno(error, "cannot use the store %s", store->path);
    }
    return status.st_size > 0 || fail_as_corrupt(store, "the file is empty", error);
}

/* SQLite takes a log that does not begin like one for empty, and writes over the events in it. */
static bool check_log(const Store *store, Error *error)
{
    static const unsigned char MAGIC[] = {0x37, 0x7f, 0x06};
    unsigned char start[sizeof MAGIC];
    const char *log = own_file(store, DATABASE_NAME "-wal");
    AUTO_CLOSE int fd = open(log, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return fd < 0 || read(fd, start, sizeof start) != sizeof start ||
           memcmp(start, MAGIC, sizeof MAGIC) == 0 ||
           error_set(error,
                     "the store's log %s is corrupt; restore bailiff.db*, or move the log aside "
                     "to go on without the latest events",
                     log);
}

static bool connect_store(Arena *arena, void *context, Error *error)
{
    Store *store = context;
    if (!store_claim_directory(arena, store->host, error) ||
        !(file_exists(store->path) || create_store(store, error)) ||
        !check_not_emptied(store, error) || !check_log(store, error) ||
        !database_connect(store, error) || !schema_upgrade(store, error) ||
        !database_script(store, "PRAGMA synchronous = NORMAL", error) || !check_key(store, error) ||
        !counter_get(store, COUNTER_LAST_GRANT, &store->last_grant_at_open, error)) {
        return false;
    }
    const Signature salt = KEY_SIGN(&store->key, "salt", signed_string(""));
    store->salt = signature_to_hex(arena, &salt);
    return true;
}

Store *store_open(Arena *arena, const Host *host, Error *error)
{
    if (sodium_init() < 0) {
        error_set(error, "cannot start libsodium");
        return NULL;
    }
    Store *store = ARENA_NEW(arena, Store);
    *store = (Store){.arena = arena, .host = host};
    store->path = own_file(store, DATABASE_NAME);
    store->requesters = own_file(store, "live");
    store->watchers = own_file(store, "watch");

    /* Under a guard of its own, so that running out of memory leaves no connection behind. */
    if (!arena_guard(arena, connect_store, store, error)) {
        store_close(store);
        return NULL;
    }
    return store;
}

bool store_exists(Arena *arena, const Host *host)
{
    /* One that cannot be looked at may well exist: opening it then says what is wrong. */
    return file_exists(path_join(arena, host->state_directory, DATABASE_NAME)) || errno != ENOENT;
}

bool store_load_key(Arena *arena, const Host *host, Key *key, Error *error)
{
    return key_load(path_join(arena, host->state_directory, KEY_NAME), key, error);
}

bool store_check_pages(Store *store, Error *error)
{
    Query query = QUERY(store, error, "PRAGMA quick_check(1)");
    const bool sound = query_next(&query) && str_equal(query_text(&query, 0), "ok");
    return query_end(&query) && (sound || fail_as_corrupt(store, "a page is damaged", error));
}

void store_close(Store *store)
{
    if (store) {
        database_disconnect(store);
        key_unload(&store->key);
    }
}

const char *store_salt(const Store *store)
{
    return store->salt;
}
