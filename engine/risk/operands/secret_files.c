/* The workspace's secret files that a word reaches without naming them. */
#include "engine/risk/call.h"

#include <fnmatch.h>

static bool reaches(Arena *arena, const char *glob, const char *path, bool with_content)
{
    while (fnmatch(glob, path, FNM_PATHNAME | FNM_PERIOD) != 0) {
        if (!with_content || str_equal(path, "/")) {
            return false;
        }
        path = path_parent(arena, path);
    }
    return true;
}

static void judge_each(Call *call, Role role, const char *glob, const Strings *paths,
                       bool with_content)
{
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(call->job->arena);
        if (reaches(scratch, glob, paths->items[i], with_content)) {
            judge_resolved_path(call, role, paths->items[i]);
        }
    }
}

/* The sandbox keeps the directories above a closed file in place. So removing or renaming one
 * needs the secret files in it, and the owner is asked for them all at once. */
void judge_secret_files(Call *call, Role role, const char *glob)
{
    const bool removes = role == ROLE_REMOVE || role == ROLE_MOVE;
    Error too_large; /* then no sandbox starts */
    const SecretFiles *secrets = places_secret_files(call->job->places, &too_large);
    if (secrets) {
        judge_each(call, role, glob, &secrets->closed, removes);
    }
    if (secrets && removes) {
        judge_each(call, role, glob, &secrets->links, true);
    }
}
