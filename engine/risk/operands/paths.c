/* Words that name local files: where they lead, what that needs, and how risky it is. */
#include "engine/base/file.h"
#include "engine/risk/implied_needs/credentials.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_REMEMBERED = 512, MOST_DIRECTORIES = 16 };

static ResolvedPath *slot_for(Job *job, const char *path)
{
    return &job->resolved[str_hash(path) % RESOLVED_SLOTS];
}

/* One system call for each component below the directories that are known to be resolved. */
static const char *resolve_normalised(Job *job, const char *path)
{
    if (path_within(path, job->places->host->cwd) || path_within(path, job->places->host->home)) {
        return path;
    }
    ResolvedPath *slot = slot_for(job, path);
    if (str_equal(slot->written, path)) {
        return slot->resolved;
    }
    const char *parent = resolve_normalised(job, path_parent(job->arena, path));
    const char *resolved = path_join(job->arena, parent, path_name(path));
    struct stat status;
    if (lstat(resolved, &status) == 0 && S_ISLNK(status.st_mode)) {
        resolved = path_resolve(job->arena, resolved);
    }
    *slot = (ResolvedPath){path, resolved};
    return resolved;
}

const char *job_resolve(Job *job, const char *absolute)
{
    if (strstr(absolute, "..") || strlen(absolute) > LONGEST_REMEMBERED) {
        return path_resolve(job->arena, absolute);
    }
    return resolve_normalised(job, path_normalise(job->arena, absolute));
}

bool role_writes(Role role)
{
    return role >= ROLE_WRITE;
}

static bool role_removes(Role role)
{
    return role == ROLE_REMOVE || role == ROLE_MOVE;
}

const char *role_reason(Role role)
{
    if (role_removes(role)) {
        return role == ROLE_REMOVE ? "removes files" : "moves files";
    }
    return "changes files";
}

static bool is_outside(const Call *call, const char *path, Place place)
{
    return place != PLACE_PRIVATE && place != PLACE_GIT &&
           !path_within(call->job->places->workspace.root, path);
}

void judge_sensitive(Call *call, Role role, const char *path)
{
    Arena *arena = call->job->arena;
    call->reads_secret |= role == ROLE_READ || role == ROLE_MOVE;
    call_raise(call, RISK_DANGEROUS,
               str_format(arena, "%s the sensitive path %s",
                          role_writes(role) ? "changes" : "reads",
                          path_abbreviate_home(arena, call->job->places->host->home, path)));
}

void judge_resolved_path(Call *call, Role role, const char *path)
{
    const Places *places = call->job->places;
    if (role == ROLE_LIST && !file_is_directory(path) && places_is_secret_file(places, path)) {
        path = path_parent(call->job->arena, path); /* that it exists is no secret */
    }
    const Place place = places_classify(places, path, role_writes(role));
    if (place == PLACE_SENSITIVE && !role_writes(role) && git_tokens_read_copy(call, path)) {
        return;
    }
    if (place == PLACE_SENSITIVE) {
        judge_sensitive(call, role, path);
    }
    if (!role_writes(role)) {
        call->reads_secret |= place == PLACE_OWN && role == ROLE_READ;
        taint_read(call, role, path);
        call_need(call, CAP_READ, path);
        return;
    }
    if (place == PLACE_AMBIENT && role == ROLE_WRITE) {
        return;
    }
    if (is_outside(call, path, place)) {
        call->writes_outside = true;
        if (role != ROLE_WRITE) {
            call_raise(call, RISK_DANGEROUS,
                       role == ROLE_CHANGE ? "changes permissions outside the workspace"
                                           : "removes files outside the workspace");
        }
    }
    if (role == ROLE_MOVE) {
        taint_read(call, role, path);
    }
    call_raise(call, RISK_CAUTION, role_reason(role));
    call_need(call, CAP_WRITE, path);
    VECTOR_PUSH(call->job->arena, &call->targets, (Target){path, false});
}

static bool holds_history(Arena *arena, const char *git_directory, const char *path)
{
    static const char *const VITAL[] = {"objects/pack", "refs/heads", "HEAD", "packed-refs"};
    const bool related = path_within(path, git_directory) || path_within(git_directory, path);
    for (size_t i = 0; related && i < COUNT_OF(VITAL); i++) {
        if (path_within(path, path_join(arena, git_directory, VITAL[i]))) {
            return true;
        }
    }
    return false;
}

