#include "engine/denials/attempt.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 16, MOST_STEPS = 256 };

typedef struct {
    const char *path;
    const char *closed; /* the closed place where the walk stopped, or NULL */
} Destination;

static bool has_mounts(const Confines *confines)
{
    return confines->guards & GUARD_PRIVATE_TMP;
}

static bool is_in_written_tree(const Confines *confines, const char *path)
{
    const CapSet *access = &confines->spec->capabilities->access;
    for (size_t i = 0; i < access->count; i++) {
        if (access->items[i].kind == CAP_WRITE && path_within(access->items[i].value, path)) {
            return true;
        }
    }
    return false;
}

/* What the command could do with the host's file. Without mounts, nothing narrows a written tree.
 */
static ViewAccess access_to(const Confines *confines, const char *path)
{
    if (!has_mounts(confines) && is_in_written_tree(confines, path)) {
        return VIEW_WRITE;
    }
    const ViewEntry *entry = view_at(&confines->view, path);
    return entry && entry->origin == ORIGIN_HOST ? entry->access : VIEW_HIDDEN;
}

static bool is_closed(const Confines *confines, const char *path)
{
    return access_to(confines, path) == VIEW_HIDDEN &&
           places_classify(confines->spec->places, path, false) >= PLACE_SENSITIVE;
}

static Destination stop_at(Arena *arena, const char *closed, const char *rest)
{
    const char *path = path_normalise(arena, str_format(arena, "%s/%s", closed, rest));
    return (Destination){path_within(closed, path) ? path : closed, closed};
}

/* Resolves a name at a time, so that no link inside a closed place is read. The kernel's own trees
 * differ inside the sandbox, and lead nowhere. */
static Destination walk(Arena *arena, const Confines *confines, const Touch *touch)
{
    const char *path = "/";
    const char *rest = touch->path;
    /* Most paths are in the workspace, and nothing on the way to an open one is closed or a link.
     */
    const Places *places = confines->spec->places;
    if (path_within(places->workspace.root, rest) &&
        places_classify(places, places->workspace.root, false) < PLACE_SENSITIVE) {
        path = places->workspace.root;
        rest = path_below(path, rest);
    }
    for (int steps = 0, links = 0; steps < MOST_STEPS && links < MOST_LINKS; steps++) {
        rest += strspn(rest, "/");
        if (!*rest) {
            return (Destination){path, NULL};
        }
        const size_t length = strcspn(rest, "/");
        const char *next =
            path_normalise(arena, path_join(arena, path, str_copy_n(arena, rest, length)));
        rest += length;
        if (path_within("/proc", next) || path_within("/dev/pts", next) ||
            path_within("/dev/shm", next) || path_within_any(&places->devices, next)) {
            break;
        }
        if (is_closed(confines, next)) {
            return stop_at(arena, next, rest);
        }
        char target[PATH_MAX];
        const ssize_t size = touch->of_entry && !*rest ? -1 : readlink(next, target, sizeof target);
        if (size > 0) {
            rest = str_format(arena, "%.*s/%s", (int)size, target, rest);
            next = *target == '/' ? "/" : path;
            links++;
        }
        path = next;
    }
    return (Destination){0};
}

/* The directories that lead to what is shown are there too, with nothing else in them. */
static bool is_scaffolding(const Confines *confines, const char *path)
{
    for (size_t i = 0; i < confines->view.entries.count; i++) {
        const ViewEntry *entry = &confines->view.entries.items[i];
        if (entry->access != VIEW_HIDDEN && path_within(path, entry->path)) {
            return true;
        }
    }
    return str_equal(path, "/dev");
}

/* True when the sandbox had a path of its own for it. */
static bool is_served_privately(Arena *arena, const Confines *confines, const char *path,
                                const Touch *touch)
{
    const RunSpec *spec = confines->spec;
    if (!has_mounts(confines)) {
        /* Such a backend lets it look at anything. */
        return (touch->kind == TOUCH_LOOK && access_to(confines, path) == VIEW_HIDDEN) ||
               path_within(spec->session_tmp, path) ||
               (spec->workspace_cache && path_within(spec->workspace_cache, path));
    }
    const ViewEntry *entry = view_at(&confines->view, path);
    if (entry && touch->kind == TOUCH_LOOK && entry->access == VIEW_HIDDEN &&
        str_equal(entry->path, path)) {
        return true; /* its mask can be looked at */
    }
    if (!entry || entry->origin != ORIGIN_PRIVATE) {
        return touch->kind < TOUCH_CHANGE && access_to(confines, path) == VIEW_HIDDEN &&
               is_scaffolding(confines, path);
    }
    const char *inside = path_join(arena, entry->source, path_below(entry->path, path));
    return file_exists(touch->kind >= TOUCH_CREATE ? path_parent(arena, inside) : inside);
}

