/* Calling wsl.exe. Its arguments pass through a Windows command line, which cannot carry every byte
 * and which others can read. So they are only ever plain words, and all else goes to its stdin. */
#pragma once

#include "backends/common/transfer/client.h"

#define WSL_NAME "wsl"

enum { WSL_COPY_TIMEOUT_MS = 30 * 60 * 1000 };

typedef struct {
    Arena *arena;
    const Host *host;
    const char *program;
    const char *distro; /* NULL until it is known */
} Wsl;

/* Finds wsl.exe. `wsl` borrows the arena and the host. */
bool wsl_open(Arena *arena, const Host *host, Wsl *wsl, Error *error) MUST_CHECK;

/* What wsl.exe gets over the host's environment. */
Strings wsl_environment(const Wsl *wsl);

/* The arguments that run /bin/sh as the distro's root, with up to two of its own. */
Strings wsl_shell_arguments(const Wsl *wsl, const char *first, const char *second);

/* The whole argv for such arguments. */
Strings wsl_argv(const Wsl *wsl, const Strings *arguments);

/* `call.argv` lacks the program. Fails, with what was said, unless it exits 0. */
bool wsl_call(const Wsl *wsl, ClientCall call, ClientReply *reply, Error *error) MUST_CHECK;

/* Runs a script as the distro's root, and stops at its first failure. */
bool wsl_run_script(const Wsl *wsl, const char *script, ClientReply *reply, Error *error)
    MUST_CHECK;

/* Whether WSL knows the distro. */
bool wsl_is_registered(const Wsl *wsl, bool *registered, Error *error) MUST_CHECK;
