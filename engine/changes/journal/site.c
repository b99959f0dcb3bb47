#include "engine/changes/journal/parts.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/backup_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

/* Beyond this many steps, flushing whole filesystems is quicker than a flush for each. */
enum { FEW_STEPS = 64, DIRECTORY_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

/* A link whose text is the request's id: it appears whole, in one call. */
static const char *pointer_path(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "journal");
}

int journal_lock(Arena *arena, const Host *host, bool wait, Error *error)
{
    const char *path = path_join(arena, host->state_directory, "journal.lock");
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB)) != 0) {
        error_errno(error, "cannot lock %s", path);
        return -1;
    }
    return fd_take(&fd);
}

bool journal_exists(Arena *arena, const Host *host)
{
    return file_exists(pointer_path(arena, host));
}

bool journal_load(Arena *arena, const Host *host, Journal *journal, Error *error)
{
    *journal = (Journal){.arena = arena, .host = host};
    const char *path = pointer_path(arena, host);
    Node pointer;
    if (!node_read(arena, AT_FDCWD, path, &pointer) || !pointer.link ||
        !str_to_number(pointer.link, &journal->id)) {
        return error_set(error, "%s is damaged", path);
    }
    /* journal_finish() renames the plan just before it ends. */
    const char *attempt = backup_path(arena, host, journal->id, BACKUP_ATTEMPT);
    const char *steps = backup_path(arena, host, journal->id, BACKUP_STEPS);
    return plan_read(arena, file_exists(attempt) ? attempt : steps, &journal->plan, error);
}

static Entry holding_entry(const Site *site)
{
    return site->plan->holding ? (Entry){site->workspace, site->plan->holding}
                               : (Entry){site->backup, BACKUP_HOLDING};
}

bool site_open(Journal *journal, Site *site, Error *error)
{
    *site = (Site){journal, journal->arena, &journal->plan, error, -1, -1, -1};
    const char *backup = backup_path(site->arena, journal->host, journal->id, ".");
    if (!directory_make(site->arena, backup, error)) {
        return false;
    }
    site->backup = open(backup, DIRECTORY_FLAGS);
    if (site->backup < 0) {
        return error_errno(error, "cannot open %s", backup);
    }
    site->workspace = entry_open_root(site->plan->workspace);
    if (site->workspace < 0) {
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
               error_errno(error, "cannot open %s", site->plan->workspace);
    }
    const Entry holding = holding_entry(site);
    site->holding = openat(holding.directory, holding.name, DIRECTORY_FLAGS);
    return site->holding >= 0 || errno == ENOENT || errno == ENOTDIR ||
           error_errno(error, "cannot open %s", holding.name);
}

void site_close(Site *site)
{
    fd_close(&site->workspace);
    fd_close(&site->backup);
    fd_close(&site->holding);
}

Entry site_backup(const Site *site, const Step *step)
{
    return (Entry){site->backup, str_format(site->arena, "%" PRId64, step->slot)};
}

Entry site_new(const Site *site, const Step *step)
{
    return (Entry){site->holding, str_format(site->arena, "%" PRId64 ".new", step->slot)};
}

Entry site_old(const Site *site, const Step *step)
{
    return (Entry){site->holding, str_format(site->arena, "%" PRId64 ".old", step->slot)};
}

bool site_fail(const Site *site, const char *verb, const Step *step)
{
    return error_errno(site->error, "cannot %s %s", verb, step->path);
}

static bool has_mode_of_either(const Node *now, const Step *step, unsigned added)
{
    const Node *from = &step->from.node;
    const Node *to = &step->to.node;
    return now->type == NODE_DIRECTORY &&
           ((from->type == NODE_DIRECTORY && now->mode == (from->mode | added)) ||
            (to->type == NODE_DIRECTORY && now->mode == (to->mode | added)));
}

void site_unlock(const Site *site, const Step *step)
{
    if (step->from.node.type != NODE_DIRECTORY && step->to.node.type != NODE_DIRECTORY) {
        return;
    }
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    Version now;
    if (entry_read(site->arena, entry, &now) && has_mode_of_either(&now.node, step, 0) &&
        (now.node.mode & S_IRWXU) != S_IRWXU) {
        /* If it is not ours to open up, whatever needs that fails with the file's name. */
        (void)!entry_set_mode(entry, now.node.mode | S_IRWXU);
    }
}

bool site_settle(const Site *site, const Step *step, const Version *side, bool with_time)
{
    if (side->node.type != NODE_DIRECTORY) {
        return true;
    }
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    Version now;
    if (!entry_read(site->arena, entry, &now)) {
        return errno == EACCES || site_fail(site, "examine", step);
    }
    if (!has_mode_of_either(&now.node, step, 0) && !has_mode_of_either(&now.node, step, S_IRWXU)) {
        return true;
    }
    if (with_time && now.node.modified_ns != side->node.modified_ns &&
        !entry_set_time(entry, side->node.modified_ns) && errno != EPERM) {
        return site_fail(site, "set the time of", step);
    }
    return now.node.mode == side->node.mode || entry_set_mode(entry, side->node.mode) ||
           site_fail(site, "set the mode of", step);
}

