/* What the engine knows of the process that calls it. It reads no environment variable except
 * through here, so tests and embedders can describe any host. */
#pragma once

#include "engine/formats/doc.h"

typedef struct Host {
    Strings environment; /* NAME=value */
    const char *cwd;     /* every path here is absolute, with links resolved */
    const char *home;
    const char *config_directory;    /* config.yaml and the owner's additions to data/ */
    const char *state_directory;     /* the database, the key, private /tmp and caches */
    const DocNode *backend_settings; /* the config's, or NULL: see backend_settings.h */
    const char *workspace;           /* in a request's own copy; else NULL */
    bool embedded; /* the process is another program, and its signals and children are its own */
    /* Where the gateway's children are started from, if not from this program: a path, or NULL with
     * errno set. It may lead to `image`, a descriptor that the caller closes. */
    const char *(*gateway_program)(Arena *arena, const struct Host *host, int *image);
} Host;

/* Works out the home directory and Bailiff's own. `cwd` NULL means the process's. Creates nothing.
 */
bool host_describe(Arena *arena, const Strings *environment, const char *cwd, Host *host,
                   Error *error) MUST_CHECK;
