#include "engine/sandbox/view/openings.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/foreign/packages.h"
#include "engine/sandbox/scratch.h"
#include "engine/workspace/git_config.h"

#include <errno.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const Places *places;
    FsView *view;
    Error *error;
} Openings;

/* Each backend has its own idea of these. */
static bool left_to_backend(const Places *places, const char *path)
{
    return path_within("/proc", path) || str_equal(path, "/dev") || path_within("/dev/pts", path) ||
           path_within_any(&places->devices, path);
}

static void add_made(Openings *openings, const char *path, ViewOrigin origin, const char *source)
{
    if (str_equal(path, "/")) {
        return;
    }
    const ViewAccess access = origin == ORIGIN_PRIVATE ? VIEW_WRITE : VIEW_READ;
    const Shape shape = origin == ORIGIN_LINK ? SHAPE_LINK : SHAPE_DIRECTORY;
    VECTOR_PUSH(openings->arena, &openings->view->entries,
                (ViewEntry){path, source, access, origin, CAUSE_AMBIENT, shape, NULL});
}

/* Resolves a path, and keeps it reachable under the name that it was given. */
static const char *add_alias(Openings *openings, const char *written)
{
    const char *resolved = path_resolve(openings->arena, written);
    if (!str_equal(resolved, written)) {
        add_made(openings, written, ORIGIN_LINK, resolved);
    }
    return resolved;
}

static void add_ambient(Openings *openings, const Strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        Shape shape = left_to_backend(openings->places, path) ? SHAPE_MISSING : view_shape(path);
        /* What is in `readable` has been resolved already. */
        if (shape != SHAPE_MISSING && !strings_contain(&openings->places->readable, path)) {
            path = add_alias(openings, path);
            shape = view_shape(path);
        }
        if (shape == SHAPE_DIRECTORY || shape == SHAPE_FILE) {
            view_add_host(openings->arena, openings->view, path, shape, VIEW_READ, CAUSE_AMBIENT);
        }
    }
}

/* Without these git would silently ignore less, and skip the owner's hooks. A repository's own
 * settings open nothing. */
static void add_git_files(Openings *openings)
{
    static const char *const KEYS[] = {"core.excludesfile", "core.attributesfile",
                                       "core.hookspath"};
    Arena *arena = openings->arena;
    const Host *host = openings->places->host;
    const Workspace no_repository = {.root = "/"};
    const GitSettings settings = git_config_read(arena, host, &no_repository);
    Strings paths = {0};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *setting = git_settings_get(&settings, KEYS[i]);
        const char *path = setting ? path_expand_home(arena, host->home, setting) : "";
        if (path[0] == '/' && !path_within(path_resolve(arena, path), host->home)) {
            strings_push(arena, &paths, path_normalise(arena, path));
        }
    }
    add_ambient(openings, &paths);
}

/* Whether the home directory holds the path's first component, such as ~/.cargo. */
static bool starts_in_home(Arena *arena, const char *home, const char *path)
{
    const char *below = path_below(home, path);
    return file_exists(path_join(arena, home, str_copy_n(arena, below, strcspn(below, "/"))));
}

static void add_private(Openings *openings)
{
    const RunSpec *spec = openings->spec;
    const Places *places = openings->places;
    const bool only_reads = !capset_has_kind(&spec->capabilities->access, CAP_WRITE) &&
                            !capset_has_kind(&spec->capabilities->access, CAP_NET);
    if (spec->session_tmp && places->private_tmp) {
        add_made(openings, "/tmp", ORIGIN_PRIVATE, spec->session_tmp);
    }
    for (size_t i = 0; spec->workspace_cache && i < places->caches.count; i++) {
        /* Each costs a mount. A run that only reads starts no tool's first download. */
        const char *path = places->caches.items[i];
        if (only_reads && !str_equal(path_name(path), ".cache") &&
            !starts_in_home(openings->arena, places->host->home, path)) {
            continue;
        }
        add_made(
            openings, path, ORIGIN_PRIVATE,
            cache_layer_directory(openings->arena, places->host, spec->workspace_cache, path, 0));
    }
}

/* The root is always the sandbox's own, so a grant of / is one of each entry in it. */
static bool add_everything(Openings *openings, ViewAccess access)
{
    Strings names = {0};
    if (!directory_list(openings->arena, "/", &names, openings->error)) {
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(openings->arena, "/", names.items[i]);
        const Shape shape = view_shape(path);
        const bool stays_private = str_equal(path, "/tmp") && openings->places->private_tmp;
        if (shape == SHAPE_LINK) {
            add_alias(openings, path);
        } else if (!left_to_backend(openings->places, path) && !stays_private) {
            view_add_host(openings->arena, openings->view, path, shape, access, CAUSE_GRANT);
        }
    }
    return true;
}

static bool never_opens(const Places *places, const char *path)
{
    return path_within_any(&places->own, path) || path_within_any_glob(&places->denied, path);
}

static bool add_grant(Openings *openings, const char *path, ViewAccess access)
{
    if (str_equal(path, "/")) {
        return add_everything(openings, access);
    }
    if (left_to_backend(openings->places, path)) {
        return true;
    }
    if (never_opens(openings->places, path)) {
        return error_set(openings->error,
                         "cannot grant %s: Bailiff's own files and paths.deny never open", path);
    }
    const char *resolved = path_resolve(openings->arena, path);
    if (!str_equal(resolved, path)) {
        return error_set(openings->error, "the granted path %s now resolves to %s; ask again", path,
                         resolved);
    }
    const Shape shape = view_shape(path);
    if (shape != SHAPE_MISSING || (access == VIEW_WRITE && errno == ENOENT)) {
        view_add_host(openings->arena, openings->view, path, shape, access, CAUSE_GRANT);
    }
    return true;
}

