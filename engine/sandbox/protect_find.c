#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/caps/protected.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/view/view.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GITMODULES_LIMIT = 1024 * 1024, POINTER_LIMIT = 8192 };

typedef struct {
    Arena *arena;
    const Places *places;
    const CapSet *access;
    Strings writable;
    bool unlocking;
    Strings found;
} Search;

bool protect_unlock(const char *directory)
{
    struct stat status;
    return lstat(directory, &status) == 0 && S_ISDIR(status.st_mode) &&
           (status.st_mode & S_IRWXU) != S_IRWXU &&
           chmod(directory, (status.st_mode & ALLPERMS) | S_IRWXU) == 0;
}

static bool is_named(const Search *search, const char *path)
{
    return capset_has(search->access, CAP_WRITE, path);
}

bool protect_holds_any(const char *directory, const Strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (path_within(directory, paths->items[i])) {
            return true;
        }
    }
    return false;
}

static void take(Search *search, const char *path)
{
    if (path_within_any(&search->writable, path) && !is_named(search, path)) {
        strings_push_unique(search->arena, &search->found, path);
    }
}

/* A directory that cannot be searched may hold anything. True when it is worth looking again. */
static bool handle_locked(Search *search, const char *directory)
{
    if (search->unlocking) {
        const char *resolved = path_resolve(search->arena, directory);
        return path_within_any(&search->writable, resolved) && protect_unlock(resolved);
    }
    take(search, directory);
    return false;
}

static Shape look(Search *search, const char *path)
{
    const Shape shape = view_shape(path);
    if (shape != SHAPE_MISSING || errno != EACCES) {
        return shape;
    }
    const char *parent = path_parent(search->arena, path);
    if (look(search, parent) != SHAPE_MISSING) {
        handle_locked(search, parent);
    }
    return view_shape(path);
}

static Strings list(Search *search, const char *directory)
{
    Strings names = {0};
    Error ignored;
    while (!directory_list(search->arena, directory, &names, &ignored) &&
           handle_locked(search, directory)) {
        names.count = 0;
    }
    return names;
}

/* Replacing a link on the way would change what the path means. */
static void take_links(Search *search, const char *path)
{
    if (str_equal(path, "/")) {
        return;
    }
    take_links(search, path_parent(search->arena, path));
    if (view_shape(path) == SHAPE_LINK) {
        take(search, path_resolve_entry(search->arena, path));
    }
}

static void guard(Search *search, const char *path)
{
    if (look(search, path) == SHAPE_MISSING) {
        return;
    }
    const char *resolved = path_resolve(search->arena, path);
    /* A grant names where a link leads, and includes the link. */
    if (!str_equal(resolved, path) && !is_named(search, resolved)) {
        take_links(search, path);
    }
    if (look(search, resolved) != SHAPE_MISSING) {
        take(search, resolved);
    }
}

static void guard_names(Search *search, const char *directory, const Strings *names)
{
    for (size_t i = 0; i < names->count; i++) {
        guard(search, path_join(search->arena, directory, names->items[i]));
    }
}

static void search_git_directory(Search *search, const char *directory);

/* modules/ or worktrees/. Naming one grants the git directories in it, which git makes whole. A
 * submodule's name may have slashes, so a directory without HEAD is searched further. */
static void search_git_children(Search *search, const char *directory, bool is_top)
{
    const Shape shape = look(search, directory);
    if (shape == SHAPE_LINK) {
        take(search, directory);
    }
    if (shape != SHAPE_DIRECTORY || (is_top && is_named(search, directory))) {
        return;
    }
    if (!is_top) {
        search_git_directory(search, directory);
        if (look(search, path_join(search->arena, directory, "HEAD")) != SHAPE_MISSING) {
            return;
        }
    }
    const Strings names = list(search, directory);
    for (size_t i = 0; i < names.count; i++) {
        search_git_children(search, path_join(search->arena, directory, names.items[i]), false);
    }
}

static void search_git_directory(Search *search, const char *directory)
{
    guard_names(search, directory, &search->places->protected_git);
    search_git_children(search, path_join(search->arena, directory, "modules"), true);
    search_git_children(search, path_join(search->arena, directory, "worktrees"), true);
}

