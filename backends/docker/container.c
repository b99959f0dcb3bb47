#include "backends/docker/container.h"

#include "backends/docker/launcher.h"
#include "backends/docker/ownership.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { STATUS_SIGNAL_BASE = 128 };
enum { SETTLE_TRIES = 5, SETTLE_PAUSE_MS = 100 };

/* $1 is the container, $2 its detach keys, and the rest is the client, which would pass Ctrl-C to
 * the launcher alone. Dying of it tells the supervisor to tell the requester's shell. */
static const char ATTACH[] =
    "name=$1; keys=$2; shift 2; interrupted=; exec 3<&0;"
    " die() { trap - INT; kill -INT $$; };"
    " relay() { \"$@\" exec \"$name\" /bin/sh -c 'kill -INT -1' </dev/null >/dev/null 2>&1;"
    " case $? in 0|137) interrupted=yes;; *) die;; esac; };"
    " trap 'relay \"$@\"' INT;"
    " \"$@\" start --attach --interactive --detach-keys=\"$keys\" \"$name\" <&3 3<&- & client=$!;"
    " while wait $client; status=$?; kill -0 $client 2>/dev/null; do :; done;"
    " if [ $status = 130 ] || [ -n \"$interrupted\" ]; then die; fi; exit $status";

/* Only Podman's local client can do without. Nobody types these, and no data is likely to hold
 * them. */
static const char DETACH_KEYS[] = "ctrl-^,ctrl-_,ctrl-],q,ctrl-_,z,ctrl-^,j,ctrl-],x";

typedef struct {
    const char *status;
    const char *failure;
    int exit_code;
    bool out_of_memory;
} State;

bool container_has_limits(const Host *host)
{
    return setting_switch(host, DOCKER_NAME, "limits", true);
}

/* The launcher is one more. */
static int64_t process_limit(const Capabilities *capabilities)
{
    const int64_t wanted = capabilities->max_processes;
    return 1 + (wanted < CONTAINER_FEWEST_PROCESSES ? CONTAINER_FEWEST_PROCESSES : wanted);
}

static void add_limits(const Container *container, Strings *options)
{
    Arena *arena = container->daemon->arena;
    const Host *host = container->daemon->host;
    const Capabilities *limits = container->spec->capabilities;
    if (!container_has_limits(host)) {
        return;
    }
    if (limits->memory_mb > 0) {
        strings_pushf(arena, options, "--memory=%" PRId64 "m", limits->memory_mb);
        strings_pushf(arena, options, "--memory-swap=%" PRId64 "m", limits->memory_mb);
    }
    if (limits->max_processes > 0) {
        strings_pushf(arena, options, "--pids-limit=%" PRId64, process_limit(limits));
    }
    strings_pushf(arena, options, "--cpus=%s",
                  setting_text(host, DOCKER_NAME, "cpus", DOCKER_CPUS));
}

/* Under a rootless engine uid 0 is the caller. On another machine the caller has no uid. */
static const char *user_option(const Daemon *daemon)
{
    return daemon->is_rootless || daemon->is_remote
               ? "--user=0:0"
               : str_format(daemon->arena, "--user=%u:%u", geteuid(), getegid());
}

Strings container_options(const Container *container)
{
    const Daemon *daemon = container->daemon;
    Arena *arena = daemon->arena;
    Strings options = setting_list(arena, daemon->host, DOCKER_NAME, "run_arguments");
    const Strings usual = STRINGS(
        arena, "--name", container->name, "--label", ownership_label(arena, daemon->host),
        "--pull=never", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges",
        user_option(daemon), "--log-driver=none", "--no-healthcheck", "--stop-signal=SIGKILL");
    strings_extend(arena, &options, &usual);
    if (daemon->is_podman) {
        strings_push(arena, &options, "--read-only-tmpfs=false");
    }
    return options;
}

static void add_network(const Container *container, Strings *options)
{
    Arena *arena = container->daemon->arena;
    const char *network = capset_has_kind(&container->spec->capabilities->access, CAP_NET)
                              ? setting_text(container->daemon->host, DOCKER_NAME, "network", NULL)
                              : "none";
    if (network) {
        strings_pushf(arena, options, "--network=%s", network);
    }
}

static bool create(const Container *container, const Strings *options, const Strings *environment,
                   Error *error)
{
    const Daemon *daemon = container->daemon;
    const RunSpec *spec = container->spec;
    Arena *arena = daemon->arena;
    Strings words = STRINGS(arena, "create", "--interactive");
    const Strings usual = container_options(container);
    strings_extend(arena, &words, &usual);
    strings_extend(arena, &words, options);
    add_limits(container, &words);
    add_network(container, &words);
    /* A container's terminal takes all three streams. */
    if (isatty(spec->input) && isatty(spec->output) && isatty(spec->errors)) {
        strings_push(arena, &words, "--tty");
    }
    launcher_add_arguments(arena, daemon->image, &spec->argv, &words);
    const ClientCall call = {.argv = daemon_argv(daemon, words),
                             .environment = STRINGS(arena, launcher_variable(arena, environment))};
    ClientReply reply;
    return client_expect(arena, daemon->host, &call, &reply, error) ||
           error_prefix(error, "cannot create a container of %s", daemon->image);
}

static json_t *inspect(const Container *container, const char *format, Error *error)
{
    return daemon_ask_json(container->daemon,
                           STRINGS(container->daemon->arena, "container", "inspect", "--format",
                                   format, container->name),
                           error);
}

