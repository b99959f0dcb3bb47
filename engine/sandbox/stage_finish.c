#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/stage_parts.h"
#include "engine/sandbox/tree_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const StagedDirectory *directory;
    Strings *notes;
    bool has_strays; /* the command made files here that were not granted */
    bool must_keep;
} WriteBack;

static bool is_placeholder(const struct stat *status)
{
    return status->st_mode == S_IFREG && status->st_size == 0;
}

static bool is_same_file(const struct stat *left, const struct stat *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

static bool is_unchanged(const struct stat *before, const struct stat *now)
{
    return is_same_file(before, now) && before->st_size == now->st_size &&
           before->st_mode == now->st_mode && before->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           before->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

static bool stat_exact(Arena *arena, const char *path, struct stat *status)
{
    AUTO_CLOSE int parent = scratch_open_directory(path_parent(arena, path));
    return parent >= 0 && fstatat(parent, path_name(path), status, AT_SYMLINK_NOFOLLOW) == 0;
}

static const char *staged_path(const WriteBack *write_back, const char *path)
{
    return path_join(write_back->arena, write_back->directory->stand_in,
                     path_below(write_back->directory->path, path));
}

static void keep(WriteBack *write_back, const char *path, const char *why)
{
    write_back->must_keep = true;
    strings_push(write_back->arena, write_back->notes,
                 str_format(write_back->arena,
                            "%s was not written (%s); it is kept for a week as %s", path, why,
                            staged_path(write_back, path)));
}

/* Moves an entry in one step, through a copy when the two are on different filesystems. */
static bool move(Arena *arena, const char *staged, const char *path, bool replace)
{
    const char *name = path_name(path);
    AUTO_CLOSE int from = scratch_open_directory(path_parent(arena, staged));
    AUTO_CLOSE int to = from < 0 ? -1 : scratch_open_directory(path_parent(arena, path));
    if (to < 0) {
        return false;
    }
    if (replace ? renameat(from, name, to, name) == 0 : scratch_rename(from, name, to, name)) {
        return true;
    }
    if (errno != EXDEV) {
        return false;
    }
    const char *partial = scratch_name_beside(arena, path, "partial");
    if (tree_copy(from, name, to, path_name(partial)) &&
        (replace ? renameat(to, path_name(partial), to, name) == 0
                 : scratch_rename(to, path_name(partial), to, name))) {
        return true;
    }
    const int cause = errno;
    Error ignored;
    const bool removed = tree_remove(partial, &ignored);
    errno = removed ? cause : errno;
    return false;
}

static bool is_granted(const StagedDirectory *directory, const char *path)
{
    for (size_t i = 0; i < directory->names.count; i++) {
        if (str_equal(directory->names.items[i].path, path)) {
            return true;
        }
    }
    return false;
}

/* A kept directory must not hold a hard link to a file that is still the host's. */
static bool drop_if_live(const WriteBack *write_back, const char *staged, const struct stat *status)
{
    for (size_t i = 0; i < write_back->directory->names.count; i++) {
        struct stat host;
        if (stat_exact(write_back->arena, write_back->directory->names.items[i].path, &host) &&
            is_same_file(&host, status)) {
            (void)unlink(staged); /* else it goes with the scratch directory */
            return true;
        }
    }
    return false;
}

/* Mount points are in here too, but they are directories and placeholders, which hold no data. */
static void keep_strays(WriteBack *write_back, const char *path)
{
    const char *staged = staged_path(write_back, path);
    struct stat status;
    if (is_granted(write_back->directory, path) || lstat(staged, &status) != 0) {
        return;
    }
    if (S_ISREG(status.st_mode) && !is_placeholder(&status)) {
        write_back->has_strays = true;
        if (!drop_if_live(write_back, staged, &status) && !write_back->must_keep) {
            keep(write_back, path, "it was not granted");
        }
    }
    Strings names = {0};
    Error ignored;
    if (S_ISDIR(status.st_mode)) {
        protect_unlock(staged);
        write_back->must_keep |= !directory_list(write_back->arena, staged, &names, &ignored);
    }
    for (size_t i = 0; i < names.count; i++) {
        keep_strays(write_back, path_join(write_back->arena, path, names.items[i]));
    }
}

/* The stand-in covered the private /tmp, and new files there last for the session. */
static void return_others(WriteBack *write_back)
{
    const StagedDirectory *directory = write_back->directory;
    Strings names = {0};
    Error ignored;
    write_back->must_keep |=
        !directory_list(write_back->arena, directory->stand_in, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(write_back->arena, directory->path, names.items[i]);
        const char *staged = staged_path(write_back, path);
        const char *home = path_join(write_back->arena, directory->home_for_others, names.items[i]);
        struct stat status;
        if (!is_granted(directory, path) && lstat(staged, &status) == 0 &&
            !is_placeholder(&status) && !move(write_back->arena, staged, home, false) &&
            errno != EEXIST) {
            keep(write_back, path, strerror(errno));
        }
    }
}

/* Makes on the host the directories that the command made on the way to a granted path. */
static bool make_ancestors(const WriteBack *write_back, const char *path)
{
    const char *parent = path_parent(write_back->arena, path);
    if (str_equal(parent, write_back->directory->path)) {
        return true;
    }
    if (!make_ancestors(write_back, parent)) {
        return false;
    }
    AUTO_CLOSE int above = scratch_open_directory(path_parent(write_back->arena, parent));
    return above >= 0 && (mkdirat(above, path_name(parent), ACCESSPERMS) == 0 || errno == EEXIST);
}

/* True while the host's file holds nothing that the command has not seen. */
static bool host_is_as_staged(const WriteBack *write_back, const StagedName *name)
{
    struct stat now;
    return name->existed && stat_exact(write_back->arena, name->path, &now) &&
           (is_same_file(&now, &name->staged) || is_unchanged(&name->original, &now));
}

static void land_removal(const WriteBack *write_back, const StagedName *name, bool all_landed)
{
    const char *why = "it changed during the run";
    if (!all_landed) {
        why = "it may have been moved to a path that was not granted, or not written";
    } else if (host_is_as_staged(write_back, name)) {
        AUTO_CLOSE int parent = scratch_open_directory(write_back->directory->path);
        if (parent >= 0 && unlinkat(parent, path_name(name->path), 0) == 0) {
            return;
        }
        why = strerror(errno);
    } else if (!file_exists(name->path)) {
        return;
    }
    strings_push(write_back->arena, write_back->notes,
                 str_format(write_back->arena, "%s was not removed: %s", name->path, why));
}

static void land_name(WriteBack *write_back, StagedName *name)
{
    const char *staged = staged_path(write_back, name->path);
    struct stat now;
    if (!stat_exact(write_back->arena, staged, &now)) {
        name->is_gone = name->existed;
        return;
    }
    struct stat host;
    const bool is_live =
        stat_exact(write_back->arena, name->path, &host) && is_same_file(&host, &now);
    if ((is_live && drop_if_live(write_back, staged, &now)) ||
        (name->existed && is_unchanged(&name->staged, &now))) {
        return;
    }
    if (!make_ancestors(write_back, name->path) ||
        !move(write_back->arena, staged, name->path, host_is_as_staged(write_back, name))) {
        keep(write_back, name->path,
             errno == EEXIST ? "it changed during the run" : strerror(errno));
    }
}

static void remove_placeholders(Stage *stage)
{
    AUTO_CLOSE int lock = fd_take(&stage->placeholder_lock);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0) {
        return;
    }
    for (size_t i = 0; i < stage->placeholders.count; i++) {
        const char *path = stage->placeholders.items[i];
        AUTO_CLOSE int parent = scratch_open_directory(path_parent(stage->arena, path));
        struct stat status;
        if (parent >= 0 && fstatat(parent, path_name(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            is_placeholder(&status)) {
            (void)unlinkat(parent, path_name(path), 0); /* if it stays, reading it is an error */
        }
    }
}

/* Returns true if everything that the command left in the directory has reached its place. */
static bool land_directory(WriteBack *write_back)
{
    const StagedDirectory *directory = write_back->directory;
    protect_unlock(directory->stand_in);
    if (!directory->home_for_others) {
        keep_strays(write_back, directory->path);
    }
    for (size_t i = 0; i < directory->names.count; i++) {
        land_name(write_back, &directory->names.items[i]);
    }
    if (directory->home_for_others) {
        return_others(write_back);
    }
    return !write_back->has_strays && !write_back->must_keep;
}

void stage_finish(Stage *stage, Strings *notes)
{
    bool must_keep = false;
    bool all_landed = true;
    for (size_t i = 0; i < stage->directories.count; i++) {
        WriteBack write_back = {stage->arena, &stage->directories.items[i], notes, false, false};
        all_landed &= land_directory(&write_back);
        must_keep |= write_back.must_keep;
    }
    /* Removals come last: a removed file may live on only in something that could not land. */
    for (size_t i = 0; i < stage->directories.count; i++) {
        const WriteBack write_back = {stage->arena, &stage->directories.items[i], notes, false,
                                      false};
        for (size_t j = 0; j < write_back.directory->names.count; j++) {
            if (write_back.directory->names.items[j].is_gone) {
                land_removal(&write_back, &write_back.directory->names.items[j], all_landed);
            }
        }
    }
    scratch_close(stage->arena, &stage->scratch, must_keep, notes);
    remove_placeholders(stage);
}
