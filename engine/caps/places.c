/* Builds the lists. places_classify.c reads them. */
#include "engine/caps/places.h"

#include "engine/base/path.h"
#include "engine/caps/workspace_scan.h"
#include "engine/formats/bundle.h"
#include "engine/workspace/git_config.h"

#include <string.h>

/* Splits a written path into the resolved directory that it starts from, and the rest. */
static const char *starting_point(const Places *places, const char **written)
{
    const struct {
        const char *name;
        const char *directory;
    } starts[] = {
        {"~", places->host->home},
        {"${WORKSPACE}", places->workspace.root},
        {"${PROJECT_ROOT}", places->workspace.root},
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (path_within(starts[i].name, *written)) {
            *written += strlen(starts[i].name);
            return starts[i].directory;
        }
    }
    return **written == '/' ? "/" : places->workspace.root;
}

const char *places_expand(Arena *arena, const Places *places, const char *written)
{
    const char *start = starting_point(places, &written);
    return path_resolve_below(arena, start, written);
}

const char *places_expand_glob(Arena *arena, const Places *places, const char *written)
{
    const char *start = starting_point(places, &written);
    size_t fixed = strcspn(written, "*?[\\");
    while (written[fixed] && fixed && written[fixed - 1] != '/') {
        fixed--;
    }
    const char *directory = path_resolve_below(arena, start, str_copy_n(arena, written, fixed));
    const char *glob = path_escape_glob(arena, directory);
    return written[fixed] ? path_join(arena, glob, written + fixed) : glob;
}

static Strings bundled(Arena *arena, const char *name)
{
    return bundle_strings(arena, doc_get(bundle_find("data/paths.yaml"), name));
}

static Strings under_home(Arena *arena, const Places *places, Strings paths)
{
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = path_expand_home(arena, places->host->home, paths.items[i]);
        paths.items[i] = str_starts_with(path, "//") ? path + 1 : path;
    }
    return paths;
}

/* Each glob as listed, and where one in the home directory leads: ~/.ssh may be a link into
 * dotfiles. */
static Strings guarded_globs(Arena *arena, const Places *places, const char *name)
{
    const Strings listed = bundled(arena, name);
    const char *home = places->host->home;
    const char *home_glob = str_equal(home, "/") ? "" : path_escape_glob(arena, home);
    Strings globs = {0};
    for (size_t i = 0; i < listed.count; i++) {
        const char *glob = path_expand_home(arena, home_glob, listed.items[i]);
        strings_push(arena, &globs, glob);
        if (!path_within("~", listed.items[i])) {
            continue;
        }
        const char *resolved = places_expand_glob(arena, places, listed.items[i]);
        /* A history file is often a link to /dev/null. */
        if (!str_equal(resolved, glob) && !path_within("/dev", resolved)) {
            strings_push(arena, &globs, resolved);
        }
    }
    return globs;
}

static void add_globs(Arena *arena, const Places *places, const Strings *written, Strings *globs)
{
    for (size_t i = 0; i < written->count; i++) {
        strings_push(arena, globs, places_expand_glob(arena, places, written->items[i]));
    }
}

/* A link to the home directory, or above it, must not make all of that readable. */
static void add_readable(Arena *arena, Places *places, const Strings *paths, Strings *list)
{
    const char *home = places->host->home;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        const char *resolved = path_within(home, path)
                                   ? path_resolve_below(arena, home, path_below(home, path))
                                   : path_resolve(arena, path);
        if (list == &places->system || !path_within(resolved, home)) {
            strings_push(arena, list, path);
            strings_push(arena, &places->readable, resolved);
        }
    }
}

static void find_readable(Arena *arena, Places *places, const Config *config)
{
    const Strings system = bundled(arena, "system");
    Strings toolchains = under_home(arena, places, bundled(arena, "toolchains"));
    const Strings identity = under_home(arena, places, bundled(arena, "git"));
    const Strings git_files = git_config_owner_files(arena, places->host);

    strings_extend(arena, &toolchains, &identity);
    for (size_t i = 0; i < git_files.count; i++) {
        strings_push_unique(arena, &toolchains, path_normalise(arena, git_files.items[i]));
    }
    for (size_t i = 0; i < config->toolchain_paths.count; i++) {
        strings_push_unique(arena, &toolchains,
                            places_expand(arena, places, config->toolchain_paths.items[i]));
    }
    add_readable(arena, places, &system, &places->system);
    add_readable(arena, places, &toolchains, &places->toolchains);
}

