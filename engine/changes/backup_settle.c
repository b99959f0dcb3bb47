/* After the run: lets go of what the command did not remove after all. */
#include "engine/changes/backup_removals.h"

#include "engine/base/file.h"
#include "engine/changes/backup_paths.h"
#include "engine/changes/backups.h"
#include "engine/changes/journal/parts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *slot_name(Arena *arena, const Step *step)
{
    return str_format(arena, "%" PRId64, step->slot);
}

/* An entry that cannot be examined counts as gone, and so stays kept. */
static bool survived(Arena *arena, int workspace, int backup, const Step *step)
{
    AUTO_ENTRY Entry entry = entry_open(workspace, step->path);
    Version now;
    if (!entry_read(arena, entry, &now) || now.node.type != step->from.node.type) {
        return false;
    }
    struct stat kept;
    struct stat real;
    const bool is_linked = fstatat(backup, slot_name(arena, step), &kept, 0) == 0 &&
                           fstatat(entry.directory, entry.name, &real, AT_SYMLINK_NOFOLLOW) == 0 &&
                           kept.st_dev == real.st_dev && kept.st_ino == real.st_ino;
    return is_linked || now.node.type == NODE_DIRECTORY ||
           entry_matches(arena, entry, &now.node, &step->from.node);
}

/* Leaves the steps of what went, and of the directories on the way to it. */
static void drop_survivors(Arena *arena, int workspace, int backup, ApplyPlan *plan)
{
    Step *steps = plan->steps.items;
    bool *needed = arena_array(arena, plan->steps.count, sizeof *needed);
    for (size_t i = plan->steps.count; i-- > 0;) {
        needed[i] = needed[i] || !survived(arena, workspace, backup, &steps[i]);
        const Step *parent = needed[i] ? plan_find(plan, step_parent(arena, steps[i].path)) : NULL;
        if (parent) {
            needed[parent - steps] = true;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < plan->steps.count; i++) {
        if (needed[i]) {
            steps[count++] = steps[i];
        }
    }
    plan->steps.count = count;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* That includes the second link of a file that was named twice. */
static bool remove_unused_slots(Arena *arena, const char *directory, int backup,
                                const ApplyPlan *plan, Error *error)
{
    Strings used = STRINGS(arena, BACKUP_STEPS);
    for (size_t i = 0; i < plan->steps.count; i++) {
        strings_push(arena, &used, slot_name(arena, &plan->steps.items[i]));
    }
    qsort((void *)used.items, used.count, sizeof *used.items, compare_names);
    Strings names = {0};
    if (!directory_list(arena, directory, &names, error)) {
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (str_to_number(name, &(int64_t){0}) &&
            !bsearch((const void *)&name, (const void *)used.items, used.count, sizeof *used.items,
                     compare_names) &&
            unlinkat(backup, name, 0) != 0) {
            return error_errno(error, "cannot remove %s from %s", name, directory);
        }
    }
    return true;
}

bool backup_settle(Arena *arena, const Host *host, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *directory = backup_path(scratch, host, id, ".");
    const char *path = backup_path(scratch, host, id, BACKUP_STEPS);
    ApplyPlan plan;
    if (!backup_exists(scratch, host, id)) {
        return true; /* it was undone or trimmed meanwhile */
    }
    if (!plan_read(scratch, path, &plan, error)) {
        return false;
    }
    AUTO_CLOSE int workspace = entry_open_root(plan.workspace);
    AUTO_CLOSE int backup = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (workspace < 0 || backup < 0) {
        return error_errno(error, "cannot open %s", workspace < 0 ? plan.workspace : directory);
    }
    const size_t before = plan.steps.count;
    drop_survivors(scratch, workspace, backup, &plan);
    if (plan.steps.count == 0) {
        return backup_discard(scratch, host, id, error);
    }
    return (plan.steps.count == before || plan_write(scratch, &plan, path, false, error)) &&
           remove_unused_slots(scratch, directory, backup, &plan, error);
}
