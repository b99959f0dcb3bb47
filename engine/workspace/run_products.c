/* A record is a symbolic link, which is made in one step. Its text is a time and the path. */
#include "engine/workspace/run_products.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *all_records(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "run-products");
}

static const char *records_of(Arena *arena, const Host *host, const char *root)
{
    return str_format(arena, "%s/%zx", all_records(arena, host), str_hash(root));
}

static const char *record_of(Arena *arena, const char *records, const char *path)
{
    return str_format(arena, "%s/%zx", records, str_hash(path));
}

static const char *read_record(Arena *arena, const char *record)
{
    char text[PATH_MAX];
    const ssize_t length = readlink(record, text, sizeof text);
    return length > 0 ? str_copy_n(arena, text, (size_t)length) : NULL;
}

static int64_t changed_at_ns(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0
               ? (int64_t)status.st_ctim.tv_sec * MS_PER_SECOND * NS_PER_MS + status.st_ctim.tv_nsec
               : 0;
}

/* No program can set this time back. */
static const char *describe(Arena *arena, const char *path)
{
    int64_t latest = changed_at_ns(path);
    Strings names = {0};
    Error no_directory;
    const bool is_listed = directory_list(arena, path, &names, &no_directory);
    for (size_t i = 0; is_listed && i < names.count; i++) {
        const int64_t changed = changed_at_ns(path_join(arena, path, names.items[i]));
        latest = changed > latest ? changed : latest;
    }
    return str_format(arena, "%" PRId64 " %s", latest, path);
}

bool run_products_include(Arena *arena, const Host *host, const char *root, const char *path)
{
    const char *text = read_record(arena, record_of(arena, records_of(arena, host, root), path));
    return text && str_equal(text, describe(arena, path));
}

/* Removes the records of `paths`, and of what is gone. */
static bool forget(Arena *arena, const char *records, const Strings *paths, Error *error)
{
    Strings names = {0};
    if (!directory_list(arena, records, &names, error)) {
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *record = path_join(arena, records, names.items[i]);
        const char *text = read_record(arena, record);
        const char *path = text && strchr(text, ' ') ? strchr(text, ' ') + 1 : "";
        if (!file_exists(path) || strings_contain(paths, path)) {
            (void)unlink(record); /* one that stays matches nothing */
        }
    }
    return true;
}

void run_products_record(Arena *arena, const Host *host, const char *root, const Strings *paths)
{
    const char *records = records_of(arena, host, root);
    Error unrecorded;
    if (!forget(arena, records, paths, &unrecorded) ||
        (paths->count && !directory_make(arena, records, &unrecorded))) {
        return;
    }
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (symlink(describe(arena, path), record_of(arena, records, path)) != 0) {
            continue; /* it is protected from now on */
        }
    }
    (void)rmdir(records); /* only if it is empty */
}

bool run_products_prune(Arena *arena, const Host *host, Error *error)
{
    const char *parent = all_records(arena, host);
    Strings names = {0};
    bool pruned = directory_list(arena, parent, &names, error);
    for (size_t i = 0; pruned && i < names.count; i++) {
        const char *records = path_join(arena, parent, names.items[i]);
        pruned = forget(arena, records, &(Strings){0}, error);
        (void)rmdir(records); /* only if it is empty */
    }
    return pruned;
}
