#include "backends/seatbelt/backend.h"

#include "backends/common/gateway/proxy.h"
#include "backends/common/process/native.h"
#include "backends/common/process/supervisor.h"
#include "backends/local/backend.h"
#include "backends/seatbelt/profile.h"
#include "engine/base/file.h"
#include "engine/sandbox/environment.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/scratch.h"
#include "engine/sandbox/view/caches.h"
#include "engine/sandbox/view/git_store.h"
#include "engine/sandbox/view/plan.h"

#include <sysexits.h>
#include <unistd.h>

enum { STRENGTH = 80, TRIAL_TIMEOUT_MS = 10000 };

static const char SANDBOX_EXEC[] = "/usr/bin/sandbox-exec";
static const char UNKNOWN_PROXY[] = "localhost:PORT";

typedef struct {
    Arena *arena;
    const char *launcher;
    const RunSpec *spec;
    Strings environment;
    FsView view;
    Profile profile;
} Sandbox;

static bool seatbelt_available(Arena *arena, const Host *host, Error *why)
{
    if (access(SANDBOX_EXEC, X_OK) != 0) {
        return error_set(why, "it takes macOS: there is no %s here", SANDBOX_EXEC);
    }
    return LOCAL_BACKEND.available(arena, host, why);
}

static unsigned seatbelt_guards(const Host *host)
{
    return GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_LISTED_HOSTS | GUARD_PROTECTED_NAMES |
           GUARD_SENSITIVE_PATHS | GUARD_SOCKETS | GUARD_PROCESSES | LOCAL_BACKEND.guards(host);
}

static void seatbelt_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                          Strings *gaps)
{
    (void)places;
    if (capabilities == NULL || capset_has_kind(&capabilities->access, CAP_WRITE)) {
        strings_push(arena, gaps, PROTECT_GAP);
        strings_push(arena, gaps, "a single outside file cannot be replaced by renaming");
    }
    if (capabilities == NULL || profile_wants_proxy(capabilities)) {
        strings_push(arena, gaps, "hosts work only for git and programs that honour HTTPS_PROXY");
        strings_push(arena, gaps, "a network grant opens the keychain and certificate services");
    }
    strings_push(arena, gaps, "any file's metadata and your preferences can be read");
    strings_push(arena, gaps, "/tmp is closed, not private; TMPDIR is private");
    if (NATIVE_GAP != NULL) {
        strings_push(arena, gaps, NATIVE_GAP);
    }
}

static bool seatbelt_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                            Error *why)
{
    (void)arena;
    (void)places;
    return profile_check_hosts(capabilities, why);
}

/* macOS's own directories join the system's, so that what is closed inside them stays closed. Not
 * all of /System: the owner's files are under /System/Volumes too. */
static bool plan_view(Arena *arena, const RunSpec *spec, FsView *view, Error *error)
{
    Places places = *spec->places;
    places.system =
        STRINGS(arena, "/Applications/Xcode.app", "/Library/Apple", "/Library/Developer",
                "/Library/Frameworks", "/Library/Preferences", "/System/Cryptexes",
                "/System/Library", "/System/Volumes/Preboot/Cryptexes", "/private/var/db/dyld",
                "/private/var/db/timezone", "/private/var/select");
    strings_extend(arena, &places.system, &spec->places->system);
    RunSpec on_macos = *spec;
    on_macos.places = &places;
    return view_plan(arena, &on_macos, view, error);
}

static const char *seatbelt_profile(Arena *arena, const RunSpec *spec, Error *error)
{
    if (spec->capabilities->full_access) {
        error_set(error, "a run with full access is not confined, and has no profile");
        return NULL;
    }
    FsView view;
    Profile profile;
    return plan_view(arena, spec, &view, error) &&
                   profile_make(arena, spec, &view, UNKNOWN_PROXY, &profile, error)
               ? profile_show(arena, &profile)
               : NULL;
}

/* sandbox-exec restricts the command. This only keeps the requester's own input from it. */
static bool leave_to_launcher(const void *context, SetupFailure *failure)
{
    (void)context;
    (void)failure;
    return true;
}

/* bash looks the program up, so that a missing one gives 127 and not sandbox-exec's 71. With -p it
 * reads no start-up file. */
static RunResult launch(const Sandbox *sandbox, RunSpec spec, Gateway *gateway,
                        const RunHooks *hooks, Error *error)
{
    Arena *arena = sandbox->arena;
    const Profile *profile = &sandbox->profile;
    Strings argv = STRINGS(arena, sandbox->launcher, "-p", text_string(&profile->text));
    for (size_t i = 0; i < profile->parameters.count; i++) {
        strings_push(arena, &argv, str_format(arena, "-D%s", profile->parameters.items[i]));
    }
    const Strings shell = STRINGS(arena, "--", "/bin/bash", "-pc", "exec -- \"$@\"", "bailiff");
    strings_extend(arena, &argv, &shell);
    strings_extend(arena, &argv, &spec.argv);
    spec.argv = argv;
    const Confinement confinement = {.restrict_command = leave_to_launcher, .gateway = gateway};
    return supervise(arena, &spec, &sandbox->environment, &confinement, hooks, error);
}