/* The usual directories are Bailiff's even while BAILIFF_HOME points elsewhere. */
static void find_own(Arena *arena, Places *places)
{
    strings_push(arena, &places->own, places->host->state_directory);
    strings_push_unique(arena, &places->own, places->host->config_directory);
    strings_push_unique(arena, &places->own, places_expand(arena, places, "~/.config/bailiff"));
    strings_push_unique(arena, &places->own,
                        places_expand(arena, places, "~/.local/state/bailiff"));
}

static void find_protected_names(Arena *arena, Places *places)
{
    places->protected_names = bundled(arena, "protected_names");
    places->protected_settings = bundled(arena, "protected_settings");
    places->protected_git = bundled(arena, "protected_git");
    Strings names = {0};
    for (size_t i = 0; i < places->protected_settings.count; i++) {
        strings_push(arena, &names, path_name(places->protected_settings.items[i]));
    }
    const Strings dependencies = bundled(arena, "dependency_folders");
    places->setting_names = name_patterns_new(arena, &names);
    places->dependency_folders = name_patterns_new(arena, &dependencies);
}

static bool any_may_enter(const Strings *globs, const char *tree)
{
    for (size_t i = 0; i < globs->count; i++) {
        if (path_glob_may_enter(globs->items[i], tree)) {
            return true;
        }
    }
    return false;
}

/* A workspace such as the home directory holds trees that are closed or replaced whole. */
static void find_unsearched(Arena *arena, Places *places)
{
    const Strings kernel = STRINGS(arena, "/proc", "/sys", "/dev");
    const Strings *const trees[] = {&kernel, &places->own, &places->caches};
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        for (size_t k = 0; k < trees[i]->count; k++) {
            strings_push(arena, &places->unsearched, path_escape_glob(arena, trees[i]->items[k]));
        }
    }
    add_globs(arena, places, &places->config->unsearched_paths, &places->unsearched);
}

void places_add_rules(Arena *arena, Places *places, const Rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        if (!rules->items[i].path) {
            continue;
        }
        Rule rule = rules->items[i];
        rule.citation = rule_citation(arena, &rule);
        rule.path = places_expand_glob(arena, places, rule.path);
        VECTOR_PUSH(arena, &places->path_rules, rule);
        if (rule.action == ACTION_DENY) {
            strings_push_unique(arena, rule.only_writes ? &places->unwritable : &places->denied,
                                rule.path);
        }
    }
}

Places *places_new(Arena *arena, const Host *host, const Workspace *workspace, const Config *config,
                   const Config *workspace_config)
{
    Places *places = ARENA_NEW(arena, Places);
    places->host = host;
    places->config = config;
    places->workspace_config = workspace_config;
    places->workspace = *workspace;
    places->private_tmp = true;
    places->scan = workspace_scan_new(arena);
    places->devices = bundled(arena, "devices");
    places->caches = under_home(arena, places, bundled(arena, "caches"));
    places->sensitive = guarded_globs(arena, places, "sensitive");
    places->startup = guarded_globs(arena, places, "startup");
    places->plain_workspace = !any_may_enter(&places->sensitive, workspace->root) &&
                              !any_may_enter(&places->startup, workspace->root);
    places->libc_readable = bundled(arena, "libc_readable");
    find_protected_names(arena, places);
    find_readable(arena, places, config);
    find_own(arena, places);
    git_tokens_of_owner(arena, host, &places->git_tokens);
    if (workspace->git_common) {
        git_tokens_of_repository(arena, host, workspace->git_common, &places->git_tokens);
    }
    find_unsearched(arena, places);
    add_globs(arena, places, &config->allowed_paths, &places->allowed);
    add_globs(arena, places, &config->denied_paths, &places->denied);
    places_add_rules(arena, places, &config->rules);
    if (workspace_config) {
        places_add_rules(arena, places, &workspace_config->rules);
        add_globs(arena, places, &workspace_config->denied_paths, &places->denied);
    }
    return places;
}

Places *places_of_agent_worktree(Arena *arena, const Places *places, const char *path)
{
    Workspace worktree;
    return workspace_find_agent_worktree(arena, places->host, &places->workspace, path, &worktree)
               ? places_new(arena, places->host, &worktree, places->config,
                            places->workspace_config)
               : NULL;
}
