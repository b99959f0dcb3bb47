#include "backends/common/process/init/privileges.h"

#include <linux/capability.h>
#include <linux/seccomp.h>
#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const unsigned long ROOT_IS_ORDINARY =
    SECBIT_NOROOT | SECBIT_NOROOT_LOCKED | SECBIT_NO_SETUID_FIXUP | SECBIT_NO_SETUID_FIXUP_LOCKED |
    SECBIT_KEEP_CAPS_LOCKED | SECBIT_NO_CAP_AMBIENT_RAISE | SECBIT_NO_CAP_AMBIENT_RAISE_LOCKED;

/* This takes CAP_SETPCAP. A process without it still gains nothing at exec, under no_new_privs. */
static bool seal_capabilities(void)
{
    if (prctl(PR_SET_SECUREBITS, ROOT_IS_ORDINARY) != 0 && errno != EPERM) {
        return false;
    }
    for (unsigned long capability = 0; prctl(PR_CAPBSET_DROP, capability) == 0; capability++) {
    }
    return errno == EINVAL || errno == EPERM; /* EINVAL is one past the last */
}

bool privileges_drop(SetupFailure *failure)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0) {
        return setup_failed(failure, "set no_new_privs", NULL);
    }
    /* Emptying the other sets empties the ambient one. */
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    if (!seal_capabilities() || syscall(SYS_capset, &header, none) != 0) {
        return setup_failed(failure, "drop capabilities", NULL);
    }
    return true;
}

unsigned privileges_usual_filters(const Capabilities *capabilities)
{
    return FILTER_BIT(FILTER_COMMON) | (capabilities->may_fork ? 0 : FILTER_BIT(FILTER_NO_FORK));
}

bool privileges_filter(unsigned filters, SetupFailure *failure)
{
    for (Filter filter = 0; filter < FILTER_COUNT; filter++) {
        /* Without the flag, older kernels slow the command with a mitigation that guards only it.
         */
        if ((filters & FILTER_BIT(filter)) != 0 &&
            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                    &FILTER_PROGRAMS[filter]) != 0) {
            return setup_failed(failure, "load the seccomp filter", NULL);
        }
    }
    return true;
}
