#include "tui/detach.h"

#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, STATUS_CANNOT_DETACH = 125 };

/* Whoever reads an inherited pipe would wait for as long as the run lasts. */
static void become_child(Detachment *detachment, pid_t parent, int writing, int kept_descriptors)
{
    Tie tie = {0};
    const int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (null < 0 || dup2(null, STDIN_FILENO) < 0 || !platform_tie_to_parent(SIGTERM, &tie) ||
        getppid() != parent ||
        (writing != kept_descriptors && dup3(writing, kept_descriptors, O_CLOEXEC) < 0)) {
        _exit(STATUS_CANNOT_DETACH);
    }
    closefrom(kept_descriptors + 1);
    *detachment = (Detachment){.in_child = true, .parent = kept_descriptors, .tie = tie};
}

static bool await_child(Detachment *detachment, pid_t child, int reading, Error *error)
{
    char released = 0;
    ssize_t length = 0;
    do {
        length = read(reading, &released, 1);
    } while (length < 0 && errno == EINTR);
    int status = 0;
    while (length != 1 && waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return error_errno(error, "cannot learn how the run ended");
        }
    }
    *detachment = (Detachment){.status = WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status)
                                                             : WEXITSTATUS(status),
                               .parent = -1};
    return true;
}

bool detach_begin(Detachment *detachment, int kept_descriptors, Error *error)
{
    int ends[2];
    /* An inherited SIG_IGN would discard the child's status. */
    if (signal(SIGCHLD, SIG_DFL) == SIG_ERR || pipe2(ends, O_CLOEXEC) != 0) {
        return error_errno(error, "cannot prepare a background run");
    }
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
        become_child(detachment, parent, ends[1], kept_descriptors);
        return true;
    }
    AUTO_CLOSE int reading = ends[0];
    fd_close(&ends[1]);
    return child > 0 ? await_child(detachment, child, reading, error)
                     : error_errno(error, "cannot start a process");
}

void detach_finish(Detachment *detachment)
{
    AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    (void)fflush(stdout); /* if nobody reads the id, ps still has it */
    bool detached = null >= 0 && setsid() >= 0 && platform_untie(&detachment->tie);
    for (int fd = STDIN_FILENO; detached && fd <= STDERR_FILENO; fd++) {
        detached = dup2(null, fd) == fd;
    }
    /* Otherwise the parent stays, as it would for a run in the foreground. */
    if (detached && fd_write_all(detachment->parent, "", 1)) {
        fd_close(&detachment->parent);
    }
}
