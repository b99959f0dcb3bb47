#include "backends/docker/copy.h"

#include "backends/common/transfer/transfer.h"
#include "backends/docker/launcher.h"

#include <signal.h>

enum { COPY_PATIENCE_MS = 10 * 60 * 1000, STATUS_SIGNAL_BASE = 128 };

#define ROOT "/workspace"

typedef struct {
    Container holder;
    Transfer transfer;
    bool stopped;
} Copy;

static bool start_holder(const Container *holder, Error *error)
{
    const Daemon *daemon = holder->daemon;
    Arena *arena = daemon->arena;
    Strings words = STRINGS(arena, "run", "--detach");
    const Strings usual = container_options(holder);
    const Strings last = STRINGS(arena, "--network=none", "--volume", ROOT, "--entrypoint=/bin/sh",
                                 "--", daemon->image, "-c", "while sleep 3600; do :; done");
    strings_extend(arena, &words, &usual);
    strings_extend(arena, &words, &last);
    return daemon_ask(daemon, words, error) != NULL ||
           error_prefix(error, "cannot start a container of %s", daemon->image);
}

/* `call` names the file on this side. */
static bool run_in_holder(Copy *copy, const char *script, ClientCall call, Error *error)
{
    const Daemon *daemon = copy->holder.daemon;
    const char *interactive = call.input ? "--interactive=true" : "--interactive=false";
    call.argv = daemon_argv(daemon, STRINGS(daemon->arena, "exec", interactive, copy->holder.name,
                                            "/bin/sh", "-c", script));
    call.timeout_ms = COPY_PATIENCE_MS;
    ClientReply reply = {0};
    const bool done = client_expect(daemon->arena, daemon->host, &call, &reply, error);
    copy->stopped = reply.stopped;
    return done;
}

static bool upload(Copy *copy, Error *error)
{
    const char *script = transfer_unpack_script(copy->holder.daemon->arena, ROOT, NULL);
    return run_in_holder(copy, script, (ClientCall){.input = copy->transfer.outgoing}, error) ||
           error_prefix(error, "cannot copy the workspace to the container");
}

static bool download(Copy *copy, Strings *notes, Error *error)
{
    const char *script = transfer_pack_script(copy->holder.daemon->arena, ROOT, NULL);
    const ClientCall call = {.output = copy->transfer.incoming, .hooks = copy->holder.hooks};
    return (run_in_holder(copy, script, call, error) &&
            transfer_accept(&copy->transfer, notes, error)) ||
           error_prefix(error, "the command ran, but its changes did not come back");
}

static RunResult run_command(const Container *container, const Copy *copy, Error *error)
{
    Arena *arena = container->daemon->arena;
    const Strings options =
        STRINGS(arena, "--volumes-from",
                str_format(arena, "%s:%s", copy->holder.name, copy->transfer.returns ? "rw" : "ro"),
                "--tmpfs=/tmp:rw,exec,mode=1777", "--workdir",
                transfer_directory(arena, container->spec, ROOT));
    Strings environment = transfer_environment(arena, container->spec);
    strings_push(arena, &environment, "HOME=/tmp");
    RunSpec spec = *container->spec;
    if (!launcher_is_line(arena, &spec.argv)) {
        /* Its words may name the workspace's files in full. */
        spec.argv = STRINGS(arena, "/bin/sh", "-c", transfer_command(arena, &spec, ROOT, NULL));
    }
    Container in_copy = *container;
    in_copy.spec = &spec;
    return container_run(&in_copy, &options, &environment, error);
}

RunResult copy_run(const Container *container, const char *holder, bool *removed, Error *error)
{
    const Daemon *daemon = container->daemon;
    const RunSpec *spec = container->spec;
    Copy copy = {.holder = *container};
    copy.holder.name = holder;
    RunResult result = {.end = RUN_FAILED};
    *removed = true;
    if (transfer_admits(daemon->arena, spec->places, spec->capabilities, error) &&
        transfer_begin(daemon->arena, spec, &copy.transfer, error) &&
        start_holder(&copy.holder, error) && upload(&copy, error)) {
        result = run_command(container, &copy, error);
        *removed = container_remove(daemon, container->name, &(Error){0});
    }
    const bool wanted = result.end != RUN_FAILED && result.end != RUN_INTERRUPTED;
    if (wanted && copy.transfer.returns && !download(&copy, &result.notes, error)) {
        result.end = copy.stopped ? RUN_INTERRUPTED : RUN_FAILED;
        result.signal = SIGTERM;
        result.exit_code = STATUS_SIGNAL_BASE + SIGTERM;
    }
    *removed = container_remove(daemon, holder, &(Error){0}) && *removed;
    transfer_end(&copy.transfer, &result.notes);
    return result;
}
