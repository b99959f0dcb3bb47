#include "engine/sandbox/view/guards.h"

#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/sandbox/outside_secrets.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/view/git_excludes.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const Places *places;
    const CapSet *access;
    Strings writable;
    FsView *view;
} Guards;

/* The file's own mode already keeps it from the command, which saves a mount. */
static bool is_out_of_reach(const Guards *guards, const char *path, Shape shape)
{
    return !path_within_any(&guards->writable, path) && access(path, R_OK) != 0 &&
           (shape != SHAPE_DIRECTORY || access(path, X_OK) != 0);
}

/* Naming a sensitive path opens it, for what it was named for. */
static void add_closed(Guards *guards, const char *path, Shape shape, ViewCause cause)
{
    const bool opens = cause < CAUSE_DENIED;
    if (opens && capset_has(guards->access, CAP_WRITE, path)) {
        return;
    }
    if (opens && (capset_has(guards->access, CAP_READ, path) ||
                  capset_has(guards->access, CAP_SOCKET, path))) {
        view_add_host(guards->arena, guards->view, path, shape, VIEW_READ, CAUSE_PROTECTED);
    } else if (!is_out_of_reach(guards, path, shape)) {
        view_add_host(guards->arena, guards->view, path, shape, VIEW_HIDDEN, cause);
    }
}

static void close_path(Guards *guards, const char *written, ViewCause cause)
{
    if (view_shape(written) == SHAPE_MISSING && errno != EACCES) {
        return;
    }
    /* Behind a directory that cannot be entered, close that: the command might chmod it. */
    const char *path = path_resolve(guards->arena, written);
    Shape shape = view_shape(path);
    while (shape == SHAPE_MISSING && errno == EACCES) {
        path = path_parent(guards->arena, path);
        shape = view_shape(path);
    }
    if (shape != SHAPE_MISSING) {
        add_closed(guards, path, shape, cause);
    }
}

/* Searching the system for a glob such as ** would take seconds, unless the glob starts there. */
static Strings globs_for_entry(Arena *arena, const Strings *globs, const ViewEntry *entry)
{
    Strings searched = {0};
    for (size_t i = 0; entry->origin == ORIGIN_HOST && i < globs->count; i++) {
        if (entry->cause == CAUSE_GRANT ||
            (entry->cause == CAUSE_AMBIENT &&
             path_within(entry->path, path_glob_base(arena, globs->items[i])))) {
            strings_push(arena, &searched, globs->items[i]);
        }
    }
    return searched;
}

static void expand_in_openings(Guards *guards, const Strings *globs, Strings *paths)
{
    Strings granted = {0};
    for (size_t i = 0; i < guards->view->entries.count; i++) {
        const ViewEntry *entry = &guards->view->entries.items[i];
        const Strings searched = globs_for_entry(guards->arena, globs, entry);
        if (searched.count && !path_within_any(&granted, entry->path)) {
            path_globs_expand(guards->arena, &searched, entry->path, paths);
            if (entry->cause == CAUSE_GRANT) {
                strings_push(guards->arena, &granted, entry->path);
            }
        }
    }
}

static void close_globs(Guards *guards, const Strings *globs, ViewCause cause)
{
    Strings paths = {0};
    Strings deep = {0};
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = globs->items[i];
        if (path_within("/proc", glob) ||
            (cause == CAUSE_SENSITIVE && strings_contain(&guards->places->libc_readable, glob))) {
            continue;
        }
        if (strstr(glob, "**")) {
            strings_push(guards->arena, &deep, glob);
        } else {
            path_glob_expand(guards->arena, glob, "/", &paths);
        }
    }
    expand_in_openings(guards, &deep, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        close_path(guards, paths.items[i], cause);
    }
}

static void keep_read_only(Guards *guards, const char *path, ViewCause cause)
{
    const Shape shape = view_shape(path);
    if (shape != SHAPE_MISSING) {
        view_add_host(guards->arena, guards->view, path, shape, VIEW_READ, cause);
    }
}

static void close_secret_file(Guards *guards, const char *path)
{
    if (view_shape(path) != SHAPE_LINK) {
        close_path(guards, path, CAUSE_SECRET_FILE);
        return;
    }
    const char *target = path_resolve(guards->arena, path);
    if (!capset_has(guards->access, CAP_READ, target) &&
        !capset_has(guards->access, CAP_WRITE, target)) {
        add_closed(guards, path, SHAPE_LINK, CAUSE_SECRET_FILE);
    }
}

static bool close_secret_files(Guards *guards, Error *error)
{
    const SecretFiles *secrets = places_secret_files(guards->places, error);
    for (size_t i = 0; secrets && i < secrets->closed.count; i++) {
        close_secret_file(guards, secrets->closed.items[i]);
    }
    for (size_t i = 0; secrets && i < secrets->links.count; i++) {
        if (!capset_has(guards->access, CAP_WRITE, secrets->links.items[i])) {
            keep_read_only(guards, secrets->links.items[i], CAUSE_SPARED);
        }
    }
    return secrets != NULL;
}

static void close_outside_secrets(Guards *guards)
{
    const OutsideSecrets found =
        outside_secrets_find(guards->arena, guards->places, guards->access);
    for (size_t i = 0; i < found.restricted.count; i++) {
        close_path(guards, found.restricted.items[i], CAUSE_SENSITIVE);
    }
    for (size_t i = 0; i < found.secret_files.count; i++) {
        close_path(guards, found.secret_files.items[i], CAUSE_SECRET_FILE);
    }
}

bool view_add_guards(Arena *arena, const RunSpec *spec, FsView *candidates, Error *error)
{
    const Places *places = spec->places;
    const CapSet *access = &spec->capabilities->access;
    Guards guards = {arena, places, access, capset_values(arena, access, CAP_WRITE), candidates};

    for (size_t i = 0; i < places->own.count; i++) {
        close_path(&guards, places->own.items[i], CAUSE_OWN);
    }
    close_globs(&guards, &places->denied, CAUSE_DENIED);
    close_globs(&guards, &places->sensitive, CAUSE_SENSITIVE);
    if (spec->may_read_unnamed) {
        close_outside_secrets(&guards);
    }

    candidates->guarded = protect_find(arena, spec);
    const bool is_swept = candidates->guarded.count && git_sweeps_untracked(arena, &spec->argv);
    const ViewCause cause = is_swept ? CAUSE_SPARED : CAUSE_PROTECTED;
    for (size_t i = 0; i < candidates->guarded.count; i++) {
        keep_read_only(&guards, candidates->guarded.items[i], cause);
    }
    return close_secret_files(&guards, error);
}
