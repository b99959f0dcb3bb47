#include "tui/cli/admin/doctor_apparmor.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "tui/agent/setup/settings.h"

enum { LONGEST_SETTING = 64 };

static const char RESTRICTION[] = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
static const char SYSTEM_PROFILE[] = "/etc/apparmor.d/bailiff";

/* Found from the program, because the prefix can be chosen after the build. */
static const char *shipped_profile(Arena *arena)
{
    Error unknown; /* the checkout's name for it is the answer then */
    const char *program = settings_own_program(arena, &unknown);
    const char *prefix = program ? path_parent(arena, path_parent(arena, program)) : "/usr";
    const char *installed = path_join(arena, prefix, "share/bailiff/apparmor/bailiff");
    return file_exists(installed) ? installed : "packaging/apparmor/bailiff in the source";
}

const char *apparmor_advice(Arena *arena)
{
    Text setting = text_new(arena);
    Error absent; /* as on most kernels */
    if (!file_read(RESTRICTION, LONGEST_SETTING, &setting, &absent) ||
        !str_starts_with(text_string(&setting), "1")) {
        return NULL;
    }
    const char *step = file_exists(SYSTEM_PROFILE)
                           ? str_format(arena, "Check that %s names this program", SYSTEM_PROFILE)
                           : str_format(arena, "Copy Bailiff's profile (%s) to %s",
                                        shipped_profile(arena), SYSTEM_PROFILE);
    return str_format(arena,
                      "AppArmor restricts user namespaces here. %s, then run `sudo apparmor_parser "
                      "-r %s`. See docs/install.md.",
                      step, SYSTEM_PROFILE);
}
