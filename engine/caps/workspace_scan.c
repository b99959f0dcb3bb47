#include "engine/caps/workspace_scan.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/protected.h"

/* Longer than a request takes to be planned, and shorter than any wait for an answer. */
enum { FRESH_MS = 50 };

struct WorkspaceScan {
    Arena *arena;
    SecretKinds *kinds;
    const NameIndex *index;
    const SecretFiles *secrets;
    int64_t finished_ms;
    ProtectedPaths *protected;
    CommandSockets command_sockets;
    bool has_failed;
    Error failure;
};

WorkspaceScan *workspace_scan_new(Arena *arena)
{
    WorkspaceScan *scan = ARENA_NEW(arena, WorkspaceScan);
    scan->arena = arena;
    return scan;
}

const NameIndex *places_name_index(const Places *places, Error *error)
{
    WorkspaceScan *scan = places->scan;
    if (!scan->index && !scan->has_failed) {
        scan->index = name_index_open(scan->arena, places->host, places->workspace.root,
                                      &places->unsearched, &scan->failure);
        scan->has_failed = !scan->index;
        scan->finished_ms = clock_steady_ms();
    }
    if (scan->has_failed) {
        *error = scan->failure;
    }
    return scan->index;
}

SecretKinds *places_secret_kinds(const Places *places)
{
    WorkspaceScan *scan = places->scan;
    if (!scan->kinds) {
        scan->kinds = secret_kinds_new(scan->arena);
    }
    return scan->kinds;
}

const SecretFiles *places_secret_files(const Places *places, Error *error)
{
    WorkspaceScan *scan = places->scan;
    const NameIndex *index = places_name_index(places, error);
    if (index && !scan->secrets) {
        SecretFiles *secrets = ARENA_NEW(scan->arena, SecretFiles);
        *secrets = secret_search(scan->arena, places->host, places->workspace.root, index,
                                 places_secret_kinds(places));
        scan->secrets = secrets;
        scan->finished_ms = clock_steady_ms();
    }
    return scan->secrets;
}

const ProtectedPaths *places_protected(const Places *places)
{
    WorkspaceScan *scan = places->scan;
    Error unsearched; /* which stops a run */
    if (!scan->protected) {
        ProtectedPaths *found = ARENA_NEW(scan->arena, ProtectedPaths);
        *found = protected_search(scan->arena, places, places_name_index(places, &unsearched));
        scan->protected = found;
    }
    return scan->protected;
}

CommandSocket places_command_socket(Arena *arena, const Places *places,
                                    const Capability *capability)
{
    WorkspaceScan *scan = places->scan;
    if ((capability->kind > CAP_WRITE && capability->kind != CAP_SOCKET) ||
        capability->value[0] != '/') {
        return (CommandSocket){0};
    }
    if (!scan->command_sockets.count) {
        scan->command_sockets = command_sockets_list(scan->arena, places->host);
    }
    return command_sockets_find(arena, places->host, &scan->command_sockets, capability);
}

void places_rescan(const Places *places)
{
    *places->scan = (WorkspaceScan){.arena = places->scan->arena, .kinds = places->scan->kinds};
}

void places_rescan_if_old(const Places *places)
{
    if (clock_steady_ms() - places->scan->finished_ms > FRESH_MS) {
        places_rescan(places);
    }
}

bool places_has_secret_name(const Places *places, const char *path)
{
    return secret_naming(places_secret_kinds(places), path) == SECRET_BY_NAME;
}

/* The search finds what a path's own name does not tell, such as the target of a link called .env.
 * The path is judged by itself too, since it may be new, missing or outside the workspace. */
bool places_is_secret_file(const Places *places, const char *path)
{
    const char *root = places->workspace.root;
    const bool is_inside = path_within(root, path);
    Error too_large; /* then no sandbox starts */
    const SecretFiles *secrets =
        is_inside && !str_equal(root, path) ? places_secret_files(places, &too_large) : NULL;
    if (secrets && path_within_any(&secrets->closed, path)) {
        return true;
    }
    Arena *arena = places->scan->arena;
    SecretKinds *kinds = places_secret_kinds(places);
    return (secret_by_itself(arena, places->host, root, kinds, path) ||
            (is_inside && secret_is_named_when_tracked(arena, kinds, path_below(root, path)) &&
             !file_is_directory(path))) &&
           !(is_inside && name_index_leaves_out(arena, root, &places->unsearched, path));
}