static void keep_output(void *context, Stream stream, const char *bytes, size_t length)
{
    (void)stream;
    text_add_bytes(context, bytes, length);
}

/* sandbox-exec exits 65 for a profile that does not compile, and 71 for one that it cannot apply.
 * A command can do the same, and print the same. So the profile is tried on one that does not. */
static void blame_launcher(const Sandbox *sandbox, RunResult *result, Error *error)
{
    if (result->end != RUN_EXITED ||
        (result->exit_code != EX_DATAERR && result->exit_code != EX_OSERR)) {
        return;
    }
    Arena *arena = sandbox->arena;
    const RunSpec trial = {.places = sandbox->spec->places,
                           .capabilities = &(Capabilities){.timeout_ms = TRIAL_TIMEOUT_MS},
                           .argv = STRINGS(arena, "/usr/bin/true"),
                           .input = -1,
                           .output = -1,
                           .errors = -1};
    Text said = text_new(arena);
    const RunHooks hooks = {.context = &said, .output = keep_output};
    Error ignored;
    const RunResult again = launch(sandbox, trial, NULL, &hooks, &ignored);
    if (again.end == RUN_EXITED && again.exit_code == result->exit_code) {
        result->end = RUN_FAILED;
        error_set(error, "cannot %s the Seatbelt profile: %s",
                  again.exit_code == EX_DATAERR ? "compile" : "apply",
                  str_trim(arena, text_string(&said)));
    }
}

static bool prepare_files(Sandbox *sandbox, Error *error)
{
    Arena *arena = sandbox->arena;
    const RunSpec *spec = sandbox->spec;
    if (!scratch_claim_own(arena, spec, error) || !plan_view(arena, spec, &sandbox->view, error) ||
        !scratch_make_private(arena, &sandbox->view, error) ||
        !directory_make(arena, spec->session_tmp, error)) {
        return false;
    }
    strings_extend(arena, &sandbox->environment, &spec->environment);
    environment_set(arena, &sandbox->environment, "TMPDIR", spec->session_tmp);
    view_announce_caches(arena, spec->places->host, &sandbox->view, &sandbox->environment);
    git_store_keep_quiet(arena, spec, &sandbox->environment);
    return true;
}

static RunResult run_prepared(Sandbox *sandbox, const RunHooks *hooks, Error *error)
{
    Arena *arena = sandbox->arena;
    const RunSpec *spec = sandbox->spec;
    Gateway *gateway = NULL;
    int port = 0;
    if (profile_wants_proxy(spec->capabilities)) {
        gateway = gateway_open(arena, spec, hooks);
        port = proxy_open(arena, gateway, &sandbox->environment, error);
        proxy_spare_own_servers(arena, spec->capabilities, &sandbox->environment);
    }
    const char *proxy = str_format(arena, "localhost:%d", port);
    if ((gateway != NULL && port == 0) ||
        !profile_make(arena, spec, &sandbox->view, proxy, &sandbox->profile, error)) {
        gateway_close(gateway);
        return (RunResult){.end = RUN_FAILED};
    }
    RunResult result = launch(sandbox, *spec, gateway, hooks, error);
    blame_launcher(sandbox, &result, error);
    return result;
}

RunResult seatbelt_run(Arena *arena, const char *launcher, const RunSpec *spec,
                       const RunHooks *hooks, Error *error)
{
    Sandbox sandbox = {.arena = arena, .launcher = launcher, .spec = spec};
    if (!prepare_files(&sandbox, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    RunResult result = run_prepared(&sandbox, hooks, error);
    protect_finish(arena, spec, &sandbox.view.guarded, &result.notes);
    protect_record_products(arena, spec, &(Strings){0}, &result.notes);
    return result;
}

static RunResult seatbelt_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                  Error *error)
{
    if (!seatbelt_available(arena, spec->places->host, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    return seatbelt_run(arena, SANDBOX_EXEC, spec, hooks, error);
}

const Backend SEATBELT_BACKEND = {
    .name = "seatbelt",
    .summary = "macOS's sandbox, with a deny-by-default profile",
    .checked = "only compiled, profile golden-tested",
    .strength = STRENGTH,
    .automatic = true,
    .available = seatbelt_available,
    .guards = seatbelt_guards,
    .gaps = seatbelt_gaps,
    .admits = seatbelt_admits,
    .execute = seatbelt_execute,
    .profile = seatbelt_profile,
};
