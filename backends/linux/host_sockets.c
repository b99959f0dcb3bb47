#include "backends/linux/host_sockets.h"

#include "backends/linux/open_exact.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#define SOCKET_TABLE "/proc/self/net/unix"

/* A grant may be a whole disk. Beyond this, the kernel's table has to do. */
enum { MOST_DIRECTORIES_SEARCHED = 20000 };

typedef struct {
    Arena *arena;
    const char *root; /* of the workspace */
    Strings paths;    /* that may be sockets or FIFOs */
} Search;

static bool is_kernel_tree(const char *path)
{
    return path_within("/sys", path) || path_within("/proc", path) ||
           (path_within("/dev", path) && !path_within("/dev/shm", path));
}

/* It lacks the sockets of other network namespaces, and the paths of those that were renamed or
 * bound by a relative name. So the granted trees are searched too. */
static bool search_table(Search *search, Error *error)
{
    FILE *table = fopen(SOCKET_TABLE, "re");
    if (!table) {
        return error_errno(error, "cannot read %s", SOCKET_TABLE);
    }
    Strings names = {0};
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, table) > 0) {
        const char *name = line + strcspn(line, "/@");
        if (name > line && name[0] == '/' && name[-1] == ' ') {
            strings_push_unique(search->arena, &names,
                                str_copy_n(search->arena, name, strcspn(name, "\n")));
        }
    }
    free(line);
    (void)fclose(table); /* it was only read */
    for (size_t i = 0; i < names.count; i++) {
        strings_push(search->arena, &search->paths, path_resolve(search->arena, names.items[i]));
    }
    return true;
}

static void note_name(void *context, const char *directory, const char *name, NameKind kind)
{
    Search *search = context;
    if (kind == NAME_OTHER) {
        const char *parent =
            *directory ? path_join(search->arena, search->root, directory) : search->root;
        strings_push(search->arena, &search->paths, path_join(search->arena, parent, name));
    }
}

static void search_directory(Search *search, const char *path, Strings *queue)
{
    DIR *directory = opendir(path);
    if (!directory) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (entry->d_type == DT_REG || entry->d_type == DT_LNK || str_equal(entry->d_name, ".") ||
            str_equal(entry->d_name, "..")) {
            continue;
        }
        const char *below = path_join(search->arena, path, entry->d_name);
        const Shape shape = entry->d_type == DT_DIR ? SHAPE_DIRECTORY : view_shape(below);
        if (shape == SHAPE_SPECIAL) {
            strings_push(search->arena, &search->paths, below);
        } else if (shape == SHAPE_DIRECTORY && !str_equal(below, search->root)) {
            strings_push(search->arena, queue, below);
        }
    }
    (void)closedir(directory); /* it was only read */
}

static bool is_outside_grant(const Places *places, const ViewEntry *entry)
{
    const Workspace *workspace = &places->workspace;
    return entry->origin == ORIGIN_HOST && entry->cause == CAUSE_GRANT &&
           !is_kernel_tree(entry->path) && !path_within(workspace->root, entry->path) &&
           !(workspace->git_common && path_within(workspace->git_common, entry->path));
}

/* Level by level, since sockets lie near the top. */
static void search_grants(Search *search, const Places *places, const FsView *view)
{
    Strings queue = {0};
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (entry->shape == SHAPE_SPECIAL) {
            strings_push(search->arena, &search->paths, entry->path);
        } else if (entry->shape == SHAPE_DIRECTORY && is_outside_grant(places, entry)) {
            strings_push(search->arena, &queue, entry->path);
        }
    }
    for (size_t i = 0; i < queue.count && i < MOST_DIRECTORIES_SEARCHED; i++) {
        search_directory(search, queue.items[i], &queue);
    }
}

/* Connecting a datagram socket sends nothing, so the server never learns of it. */
static bool is_dead(const char *path)
{
    AUTO_CLOSE int file = open_exact(AT_FDCWD, path, 0);
    AUTO_CLOSE int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    return file >= 0 && probe >= 0 &&
           snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file) > 0 &&
           connect(probe, (const struct sockaddr *)&address, sizeof address) != 0 &&
           errno == ECONNREFUSED;
}

static bool must_hide(const CapSet *access, const FsView *view, const char *path, bool fifos)
{
    const ViewEntry *around = view_at(view, path);
    struct stat status;
    if (!around || around->origin != ORIGIN_HOST || around->access == VIEW_HIDDEN ||
        lstat(path, &status) != 0) {
        return false;
    }
    if (S_ISFIFO(status.st_mode)) {
        return fifos && around->access == VIEW_READ && !capset_has(access, CAP_READ, path);
    }
    return S_ISSOCK(status.st_mode) && !capset_has(access, CAP_SOCKET, path) &&
           (around->access == VIEW_READ || !is_dead(path));
}

bool host_sockets_hide(Arena *arena, const RunSpec *spec, bool fifos, FsView *view, Error *error)
{
    Search search = {.arena = arena, .root = spec->places->workspace.root};
    const NameIndex *index = places_name_index(spec->places, error);
    if (!index || !search_table(&search, error)) {
        return false;
    }
    name_index_visit(index, note_name, &search);
    search_grants(&search, spec->places, view);
    for (size_t i = 0; i < search.paths.count; i++) {
        const char *path = search.paths.items[i];
        if (must_hide(&spec->capabilities->access, view, path, fifos)) {
            view_put(arena, view,
                     (ViewEntry){.path = path,
                                 .source = path,
                                 .access = VIEW_HIDDEN,
                                 .origin = ORIGIN_HOST,
                                 .cause = CAUSE_SENSITIVE,
                                 .shape = SHAPE_SPECIAL});
        }
    }
    view_sort(view);
    return true;
}

static bool is_toolchain(const Places *places, const ViewEntry *entry)
{
    return entry->origin == ORIGIN_HOST && entry->cause == CAUSE_AMBIENT &&
           !path_within_any(&places->system, entry->path) &&
           !path_within(places->workspace.root, entry->path);
}

static bool is_named_endpoint(const Capability *grant)
{
    struct stat status;
    return (grant->kind == CAP_SOCKET || grant->kind == CAP_READ) &&
           lstat(grant->value, &status) == 0 &&
           (grant->kind == CAP_SOCKET ? S_ISSOCK(status.st_mode) : S_ISFIFO(status.st_mode));
}

Strings host_sockets_plan_overlays(Arena *arena, const RunSpec *spec, FsView *view)
{
    Strings trees = {0};
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (entry->access == VIEW_READ && entry->shape == SHAPE_DIRECTORY &&
            (is_outside_grant(spec->places, entry) || is_toolchain(spec->places, entry))) {
            strings_push(arena, &trees, entry->path);
        }
    }
    const CapSet *access = &spec->capabilities->access;
    for (size_t i = 0; i < access->count; i++) {
        const char *path = access->items[i].value;
        const ViewEntry *around = is_named_endpoint(&access->items[i]) ? view_at(view, path) : NULL;
        if (around && strings_contain(&trees, around->path)) {
            view_add_host(arena, view, path, SHAPE_SPECIAL, VIEW_READ, CAUSE_GRANT);
        }
    }
    view_sort(view);
    return trees;
}
