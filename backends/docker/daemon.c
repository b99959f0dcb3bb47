#include "backends/docker/daemon.h"

#include "engine/base/path.h"
#include "engine/exec/environment.h"

#include <string.h>
#include <unistd.h>

typedef enum { FILES_AUTO, FILES_MOUNT, FILES_COPY } Files;

const char *const DAEMON_FILES[] = {"auto", "mount", "copy", NULL};

static const char *find_client(Arena *arena, const Host *host, Error *error)
{
    const char *named = setting_text(host, DOCKER_NAME, "client", NULL);
    const char *program = client_find(arena, host, named ? named : "docker");
    if (!program && !named) {
        program = client_find(arena, host, "podman");
    }
    if (!program) {
        error_set(error, "cannot find %s; install Docker or Podman, or set backends.docker.client",
                  named ? named : "docker or podman");
    }
    return program;
}

/* PATH may lead into the workspace, where a command could leave a `docker` or a `runc` for the
 * next run to start unconfined. */
static const Host *without_workspace_programs(Arena *arena, const Host *host)
{
    const char *search = environment_get(&host->environment, "PATH");
    Workspace workspace;
    const bool is_project =
        workspace_find(arena, host, NULL, &workspace, &(Error){0}) && !workspace.holds_home;
    const Strings all = strings_split(arena, search ? search : "", ':');
    Strings kept = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *path = all.items[i];
        const bool is_inside =
            is_project &&
            (path_within(workspace.root, path) ||
             path_within(workspace.root, path_resolve(arena, path_join(arena, "/", path))));
        if (*path == '/' && !is_inside) {
            strings_push(arena, &kept, path);
        }
    }
    Host *changed = ARENA_NEW(arena, Host);
    *changed = *host;
    environment_set(arena, &changed->environment, "PATH",
                    kept.count ? strings_join(arena, &kept, ":") : "/usr/bin:/bin");
    return changed;
}

bool daemon_find(Arena *arena, const Host *host, Daemon *daemon, Error *error)
{
    host = without_workspace_programs(arena, host);
    *daemon = (Daemon){
        .arena = arena, .host = host, .image = setting_text(host, DOCKER_NAME, "image", NULL)};
    if (!daemon->image) {
        return error_set(error, "no image is configured; install Docker or Podman, pull an image "
                                "and name it as backends.docker.image in the config");
    }
    const char *program = find_client(arena, host, error);
    if (!program) {
        return false;
    }
    const Strings arguments = setting_list(arena, host, DOCKER_NAME, "client_arguments");
    daemon->client = STRINGS(arena, program);
    strings_extend(arena, &daemon->client, &arguments);
    return true;
}

Strings daemon_argv(const Daemon *daemon, Strings words)
{
    Strings argv = {0};
    strings_extend(daemon->arena, &argv, &daemon->client);
    strings_extend(daemon->arena, &argv, &words);
    return argv;
}

const char *daemon_ask(const Daemon *daemon, Strings words, Error *error)
{
    const ClientCall call = {.argv = daemon_argv(daemon, words)};
    ClientReply reply;
    return client_expect(daemon->arena, daemon->host, &call, &reply, error)
               ? str_trim(daemon->arena, text_string(&reply.out))
               : NULL;
}

json_t *daemon_ask_json(const Daemon *daemon, Strings words, Error *error)
{
    const char *answer = daemon_ask(daemon, words, error);
    if (!answer) {
        return NULL;
    }
    json_t *object = json_loads(answer, 0, NULL);
    if (!json_is_object(object)) {
        json_decref(object);
        error_set(error, "`%s %s` did not answer with a JSON object", daemon->client.items[0],
                  words.items[0]);
        return NULL;
    }
    return object;
}

/* Even a loopback port may be a tunnel. */
static bool is_remote_address(const char *address)
{
    return address && *address && !str_starts_with(address, "unix://");
}

static bool copies(const Host *host, bool found_remote)
{
    const Files files = (Files)setting_choice(host, DOCKER_NAME, "files", DAEMON_FILES);
    return files == FILES_AUTO ? found_remote : files == FILES_COPY;
}

bool daemon_looks_remote(const Host *host)
{
    const char *client = setting_text(host, DOCKER_NAME, "client", "docker");
    const char *variable = str_ends_with(client, "podman") ? "CONTAINER_HOST" : "DOCKER_HOST";
    return copies(host, is_remote_address(environment_get(&host->environment, variable)));
}

/* Only the client knows how its flags, variables and contexts add up. */
static bool locate_docker(Daemon *daemon, Error *error)
{
    Arena *arena = daemon->arena;
    const char *address = daemon_ask(
        daemon, STRINGS(arena, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"),
        error);
    if (!address) {
        return false;
    }
    daemon->is_remote = daemon_looks_remote(daemon->host) ||
                        copies(daemon->host, !str_starts_with(address, "unix://"));
    if (daemon->is_remote) {
        return true;
    }
    const char *options =
        daemon_ask(daemon, STRINGS(arena, "info", "--format", "{{.SecurityOptions}}"), error);
    daemon->is_rootless = options && strstr(options, "name=rootless");
    return options != NULL;
}

bool daemon_connect(Arena *arena, const Host *host, Daemon *daemon, Error *error)
{
    if (!daemon_find(arena, host, daemon, error)) {
        return false;
    }
    json_t *version =
        daemon_ask_json(daemon, STRINGS(arena, "version", "--format", "{{json .}}"), error);
    if (!version) {
        return error_prefix(error, "the container engine does not answer; start it, or set "
                                   "backends.docker.client");
    }
    const json_t *client = json_object_get(version, "Client");
    const json_t *server = json_object_get(version, "Server");
    const bool has_server = json_is_object(server);
    daemon->is_podman = json_object_get(client, "OsArch") != NULL;
    daemon->version = json_get_string(arena, has_server ? server : client, "Version");
    json_decref(version);
    if (!daemon->is_podman) {
        return locate_docker(daemon, error);
    }
    daemon->is_remote = daemon_looks_remote(host) || copies(host, has_server);
    daemon->is_rootless = geteuid() != 0;
    daemon->is_direct = !has_server;
    return true;
}
