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
    Text git_excludes;       /* the content of ROOT_GIT_EXCLUDES, if any */
    const char *shared_size; /* of /dev/shm, as tmpfs takes it */
    bool is_superuser;       /* uid 0 owns the kernel's settings, even without capabilities */
} Layout;

/* Builds the new root and moves into it. See root_enter(). */
bool root_mounts_enter(const Layout *layout, SetupFailure *failure) MUST_CHECK;
