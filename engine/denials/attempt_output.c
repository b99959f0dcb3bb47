/* Holding what a command's errors claim against what the sandbox showed it. */
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/denials/attempt.h"
#include "engine/denials/error_paths.h"
#include "engine/sandbox/view/plan.h"

#include <string.h>
#include <sys/stat.h>

enum { STATUS_NOT_EXECUTABLE = 126 };

typedef struct {
    Arena *arena;
    const Confines *confines;
    int exit_code;
    Attempt attempt; /* the last that was tried */
} Inquiry;

static bool was_refused(Inquiry *inquiry, const char *path, TouchKind kind)
{
    const Touch touch = {.path = path, .kind = kind};
    return attempt_judge(inquiry->arena, inquiry->confines, &touch, &inquiry->attempt) &&
           inquiry->attempt.refused;
}

/* Few messages say what was tried, so the kind of error has to. */
static bool may_be_write(const Inquiry *inquiry, const ErrorPath *error_path)
{
    const bool has_mounts = inquiry->confines->guards & GUARD_PRIVATE_TMP;
    return error_path->kind == ERROR_PATH_FORBIDDEN && !has_mounts &&
           inquiry->exit_code != STATUS_NOT_EXECUTABLE;
}

/* A write that found nothing was refused only if the directory was hidden. */
static bool was_refused_writing(Inquiry *inquiry, const ErrorPath *error_path, const char *path)
{
    if (error_path->kind == ERROR_PATH_MISSING &&
        !was_refused(inquiry, path_parent(inquiry->arena, path_normalise(inquiry->arena, path)),
                     TOUCH_READ)) {
        return false;
    }
    return was_refused(inquiry, path, error_path->temporary ? TOUCH_DRAFT : TOUCH_CREATE);
}

/* Any word could name a file to be made, so only the last reading may. */
static bool bears_out(Inquiry *inquiry, const ErrorPath *error_path, const char *path, bool last)
{
    if (was_refused(inquiry, path, TOUCH_CONNECT) && !inquiry->attempt.closed) {
        return true;
    }
    if (error_path->kind == ERROR_PATH_NO_SERVER) {
        return false;
    }
    const bool writes = error_path->writing || error_path->kind == ERROR_PATH_READ_ONLY;
    if (!writes && was_refused(inquiry, path, TOUCH_READ)) {
        return true;
    }
    return (writes || may_be_write(inquiry, error_path)) &&
           (last ? was_refused_writing(inquiry, error_path, path)
                 : was_refused(inquiry, path, TOUCH_CHANGE));
}

/* The project's folder whose guards a path is in: for vendor/lib/.git/config, vendor/lib. */
static const char *folder_in_place(const Inquiry *inquiry, const char *path)
{
    const FsView *view = &inquiry->confines->view;
    const ViewEntry *entry = view_at(view, path);
    if (entry && entry->cause >= CAUSE_PROTECTED) {
        entry = view_at(view, path_parent(inquiry->arena, entry->path));
    } else if (entry && !str_equal(entry->path, path)) {
        return NULL;
    }
    if (entry && str_equal(path_name(entry->path), ".git")) {
        entry = view_at(view, path_parent(inquiry->arena, entry->path));
    }
    return entry && entry->cause == CAUSE_PIN ? entry->path : NULL;
}

static int64_t changed_at_ms(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0
               ? (int64_t)status.st_ctim.tv_sec * MS_PER_SECOND + status.st_ctim.tv_nsec / NS_PER_MS
               : 0;
}

/* A program that removes a tree by descriptors, as Python does, reports only the last name. Of
 * several such guards, the newest is the likeliest to be a test's own. */
static const char *folder_by_name(const Inquiry *inquiry, const char *name)
{
    const FsView *view = &inquiry->confines->view;
    const char *likeliest = NULL;
    int64_t newest_ms = INT64_MIN;
    for (size_t i = 0; *name && !strchr(name, '/') && i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        const char *folder = entry->cause >= CAUSE_PROTECTED &&
                                     (str_equal(path_name(entry->path), name) ||
                                      (entry->access == VIEW_READ &&
                                       file_exists(path_join(inquiry->arena, entry->path, name))))
                                 ? folder_in_place(inquiry, entry->path)
                                 : NULL;
        if (folder && changed_at_ms(entry->path) > newest_ms) {
            newest_ms = changed_at_ms(entry->path);
            likeliest = folder;
        }
    }
    return likeliest;
}

static bool blame_folder(Inquiry *inquiry, const char *folder)
{
    if (!folder) {
        return false;
    }
    const FsView *view = &inquiry->confines->view;
    Attempt attempt = {.need = {CAP_WRITE, folder}, .shape = SHAPE_DIRECTORY, .refused = true};
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (entry->cause >= CAUSE_PROTECTED && path_within(folder, entry->path)) {
            const Place place = places_classify(inquiry->confines->spec->places, entry->path, true);
            attempt.place = place > attempt.place ? place : attempt.place;
            strings_push(inquiry->arena, &attempt.holds, entry->path);
        }
    }
    inquiry->attempt = attempt;
    return true;
}

static bool check_error_path(Inquiry *inquiry, const ErrorPath *error_path)
{
    const Host *host = inquiry->confines->spec->places->host;
    for (size_t i = 0; i < error_path->paths.count; i++) {
        const char *written = error_path->paths.items[i];
        const char *path = path_join(inquiry->arena, host->cwd, written);
        const bool is_kept = error_path->kind == ERROR_PATH_READ_ONLY;
        if (is_kept && error_path->removing &&
            blame_folder(inquiry, folder_in_place(inquiry, path_normalise(inquiry->arena, path)))) {
            return true;
        }
        if (*written && bears_out(inquiry, error_path, path, i + 1 == error_path->paths.count)) {
            return true;
        }
        if (is_kept && blame_folder(inquiry, folder_by_name(inquiry, written))) {
            return true;
        }
    }
    return false;
}

Attempts attempts_from_output(Arena *arena, Confines *confines, const Text *output, int exit_code)
{
    const ErrorPaths error_paths = error_paths_find(arena, output);
    Inquiry inquiry = {.arena = arena, .confines = confines, .exit_code = exit_code};
    Attempts attempts = {0};
    Error unexplained; /* the command's own message stands */
    if (!error_paths.count || !view_plan(arena, confines->spec, &confines->view, &unexplained)) {
        return attempts;
    }
    for (size_t i = 0; i < error_paths.count; i++) {
        if (check_error_path(&inquiry, &error_paths.items[i])) {
            VECTOR_PUSH(arena, &attempts, inquiry.attempt);
        }
    }
    return attempts;
}
