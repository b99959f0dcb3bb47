#include "engine/changes/backups.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/backup_paths.h"
#include "engine/changes/journal/parts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

struct Backup {
    Arena *arena;
    const Host *host;
    int64_t id;
    ApplyPlan plan;
    int64_t bytes;
    bool has_directory;
};

typedef struct {
    Backup *backup;
    int workspace;
    BackupAllowance left;
    Error *error;
} Keeping;

Backup *backup_begin(Arena *arena, const Host *host, int64_t id, const char *workspace)
{
    Backup *backup = ARENA_NEW(arena, Backup);
    *backup = (Backup){.arena = arena,
                       .host = host,
                       .id = id,
                       .plan = {.kind = PLAN_REMOVAL, .workspace = workspace}};
    return backup;
}

static BackupResult fail(const Keeping *keeping, const char *path)
{
    error_errno(keeping->error, "cannot keep %s", path);
    return BACKUP_FAILED;
}

/* Adds a step for the entry. A device cannot be made again, and counts as missing. */
static BackupResult note(Keeping *keeping, const char *path)
{
    Backup *backup = keeping->backup;
    Step step = {.path = path, .slot = (int64_t)backup->plan.steps.count};
    AUTO_ENTRY Entry entry = entry_open(keeping->workspace, path);
    if (!entry_read(backup->arena, entry, &step.from)) {
        return fail(keeping, path);
    }
    if (step.from.node.type == NODE_NONE || step.from.node.type == NODE_DEVICE) {
        return BACKUP_MISSING;
    }
    VECTOR_PUSH(backup->arena, &backup->plan.steps, step);
    return BACKUP_KEPT;
}

static BackupResult note_counted(Keeping *keeping, const char *path)
{
    const BackupResult result = note(keeping, path);
    if (result != BACKUP_KEPT) {
        return result;
    }
    const ApplyPlan *plan = &keeping->backup->plan;
    keeping->left.entries--;
    keeping->left.bytes -= plan->steps.items[plan->steps.count - 1].from.node.size;
    return keeping->left.entries < 0 || keeping->left.bytes < 0 ? BACKUP_TOO_LARGE : BACKUP_KEPT;
}

static BackupResult note_children(Keeping *keeping, const char *path)
{
    Arena *arena = keeping->backup->arena;
    AUTO_ENTRY Entry entry = entry_open(keeping->workspace, path);
    Strings names = {0};
    if (!entry_list(arena, entry, &names)) {
        return fail(keeping, path);
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const BackupResult result =
            note_counted(keeping, str_equal(path, ".") ? name : path_join(arena, path, name));
        if (result != BACKUP_KEPT && result != BACKUP_MISSING) {
            return result;
        }
    }
    return BACKUP_KEPT;
}

/* The whole tree is measured before any of it is linked. */
static BackupResult note_tree(Keeping *keeping, const char *path)
{
    const ApplyPlan *plan = &keeping->backup->plan;
    size_t next = plan->steps.count;
    BackupResult result = note_counted(keeping, path);
    for (; result == BACKUP_KEPT && next < plan->steps.count; next++) {
        if (plan->steps.items[next].from.node.type == NODE_DIRECTORY) {
            result = note_children(keeping, plan->steps.items[next].path);
        }
    }
    while (result == BACKUP_KEPT && !str_equal(path, ".")) {
        path = step_parent(keeping->backup->arena, path);
        result = note(keeping, path);
    }
    return result;
}

static Entry slot_entry(const Backup *backup, int directory, const Step *step)
{
    return (Entry){directory, str_format(backup->arena, "%" PRId64, step->slot)};
}

static BackupResult keep_file(Keeping *keeping, int directory, const Step *step)
{
    AUTO_ENTRY Entry entry = entry_open(keeping->workspace, step->path);
    const Entry kept = slot_entry(keeping->backup, directory, step);
    if (!keeping->left.copies && entry_link(entry, kept)) {
        return BACKUP_KEPT;
    }
    keeping->left.copied_bytes -= step->from.node.size;
    if (keeping->left.copied_bytes < 0) {
        return BACKUP_TOO_LARGE;
    }
    return entry_create(kept, &step->from, entry) ? BACKUP_KEPT : fail(keeping, step->path);
}

static int open_directory(Backup *backup, Error *error)
{
    const char *path = backup_path(backup->arena, backup->host, backup->id, ".");
    backup->has_directory =
        backup->has_directory || (backup_discard(backup->arena, backup->host, backup->id, error) &&
                                  directory_make(backup->arena, path, error));
    const int fd = backup->has_directory ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (backup->has_directory && fd < 0) {
        error_errno(error, "cannot open %s", path);
    }
    return fd;
}

static BackupResult keep_files(Keeping *keeping, size_t first)
{
    Backup *backup = keeping->backup;
    const Step *steps = backup->plan.steps.items;
    AUTO_CLOSE int directory = open_directory(backup, keeping->error);
    BackupResult result = directory < 0 ? BACKUP_FAILED : BACKUP_KEPT;
    size_t next = first;
    for (; result == BACKUP_KEPT && next < backup->plan.steps.count; next++) {
        if (steps[next].from.node.type == NODE_FILE) {
            result = keep_file(keeping, directory, &steps[next]);
        }
    }
    while (result != BACKUP_KEPT && next-- > first) {
        /* Most were never made, and one that stays goes with its directory. */
        (void)unlinkat(directory, slot_entry(backup, directory, &steps[next]).name, 0);
    }
    return result;
}

BackupResult backup_add(Backup *backup, const char *path, BackupAllowance *allowance, Error *error)
{
    AUTO_CLOSE int workspace = entry_open_root(backup->plan.workspace);
    Keeping keeping = {backup, workspace, *allowance, error};
    if (workspace < 0) {
        return fail(&keeping, path);
    }
    const size_t first = backup->plan.steps.count;
    BackupResult result = note_tree(&keeping, *path ? str_copy(backup->arena, path) : ".");
    if (result == BACKUP_KEPT) {
        result = keep_files(&keeping, first);
    }
    if (result == BACKUP_KEPT) {
        backup->bytes += allowance->bytes - keeping.left.bytes;
        *allowance = keeping.left;
    } else {
        backup->plan.steps.count = first;
    }
    return result;
}

bool backup_seal(Backup *backup, Error *error)
{
    Arena *arena = backup->arena;
    if (backup->plan.steps.count == 0) {
        return backup_discard(arena, backup->host, backup->id, error);
    }
    plan_sort(&backup->plan);
    const char *path = backup_path(arena, backup->host, backup->id, BACKUP_STEPS);
    if (!plan_write(arena, &backup->plan, path, false, error)) {
        return false;
    }
    backups_trim_if_due(arena, backup->host, backup->bytes);
    return true;
}
