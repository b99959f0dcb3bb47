/* Carries out a plan, wholly or not at all. All of it is for the holder of journal_lock().
 *
 *   journal_perform -> the caller's durable record of it -> journal_finish
 *
 * After any failure, journal_roll_back. If the process dies, the next holder finds the journal with
 * journal_load, and goes by that record.
 *
 * New versions are first made in a holding directory. Then old ones are renamed into it and new
 * ones out of it, so its content tells how far things got, and going back needs no free space. It
 * is in the state directory, or in the workspace if a rename cannot get from one to the other. */
#pragma once

#include "engine/changes/journal/plan.h"
#include "engine/config/host.h"

typedef struct {
    Arena *arena;
    const Host *host;
    int64_t id;
    ApplyPlan plan;
    const char *files; /* of an apply: ChangeSet.files */
} Journal;

/* The descriptor that holds the lock, or -1. Without `wait` it fails if another has it. */
int journal_lock(Arena *arena, const Host *host, bool wait, Error *error) MUST_CHECK;

/* One system call, and needs no lock. */
bool journal_exists(Arena *arena, const Host *host);

bool journal_load(Arena *arena, const Host *host, Journal *journal, Error *error) MUST_CHECK;

/* Fails, with its name, if a path does not hold the version that its step starts from. */
bool journal_perform(Journal *journal, Error *error) MUST_CHECK;

bool journal_finish(Journal *journal, Error *error) MUST_CHECK;

/* What somebody has changed in the meantime stays as it is, and gets a sentence in `notes`. */
bool journal_roll_back(Journal *journal, Strings *notes, Error *error) MUST_CHECK;

/* Sets the error for a path that is not as the plan expects. Returns false. */
bool journal_conflict(const ApplyPlan *plan, const char *path, Error *error);
