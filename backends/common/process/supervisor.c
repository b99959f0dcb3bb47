#include "backends/common/process/supervisor.h"

#include "backends/common/gateway/upstream.h"
#include "backends/common/process/cgroup.h"
#include "backends/common/process/init/command.h"
#include "backends/common/process/init/sandbox_init.h"
#include "backends/common/process/native.h"
#include "backends/common/process/seccomp/watch.h"
#include "backends/common/process/supervised.h"
#include "engine/base/file.h"

#include <sys/socket.h>

typedef struct {
    Supervised run;
    Launch launch;
    Cgroup cgroup;
    RunResult result;
} Supervision;

/* Leaves RUN_UNAVAILABLE in the result where another backend might do better. */
static bool start_init(Supervision *supervision, Error *error)
{
    Supervised *run = &supervision->run;
    Launch *launch = &supervision->launch;
    int ends[2];
    if (!channel_open(ends)) {
        return error_errno(error, "cannot make a socket pair");
    }
    run->channel = ends[0];
    launch->channel = ends[1];
    unsigned long namespaces = launch->confinement->namespaces;
    supervision->cgroup = cgroup_create(run->arena, launch->limits);
    run->init = init_fork(namespaces, supervision->cgroup.directory);
    if (run->init == 0) {
        fd_close(&run->channel);
        sandbox_init_run(launch);
    }
    fd_close(&launch->channel);
    if (run->init < 0) {
        /* A passing shortage is no reason to settle for a weaker sandbox. */
        if (namespaces == 0 || errno == EAGAIN || errno == ENOMEM) {
            return error_errno(error, "cannot start a process");
        }
        supervision->result.end = RUN_UNAVAILABLE;
        return error_errno(error, "cannot create namespaces");
    }
    streams_launched(&run->streams);
    if (!native_spread(run->init)) {
        return error_errno(error, "cannot give the command all processors");
    }
    Usability usability = channel_await_usable(run->channel, error);
    if (usability == USABILITY_REFUTED) {
        supervision->result.end = RUN_UNAVAILABLE;
    }
    return usability == USABILITY_CONFIRMED;
}

static bool start_and_attend(Arena *arena, void *context, Error *error)
{
    Supervision *supervision = context;
    Supervised *run = &supervision->run;
    const RunHooks *hooks = run->hooks;
    if (!streams_open(&run->streams, arena, run->spec, hooks, &supervision->launch, error) ||
        !start_init(supervision, error) ||
        (hooks->starting != NULL && !hooks->starting(hooks->context, error))) {
        return false;
    }
    run_attend(run);
    if (run->cut == CUT_NONE && cgroup_ran_out_of_memory(arena, &supervision->cgroup)) {
        run->cut = CUT_BY_MEMORY;
    }
    supervision->result = run_result(run);
    return true;
}

static bool is_embedded(const Supervised *run)
{
    return run->spec->places->host->embedded;
}

/* An init process whose channel closes kills what is left, and ends. */
static void dismiss_init(Supervised *run, const Confinement *confinement)
{
    if (confinement->monitor != NULL) {
        AUTO_CLOSE int slow = confinement->monitor->release(confinement->monitor->context);
        channel_send(run->channel, &(Message){.kind = ORDER_CLOSE}, slow);
    }
    (void)shutdown(run->channel, SHUT_RDWR); /* if it is open: another thread's fork has a copy */
    fd_close(&run->channel);
    if (run->init <= 0) {
        return;
    }
    if (run->over && !run->init_ended) {
        (void)kill(run->init, SIGKILL); /* it is dead or stuck, and not reaped yet */
    }
    if (is_embedded(run) || confinement->namespaces == 0 || !run->init_ended) {
        init_reap(run->init);
    } else {
        /* Taking namespaces apart is slow, and nothing is running in them any more. */
        init_reap_ended();
    }
}

static RunResult supervise_command(Arena *arena, const RunSpec *spec, const Strings *environment,
                                   const Confinement *confinement, const RunHooks *hooks,
                                   Error *error)
{
    Supervision supervision = {
        .run = {.arena = arena, .spec = spec, .hooks = hooks, .error = error, .channel = -1},
        .launch = {.confinement = confinement,
                   .limits = spec->capabilities,
                   .directory = confinement->enter == NULL ? spec->places->host->cwd : NULL},
        .cgroup.directory = -1,
        .result.end = RUN_FAILED,
    };
    Supervised *run = &supervision.run;
    run->confinement = confinement;
    run->gateway = confinement->gateway;
    if (spec->argv.count == 0) {
        error_set(error, "there is no command to run");
        return supervision.result;
    }
    command_prepare(arena, &spec->argv, environment, &supervision.launch);
    run->signals.events = -1;
    if (!is_embedded(run) && !signals_catch(&run->signals, error)) {
        return supervision.result;
    }
    /* Under a guard of its own, so that running out of memory still restores the terminal. */
    if (!arena_guard(arena, start_and_attend, &supervision, error) &&
        supervision.result.end != RUN_UNAVAILABLE) {
        supervision.result.end = RUN_FAILED;
    }
    dismiss_init(run, confinement);
    cgroup_remove(&supervision.cgroup);
    streams_close(&run->streams);
    signals_release(&run->signals);
    return supervision.result;
}

RunResult supervise(Arena *arena, const RunSpec *spec, const Strings *environment,
                    const Confinement *confinement, const RunHooks *hooks, Error *error)
{
    const Strings passed =
        confinement->gateway == NULL
            ? *environment
            : upstream_withhold(arena, environment, &spec->places->host->environment);
    const Confinement watched = watch_confine(arena, spec, hooks, confinement);
    const RunResult result = supervise_command(arena, spec, &passed, &watched, hooks, error);
    gateway_close(watched.gateway);
    return result;
}
