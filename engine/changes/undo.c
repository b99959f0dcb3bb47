#include "engine/changes/apply.h"

#include "engine/base/file.h"
#include "engine/changes/backup_paths.h"
#include "engine/changes/journal/parts.h"

#include <fcntl.h>
#include <inttypes.h>

/* The command may have removed only some of what was kept. What is still there is left alone, and
 * something else in its place is a conflict for the journal to find. */
static bool leave_out_survivors(Arena *arena, ApplyPlan *plan, Error *error)
{
    AUTO_CLOSE int workspace = entry_open_root(plan->workspace);
    if (workspace < 0) {
        return error_errno(error, "cannot open the workspace %s", plan->workspace);
    }
    size_t count = 0;
    for (size_t i = 0; i < plan->steps.count; i++) {
        Step step = plan->steps.items[i];
        AUTO_ENTRY Entry entry = entry_open(workspace, step.path);
        Version now;
        if (!entry_read(arena, entry, &now)) {
            return error_errno(error, "cannot examine %s", step.path);
        }
        if (now.node.type == NODE_DIRECTORY && step.to.node.type == NODE_DIRECTORY) {
            step.from = now;
            step.to = now;
        } else if (entry_matches(arena, entry, &now.node, &step.to.node)) {
            continue;
        }
        plan->steps.items[count++] = step;
    }
    plan->steps.count = count;
    plan_touch_parents(arena, plan);
    return plan_count_changes(plan) > 0 ||
           error_set(error, "everything that was kept is still there");
}

/* A file kept by a hard link shares what is written through any other name for it. */
static bool check_unwritten(Arena *arena, const Host *host, int64_t id, const ApplyPlan *plan,
                            Error *error)
{
    for (size_t i = 0; i < plan->steps.count; i++) {
        const Step *step = &plan->steps.items[i];
        const Node *then = &step->to.node;
        const char *kept = backup_path(arena, host, id, str_format(arena, "%" PRId64, step->slot));
        Node now;
        if (then->type == NODE_FILE && node_read(arena, AT_FDCWD, kept, &now) &&
            now.type == NODE_FILE &&
            (now.size != then->size || now.modified_ns != then->modified_ns)) {
            return error_set(error,
                             "%s was written to after it was kept; what it holds now is in %s",
                             step->path, kept);
        }
    }
    return true;
}

bool undo_prepare(Arena *arena, const Host *host, int64_t id, Journal *journal, Error *error)
{
    *journal = (Journal){.arena = arena, .host = host, .id = id};
    ApplyPlan *plan = &journal->plan;
    if (!plan_read(arena, backup_path(arena, host, id, BACKUP_STEPS), plan, error)) {
        return false;
    }
    for (size_t i = 0; i < plan->steps.count; i++) {
        Step *step = &plan->steps.items[i];
        const Version original = step->from;
        step->from = step->to;
        step->to = original;
    }
    const bool was_removal = plan->kind == PLAN_REMOVAL;
    plan->kind = PLAN_UNDO;
    plan->holding = NULL;
    return !was_removal || (leave_out_survivors(arena, plan, error) &&
                            check_unwritten(arena, host, id, plan, error));
}
