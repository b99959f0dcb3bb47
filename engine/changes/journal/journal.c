#include "engine/changes/journal/parts.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/backup_paths.h"
#include "engine/changes/backups.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool journal_conflict(const ApplyPlan *plan, const char *path, Error *error)
{
    return error_set(error, "%s has changed since %s", path,
                     plan->kind == PLAN_APPLY ? "the preview began" : "then");
}

/* A directory that is only on the way is taken as it is now. */
static void adopt_directory(Step *step, const Node *now)
{
    Node *from = &step->from.node;
    Node *to = &step->to.node;
    if (from->mode == to->mode) {
        from->mode = now->mode;
        to->mode = now->mode;
    }
    if (from->modified_ns != now->modified_ns) {
        const bool touched = from->modified_ns != to->modified_ns;
        to->modified_ns = touched ? clock_wall_ms() * NS_PER_MS : now->modified_ns;
        from->modified_ns = now->modified_ns;
    }
}

static bool check_no_new_entries(const Site *site, const Step *step, Entry entry, bool unlocked)
{
    AUTO_ARENA Arena *scratch = arena_child(site->arena);
    Strings names = {0};
    if (!entry_list(scratch, entry, &names)) {
        return (errno == EACCES && !unlocked) || site_fail(site, "list", step);
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(scratch, step->path, names.items[i]);
        if (!plan_find(site->plan, path)) {
            return journal_conflict(site->plan, path, site->error);
        }
    }
    return true;
}

/* Until the directories are `unlocked`, what they hide is passed over. */
static bool check_step(const Site *site, Step *step, bool unlocked)
{
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    Version now;
    if (!entry_read(site->arena, entry, &now)) {
        return (errno == EACCES && !unlocked) || site_fail(site, "examine", step);
    }
    Node expected = step->from.node;
    const bool is_directory = now.node.type == NODE_DIRECTORY;
    if (is_directory && step_stays(step) && !unlocked) {
        adopt_directory(step, &now.node);
        expected = step->from.node;
    }
    if (is_directory && unlocked && now.node.mode == (expected.mode | S_IRWXU)) {
        expected.mode = now.node.mode;
    }
    const bool known = step->seen.type == NODE_FILE && node_untouched(&step->seen, &now.node);
    if (!known && !entry_matches(site->arena, entry, &now.node, &expected)) {
        return journal_conflict(site->plan, step->path, site->error);
    }
    step->seen = now.node;
    return !is_directory || step_stays(step) || check_no_new_entries(site, step, entry, unlocked);
}

static bool check_steps(const Site *site, bool unlocking)
{
    for (size_t i = 0; i < site->plan->steps.count; i++) {
        Step *step = &site->plan->steps.items[i];
        if (unlocking) {
            site_unlock(site, step);
        }
        if (!check_step(site, step, unlocking)) {
            return false;
        }
    }
    return true;
}

