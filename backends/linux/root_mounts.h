/* Turns a FsView into mounts. */
#pragma once

#include "backends/common/process/init/setup_failure.h"
#include "backends/linux/overlays.h"
#include "engine/sandbox/closed_copies.h"
#include "engine/sandbox/view/view.h"

/* Bailiff's corner of the new root. */
#define ROOT_SUPPORT "/.bailiff"
#define ROOT_GIT_EXCLUDES ROOT_SUPPORT "/git-excludes"

/* What is mounted over hidden paths. Mode 0 stops uid 0 too, which has no capabilities. The file is
 * a socket so that programs which probe for one, as dotenv loaders do, go on without it. The link
 * leads to it, and `grep -r` passes over links in silence. */
#define CLOSED_FILE CLOSED_STAND_IN
#define CLOSED_LINK ROOT_SUPPORT "/closed-link"
#define CLOSED_DIRECTORY ROOT_SUPPORT "/closed-directory"
#define TEXT_FILES ROOT_SUPPORT "/settings-" /* and the entry's position in the view, from 1 */
#define ROOT_PINS ROOT_SUPPORT "/pins"

typedef struct {
    FsView view;
    Overlays overlays;       /* a preview's, which are mounted first */
    Strings without_sockets; /* read-only directories that are shown through an overlay */
    Text git_excludes;       /* the content of ROOT_GIT_EXCLUDES, if any */
    const char *shared_size; /* of /dev/shm, as tmpfs takes it */
    bool is_superuser;       /* uid 0 owns the kernel's settings, even without capabilities */
    int events;              /* inotify's, to be told who opens the TEXT_FILES, or -1 */
} Layout;

/* Builds the new root and moves into it. See root_enter(). */
bool root_mounts_enter(const Layout *layout, SetupFailure *failure) MUST_CHECK;

/* A detached overlay of "EMPTY:TREE", for Layout.without_sockets. An overlay takes two layers, and
 * the empty one goes on top: in any but the last, the kernel reads attributes that another user's
 * directory keeps from it. -1 where it refuses, as it does for a tree with a host's mount inside.
 */
int root_mounts_read_only_overlay(const char *layers);

/* The rest are called inside a finished root, and are async-signal-safe. */

/* Keeps the view's pinned directories from being renamed or removed. */
bool root_mounts_pin(const FsView *view, SetupFailure *failure) MUST_CHECK;

/* Mounts a guard on `target` again. `number` is the entry's position in the view, from 1. */
bool root_mounts_restore(const ViewEntry *entry, size_t number, int target, bool is_directory)
    MUST_CHECK;
