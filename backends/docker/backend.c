#include "backends/docker/backend.h"

#include "backends/common/transfer/transfer.h"
#include "backends/docker/copy.h"
#include "backends/docker/mounts.h"
#include "backends/docker/ownership.h"
#include "engine/sandbox/protect.h"

#include <stdlib.h>
#include <string.h>

enum { STRENGTH = 70 };

static bool is_cpu_count(const char *value, Error *why)
{
    char *end = NULL;
    return (strspn(value, "0123456789.") == strlen(value) && strtod(value, &end) > 0 && !*end) ||
           error_set(why, "expected a number above 0, such as 2 or 0.5");
}

static bool is_name(const char *value, Error *why)
{
    return (*value && *value != '-') || error_set(why, "expected a name");
}

static const BackendSetting SETTINGS[] = {
    {.name = "image", .kind = SETTING_TEXT, .accepts = is_name},
    {.name = "client", .kind = SETTING_TEXT, .accepts = is_name},
    {.name = "cpus", .kind = SETTING_TEXT, .accepts = is_cpu_count},
    {.name = "limits", .kind = SETTING_SWITCH},
    {.name = "network", .kind = SETTING_TEXT, .accepts = is_name},
    {.name = "files", .kind = SETTING_CHOICE, .choices = DAEMON_FILES},
    {.name = "client_arguments", .kind = SETTING_LIST},
    {.name = "run_arguments", .kind = SETTING_LIST},
    {0},
};

static bool has_image(const Daemon *daemon, Error *why)
{
    const Strings words =
        STRINGS(daemon->arena, "image", "inspect", "--format={{.Id}}", daemon->image);
    return daemon_ask(daemon, words, why) != NULL ||
           error_prefix(why, "Bailiff never pulls, so run `%s pull %s`", daemon->client.items[0],
                        daemon->image);
}

static bool docker_available(Arena *arena, const Host *host, Error *why)
{
    Daemon daemon;
    return daemon_connect(arena, host, &daemon, why) && has_image(&daemon, why);
}

static unsigned docker_guards(const Host *host)
{
    return GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_PROTECTED_NAMES |
           GUARD_SENSITIVE_PATHS | GUARD_PRIVATE_TMP | GUARD_PROCESSES |
           (container_has_limits(host) ? GUARD_LIMITS : 0);
}

static void add_mount_gaps(Arena *arena, const Capabilities *capabilities, Strings *gaps)
{
    if (!capabilities || capset_has_kind(&capabilities->access, CAP_WRITE)) {
        strings_push(arena, gaps, PROTECT_GAP);
    }
    strings_push(arena, gaps, "host sockets and FIFOs in a granted tree can be reached");
    if (!capabilities) {
        strings_push(arena, gaps, "a protected name that is a link is only put back afterwards");
        strings_push(arena, gaps,
                     "the engine mounts by name, so another run could swap a path for a link");
    }
}

static void docker_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                        Strings *gaps)
{
    if (daemon_looks_remote(arena, places->host)) {
        strings_push(arena, gaps, "the workspace is sent to the container engine's machine");
        transfer_gaps(arena, places, capabilities, gaps);
    } else {
        add_mount_gaps(arena, capabilities, gaps);
    }
    if (!capabilities || capset_has_kind(&capabilities->access, CAP_NET)) {
        strings_push(arena, gaps,
                     "any network grant opens every address that the engine's network reaches, "
                     "private ones too");
    }
    if (!container_has_limits(places->host)) {
        strings_push(arena, gaps, "no memory, CPU or process limit");
    }
    if (capabilities && !capabilities->may_fork) {
        strings_push(arena, gaps, "the command can start other processes");
    }
    if (capabilities && capabilities->max_processes > 0 &&
        capabilities->max_processes < CONTAINER_FEWEST_PROCESSES) {
        strings_pushf(arena, gaps, "the process limit is %d", CONTAINER_FEWEST_PROCESSES);
    }
    if (capabilities && capabilities->background) {
        strings_push(arena, gaps, "the session's other commands cannot reach its ports");
    }
}

static bool docker_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                          Error *why)
{
    const CapSet *access = &capabilities->access;
    if (daemon_looks_remote(arena, places->host)) {
        return transfer_admits(arena, places, capabilities, why);
    }
    if (capabilities->full_access || capset_has(access, CAP_READ, "/") ||
        capset_has(access, CAP_WRITE, "/")) {
        return error_set(why, "a container cannot be given the whole machine; use another backend");
    }
    return !capset_has_kind(access, CAP_LISTEN) ||
           error_set(why, "the docker backend publishes no ports; use another backend");
}

