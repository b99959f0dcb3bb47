/* What the files behind journal.h and backups.h share. */
#pragma once

#include "engine/changes/journal/entry.h"
#include "engine/changes/journal/journal.h"

/* Calls backups_trim() if that is due, which it is after `added_bytes` of any size to speak of. */
void backups_trim_if_due(Arena *arena, const Host *host, int64_t added_bytes);

/* A journal's open directories. One that is not there is -1. */
typedef struct {
    Journal *journal;
    Arena *arena;
    const ApplyPlan *plan;
    Error *error;
    int workspace;
    int backup;
    int holding;
} Site;

/* Close it after a failure too. */
bool site_open(Journal *journal, Site *site, Error *error) MUST_CHECK;
void site_close(Site *site);
#define AUTO_SITE __attribute__((cleanup(site_close)))

Entry site_backup(const Site *site, const Step *step);
Entry site_new(const Site *site, const Step *step);
Entry site_old(const Site *site, const Step *step);

/* Fails with the verb, the step's path and errno. */
bool site_fail(const Site *site, const char *verb, const Step *step);

/* Gives the owner full access to the step's directory, if it has the mode of either side. */
void site_unlock(const Site *site, const Step *step);

/* Gives the step's directory the mode of that side, unless somebody has given it a third. */
bool site_settle(const Site *site, const Step *step, const Version *side, bool with_time)
    MUST_CHECK;

/* Wait for the disk: for what was staged, and for what was renamed. */
bool site_sync_staged(const Site *site) MUST_CHECK;
bool site_sync_renamed(const Site *site) MUST_CHECK;

/* Writes the plan down, and makes the holding directory. */
bool site_begin(Site *site) MUST_CHECK;

/* Removes the holding directory, and leaves the workspace's root as that side of its step. */
bool site_remove_holding(const Site *site, const Version *side) MUST_CHECK;

bool site_mark_staged(const Site *site, bool staged) MUST_CHECK;
bool site_end(const Site *site) MUST_CHECK;
