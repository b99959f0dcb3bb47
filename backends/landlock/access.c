#include "backends/landlock/access.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/environment.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/scratch.h"
#include "engine/sandbox/view/caches.h"
#include "engine/sandbox/view/plan.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A rule needs something to hold on to, so a granted path that is missing is made beforehand. */
typedef struct {
    const char *path;
    bool is_directory;
} Blank;

struct Access {
    Arena *arena;
    const RunSpec *spec;
    FsView view;
    VECTOR(Blank) blanks;
};

/* A blank file bears this time until the command writes it. */
static const struct timespec UNTOUCHED[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1}};

static bool is_hidden(const ViewEntry *entry)
{
    return entry->access == VIEW_HIDDEN || entry->origin == ORIGIN_EMPTY;
}

static bool holds_hidden(const FsView *view, const char *path)
{
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (is_hidden(entry) && path_within(path, entry->path)) {
            return true;
        }
    }
    return false;
}

/* Rules only allow, so a tree with something hidden in it is allowed piece by piece. */
static void allow_reading(Access *access, Ruleset *ruleset, const char *path)
{
    Arena *arena = access->arena;
    if (!holds_hidden(&access->view, path)) {
        ruleset_add(arena, ruleset, path, RULE_READ);
        return;
    }
    Strings names = {0};
    Error ignored;
    if (is_hidden(view_at(&access->view, path)) || !directory_list(arena, path, &names, &ignored)) {
        return;
    }
    ruleset_add(arena, ruleset, path, RULE_LIST);
    for (size_t i = 0; i < names.count; i++) {
        allow_reading(access, ruleset, path_join(arena, path, names.items[i]));
    }
}

/* If this fails, the command meets the same error and reports it. */
static void make_blank(Access *access, const char *path, bool is_directory)
{
    const char *parent = path_parent(access->arena, path);
    if (!file_exists(parent)) {
        make_blank(access, parent, true);
    }
    AUTO_CLOSE int directory = scratch_open_directory(parent);
    const char *name = path_name(path);
    const bool made = is_directory
                          ? mkdirat(directory, name, ACCESSPERMS) == 0
                          : mknodat(directory, name, S_IFREG | DEFFILEMODE, 0) == 0 &&
                                utimensat(directory, name, UNTOUCHED, AT_SYMLINK_NOFOLLOW) == 0;
    if (made) {
        VECTOR_PUSH(access->arena, &access->blanks, (Blank){path, is_directory});
    }
}

static void remove_blanks(const Access *access)
{
    for (size_t i = access->blanks.count; i-- > 0;) {
        const Blank *blank = &access->blanks.items[i];
        AUTO_CLOSE int directory = scratch_open_directory(path_parent(access->arena, blank->path));
        const char *name = path_name(blank->path);
        struct stat status;
        if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            (blank->is_directory || (!status.st_size && status.st_mtime == UNTOUCHED[1].tv_sec))) {
            /* A directory that came to be used refuses to go, as it should. */
            (void)unlinkat(directory, name, blank->is_directory ? AT_REMOVEDIR : 0);
        }
    }
}

static void allow_view(Access *access, Ruleset *ruleset)
{
    for (size_t i = 0; i < access->view.entries.count; i++) {
        const ViewEntry *entry = &access->view.entries.items[i];
        if (entry->shape == SHAPE_MISSING) {
            make_blank(access, entry->path, false);
        }
        if (entry->access == VIEW_WRITE) {
            ruleset_add(access->arena, ruleset, entry->source, RULE_WRITE);
        } else if (entry->access == VIEW_READ && entry->origin == ORIGIN_HOST) {
            allow_reading(access, ruleset, entry->path);
        }
    }
}

/* POSIX semaphores live in /dev/shm, which is shared with the host. */
static bool may_share_memory(const Places *places)
{
    return !path_within("/dev/shm", places->workspace.root) &&
           !protect_holds_any("/dev/shm", &places->own);
}

