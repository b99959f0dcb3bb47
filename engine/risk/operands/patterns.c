/* Paths that are globs or partly computed, judged as all that they could be. */
#include "engine/risk/call.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#define VARIABLE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_{}"

/* How much of an fnmatch pattern is whole components without a wildcard. */
static size_t fixed_length(const char *pattern)
{
    size_t length = 0;
    for (size_t i = 0; pattern[i] && !strchr("*?[", pattern[i]); i++) {
        i += pattern[i] == '\\' && pattern[i + 1] ? 1 : 0;
        length = pattern[i] == '/' ? i + 1 : length;
    }
    return length;
}

static const char *unescape(Arena *arena, const char *pattern, size_t length)
{
    Text text = text_new(arena);
    for (size_t i = 0; i < length; i++) {
        i += pattern[i] == '\\' && i + 1 < length ? 1 : 0;
        text_add_char(&text, pattern[i]);
    }
    return text_string(&text);
}

static void judge_reach(Call *call, Role role, const char *directory, const char *glob)
{
    Strings reached = {0};
    glob_targets(call, directory, glob, role, &reached);
    for (size_t i = 0; i < reached.count; i++) {
        judge_resolved_path(call, role, reached.items[i]);
    }
}

/* Appends the names in `directory` that match. False when it could not look at them all. */
static bool list_matches(Job *job, const char *directory, const char *glob, bool only_links,
                         Strings *names)
{
    DIR *stream = job->names_budget ? opendir(directory) : NULL;
    if (!stream) {
        return false;
    }
    for (const struct dirent *entry = readdir(stream); entry && job->names_budget;
         entry = readdir(stream)) {
        job->names_budget--;
        if ((!only_links || entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN) &&
            fnmatch(glob, entry->d_name, FNM_PERIOD) == 0) {
            strings_push(job->arena, names, str_copy(job->arena, entry->d_name));
        }
    }
    closedir(stream);
    return job->names_budget > 0;
}

void glob_list(Job *job, const char *base, const char *pattern, Strings *paths)
{
    Arena *arena = job->arena;
    const size_t fixed = fixed_length(pattern);
    const char *directory = path_join(arena, base, unescape(arena, pattern, fixed));
    const char *glob = pattern + fixed;
    const size_t length = strcspn(glob, "/");
    const char *rest = glob + length + strspn(glob + length, "/");
    Strings names = {0};
    list_matches(job, directory, str_copy_n(arena, glob, length), false, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, directory, names.items[i]);
        if (*rest) {
            glob_list(job, path, rest, paths);
        } else {
            strings_push(arena, paths, path);
        }
    }
}

bool glob_could_be_flag(Call *call, const ShellWord *word)
{
    const Strings *directories = &call->scope.directories;
    bool certain =
        word->text[0] != '-' && !call->scope.directory_unknown && !call->job->has_changed_files;
    Strings dashed = {0};
    for (size_t i = 0; certain && i < directories->count; i++) {
        certain = list_matches(call->job, directories->items[i], "-*", false, &dashed);
    }
    return !certain || dashed.count;
}

/* A match may be a link to a guarded path. The sandbox stops those that are not found here. */
static void judge_links(Call *call, Role role, const char *directory, const char *glob)
{
    Job *job = call->job;
    const size_t length = strcspn(glob, "/");
    Strings links = {0};
    list_matches(job, directory, str_copy_n(job->arena, glob, length), true, &links);
    for (size_t i = 0; i < links.count; i++) {
        const char *target = job_resolve(job, path_join(job->arena, directory, links.items[i]));
        if (places_classify(job->places, target, role_writes(role)) >= PLACE_SENSITIVE) {
            judge_resolved_path(call, role, target);
        } else if (glob[length] && glob[length + 1]) {
            judge_reach(call, role, target, glob + length + 1);
        }
    }
}

