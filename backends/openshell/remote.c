/* One sandbox a run: create, upload, exec, download, delete.
 *
 * The command and its variables travel in an uploaded script. As arguments they would show in `ps`,
 * and the gateway takes no line break in one, and no more than 1,024 of 32 KiB. */
#include "backends/common/transfer/client.h"
#include "backends/common/transfer/transfer.h"
#include "backends/openshell/modes.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    PROBE_MS = 15 * MS_PER_SECOND,
    STEP_MS = 10 * 60 * MS_PER_SECOND, /* creating may pull an image */
    BACKSTOP_SECONDS = 10,             /* the gateway's timer is only for when ours has died */
    EXIT_STOPPED = 143,
};

/* What is uploaded and downloaded, in the sandbox's working directory. */
#define PARCEL "bailiff"

typedef struct {
    Arena *arena;
    const Host *host;
    const RunSpec *spec;
    const RunHooks *hooks;
    const char *name;
    const char *top; /* the sandbox's working directory */
    Transfer transfer;
    ClientReply reply;
    Error *error;
} Remote;

static const char *find_client(Arena *arena, const Host *host, Error *why)
{
    const char *name = setting_text(host, OPENSHELL_NAME, "client", "openshell");
    const char *path = client_find(arena, host, name);
    if (!path) {
        error_set(why,
                  "cannot find %s: install NVIDIA's OpenShell and add a gateway, or set "
                  "backends.openshell.mode to mirror",
                  name);
    }
    return path;
}

/* `openshell sandbox WORDS`. The client must have been found. */
static Strings command(Arena *arena, const Host *host, Strings words)
{
    Error gone; /* then starting it fails */
    const char *client = find_client(arena, host, &gone);
    const char *gateway = setting_text(host, OPENSHELL_NAME, "gateway", NULL);
    Strings argv = STRINGS(arena, client ? client : "/openshell");
    if (gateway) {
        strings_push(arena, &argv, "-g");
        strings_push(arena, &argv, gateway);
    }
    strings_push(arena, &argv, "sandbox");
    strings_extend(arena, &argv, &words);
    return argv;
}

static bool list_sandboxes(Arena *arena, const Host *host, Strings *names, Error *why)
{
    const ClientCall call = {.argv = command(arena, host, STRINGS(arena, "list", "--names")),
                             .timeout_ms = PROBE_MS};
    ClientReply reply;
    if (!find_client(arena, host, why)) {
        return false;
    }
    if (!client_expect(arena, host, &call, &reply, why)) {
        return error_prefix(why, "no gateway answers; see `openshell status`");
    }
    *names = strings_split(arena, text_string(&reply.out), '\n');
    return true;
}

bool openshell_remote_available(Arena *arena, const Host *host, Error *why)
{
    Strings names;
    return list_sandboxes(arena, host, &names, why);
}

/* Holds a file for each sandbox that may exist, locked by its run. */
static const char *markers(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, OPENSHELL_NAME);
}

/* -1 if a run has it. */
static int lock_marker(const char *path, int flags)
{
    AUTO_CLOSE int marker = open(path, O_RDWR | O_CLOEXEC | flags, PRIVATE_FILE_MODE);
    return marker >= 0 && flock(marker, LOCK_EX | LOCK_NB) == 0 ? fd_take(&marker) : -1;
}

/* For the holder of its marker. One that the gateway does not list is gone already. */
static bool delete_sandbox(Arena *arena, const Host *host, const char *name, bool *deleted,
                           Error *error)
{
    const ClientCall call = {.argv = command(arena, host, STRINGS(arena, "delete", name))};
    ClientReply reply;
    Strings names;
    Error unlisted;
    *deleted = client_expect(arena, host, &call, &reply, error);
    if (!*deleted &&
        (!list_sandboxes(arena, host, &names, &unlisted) || strings_contain(&names, name))) {
        return error_prefix(error, "cannot delete the sandbox %s", name);
    }
    return tree_remove(path_join(arena, markers(arena, host), name), error);
}

bool openshell_prune(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Strings names = {0};
    if (!directory_list(arena, markers(arena, host), &names, error)) {
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        AUTO_CLOSE int marker = lock_marker(path_join(arena, markers(arena, host), name), 0);
        bool deleted = false;
        if (marker >= 0 && !(find_client(arena, host, error) &&
                             delete_sandbox(arena, host, name, &deleted, error))) {
            return false;
        }
        if (deleted) {
            strings_pushf(arena, lines, "deleted the sandbox %s", name);
        }
    }
    return true;
}

static bool step(Remote *remote, const char *doing, Strings words)
{
    const ClientCall call = {.argv = command(remote->arena, remote->host, words),
                             .timeout_ms = STEP_MS,
                             .hooks = remote->hooks};
    return client_expect(remote->arena, remote->host, &call, &remote->reply, remote->error) ||
           error_prefix(remote->error, "cannot %s", doing);
}

static bool run_script(Remote *remote, const char *doing, const char *script)
{
    return step(
        remote, doing,
        STRINGS(remote->arena, "exec", "-n", remote->name, "--no-tty", "--", "sh", "-c", script));
}

static const char *there(const Remote *remote, const char *relative)
{
    return path_join(remote->arena, remote->top, relative);
}

static bool write_text(const Remote *remote, const char *path, const char *content)
{
    Text text = text_new(remote->arena);
    text_add(&text, content);
    return file_replace(remote->arena, path, &text, remote->error);
}

