/* closed/HASH is the lasting mark of the path with that hash, and closed/run-RANDOM marks paths for
 * one run. Both list their paths, each followed by a NUL. Whoever changes the directory locks it.
 */
#include "engine/workspace/secret_marks.h"

#include "engine/base/clock.h"
#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_tracking.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RUN_NAME_BYTES = 8,
    RUN_FILE_LIMIT = 256 * 1024 * 1024,
    /* The commands of a killed run need a moment to end, and those in a container a longer one. */
    KILLED_GRACE_SECONDS = 10,
};

static const char RUN_PREFIX[] = "run-";

static const char *marks_directory(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "closed");
}

static const char *mark_name(Arena *arena, const char *path)
{
    return sha256_hex(arena, path, strlen(path));
}

/* -1 with errno set. */
static int lock_directory(const char *directory, int operation)
{
    AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, operation)) == 0 ? fd_take(&fd) : -1;
}

/* Closing is not enough where another thread has forked meanwhile. */
static void unlock(int *fd)
{
    if (*fd >= 0) {
        (void)flock(*fd, LOCK_UN); /* closing follows */
    }
    fd_close(fd);
}

#define AUTO_UNLOCK __attribute__((cleanup(unlock)))

static bool read_paths(Arena *arena, const char *file, Strings *paths)
{
    Text content = text_new(arena);
    Error ignored;
    if (!file_read(file, RUN_FILE_LIMIT, &content, &ignored)) {
        return false;
    }
    for (size_t at = 0; at < content.length; at += strlen(content.bytes + at) + 1) {
        if (content.bytes[at] == '/') {
            strings_push(arena, paths, content.bytes + at);
        }
    }
    return true;
}

bool secret_marks_begin(Arena *arena, const Host *host, const Strings *paths, RunMarks *marks,
                        Error *error)
{
    *marks = (RunMarks){.lock = -1};
    const char *directory = marks_directory(arena, host);
    if (!paths->count || !directory_make(arena, directory, error)) {
        return !paths->count;
    }
    Text content = text_new(arena);
    for (size_t i = 0; i < paths->count; i++) {
        text_add_bytes(&content, paths->items[i], strlen(paths->items[i]) + 1);
    }
    const char *file =
        str_format(arena, "%s/%s%s", directory, RUN_PREFIX, random_hex(arena, RUN_NAME_BYTES));
    AUTO_UNLOCK int lock = lock_directory(directory, LOCK_EX);
    AUTO_CLOSE int fd =
        lock < 0 ? -1 : open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (fd < 0 || flock(fd, LOCK_EX) != 0 || !fd_write_all(fd, content.bytes, content.length)) {
        return error_errno(error, "cannot mark the secret files as closed in %s", directory);
    }
    *marks = (RunMarks){file, fd_take(&fd)};
    return true;
}

/* False when a lasting mark is needed and cannot be made. */
static bool settle_path(Arena *arena, const char *directory, const char *path, bool is_tracked,
                        Strings *notes)
{
    const char *mark = path_join(arena, directory, mark_name(arena, path));
    if (!is_tracked) {
        (void)unlink(mark); /* there is seldom one, and one that stays only closes */
        return true;
    }
    if (file_exists(mark)) {
        return true;
    }
    Text content = text_new(arena);
    text_add_bytes(&content, path, strlen(path) + 1);
    Error ignored; /* the run's own mark stays */
    strings_push(arena, notes,
                 str_format(arena,
                            "%s entered git's index during a run and stays closed; 'git rm "
                            "--cached' takes it out, or removing %s opens it",
                            path, mark));
    return file_replace(arena, mark, &content, &ignored);
}

/* The run may have made a repository in any directory above a file. */
static void settle_run(Arena *arena, const Host *host, const char *file, Strings *notes)
{
    Strings paths = {0};
    Strings tops = {0};
    bool settled = read_paths(arena, file, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        git_tops_above(arena, "/", paths.items[i], &tops);
    }
    const bool *tracked = git_tracks_each(arena, host, &tops, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        settled &= settle_path(arena, path_parent(arena, file), paths.items[i], tracked[i], notes);
    }
    if (settled) {
        (void)unlink(file); /* one that stays only closes */
    }
}

