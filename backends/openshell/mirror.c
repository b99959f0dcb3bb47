/* Runs on a copy in the run's scratch directory, confined by a local backend to which that copy is
 * the workspace. */
#include "backends/common/transfer/client.h"
#include "backends/common/transfer/transfer.h"
#include "backends/openshell/modes.h"
#include "backends/registry.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/workspace_scan.h"

#include <string.h>

enum { TAR_MS = 10 * 60 * MS_PER_SECOND };

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const char *root; /* of the copy */
    Transfer transfer;
    Host host; /* these three are what the inner backend is told */
    Places places;
    Capabilities capabilities;
    Error *error;
} Mirror;

const Backend *openshell_mirror_backend(Arena *arena, const Host *host, Error *why)
{
    for (size_t i = 0; i < BUILT_IN_BACKENDS.count; i++) {
        const Backend *backend = BUILT_IN_BACKENDS.backends[i];
        if (backend->automatic && backend->available(arena, host, why)) {
            return backend;
        }
    }
    error_set(why, "mirror mode needs a local sandbox, and none works here: see `bailiff doctor`");
    return NULL;
}

static const char *moved(const Mirror *mirror, const char *path)
{
    return transfer_path(mirror->arena, mirror->spec, mirror->root, path);
}

/* With the system's tools, because PATH may lead into the workspace. */
static bool run_script(const Mirror *mirror, const char *script, const char *input,
                       const char *output)
{
    Arena *arena = mirror->arena;
    const ClientCall call = {.argv = STRINGS(arena, "/bin/sh", "-c", script),
                             .environment =
                                 STRINGS(arena, "PATH=/usr/bin:/bin:/run/current-system/sw/bin"),
                             .input = input,
                             .output = output,
                             .timeout_ms = TAR_MS};
    ClientReply reply;
    return client_expect(arena, mirror->spec->places->host, &call, &reply, mirror->error) ||
           error_prefix(mirror->error, "cannot copy the workspace");
}

/* The copy lies among Bailiff's files, which never open. All of them beside it stay closed. */
static bool close_around_copy(Mirror *mirror, const char *tree)
{
    Arena *arena = mirror->arena;
    if (!path_within(tree, mirror->root)) {
        strings_push_unique(arena, &mirror->places.own, tree);
        return true;
    }
    for (const char *open = mirror->root; !str_equal(open, tree); open = path_parent(arena, open)) {
        const char *parent = path_parent(arena, open);
        Strings names = {0};
        if (!directory_list(arena, parent, &names, mirror->error)) {
            return false;
        }
        for (size_t i = 0; i < names.count; i++) {
            if (!str_equal(names.items[i], path_name(open))) {
                strings_push(arena, &mirror->places.own, path_join(arena, parent, names.items[i]));
            }
        }
    }
    return true;
}

static bool describe_places(Mirror *mirror)
{
    const Places *real = mirror->spec->places;
    mirror->host = *real->host;
    mirror->host.cwd = transfer_directory(mirror->arena, mirror->spec, mirror->root);
    mirror->places = *real;
    mirror->places.host = &mirror->host;
    mirror->places.scan = workspace_scan_new(mirror->arena);
    mirror->places.own = (Strings){0};
    for (size_t i = 0; i < real->own.count; i++) {
        if (!close_around_copy(mirror, real->own.items[i])) {
            return false;
        }
    }
    /* The real workspace may lie in a tree that every command can read, such as /opt. */
    return close_around_copy(mirror, real->workspace.root) &&
           workspace_find(mirror->arena, &mirror->host, mirror->root, &mirror->places.workspace,
                          mirror->error);
}

static Strings all_moved(const Mirror *mirror, const Strings *words)
{
    Strings result = {0};
    for (size_t i = 0; i < words->count; i++) {
        strings_push(mirror->arena, &result, moved(mirror, words->items[i]));
    }
    return result;
}

static const char *moved_variable(const Mirror *mirror, const char *entry)
{
    Arena *arena = mirror->arena;
    const int name_length = (int)strcspn(entry, "=") + 1;
    if (!strstr(entry, mirror->spec->places->workspace.root) || !strchr(entry, '=')) {
        return entry;
    }
    Text result = text_new(arena);
    text_add_bytes(&result, entry, (size_t)name_length);
    for (const char *rest = entry + name_length; *rest;) {
        const size_t length = strcspn(rest, ":");
        text_addf(&result, "%s%s", moved(mirror, str_copy_n(arena, rest, length)),
                  rest[length] ? ":" : "");
        rest += length + (rest[length] != '\0');
    }
    return text_string(&result);
}

static RunSpec describe_run(Mirror *mirror)
{
    Arena *arena = mirror->arena;
    const RunSpec *real = mirror->spec;
    mirror->capabilities = *real->capabilities;
    mirror->capabilities.access = (CapSet){0};
    for (size_t i = 0; i < real->capabilities->access.count; i++) {
        const Capability *held = &real->capabilities->access.items[i];
        capset_add(arena, &mirror->capabilities.access, held->kind, moved(mirror, held->value));
    }
    RunSpec spec = *real;
    spec.places = &mirror->places;
    spec.capabilities = &mirror->capabilities;
    spec.argv = all_moved(mirror, &real->argv);
    spec.environment = (Strings){0};
    for (size_t i = 0; i < real->environment.count; i++) {
        strings_push(arena, &spec.environment, moved_variable(mirror, real->environment.items[i]));
    }
    return spec;
}

static RunResult run_on_copy(Mirror *mirror, const Backend *inner, const RunHooks *hooks)
{
    Arena *arena = mirror->arena;
    Transfer *transfer = &mirror->transfer;
    const char *name = path_name(mirror->spec->places->workspace.root);
    mirror->root = str_format(arena, "%s/mirror/%s", transfer->directory, name);
    if (!run_script(mirror, transfer_unpack_script(arena, mirror->root, NULL), transfer->outgoing,
                    NULL) ||
        !describe_places(mirror)) {
        return (RunResult){.end = RUN_FAILED};
    }
    const RunSpec spec = describe_run(mirror);
    if (inner->admits && !inner->admits(arena, spec.places, spec.capabilities, mirror->error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    RunResult result = inner->execute(arena, &spec, hooks, mirror->error);
    const bool ran = result.end != RUN_FAILED && result.end != RUN_UNAVAILABLE;
    if (ran && transfer->returns &&
        !(run_script(mirror, transfer_pack_script(arena, mirror->root, NULL), NULL,
                     transfer->incoming) &&
          transfer_accept(transfer, &result.notes, mirror->error))) {
        result.end = RUN_FAILED;
    }
    return result;
}

RunResult openshell_mirror_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                   Error *error)
{
    const Backend *inner = openshell_mirror_backend(arena, spec->places->host, error);
    if (!inner) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    Mirror mirror = {.arena = arena, .spec = spec, .error = error};
    RunResult result = {.end = RUN_FAILED};
    if (transfer_begin(arena, spec, &mirror.transfer, error)) {
        result = run_on_copy(&mirror, inner, hooks);
    }
    transfer_end(&mirror.transfer, &result.notes);
    return result;
}
