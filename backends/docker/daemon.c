#include "backends/docker/daemon.h"

#include "engine/base/encoding.h"
#include "engine/base/path.h"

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

bool daemon_find(Arena *arena, const Host *host, Daemon *daemon, Error *error)
{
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

static const char *read_text(Arena *arena, const char *path, const char *const keys[])
{
    json_auto_t *root = json_load_file(path, 0, NULL);
    const json_t *value = root;
    for (size_t i = 0; keys[i]; i++) {
        value = json_object_get(value, keys[i]);
    }
    const char *text = json_is_string(value) ? str_copy(arena, json_string_value(value)) : NULL;
    return text;
}

/* Docker keeps each context in a directory that is named by the SHA-256 of its name. */
static const char *context_address(Arena *arena, const Host *host)
{
    const char *directory = environment_get(&host->environment, "DOCKER_CONFIG");
    directory = directory && *directory ? directory : path_join(arena, host->home, ".docker");
    const char *name = environment_get(&host->environment, "DOCKER_CONTEXT");
    if (!name || !*name) {
        name = read_text(arena, path_join(arena, directory, "config.json"),
                         (const char *[]){"currentContext", NULL});
    }
    if (!name) {
        return NULL;
    }
    return read_text(arena,
                     str_format(arena, "%s/contexts/meta/%s/meta.json", directory,
                                sha256_hex(arena, name, strlen(name))),
                     (const char *[]){"Endpoints", "docker", "Host", NULL});
}

bool daemon_looks_remote(Arena *arena, const Host *host)
{
    const char *client = setting_text(host, DOCKER_NAME, "client", "docker");
    const bool is_podman = str_ends_with(client, "podman");
    const char *address =
        environment_get(&host->environment, is_podman ? "CONTAINER_HOST" : "DOCKER_HOST");
    if (is_podman || (address && *address)) {
        return copies(host, is_remote_address(address));
    }
    return copies(host, is_remote_address(context_address(arena, host)));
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
    daemon->is_remote = daemon_looks_remote(arena, daemon->host) ||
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
    json_auto_t *version =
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
    if (!daemon->is_podman) {
        return locate_docker(daemon, error);
    }
    daemon->is_remote = daemon_looks_remote(arena, host) || copies(host, has_server);
    daemon->is_rootless = geteuid() != 0;
    daemon->is_direct = !has_server;
    return true;
}
