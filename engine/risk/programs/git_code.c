/* The ways in which an ordinary git command comes to run project code. */
#include "engine/base/file.h"
#include "engine/risk/implied_needs/credentials.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_LFS_HOOK = 1024 };

#define COMMITTING "prepare-commit-msg post-commit post-rewrite "
#define MERGING COMMITTING "commit-msg pre-merge-commit post-merge pre-rebase post-checkout"

typedef struct {
    const char *subcommands;
    const char *hooks;
    const char *checks; /* hooks that --no-verify skips */
} HookRow;

/* A subcommand that is not here gets no credentials: `config` and `hash-object` could misuse them.
 */
static const HookRow ROWS[] = {
    {"add rm mv status log show diff branch tag stash reset rev-parse rev-list describe shortlog "
     "merge-base show-ref symbolic-ref ls-files fetch ls-remote remote archive",
     "", ""},
    {"push", "", "pre-push"},
    {"commit", COMMITTING, "pre-commit commit-msg"},
    {"checkout switch restore clone submodule lfs", "post-checkout", ""},
    {"pull merge rebase cherry-pick revert", MERGING, ""},
};

static const HookRow *find_row(Arena *arena, const GitUse *use)
{
    const char *subcommand = use->command.count > 1 ? use->command.items[1] : "status";
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        const Strings names = strings_split(arena, ROWS[i].subcommands, ' ');
        if (strings_contain(&names, subcommand)) {
            return &ROWS[i];
        }
    }
    return NULL;
}

/* `git lfs install` writes hooks that check for git-lfs, and then only call it. */
static bool only_calls_lfs(Arena *arena, const char *hook)
{
    Text content = text_new(arena);
    Error error;
    if (!file_read(hook, LARGEST_LFS_HOOK, &content, &error)) {
        return false;
    }
    const Strings lines = strings_split(arena, text_string(&content), '\n');
    return lines.count == 3 && str_equal(lines.items[0], "#!/bin/sh") &&
           str_starts_with(lines.items[1], "command -v git-lfs ") &&
           str_ends_with(lines.items[1], "exit 2; }") &&
           str_equal(lines.items[2], str_format(arena, "git lfs %s \"$@\"", path_name(hook)));
}

/* hook.NAME.command runs for each hook.NAME.event. An empty event clears those before it. */
static const char *configured_hook(Arena *arena, const GitSettings *settings, const Strings *events)
{
    const Strings names = git_settings_subsections(arena, settings, "hook", "command");
    for (size_t i = 0; i < names.count; i++) {
        const char *hook = str_format(arena, "hook.%s", names.items[i]);
        const Strings chosen =
            git_settings_all(arena, settings, str_format(arena, "%s.event", hook));
        bool runs = false;
        for (size_t k = 0; k < chosen.count; k++) {
            runs = *chosen.items[k] && (runs || strings_contain(events, chosen.items[k]));
        }
        if (runs && !str_equal(git_settings_get(settings, str_format(arena, "%s.enabled", hook)),
                               "false")) {
            return str_format(arena, "%s.command", hook);
        }
    }
    return NULL;
}

static const char *hook_file(Job *job, const Workspace *found, const GitSettings *settings,
                             const Strings *events)
{
    Arena *arena = job->arena;
    const char *chosen = git_settings_get(settings, "core.hookspath");
    const char *directory =
        chosen ? git_setting_path(arena, job->places->host->home, found->root, chosen)
               : path_join(arena, found->git_common, "hooks");
    if (chosen && !path_within(found->root, job_resolve(job, directory)) &&
        !path_within(found->git_common, job_resolve(job, directory))) {
        return NULL; /* the owner's own */
    }
    for (size_t i = 0; i < events->count; i++) {
        const char *hook = path_join(arena, directory, events->items[i]);
        if (access(hook, X_OK) == 0 && !only_calls_lfs(arena, hook)) {
            return hook;
        }
    }
    return NULL;
}

