#include "engine/base/arena.h"
#include "engine/expression/child.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>

static bool allow_calls(scmp_filter_ctx filter)
{
    const int plain[] = {SCMP_SYS(exit_group), SCMP_SYS(brk), SCMP_SYS(munmap),
                         SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday)};
    /* The heap of any thread but the first grows by mprotect. */
    const int mapping[] = {SCMP_SYS(mmap), SCMP_SYS(mmap2), SCMP_SYS(mprotect)};
    bool added = true;
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        added = added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, plain[i], 0) == 0;
    }
    for (size_t i = 0; i < COUNT_OF(mapping); i++) {
        added = added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, mapping[i], 1,
                                          SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)) == 0;
    }
    /* Reading it is harmless, and AddressSanitizer does so before a call that never returns. */
    return added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(sigaltstack), 1,
                                     SCMP_A0(SCMP_CMP_EQ, 0)) == 0;
}

/* Other calls fail and do not kill, since the C library looks for a time zone when Date is used. */
bool expression_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    if (!filter) {
        return false;
    }
    const bool loaded = allow_calls(filter) && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return loaded;
}