static bool is_socket(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISSOCK(status.st_mode);
}

static bool works_outside(Arena *arena, const Attempt *attempt)
{
    const char *path = attempt->need.value;
    const TouchKind kind = attempt->touch.kind;
    const bool exists = attempt->shape != SHAPE_MISSING;
    if (kind == TOUCH_CONNECT) {
        return is_socket(path) && access(path, W_OK) == 0;
    }
    if (kind < TOUCH_CHANGE) {
        return exists && (kind == TOUCH_LOOK || access(path, kind == TOUCH_RUN ? X_OK : R_OK) == 0);
    }
    if (!attempt->refused) {
        return kind != TOUCH_CHANGE || attempt->touch.existed; /* it may have been removed since */
    }
    if (exists && !attempt->touch.of_entry) {
        return access(path, W_OK) == 0;
    }
    return (exists || kind != TOUCH_CHANGE) && access(path_parent(arena, path), W_OK | X_OK) == 0;
}

static bool is_refused(const Confines *confines, const Capability *need)
{
    const ViewAccess access = access_to(confines, need->value);
    if (need->kind == CAP_SOCKET) {
        return !capset_has(&confines->spec->capabilities->access, CAP_SOCKET, need->value) &&
               (access == VIEW_HIDDEN || !has_mounts(confines));
    }
    return access < (need->kind == CAP_WRITE ? VIEW_WRITE : VIEW_READ);
}

static CapKind kind_needed(TouchKind kind)
{
    if (kind == TOUCH_CONNECT) {
        return CAP_SOCKET;
    }
    return kind >= TOUCH_CHANGE ? CAP_WRITE : CAP_READ;
}

static bool is_ambient(const Confines *confines, const Attempt *attempt)
{
    const ViewEntry *entry = view_at(&confines->view, attempt->need.value);
    return !attempt->refused && attempt->need.kind == CAP_READ && entry &&
           entry->cause == CAUSE_AMBIENT;
}

bool attempt_judge(Arena *arena, const Confines *confines, const Touch *touch, Attempt *attempt)
{
    *attempt = (Attempt){.touch = *touch};
    if (touch->kind >= TOUCH_MAKE && touch->existed) {
        attempt->touch.kind = TOUCH_LOOK; /* as mkdir -p does */
    }
    const Destination to = walk(arena, confines, touch);
    if (!to.path || is_served_privately(arena, confines, to.path, &attempt->touch)) {
        return false;
    }
    attempt->need = (Capability){kind_needed(attempt->touch.kind), to.path};
    attempt->refused = is_refused(confines, &attempt->need);
    if (is_ambient(confines, attempt)) {
        return false;
    }
    attempt->closed = to.closed && attempt->refused;
    if (attempt->closed) {
        attempt->touch.kind = touch->kind;
        attempt->need.kind = kind_needed(touch->kind);
        attempt->place = places_classify(confines->spec->places, to.closed, false);
        attempt->shape = SHAPE_FILE;
        return access(to.closed, R_OK) == 0 ||
               (touch->kind >= TOUCH_CREATE && str_equal(to.closed, to.path) &&
                !file_exists(to.path) && access(path_parent(arena, to.path), W_OK) == 0);
    }
    attempt->place =
        places_classify(confines->spec->places, to.path, attempt->need.kind == CAP_WRITE);
    attempt->shape = view_shape(to.path);
    return works_outside(arena, attempt);
}

Attempts attempts_from_trace(Arena *arena, const Confines *confines, const Trace *trace)
{
    Attempts attempts = {0};
    for (size_t i = 0; i < trace->touches.count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        Attempt attempt;
        if (attempt_judge(scratch, confines, &trace->touches.items[i], &attempt)) {
            attempt.need.value = str_copy(arena, attempt.need.value);
            VECTOR_PUSH(arena, &attempts, attempt);
        }
    }
    return attempts;
}

const char *attempt_grant_path(Arena *arena, const Places *places, const Attempt *attempt)
{
    const Workspace *workspace = &places->workspace;
    const char *path = attempt->need.value;
    if (attempt->place == PLACE_GIT && workspace->git_common) {
        return path_within(workspace->git_common, path) ? workspace->git_common
                                                        : workspace->git_directory;
    }
    const bool is_passing = attempt->touch.kind == TOUCH_DRAFT && attempt->shape == SHAPE_MISSING;
    return is_passing && attempt->place < PLACE_PROTECTED ? path_parent(arena, path) : path;
}
