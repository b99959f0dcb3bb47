#include "engine/risk/implied_needs/container_needs.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/config/address.h"
#include "engine/foreign/containers.h"

#include <string.h>

/* The value of one of two spellings of a flag before the subcommand, or NULL. */
static const char *global_flag(const Part *part, const char *brief, const char *full)
{
    const Strings *words = &part->words;
    const char *subcommand = part->canonical.count > 1 ? part->canonical.items[1] : NULL;
    for (size_t i = 1; i < words->count && !str_equal(words->items[i], subcommand); i++) {
        const char *word = words->items[i];
        const char *name = str_starts_with(word, full) ? full : brief;
        if (!str_starts_with(word, name)) {
            continue;
        }
        const char *rest = word + strlen(name);
        if (*rest) {
            return *rest == '=' ? rest + 1 : rest;
        }
        return i + 1 < words->count ? words->items[i + 1] : NULL;
    }
    return NULL;
}

/* The host as the part sees it, with its own assignments first. */
static Host host_of(Arena *arena, const Host *host, const Part *part)
{
    Host seen = *host;
    seen.environment = (Strings){0};
    strings_extend(arena, &seen.environment, &part->circumstances);
    strings_extend(arena, &seen.environment, &host->environment);
    return seen;
}

static const char *endpoint_of(Arena *arena, const Host *host, const Part *part)
{
    const ContainerClient client = containers_client(part->program);
    const Host seen = host_of(arena, host, part);
    const char *flag = global_flag(part, "-H", client == CLIENT_PODMAN ? "--url" : "--host");
    const char *context = client == CLIENT_DOCKER ? global_flag(part, "-c", "--context") : NULL;
    if (flag) {
        return flag;
    }
    return context ? containers_context_endpoint(arena, &seen, context)
                   : containers_endpoint(arena, &seen, client);
}

static void need_remote_engine(Arena *arena, Part *part, const char *endpoint)
{
    const char *scheme_end = strstr(endpoint, "://");
    const char *authority = scheme_end ? scheme_end + strlen("://") : endpoint;
    authority = str_copy_n(arena, authority, strcspn(authority, "/"));
    const char *user_end = strrchr(authority, '@');
    const char *address = user_end ? user_end + 1 : authority;
    const char *usual_port = str_starts_with(endpoint, "ssh://") ? "22" : "2375";
    Address parsed;
    if (address_parse(address, &parsed)) {
        capset_add(arena, &part->needs, CAP_NET,
                   parsed.port == ANY_PORT ? str_format(arena, "%s:%s", address, usual_port)
                                           : address);
    }
    part->level = RISK_DANGEROUS;
    part->reason = "reaches a container engine: " CONTAINERS_UNCONFINED;
}

static void need_if_there(Arena *arena, Part *part, const char *directory, const char *name)
{
    const char *path = path_join(arena, directory, name);
    if (file_exists(path)) {
        capset_add(arena, &part->needs, CAP_READ, path_resolve(arena, path));
    }
}

static bool talks_to_registry(const Part *part)
{
    static const char *const VERBS[] = {"push", "pull", "search", "publish", "manifest", NULL};
    static const char *const GROUPS[] = {"image", "compose", NULL};
    const Strings *words = &part->canonical;
    const size_t verb = words->count > 1 && str_index(GROUPS, words->items[1]) >= 0 ? 2 : 1;
    return verb < words->count && str_index(VERBS, words->items[verb]) >= 0;
}

static void need_settings(Arena *arena, const Host *host, Part *part, bool runs_code)
{
    const char *settings = containers_settings(arena, host);
    static const char *const VARIABLES[] = {
        "DOCKER_CONFIG", "DOCKER_API_VERSION", "DOCKER_BUILDKIT",     "DOCKER_DEFAULT_PLATFORM",
        "COMPOSE_FILE",  "COMPOSE_PROFILES",   "COMPOSE_PROJECT_NAME"};
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        if (environment_get(&host->environment, VARIABLES[i])) {
            capset_add(arena, &part->needs, CAP_ENV, VARIABLES[i]);
        }
    }
    need_if_there(arena, part, settings, "contexts/meta");
    need_if_there(arena, part, settings, "cli-plugins");
    if (!runs_code && talks_to_registry(part)) {
        need_if_there(arena, part, settings, "config.json");
    }
}

static void resolve_part(Arena *arena, const Host *host, Part *part, bool runs_code)
{
    const CapSet named = part->needs;
    part->needs = (CapSet){0};
    for (size_t i = 0; i < named.count; i++) {
        if (named.items[i].kind != CAP_SOCKET) {
            VECTOR_PUSH(arena, &part->needs, named.items[i]);
        }
    }
    const char *endpoint = endpoint_of(arena, host, part);
    const char *socket = containers_socket(arena, host, endpoint);
    if (socket) {
        capset_add(arena, &part->needs, CAP_SOCKET, socket);
    } else if (endpoint) {
        need_remote_engine(arena, part, endpoint);
    }
    need_settings(arena, host, part, runs_code);
}

void container_needs_resolve(Arena *arena, const Host *host, Analysis *analysis)
{
    bool runs_code = false;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        runs_code = runs_code || analysis->parts.items[i].runs_code;
    }
    for (size_t i = 0; i < analysis->parts.count; i++) {
        Part *part = &analysis->parts.items[i];
        if (containers_client(part->program) != CLIENT_NONE &&
            capset_has_kind(&part->needs, CAP_SOCKET)) {
            resolve_part(arena, host, part, runs_code);
            analysis->level = part->level > analysis->level ? part->level : analysis->level;
        }
    }
}

/* By its resolved path, which is where the sandbox has the socket. The first value stands. */
static void export_endpoint(Arena *arena, const Host *host, ContainerClient client,
                            const char *endpoint, Strings *environment)
{
    const char *name = containers_variable(client);
    const char *socket = containers_socket(arena, host, endpoint);
    if (endpoint && !environment_get(environment, name)) {
        strings_push(arena, environment,
                     socket ? str_format(arena, "%s=unix://%s", name, socket)
                            : str_format(arena, "%s=%s", name, endpoint));
    }
}

void container_needs_export(Arena *arena, const Host *host, const Analysis *analysis,
                            const Capabilities *capabilities, Strings *environment)
{
    const CapSet *granted = &capabilities->access;
    if (capabilities->full_access) {
        return; /* the client reads its own settings */
    }
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        const ContainerClient client = containers_client(part->program);
        if (client != CLIENT_NONE && part->level != RISK_SAFE) {
            const Host seen = host_of(arena, host, part);
            export_endpoint(arena, host, client, containers_endpoint(arena, &seen, client),
                            environment);
        }
    }
    /* A script that was given the socket starts clients that the line does not show. */
    for (ContainerClient client = CLIENT_DOCKER;
         client <= CLIENT_PODMAN && capset_has_kind(granted, CAP_SOCKET); client++) {
        const char *endpoint = containers_endpoint(arena, host, client);
        const char *socket = containers_socket(arena, host, endpoint);
        if (socket && capset_has(granted, CAP_SOCKET, socket)) {
            export_endpoint(arena, host, client, endpoint, environment);
        }
    }
}
