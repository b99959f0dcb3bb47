#include "engine/pipeline/request.h"

#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/base/path.h"
#include "engine/config/address.h"
#include "engine/config/lists.h"

#include <inttypes.h>
#include <sys/stat.h>

const char *command_text(Arena *arena, const CommandText *command)
{
    return command->line ? command->line : escape_shell_words(arena, &command->argv);
}

static bool resolve_path(Arena *arena, const Host *host, Capability *capability, Error *error)
{
    const char *name = CAP_KIND_NAMES[capability->kind];
    if (!*capability->value) {
        return error_set(error, "--%s: the path is empty", name);
    }
    const char *written = path_expand_home(arena, host->home, capability->value);
    capability->value = path_resolve(arena, path_join(arena, host->cwd, written));
    struct stat status;
    if (capability->kind == CAP_WRITE) {
        return true;
    }
    if (stat(capability->value, &status) != 0) {
        return error_errno(error, "--%s %s", name, capability->value);
    }
    return capability->kind != CAP_SOCKET || S_ISSOCK(status.st_mode) ||
           error_set(error, "--socket %s: it is not a socket", capability->value);
}

static bool resolve_one(Arena *arena, const Host *host, Capability *capability, Error *error)
{
    const char *value = capability->value;
    Address address;
    switch (capability->kind) {
    case CAP_NET:
        return address_parse(value, &address) ||
               error_set(error, "--net: expected HOST, HOST:PORT or all, found '%s'", value);
    case CAP_LISTEN:
        return port_parse(value, &address.port) ||
               error_set(error, "--listen: expected a port from 1 to 65535, found '%s'", value);
    case CAP_ENV:
        return (is_variable_pattern(value) && !path_has_glob(value)) ||
               error_set(error, "--env: expected a variable's name, found '%s'", value);
    default:
        return resolve_path(arena, host, capability, error);
    }
}

static void add_raised_limits(Arena *arena, const Workspace *workspace, const Request *request,
                              CapSet *requested)
{
    const Capabilities usual = mode_capabilities(arena, MODE_WORKSPACE_WRITE, workspace);
    if (request->timeout_ms > usual.timeout_ms) {
        const int64_t seconds = (request->timeout_ms + MS_PER_SECOND - 1) / MS_PER_SECOND;
        capset_add(arena, requested, CAP_TIMEOUT, str_format(arena, "%" PRId64, seconds));
    }
    if (request->memory_mb > usual.memory_mb) {
        capset_add(arena, requested, CAP_MEMORY, str_format(arena, "%" PRId64, request->memory_mb));
    }
}

bool request_resolve(Arena *arena, const Host *host, const Workspace *workspace,
                     const Request *request, CapSet *requested, Error *error)
{
    for (size_t i = 0; i < request->access.count; i++) {
        Capability capability = request->access.items[i];
        if (!resolve_one(arena, host, &capability, error)) {
            return false;
        }
        capset_add(arena, requested, capability.kind, capability.value);
    }
    add_raised_limits(arena, workspace, request, requested);
    return true;
}
