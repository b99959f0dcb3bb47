/* The protected paths that a command takes along without naming them. The sandbox keeps the
 * directories above one in place, so the owner is asked for them all at once. */
#include "engine/caps/protected.h"
#include "engine/risk/call.h"

#include <fnmatch.h>

static bool lies_in_match(Arena *arena, const char *glob, const char *path)
{
    for (; !str_equal(path, "/"); path = path_parent(arena, path)) {
        if (fnmatch(glob, path, FNM_PATHNAME | FNM_PERIOD) == 0) {
            return true;
        }
    }
    return false;
}

void judge_protected_files(Call *call, const char *glob)
{
    Arena *arena = call->job->arena;
    const char *root = call->job->places->workspace.root;
    /* Whoever removes the workspace itself is told so, and not shown its every setting. */
    if (!path_glob_may_enter(glob, root) || lies_in_match(arena, glob, root)) {
        return;
    }
    const Strings paths = protected_entries(arena, call->job->places);
    const char *common = call->job->places->workspace.git_common;
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        if ((!common || !path_within(common, paths.items[i])) &&
            lies_in_match(scratch, glob, paths.items[i])) {
            call_need(call, CAP_WRITE, path_resolve(arena, paths.items[i]));
        }
    }
}