/* A grant of modules/ or worktrees/ includes the .git files that point there. */
static bool is_granted_pointer(const Search *search, const char *path)
{
    static const char PREFIX[] = "gitdir: ";
    Arena *arena = search->arena;
    Text content = text_new(arena);
    Error ignored;
    if (view_shape(path) != SHAPE_FILE || !file_read(path, POINTER_LIMIT, &content, &ignored) ||
        !str_starts_with(text_string(&content), PREFIX)) {
        return false;
    }
    const char *target = str_trim(arena, text_string(&content) + strlen(PREFIX));
    target = path_resolve(arena, path_join(arena, path_parent(arena, path), target));
    for (size_t i = 0; i < search->writable.count; i++) {
        const char *granted = search->writable.items[i];
        if (path_within(granted, target) &&
            (str_ends_with(granted, ".git/modules") || str_ends_with(granted, ".git/worktrees"))) {
            return true;
        }
    }
    return false;
}

static void search_dot_git(Search *search, const char *top)
{
    const char *path = path_join(search->arena, top, ".git");
    if (str_equal(path, search->places->workspace.git_common)) {
        return;
    }
    const Shape shape = look(search, path);
    if (shape == SHAPE_DIRECTORY) {
        search_git_directory(search, path);
    } else if (shape != SHAPE_MISSING && !is_granted_pointer(search, path)) {
        take(search, path);
    }
}

static void search_top(Search *search, const char *top)
{
    if (path_within_any(&search->writable, top)) {
        guard_names(search, top, &search->places->protected_names);
        search_dot_git(search, top);
    }
}

/* At the top of a granted tree that the index does not cover. */
static void search_settings(Search *search, const char *top)
{
    Strings paths = {0};
    const Strings *settings = &search->places->protected_settings;
    for (size_t i = 0; i < settings->count; i++) {
        path_glob_expand(
            search->arena,
            path_join(search->arena, path_escape_glob(search->arena, top), settings->items[i]), "/",
            &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        guard(search, paths.items[i]);
    }
}

static void search_granted_tree(Search *search, const char *top)
{
    Arena *arena = search->arena;
    if (str_equal(path_name(top), ".git")) {
        if (!str_equal(top, search->places->workspace.git_common)) {
            search_git_directory(search, top);
        }
        return;
    }
    /* Inside another grant it is no top, and may be there to be moved or removed. */
    if (!str_equal(top, "/") && path_within_any(&search->writable, path_parent(arena, top))) {
        return;
    }
    /* A clone or a new worktree may check out anything: it was allowed to write hooks as well. */
    if (is_named(search, path_join(arena, top, ".git/hooks")) ||
        is_granted_pointer(search, path_join(arena, top, ".git"))) {
        return;
    }
    search_top(search, top);
    if (!search->unlocking) {
        search_settings(search, top);
    }
}

static void search_submodules(Search *search, const char *root)
{
    Text content = text_new(search->arena);
    Error ignored;
    if (!path_within_any(&search->writable, root) ||
        !file_read(path_join(search->arena, root, ".gitmodules"), GITMODULES_LIMIT, &content,
                   &ignored)) {
        return;
    }
    const Strings lines = strings_split(search->arena, text_string(&content), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = str_trim(search->arena, lines.items[i]);
        const char *equals = strchr(line, '=');
        if (equals && str_starts_with(line, "path")) {
            const char *top = path_join(search->arena, root, str_trim(search->arena, equals + 1));
            top = path_resolve(search->arena, top);
            if (path_within(root, top)) {
                search_dot_git(search, top);
            }
        }
    }
}

static void search_repository(Search *search)
{
    const Workspace *workspace = &search->places->workspace;
    if (!workspace->git_common) {
        return;
    }
    take(search, workspace->git_common);
    if (!is_named(search, workspace->git_common)) {
        take(search, workspace->git_directory);
    }
    if (protect_holds_any(workspace->git_common, &search->writable)) {
        search_git_directory(search, workspace->git_common);
    }
}

static void search_globs(Search *search, const Strings *globs)
{
    Strings paths = {0};
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = globs->items[i];
        const char *base = path_glob_base(search->arena, glob);
        const bool is_near =
            path_within_any(&search->writable, base) || protect_holds_any(base, &search->writable);
        if (!strstr(glob, "**") && !path_within("/proc", glob) && is_near) {
            path_glob_expand(search->arena, glob, "/", &paths);
        }
    }
    for (size_t i = 0; i < paths.count; i++) {
        guard(search, paths.items[i]);
    }
}

