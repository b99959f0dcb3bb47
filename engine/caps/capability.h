/* What a run may do. Strings are borrowed from the arena that the value was made in. */
#pragma once

#include "engine/config/rule.h"
#include "engine/formats/json.h"

typedef enum {
    CAP_READ,       /* an absolute, resolved path: a file, or a tree */
    CAP_WRITE,      /* the same; it includes reading, and the path need not exist yet */
    CAP_NET,        /* "host", "host:port", "*.domain" or "all" */
    CAP_LISTEN,     /* a port */
    CAP_SOCKET,     /* the path of one Unix socket */
    CAP_ENV,        /* a variable's name */
    CAP_TIMEOUT,    /* seconds; this and those below appear only in needs, diffs and grants */
    CAP_MEMORY,     /* megabytes */
    CAP_BACKEND,    /* a backend that is remote, weaker than usual, or not its rule's */
    CAP_MODE,       /* "danger-full-access" */
    CAP_UNCONFINED, /* the run is outside any sandbox; the value says why */
    CAP_BESIDE,     /* only in a grant: it may run beside a part that has this, as "net a.test" */
} CapKind;

extern const char *const CAP_KIND_NAMES[];

typedef struct {
    CapKind kind;
    const char *value;
} Capability;

typedef VECTOR(Capability) CapSet;

/* Adds it unless the very same one is there. */
void capset_add(Arena *arena, CapSet *set, CapKind kind, const char *value);
void capset_add_all(Arena *arena, CapSet *set, const CapSet *more);
void capset_sort_unique(CapSet *set); /* for a large set that was filled with VECTOR_PUSH */
bool capset_has(const CapSet *set, CapKind kind, const char *value);
bool capset_has_kind(const CapSet *set, CapKind kind);
Strings capset_values(Arena *arena, const CapSet *set, CapKind kind);

/* A tree includes what is below it, writing includes reading, "all" includes public hosts, and a
 * limit includes lower ones. Guarded paths are not considered here: see places_cover(). */
bool capability_includes(const Capability *held, const Capability *needed);

/* The CAP_BESIDE for another part's need. */
Capability capability_beside(Arena *arena, const Capability *need);

/* {"read": [...], "write": [...], "net": [...]}, and any other kind that is present. */
json_t *capset_to_json(Arena *arena, const CapSet *set);
CapSet capset_from_json(Arena *arena, const json_t *object);

/* What a rule lists, with its paths as they are written. */
CapSet rule_written_access(Arena *arena, const Rule *rule);

typedef enum { ENVIRONMENT_NONE, ENVIRONMENT_RESTRICTED, ENVIRONMENT_FULL } EnvironmentPolicy;

extern const char *const ENVIRONMENT_POLICY_NAMES[];

/* Everything that one run gets. The system and the toolchains are always readable. */
typedef struct {
    const char *preset; /* the mode or preset that it started from */
    CapSet access;      /* the workspace too: it is readable or writable only if listed */
    bool full_access;   /* everything that the owner can do */
    bool may_fork;
    bool background;    /* it ends with its session, whose other commands reach its ports */
    bool preview;       /* what it writes goes to a copy of the workspace */
    int64_t timeout_ms; /* 0, in the background, for no other limit */
    int64_t memory_mb;
    int64_t max_processes;
    EnvironmentPolicy environment; /* restricted also passes the CAP_ENV names */
    bool toolchain_variables;      /* also pass those listed in data/environment.yaml */
} Capabilities;

json_t *capabilities_to_json(Arena *arena, const Capabilities *capabilities);
Capabilities capabilities_from_json(Arena *arena, const json_t *object);