static void remove_if_matched(Call *call, const char *pattern, const char *path)
{
    for (; path && path[1]; path = path_parent(call->job->arena, path)) {
        if (fnmatch(pattern, path, FNM_PATHNAME | FNM_PERIOD) == 0) {
            judge_whole_removal(call, path);
        }
    }
}

/* The trees whose loss matters most, and that the glob could name. */
static void judge_removed_trees(Call *call, const char *directory, const char *glob)
{
    Arena *arena = call->job->arena;
    const Places *places = call->job->places;
    const Catalogue *catalogue = call->job->analyser->catalogue;
    const char *pattern =
        path_normalise(arena, path_join(arena, path_escape_glob(arena, directory), glob));
    judge_protected_files(call, pattern);
    remove_if_matched(call, pattern, places->workspace.root);
    if (places->workspace.git_common) {
        remove_if_matched(call, pattern, path_join(arena, places->workspace.git_common, "objects"));
    }
    for (size_t i = 0; i < catalogue->blocked.count; i++) {
        const Strings *trees = &catalogue->blocked.items[i].removes;
        for (size_t k = 0; k < trees->count; k++) {
            remove_if_matched(call, pattern,
                              path_expand_home(arena, places->host->home, trees->items[k]));
        }
    }
}

/* /dev/sd? is some disk: one completion of its name stands for them all. */
static void judge_some_device(Call *call, const char *directory, const char *glob)
{
    static const char *const ENDINGS[] = {"a", "0"};
    Arena *arena = call->job->arena;
    const char *start = path_join(arena, directory, unescape(arena, glob, strcspn(glob, "*?[")));
    call_raise(call, RISK_DANGEROUS, "writes a device that could be a disk");
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        VECTOR_PUSH(arena, &call->targets,
                    (Target){str_format(arena, "%s%s", start, ENDINGS[i]), false});
    }
}

void judge_pattern(Call *call, Role role, const ShellWord *word, const char *base)
{
    Arena *arena = call->job->arena;
    const char *pattern = path_join(arena, path_escape_glob(arena, base), word->pattern);
    if (strstr(pattern + fixed_length(pattern), "/..")) {
        pattern = path_normalise(arena, pattern);
    }
    const size_t fixed = fixed_length(pattern);
    const char *directory = job_resolve(call->job, unescape(arena, pattern, fixed));
    const char *glob = pattern + fixed;
    const bool everything = word->kind == WORD_GLOB && !glob[strspn(glob, "*/")];
    if (everything && role == ROLE_REMOVE) {
        judge_whole_removal(call, directory);
    }
    const size_t targets = call->targets.count;
    if (everything || word->kind == WORD_GLOB || role_writes(role) || !str_equal(directory, "/")) {
        judge_resolved_path(call, role, directory);
    }
    if (!everything && role == ROLE_CHANGE) {
        call->targets.count = targets; /* changing some files below / is not changing / */
    }
    judge_reach(call, role, directory, glob);
    if (word->kind == WORD_GLOB && role != ROLE_LIST && !str_equal(glob, "**")) {
        judge_secret_files(
            call, role,
            path_normalise(arena, path_join(arena, path_escape_glob(arena, directory), glob)));
    }
    if (role == ROLE_WRITE &&
        (str_equal(directory, "/dev") || path_within("/dev/disk", directory) ||
         str_equal(directory, "/dev/mapper"))) {
        judge_some_device(call, directory, glob);
    }
    if (word->kind == WORD_GLOB && (role == ROLE_REMOVE || role == ROLE_MOVE)) {
        judge_removed_trees(call, directory, glob);
    } else if (word->kind == WORD_GLOB && role != ROLE_LIST) {
        judge_links(call, role, directory, glob);
    }
}

/* Where a word's computed start almost certainly leads, as ~ does after `source`. NULL if that is
 * not known. `length` gets the length of that start. */
