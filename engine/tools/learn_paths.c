/* From every attempt of a run to the few paths that a manifest has to list. */
#include "engine/base/path.h"
#include "engine/tools/learned_manifest.h"

#include <string.h>

enum { MOST_PATHS = 64 }; /* each is a line to review, and a mount */

static bool is_cache(const LearnedManifest *learned, const char *path)
{
    static const char *const NAMES[] = {"/__pycache__/", "/.pytest_cache/", "/.mypy_cache/",
                                        "/.ruff_cache/", "/node_modules/.cache/"};
    const char *slashed = str_format(learned->arena, "%s/", path);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (strstr(slashed, NAMES[i])) {
            return true;
        }
    }
    return path_within_any(&learned->seen->places->caches, path);
}

static bool was_made(const LearnedManifest *learned, const char *path)
{
    const Attempts *attempts = &learned->seen->attempts;
    for (size_t i = 0; i < attempts->count; i++) {
        const Attempt *made = &attempts->items[i];
        if (made->touch.kind >= TOUCH_CREATE && !made->touch.existed &&
            str_equal(made->need.value, path)) {
            return true;
        }
    }
    return false;
}

/* Python lists the directory of its script, or else its own, to find modules, and again after
 * changing it. Those that it loads are learned by themselves. */
static bool is_module_search(const LearnedManifest *learned, const Attempt *attempt,
                             const Strings *argv)
{
    if (!str_starts_with(path_name(argv->items[0]), "python") &&
        !str_ends_with(argv->items[0], ".py")) {
        return false;
    }
    const Strings *code = &learned->code;
    const char *script = code->count ? code->items[code->count - 1] : "";
    const char *searched = str_ends_with(script, ".py") ? path_parent(learned->arena, script)
                                                        : learned->seen->places->host->cwd;
    if (attempt->touch.relative || !str_equal(attempt->need.value, searched)) {
        return false;
    }
    const bool changed_it = was_made(learned, path_join(learned->arena, searched, "__pycache__"));
    return attempt->touch.repeats <= (changed_it ? 1U : 0U);
}

static bool is_noise(const LearnedManifest *learned, const Attempt *attempt, const Strings *argv)
{
    const char *path = attempt->need.value;
    if (attempt->need.kind == CAP_READ && attempt->shape == SHAPE_DIRECTORY &&
        (attempt->touch.kind == TOUCH_LOOK || is_module_search(learned, attempt, argv))) {
        return true;
    }
    return is_cache(learned, path) ||
           (attempt->need.kind == CAP_READ && strings_contain(&learned->code, path));
}

static bool is_bound(const LearnedManifest *learned, const Capability *need)
{
    for (size_t i = 0; i < learned->bindings.count; i++) {
        const LearnedBinding *bound = &learned->bindings.items[i];
        if (capability_includes(&(Capability){bound->binding.kind, bound->path}, need)) {
            return true;
        }
    }
    return false;
}

/* A name that came and went will differ next time, so its directory is needed. */
static Capability need_of(const LearnedManifest *learned, const Attempt *attempt)
{
    const Places *places = learned->seen->places;
    const char *git = places->workspace.git_common;
    Capability need = attempt->need;
    if (git && path_within(git, need.value)) {
        need.value = git;
    } else if (attempt->shape == SHAPE_MISSING && !attempt->refused &&
               was_made(learned, need.value)) {
        need.value = path_parent(learned->arena, need.value);
    } else {
        need.value = attempt_grant_path(learned->arena, places, attempt);
    }
    return need;
}

static void add_unless_included(Arena *arena, CapSet *set, Capability added)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (capability_includes(&set->items[i], &added)) {
            return;
        }
    }
    for (size_t i = 0; i < set->count; i++) {
        if (!capability_includes(&added, &set->items[i])) {
            set->items[kept++] = set->items[i];
        }
    }
    set->count = kept;
    VECTOR_PUSH(arena, set, added);
}

/* Replaces the paths of the most crowded directory by it. Never a directory that holds the home. */
static bool merge_siblings(LearnedManifest *learned)
{
    Arena *arena = learned->arena;
    const CapSet *paths = &learned->paths;
    Capability best = {0};
    size_t most = 1;
    for (size_t i = 0; i < paths->count; i++) {
        Capability above = paths->items[i];
        size_t count = 1;
        while (count == 1 && !str_equal(above.value, "/")) {
            above.value = path_parent(arena, above.value);
            count = 0;
            for (size_t j = 0; j < paths->count; j++) {
                count += paths->items[j].kind == above.kind &&
                         path_within(above.value, paths->items[j].value);
            }
        }
        if (count > most && !path_within(above.value, learned->seen->places->host->home)) {
            best = above;
            most = count;
        }
    }
    if (best.value) {
        add_unless_included(arena, &learned->paths, best);
    }
    return best.value != NULL;
}

void learned_read_paths(LearnedManifest *learned, const Strings *argv)
{
    const Observation *seen = learned->seen;
    bool can_merge = true;
    for (size_t i = 0; i < seen->attempts.count; i++) {
        const Attempt *attempt = &seen->attempts.items[i];
        if (attempt->place >= PLACE_PROTECTED || attempt->need.kind == CAP_SOCKET) {
            if (learned->left_out.count < MOST_PATHS) {
                add_unless_included(learned->arena, &learned->left_out, attempt->need);
            }
        } else if (!is_noise(learned, attempt, argv) && !is_bound(learned, &attempt->need)) {
            learned->in_project = learned->in_project || attempt->touch.relative ||
                                  path_within(seen->places->workspace.root, attempt->need.value);
            add_unless_included(learned->arena, &learned->paths, need_of(learned, attempt));
            can_merge =
                can_merge && (learned->paths.count <= MOST_PATHS || merge_siblings(learned));
        }
    }
    capset_sort_unique(&learned->paths);
}
