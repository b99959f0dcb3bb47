/* The container engine that the configured client reaches. Podman's needs no daemon, but the name
 * keeps it apart from Bailiff's own engine. Everything lives in the arena. */
#pragma once

#include "backends/common/transfer/client.h"

#define DOCKER_NAME "docker"

typedef struct {
    Arena *arena;
    const Host *host;
    Strings client; /* the program, and the arguments that come before every command */
    const char *image;
    const char *version;
    bool is_podman; /* the client is, whatever its name */
    bool is_direct; /* it starts containers itself, as its own descendants */
    bool is_remote; /* a bind mount would name another machine's files */
    bool is_rootless;
} Daemon;

/* Reads the settings and finds the client. Runs nothing, so the fields from `version` on stay
 * empty. */
bool daemon_find(Arena *arena, const Host *host, Daemon *daemon, Error *error) MUST_CHECK;

/* The same, and asks the client what it is and what it reaches. */
bool daemon_connect(Arena *arena, const Host *host, Daemon *daemon, Error *error) MUST_CHECK;

/* What the settings, the environment and Docker's current context say. Runs nothing, so the
 * client's own flags can still turn out to lead elsewhere. */
bool daemon_looks_remote(Arena *arena, const Host *host);

/* The client's argv for one of its commands. */
Strings daemon_argv(const Daemon *daemon, Strings words);

/* Runs a command that must succeed, and returns its output without the last newline; or NULL. */
const char *daemon_ask(const Daemon *daemon, Strings words, Error *error) MUST_CHECK;

/* The same for one that prints a JSON object, which the caller owns. */
json_t *daemon_ask_json(const Daemon *daemon, Strings words, Error *error) MUST_CHECK;

extern const char *const DAEMON_FILES[];
