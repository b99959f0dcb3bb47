/* Turns inotify's events into gaps of known guards, and into candidates for new ones. */
#include "backends/linux/guard/watch_state.h"
#include "backends/linux/root_mounts.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* The owner's editor draws on the same allowance of watches. */
enum { MOST_DIRECTORIES = 4096, MOST_GUARDS = 16384, BUFFER_SIZE = 16384, MOST_READS = 64 };
enum {
    APPEARS = IN_CREATE | IN_MOVED_TO,
    NAME_EVENTS = APPEARS | IN_DELETE | IN_MOVED_FROM | IN_CLOSE_WRITE,
    USE_EVENTS = IN_OPEN | IN_ACCESS | IN_MODIFY,
};

static Watched *find_watched(GuardWatch *watch, int descriptor)
{
    for (size_t i = watch->directories.count; i-- > 0;) {
        if (watch->directories.items[i].descriptor == descriptor) {
            return &watch->directories.items[i];
        }
    }
    return NULL;
}

Watched *events_watch(GuardWatch *watch, const char *directory, bool closely)
{
    if (!closely && watch->directories.count >= MOST_DIRECTORIES) {
        return NULL;
    }
    const uint32_t mask = NAME_EVENTS | (closely ? USE_EVENTS : 0U) | IN_MASK_ADD | IN_ONLYDIR |
                          IN_DONT_FOLLOW | IN_EXCL_UNLINK;
    const int descriptor = inotify_add_watch(watch->events, directory, mask);
    if (descriptor < 0) {
        return NULL;
    }
    Watched *watched = find_watched(watch, descriptor);
    if (!watched) {
        VECTOR_PUSH(watch->arena, &watch->directories, (Watched){descriptor, "", false});
        watched = &watch->directories.items[watch->directories.count - 1];
    }
    if (!str_equal(watched->path, directory)) {
        watched->path = str_copy(watch->arena, directory);
    }
    return watched;
}

/* The entry that shows the host's own directory there, or NULL. */
static const ViewEntry *host_tree_at(const GuardWatch *watch, const char *directory)
{
    const ViewEntry *around = view_at(watch->view, directory);
    return around && around->origin == ORIGIN_HOST && around->access != VIEW_HIDDEN &&
                   str_equal(around->path, around->source)
               ? around
               : NULL;
}

static void watch_ancestors(GuardWatch *watch, const Guarded *guard)
{
    AUTO_ARENA Arena *scratch = arena_child(watch->arena);
    const char *directory = path_parent(scratch, guard->entry.path);
    /* Every program opens files of the system's, so there only the names are watched. */
    Watched *parent =
        events_watch(watch, directory, host_tree_at(watch, directory)->cause != CAUSE_AMBIENT);
    if (parent) {
        parent->holds_copies |= guard->has_copy;
    }
    while (!str_equal(directory, "/") &&
           host_tree_at(watch, directory = path_parent(scratch, directory))) {
        (void)events_watch(watch, directory, false); /* it may be missing for now */
    }
}

Guarded *events_add_guard(GuardWatch *watch, ViewEntry entry, size_t number)
{
    const ViewEntry *around = host_tree_at(watch, path_parent(watch->arena, entry.path));
    if (!around || (entry.origin == ORIGIN_HOST && entry.access >= around->access)) {
        return NULL;
    }
    Guarded *guard = ARENA_NEW(watch->arena, Guarded);
    *guard = (Guarded){.entry = entry,
                       .number = number,
                       .is_writable = around->access == VIEW_WRITE,
                       .copy = text_new(watch->arena)};
    guard->has_copy = guard->is_writable && entry.access == VIEW_READ &&
                      entry.shape == SHAPE_FILE && copy_take(entry.path, &guard->copy);
    VECTOR_PUSH(watch->arena, &watch->guards, guard);
    watch_ancestors(watch, guard);
    return guard;
}

