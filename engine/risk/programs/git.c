/* What a git command needs that depends on the repository: its directories, and
 * whether a branch has or gets settings in its config. */
#include "engine/base/file.h"
#include "engine/risk/implied_needs/credentials.h"

#include <string.h>

enum { MOST_PACKED_REFS_BYTES = 64 * 1024 * 1024 };

Workspace git_repository_at(Job *job, const char *directory)
{
    const Places *places = job->places;
    Host host = *places->host;
    host.cwd = job_resolve(job, directory);
    if (str_equal(host.cwd, places->workspace.root) && places->workspace.git_directory) {
        return places->workspace;
    }
    Workspace found;
    Error error;
    if (!workspace_find(job->arena, &host, NULL, &found, &error)) {
        return (Workspace){.root = host.cwd};
    }
    return found;
}

Workspace git_repository_of(const Call *call)
{
    const Strings *directories = &call->scope.directories;
    return directories->count
               ? git_repository_at(call->job, directories->items[directories->count - 1])
               : call->job->places->workspace;
}

static bool has_ref(Arena *arena, const char *common, const char *ref)
{
    Text packed = text_new(arena);
    Error error;
    const char *loose = path_join(arena, common, ref);
    return (file_exists(loose) && !file_is_directory(loose)) ||
           (file_read(path_join(arena, common, "packed-refs"), MOST_PACKED_REFS_BYTES, &packed,
                      &error) &&
            strstr(text_string(&packed), str_format(arena, " %s\n", ref)));
}

/* Checking out a name that only a remote has creates a branch that tracks it. */
static bool is_only_remote(Arena *arena, const char *common, const char *branch)
{
    Strings remotes = {0};
    Error error;
    if (has_ref(arena, common, str_format(arena, "refs/heads/%s", branch)) ||
        !directory_list(arena, path_join(arena, common, "refs/remotes"), &remotes, &error)) {
        return false;
    }
    strings_push_unique(arena, &remotes, "origin"); /* its refs may all be packed */
    for (size_t i = 0; !str_equal(branch, "HEAD") && i < remotes.count; i++) {
        if (has_ref(arena, common,
                    str_format(arena, "refs/remotes/%s/%s", remotes.items[i], branch))) {
            return true;
        }
    }
    return false;
}

static bool writes_config(const Call *call, Role role, const ShellWord *word)
{
    Arena *arena = call->job->arena;
    const Workspace found = git_repository_of(call);
    if (!found.git_common || word->kind != WORD_LITERAL) {
        return false;
    }
    if (role == ROLE_GIT_START) {
        return has_ref(arena, found.git_common, str_format(arena, "refs/remotes/%s", word->text));
    }
    return is_only_remote(arena, found.git_common, word->text);
}

/* The directory that a clone names after its source. */
static const char *clone_name(Arena *arena, const char *remote)
{
    Strings pieces = strings_split(arena, remote, '/');
    pieces.count -= pieces.count > 1 && str_equal(pieces.items[pieces.count - 1], ".git") ? 1 : 0;
    const char *name = pieces.count ? pieces.items[pieces.count - 1] : ".";
    const char *colon = strrchr(name, ':');
    name = colon ? colon + 1 : name;
    return str_copy_n(arena, name,
                      strlen(name) - (str_ends_with(name, ".git") ? strlen(".git") : 0));
}

static void need_in(Call *call, const char *git_directory, const char *name)
{
    call_need(call, CAP_WRITE, path_join(call->job->arena, git_directory, name));
}

static void judge_new_repository(Call *call, const ShellWord *word)
{
    Arena *arena = call->job->arena;
    ShellWord place = *word;
    if (word_is(word, "@")) {
        place = call->git_remote ? shell_literal(arena, clone_name(arena, call->git_remote))
                                 : word_computed(arena, "", "@");
    }
    judge_path(call, ROLE_WRITE, &place);
    call->creates_repository = true;
    for (size_t i = 0; place.kind == WORD_LITERAL && i < call->scope.directories.count; i++) {
        const char *root = path_join(arena, call->scope.directories.items[i], place.text);
        const char *git_directory = path_join(arena, job_resolve(call->job, root), ".git");
        call_need(call, CAP_WRITE, git_directory);
        need_in(call, git_directory, "config");
        need_in(call, git_directory, "hooks");
    }
}

void judge_git_word(Call *call, Role role, const ShellWord *word)
{
    if (role == ROLE_GIT_REMOTE) {
        judge_git_remote(call, word);
    } else if (role == ROLE_GIT_NEW) {
        judge_new_repository(call, word);
    } else if (!strings_contain(&call->git_writes, "config") && writes_config(call, role, word)) {
        strings_push(call->job->arena, &call->git_writes, "config");
    }
}

static void need_repository(Call *call, const char *directory)
{
    Arena *arena = call->job->arena;
    const Workspace *workspace = &call->job->places->workspace;
    Workspace found = git_repository_at(call->job, directory);
    if (!found.git_directory) { /* an earlier command of the line may create it */
        found.git_directory = path_join(arena, found.root, ".git");
        found.git_common = found.git_directory;
    }
    if (!path_within(workspace->root, found.root) && !path_within(found.root, workspace->root)) {
        const bool writes = call->git_writes.count && call->part.writes_workspace;
        judge_resolved_path(call, writes ? ROLE_WRITE : ROLE_KEY, found.root);
    }
    if (!call->git_writes.count) {
        return;
    }
    call_need(call, CAP_WRITE, found.git_directory);
    call_need(call, CAP_WRITE, found.git_common);
    for (size_t i = 0; i < call->git_writes.count; i++) {
        if (!str_equal(call->git_writes.items[i], "data")) {
            need_in(call, found.git_common, call->git_writes.items[i]);
        }
    }
}

void git_note_use(Call *call, Strings command)
{
    const Scope *scope = &call->scope;
    for (size_t i = 0; i < scope->directories.count || i == 0; i++) {
        const char *directory = scope->directories.count ? scope->directories.items[i]
                                                         : call->job->places->workspace.root;
        VECTOR_PUSH(call->job->arena, &call->job->git_uses,
                    (GitUse){command, call->given, directory, scope->directory_unknown});
    }
}

void judge_git_repository(Call *call)
{
    const Strings *directories = &call->scope.directories;
    judge_git_history(call);
    git_note_use(call, call->command);
    if (call->creates_repository) {
        return;
    }
    for (size_t i = 0; i < directories->count; i++) {
        judge_git_add(call, directories->items[i]);
        const Workspace found = call->part.writes_workspace
                                    ? git_repository_at(call->job, directories->items[i])
                                    : (Workspace){0};
        if (found.git_directory) {
            judge_git_files(call, &found, directories->items[i]);
        }
        if (call->git_writes.count ||
            !path_within(call->job->places->workspace.root, directories->items[i])) {
            need_repository(call, directories->items[i]);
        }
    }
    if (call->scope.directory_unknown && call->git_writes.count) {
        need_repository(call, call->job->places->workspace.root);
    }
}
