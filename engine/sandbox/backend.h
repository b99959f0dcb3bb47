/* The interface between the engine and whatever confines a command. The engine declares it, and is
 * handed a Registry; backends/ implements it. */
#pragma once

#include "engine/caps/connection.h"
#include "engine/caps/places.h"
#include "engine/config/backend_settings.h"
#include "engine/sandbox/trace.h"
#include "engine/store/masking/stream_mask.h"

/* Where a preview's writes go. All are empty directories of the host's, on one filesystem. */
typedef struct {
    const char
        *upper; /* takes the workspace's changes, as an overlay with `userxattr` keeps them */
    const char *work;
    const char *scratch; /* for all else that the run writes; the caller removes it */
    const char *tmp;     /* in `scratch`, for the backend to make: takes the writes to /tmp */
} PreviewLayers;

/* One run, fully decided. Everything is borrowed for the call. */
typedef struct {
    const Places *places; /* its host gives the working directory */
    const Capabilities *capabilities;
    Strings argv;        /* argv[0] is looked up on the command's own PATH, inside the sandbox */
    const char *line;    /* the bash line that `argv` runs, or NULL; for where there is no bash */
    Strings environment; /* already filtered; a backend may add to it */
    HostPins pinned_hosts;
    const char *session_tmp; /* host directories, which may not exist yet */
    const char *workspace_cache;
    bool may_use_packages; /* a package manager may run, so its settings and caches are wanted */
    bool may_run_git;
    bool may_read_unnamed; /* it may open files that it does not name, so the system is searched */
    /* A host directory through which a session's runs reach each other's ports, or NULL. No command
     * can see it, and it may not exist yet. A run that `shares_ports` keeps there, for each port
     * that it listens on, a socket named PORT.PID, where PID is the supervisor's. It removes them
     * when it ends; those of a supervisor that was killed stay, and refuse connections. */
    const char *session_ports;
    bool shares_ports;
    int input; /* the requester's streams. An output of -1 goes only to RunHooks.output */
    int output;
    int errors;
    OutputSecrets *secrets;       /* to mask in both outputs and for RunHooks.output, or NULL */
    Trace *trace;                 /* to fill in, or NULL. Only for a backend that `watches` */
    const PreviewLayers *preview; /* or NULL. Only for a backend that `previews` */
} RunSpec;

typedef enum { STREAM_OUTPUT, STREAM_ERRORS } Stream;

/* What the engine wants of a backend that is about to sleep. */
typedef struct {
    int fd;          /* wake when this is readable, unless it is -1 */
    int64_t wait_ms; /* and after this long, unless it is negative */
    bool stop;       /* the owner has stopped the run: end it as RUN_INTERRUPTED */
    bool asking;     /* a question waits for the owner, so the run's clock stands still */
    bool answered;   /* one has been settled: put what waits to `admit` again */
} PollRequest;

static inline void poll_request_wake_by(PollRequest *request, int64_t wait_ms)
{
    if (request->wait_ms < 0 || wait_ms < request->wait_ms) {
        request->wait_ms = wait_ms;
    }
}

typedef enum { ADMIT_ALLOWED, ADMIT_REFUSED, ADMIT_WAITING } Admission;

typedef struct {
    void *context;
    /* Called once, when the backend is known to work here and before the command can start. The
     * sandbox may still be under construction meanwhile. False stops the run. */
    bool (*starting)(void *context, Error *error);
    /* Everything that the command writes, as it streams through. */
    void (*output)(void *context, Stream stream, const char *bytes, size_t length);
    /* Optional. Called before each sleep while the command runs. `readable` is about the `fd` that
     * it last returned. */
    PollRequest (*before_poll)(void *context, bool readable);
    /* Optional; without it only the run's capabilities count. May the command connect there? `host`
     * is a name or an address, as in Address. It never blocks, and asks the owner at most once. */
    Admission (*admit)(void *context, const char *host, int port);
    /* Optional. A connection has ended or was refused. It is lent for the call. */
    void (*connected)(void *context, const Connection *connection);
} RunHooks;

typedef enum {
    RUN_EXITED, /* by itself or by a signal: see exit_code */
    RUN_TIMED_OUT,
    RUN_OVER_LIMIT,  /* killed for its memory or process count: the first note says which */
    RUN_INTERRUPTED, /* by the owner, or by a SIGTERM or SIGHUP to the requester */
    RUN_FAILED,      /* Bailiff failed: see the error */
    RUN_UNAVAILABLE, /* this backend cannot work here, and `starting` was not called */
} RunEnd;

