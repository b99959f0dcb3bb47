#include "backends/linux/guard/interest.h"
#include "backends/linux/guard/remount.h"
#include "backends/linux/guard/watch_state.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <sys/inotify.h>

enum {
    SAMPLE_MS = 250,
    BLIND_CHECK_MS = 50,  /* without inotify */
    SHORT_RUN_MS = 20,    /* a run that ends sooner does not pay for watching every directory */
    WATCHES_AT_ONCE = 64, /* between two looks at the run's streams */
    MOST_ROUNDS = 16,
};

static void attach(void *context, pid_t child, int mounts)
{
    GuardWatch *watch = context;
    fd_close(&watch->mounts);
    watch->mounts = mounts;
    watch->child = child;
}

static Activity measure(GuardWatch *watch)
{
    return activity_measure(watch->arena, watch->authorship.init);
}

static bool is_hosts(GuardWatch *watch, const char *path)
{
    const Authorship *authorship = &watch->authorship;
    const Activity now = authorship_is_busy(authorship)
                             ? measure(watch)
                             : activity_await(watch->arena, authorship->init);
    return authorship_is_hosts(authorship, now, path);
}

/* For a file that the host put in a new protected directory, that whole directory. */
static Guarded *outermost_candidate(const GuardWatch *watch, Guarded *guard)
{
    for (size_t i = 0; i < watch->guards.count; i++) {
        Guarded *other = watch->guards.items[i];
        if (other->entry.access == guard->entry.access &&
            path_within(other->entry.path, guard->entry.path)) {
            return other;
        }
    }
    return guard;
}

/* A run may use the files that it makes, so a new name is guarded only if it is the host's. */
static void weigh_candidate(GuardWatch *watch, Guarded *guard)
{
    Gap *gap = &guard->gap;
    const bool is_whole = gap->finished_writes || gap->arrivals;
    if (!is_whole && !gap->is_missing && view_shape(guard->entry.path) == SHAPE_FILE) {
        return;
    }
    if (gap->is_missing || !is_whole || !is_hosts(watch, guard->entry.path)) {
        *gap = (Gap){0};
        return;
    }
    Guarded *outermost = outermost_candidate(watch, guard);
    if (outermost != guard) {
        *gap = (Gap){0};
    }
    if (outermost->is_candidate) {
        outermost->is_candidate = false;
        outermost->gap.is_open = true;
        outermost->gap.creations++; /* the look at it was an open too */
        strings_push(watch->arena, &watch->hosts, outermost->entry.path);
    }
}

static MonitorVerdict stop_for(GuardWatch *watch, const Guarded *guard, GapUse use, Error *error)
{
    static const char *const DEEDS[] = {
        [GAP_READ] = "may have read it before it was closed, so the rest of its output is withheld",
        [GAP_MAYBE_WRITTEN] = "may have written it before it was protected: check it before you "
                              "use it",
        [GAP_WRITTEN] = "appears to have written over it before it was protected again",
    };
    watch->overwritten = use == GAP_WRITTEN ? guard : NULL;
    error_set(error, "stopped the run: %s was saved outside the sandbox, and the command %s",
              guard->entry.path, DEEDS[use]);
    return guard_conceals(guard) ? MONITOR_STOP_SILENTLY : MONITOR_STOP;
}

static unsigned changes_in(const Gap *gap)
{
    return gap->creations + gap->arrivals + gap->departures;
}

static void refresh_copy(GuardWatch *watch, Guarded *guard)
{
    watch->drafted = watch->drafted == guard ? NULL : watch->drafted;
    if (guard->is_writable && guard->entry.access == VIEW_READ) {
        guard->has_copy = copy_take(guard->entry.path, &guard->copy);
    }
}

