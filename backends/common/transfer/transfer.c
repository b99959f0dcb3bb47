#include "backends/common/transfer/parts.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/preview_store.h"

static bool admits_path(const Places *places, const Capability *held, Error *why)
{
    const bool writing = held->kind == CAP_WRITE;
    const Place place = places_classify(places, held->value, writing);
    if (place >= PLACE_SENSITIVE) {
        return error_set(why, "%s is sensitive, and is never copied", held->value);
    }
    /* The other side has a system and a /tmp of its own. */
    return path_within(places->workspace.root, held->value) || place <= PLACE_PRIVATE ||
           error_set(why, "only the workspace is copied, and %s is outside it", held->value);
}

bool transfer_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                     Error *why)
{
    (void)arena;
    if (capabilities->full_access) {
        return error_set(why, "a copy of the workspace cannot give full access to this machine");
    }
    if (places->workspace.holds_home) {
        return error_set(why, "the workspace holds the home directory, which is never copied");
    }
    for (size_t i = 0; i < capabilities->access.count; i++) {
        const Capability *held = &capabilities->access.items[i];
        if (held->kind == CAP_SOCKET) {
            return error_set(why, "a command in a copy cannot reach the socket %s", held->value);
        }
        if (held->kind == CAP_LISTEN) {
            return error_set(why, "a command in a copy cannot listen on port %s", held->value);
        }
        if ((held->kind == CAP_READ || held->kind == CAP_WRITE) &&
            !admits_path(places, held, why)) {
            return false;
        }
    }
    return true;
}

void transfer_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                   Strings *gaps)
{
    (void)capabilities;
    strings_push(arena, gaps,
                 "the command works on a copy at another path: a write that is not granted "
                 "succeeds there, and is dropped");
    const Workspace *workspace = places ? &places->workspace : NULL;
    if (workspace && workspace->git_common &&
        !path_within(workspace->root, workspace->git_common)) {
        strings_push(arena, gaps, "the repository lies outside the workspace, and is not copied");
    }
}

static bool writes_workspace(Arena *arena, const RunSpec *spec)
{
    const Strings writable = capset_values(arena, &spec->capabilities->access, CAP_WRITE);
    for (size_t i = 0; i < writable.count; i++) {
        if (path_within(spec->places->workspace.root, writable.items[i])) {
            return true;
        }
    }
    return false;
}

bool transfer_begin(Arena *arena, const RunSpec *spec, Transfer *transfer, Error *error)
{
    *transfer = (Transfer){.arena = arena,
                           .spec = spec,
                           .sent = ARENA_NEW(arena, Inventory),
                           .returns = writes_workspace(arena, spec)};
    if (!archive_helper(arena, spec->places->host, error) ||
        !scratch_open(arena, spec->places->host, &transfer->scratch, error)) {
        return false;
    }
    transfer->directory = transfer->scratch.path;
    transfer->outgoing = path_join(arena, transfer->directory, "outgoing.tar");
    transfer->incoming = path_join(arena, transfer->directory, "incoming.tar");
    transfer->sent->began_ns = preview_store_past_moment();
    return pack_workspace(transfer, error);
}

/* The rest may hold the run's variables. */
static void keep_only_incoming(const Transfer *transfer, Strings *notes)
{
    Arena *arena = transfer->arena;
    Strings names = {0};
    Error error;
    bool going = directory_list(arena, transfer->directory, &names, &error);
    for (size_t i = 0; going && i < names.count; i++) {
        const char *path = path_join(arena, transfer->directory, names.items[i]);
        going = str_equal(path, transfer->incoming) || tree_remove(path, &error);
    }
    if (!going) {
        strings_push(arena, notes, str_copy(arena, error.message));
    }
}

void transfer_end(Transfer *transfer, Strings *notes)
{
    if (!transfer->directory) {
        return;
    }
    const bool keeps = transfer->sent->keeps_incoming;
    if (keeps) {
        keep_only_incoming(transfer, notes);
    }
    scratch_close(transfer->arena, &transfer->scratch, keeps, notes);
    transfer->directory = NULL;
}