static RunResult run_mounted(const Container *container, bool *removed, Error *error)
{
    Arena *arena = container->daemon->arena;
    const RunSpec *spec = container->spec;
    Strings environment = transfer_environment(arena, spec);
    RunResult result = {.end = RUN_FAILED};
    Mounts mounts;
    *removed = true;
    if (mounts_prepare(arena, spec, container->scratch, &mounts, &environment, error)) {
        strings_pushf(arena, &mounts.arguments, "--workdir=%s", spec->places->host->cwd);
        result = container_run(container, &mounts.arguments, &environment, error);
        *removed = container_remove(container->daemon, container->name, &(Error){0});
    }
    mounts_finish(&mounts, &result.notes);
    return result;
}

static RunResult run_under_warden(const Daemon *daemon, const RunSpec *spec, const RunHooks *hooks,
                                  const Scratch *scratch, Error *error)
{
    Arena *arena = daemon->arena;
    const Container container = {daemon, spec, hooks, scratch->path,
                                 ownership_name(arena, scratch, "command")};
    const char *holder = daemon->is_remote ? ownership_name(arena, scratch, "copy") : NULL;
    const Strings removal = container_removal(daemon, STRINGS(arena, container.name, holder));
    ClientWarden warden;
    if (!client_warden_start(arena, daemon->host, &removal, &warden, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    bool removed = false;
    RunResult result = holder ? copy_run(&container, holder, &removed, error)
                              : run_mounted(&container, &removed, error);
    client_warden_dismiss(&warden);
    if (!removed) {
        strings_push(arena, &result.notes,
                     "the container could not be removed and may still be running; try `bailiff "
                     "backend prune`");
    }
    return result;
}

static RunResult docker_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                Error *error)
{
    const Host *host = spec->places->host;
    Daemon daemon;
    if (!daemon_connect(arena, host, &daemon, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    if (daemon.is_remote && !daemon_looks_remote(arena, host)) {
        error_set(error, "the client reaches a remote engine, which the request did not show; set "
                         "backends.docker.files to copy to send it the workspace");
        return (RunResult){.end = RUN_FAILED};
    }
    Scratch scratch = {0};
    if (!scratch_open(arena, host, &scratch, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    RunResult result = run_under_warden(&daemon, spec, hooks, &scratch, error);
    scratch_close(arena, &scratch, false, &result.notes);
    return result;
}

static bool docker_status(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Daemon daemon;
    Strings names = {0};
    if (!daemon_connect(arena, host, &daemon, error) || !has_image(&daemon, error) ||
        !ownership_list(&daemon, &names, error)) {
        return false;
    }
    strings_pushf(arena, lines, "%s reaches version %s, and the workspace is %s",
                  daemon.client.items[0], daemon.version ? daemon.version : "unknown",
                  daemon.is_remote ? "copied" : "mounted");
    strings_pushf(arena, lines, "image %s; containers: %zu", daemon.image, names.count);
    return true;
}

static bool docker_prune(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    if (!backend_is_configured(host, DOCKER_NAME)) {
        return true;
    }
    Daemon daemon;
    Strings names = {0};
    Scratch own = {0};
    if (!daemon_find(arena, host, &daemon, error) || !ownership_list(&daemon, &names, error) ||
        !scratch_open(arena, host, &own, error)) {
        return false;
    }
    bool all_gone = true;
    for (size_t i = 0; i < names.count; i++) {
        if (!ownership_is_abandoned(arena, &own, names.items[i])) {
            continue;
        }
        if (container_remove(&daemon, names.items[i], error)) {
            strings_pushf(arena, lines, "removed container %s", names.items[i]);
        } else {
            all_gone = false;
        }
    }
    scratch_close(arena, &own, false, lines);
    return all_gone;
}

const Backend DOCKER_BACKEND = {
    .name = DOCKER_NAME,
    .summary = "a container, through the docker or podman client",
    .checked = "on the real Podman, with its own client and Docker's; not on Docker's engine",
    .settings = SETTINGS,
    .strength = STRENGTH,
    .available = docker_available,
    .is_remote_here = daemon_looks_remote,
    .guards = docker_guards,
    .gaps = docker_gaps,
    .admits = docker_admits,
    .execute = docker_execute,
    .status = docker_status,
    .prune = docker_prune,
};
