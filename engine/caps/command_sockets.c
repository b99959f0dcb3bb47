#include "engine/caps/command_sockets.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/formats/bundle.h"

#include <string.h>
#include <sys/stat.h>

#define ANY_FOLDER "/**/"

typedef struct {
    Arena *arena;
    const char *path;
    bool is_folder;
    Strings sockets; /* the path itself, or those directly in the folder */
} Subject;

static bool is_socket(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISSOCK(status.st_mode);
}

static const char *resolved_glob(Arena *arena, const char *path)
{
    return path_escape_glob(arena, path_resolve(arena, path));
}

/* NULL when it starts from a variable that is not set. */
static const char *expand_glob(Arena *arena, const Host *host, const char *written)
{
    const char *rest = strchr(written, '/');
    if (rest == written) {
        return written;
    }
    const char *start = host->home;
    if (written[0] == '$') {
        const char *name = written + strlen("${");
        start = environment_get(&host->environment, str_copy_n(arena, name, strcspn(name, "}")));
    }
    return start && start[0] == '/' ? path_join(arena, resolved_glob(arena, start), rest + 1)
                                    : NULL;
}

/* A path stands alone, or after a sign, and ends at a separator: "unix:path=/a,guid=1", "/a,7,0".
 */
static void add_paths_in(Arena *arena, const char *value, Strings *globs)
{
    const Strings addresses = strings_split(arena, value ? value : "", ';');
    for (size_t i = 0; i < addresses.count; i++) {
        const char *address = addresses.items[i];
        const char *path = strchr(address, '/');
        if (path && (path == address || strchr("=:", path[-1]))) {
            strings_push(arena, globs,
                         resolved_glob(arena, str_copy_n(arena, path, strcspn(path, ","))));
        }
    }
}

static Strings globs_of(Arena *arena, const Host *host, const DocNode *row)
{
    Strings globs = {0};
    const Strings paths = bundle_strings(arena, doc_get(row, "paths"));
    for (size_t i = 0; i < paths.count; i++) {
        const char *glob = expand_glob(arena, host, paths.items[i]);
        if (glob) {
            strings_push(arena, &globs, glob);
        }
    }
    const Strings variables = bundle_strings(arena, doc_get(row, "variables"));
    for (size_t i = 0; i < variables.count; i++) {
        add_paths_in(arena, environment_get(&host->environment, variables.items[i]), &globs);
    }
    return globs;
}

static bool matches_whole(Arena *arena, const char *glob, const char *path)
{
    return path_within_glob(glob, path) && !path_within_glob(glob, path_parent(arena, path));
}

/* The socket need not be there yet. In /run, the folders further up hold little else either. */
static bool is_folder_of(const Subject *subject, const char *glob)
{
    const char *path = subject->path;
    if (!subject->is_folder || str_starts_with(glob, ANY_FOLDER) ||
        !path_glob_may_enter(glob, path)) {
        return false;
    }
    return matches_whole(subject->arena, path_parent(subject->arena, glob), path) ||
           (path_within("/run", path) && !path_within_glob(glob, path));
}

static const char *find_match(const Subject *subject, const char *glob)
{
    for (size_t i = 0; i < subject->sockets.count; i++) {
        if (matches_whole(subject->arena, glob, subject->sockets.items[i])) {
            return subject->sockets.items[i];
        }
    }
    return is_folder_of(subject, glob) ? glob : NULL;
}

static Subject subject_of(Arena *arena, const Host *host, const Capability *capability)
{
    const char *path = capability->value;
    Subject subject = {.arena = arena, .path = path};
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (capability->kind == CAP_SOCKET || (exists && S_ISSOCK(status.st_mode))) {
        strings_push(arena, &subject.sockets, path);
    }
    /* These are asked for because of all else that they hold, and their sockets stay closed. */
    const bool is_general = str_equal(path, "/tmp") || path_within(path, host->home);
    subject.is_folder = !is_general && (!exists || S_ISDIR(status.st_mode));
    Strings names = {0};
    Error unreadable;
    if (exists && subject.is_folder && directory_list(arena, path, &names, &unreadable)) {
        for (size_t i = 0; i < names.count; i++) {
            const char *below = path_join(arena, path, names.items[i]);
            if (is_socket(below)) {
                strings_push(arena, &subject.sockets, below);
            }
        }
    }
    return subject;
}

CommandSockets command_sockets_list(Arena *arena, const Host *host)
{
    CommandSockets known = {0};
    const DocNode *rows = bundle_find("data/command_sockets.yaml");
    for (size_t i = 0; i < doc_count(rows); i++) {
        const Strings globs = globs_of(arena, host, doc_at(rows, i));
        const char *reason = doc_text(doc_get(doc_at(rows, i), "reason"));
        for (size_t k = 0; k < globs.count; k++) {
            VECTOR_PUSH(arena, &known, (CommandSocket){globs.items[k], reason});
        }
    }
    return known;
}

CommandSocket command_sockets_find(Arena *arena, const Host *host, const CommandSockets *known,
                                   const Capability *capability)
{
    const Subject subject = subject_of(arena, host, capability);
    for (size_t i = 0; (subject.is_folder || subject.sockets.count) && i < known->count; i++) {
        const char *path = find_match(&subject, known->items[i].path);
        if (path) {
            return (CommandSocket){path, known->items[i].reason};
        }
    }
    return (CommandSocket){0};
}
