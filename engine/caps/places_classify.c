#include "engine/caps/places.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/protected.h"
#include "engine/caps/system_modes.h"

#include <limits.h>
#include <string.h>

static bool first_is(const char *relative, const char *name)
{
    return path_within(name, relative);
}

static const char *after_first(const char *relative)
{
    relative += strcspn(relative, "/");
    return relative + strspn(relative, "/");
}

/* What follows the first component called `name`, or NULL when there is none. */
static const char *after_component(const char *relative, const char *name)
{
    for (; *relative; relative = after_first(relative)) {
        if (first_is(relative, name)) {
            return after_first(relative);
        }
    }
    return NULL;
}

/* `relative` is below a git directory. */
static bool is_protected_in_git(const Places *places, const char *relative)
{
    if (!first_is(relative, "modules") && !first_is(relative, "worktrees")) {
        return path_within_any(&places->protected_git, relative);
    }
    if (!*after_first(relative)) {
        return true;
    }
    /* A submodule's name may have slashes, so its git directory can start at any depth. A branch
     * called "config" is only a branch. */
    for (relative = after_first(after_first(relative)); *relative;
         relative = after_first(relative)) {
        if (first_is(relative, "refs") || first_is(relative, "logs")) {
            return false;
        }
        if (path_within_any(&places->protected_git, relative)) {
            return true;
        }
    }
    return false;
}

/* What follows the workspace's git directory that holds the path, or NULL. */
static const char *below_git_directory(const Workspace *workspace, const char *path)
{
    if (workspace->git_directory && path_within(workspace->git_directory, path)) {
        return path_below(workspace->git_directory, path);
    }
    if (workspace->git_common && path_within(workspace->git_common, path)) {
        return path_below(workspace->git_common, path);
    }
    return NULL;
}

static bool is_protected_by_name(const Places *places, const char *path)
{
    const char *in_git = below_git_directory(&places->workspace, path);
    if (in_git) {
        return is_protected_in_git(places, in_git);
    }
    /* Names above the workspace do not count: agents keep worktrees under .claude. */
    const char *root = places->workspace.root;
    const char *relative = path_below(path_within(root, path) ? root : "/", path);
    if (places_has_protected_name(places, relative)) {
        return true;
    }
    in_git = after_component(relative, ".git");
    if (!in_git) {
        return false;
    }
    const bool is_pointer_file = !*in_git && file_exists(path) && !file_is_directory(path);
    return is_pointer_file || is_protected_in_git(places, in_git);
}

static bool is_protected(const Places *places, const char *path)
{
    if (is_protected_by_name(places, path)) {
        return true;
    }
    if (str_equal(path, places->workspace.root)) {
        return false; /* which spares most requests the search */
    }
    const ProtectedPaths *found = places_protected(places);
    for (size_t i = 0; i < found->git_directories.count; i++) {
        const char *directory = found->git_directories.items[i];
        if (path_within(directory, path) &&
            is_protected_in_git(places, path_below(directory, path))) {
            return true;
        }
    }
    return path_within_any(&found->resolved, path);
}

static bool is_private(const Places *places, const char *path);

static bool is_sensitive(const Places *places, const char *path, bool writing)
{
    /* The sandbox's own /tmp and caches hold only what commands put there. */
    if (places_is_secret_file(places, path) &&
        (path_within(places->workspace.root, path) || !is_private(places, path))) {
        return true;
    }
    if (places->plain_workspace && path_within(places->workspace.root, path)) {
        return false;
    }
    return path_within_any_glob(&places->sensitive, path) || system_is_restricted(places, path) ||
           (writing && path_within_any_glob(&places->startup, path));
}

/* A shared file means its copy. So do the directories above it, and new names in those. */
static bool is_with_shared_file(const Places *places, const char *top, const char *path)
{
    const bool holds_more =
        path_within(path, places->workspace.root) || path_within(path, places->host->home);
    for (size_t i = 0; i < places->shared_tmp.count && !holds_more; i++) {
        const char *shared = places->shared_tmp.items[i];
        if (path_within(path, shared) || (path_within(top, shared) && !file_exists(path))) {
            return true;
        }
    }
    return false;
}

