/* Which guarded paths a glob could name. The answer does not depend on which files exist, since
 * the line may create them first. */
#include "engine/base/file.h"
#include "engine/risk/call.h"

#include <fnmatch.h>
#include <string.h>

/* A guarded path, as far down as `glob` leads into it, or NULL when the glob cannot reach it.
 * `guarded` may be a glob too. */
static const char *reach_one(Arena *arena, const char *directory, const Strings *glob,
                             const char *guarded)
{
    const Strings fixed = strings_split(arena, directory, '/');
    const Strings names = strings_split(arena, guarded, '/');
    if (names.count <= fixed.count || names.count > fixed.count + glob->count) {
        return NULL;
    }
    const char *reached = directory;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (i < fixed.count) {
            if (fnmatch(name, fixed.items[i], 0) != 0) {
                return NULL;
            }
            continue;
        }
        const char *piece = glob->items[i - fixed.count];
        if (fnmatch(piece, name, FNM_PERIOD) == 0) {
            reached = path_join(arena, reached, name);
        } else if (path_has_glob(name) && fnmatch(name, piece, 0) == 0) {
            reached = path_join(arena, reached, piece);
        } else {
            return NULL;
        }
    }
    return reached;
}

static bool may_lie_below(const char *directory, const char *guarded)
{
    return path_within(directory, guarded) ||
           (path_has_glob(guarded) && strncmp(directory, guarded, strcspn(guarded, "*?[")) == 0);
}

/* The secret files that exist are for judge_secret_files(). */
static void reach_env_files(Arena *arena, const char *directory, const char *glob, Strings *reached)
{
    static const char *const USUAL[] = {".env", ".env.local", ".env.production",
                                        ".env.development"};
    const char *name = path_name(glob);
    for (size_t i = 0; name[0] == '.' && i < COUNT_OF(USUAL); i++) {
        if (fnmatch(name, USUAL[i], 0) == 0) {
            strings_push(arena, reached, path_join(arena, directory, USUAL[i]));
            return;
        }
    }
}

void glob_targets(const Call *call, const char *directory, const char *glob, Role role,
                  Strings *reached)
{
    Arena *arena = call->job->arena;
    const Places *places = call->job->places;
    if (str_equal(glob, "**")) {
        return; /* whatever a search finds: like grep -r, it is left to the sandbox */
    }
    const Strings pieces = strings_split(arena, glob, '/');
    const Strings *lists[] = {&places->sensitive, &places->own, &places->startup};
    for (size_t k = 0; k < COUNT_OF(lists) - (role >= ROLE_WRITE ? 0 : 1); k++) {
        for (size_t i = 0; i < lists[k]->count; i++) {
            const char *guarded = lists[k]->items[i];
            const char *path = may_lie_below(directory, guarded)
                                   ? reach_one(arena, directory, &pieces, guarded)
                                   : NULL;
            /* A bare * that passes over Bailiff's directory does not name it. */
            if (path && (lists[k] != &places->own || glob[strspn(glob, "*/")])) {
                strings_push(arena, reached, path);
            }
        }
    }
    if (role != ROLE_LIST) {
        reach_env_files(arena, directory, glob, reached);
    }
}
