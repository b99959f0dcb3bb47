/* macOS cannot intercept system calls. There is no interception_new, so a backend that relies on it
 * does not link; these are what the supervisor names. */
#include "backends/common/process/seccomp/interception.h"

#include "engine/base/file.h"

bool interception_install(const Interception *interception, int channel, SetupFailure *failure)
{
    (void)interception;
    (void)channel;
    errno = ENOTSUP;
    return setup_failed(failure, "intercept system calls on macOS", NULL);
}

void interception_attach(Interception *interception, int listener)
{
    (void)interception;
    fd_close(&listener);
}

void interception_miss(Interception *interception, int release)
{
    (void)interception;
    fd_close(&release);
}