/* `rm link` names the link itself. Inside a tree granted for writing, that needs no entry. */
static bool is_link_in_granted_tree(const CapSet *access, const char *path)
{
    for (size_t i = 0; i < access->count; i++) {
        const Capability *held = &access->items[i];
        if (held->kind == CAP_WRITE && !str_equal(held->value, path) &&
            path_within(held->value, path)) {
            return view_shape(path) == SHAPE_LINK;
        }
    }
    return false;
}

/* Grants are resolved, but the command's words may still go through a link such as /var/run. */
static void add_aliases_in(Openings *openings, const char *directory, const Strings *granted)
{
    Strings names = {0};
    Error ignored;
    if (!directory_list(openings->arena, directory, &names, &ignored)) {
        return; /* the granted paths still work under their real names */
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(openings->arena, directory, names.items[i]);
        if (view_shape(path) != SHAPE_LINK) {
            continue;
        }
        const char *target = path_resolve(openings->arena, path);
        for (size_t j = 0; j < granted->count; j++) {
            if (path_within(target, granted->items[j]) || path_within(granted->items[j], target)) {
                add_made(openings, path, ORIGIN_LINK, target);
            }
        }
    }
}

static void add_aliases(Openings *openings, const Strings *outside)
{
    Arena *arena = openings->arena;
    Strings directories = STRINGS(arena, "/", "/var");
    strings_push_unique(arena, &directories, openings->places->host->home);
    strings_push(arena, &directories, path_join(arena, openings->places->host->home, ".ssh"));
    strings_push_unique(arena, &directories, path_parent(arena, openings->places->workspace.root));
    for (size_t i = 0; i < directories.count; i++) {
        if (!str_equal(directories.items[i], "/tmp")) {
            add_aliases_in(openings, directories.items[i], outside);
        }
    }
}

static bool add_grants(Openings *openings)
{
    const CapSet *access = &openings->spec->capabilities->access;
    const Workspace *workspace = &openings->places->workspace;
    Strings outside = {0};
    bool has_workspace = false;
    for (size_t i = 0; i < access->count; i++) {
        const CapKind kind = access->items[i].kind;
        const char *path = access->items[i].value;
        if ((kind != CAP_READ && kind != CAP_WRITE && kind != CAP_SOCKET) ||
            is_link_in_granted_tree(access, path)) {
            continue;
        }
        if (kind == CAP_SOCKET && file_is_directory(path)) {
            return error_set(openings->error,
                             "cannot grant the socket %s: it is a directory; name the socket in it",
                             path);
        }
        if (!add_grant(openings, path, kind == CAP_WRITE ? VIEW_WRITE : VIEW_READ)) {
            return false;
        }
        has_workspace = has_workspace || path_within(path, workspace->root);
        if (!path_within(workspace->root, path)) {
            strings_push(openings->arena, &outside, path);
        }
    }
    if (outside.count) {
        add_aliases(openings, &outside);
    }
    return !has_workspace || !workspace->git_common ||
           (add_grant(openings, workspace->git_common, VIEW_READ) &&
            (path_within(workspace->git_common, workspace->git_directory) ||
             add_grant(openings, workspace->git_directory, VIEW_READ)));
}

/* paths.allow adds ordinary trees: it opens nothing that is guarded. */
static bool add_allowed(Openings *openings)
{
    const Places *places = openings->places;
    Strings paths = {0};
    for (size_t i = 0; i < places->allowed.count; i++) {
        path_glob_expand(openings->arena, places->allowed.items[i], "/", &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        /* A wildcard that matches a link does not allow wherever that leads. */
        const char *path = path_resolve(openings->arena, paths.items[i]);
        if (path_within_any_glob(&places->allowed, path) &&
            places_classify(places, path, false) < PLACE_SENSITIVE &&
            !add_grant(openings, path, VIEW_READ)) {
            return false;
        }
    }
    return true;
}

static bool shows_directory(const Openings *openings, const char *path)
{
    const ViewEntry *around = view_at(openings->view, path);
    if (!around || around->origin == ORIGIN_HOST || str_equal(around->path, path)) {
        return around != NULL;
    }
    if (around->origin != ORIGIN_PRIVATE) {
        return false;
    }
    AUTO_CLOSE int directory = scratch_open_directory(
        path_join(openings->arena, around->source, path_below(around->path, path)));
    return directory >= 0;
}

bool view_add_openings(Arena *arena, const RunSpec *spec, FsView *candidates, Error *error)
{
    Openings openings = {arena, spec, spec->places, candidates, error};
    const Host *host = spec->places->host;
    add_ambient(&openings, &spec->places->system);
    add_ambient(&openings, &spec->places->toolchains);
    const Strings resolver = STRINGS(arena, "/etc/resolv.conf"); /* often a link into /run */
    add_ambient(&openings, &resolver);
    add_git_files(&openings);
    add_private(&openings);

    add_made(&openings, host->home, ORIGIN_EMPTY, NULL);
    const char *home = environment_get(&host->environment, "HOME");
    if (home && home[0] == '/' && !str_equal(home, host->home)) {
        add_alias(&openings, path_normalise(arena, home));
    }
    if (!add_grants(&openings) || !add_allowed(&openings)) {
        return false;
    }
    if (!shows_directory(&openings, host->cwd) && !left_to_backend(spec->places, host->cwd)) {
        add_made(&openings, host->cwd, ORIGIN_EMPTY, NULL);
    }
    return true;
}