/* What is missing needs no flush. What cannot be opened is flushed with its filesystem. */
static bool sync_entry(Entry entry, int filesystem)
{
    AUTO_CLOSE int fd =
        openat(entry.directory, entry.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return errno != EACCES || syncfs(filesystem) == 0;
    }
    return fsync(fd) == 0 || errno == EINVAL;
}

static bool fail_sync(const Site *site)
{
    return error_errno(site->error, "cannot flush the changes to disk");
}

bool site_sync_staged(const Site *site)
{
    if (site->plan->steps.count > FEW_STEPS) {
        return (syncfs(site->backup) == 0 &&
                (!site->plan->holding || syncfs(site->holding) == 0)) ||
               fail_sync(site);
    }
    for (size_t i = 0; i < site->plan->steps.count; i++) {
        const Step *step = &site->plan->steps.items[i];
        if ((step->to.node.type == NODE_FILE && !sync_entry(site_new(site, step), site->holding)) ||
            (step->from.node.type == NODE_FILE &&
             !sync_entry(site_backup(site, step), site->backup))) {
            return fail_sync(site);
        }
    }
    return fsync(site->holding) == 0 || fail_sync(site);
}

bool site_sync_renamed(const Site *site)
{
    if (site->plan->steps.count > FEW_STEPS) {
        return syncfs(site->workspace) == 0 || fail_sync(site);
    }
    for (size_t i = 0; i < site->plan->steps.count; i++) {
        const Step *step = &site->plan->steps.items[i];
        if (step->from.node.type == NODE_DIRECTORY || step->to.node.type == NODE_DIRECTORY) {
            AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
            if (!sync_entry(entry, site->workspace)) {
                return fail_sync(site);
            }
        }
    }
    return true;
}

/* The kernel compares the mounts before it looks for the name. */
static bool renames_reach(const Site *site)
{
    return !entry_move((Entry){site->backup, "absent"}, (Entry){site->workspace, "absent"}) &&
           errno == ENOENT;
}

static bool sync_state(const Site *site)
{
    return fsync(site->backup) == 0 && sync_entry((Entry){site->backup, ".."}, site->backup) &&
           sync_entry((Entry){site->backup, "../.."}, site->backup);
}

bool site_begin(Site *site)
{
    Journal *journal = site->journal;
    Arena *arena = site->arena;
    journal->plan.holding =
        renames_reach(site) ? NULL : str_format(arena, ".bailiff-%08x", randombytes_random());
    const char *attempt = backup_path(arena, journal->host, journal->id, BACKUP_ATTEMPT);
    if (!plan_write(arena, site->plan, attempt, true, site->error)) {
        return false;
    }
    const char *pointer = pointer_path(arena, journal->host);
    if (fsync(site->backup) != 0 ||
        symlink(str_format(arena, "%" PRId64, journal->id), pointer) != 0 || !sync_state(site)) {
        return error_errno(site->error, "cannot write %s", pointer);
    }
    site_unlock(site, &site->plan->steps.items[0]);
    const Entry holding = holding_entry(site);
    fd_close(&site->holding);
    if (mkdirat(holding.directory, holding.name, PRIVATE_DIRECTORY_MODE) == 0) {
        site->holding = openat(holding.directory, holding.name, DIRECTORY_FLAGS);
    }
    return (site->holding >= 0 && fsync(holding.directory) == 0) ||
           error_errno(site->error, "cannot make a place for the new files");
}

bool site_remove_holding(const Site *site, const Version *side)
{
    const Journal *journal = site->journal;
    if (!site->plan->holding) {
        return tree_remove(backup_path(site->arena, journal->host, journal->id, BACKUP_HOLDING),
                           site->error);
    }
    if (site->workspace < 0) {
        return true;
    }
    const Step *root = &site->plan->steps.items[0];
    site_unlock(site, root);
    return tree_remove(path_join(site->arena, site->plan->workspace, site->plan->holding),
                       site->error) &&
           site_settle(site, root, side, true) && (fsync(site->workspace) == 0 || fail_sync(site));
}

bool site_mark_staged(const Site *site, bool staged)
{
    const bool marked = staged ? mknodat(site->backup, BACKUP_STAGED, PRIVATE_FILE_MODE, 0) == 0
                               : unlinkat(site->backup, BACKUP_STAGED, 0) == 0 || errno == ENOENT;
    return (marked && fsync(site->backup) == 0) ||
           error_errno(site->error, "cannot write the journal");
}

bool site_end(const Site *site)
{
    const char *pointer = pointer_path(site->arena, site->journal->host);
    return (unlink(pointer) == 0 && sync_state(site)) ||
           error_errno(site->error, "cannot remove %s", pointer);
}
