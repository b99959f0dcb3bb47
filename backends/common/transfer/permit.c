/* What the kernel would have let the command write, had it run here. */
#include "backends/common/transfer/parts.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/protected.h"
#include "engine/sandbox/protect.h"

#include <ctype.h>

static bool is_granted(const RunSpec *spec, const char *absolute, Place place)
{
    const CapSet *access = &spec->capabilities->access;
    for (size_t i = 0; i < access->count; i++) {
        const Capability *held = &access->items[i];
        if (held->kind == CAP_WRITE && path_within(held->value, absolute) &&
            (place == PLACE_WORKSPACE ||
             places_classify(spec->places, held->value, true) == place)) {
            return true;
        }
    }
    return false;
}

/* A new entry is not there to be asked what it is, so its type is taken into account here. */
static Place classify(Arena *arena, const Places *places, const char *absolute, NodeType after)
{
    const char *name = path_name(absolute);
    const bool is_leaf = after != NODE_DIRECTORY && after != NODE_NONE;
    const bool is_secret_name = places_has_secret_name(places, absolute);
    if (is_secret_name && is_leaf && file_is_directory(absolute)) {
        return PLACE_SENSITIVE;
    }
    /* A directory called .env is a Python environment. */
    const char *judged = is_secret_name && !is_leaf ? path_join(arena, absolute, "_") : absolute;
    const Place place = places_classify(places, judged, true);
    const bool redirects_git =
        is_leaf && (str_equal(name, ".git") ||
                    protect_holds_any(absolute, &places_protected(places)->resolved));
    return redirects_git && place < PLACE_PROTECTED ? PLACE_PROTECTED : place;
}

static const char *in_lower_case(Arena *arena, const char *path)
{
    char *lower = str_copy(arena, path);
    for (char *at = lower; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return lower;
}

bool permit_change(Arena *arena, const RunSpec *spec, const Strings *guarded, const char *path,
                   NodeType after)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Places *places = spec->places;
    const char *absolute = path_join(scratch, places->workspace.root, path);
    const Place place = classify(scratch, places, absolute, after);
    /* On a filesystem that ignores case, .Claude is .claude. */
    const char *folded = path_join(scratch, places->workspace.root, in_lower_case(scratch, path));
    if (place >= PLACE_SENSITIVE || classify(scratch, places, folded, after) > place ||
        !is_granted(spec, absolute, place)) {
        return false;
    }
    /* These are where protected names that are links lead. */
    return place != PLACE_WORKSPACE || !path_within_any(guarded, absolute);
}
