#include "engine/changes/apply.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/backup_paths.h"
#include "engine/changes/backups.h"
#include "engine/changes/journal/parts.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const ChangeSet *set;
    ApplyPlan *plan;
    int workspace;
    int files;
    Error *error;
} Drafting;

static bool add_step(const Drafting *drafting, Step step)
{
    step.slot = (int64_t)drafting->plan->steps.count;
    VECTOR_PUSH(drafting->arena, &drafting->plan->steps, step);
    return true;
}

/* A sandbox cannot give files away, so one that root rewrote there would become root's. */
static void keep_ownership(Step *step)
{
    if (geteuid() == 0 && step->from.node.type == step->to.node.type &&
        !(step->to.node.mode & ~step->from.node.mode & (S_ISUID | S_ISGID))) {
        step->to.owner = step->from.owner;
        step->to.group = step->from.group;
    }
}

static bool add_change(const Drafting *drafting, const Change *change)
{
    Arena *arena = drafting->arena;
    Step step = {.path = change->path};
    AUTO_ENTRY Entry real = entry_open(drafting->workspace, change->path);
    if (!entry_read(arena, real, &step.from)) {
        return error_errno(drafting->error, "cannot examine %s", change->path);
    }
    const Node *before = &change->before;
    Node *now = &step.from.node;
    /* Whether a directory that goes has new entries is for the journal, which names them. */
    const bool same = before->type == NODE_DIRECTORY || before->type == NODE_NONE
                          ? now->type == before->type && now->mode == before->mode
                          : node_untouched(before, now);
    if (change->stale || !same) {
        return journal_conflict(drafting->plan, change->path, drafting->error);
    }
    if (now->type == NODE_DEVICE || change->after.type == NODE_DEVICE) {
        return error_set(drafting->error, "%s is a device", change->path);
    }
    now->hash = now->type == NODE_FILE ? entry_hash(arena, real) : NULL;
    if (change->after.type != NODE_NONE) {
        AUTO_ENTRY Entry new = entry_open(drafting->files, change->path);
        if (!entry_read(arena, new, &step.to) || step.to.node.type != change->after.type) {
            return error_set(drafting->error, "the stored version of %s is gone", change->path);
        }
        step.to.node = change->after;
        keep_ownership(&step);
    }
    return add_step(drafting, step);
}

static bool add_directory(const Drafting *drafting, const char *path)
{
    Step step = {.path = path};
    AUTO_ENTRY Entry real = entry_open(drafting->workspace, path);
    if (!entry_read(drafting->arena, real, &step.from)) {
        return error_errno(drafting->error, "cannot examine %s", path);
    }
    step.to = step.from;
    return step_stays(&step) ? add_step(drafting, step)
                             : journal_conflict(drafting->plan, path, drafting->error);
}

/* Those above the change that are no change themselves, nor above the one before it. */
static bool add_directories(const Drafting *drafting, const char *path, const char *previous)
{
    while (!str_equal(path, ".")) {
        path = step_parent(drafting->arena, path);
        if (changes_find(drafting->set, path) || path_within(path, previous)) {
            return true;
        }
        if (!add_directory(drafting, path)) {
            return false;
        }
    }
    return true;
}

static bool draft_plan(Arena *arena, const ChangeSet *set, ApplyPlan *plan, Error *error)
{
    AUTO_CLOSE int workspace = entry_open_root(set->workspace);
    if (workspace < 0) {
        return error_errno(error, "cannot open the workspace %s", set->workspace);
    }
    AUTO_CLOSE int files = entry_open_root(set->files);
    if (files < 0) {
        return error_errno(error, "cannot open %s", set->files);
    }
    const Drafting drafting = {arena, set, plan, workspace, files, error};
    if (!changes_find(set, ".") && !add_directory(&drafting, ".")) {
        return false;
    }
    for (size_t i = 0; i < set->changes.count; i++) {
        const Change *change = &set->changes.items[i];
        if (!add_directories(&drafting, change->path, i ? change[-1].path : ".") ||
            !add_change(&drafting, change)) {
            return false;
        }
    }
    plan_sort(plan);
    plan_touch_parents(arena, plan);
    return true;
}

/* A time from before the preview, or later than the file's last change, was set on purpose. */
static bool was_stamped_by_clock(const Node *node, int64_t began_ns)
{
    /* Some filesystems keep whole seconds. */
    const int64_t slack = node->changed_ns % NS_PER_SECOND == 0 ? NS_PER_SECOND : 0;
    return node->modified_ns >= began_ns - slack && node->modified_ns <= node->changed_ns;
}

static int compare_times(const void *left, const void *right)
{
    const int64_t one = *(const int64_t *)left;
    const int64_t other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

/* What lands must look newer than anything built since the preview, or make would miss it. The
 * times keep their order, a nanosecond apart, and end at the present. */
static void renew_times(Arena *arena, const StoredPreview *preview, const ApplyPlan *plan)
{
    typedef struct {
        int64_t previewed_ns; /* first, for compare_times() */
        Node *node;
    } Stamp;
    VECTOR(Stamp) stamps = {0};
    for (size_t i = 0; i < preview->set.changes.count; i++) {
        const Change *change = &preview->set.changes.items[i];
        Step *step = plan_find(plan, change->path);
        if (step && !step_stays(step) && was_stamped_by_clock(&change->after, preview->began_ns)) {
            const Stamp stamp = {change->after.modified_ns, &step->to.node};
            VECTOR_PUSH(arena, &stamps, stamp);
        }
    }
    if (stamps.count == 0) {
        return;
    }
    qsort(stamps.items, stamps.count, sizeof *stamps.items, compare_times);
    int64_t moment = preview_store_past_moment();
    for (size_t i = stamps.count; i-- > 0;) {
        const Stamp *stamp = &stamps.items[i];
        stamp->node->modified_ns = moment;
        moment -= i > 0 && stamp[-1].previewed_ns != stamp->previewed_ns;
    }
}

bool apply_prepare(Arena *arena, const Host *host, const StoredPreview *preview, Journal *journal,
                   Error *error)
{
    *journal =
        (Journal){.arena = arena, .host = host, .id = preview->id, .files = preview->set.files};
    /* Rolling back moved the files, so they no longer look untouched. That attempt's plan knows
     * them by their content. */
    ApplyPlan *plan = &journal->plan;
    Error absent;
    if (plan_read(arena, backup_path(arena, host, preview->id, BACKUP_ATTEMPT), plan, &absent) &&
        plan->kind == PLAN_APPLY && plan->began_ns == preview->began_ns) {
        renew_times(arena, preview, plan);
        return true;
    }
    *plan = (ApplyPlan){
        .kind = PLAN_APPLY, .workspace = preview->set.workspace, .began_ns = preview->began_ns};
    if (!draft_plan(arena, &preview->set, plan, error)) {
        return false;
    }
    renew_times(arena, preview, plan);
    return backup_discard(arena, host, preview->id, error);
}
