#include "engine/changes/backup_removals.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/changes/backups.h"

#include <glob.h>

enum { MOST_PATHS_NOTED = 3 };

typedef struct {
    Arena *arena;
    const char *workspace;
    Backup *backup;
    BackupAllowance allowance;
    Strings *notes;
    size_t kept;
    size_t missed;
    size_t too_large;
} Keeping;

static void note_missed(Keeping *keeping, const char *path, const char *why)
{
    if (keeping->missed++ < MOST_PATHS_NOTED) {
        strings_push_unique(keeping->arena, keeping->notes,
                            str_format(keeping->arena, "%s was not kept for undo: %s", path, why));
    }
}

static const char *describe_excess(const Keeping *keeping)
{
    return str_format(keeping->arena,
                      "it is too large (a line may keep %d entries and %d MB, of which %d MB by "
                      "copying)",
                      BACKUP_ENTRIES, BACKUP_MB, BACKUP_COPIED_MB);
}

/* A link shares later writes. It is still better than nothing, since an undo notices them. */
static BackupResult save(Keeping *keeping, const char *path, bool copies, Error *error)
{
    keeping->allowance.copies = copies;
    const BackupResult result = backup_add(keeping->backup, path, &keeping->allowance, error);
    if (!copies || result == BACKUP_KEPT || result == BACKUP_MISSING) {
        return result;
    }
    keeping->allowance.copies = false;
    return backup_add(keeping->backup, path, &keeping->allowance, error);
}

static void keep_path(Keeping *keeping, const char *absolute, bool copies);

/* `git rm -r .` removes nothing from .git, and its new index would stand in an undo's way. */
static void keep_root(Keeping *keeping, bool copies)
{
    Strings names = {0};
    Error error;
    if (!directory_list(keeping->arena, keeping->workspace, &names, &error)) {
        note_missed(keeping, ".", error.message);
    }
    for (size_t i = 0; i < names.count; i++) {
        if (!str_equal(names.items[i], ".git")) {
            keep_path(keeping, path_join(keeping->arena, keeping->workspace, names.items[i]),
                      copies);
        }
    }
}

static void keep_path(Keeping *keeping, const char *absolute, bool copies)
{
    const char *entry = path_resolve_entry(keeping->arena, absolute);
    if (!path_within(keeping->workspace, entry)) {
        return;
    }
    const char *path = path_below(keeping->workspace, entry);
    if (!path[0]) {
        keep_root(keeping, copies);
        return;
    }
    /* Finding that a tree is too large takes a walk, so the number of those is bounded too. */
    if (keeping->too_large >= MOST_PATHS_NOTED) {
        keeping->missed++;
        return;
    }
    Error error;
    switch (save(keeping, path, copies, &error)) {
    case BACKUP_KEPT:
        keeping->kept++;
        break;
    case BACKUP_MISSING:
        break;
    case BACKUP_TOO_LARGE:
        keeping->too_large++;
        note_missed(keeping, path, describe_excess(keeping));
        break;
    case BACKUP_FAILED:
        note_missed(keeping, path, error.message);
        break;
    }
}

/* As in bash, a glob that matches nothing stands for itself, and none matches "." or "..". */
static Strings expand(Arena *arena, const Removal *removal)
{
    Strings paths = {0};
    glob_t found = {0};
    if (removal->glob && glob(removal->glob, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *path = found.gl_pathv[i];
            const char *ended = str_format(arena, "%s/", path);
            if (!str_ends_with(ended, "/./") && !str_ends_with(ended, "/../") &&
                !str_ends_with(path, "/./") && !str_ends_with(path, "/../")) {
                strings_push(arena, &paths, str_copy(arena, path));
            }
        }
    } else {
        strings_push(arena, &paths, removal->path);
    }
    globfree(&found);
    return paths;
}

bool backup_removals(Arena *arena, const Places *places, int64_t id, const Analysis *analysis,
                     Strings *notes)
{
    Keeping keeping = {
        .arena = arena,
        .workspace = places->workspace.root,
        .backup = backup_begin(arena, places->host, id, places->workspace.root),
        .allowance = {.entries = BACKUP_ENTRIES,
                      .bytes = (int64_t)BACKUP_MB * BYTES_PER_MB,
                      .copied_bytes = (int64_t)BACKUP_COPIED_MB * BYTES_PER_MB},
        .notes = notes,
    };
    for (size_t i = 0; i < analysis->removals.count; i++) {
        const Removal *removal = &analysis->removals.items[i];
        const Strings paths = expand(arena, removal);
        for (size_t k = 0; k < paths.count; k++) {
            keep_path(&keeping, paths.items[k], removal->after_writes);
        }
    }
    if (keeping.missed > MOST_PATHS_NOTED) {
        strings_pushf(arena, notes, "%zu more paths were not kept for undo",
                      keeping.missed - MOST_PATHS_NOTED);
    }
    Error error;
    if (keeping.kept && backup_seal(keeping.backup, &error)) {
        return true;
    }
    if (keeping.kept) {
        strings_pushf(arena, notes, "nothing was kept for undo: %s", error.message);
    }
    if (!backup_discard(arena, places->host, id, &error)) {
        strings_push(arena, notes, str_copy(arena, error.message));
    }
    return false;
}
