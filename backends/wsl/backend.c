#include "backends/wsl/backend.h"

#include "backends/common/transfer/transfer.h"
#include "backends/wsl/distro.h"
#include "backends/wsl/execute.h"

#include <ctype.h>
#include <string.h>

enum { STRENGTH = 40 };

static bool is_rooted(const char *value, Error *why)
{
    return *value == '/' || str_starts_with(value, "~/") ||
           error_set(why, "expected a path that begins with / or ~/");
}

static bool is_windows_folder(const char *value, Error *why)
{
    return (isalpha((unsigned char)*value) && str_starts_with(value + 1, ":\\") &&
            strpbrk(value, "\"<>|?*\t\r\n") == NULL) ||
           error_set(why, "expected a Windows folder, such as 'C:\\WSL'");
}

static const BackendSetting SETTINGS[] = {
    {.name = "rootfs", .kind = SETTING_TEXT, .accepts = is_rooted},
    {.name = "directory", .kind = SETTING_TEXT, .accepts = is_windows_folder},
    {.name = "program", .kind = SETTING_TEXT, .accepts = is_rooted},
    {0},
};

static unsigned wsl_guards(const Host *host)
{
    (void)host;
    return GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_PROTECTED_NAMES |
           GUARD_SENSITIVE_PATHS | GUARD_PRIVATE_TMP | GUARD_PROCESSES;
}

static void wsl_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                     Strings *gaps)
{
    transfer_gaps(arena, places, capabilities, gaps);
    strings_push(
        arena, gaps,
        "all distros share one kernel, and its sockets to Windows (vsock) are not filtered");
    strings_push(arena, gaps, "memory and the number of processes are not limited");
    strings_push(arena, gaps, "/tmp and the home directory last for one run");
    if (capabilities == NULL || capset_has_kind(&capabilities->access, CAP_NET)) {
        strings_push(arena, gaps,
                     "any network grant opens every host, also the ports and abstract sockets of "
                     "your other distros");
    }
    if (capabilities != NULL && !capabilities->may_fork) {
        strings_push(arena, gaps, "the command can start other processes");
    }
}

const Backend WSL_BACKEND = {
    .name = WSL_NAME,
    .summary = "a copy of the workspace in a disposable WSL 2 distro",
    .checked = "against a stand-in for wsl.exe, never on Windows",
    .settings = SETTINGS,
    .strength = STRENGTH,
    .remote = true,
    .available = distro_available,
    .guards = wsl_guards,
    .gaps = wsl_gaps,
    .admits = transfer_admits,
    .execute = wsl_execute,
    .setup = distro_setup,
    .status = distro_status,
    .reset = distro_reset,
    .prune = distro_prune,
};