/* An engine drops, with only a warning, the limits that its cgroups cannot apply. */
static bool check_limits(const Container *container, Error *error)
{
    const Capabilities *limits = container->spec->capabilities;
    if (!container_has_limits(container->daemon->host)) {
        return true;
    }
    json_auto_t *applied = inspect(container, "{{json .HostConfig}}", error);
    if (!applied) {
        return false;
    }
    const char *dropped = NULL;
    if (limits->memory_mb > 0 &&
        json_get_number(applied, "Memory") / BYTES_PER_MB != limits->memory_mb) {
        dropped = "memory";
    } else if (limits->max_processes > 0 &&
               json_get_number(applied, "PidsLimit") != process_limit(limits)) {
        dropped = "process";
    } else if (!json_get_number(applied, "NanoCpus") && !json_get_number(applied, "CpuQuota")) {
        dropped = "CPU";
    }
    return !dropped || error_set(error,
                                 "the container engine cannot apply the %s limit; delegate cgroups "
                                 "to it, or set backends.docker.limits to false",
                                 dropped);
}

/* Podman's monitor has to start outside the supervisor, which would kill it with the client. It
 * reports a lack of memory by making a file "oom" in the directory where it started. */
static bool start_monitor(const Container *container, Error *error)
{
    const Daemon *daemon = container->daemon;
    Arena *arena = daemon->arena;
    if (!daemon->is_direct) {
        return true;
    }
    const Strings init = daemon_argv(daemon, STRINGS(arena, "init", container->name));
    ClientCall call = {
        .argv = STRINGS(arena, "/bin/sh", "-c", "cd \"$0\" && exec \"$@\"", container->scratch)};
    strings_extend(arena, &call.argv, &init);
    ClientReply reply;
    return client_expect(arena, daemon->host, &call, &reply, error) ||
           error_prefix(error, "cannot start a container of %s", daemon->image);
}

static bool has_ended(const State *state)
{
    return str_equal(state->status, "exited") || str_equal(state->status, "stopped");
}

/* The streams can close a moment before the engine has noted the end. */
static bool read_state(const Container *container, State *state, Error *error)
{
    Arena *arena = container->daemon->arena;
    for (int tries = 0; tries < SETTLE_TRIES && !has_ended(state); tries++) {
        (void)poll(NULL, 0, tries * SETTLE_PAUSE_MS); /* only a pause */
        json_auto_t *found = inspect(container, "{{json .State}}", error);
        if (!found) {
            return error_prefix(error, "cannot learn how the command ended");
        }
        *state =
            (State){json_get_string(arena, found, "Status"), json_get_string(arena, found, "Error"),
                    (int)json_get_number(found, "ExitCode"),
                    json_get_bool(found, "OOMKilled") ||
                        file_exists(path_join(arena, container->scratch, "oom"))};
    }
    return true;
}

/* The kernel kills one process, and a line may go on without it. */
static void note_memory(const Container *container, const State *state, RunResult *result)
{
    const Daemon *daemon = container->daemon;
    const bool killed = state->exit_code == STATUS_SIGNAL_BASE + SIGKILL;
    const char *what = NULL;
    if (state->out_of_memory && killed) {
        result->end = RUN_OVER_LIMIT;
        result->signal = SIGKILL;
        what = "killed";
    } else if (state->out_of_memory) {
        what = "a process was killed";
    } else if (killed && !daemon->is_direct && container_has_limits(daemon->host)) {
        what = "killed, perhaps"; /* Podman's service does not always say */
    }
    if (what) {
        strings_pushf(daemon->arena, &result->notes,
                      "%s at the memory limit of %" PRId64 " MB; --memory raises it", what,
                      container->spec->capabilities->memory_mb);
    }
}

/* Puts the command's end in place of the client's. */
static bool conclude(const Container *container, RunResult *result, Error *error)
{
    State state = {0};
    result->notes = (Strings){0};
    if (!read_state(container, &state, error)) {
        return false;
    }
    if (state.failure && *state.failure) {
        return error_set(error, "the container engine failed: %s", state.failure);
    }
    if (!has_ended(&state)) {
        return result->signal != 0 ||
               error_set(error, "%s ended with status %d, and the container was still %s",
                         container->daemon->client.items[0], result->exit_code,
                         state.status ? state.status : "there");
    }
    if (state.exit_code != result->exit_code) {
        *result = (RunResult){.exit_code = state.exit_code, .duration_ms = result->duration_ms};
    }
    note_memory(container, &state, result);
    return true;
}

RunResult container_run(const Container *container, const Strings *options,
                        const Strings *environment, Error *error)
{
    Arena *arena = container->daemon->arena;
    if (!create(container, options, environment, error) || !check_limits(container, error) ||
        !start_monitor(container, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    Strings argv = STRINGS(arena, "/bin/sh", "-c", ATTACH, "sh", container->name,
                           container->daemon->is_direct ? "" : DETACH_KEYS);
    strings_extend(arena, &argv, &container->daemon->client);
    RunResult result =
        client_supervise(arena, container->spec, &argv, &container->daemon->host->environment,
                         container->hooks, error);
    if (result.end == RUN_EXITED && !conclude(container, &result, error)) {
        result.end = RUN_FAILED;
    }
    return result;
}

Strings container_removal(const Daemon *daemon, Strings names)
{
    Strings argv = daemon_argv(daemon, STRINGS(daemon->arena, "rm", "--force", "--volumes"));
    strings_extend(daemon->arena, &argv, &names);
    return argv;
}

bool container_remove(const Daemon *daemon, const char *name, Error *error)
{
    Arena *arena = daemon->arena;
    const ClientCall call = {.argv = container_removal(daemon, STRINGS(arena, name))};
    ClientReply reply;
    if (client_expect(arena, daemon->host, &call, &reply, error)) {
        return true;
    }
    /* Some clients fail for one that was never made. */
    Strings left = {0};
    return ownership_list(daemon, &left, &(Error){0}) && !strings_contain(&left, name);
}
