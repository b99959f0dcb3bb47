#include "backends/linux/guard/gap.h"

#include <sys/inotify.h>

bool guard_conceals(const Guarded *guard)
{
    return guard->entry.access == VIEW_HIDDEN || guard->entry.origin == ORIGIN_TEXT;
}

void gap_count(Gap *gap, uint32_t mask)
{
    const bool departs = mask & (IN_DELETE | IN_MOVED_FROM);
    const bool appears = mask & (IN_CREATE | IN_MOVED_TO);
    if (!gap->is_open && !departs && !appears) {
        return; /* the mount is on, so that was the host's doing */
    }
    gap->has_moved_away |= gap->is_open && (mask & IN_MOVED_FROM);
    gap->is_open = true;
    gap->is_missing = departs || (gap->is_missing && !appears);
    gap->departures += departs;
    gap->creations += (mask & IN_CREATE) != 0;
    gap->arrivals += (mask & IN_MOVED_TO) != 0;
    if (!(mask & IN_ISDIR)) {
        gap->opens += (mask & IN_OPEN) != 0;
        gap->reads += (mask & IN_ACCESS) != 0;
        gap->writes += (mask & IN_MODIFY) != 0;
        gap->finished_writes += (mask & IN_CLOSE_WRITE) != 0;
    }
}

/* Whoever creates a file opens it too. */
static GapUse judge_concealed(const Guarded *guard, bool is_held, bool is_linked)
{
    const Gap *gap = &guard->gap;
    const bool is_carried_off = guard->is_writable && (gap->has_moved_away || is_linked);
    const bool is_read = !gap->was_inspected && (gap->opens > gap->creations || gap->reads);
    if (is_held || is_carried_off) {
        return GAP_READ;
    }
    return is_read ? GAP_OPENED : GAP_UNUSED;
}

static GapUse judge_protected(const Guarded *guard, const Authorship *authorship, Activity now,
                              bool is_reachable)
{
    const Gap *gap = &guard->gap;
    if (gap->creations ? gap->finished_writes > gap->creations : gap->writes > 0) {
        return GAP_WRITTEN;
    }
    if (is_reachable || gap->has_moved_away) {
        return GAP_MAYBE_WRITTEN;
    }
    /* Only the host can rename a file over a mount. Anyone can take a name that is free. */
    const bool is_certain = gap->arrivals == 1 && !gap->creations && !gap->departures;
    const bool is_innocent =
        gap->arrivals && view_shape(guard->entry.path) == SHAPE_FILE
            ? is_certain || authorship_is_hosts(authorship, now, guard->entry.path)
            : is_certain || authorship_wrote_nothing(authorship, now);
    return is_innocent ? GAP_UNUSED : GAP_MAYBE_WRITTEN;
}

GapUse gap_judge(Arena *arena, const Guarded *guard, const Authorship *authorship)
{
    const bool conceals = guard_conceals(guard);
    if (!conceals && !guard->is_writable) {
        return GAP_UNUSED;
    }
    const Activity now = activity_await(arena, authorship->init);
    if (authorship_was_idle(authorship, now)) {
        return GAP_UNUSED;
    }
    if (guard->gap.is_incomplete) {
        return conceals ? GAP_READ : GAP_MAYBE_WRITTEN;
    }
    /* A descriptor or a second name that the run got in the gap works after it too. */
    struct stat status;
    const bool is_file = lstat(guard->entry.path, &status) == 0 && S_ISREG(status.st_mode);
    const bool is_linked = is_file && status.st_nlink > 1;
    const bool is_held =
        is_file && activity_holds(arena, authorship->init, &status, conceals ? S_IRWXU : S_IWUSR);
    const GapUse use = conceals ? judge_concealed(guard, is_held, is_linked) : GAP_UNUSED;
    if (use == GAP_READ || guard->entry.access == VIEW_HIDDEN || !guard->is_writable) {
        return use;
    }
    const GapUse change = judge_protected(guard, authorship, now, is_held || is_linked);
    return change == GAP_UNUSED ? use : change;
}