/* Whether the command died of a Ctrl-C typed at the requester's terminal. */
typedef enum {
    CTRL_C_NONE,
    CTRL_C_SIGNALLED, /* the terminal signalled the requester's whole job */
    CTRL_C_RELAYED,   /* as a key, so nobody else in that job has heard of it */
} CtrlC;

typedef struct {
    RunEnd end;
    CtrlC ctrl_c;
    int exit_code; /* as a shell reports it: 127 not found, 126 not executable, 128+N signal */
    int signal;    /* the one that ended the command, or 0 */
    int64_t duration_ms;
    Strings notes; /* one line each for the requester and the record, in the arena */
} RunResult;

/* What a backend can enforce, as bits. */
typedef enum {
    GUARD_WRITES = 1 << 0,
    GUARD_READS = 1 << 1,
    GUARD_NETWORK = 1 << 2,      /* none, where none is granted */
    GUARD_LISTED_HOSTS = 1 << 3, /* only those granted */
    GUARD_PROTECTED_NAMES = 1 << 4,
    GUARD_SENSITIVE_PATHS = 1 << 5, /* even inside a granted tree */
    GUARD_PRIVATE_TMP = 1 << 6,
    GUARD_SOCKETS = 1 << 7,
    GUARD_PROCESSES = 1 << 8,
    GUARD_LIMITS = 1 << 9,
} Guard;

/* One of `bailiff backend`'s jobs. It appends lines for the owner, also when it fails. */
typedef bool BackendChore(Arena *arena, const Host *host, Strings *lines, Error *error);

typedef struct Backend Backend;

struct Backend {
    const char *name;
    const char *summary;
    /* How its claims were checked, in a few words that begin "on the real", "against a stand-in",
     * "under Wine" or "only compiled". `doctor` and docs/backends.md show it. */
    const char *checked;
    /* Its keys under `backends:` in the config, ending with a zeroed row; or NULL. Read them from
     * any Host, such as `spec->places->host`. */
    const BackendSetting *settings;
    int strength; /* higher confines more: 100 for `linux`, and 0 for no isolation */
    bool remote;  /* it runs on a copy of the workspace, so the host's other paths are not there */
    bool automatic; /* `auto` may choose it */
    bool watches;   /* it can fill in RunSpec.trace */
    bool previews;  /* it honours RunSpec.preview, and then changes nothing else on the host */

    /* Tries it for real. On false, `why` says what is missing and what to do. It contacts no
     * other machine unless the owner has set that up. */
    bool (*available)(Arena *arena, const Host *host, Error *why);

    /* Optional, for one that is `remote` only by its settings or the environment. Cheap. */
    bool (*is_remote_here)(Arena *arena, const Host *host);

    /* The Guard bits that it enforces on this kernel. Cheap. */
    unsigned (*guards)(const Host *host);

    /* Appends what it does not enforce, in plain words: for one run, or in general when
     * `capabilities` is NULL. Cheap. */
    void (*gaps)(Arena *arena, const Places *places, const Capabilities *capabilities,
                 Strings *gaps);

    /* Refuses, saying why, access that it could not grant without exposing what must stay closed.
     * Asked before the owner is. NULL admits everything. */
    bool (*admits)(Arena *arena, const Places *places, const Capabilities *capabilities,
                   Error *why);

    /* Runs the command to its end. Nothing that it started is left when this returns. Only a
     * backend without isolation is given full access. */
    RunResult (*execute)(Arena *arena, const RunSpec *spec, const RunHooks *hooks, Error *error);

    /* The rest are optional, and are called whether or not it is available. */
    BackendChore *setup;  /* makes what it needs, and keeps what is already there */
    BackendChore *status; /* changes nothing */
    BackendChore *reset;  /* destroys what `setup` made, and makes it anew */
    BackendChore *prune;  /* removes what ended runs left: a line each, and none for nothing */

    /* Destroys what it keeps for the session that had this RunSpec.session_tmp. */
    bool (*end_session)(Arena *arena, const Host *host, const char *session_tmp, Strings *lines,
                        Error *error);

    /* The profile, policy or arguments that would confine this run, or NULL with an error. It works
     * on any machine and changes nothing. The spec's streams are -1. */
    const char *(*profile)(Arena *arena, const RunSpec *spec, Error *error);
};

/* Strongest first. */
typedef struct {
    const Backend *const *backends;
    size_t count;
} Registry;
