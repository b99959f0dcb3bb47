#include "backends/common/gateway/spawn.h"

#include "backends/common/process/init/channel.h"
#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the dynamic loader and the resolver read. */
static const char *const PASSED[] = {"LD_LIBRARY_PATH", "LOCALDOMAIN", "RES_OPTIONS"};

/* With every signal blocked and a session of its own, it ends only when the supervisor says so. */
static int launch(const char *path, char **argv, char **environment, int channel, pid_t *pid)
{
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    if (posix_spawnattr_init(&attributes) != 0) {
        return ENOMEM;
    }
    int failure = ENOMEM; /* the only way in which these can fail */
    if (posix_spawn_file_actions_init(&actions) == 0) {
        if (posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK) ==
                0 &&
            posix_spawnattr_setsigmask(&attributes, &all) == 0 &&
            posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO) == 0 &&
            posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ==
                0 &&
            posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) == 0) {
            failure = posix_spawn(pid, path, &actions, &attributes, argv, environment);
        }
        (void)posix_spawn_file_actions_destroy(&actions); /* it was initialised */
    }
    (void)posix_spawnattr_destroy(&attributes); /* so was this */
    return failure;
}

bool spawn_start(Arena *arena, const Host *host, const char *name, Spawned *child)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings environment = {0};
    for (size_t i = 0; i < COUNT_OF(PASSED); i++) {
        const char *value = environment_get(&host->environment, PASSED[i]);
        if (value != NULL) {
            strings_pushf(scratch, &environment, "%s=%s", PASSED[i], value);
        }
    }
    char **variables = strings_to_array(scratch, &environment);
    char room[PATH_MAX];
    AUTO_CLOSE int image = -1;
    const char *path = host->gateway_program != NULL ? host->gateway_program(scratch, host, &image)
                                                     : platform_own_program(room);
    int ends[2];
    if (path == NULL || !channel_open(ends)) {
        return false;
    }
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    pid_t pid = 0;
    if (fcntl(ours, F_SETFL, O_NONBLOCK) != 0 ||
        (errno = launch(path, (char *[]){(char *)name, NULL}, variables, theirs, &pid)) != 0) {
        return false;
    }
    *child = (Spawned){pid, fd_take(&ours)};
    return true;
}

void spawn_stop(Spawned *child)
{
    if (child->pid == 0) {
        return;
    }
    /* Another program may have reaped one that ended, and its id is then free for any process. */
    if (waitpid(child->pid, NULL, WNOHANG) == 0 && kill(child->pid, SIGKILL) == 0) {
        (void)TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0)); /* or reap it now */
    }
    fd_close(&child->channel);
    child->pid = 0;
}