static void allow_kernel_files(Arena *arena, const RunSpec *spec, Ruleset *ruleset)
{
    const Places *places = spec->places;
    ruleset_add(arena, ruleset, "/proc", RULE_READ);
    for (size_t i = 0; i < places->devices.count; i++) {
        ruleset_add(arena, ruleset, places->devices.items[i], RULE_WRITE);
    }
    if (may_share_memory(places)) {
        ruleset_add(arena, ruleset, "/dev/shm", RULE_WRITE);
    }
    const Strings sockets = capset_values(arena, &spec->capabilities->access, CAP_SOCKET);
    for (size_t i = 0; i < sockets.count; i++) {
        ruleset_add(arena, ruleset, sockets.items[i], RULE_CONNECT);
    }
}

Access *access_prepare(Arena *arena, const RunSpec *spec, Ruleset *ruleset, Strings *environment,
                       Error *error)
{
    Access *access = ARENA_NEW(arena, Access);
    *access = (Access){.arena = arena, .spec = spec};
    ruleset->abi = landlock_abi(spec->places->host);
    if (!view_plan(arena, spec, &access->view, error) ||
        !scratch_make_private(arena, &access->view, error) ||
        !directory_make(arena, spec->session_tmp, error)) {
        return NULL;
    }
    allow_view(access, ruleset);
    view_announce_caches(arena, spec->places->host, &access->view, environment);
    allow_kernel_files(arena, spec, ruleset);
    ruleset_add(arena, ruleset, spec->session_tmp, RULE_WRITE);
    environment_set(arena, environment, "TMPDIR", spec->session_tmp);
    return access;
}

void access_finish(Access *access, Strings *notes)
{
    remove_blanks(access);
    protect_finish(access->arena, access->spec, &access->view.guarded, notes);
}

static bool refuse(Error *why, const char *tree, const char *path)
{
    return error_set(why,
                     "the landlock backend cannot grant %s, because it could not keep %s closed; "
                     "grant a narrower path",
                     tree, path);
}

/* Reading can go around a hidden file. Writing cannot, and for secret files that is a declared gap.
 */
static bool is_exposed(const ViewEntry *hidden, CapKind kind)
{
    if (hidden->access != VIEW_HIDDEN || hidden->cause == CAUSE_SECRET_FILE) {
        return false;
    }
    return kind == CAP_WRITE || (hidden->shape == SHAPE_DIRECTORY && hidden->cause != CAUSE_DENIED);
}

static bool admits_tree(const Places *places, const FsView *view, const Capability *grant,
                        Error *why)
{
    for (size_t i = 0; i < places->own.count; i++) {
        if (path_within(grant->value, places->own.items[i])) {
            return refuse(why, grant->value, places->own.items[i]);
        }
    }
    if (grant->kind == CAP_READ && path_within_any(&places->system, grant->value)) {
        return true;
    }
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (path_within(grant->value, entry->path) && is_exposed(entry, grant->kind)) {
            return refuse(why, grant->value, entry->path);
        }
    }
    return true;
}

bool access_admits(Arena *arena, const Places *places, const Capabilities *capabilities, Error *why)
{
    const RunSpec spec = {.places = places, .capabilities = capabilities};
    FsView view;
    if (!view_plan(arena, &spec, &view, why)) {
        return false;
    }
    for (size_t i = 0; i < capabilities->access.count; i++) {
        const Capability *grant = &capabilities->access.items[i];
        if ((grant->kind == CAP_READ || grant->kind == CAP_WRITE) &&
            !admits_tree(places, &view, grant, why)) {
            return false;
        }
    }
    return true;
}

void access_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                 Strings *gaps)
{
    const int abi = landlock_abi(places->host);
    if (!capabilities || capset_has_kind(&capabilities->access, CAP_WRITE)) {
        strings_push(arena, gaps, ".git, protected names and start-up files are writable");
        strings_push(arena, gaps, ".env files in a writable tree can be read");
        strings_push(arena, gaps, "a single outside file cannot be removed or replaced");
        if (abi < LANDLOCK_ABI_RENAME) {
            strings_push(arena, gaps, "renaming between directories fails (needs Landlock ABI 2)");
        }
    }
    strings_push(arena, gaps, "any file's mode and times can be read and changed");
    strings_push(arena, gaps, "no private /tmp or /dev/shm; TMPDIR is private");
}