/* Nothing else keeps these from being written, so even a glob with ** is searched for. */
static void search_unwritable(Search *search)
{
    const Strings *all = &search->places->unwritable;
    Strings globs = {0};
    for (size_t i = 0; i < all->count; i++) {
        /* A new file that only a wildcard such as *.md matches may well be the owner's. */
        if (!search->unlocking || !path_has_glob(path_name(all->items[i]))) {
            strings_push(search->arena, &globs, all->items[i]);
        }
    }
    Strings paths = {0};
    for (size_t i = 0; i < search->writable.count; i++) {
        path_globs_expand(search->arena, &globs, search->writable.items[i], &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        guard(search, paths.items[i]);
    }
}

static bool is_granted(const Search *search, const char *path)
{
    return places_cover(search->places, search->access,
                        &(Capability){CAP_WRITE, path_resolve(search->arena, path)});
}

static void guard_ungranted(Search *search, const Strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (str_equal(path_name(paths->items[i]), ".git") &&
            view_shape(paths->items[i]) == SHAPE_FILE) {
            search_dot_git(search, path_parent(search->arena, paths->items[i]));
        } else if (!is_granted(search, paths->items[i]) ||
                   places_classify(search->places, path_resolve(search->arena, paths->items[i]),
                                   true) < PLACE_PROTECTED) {
            guard(search, paths->items[i]);
        }
    }
}

static void search_workspace(Search *search)
{
    const ProtectedPaths *found = places_protected(search->places);
    for (size_t i = 0; i < found->git_directories.count; i++) {
        search_git_directory(search, found->git_directories.items[i]);
    }
    guard_ungranted(search, &found->names);
    guard_ungranted(search, &found->config_files);
    guard_ungranted(search, &found->programs);
    guard_ungranted(search, &found->hook_directories);
    /* The command could open one of these to itself, and find anything in it. */
    Error unsearched;
    const NameIndex *index = places_name_index(search->places, &unsearched);
    const Strings *unlisted = index ? name_index_unlisted(index) : &(Strings){0};
    for (size_t i = 0; i < unlisted->count; i++) {
        struct stat status;
        if (lstat(unlisted->items[i], &status) == 0 && status.st_uid == geteuid()) {
            take(search, unlisted->items[i]);
        }
    }
}

/* What the search after a run adds: nobody makes these but to redirect git. */
static void search_redirections(Search *search)
{
    const ProtectedPaths *found = places_protected(search->places);
    for (size_t i = 0; i < found->git_directories.count; i++) {
        guard(search, path_join(search->arena, found->git_directories.items[i], "commondir"));
    }
    guard_ungranted(search, &found->hook_directories);
}

static Strings find(Arena *arena, const RunSpec *spec, bool unlocking)
{
    const Places *places = spec->places;
    const CapSet *access = &spec->capabilities->access;
    Search search = {arena,     places, access, capset_values(arena, access, CAP_WRITE),
                     unlocking, {0}};
    if (!search.writable.count) {
        return search.found;
    }
    const char *root = places->workspace.root;
    for (size_t i = 0; i < search.writable.count; i++) {
        if (!str_equal(search.writable.items[i], root)) {
            search_granted_tree(&search, search.writable.items[i]);
        }
    }
    search_top(&search, root);
    for (const char *top = places->host->cwd; path_within(root, top) && !str_equal(top, root);
         top = path_parent(arena, top)) {
        search_top(&search, top);
    }
    search_submodules(&search, root);
    search_repository(&search);
    if (unlocking) {
        search_redirections(&search);
    } else {
        search_workspace(&search);
    }
    search_globs(&search, &places->startup);
    search_globs(&search, &places->sensitive);
    search_globs(&search, &places->denied);
    search_unwritable(&search);
    return search.found;
}

Strings protect_find(Arena *arena, const RunSpec *spec)
{
    return find(arena, spec, false);
}

Strings protect_find_unlocking(Arena *arena, const RunSpec *spec)
{
    return find(arena, spec, true);
}