void events_doubt_all(GuardWatch *watch)
{
    for (size_t i = 0; i < watch->guards.count; i++) {
        Gap *gap = &watch->guards.items[i]->gap;
        gap->is_open = !watch->guards.items[i]->is_candidate;
        gap->is_missing = false;
        gap->is_incomplete = true;
    }
}

static bool is_secret_by_content(const GuardWatch *watch, const char *path)
{
    return secret_naming(places_secret_kinds(watch->spec->places), path) == SECRET_BY_CONTENT;
}

/* A new name that the next run would find guarded. */
static Guarded *add_candidate(GuardWatch *watch, const char *path)
{
    const Places *places = watch->spec->places;
    const Place place = places_classify(places, path, true);
    if (place < PLACE_PROTECTED || watch->guards.count >= MOST_GUARDS) {
        return NULL;
    }
    const bool is_closed = places_classify(places, path, false) >= PLACE_SENSITIVE;
    const Capability need = {is_closed ? CAP_READ : CAP_WRITE, path};
    if (places_cover(places, &watch->spec->capabilities->access, &need)) {
        return NULL;
    }
    path = str_copy(watch->arena, path);
    const ViewEntry entry = {.path = path,
                             .source = path,
                             .access = is_closed ? VIEW_HIDDEN : VIEW_READ,
                             .origin = ORIGIN_HOST,
                             .cause = is_closed ? CAUSE_SECRET_FILE : CAUSE_PROTECTED};
    Guarded *guard = events_add_guard(watch, entry, 0);
    if (guard) {
        guard->is_candidate = guard->is_writable;
        guard->gap.was_inspected = is_closed && is_secret_by_content(watch, path);
    }
    return guard;
}

/* The run may write over a saved file at once, so the copy is made before the editor renames it. */
static void follow_draft(GuardWatch *watch, const char *path, const struct inotify_event *event)
{
    Draft *draft = &watch->draft;
    if (event->mask & IN_CLOSE_WRITE) {
        const bool is_new = !str_equal(draft->path, path);
        draft->cookie = 0;
        if (!copy_take(path, &draft->content)) {
            draft->path = NULL;
        } else if (is_new) {
            draft->path = str_copy(watch->arena, path);
        }
    } else if ((event->mask & IN_MOVED_FROM) && str_equal(draft->path, path)) {
        draft->cookie = event->cookie;
    }
}

static void count_for(GuardWatch *watch, Guarded *guard, uint32_t mask, uint32_t cookie)
{
    const Draft *draft = &watch->draft;
    if ((mask & IN_MOVED_TO) && !guard->gap.is_open && guard->has_copy && draft->path &&
        draft->cookie == cookie) {
        text_truncate(&guard->copy, 0);
        text_add_bytes(&guard->copy, draft->content.bytes, draft->content.length);
        watch->drafted = guard;
    }
    if (guard->is_candidate && (mask & IN_CLOSE_WRITE) && !guard->gap.is_open) {
        guard->gap = (Gap){.is_open = true, .creations = 1}; /* the host may have filled it now */
    }
    gap_count(&guard->gap, mask);
}

/* The guards below a directory that came or went. Nothing has watched inside the new one. */
static void count_for_ancestor(GuardWatch *watch, Guarded *guard, uint32_t mask)
{
    if (mask & APPEARS) {
        watch_ancestors(watch, guard);
        gap_count(&guard->gap, IN_CREATE);
    } else if (mask & (IN_DELETE | IN_MOVED_FROM)) {
        gap_count(&guard->gap, IN_DELETE);
    }
}

/* False when no guard is at the path or above it. */
static bool count_for_guards(GuardWatch *watch, const char *path, uint32_t mask, uint32_t cookie)
{
    bool is_guarded = false;
    for (size_t i = 0; i < watch->guards.count; i++) {
        Guarded *guard = watch->guards.items[i];
        if (str_equal(guard->entry.path, path)) {
            count_for(watch, guard, mask, cookie);
            is_guarded = true;
        } else if ((mask & IN_ISDIR) && path_within(path, guard->entry.path)) {
            count_for_ancestor(watch, guard, mask);
        } else {
            is_guarded |= !guard->is_candidate && path_within(guard->entry.path, path) &&
                          guard_conceals(guard);
        }
    }
    return is_guarded;
}