const char *git_project_hook(Job *job, const GitUse *use)
{
    Arena *arena = job->arena;
    const HookRow *row = find_row(arena, use);
    const Workspace found = git_repository_at(job, use->directory);
    if (!row || !found.git_common || strings_contain(&use->command, "clone")) {
        return NULL;
    }
    const GitSettings settings = git_config_read_effective(arena, job->places->host, &found);
    const Strings events = strings_split(
        arena,
        str_format(arena, "reference-transaction post-index-change pre-auto-gc %s %s", row->hooks,
                   strings_contain(&use->given, "--no-verify") ? "" : row->checks),
        ' ');
    const char *configured = configured_hook(arena, &settings, &events);
    return configured ? configured : hook_file(job, &found, &settings, &events);
}

static bool is_project_file(Job *job, const Workspace *found, const char *base, const char *word)
{
    const char *written = path_expand_home(job->arena, job->places->host->home, word);
    const char *path = job_resolve(job, path_join(job->arena, base, written));
    return path_within(found->root, path) && !path_within(found->git_common, path) &&
           file_exists(path) && !file_is_directory(path);
}

static bool runs_project_code(Job *job, const Workspace *found, const char *command)
{
    /* What these run is defined in the project, though they name no file of it. */
    static const char *const RUNNERS[] = {"make", "just", "npm",    "npx",   "pnpm",
                                          "yarn", "bun",  "bunx",   "cargo", "bundle",
                                          "rake", "uv",   "poetry", NULL};
    Arena *arena = job->arena;
    Strings words = ssh_config_words(arena, command + (command[0] == '!'));
    const Strings pieces = git_command_words(arena, command);
    strings_extend(arena, &words, &pieces);
    for (size_t i = 0; i < words.count; i++) {
        /* "$PWD/x" and "$(git rev-parse --show-toplevel)/x" start from the project. */
        const char *word = words.items[i];
        const char *rest = strchr(word, '/');
        if (is_project_file(job, found, found->root, word) || str_index(RUNNERS, word) >= 0 ||
            (rest && strchr(command, '$') && is_project_file(job, found, found->root, rest + 1))) {
            return true;
        }
    }
    return false;
}

static bool setting_names_project_file(Job *job, const Workspace *found, const GitSetting *setting)
{
    const Strings includes = STRINGS(job->arena, "include.path", "includeif.*.path");
    if (globs_match(&includes, setting->key)) {
        return is_project_file(job, found, found->git_common, setting->value);
    }
    /* A hook counts only for the commands that start it: see git_project_hook(). */
    return git_key_names_program(setting->key) && !str_starts_with(setting->key, "hook.") &&
           runs_project_code(job, found, setting->value);
}

/* git takes any directory with a HEAD for a bare repository, whose config nothing protects. */
static bool may_find_other_repository(Job *job, const GitUse *use, const Workspace *found)
{
    const char *path = job_resolve(job, use->directory);
    for (; path_within(found->root, path) && !str_equal(path, found->root);
         path = path_parent(job->arena, path)) {
        if (file_exists(path_join(job->arena, path, "HEAD"))) {
            return true;
        }
    }
    return !found->git_common && file_exists(path_join(job->arena, found->root, "HEAD"));
}

static bool changes_remotes(Arena *arena, const GitUse *use)
{
    const Strings changing = strings_split(arena, "add remove rename set-url foreach", ' ');
    return use->command.count > 2 && strings_contain(&changing, use->command.items[2]) &&
           !(strings_contain(&use->command, "submodule") && strings_contain(&use->command, "add"));
}

const char *git_objection(Job *job, const GitUse *use)
{
    Arena *arena = job->arena;
    const char *name = strings_join(arena, &use->command, " ");
    if (!find_row(arena, use) || changes_remotes(arena, use)) {
        return str_format(arena, "%s could read them or change where they go", name);
    }
    const Workspace found = git_repository_at(job, use->directory);
    if (use->directory_unknown || strings_contain(&use->given, "--git-dir") ||
        strings_contain(&use->given, "--bare") > strings_contain(&use->command, "clone") ||
        strings_contain(&use->given, "--work-tree") ||
        may_find_other_repository(job, use, &found)) {
        return str_format(arena, "the repository of %s is not certain", name);
    }
    const GitSettings settings = git_config_read_effective(arena, job->places->host, &found);
    for (size_t i = 0; found.git_common && i < settings.count; i++) {
        if (setting_names_project_file(job, &found, &settings.items[i])) {
            return str_format(arena, "git's setting %s names a file of the project",
                              settings.items[i].key);
        }
    }
    return NULL;
}
