/* How overlayfs records changes in its upper directory. */
#include "engine/base/platform.h"
#include "engine/changes/scan.h"

#include <fcntl.h>

static bool is_whiteout(int directory, const char *name, const Node *node)
{
    struct stat status;
    return node->type == NODE_DEVICE &&
           fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISCHR(status.st_mode) &&
           status.st_rdev == 0;
}

static bool is_opaque(int directory)
{
    char value = 0;
    return platform_attribute(directory, "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

static bool is_copied_up(int file)
{
    return platform_attribute(file, "user.overlay.origin", NULL, 0) >= 0;
}

bool scan_overlay(Arena *arena, const Places *places, const char *upper, int64_t began_ns,
                  ChangeSet *set, Error *error)
{
    static const TreeFormat OVERLAY = {is_whiteout, is_opaque, is_copied_up};
    return scan_tree(arena, places, &OVERLAY, upper, began_ns, set, error);
}