/* The tree goes with all that it holds. */
void judge_whole_removal(Call *call, const char *path)
{
    const Workspace *workspace = &call->job->places->workspace;
    VECTOR_PUSH(call->job->arena, &call->targets, (Target){path, true});
    if (path_within(path, workspace->root)) {
        call_raise(call, RISK_DANGEROUS, "removes the workspace");
    } else if (workspace->git_common &&
               holds_history(call->job->arena, workspace->git_common, path)) {
        call_raise(call, RISK_DANGEROUS, "removes the repository's history");
    }
}

/* /proc/self/root and /proc/self/cwd lead back into the file system. */
static const char *without_proc_links(const Call *call, const char *absolute)
{
    Arena *arena = call->job->arena;
    if (!strstr(absolute, "/root") && !strstr(absolute, "/cwd")) {
        return absolute;
    }
    const Strings *directories = &call->scope.directories;
    const Strings names = strings_split(arena, absolute, '/');
    Text path = text_new(arena);
    for (size_t i = 0; i < names.count; i++) {
        const bool is_cwd = str_equal(names.items[i], "cwd") && directories->count;
        const bool is_link = (is_cwd || str_equal(names.items[i], "root")) &&
                             path_within("/proc", text_string(&path));
        if (is_link) {
            text_truncate(&path, 0);
            text_add(&path, is_cwd ? directories->items[0] : "");
        } else if (!str_equal(names.items[i], ".")) {
            text_addf(&path, "/%s", names.items[i]);
        }
    }
    return path.length ? text_string(&path) : "/";
}

static void judge_literal(Call *call, Role role, const char *absolute)
{
    Job *job = call->job;
    absolute = strstr(absolute, "/proc/") ? without_proc_links(call, absolute) : absolute;
    if (!role_removes(role)) {
        const char *resolved = job_resolve(job, absolute);
        judge_resolved_path(call, role, resolved);
        if (role == ROLE_READ) {
            taint_read_tree(call, resolved);
        }
        return;
    }
    const char *path = path_resolve_entry(job->arena, absolute);
    judge_whole_removal(call, path);
    judge_protected_files(call, path_escape_glob(job->arena, path));
    judge_resolved_path(call, role, path);
    judge_secret_files(call, role, path_escape_glob(job->arena, path));
    /* Only a writer of its parent can remove a mount point, or a link, which is never granted. */
    struct stat status;
    if (is_outside(call, path, places_classify(job->places, path, true)) &&
        lstat(path, &status) == 0 && (S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode))) {
        call_need(call, CAP_WRITE, path_parent(job->arena, path));
    }
}

static bool is_guarded(const Call *call, const char *absolute)
{
    return places_classify(call->job->places, job_resolve(call->job, absolute), false) >=
           PLACE_SENSITIVE;
}

/* A word of unknown meaning is a path only when it plainly is one that matters. */
static void judge_argument(Call *call, const ShellWord *word)
{
    Arena *arena = call->job->arena;
    const size_t name_length = strcspn(word->text, "=");
    if (word->text[0] == '-' && word->text[name_length] && word->kind == WORD_LITERAL) {
        word = word_after(arena, word, name_length + 1);
    }
    const char *text = word->text;
    if (word->kind != WORD_LITERAL) {
        if (word->kind == WORD_GLOB || text[0] == '/') {
            judge_path(call, ROLE_KEY, word);
        }
        return;
    }
    const bool may_leave = text[0] == '/' || strstr(text, "..");
    const bool may_matter = may_leave || path_name(text)[0] == '.' || text[0] == '.';
    const bool may_be_secret =
        secret_naming(places_secret_kinds(call->job->places), text) != SECRET_NEVER;
    if ((!may_matter && !may_be_secret) || !text[strspn(text, "/")]) {
        return;
    }
    for (size_t i = 0; i < call->scope.directories.count; i++) {
        const char *absolute = path_join(arena, call->scope.directories.items[i], text);
        if (file_exists(absolute) ? may_matter || is_guarded(call, absolute)
                                  : may_leave && is_guarded(call, absolute)) {
            judge_literal(call, ROLE_KEY, absolute);
        }
    }
}