/* The first to find a run's file unlocked makes it read-only, which starts the wait. */
static bool was_killed_long_ago(const char *file)
{
    AUTO_UNLOCK int fd = open(file, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0 || fstat(fd, &status) != 0) {
        return false;
    }
    if (status.st_mode & S_IWUSR) {
        (void)fchmod(fd, S_IRUSR); /* the next run tries again */
        return false;
    }
    return clock_wall_ms() / MS_PER_SECOND - status.st_ctim.tv_sec > KILLED_GRACE_SECONDS;
}

void secret_marks_end(Arena *arena, const Host *host, RunMarks *marks, Strings *notes)
{
    AUTO_UNLOCK int own = fd_take(&marks->lock);
    (void)own;
    const char *directory = marks_directory(arena, host);
    AUTO_UNLOCK int lock = marks->file ? lock_directory(directory, LOCK_EX) : -1;
    Strings names = {0};
    Error ignored; /* the marks stay, as after a kill */
    if (lock < 0 || !directory_list(arena, directory, &names, &ignored)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *file = path_join(arena, directory, names.items[i]);
        if (str_equal(file, marks->file) ||
            (str_starts_with(names.items[i], RUN_PREFIX) && was_killed_long_ago(file))) {
            settle_run(arena, host, file, notes);
        }
    }
}

/* A missing file that an index still lists keeps its mark, since it may be put back. */
static bool is_stale(Arena *arena, const Host *host, const char *mark)
{
    Strings paths = {0};
    if (!read_paths(arena, mark, &paths) || paths.count != 1 || file_exists(paths.items[0]) ||
        errno != ENOENT) {
        return false;
    }
    Strings tops = {0};
    git_tops_above(arena, "/", paths.items[0], &tops);
    return !git_tracks_each(arena, host, &tops, &paths)[0];
}

bool secret_marks_prune(Arena *arena, const Host *host, Error *error)
{
    const char *directory = marks_directory(arena, host);
    AUTO_UNLOCK int lock = lock_directory(directory, LOCK_EX);
    if (lock < 0) {
        return errno == ENOENT || error_errno(error, "cannot lock %s", directory);
    }
    Strings names = {0};
    bool pruned = directory_list(arena, directory, &names, error);
    for (size_t i = 0; pruned && i < names.count; i++) {
        const char *mark = path_join(arena, directory, names.items[i]);
        if (!str_starts_with(names.items[i], RUN_PREFIX) && is_stale(arena, host, mark)) {
            pruned = tree_remove(mark, error);
        }
    }
    return pruned;
}

static bool read_marks(Arena *arena, const char *directory, Strings *lasting, Strings *running)
{
    Strings names = {0};
    Error ignored;
    bool complete = directory_list(arena, directory, &names, &ignored);
    for (size_t i = 0; complete && i < names.count; i++) {
        if (str_starts_with(names.items[i], RUN_PREFIX)) {
            complete = read_paths(arena, path_join(arena, directory, names.items[i]), running);
        } else {
            strings_push(arena, lasting, names.items[i]);
        }
    }
    return complete;
}

/* The lock spans the indexes and the marks. Otherwise a run could add a file, take it out again
 * and end, all between the two readings. Marks that cannot be read leave every file a secret. */
Strings secret_marks_untracked(Arena *arena, const Host *host, const Strings *tops,
                               const Strings *paths)
{
    if (!paths->count || !tops->count) {
        return *paths;
    }
    const char *directory = marks_directory(arena, host);
    AUTO_UNLOCK int lock = lock_directory(directory, LOCK_SH);
    if (lock < 0 && errno != ENOENT) {
        return *paths;
    }
    const bool *tracked = git_tracks_each(arena, host, tops, paths);
    if (lock < 0 && file_is_directory(directory)) {
        return secret_marks_untracked(arena, host, tops, paths); /* it has just been made */
    }
    Strings lasting = {0};
    Strings running = {0};
    if (lock >= 0 && !read_marks(arena, directory, &lasting, &running)) {
        return *paths;
    }
    Strings untracked = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!tracked[i] || strings_contain(&running, path) ||
            (lasting.count && strings_contain(&lasting, mark_name(arena, path)))) {
            strings_push(arena, &untracked, path);
        }
    }
    return untracked;
}
