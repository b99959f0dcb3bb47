#include "engine/caps/protected.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_config.h"
#include "engine/workspace/git_index.h"
#include "engine/workspace/run_products.h"

#include <string.h>
#include <sys/stat.h>

enum { LINK_DEPTH = 2 }; /* as in .claude/skills/NAME */

typedef struct {
    Arena *arena;
    const Places *places;
    ProtectedPaths found;
} Search;

static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

/* /dev/null switches hooks off, and a directory around the workspace would freeze all of it. */
static bool add_resolved(Search *search, const char *path)
{
    const char *resolved = path_resolve(search->arena, path);
    if (path_within("/dev", resolved) || path_within(resolved, search->places->workspace.root)) {
        return false;
    }
    strings_push_unique(search->arena, &search->found.resolved, resolved);
    return true;
}

static void add_program(Search *search, const char *path)
{
    const char *resolved = path_resolve(search->arena, path);
    if (path_within(search->places->workspace.root, resolved) && add_resolved(search, resolved)) {
        strings_push_unique(search->arena, &search->found.programs, path);
    }
}

/* A hook is often a link to a script of the project. */
static void add_link_targets(Search *search, const char *path, int depth)
{
    Strings names = {0};
    Error no_directory;
    if (has_type(path, S_IFLNK)) {
        add_program(search, path);
    }
    if (depth == 0 || !file_is_directory(path) ||
        !directory_list(search->arena, path, &names, &no_directory)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        add_link_targets(search, path_join(search->arena, path, names.items[i]), depth - 1);
    }
}

static void add_hooks(Search *search, const Workspace *repository, const char *directory)
{
    Arena *arena = search->arena;
    if (!path_within(path_resolve(arena, directory), repository->root)) {
        if (add_resolved(search, directory)) {
            strings_push_unique(arena, &search->found.hook_directories, directory);
            add_link_targets(search, directory, 1);
        }
        return;
    }
    /* The project itself is the hooks' directory, so they go by their names. */
    const Strings hooks = STRINGS(arena, "pre-*", "post-*", "*-msg", "reference-transaction");
    const NamePatterns *patterns = name_patterns_new(arena, &hooks);
    Strings names = {0};
    Error unlisted;
    const bool is_listed = directory_list(arena, directory, &names, &unlisted);
    for (size_t i = 0; is_listed && i < names.count; i++) {
        if (name_patterns_match(patterns, names.items[i]) && !strchr(names.items[i], '.')) {
            add_program(search, path_join(arena, directory, names.items[i]));
        }
    }
}

/* The program itself, or the script of an interpreter. Its other arguments are ordinary files. */
static void add_command(Search *search, const Workspace *repository, const char *command)
{
    static const char *const INTERPRETERS[] = {"sh",   "bash", "zsh",  "python", "python3",
                                               "node", "perl", "ruby", NULL};
    const Strings words = git_command_words(search->arena, command);
    size_t at = 0;
    if (words.count && str_index(INTERPRETERS, path_name(words.items[0])) >= 0) {
        for (at++; at < words.count && words.items[at][0] == '-'; at++) {
        }
    }
    if (at < words.count && (at || strchr(words.items[at], '/'))) {
        const char *path = git_setting_path(search->arena, search->places->host->home,
                                            repository->root, words.items[at]);
        if (file_exists(path) && !file_is_directory(path)) {
            add_program(search, path);
        }
    }
}

static void add_settings(Search *search, const Workspace *repository)
{
    Arena *arena = search->arena;
    const Host *host = search->places->host;
    const GitSources sources = git_config_sources(arena, host, repository);
    for (size_t i = 0; i < sources.settings.count; i++) {
        const GitSetting *setting = &sources.settings.items[i];
        if (str_equal(setting->key, "core.hookspath") && *setting->value) {
            add_hooks(search, repository,
                      git_setting_path(arena, host->home, repository->root, setting->value));
        } else if (git_key_names_program(setting->key)) {
            add_command(search, repository, setting->value);
        }
    }
    const bool has_own_settings = git_settings_get(&sources.settings, "extensions.worktreeconfig");
    for (size_t i = 0; i < sources.files.count; i++) {
        const char *file = sources.files.items[i];
        if ((has_own_settings || !str_ends_with(file, "/config.worktree")) &&
            !strings_contain(&search->found.config_files, file) && add_resolved(search, file)) {
            strings_push(arena, &search->found.config_files, file);
        }
    }
    if (repository->git_common) {
        add_hooks(search, repository, path_join(arena, repository->git_common, "hooks"));
    }
}

/* What the project tracks is the owner's, whoever wrote it. */
static bool is_product(Search *search, const char *path)
{
    Arena *arena = search->arena;
    const Workspace *workspace = &search->places->workspace;
    const char *below = path_below(workspace->root, path);
    if (!run_products_include(arena, search->places->host, workspace->root, path) ||
        (workspace->git_directory &&
         git_index_tracks(arena, workspace->git_directory,
                          file_is_directory(path) ? str_format(arena, "%s/", below) : below))) {
        return false;
    }
    strings_push(arena, &search->found.products, path);
    return true;
}

static void add_repository(Search *search, const char *dot_git)
{
    Arena *arena = search->arena;
    const char *root = path_parent(arena, dot_git);
    if (str_equal(root, search->places->workspace.root) || is_product(search, dot_git)) {
        return;
    }
    ProtectedPaths *found = &search->found;
    strings_push(arena, has_type(dot_git, S_IFDIR) ? &found->git_directories : &found->names,
                 dot_git);
    Workspace repository;
    Error gone;
    if (workspace_find(arena, search->places->host, root, &repository, &gone)) {
        add_settings(search, &repository);
    }
}

/* git's own test for a repository. */
static void add_if_bare(Search *search, const char *head)
{
    Arena *arena = search->arena;
    const char *directory = path_parent(arena, head);
    if (file_is_directory(path_join(arena, directory, "objects")) &&
        file_is_directory(path_join(arena, directory, "refs")) &&
        !path_within_any(&search->found.git_directories, directory) &&
        !is_product(search, directory)) {
        strings_push(arena, &search->found.git_directories, directory);
        add_settings(search, &(Workspace){directory, directory, directory, directory, false});
    }
}

static void add_entry(Search *search, const char *path)
{
    const Places *places = search->places;
    const char *root = places->workspace.root;
    /* What lies in a protected directory is protected with it. */
    if (places_has_protected_name(places, path_below(root, path_parent(search->arena, path)))) {
        return;
    }
    if (str_equal(path_name(path), ".git")) {
        add_repository(search, path);
    } else if (str_equal(path_name(path), "HEAD")) {
        add_if_bare(search, path);
    } else if (places_has_protected_name(places, path_below(root, path)) &&
               !is_product(search, path)) {
        strings_push(search->arena, &search->found.names, path);
        add_link_targets(search, path, LINK_DEPTH);
    }
}

ProtectedPaths protected_search(Arena *arena, const Places *places, const NameIndex *index)
{
    Search search = {arena, places, {.names = {0}}};
    add_settings(&search, &places->workspace);
    Strings globs = STRINGS(arena, ".git", "HEAD");
    strings_extend(arena, &globs, &places->protected_names);
    for (size_t i = 0; i < places->protected_settings.count; i++) {
        strings_push(arena, &globs, path_name(places->protected_settings.items[i]));
    }
    const Strings entries = index ? name_index_find(arena, index, &globs) : (Strings){0};
    for (size_t i = 0; i < entries.count; i++) {
        add_entry(&search, entries.items[i]);
    }
    return search.found;
}