void judge_path(Call *call, Role role, const ShellWord *word)
{
    const bool is_stream = word_is(word, "-") && (role == ROLE_WRITE || !role_writes(role));
    if (word->kind == WORD_PIPE || is_stream || word_is(word, "")) {
        return;
    }
    call->part.reads_computed_path |= word->kind != WORD_LITERAL && role == ROLE_READ;
    if (role == ROLE_REMOVE) {
        removals_note(call, word);
    }
    if (role == ROLE_ARGUMENT) {
        judge_argument(call, word);
        return;
    }
    if ((word->kind == WORD_COMPUTED && word->pattern[0] == '*') ||
        strlen(word->text) >= PATH_MAX) {
        judge_unknown_path(call, role, word);
        return;
    }
    const bool absolute = (word->kind == WORD_LITERAL ? word->text : word->pattern)[0] == '/';
    if (!absolute && call->scope.directory_unknown) {
        ShellWord below = *word;
        below.pattern = str_format(call->job->arena, "*/%s", word->pattern);
        judge_unknown_path(call, role, &below);
    }
    for (size_t i = 0; i < (absolute ? 1 : call->scope.directories.count); i++) {
        const char *base = absolute ? "/" : call->scope.directories.items[i];
        if (word->kind == WORD_LITERAL) {
            judge_literal(call, role, path_join(call->job->arena, base, word->text));
        } else {
            judge_pattern(call, role, word, base);
        }
    }
}

static bool names_directory(const Call *call, const char *text)
{
    const Strings *directories = &call->scope.directories;
    return str_ends_with(text, "/") ||
           (directories->count &&
            file_is_directory(path_join(call->job->arena, directories->items[0], text)));
}

void judge_destination(Call *call, Words sources)
{
    Arena *arena = call->job->arena;
    const ShellWord *destination = call->destination;
    bool whole = destination->kind != WORD_LITERAL || !names_directory(call, destination->text);
    bool placed = false;
    for (size_t i = 0; !whole && i < sources.count; i++) {
        const ShellWord *source = &sources.items[i];
        const char *name = path_name(source->text);
        if (source == destination) {
            continue;
        }
        whole = source->kind != WORD_LITERAL || !name[strspn(name, ".")] || strchr(name, ':');
        if (!whole) {
            const ShellWord file = shell_literal(arena, path_join(arena, destination->text, name));
            judge_path(call, ROLE_WRITE, &file);
            placed = true;
        }
    }
    if (whole || !placed) {
        judge_path(call, ROLE_WRITE, destination);
    }
}

void judge_directory_change(Call *call, const ShellWord *word)
{
    Job *job = call->job;
    if (word->kind != WORD_LITERAL || call->scope.directories.count > MOST_DIRECTORIES) {
        judge_path(call, ROLE_LIST, word);
        call->scope.directory_unknown = true;
        return;
    }
    Strings entered = {0};
    const bool absolute = word->text[0] == '/';
    for (size_t i = 0; !word_is(word, "-") && i < (absolute ? 1 : call->scope.directories.count);
         i++) {
        const char *base = absolute ? "/" : call->scope.directories.items[i];
        const char *path = job_resolve(job, path_join(job->arena, base, word->text));
        strings_push_unique(job->arena, &entered, path);
        /* The directories above the workspace can be entered without being readable. */
        if (!path_within(path, job->places->workspace.root)) {
            judge_resolved_path(call, ROLE_LIST, path);
        }
    }
    call->scope.directories = entered;
    call->scope.directory_unknown &= !absolute;
}

void judge_working_directory(Call *call)
{
    const Places *places = call->job->places;
    for (size_t i = 0; call->part.writes_workspace && i < call->scope.directories.count; i++) {
        const char *path = job_resolve(call->job, call->scope.directories.items[i]);
        if (!path_within(path, places->host->home) && !path_within(path, places->workspace.root) &&
            places_classify(places, path, false) == PLACE_OUTSIDE) {
            judge_resolved_path(call, ROLE_WRITE, path);
        }
    }
}
