/* What watch.c and events.c share. */
#pragma once

#include "backends/linux/guard/copies.h"
#include "backends/linux/guard/watch.h"

typedef struct {
    int descriptor; /* inotify's */
    const char *path;
    bool holds_copies; /* of the guards in it, so their drafts are wanted too */
} Watched;

struct GuardWatch {
    Arena *arena;
    const RunSpec *spec;
    const FsView *view;
    bool has_anchor;
    Monitor monitor;
    int events; /* inotify's, or -1 where the user has none left */
    int mounts;
    pid_t child;
    VECTOR(Guarded *) guards;
    VECTOR(Watched) directories;
    Strings waiting; /* directories that are still to be watched */
    size_t next_waiting;
    bool has_started;      /* the first events may be from before the sandbox was built */
    bool has_read_secrets; /* for masking, and those opens are excused */
    bool has_listed_workspace;
    bool has_seen_change; /* since the last sample */
    int64_t opened_at_ms;
    Authorship authorship;
    Draft draft;
    const Guarded *drafted;     /* the guard whose copy is its latest save */
    const Guarded *overwritten; /* to be put back */
    Strings hosts;              /* guarded paths that the host created */
    Strings opened;             /* in a gap, though seemingly not by the run */
};

/* Adds a guard, and watches the directories from its tree down to it. */
Guarded *events_add_guard(GuardWatch *watch, ViewEntry entry, size_t number);

/* Watches a directory for new names. With `closely`, also for who opens them. */
Watched *events_watch(GuardWatch *watch, const char *directory, bool closely);

/* Opens a gap for every guard, since anything may have happened to it. */
void events_doubt_all(GuardWatch *watch);

/* Counts the events that wait. */
void events_read(GuardWatch *watch);
