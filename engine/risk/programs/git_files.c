/* The protected and secret files that a git command changes without naming them. git carries on
 * past one that it cannot write, and leaves the work half done, so they are asked for first. */
#include "engine/base/file.h"
#include "engine/caps/protected.h"
#include "engine/risk/call.h"
#include "engine/workspace/git_index.h"

#include <string.h>

static bool is_tracked(Arena *arena, const Workspace *found, const char *path)
{
    const char *below = path_below(found->root, path);
    return git_index_tracks(arena, found->git_directory, below) ||
           (file_is_directory(path) &&
            git_index_tracks(arena, found->git_directory, str_format(arena, "%s/", below)));
}

static bool is_given(const Call *call, const char *flag)
{
    return strings_contain(&call->given, flag);
}

static bool is_subcommand(const Call *call, const char *name)
{
    return call->command.count > 1 && str_equal(call->command.items[1], name);
}

/* Whether git tracks a link is not known, so one in a named directory counts. */
static void need_tracked(Call *call, const Workspace *found, const char *tree)
{
    Arena *arena = call->job->arena;
    const Strings paths = protected_entries(arena, call->job->places);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (path_within(found->root, path) && path_within(tree, path) &&
            (is_tracked(arena, found, path) ||
             (!str_equal(tree, found->root) && !str_equal(path_resolve(arena, path), path)))) {
            call_need(call, CAP_WRITE, path_resolve(arena, path));
        }
    }
}

/* A repository of the owner's outside the workspace has no index of names. */
static void need_tracked_at_top(Call *call, const Workspace *found)
{
    Arena *arena = call->job->arena;
    const Places *places = call->job->places;
    Strings names = {0};
    Error unlisted;
    const bool is_listed = directory_list(arena, found->root, &names, &unlisted);
    for (size_t i = 0; is_listed && i < names.count; i++) {
        const char *path = path_join(arena, found->root, names.items[i]);
        if (places_has_protected_name(places, names.items[i]) && is_tracked(arena, found, path)) {
            call_need(call, CAP_WRITE, path_resolve(arena, path));
        }
    }
}

static bool is_in_other_repository(Arena *arena, const Workspace *found, const char *path)
{
    for (path = path_parent(arena, path); strlen(path) > strlen(found->root);
         path = path_parent(arena, path)) {
        if (file_exists(path_join(arena, path, ".git"))) {
            return true;
        }
    }
    return false;
}

/* Without -x, these count as ignored and stay: see git_excludes.h. A nested repository goes only
 * for a second -f. */
static void need_untracked(Call *call, const Workspace *found, const char *tree)
{
    Arena *arena = call->job->arena;
    size_t forces = 0;
    for (size_t i = 0; i < call->given.count; i++) {
        forces +=
            str_equal(call->given.items[i], "-f") || str_equal(call->given.items[i], "--force");
    }
    Strings paths = protected_entries(arena, call->job->places);
    Error too_large; /* then no sandbox starts */
    const SecretFiles *secrets = places_secret_files(call->job->places, &too_large);
    if (secrets) {
        strings_extend(arena, &paths, &secrets->closed);
    }
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (path_within(found->root, path) && path_within(tree, path) &&
            !path_within(found->git_common, path) && !is_tracked(arena, found, path) &&
            (forces > 1 || !is_in_other_repository(arena, found, path))) {
            judge_resolved_path(call, ROLE_REMOVE, path_resolve(arena, path));
        }
    }
}

static Strings operand_trees(Call *call, const char *directory)
{
    Strings trees = {0};
    for (size_t i = 0; i < call->operands.count; i++) {
        const ShellWord *word = &call->operands.items[i];
        Arena *arena = call->job->arena;
        if (word->kind == WORD_LITERAL) {
            strings_push(arena, &trees,
                         path_resolve_entry(arena, path_join(arena, directory, word->text)));
        }
    }
    return trees;
}

/* git passes over secret files as ignored. Made to add a closed one, it would store the link that
 * stands for it. */
void judge_git_add(Call *call, const char *directory)
{
    if (!is_subcommand(call, "add") && !is_subcommand(call, "stage")) {
        return;
    }
    Error too_large; /* then no sandbox starts */
    const SecretFiles *secrets = places_secret_files(call->job->places, &too_large);
    Arena *arena = call->job->arena;
    const bool is_forced = is_given(call, "-f") || is_given(call, "--force");
    Strings trees = operand_trees(call, directory);
    if (!call->operands.count && (is_given(call, "-A") || is_given(call, "--all"))) {
        strings_push(arena, &trees, call->job->places->workspace.root);
    }
    for (size_t i = 0; i < call->operands.count; i++) {
        const ShellWord *word = &call->operands.items[i];
        if (word->kind == WORD_GLOB) {
            const char *glob = path_join(arena, path_escape_glob(arena, directory), word->text);
            judge_secret_files(call, ROLE_READ, path_normalise(arena, glob));
        }
    }
    for (size_t i = 0; secrets && i < secrets->closed.count; i++) {
        const char *path = secrets->closed.items[i];
        if (is_forced ? path_within_any(&trees, path) : strings_contain(&trees, path)) {
            judge_resolved_path(call, ROLE_READ, path);
        }
    }
}

void judge_git_files(Call *call, const Workspace *found, const char *directory)
{
    Arena *arena = call->job->arena;
    if (!judge_git_commits(call, found, directory)) {
        need_tracked(call, found, found->root);
        if (!path_within(call->job->places->workspace.root, found->root)) {
            need_tracked_at_top(call, found);
        }
        return;
    }
    Strings trees = operand_trees(call, directory);
    if (!call->operands.count && is_subcommand(call, "clean")) {
        strings_push(arena, &trees, job_resolve(call->job, directory));
    }
    for (size_t i = 0; call->part.writes_workspace && i < trees.count; i++) {
        const char *tree = trees.items[i];
        if (is_subcommand(call, "rm") && !is_given(call, "--cached")) {
            need_tracked(call, found, tree);
        } else if (is_subcommand(call, "clean") && (is_given(call, "-x") || is_given(call, "-X"))) {
            need_untracked(call, found, tree);
        }
    }
}
