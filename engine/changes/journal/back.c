/* Rolling back. Each part goes by what it finds, so it can be interrupted and started again. */
#include "engine/changes/journal/parts.h"

#include "engine/base/file.h"
#include "engine/changes/backup_paths.h"

#include <errno.h>
#include <inttypes.h>

static bool is_as_put(const Site *site, const Step *step, Entry entry, const Node *now)
{
    if (step->to.node.type != NODE_DIRECTORY) {
        return entry_matches(site->arena, entry, now, &step->to.node);
    }
    Strings names = {0};
    return now->type == NODE_DIRECTORY && entry_list(site->arena, entry, &names) &&
           names.count == 0;
}

static bool withdraw(const Site *site, const Step *step, Strings *notes)
{
    const Entry new = site_new(site, step);
    if (step_stays(step) || step->to.node.type == NODE_NONE || entry_exists(new) ||
        (step->from.node.type != NODE_NONE && !entry_exists(site_old(site, step)))) {
        return true;
    }
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    Version now;
    if (!entry_read(site->arena, entry, &now)) {
        return site_fail(site, "examine", step);
    }
    if (now.node.type == NODE_NONE) {
        return true;
    }
    if (is_as_put(site, step, entry, &now.node)) {
        return entry_move(entry, new) || site_fail(site, "remove", step);
    }
    if (step->from.node.type == NODE_NONE) {
        strings_pushf(site->arena, notes, "%s was changed meanwhile, and stays", step->path);
    }
    return true;
}

/* Its place is taken, or gone. */
static bool set_aside(const Site *site, const Step *step, Strings *notes)
{
    Arena *arena = site->arena;
    const Entry old = site_old(site, step);
    const Entry aside = {site->backup, str_format(arena, "%" PRId64 ".displaced", step->slot)};
    const char *path = backup_path(arena, site->journal->host, site->journal->id, aside.name);
    Version version;
    if (!entry_read(arena, old, &version)) {
        return site_fail(site, "examine", step);
    }
    if (version.node.type == NODE_DIRECTORY) {
        return true;
    }
    if (!tree_remove(path, site->error)) {
        return false;
    }
    strings_pushf(arena, notes, "%s was changed meanwhile, and stays; its earlier version is %s",
                  step->path, path);
    return entry_link(old, aside) || entry_create(aside, &version, old) ||
           site_fail(site, "save", step);
}

static bool put_back(const Site *site, const Step *step, Strings *notes)
{
    const Entry old = site_old(site, step);
    if (!entry_exists(old)) {
        return errno == ENOENT || site_fail(site, "restore", step);
    }
    AUTO_ENTRY Entry entry = entry_open(site->workspace, step->path);
    if (entry.directory >= 0 && entry_move(old, entry)) {
        return true;
    }
    const bool obstructed =
        errno == EEXIST || errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
    return obstructed ? set_aside(site, step, notes) : site_fail(site, "restore", step);
}

static bool restore_entries(const Site *site, Strings *notes)
{
    const Step *steps = site->plan->steps.items;
    const size_t count = site->plan->steps.count;
    for (size_t i = count; i-- > 0;) {
        if (!withdraw(site, &steps[i], notes)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!put_back(site, &steps[i], notes)) {
            return false;
        }
    }
    return true;
}

static bool restore(const Site *site, Strings *notes)
{
    const Step *steps = site->plan->steps.items;
    const size_t count = site->plan->steps.count;
    const bool staged = entry_exists((Entry){site->backup, BACKUP_STAGED});
    if (staged && site->holding < 0) {
        strings_pushf(site->arena, notes,
                      "the files that were held for rolling back are gone, so it may be "
                      "half done; earlier versions are in %s",
                      backup_path(site->arena, site->journal->host, site->journal->id, "."));
    }
    if (site->workspace < 0) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        site_unlock(site, &steps[i]);
    }
    if (staged && site->holding >= 0 && !restore_entries(site, notes)) {
        return false;
    }
    for (size_t i = count; i-- > 0;) {
        if (!site_settle(site, &steps[i], &steps[i].from, staged)) {
            return false;
        }
    }
    return site_sync_renamed(site);
}

bool journal_roll_back(Journal *journal, Strings *notes, Error *error)
{
    if (!journal_exists(journal->arena, journal->host)) {
        return true;
    }
    AUTO_SITE Site site;
    return site_open(journal, &site, error) && restore(&site, notes) &&
           site_mark_staged(&site, false) &&
           site_remove_holding(&site, &journal->plan.steps.items[0].from) && site_end(&site);
}