/* The gap stays open while the name is missing, and when it was replaced yet again meanwhile. */
static MonitorVerdict close_gap(GuardWatch *watch, Guarded *guard, Error *error)
{
    const unsigned changes = changes_in(&guard->gap);
    const Remount result = remount_guard(watch->mounts, guard);
    if (result == REMOUNT_FAILED) {
        error_set(error, "stopped the run: %s was replaced, and cannot be guarded again",
                  guard->entry.path);
        return MONITOR_STOP_SILENTLY;
    }
    events_read(watch);
    if (changes_in(&guard->gap) != changes) {
        return MONITOR_GO_ON;
    }
    if (result == REMOUNT_NEEDLESS && (guard->gap.is_incomplete || !watch->has_started)) {
        guard->gap = (Gap){0};
        return MONITOR_GO_ON;
    }
    guard->gap.is_missing = result == REMOUNT_MISSING;
    if (guard->gap.is_missing && !guard->gap.has_moved_away &&
        guard->gap.opens <= guard->gap.creations) {
        return MONITOR_GO_ON;
    }
    const GapUse use = gap_judge(watch->arena, guard, &watch->authorship);
    if (use == GAP_OPENED) {
        if (run_has_interest(watch->arena, guard, &watch->authorship, watch->mounts)) {
            return stop_for(watch, guard, GAP_READ, error);
        }
        strings_push_unique(watch->arena, &watch->opened, guard->entry.path);
    } else if (use != GAP_UNUSED) {
        return stop_for(watch, guard, use, error);
    }
    guard->gap = (Gap){.is_open = guard->gap.is_missing, .is_missing = guard->gap.is_missing};
    refresh_copy(watch, guard);
    return MONITOR_GO_ON;
}

static bool awaits_mount(const Guarded *guard)
{
    return guard->gap.is_open && !guard->gap.is_missing && !guard->is_candidate;
}

static bool any_awaits_mount(const GuardWatch *watch)
{
    for (size_t i = 0; i < watch->guards.count; i++) {
        if (awaits_mount(watch->guards.items[i])) {
            return true;
        }
    }
    return false;
}

/* One that is gone again may have been read or carried off in between. */
static bool needs_attention(const Guarded *guard)
{
    const Gap *gap = &guard->gap;
    return awaits_mount(guard) ||
           (!guard->is_candidate && (gap->has_moved_away || gap->opens > gap->creations));
}

static MonitorVerdict close_gaps(GuardWatch *watch, Error *error)
{
    MonitorVerdict verdict = MONITOR_GO_ON;
    for (size_t i = 0; i < watch->guards.count; i++) {
        Guarded *guard = watch->guards.items[i];
        if (guard->is_candidate && guard->gap.is_open) {
            weigh_candidate(watch, guard);
        }
    }
    for (size_t i = 0; verdict == MONITOR_GO_ON && i < watch->guards.count; i++) {
        if (needs_attention(watch->guards.items[i])) {
            verdict = close_gap(watch, watch->guards.items[i], error);
        }
    }
    return verdict;
}

static void add_waiting(void *context, const char *directory, const char *name, NameKind kind)
{
    GuardWatch *watch = context;
    const Places *places = watch->spec->places;
    if (kind == NAME_DIRECTORY && !str_equal(name, ".git") &&
        !name_patterns_match(places->dependency_folders, name)) {
        strings_push(watch->arena, &watch->waiting,
                     str_format(watch->arena, "%s/%s%s%s", places->workspace.root, directory,
                                *directory ? "/" : "", name));
    }
}

static void watch_more_directories(GuardWatch *watch)
{
    Error unlisted; /* then the run would not have started */
    const NameIndex *index =
        watch->has_listed_workspace ? NULL : places_name_index(watch->spec->places, &unlisted);
    if (index) {
        name_index_visit(index, add_waiting, watch);
    }
    watch->has_listed_workspace = true;
    for (int added = 0; added < WATCHES_AT_ONCE && watch->next_waiting < watch->waiting.count;
         added++) {
        /* Past the allowance, new names there stay open until the next run. */
        (void)events_watch(watch, watch->waiting.items[watch->next_waiting++], false);
    }
}

static int64_t sample_due_ms(const GuardWatch *watch)
{
    const Authorship *authorship = &watch->authorship;
    if (watch->events < 0) {
        return authorship->sampled_at_ms + BLIND_CHECK_MS;
    }
    return authorship->sampled_at_ms + (watch->has_seen_change ? authorship->pause_ms : SAMPLE_MS);
}