/* Under /tmp, a name that the host has too is taken to mean the host's. */
static bool is_in_private_tmp(const Places *places, const char *path)
{
    if (!str_starts_with(path, "/tmp/")) {
        return str_equal(path, "/tmp");
    }
    const size_t length = strlen("/tmp/") + strcspn(path + strlen("/tmp/"), "/");
    char top[sizeof "/tmp/" + NAME_MAX];
    if (length >= sizeof top) {
        return true;
    }
    memcpy(top, path, length);
    top[length] = '\0';
    return !file_exists(top) || is_with_shared_file(places, top, path);
}

static bool is_private(const Places *places, const char *path)
{
    return path_within_any(&places->caches, path) ||
           (places->private_tmp &&
            (path_within("/dev/shm", path) || is_in_private_tmp(places, path)));
}

static bool is_readable(const Places *places, const char *path)
{
    const char *home = places->host->home;
    for (size_t i = 0; i < places->readable.count; i++) {
        const char *tree = places->readable.items[i];
        /* A home directory under /opt is not part of the system. */
        if (path_within(tree, path) && !(path_within(tree, home) && path_within(home, path))) {
            return true;
        }
    }
    return str_equal(path, "/dev") || path_within_any_glob(&places->allowed, path);
}

static Place classify_in_workspace(const Workspace *workspace, const char *path, bool writing)
{
    const bool in_root = path_within(workspace->root, path);
    const bool in_git = below_git_directory(workspace, path) ||
                        (in_root && first_is(path_below(workspace->root, path), ".git"));
    if (in_git && writing) {
        return PLACE_GIT;
    }
    return in_git || in_root ? PLACE_WORKSPACE : PLACE_OUTSIDE;
}

const Rule *places_find_rule(const Places *places, const char *path, bool writing,
                             RuleAction action)
{
    for (size_t i = 0; i < places->path_rules.count; i++) {
        const Rule *rule = &places->path_rules.items[i];
        if (rule->action == action && (writing || !rule->only_writes) &&
            path_within_glob(rule->path, path)) {
            return rule;
        }
    }
    return NULL;
}

static Place classify(const Places *places, const char *path, bool writing)
{
    if (path_within_any(&places->own, path)) {
        return PLACE_OWN;
    }
    if (path_within_any_glob(&places->denied, path) ||
        (writing && path_within_any_glob(&places->unwritable, path))) {
        return PLACE_DENIED;
    }
    if (is_sensitive(places, path, writing)) {
        return PLACE_SENSITIVE;
    }
    if (path_within_any(&places->devices, path) || path_within("/proc/self/fd", path)) {
        return PLACE_AMBIENT;
    }
    const Place place = classify_in_workspace(&places->workspace, path, writing);
    if (place == PLACE_OUTSIDE && is_private(places, path)) {
        return PLACE_PRIVATE;
    }
    if (writing && is_protected(places, path)) {
        return PLACE_PROTECTED;
    }
    return place == PLACE_OUTSIDE && !writing && is_readable(places, path) ? PLACE_AMBIENT : place;
}

static bool holds_git_tokens(const Places *places, const char *path)
{
    const char *name = path_name(path);
    const bool is_repository_config =
        (str_equal(name, "config") || str_equal(name, "config.worktree")) && strstr(path, ".git/");
    return git_tokens_find(&places->git_tokens, path) ||
           (is_repository_config && git_file_holds_tokens(path));
}

bool places_is_git_token_file(const Places *places, const char *path)
{
    return holds_git_tokens(places, path) && classify(places, path, false) < PLACE_SENSITIVE;
}

Place places_classify(const Places *places, const char *path, bool writing)
{
    const Place place = classify(places, path, writing);
    /* Writing includes reading, so it takes a grant by name too. */
    const Place least = writing ? PLACE_PROTECTED : PLACE_SENSITIVE;
    return place < least && holds_git_tokens(places, path) ? least : place;
}

static bool is_path(const Capability *capability)
{
    return capability->kind == CAP_READ || capability->kind == CAP_WRITE;
}

bool places_cover(const Places *places, const CapSet *held, const Capability *need)
{
    const bool writing = need->kind == CAP_WRITE;
    for (size_t i = 0; i < held->count; i++) {
        if (!capability_includes(&held->items[i], need)) {
            continue;
        }
        const Place place =
            is_path(need) ? places_classify(places, need->value, writing) : PLACE_OUTSIDE;
        if (place >= PLACE_DENIED) {
            return false;
        }
        if (place < PLACE_PROTECTED ||
            places_classify(places, held->items[i].value, writing) == place) {
            return true;
        }
    }
    return false;
}
