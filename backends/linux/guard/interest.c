#include "backends/linux/guard/interest.h"

#include "backends/linux/guard/remount.h"
#include "engine/base/clock.h"
#include "engine/base/path.h"

enum { LATELY_MS = 1000 };

static bool has_tried(const Guarded *guard, int mounts, int64_t since_ms)
{
    if (guard->entry.origin == ORIGIN_TEXT) {
        return !guard->is_copy_watched || guard->copy_opened_at_ms >= since_ms;
    }
    return guard->entry.cause != CAUSE_SECRET_FILE ||
           closed_link_was_followed(mounts, clock_wall_ms() - (clock_steady_ms() - since_ms));
}

bool run_has_interest(Arena *arena, const Guarded *guard, const Authorship *authorship, int mounts)
{
    /* While a name is missing, or before it is first guarded, there is no stand-in to try. */
    const Gap *gap = &guard->gap;
    struct stat directory;
    return !guard->number || gap->creations || gap->departures ||
           has_tried(guard, mounts, authorship->sampled_at_ms - LATELY_MS) ||
           stat(path_parent(arena, guard->entry.path), &directory) != 0 ||
           activity_watches(arena, authorship->init, &directory);
}