static PollRequest before_poll(void *context)
{
    const GuardWatch *watch = context;
    if (watch->mounts < 0) {
        return (PollRequest){.fd = -1, .wait_ms = -1};
    }
    int64_t due = sample_due_ms(watch);
    if (!watch->has_listed_workspace || watch->next_waiting < watch->waiting.count) {
        due = due < watch->opened_at_ms + SHORT_RUN_MS ? due : watch->opened_at_ms + SHORT_RUN_MS;
    }
    const int64_t wait_ms = any_awaits_mount(watch) ? 0 : due - clock_steady_ms();
    return (PollRequest){.fd = watch->events, .wait_ms = wait_ms > 0 ? wait_ms : 0};
}

/* Masking reads the closed files once, at the first output, and its opens look like the run's. */
static void excuse_own_reads(GuardWatch *watch)
{
    const OutputSecrets *secrets = watch->spec->secrets;
    if (!secrets || !secrets->is_loaded || watch->has_read_secrets) {
        return;
    }
    watch->has_read_secrets = true;
    for (size_t i = 0; i < watch->guards.count; i++) {
        Gap *gap = &watch->guards.items[i]->gap;
        gap->was_inspected |= gap->is_open;
    }
}

/* A sample is taken before the events are read, and counts only once their gaps are judged. */
static MonitorVerdict check(void *context, Error *error)
{
    GuardWatch *watch = context;
    if (watch->mounts < 0) {
        return MONITOR_GO_ON;
    }
    if (!watch->authorship.init) {
        watch->authorship.init =
            watch->has_anchor ? activity_second_child(watch->arena, watch->child) : watch->child;
    }
    const int64_t now = clock_steady_ms();
    const bool is_sampling = now >= sample_due_ms(watch);
    const Activity sample = is_sampling ? measure(watch) : (Activity){0};
    watch->has_seen_change &= !is_sampling;
    if (watch->events < 0 && is_sampling) {
        events_doubt_all(watch);
    }
    events_read(watch);
    excuse_own_reads(watch);
    MonitorVerdict verdict = close_gaps(watch, error);
    for (int round = 0; verdict == MONITOR_GO_ON && round < MOST_ROUNDS && any_awaits_mount(watch);
         round++) {
        verdict = close_gaps(watch, error);
    }
    watch->has_started = true;
    if (is_sampling && !any_awaits_mount(watch)) {
        authorship_advance(&watch->authorship, sample);
    }
    if (now >= watch->opened_at_ms + SHORT_RUN_MS) {
        watch_more_directories(watch);
    }
    return verdict;
}

static int release(void *context)
{
    GuardWatch *watch = context;
    fd_close(&watch->mounts);
    return fd_take(&watch->events);
}

GuardWatch *guard_watch_open(Arena *arena, const RunSpec *spec, const FsView *view, bool has_anchor)
{
    GuardWatch *watch = ARENA_NEW(arena, GuardWatch);
    *watch = (GuardWatch){.arena = arena,
                          .spec = spec,
                          .view = view,
                          .has_anchor = has_anchor,
                          .monitor = {watch, attach, before_poll, check, release},
                          .events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
                          .mounts = -1,
                          .opened_at_ms = clock_steady_ms(),
                          .authorship = authorship_begin(),
                          .draft.content = text_new(arena)};
    (void)events_watch(watch, spec->places->workspace.root, true); /* see `events` */
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (entry->cause >= CAUSE_PROTECTED || entry->origin == ORIGIN_TEXT) {
            events_add_guard(watch, *entry, i + 1);
        }
    }
    return watch;
}

const Monitor *guard_watch_monitor(GuardWatch *watch)
{
    return &watch->monitor;
}

int guard_watch_events(const GuardWatch *watch)
{
    return watch->events;
}

Strings guard_watch_finish(GuardWatch *watch, Strings *notes)
{
    AUTO_CLOSE int events = release(watch);
    for (size_t i = 0; i < watch->opened.count; i++) {
        strings_pushf(watch->arena, notes,
                      "%s was saved during the run, and opened before it was closed again; nothing "
                      "suggests that this command did that",
                      watch->opened.items[i]);
    }
    if (watch->overwritten) {
        copy_put_back(watch->arena, watch->overwritten, watch->drafted == watch->overwritten,
                      notes);
    }
    return watch->hosts;
}