static bool create(Remote *remote)
{
    Arena *arena = remote->arena;
    const Capabilities *capabilities = remote->spec->capabilities;
    const char *file = path_join(arena, remote->transfer.directory, "policy.yaml");
    const char *policy = openshell_policy(arena, capabilities, remote->error);
    const Strings words = STRINGS(
        arena, "create", "--name", remote->name, "--from",
        setting_text(remote->host, OPENSHELL_NAME, "image", "base"), "--policy", file, "--memory",
        str_format(arena, "%" PRId64 "Mi", capabilities->memory_mb), "--detach");
    if (!policy || !write_text(remote, file, policy) || !step(remote, "create a sandbox", words) ||
        !run_script(remote, "use the sandbox", "echo; pwd")) {
        return false;
    }
    /* A login shell may have greeted us first. */
    const Strings lines = strings_split(arena, text_string(&remote->reply.out), '\n');
    remote->top = lines.count ? lines.items[lines.count - 1] : "";
    return *remote->top == '/' || error_set(remote->error, "the sandbox has no working directory");
}

static bool upload(Remote *remote)
{
    Arena *arena = remote->arena;
    const char *parcel = path_join(arena, remote->transfer.directory, PARCEL);
    const char *root = there(remote, "workspace");
    const Strings environment = transfer_environment(arena, remote->spec);
    if (!directory_make(arena, parcel, remote->error) ||
        !write_text(remote, path_join(arena, parcel, "command"),
                    transfer_command(arena, remote->spec, root, &environment))) {
        return false;
    }
    if (link(remote->transfer.outgoing, path_join(arena, parcel, "sent.tar")) != 0) {
        return error_errno(remote->error, "cannot write in %s", parcel);
    }
    return step(remote, "upload the workspace",
                STRINGS(arena, "upload", "--no-git-ignore", remote->name, parcel)) &&
           run_script(remote, "unpack the workspace",
                      transfer_unpack_script(arena, root, there(remote, PARCEL "/sent.tar")));
}

static RunResult run_command(const Remote *remote)
{
    Arena *arena = remote->arena;
    const int64_t timeout_ms = remote->spec->capabilities->timeout_ms;
    const int64_t seconds = timeout_ms ? timeout_ms / MS_PER_SECOND + BACKSTOP_SECONDS : 0;
    const Strings argv = command(arena, remote->host,
                                 STRINGS(arena, "exec", "-n", remote->name, "--no-tty", "--timeout",
                                         str_format(arena, "%" PRId64, seconds), "--", "sh",
                                         there(remote, PARCEL "/command")));
    RunHooks hooks = *remote->hooks;
    hooks.starting = NULL;
    return client_supervise(arena, remote->spec, &argv, NULL, &hooks, remote->error);
}

static bool download(Remote *remote, Strings *notes)
{
    Arena *arena = remote->arena;
    const char *archive = there(remote, PARCEL "/returned.tar");
    return run_script(remote, "pack the command's changes",
                      transfer_pack_script(arena, there(remote, "workspace"), archive)) &&
           step(remote, "download the command's changes",
                STRINGS(arena, "download", remote->name, archive, remote->transfer.incoming)) &&
           transfer_accept(&remote->transfer, notes, remote->error);
}

static void cut_short(const Remote *remote, RunResult *result)
{
    result->end = remote->reply.stopped ? RUN_INTERRUPTED : RUN_FAILED;
    result->exit_code = EXIT_STOPPED;
}

static RunResult use_sandbox(Remote *remote)
{
    RunResult result = {0};
    if (!create(remote) || !upload(remote)) {
        cut_short(remote, &result);
        return result;
    }
    result = run_command(remote);
    if (!remote->transfer.returns) {
        return result;
    }
    if (result.end != RUN_EXITED || result.signal != 0) {
        strings_push(remote->arena, &result.notes,
                     "the command did not finish, so its changes were not brought back");
    } else if (!download(remote, &result.notes)) {
        cut_short(remote, &result);
    }
    return result;
}

/* The marker and the warden come first, so that no sandbox is ever unaccounted for. */
static RunResult with_sandbox(Remote *remote)
{
    Arena *arena = remote->arena;
    const Host *host = remote->host;
    const Strings deletion = command(arena, host, STRINGS(arena, "delete", remote->name));
    const char *path = path_join(arena, markers(arena, host), remote->name);
    if (!directory_make(arena, markers(arena, host), remote->error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    AUTO_CLOSE int marker = lock_marker(path, O_CREAT | O_EXCL);
    if (marker < 0) {
        error_errno(remote->error, "cannot create %s", path);
        return (RunResult){.end = RUN_FAILED};
    }
    ClientWarden warden;
    if (!client_warden_start(arena, host, &deletion, &warden, remote->error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    RunResult result = use_sandbox(remote);
    Error left;
    if (!delete_sandbox(arena, host, remote->name, &(bool){false}, &left)) {
        strings_pushf(arena, &result.notes, "%s; `bailiff backend prune` tries again",
                      left.message);
    }
    client_warden_dismiss(&warden);
    return result;
}

RunResult openshell_remote_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                   Error *error)
{
    const Host *host = spec->places->host;
    if (!openshell_remote_available(arena, host, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    /* The request is on record before any file leaves. */
    if (hooks->starting && !hooks->starting(hooks->context, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    /* A gateway takes no name longer than 19 characters. */
    Remote remote = {.arena = arena,
                     .host = host,
                     .spec = spec,
                     .hooks = hooks,
                     .name = str_format(arena, "bailiff-%08x", randombytes_random()),
                     .error = error};
    RunResult result = {.end = RUN_FAILED};
    if (transfer_begin(arena, spec, &remote.transfer, error)) {
        result = with_sandbox(&remote);
    }
    transfer_end(&remote.transfer, &result.notes);
    return result;
}
