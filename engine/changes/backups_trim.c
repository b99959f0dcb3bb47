/* How long saved versions stay. */
#include "engine/changes/backups.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/changes/backup_paths.h"
#include "engine/changes/journal/parts.h"
#include "engine/store/retention_clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MS_PER_HOUR = 3600 * MS_PER_SECOND,
    MS_PER_DAY = 24 * MS_PER_HOUR,
    UNTRIMMED_BYTES = 16 * BYTES_PER_MB,
};

typedef struct {
    int64_t id;
    int64_t time_ms;
} Saved;

bool backup_discard(Arena *arena, const Host *host, int64_t id, Error *error)
{
    /* The plan goes first, so that a part is never taken for the whole. */
    return tree_remove(backup_path(arena, host, id, BACKUP_STEPS), error) &&
           tree_remove(backup_path(arena, host, id, "."), error);
}

bool backup_exists(Arena *arena, const Host *host, int64_t id)
{
    return file_exists(backup_path(arena, host, id, BACKUP_STEPS));
}

static int newest_first(const void *left, const void *right)
{
    const Saved *one = left;
    const Saved *other = right;
    if (one->time_ms != other->time_ms) {
        return one->time_ms > other->time_ms ? -1 : 1;
    }
    return (one->id < other->id) - (one->id > other->id);
}

static int64_t measure(Arena *arena, const char *directory)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings names = {0};
    int64_t bytes = 0;
    const bool listed = entry_list(scratch, (Entry){AT_FDCWD, directory}, &names);
    for (size_t i = 0; listed && i < names.count; i++) {
        struct stat status;
        if (lstat(path_join(scratch, directory, names.items[i]), &status) == 0) {
            bytes += status.st_size;
        }
    }
    return bytes;
}

static bool trim(Arena *arena, const Host *host, int64_t now_ms, Error *error)
{
    const char *root = backups_root(arena, host);
    Strings names = {0};
    if (!directory_list(arena, root, &names, error)) {
        return false;
    }
    Saved *all = arena_array(arena, names.count, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        Node node;
        if (str_to_number(names.items[i], &all[count].id) &&
            node_read(arena, AT_FDCWD, path_join(arena, root, names.items[i]), &node)) {
            all[count++].time_ms = node.modified_ns / NS_PER_MS;
        }
    }
    qsort(all, count, sizeof *all, newest_first);
    int64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += measure(arena, backup_path(arena, host, all[i].id, "."));
        const bool too_old = now_ms - all[i].time_ms > (int64_t)BACKUP_DAYS * MS_PER_DAY;
        const bool too_much = i > 0 && bytes > (int64_t)BACKUP_TOTAL_MB * BYTES_PER_MB;
        if ((too_old || too_much) && !backup_discard(arena, host, all[i].id, error)) {
            return false;
        }
    }
    return true;
}

bool backups_trim(Arena *arena, const Host *host, int64_t now_ms, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    return journal_exists(scratch, host) || trim(scratch, host, now_ms, error);
}

/* A trim looks at every saved file, which is too much for each small rm. A tally holds, as its
 * size, the bytes added since the last trim, and as its time, when that was. */
void backups_trim_if_due(Arena *arena, const Host *host, int64_t added_bytes)
{
    const char *path = path_join(arena, backups_root(arena, host), "tally");
    AUTO_CLOSE int tally = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE_FILE_MODE);
    const int64_t now_ms = clock_wall_ms();
    Node node;
    if (tally < 0 || !node_read(arena, AT_FDCWD, path, &node)) {
        return;
    }
    const int64_t bytes = node.size + added_bytes;
    const bool due =
        bytes > UNTRIMMED_BYTES || llabs(now_ms - node.modified_ns / NS_PER_MS) > MS_PER_HOUR;
    Error ignored; /* the versions are saved, and the next trim tries again */
    if (due && backups_trim(arena, host, retention_clock_ms(arena, host), &ignored)) {
        (void)!(ftruncate(tally, 0) == 0 && futimens(tally, NULL) == 0);
    } else if (!due) {
        (void)!(ftruncate(tally, bytes) == 0 &&
                entry_set_time((Entry){AT_FDCWD, path}, node.modified_ns));
    }
}
