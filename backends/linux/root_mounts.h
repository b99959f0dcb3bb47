/* Turns a FsView into mounts. */
#pragma once

#include "backends/common/process/init/setup_failure.h"
#include "backends/linux/overlays.h"
#include "engine/sandbox/view/view.h"

/* Bailiff's corner of the new root. */
#define ROOT_SUPPORT "/.bailiff"
#define ROOT_GIT_EXCLUDES ROOT_SUPPORT "/git-excludes"

typedef struct {
    FsView view;
    Overlays overlays;       /* a preview's, which are mounted first */
    Strings without_sockets; /* read-only directories that are shown through an overlay */
    Text git_excludes;       /* the content of ROOT_GIT_EXCLUDES, if any */
    const char *shared_size; /* of /dev/shm, as tmpfs takes it */
    bool is_superuser;       /* uid 0 owns the kernel's settings, even without capabilities */
} Layout;

/* Builds the new root and moves into it. See root_enter(). */
bool root_mounts_enter(const Layout *layout, SetupFailure *failure) MUST_CHECK;

/* A detached overlay of "EMPTY:TREE", for Layout.without_sockets. An overlay takes two layers, and
 * the empty one goes on top: in any but the last, the kernel reads attributes that another user's
 * directory keeps from it. -1 where it refuses, as it does for a tree with a host's mount inside.
 */
int root_mounts_read_only_overlay(const char *layers);
