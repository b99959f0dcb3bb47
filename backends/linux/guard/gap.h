/* One path that a mount keeps read-only or closed, and what happened to it while that mount was
 * off. The kernel takes a mount off when a process outside its namespace removes or replaces the
 * entry under it. The time until it is back is the gap. */
#pragma once

#include "backends/linux/guard/authorship.h"
#include "engine/sandbox/view/view.h"

/* Events are counted from the moment that the mount came off. */
typedef struct {
    bool is_open;
    bool is_missing;
    unsigned creations;
    unsigned arrivals;   /* by rename */
    unsigned departures; /* by rename or removal */
    unsigned opens;
    unsigned reads;
    unsigned writes;
    unsigned finished_writes;
    bool has_moved_away; /* after it had come back */
    bool was_inspected;  /* Bailiff itself read it */
    bool is_incomplete;  /* events were lost */
} Gap;

typedef struct {
    ViewEntry entry;
    size_t number;     /* see root_mounts_restore() */
    bool is_writable;  /* the run can write the directory that holds it */
    bool is_candidate; /* new, and left alone unless the run cannot have made it */
    Gap gap;
    bool has_copy;
    Text copy;            /* the last content that was the owner's */
    bool is_copy_watched; /* of the text that the run sees in the file's place */
    int64_t copy_opened_at_ms;
} Guarded;

typedef enum {
    GAP_UNUSED,
    GAP_READ,          /* the run may have read a closed file */
    GAP_MAYBE_WRITTEN, /* the content may be the run's or the owner's */
    GAP_WRITTEN,       /* it was written over after it was saved */
    GAP_OPENED,        /* someone opened a closed file: see interest.h */
} GapUse;

/* True when the run must not see the content, and false when it only must not change it. */
bool guard_conceals(const Guarded *guard);

/* Counts an inotify event about the guard's own path. */
void gap_count(Gap *gap, uint32_t mask);

/* Once the mount is back and the events up to then are counted. */
GapUse gap_judge(Arena *arena, const Guarded *guard, const Authorship *authorship);
