#include "backends/wsl/distro.h"

#include "backends/wsl/cell.h"
#include "backends/wsl/scripts.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define NAME_PREFIX "bailiff-"

enum { NAME_DIGITS = 16, RECORD_LIMIT = 256 };

/* What a distro is made from. */
typedef struct {
    const char *archive;
    const char *directory; /* a Windows path */
} Recipe;

static const char *record_path(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "wsl-distro");
}

static bool is_made_up_name(const char *name)
{
    return str_starts_with(name, NAME_PREFIX) &&
           strlen(name) == strlen(NAME_PREFIX) + NAME_DIGITS &&
           strspn(name + strlen(NAME_PREFIX), "0123456789abcdef") == NAME_DIGITS;
}

/* Leaves the name NULL when there is no record. */
static bool read_record(Wsl *wsl, Error *error)
{
    const char *path = record_path(wsl->arena, wsl->host);
    Text content = text_new(wsl->arena);
    if (!file_read(path, RECORD_LIMIT, &content, error)) {
        return errno == ENOENT;
    }
    wsl->distro = str_trim(wsl->arena, text_string(&content));
    return is_made_up_name(wsl->distro) ||
           error_set(error, "%s does not name a distro that Bailiff made: remove that file", path);
}

static bool write_new_record(Wsl *wsl, Error *error)
{
    wsl->distro =
        str_format(wsl->arena, NAME_PREFIX "%08x%08x", randombytes_random(), randombytes_random());
    Text content = text_new(wsl->arena);
    text_addf(&content, "%s\n", wsl->distro);
    return file_replace(wsl->arena, record_path(wsl->arena, wsl->host), &content, error);
}

bool distro_open(Arena *arena, const Host *host, Wsl *wsl, Error *error)
{
    return wsl_open(arena, host, wsl, error) && read_record(wsl, error) &&
           (wsl->distro != NULL ||
            error_set(error, "there is no distro yet: `bailiff backend setup wsl` makes it"));
}

bool distro_unusable(const Wsl *wsl, Error *error)
{
    const Error cause = *error;
    return error_set(error, "%s cannot be used (`bailiff backend reset wsl` makes it anew): %s",
                     wsl->distro, cause.message);
}

/* Runs a command as every run does, which shows that the namespaces and the user work. */
static bool try_a_run(const Wsl *wsl, Error *error)
{
    const Cell cell = cell_new(wsl);
    const CellPlan plan = {.place = "/workspace", .command = "exec /bin/bash -c '((UID > 0))'"};
    ClientReply reply = {0};
    if (!cell_make(&cell, &plan, error)) {
        return false;
    }
    bool worked = wsl_call(wsl, (ClientCall){.argv = cell_step(&cell, "run")}, &reply, error);
    int status = 0;
    const char *trouble = "";
    Error later;
    if (!worked && cell_finish(&cell, &status, &trouble, &later) && *trouble != '\0') {
        error_set(error, "%s", trouble);
    }
    worked = worked || error_prefix(error, "cannot confine a command");
    return cell_remove(&cell, worked ? error : &later) && worked;
}

bool distro_available(Arena *arena, const Host *host, Error *why)
{
    Wsl wsl;
    return distro_open(arena, host, &wsl, why) &&
           (try_a_run(&wsl, why) || distro_unusable(&wsl, why));
}

static bool read_recipe(Arena *arena, const Host *host, Recipe *recipe, Error *error)
{
    const char *archive = setting_text(host, WSL_NAME, "rootfs", NULL);
    recipe->directory = setting_text(host, WSL_NAME, "directory", NULL);
    if (archive == NULL || recipe->directory == NULL) {
        return error_set(error, "set backends.wsl.rootfs to a root filesystem's tar archive, and "
                                "backends.wsl.directory to a Windows folder for the distro's disk");
    }
    recipe->archive = path_expand_home(arena, host->home, archive);
    if (file_is_directory(recipe->archive)) {
        return error_set(error, "%s is a directory, not a tar archive", recipe->archive);
    }
    return access(recipe->archive, R_OK) == 0 ||
           error_errno(error, "cannot read the root filesystem %s", recipe->archive);
}

static bool manage(const Wsl *wsl, const char *action, Error *error)
{
    ClientReply reply = {0};
    return wsl_call(wsl, (ClientCall){.argv = STRINGS(wsl->arena, action, wsl->distro)}, &reply,
                    error);
}

