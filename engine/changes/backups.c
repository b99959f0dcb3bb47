#include "engine/changes/backups.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/journal_parts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

struct Saved {
    Arena *arena;
    const Host *host;
    int64_t id;
    Plan plan;
    int64_t bytes;
    bool has_directory;
};

typedef struct {
    Saved *saved;
    int workspace;
    SavedAllowance left;
    Error *error;
} Keeping;

Saved *saved_begin(Arena *arena, const Host *host, int64_t id, const char *workspace)
{
    Saved *saved = ARENA_NEW(arena, Saved);
    *saved = (Saved){.arena = arena,
                     .host = host,
                     .id = id,
                     .plan = {.kind = PLAN_REMOVAL, .workspace = workspace}};
    return saved;
}

static SavedResult fail(const Keeping *keeping, const char *path)
{
    error_errno(keeping->error, "cannot keep %s", path);
    return SAVED_FAILED;
}

/* Adds a step for the entry. A device cannot be made again, and counts as missing. */
static SavedResult note(Keeping *keeping, const char *path)
{
    Saved *saved = keeping->saved;
    Step step = {.path = path, .slot = (int64_t)saved->plan.steps.count};
    AUTO_ENTRY Entry entry = entry_open(keeping->workspace, path);
    if (!entry_read(saved->arena, entry, &step.from)) {
        return fail(keeping, path);
    }
    if (step.from.node.type == NODE_NONE || step.from.node.type == NODE_DEVICE) {
        return SAVED_MISSING;
    }
    VECTOR_PUSH(saved->arena, &saved->plan.steps, step);
    return SAVED_KEPT;
}

static SavedResult note_counted(Keeping *keeping, const char *path)
{
    const SavedResult result = note(keeping, path);
    if (result != SAVED_KEPT) {
        return result;
    }
    const Plan *plan = &keeping->saved->plan;
    keeping->left.entries--;
    keeping->left.bytes -= plan->steps.items[plan->steps.count - 1].from.node.size;
    return keeping->left.entries < 0 || keeping->left.bytes < 0 ? SAVED_TOO_LARGE : SAVED_KEPT;
}

static SavedResult note_children(Keeping *keeping, const char *path)
{
    Arena *arena = keeping->saved->arena;
    AUTO_ENTRY Entry entry = entry_open(keeping->workspace, path);
    Strings names = {0};
    if (!entry_list(arena, entry, &names)) {
        return fail(keeping, path);
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const SavedResult result =
            note_counted(keeping, str_equal(path, ".") ? name : path_join(arena, path, name));
        if (result != SAVED_KEPT && result != SAVED_MISSING) {
            return result;
        }
    }
    return SAVED_KEPT;
}

/* The whole tree is measured before any of it is linked. */
static SavedResult note_tree(Keeping *keeping, const char *path)
{
    const Plan *plan = &keeping->saved->plan;
    size_t next = plan->steps.count;
    SavedResult result = note_counted(keeping, path);
    for (; result == SAVED_KEPT && next < plan->steps.count; next++) {
        if (plan->steps.items[next].from.node.type == NODE_DIRECTORY) {
            result = note_children(keeping, plan->steps.items[next].path);
        }
    }
    while (result == SAVED_KEPT && !str_equal(path, ".")) {
        path = step_parent(keeping->saved->arena, path);
        result = note(keeping, path);
    }
    return result;
}

static Entry slot_entry(const Saved *saved, int directory, const Step *step)
{
    return (Entry){directory, str_format(saved->arena, "%" PRId64, step->slot)};
}

static SavedResult keep_file(Keeping *keeping, int directory, const Step *step)
{
    AUTO_ENTRY Entry entry = entry_open(keeping->workspace, step->path);
    const Entry kept = slot_entry(keeping->saved, directory, step);
    if (!keeping->left.copies && entry_link(entry, kept)) {
        return SAVED_KEPT;
    }
    keeping->left.copied_bytes -= step->from.node.size;
    if (keeping->left.copied_bytes < 0) {
        return SAVED_TOO_LARGE;
    }
    return entry_create(kept, &step->from, entry) ? SAVED_KEPT : fail(keeping, step->path);
}

static int open_directory(Saved *saved, Error *error)
{
    const char *path = saved_path(saved->arena, saved->host, saved->id, ".");
    saved->has_directory =
        saved->has_directory || (saved_discard(saved->arena, saved->host, saved->id, error) &&
                                 directory_make(saved->arena, path, error));
    const int fd = saved->has_directory ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (saved->has_directory && fd < 0) {
        error_errno(error, "cannot open %s", path);
    }
    return fd;
}

static SavedResult keep_files(Keeping *keeping, size_t first)
{
    Saved *saved = keeping->saved;
    const Step *steps = saved->plan.steps.items;
    AUTO_CLOSE int directory = open_directory(saved, keeping->error);
    SavedResult result = directory < 0 ? SAVED_FAILED : SAVED_KEPT;
    size_t next = first;
    for (; result == SAVED_KEPT && next < saved->plan.steps.count; next++) {
        if (steps[next].from.node.type == NODE_FILE) {
            result = keep_file(keeping, directory, &steps[next]);
        }
    }
    while (result != SAVED_KEPT && next-- > first) {
        /* Most were never made, and one that stays goes with its directory. */
        (void)unlinkat(directory, slot_entry(saved, directory, &steps[next]).name, 0);
    }
    return result;
}

SavedResult saved_keep(Saved *saved, const char *path, SavedAllowance *allowance, Error *error)
{
    AUTO_CLOSE int workspace = entry_open_root(saved->plan.workspace);
    Keeping keeping = {saved, workspace, *allowance, error};
    if (workspace < 0) {
        return fail(&keeping, path);
    }
    const size_t first = saved->plan.steps.count;
    SavedResult result = note_tree(&keeping, *path ? str_copy(saved->arena, path) : ".");
    if (result == SAVED_KEPT) {
        result = keep_files(&keeping, first);
    }
    if (result == SAVED_KEPT) {
        saved->bytes += allowance->bytes - keeping.left.bytes;
        *allowance = keeping.left;
    } else {
        saved->plan.steps.count = first;
    }
    return result;
}

bool saved_seal(Saved *saved, Error *error)
{
    Arena *arena = saved->arena;
    if (saved->plan.steps.count == 0) {
        return saved_discard(arena, saved->host, saved->id, error);
    }
    plan_sort(&saved->plan);
    const char *path = saved_path(arena, saved->host, saved->id, SAVED_STEPS);
    if (!plan_write(arena, &saved->plan, path, false, error)) {
        return false;
    }
    saved_trim_if_due(arena, saved->host, saved->bytes);
    return true;
}
