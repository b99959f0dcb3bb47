#include "engine/foreign/containers.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"

#include <string.h>
#include <sys/stat.h>

#define UNIX_SCHEME "unix://"

ContainerClient containers_client(const char *program)
{
    if (str_equal(program, "docker") || str_equal(program, "docker-compose")) {
        return CLIENT_DOCKER;
    }
    return str_equal(program, "podman") || str_equal(program, "podman-compose") ? CLIENT_PODMAN
                                                                                : CLIENT_NONE;
}

const char *containers_variable(ContainerClient client)
{
    return client == CLIENT_PODMAN ? "CONTAINER_HOST" : "DOCKER_HOST";
}

static const char *variable(const Host *host, const char *name)
{
    const char *value = environment_get(&host->environment, name);
    return value && *value ? value : NULL;
}

const char *containers_settings(Arena *arena, const Host *host)
{
    const char *chosen = variable(host, "DOCKER_CONFIG");
    return chosen ? path_join(arena, host->cwd, chosen) : path_join(arena, host->home, ".docker");
}

/* NULL when it is missing or broken, which the client is left to report. */
static json_t *load(Arena *arena, const char *path)
{
    Text content = text_new(arena);
    Error unreadable;
    return file_read_text(path, BYTES_PER_MB, &content, &unreadable)
               ? json_loads(text_string(&content), 0, NULL)
               : NULL;
}

/* As NAME=ENDPOINT. Docker allows no equals sign in a name. */
static Strings list_contexts(Arena *arena, const Host *host)
{
    const char *directory = path_join(arena, containers_settings(arena, host), "contexts/meta");
    Strings entries = {0};
    Strings contexts = {0};
    Error none;
    if (!directory_list(arena, directory, &entries, &none)) {
        return contexts;
    }
    for (size_t i = 0; i < entries.count; i++) {
        json_auto_t *meta =
            load(arena, str_format(arena, "%s/%s/meta.json", directory, entries.items[i]));
        const json_t *docker = json_object_get(json_object_get(meta, "Endpoints"), "docker");
        const char *name = json_get_string(arena, meta, "Name");
        const char *endpoint = json_get_string(arena, docker, "Host");
        if (name && endpoint && !strchr(name, '=')) {
            strings_pushf(arena, &contexts, "%s=%s", name, endpoint);
        }
    }
    return contexts;
}

/* The rootless engine's socket where there is one, else the system's. */
static const char *usual_endpoint(Arena *arena, const Host *host, const char *name)
{
    const char *runtime = variable(host, "XDG_RUNTIME_DIR");
    const char *rootless = runtime ? path_join(arena, runtime, name) : NULL;
    const char *path =
        rootless && file_exists(rootless) ? rootless : path_join(arena, "/var/run", name);
    return str_format(arena, UNIX_SCHEME "%s", path);
}

const char *containers_context_endpoint(Arena *arena, const Host *host, const char *context)
{
    if (!context || !*context || str_equal(context, "default")) {
        const char *chosen = variable(host, "DOCKER_HOST");
        return chosen ? chosen : usual_endpoint(arena, host, "docker.sock");
    }
    const Strings contexts = list_contexts(arena, host);
    return environment_get(&contexts, context);
}

const char *containers_endpoint(Arena *arena, const Host *host, ContainerClient client)
{
    const char *chosen = variable(host, containers_variable(client));
    if (chosen) {
        return chosen;
    }
    if (client == CLIENT_PODMAN) {
        return usual_endpoint(arena, host, "podman/podman.sock");
    }
    const char *context = variable(host, "DOCKER_CONTEXT");
    if (!context) {
        json_auto_t *settings =
            load(arena, path_join(arena, containers_settings(arena, host), "config.json"));
        context = json_get_string(arena, settings, "currentContext");
    }
    return containers_context_endpoint(arena, host, context);
}

const char *containers_socket(Arena *arena, const Host *host, const char *endpoint)
{
    return endpoint && str_starts_with(endpoint, UNIX_SCHEME)
               ? path_resolve(arena, path_join(arena, host->cwd, endpoint + strlen(UNIX_SCHEME)))
               : NULL;
}

static bool is_socket_need(const Capability *capability)
{
    struct stat status;
    return capability->kind == CAP_SOCKET ||
           (capability->kind <= CAP_WRITE && stat(capability->value, &status) == 0 &&
            S_ISSOCK(status.st_mode));
}

bool containers_reached_by(Arena *arena, const Host *host, const Capability *capability)
{
    static const char *const NAMES[] = {
        "docker.sock", "docker.raw.sock", "podman.sock", "containerd.sock",
        "crio.sock",   "buildkitd.sock",  NULL};
    if (!is_socket_need(capability)) {
        return false;
    }
    Strings endpoints = STRINGS(arena, usual_endpoint(arena, host, "docker.sock"),
                                containers_context_endpoint(arena, host, NULL),
                                containers_endpoint(arena, host, CLIENT_PODMAN));
    const Strings contexts = list_contexts(arena, host);
    for (size_t i = 0; i < contexts.count; i++) {
        strings_push(arena, &endpoints, strchr(contexts.items[i], '=') + 1);
    }
    for (size_t i = 0; i < endpoints.count; i++) {
        if (str_equal(containers_socket(arena, host, endpoints.items[i]), capability->value)) {
            return true;
        }
    }
    return str_index(NAMES, path_name(capability->value)) >= 0;
}