static void notice_name(GuardWatch *watch, const char *path, uint32_t mask);

/* What was put in a new directory before it was watched raised no event. */
static void enter_directory(GuardWatch *watch, const char *directory)
{
    AUTO_ARENA Arena *scratch = arena_child(watch->arena);
    Strings names = {0};
    Error unlisted; /* then there is nothing to guard */
    if (name_patterns_match(watch->spec->places->dependency_folders, path_name(directory)) ||
        !events_watch(watch, directory, false) ||
        !directory_list(scratch, directory, &names, &unlisted)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(scratch, directory, names.items[i]);
        const uint32_t mask = IN_MOVED_TO | (view_shape(path) == SHAPE_DIRECTORY ? IN_ISDIR : 0U);
        if (!count_for_guards(watch, path, 0, 0)) {
            notice_name(watch, path, mask);
        }
    }
}

static void notice_name(GuardWatch *watch, const char *path, uint32_t mask)
{
    Guarded *guard = add_candidate(watch, path);
    if (guard) {
        gap_count(&guard->gap, mask);
    }
    /* The directories of a run that is busy writing are its own, and too many to follow. */
    if ((mask & IN_ISDIR) && (!guard || guard->is_candidate) &&
        !authorship_is_busy(&watch->authorship)) {
        enter_directory(watch, path);
    }
}

/* The sandbox's builder adds this watch, and then writes each text. */
static void follow_text_file(GuardWatch *watch, const struct inotify_event *event)
{
    const char *prefix = path_name(TEXT_FILES);
    int64_t number = 0;
    if (!str_starts_with(event->name, prefix) ||
        !str_to_number(event->name + strlen(prefix), &number)) {
        return;
    }
    for (size_t i = 0; i < watch->guards.count; i++) {
        Guarded *guard = watch->guards.items[i];
        if ((int64_t)guard->number == number) {
            guard->copy_opened_at_ms = guard->is_copy_watched ? clock_steady_ms() : INT64_MIN;
            guard->is_copy_watched |= (event->mask & IN_CLOSE_WRITE) != 0;
        }
    }
}

static void take_event(GuardWatch *watch, const struct inotify_event *event)
{
    const Watched *directory = find_watched(watch, event->wd);
    if (event->mask & IN_Q_OVERFLOW) {
        events_doubt_all(watch);
    }
    if (!directory && event->len) {
        follow_text_file(watch, event);
    }
    if (!directory || !event->len) {
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(watch->arena);
    const char *path = path_join(scratch, directory->path, event->name);
    const bool holds_copies = directory->holds_copies;
    watch->has_seen_change |= (event->mask & NAME_EVENTS) != 0;
    if (count_for_guards(watch, path, event->mask, event->cookie)) {
        return;
    }
    if (holds_copies) {
        follow_draft(watch, path, event);
    }
    if (event->mask & APPEARS) {
        notice_name(watch, path, event->mask);
    } else if ((event->mask & IN_CLOSE_WRITE) && is_secret_by_content(watch, path)) {
        notice_name(watch, path, IN_CREATE | IN_CLOSE_WRITE); /* it was empty until now */
    }
}

/* Bounded, so that a run that floods the queue cannot put off a mount. */
void events_read(GuardWatch *watch)
{
    _Alignas(struct inotify_event) char buffer[BUFFER_SIZE];
    ssize_t length = sizeof buffer;
    for (int reads = 0; reads < MOST_READS && length > BUFFER_SIZE / 2; reads++) {
        length = read(watch->events, buffer, sizeof buffer);
        for (ssize_t at = 0; at < length;) {
            const struct inotify_event *event = (const void *)(buffer + at);
            take_event(watch, event);
            at += (ssize_t)(sizeof *event + event->len);
        }
    }
}
