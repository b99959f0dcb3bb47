/* The owner's settings. A missing file gives the defaults; a broken one stops everything. */
#pragma once

#include "engine/config/host.h"
#include "engine/config/rule.h"

#define AUTOMATIC_BACKEND "auto"

/* From the most permissive to the strictest. */
typedef enum { AUTONOMY_CONTAINED, AUTONOMY_ASK, AUTONOMY_STRICT, AUTONOMY_DENY } Autonomy;
typedef enum { FALLBACK_DENY, FALLBACK_REQUEST_APPROVAL, FALLBACK_WARN_AND_EXECUTE } Fallback;

extern const char *const AUTONOMY_NAMES[];
extern const char *const FALLBACK_NAMES[];

typedef struct {
    const char *name;
    const char *address;
} HostPin;

typedef VECTOR(HostPin) HostPins;

typedef struct {
    const char *path; /* where it is, or would be */
    Autonomy autonomy;
    const char *backend;            /* a name, or AUTOMATIC_BACKEND */
    const DocNode *backend_setting; /* for its line, once the names are known; or NULL */
    const DocNode *backends;        /* checked once the backends are known; or NULL */
    Fallback fallback;
    bool prompt_on_tty;
    Strings notify; /* the argv that the console starts when a request arrives, or none */
    int64_t trial_runs;
    Strings runtimes;
    Strings allowed_paths; /* globs, as written: ~ and ${WORKSPACE} are not yet expanded */
    Strings denied_paths;
    Strings toolchain_paths;
    Strings unsearched_paths;
    int64_t max_file_bytes;
    Strings allowed_hosts;
    HostPins pinned_hosts;
    Strings allowed_variables;
    Strings always_sandbox;
    Strings never_sandbox;
    Rules rules;
} Config;

/* One of the owner's optional files, unless someone else could have written it. */
const DocNode *config_load_trusted(Arena *arena, const char *path, Error *error) MUST_CHECK;

/* config.yaml, and the rules of rules.yaml after its own. */
bool config_load(Arena *arena, const Host *host, Config *config, Error *error) MUST_CHECK;

/* A workspace's .bailiff.yaml, which can only tighten: it is judged apart from the owner's config,
 * and the stricter verdict stands. Its autonomy is `contained` unless it says otherwise. */
bool config_load_workspace(Arena *arena, const char *workspace, Config *config, Error *error)
    MUST_CHECK;