/* A file with a second name is copied, or a write through that would change the saved one. */
static bool save_old(const Site *site, const Step *step)
{
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    const Entry backup = site_backup(site, step);
    struct stat status;
    return ((unlinkat(backup.directory, backup.name, 0) == 0 || errno == ENOENT) &&
            fstatat(entry.directory, entry.name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            ((status.st_nlink == 1 && entry_link(entry, backup)) ||
             entry_create(backup, &step->from, entry))) ||
           site_fail(site, "save", step);
}

static bool create_new(const Site *site, const Step *step, int files)
{
    const Entry new = site_new(site, step);
    if (site->plan->kind == PLAN_APPLY) {
        AUTO_ENTRY Entry source = entry_open(files, step->path);
        return entry_create(new, &step->to, source);
    }
    const Entry backup = site_backup(site, step);
    return (step->to.node.type == NODE_FILE && entry_link(backup, new)) ||
           entry_create(new, &step->to, backup);
}

static bool stage_new(const Site *site, const Step *step, int files)
{
    if (!create_new(site, step, files)) {
        return site_fail(site, "write", step);
    }
    const char *expected = step->to.node.hash;
    const char *hash = expected ? entry_hash(site->arena, site_new(site, step)) : NULL;
    return !hash || str_equal(hash, expected) ||
           error_set(site->error, "the stored version of %s was altered", step->path);
}

static bool stage(const Site *site)
{
    const bool applying = site->plan->kind == PLAN_APPLY;
    AUTO_CLOSE int files = applying ? entry_open_root(site->journal->files) : -1;
    if (applying && files < 0) {
        return error_errno(site->error, "cannot open %s", site->journal->files);
    }
    for (size_t i = 0; i < site->plan->steps.count; i++) {
        const Step *step = &site->plan->steps.items[i];
        const bool has_new = !step_stays(step) && step->to.node.type != NODE_NONE;
        if ((has_new && !stage_new(site, step, files)) ||
            (applying && step->from.node.type == NODE_FILE && !save_old(site, step))) {
            return false;
        }
    }
    return site_sync_staged(site) && site_mark_staged(site, true);
}

/* Looks again once it is out of everyone's reach, so that no write slips in after the check. */
static bool take_out(const Site *site, const Step *step)
{
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    const Entry old = site_old(site, step);
    Version taken;
    Strings names = {0};
    if (entry.directory < 0 || !entry_move(entry, old) || !entry_read(site->arena, old, &taken) ||
        (taken.node.type == NODE_DIRECTORY && !entry_list(site->arena, old, &names))) {
        return site_fail(site, "remove", step);
    }
    const Node *now = &taken.node;
    const Node *seen = &step->seen;
    const bool same = now->type == seen->type && now->inode == seen->inode &&
                      now->mode == seen->mode && now->size == seen->size && names.count == 0 &&
                      (now->type != NODE_FILE || now->modified_ns == seen->modified_ns);
    return same || journal_conflict(site->plan, step->path, site->error);
}

static bool put_in(const Site *site, const Step *step)
{
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    if (entry.directory >= 0 && entry_move(site_new(site, step), entry)) {
        return true;
    }
    return errno == EEXIST ? journal_conflict(site->plan, step->path, site->error)
                           : site_fail(site, "write", step);
}

/* Its directory stays, so it can be put in at once, and be missing only for an instant. */
static bool is_replaced_in_place(const Site *site, const Step *step)
{
    const Step *parent = plan_find(site->plan, step_parent(site->arena, step->path));
    return step->from.node.type != NODE_NONE && parent && step_stays(parent);
}

static bool exchange(const Site *site)
{
    const Step *steps = site->plan->steps.items;
    const size_t count = site->plan->steps.count;
    for (size_t i = count; i-- > 0;) {
        const Step *step = &steps[i];
        if (step_stays(step) || step->from.node.type == NODE_NONE) {
            continue;
        }
        const bool has_new = step->to.node.type != NODE_NONE;
        if (!take_out(site, step) ||
            (has_new && is_replaced_in_place(site, step) && !put_in(site, step))) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Step *step = &steps[i];
        if (!step_stays(step) && step->to.node.type != NODE_NONE &&
            !is_replaced_in_place(site, step) && !put_in(site, step)) {
            return false;
        }
    }
    for (size_t i = count; i-- > 0;) {
        if (!site_settle(site, &steps[i], &steps[i].to, true)) {
            return false;
        }
    }
    return site_sync_renamed(site);
}

bool journal_perform(Journal *journal, Error *error)
{
    AUTO_SITE Site site;
    if (!site_open(journal, &site, error)) {
        return false;
    }
    if (site.workspace < 0) {
        return error_set(error, "the workspace %s is gone", journal->plan.workspace);
    }
    return check_steps(&site, false) && site_begin(&site) && check_steps(&site, true) &&
           stage(&site) && exchange(&site);
}

static int64_t count_replaced_bytes(const ApplyPlan *plan)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < plan->steps.count; i++) {
        bytes += plan->steps.items[i].from.node.size;
    }
    return bytes;
}

bool journal_finish(Journal *journal, Error *error)
{
    AUTO_SITE Site site;
    if (!site_open(journal, &site, error) ||
        !site_remove_holding(&site, &journal->plan.steps.items[0].to) ||
        !site_mark_staged(&site, false)) {
        return false;
    }
    if (journal->plan.kind == PLAN_UNDO) {
        return site_end(&site) && backup_discard(site.arena, journal->host, journal->id, error);
    }
    if (renameat(site.backup, BACKUP_ATTEMPT, site.backup, BACKUP_STEPS) != 0 && errno != ENOENT) {
        return error_errno(error, "cannot write the journal");
    }
    if (!site_end(&site)) {
        return false;
    }
    backups_trim_if_due(site.arena, journal->host, count_replaced_bytes(site.plan));
    return true;
}