/* The record outlives the distro, so that a failure here can be mended by trying again. */
static bool destroy(const Wsl *wsl, Strings *lines, Error *error)
{
    bool registered = false;
    if (!wsl_is_registered(wsl, &registered, error)) {
        return false;
    }
    if (registered) {
        if (!manage(wsl, "--unregister", error)) {
            return error_prefix(error, "cannot unregister %s", wsl->distro);
        }
        strings_pushf(wsl->arena, lines, "unregistered %s", wsl->distro);
    }
    const char *record = record_path(wsl->arena, wsl->host);
    return unlink(record) == 0 || error_errno(error, "cannot remove %s", record);
}

static bool import(const Wsl *wsl, const Recipe *recipe, Error *error)
{
    const char *location =
        str_format(wsl->arena, "%s%s%s", recipe->directory,
                   str_ends_with(recipe->directory, "\\") ? "" : "\\", wsl->distro);
    const ClientCall call = {
        .argv = STRINGS(wsl->arena, "--import", wsl->distro, location, "-", "--version", "2"),
        .input = recipe->archive,
        .timeout_ms = WSL_COPY_TIMEOUT_MS};
    ClientReply reply = {0};
    return wsl_call(wsl, call, &reply, error) &&
           wsl_run_script(wsl, WSL_PROVISION, &reply, error) && manage(wsl, "--terminate", error) &&
           try_a_run(wsl, error);
}

/* Replaces the recorded distro, if there is one, but only when there is something to make another
 * from. */
static bool make_anew(Wsl *wsl, Strings *lines, Error *error)
{
    Arena *arena = wsl->arena;
    Recipe recipe = {0};
    if (!read_recipe(arena, wsl->host, &recipe, error) ||
        (wsl->distro != NULL && !destroy(wsl, lines, error)) || !write_new_record(wsl, error)) {
        return false;
    }
    if (import(wsl, &recipe, error)) {
        strings_pushf(arena, lines, "made %s from %s", wsl->distro, recipe.archive);
        return true;
    }
    Error later;
    if (!destroy(wsl, lines, &later)) {
        strings_push(arena, lines, str_copy(arena, later.message));
    }
    return error_prefix(error, "cannot make a distro from %s", recipe.archive);
}

/* Waits for any other setup or reset. The caller closes `lock`. */
static bool open_alone(Arena *arena, const Host *host, Wsl *wsl, int *lock, Error *error)
{
    if (!wsl_open(arena, host, wsl, error) ||
        !directory_make(arena, host->state_directory, error)) {
        return false;
    }
    const char *path = path_join(arena, host->state_directory, "wsl-lock");
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (*lock < 0 || flock(*lock, LOCK_EX) != 0) {
        return error_errno(error, "cannot lock %s", path);
    }
    return read_record(wsl, error);
}

static bool report_health(const Wsl *wsl, Strings *lines, Error *error)
{
    if (!try_a_run(wsl, error)) {
        return distro_unusable(wsl, error);
    }
    strings_pushf(wsl->arena, lines,
                  "%s is ready: automount and interop are off, and commands run as " WSL_USER,
                  wsl->distro);
    return true;
}

bool distro_setup(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Wsl wsl;
    AUTO_CLOSE int lock = -1;
    bool registered = false;
    if (!open_alone(arena, host, &wsl, &lock, error) ||
        (wsl.distro != NULL && !wsl_is_registered(&wsl, &registered, error))) {
        return false;
    }
    return registered ? report_health(&wsl, lines, error) : make_anew(&wsl, lines, error);
}

bool distro_reset(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Wsl wsl;
    AUTO_CLOSE int lock = -1;
    return open_alone(arena, host, &wsl, &lock, error) && make_anew(&wsl, lines, error);
}

bool distro_status(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Wsl wsl;
    return distro_open(arena, host, &wsl, error) && report_health(&wsl, lines, error);
}

bool distro_prune(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Wsl wsl;
    bool registered = false;
    if (!file_exists(record_path(arena, host))) {
        return true;
    }
    return distro_open(arena, host, &wsl, error) && wsl_is_registered(&wsl, &registered, error) &&
           (!registered || cell_prune(&wsl, lines, error));
}