static const char *presumed_start(const Call *call, const char *text, size_t *length)
{
    const Places *places = call->job->places;
    const Strings *directories = &call->scope.directories;
    const char *here =
        directories->count == 1 && !call->scope.directory_unknown ? directories->items[0] : NULL;
    const char *const STARTS[][2] = {
        {"~", places->host->home},
        {"$HOME", places->host->home},
        {"${HOME}", places->host->home},
        {"$PWD", here},
        {"${PWD}", here},
        {"$(git rev-parse --show-toplevel)", places->workspace.root},
        {"`git rev-parse --show-toplevel`", places->workspace.root},
    };
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        *length = strlen(STARTS[i][0]);
        if (str_starts_with(text, STARTS[i][0]) && (!text[*length] || text[*length] == '/')) {
            return STARTS[i][1];
        }
    }
    return NULL;
}

/* The path inside ${NAME:-PATH} or $(realpath PATH), when the text starts with one. */
static const char *enclosed_start(const Call *call, const char *text, size_t *length)
{
    static const char *const OPENINGS[] = {"$(realpath ", "$(readlink -f "};
    const char *inner = NULL;
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        inner = str_starts_with(text, OPENINGS[i]) ? text + strlen(OPENINGS[i]) : inner;
    }
    const char *after_name = text[0] ? text + 1 + strspn(text + 1, VARIABLE_CHARACTERS) : text;
    if (str_starts_with(text, "${") && str_starts_with(after_name, ":-") &&
        text + strcspn(text, "}") > after_name) {
        inner = after_name + strlen(":-");
    }
    const size_t size = inner ? strcspn(inner, ")}$`'\" ") : 0;
    if (!size || (inner[size] != ')' && inner[size] != '}')) {
        return NULL;
    }
    Arena *arena = call->job->arena;
    *length = (size_t)(inner - text) + size + 1;
    return path_expand_home(arena, call->job->places->host->home, str_copy_n(arena, inner, size));
}

static void judge_presumed_path(Call *call, Role role, const ShellWord *word)
{
    Arena *arena = call->job->arena;
    size_t length = 0;
    const char *start = presumed_start(call, word->text, &length);
    start = start ? start : enclosed_start(call, word->text, &length);
    const char *rest = start ? word->text + length : "";
    if (!start || strpbrk(rest, "$`") || strlen(start) + strlen(rest) >= PATH_MAX) {
        return;
    }
    ShellWord presumed = shell_literal(arena, str_format(arena, "%s%s", start, rest));
    if (path_has_glob(rest)) {
        presumed.kind = WORD_GLOB;
        presumed.pattern = str_format(arena, "%s%s", path_escape_glob(arena, start), rest);
    }
    judge_path(call, role, &presumed);
}

/* $NAME/ and all that is in it, which is the root when the variable is empty. */
static bool is_root_when_empty(const char *text)
{
    const char *rest = text[0] == '$' ? text + 1 + strspn(text + 1, VARIABLE_CHARACTERS) : text;
    return rest != text && rest[0] == '/' && !rest[strspn(rest, "/*")];
}

/* A name such as *.tfvars is too often a tracked file's, so it is left to the sandbox. */
static bool is_surely_secret(const Call *call, const char *pattern)
{
    return path_name(pattern)[0] == '.' && places_has_secret_name(call->job->places, pattern);
}

/* The sandbox bounds a path that starts with an unknown piece. Its end may still be telling. */
void judge_unknown_path(Call *call, Role role, const ShellWord *word)
{
    const char *slash = strchr(word->pattern, '/');
    if (role_writes(role)) {
        call_raise(call, RISK_CAUTION, role_reason(role));
        call->part.writes_workspace = true;
    }
    if (word->kind == WORD_COMPUTED) {
        judge_presumed_path(call, role, word);
    }
    if (role == ROLE_REMOVE && is_root_when_empty(word->text)) {
        call_raise(call, RISK_DANGEROUS, "removes everything if a variable is empty");
    }
    if (slash && role != ROLE_LIST && is_surely_secret(call, slash)) {
        judge_sensitive(call, role, word->text);
    } else if (slash && slash[1] == '.' && !strchr("*?[", slash[2])) {
        judge_reach(call, role, call->job->places->host->home, slash + 1);
    }
}
