/* Running the program through which a backend is driven, such as docker, wsl.exe or openshell. It
 * is the owner's and is not confined: it gets the host's environment, and starts in "/". */
#pragma once

#include "engine/sandbox/backend.h"

#include <sys/types.h>

/* The program's absolute path, or NULL. A name with a slash stands for itself. It is never one
 * that a command could have left: in the workspace, a session's /tmp or a relative directory. */
const char *client_find(Arena *arena, const Host *host, const char *name);

/* The host's variables, under those of `added`, which may be NULL. A client starts programs of its
 * own, such as runc or ssh, so its PATH holds only where client_find() looks. */
Strings client_environment(Arena *arena, const Host *host, const Strings *added);

typedef struct {
    Strings argv;           /* argv[0] is from client_find() */
    Strings environment;    /* NAME=value, over the host's */
    bool without_variables; /* it gets none at all */
    const char *input;      /* a file for its stdin, or NULL for none */
    const char *output;     /* a new file for its stdout, of at most TRANSFER_MAX_BYTES; or NULL */
    int64_t timeout_ms;     /* 0 for a minute */
    const RunHooks *hooks;  /* or NULL. With them, `bailiff stop` ends the call */
} ClientCall;

typedef struct {
    int exit_code; /* 128+N for a signal */
    Text out;      /* the first megabyte of each, as bytes; `out` is empty with ClientCall.output */
    Text err;
    bool stopped; /* the call failed because the owner stopped the run */
} ClientReply;

/* Runs it to its end, with any exit code. Fails if it cannot start, or had to be killed. */
bool client_call(Arena *arena, const Host *host, const ClientCall *call, ClientReply *reply,
                 Error *error) MUST_CHECK;

/* The same, but any exit code other than 0 fails too, with the end of what it said. */
bool client_expect(Arena *arena, const Host *host, const ClientCall *call, ClientReply *reply,
                   Error *error) MUST_CHECK;

/* Runs `argv` in place of the run's command, with the run's streams, time limit and hooks, as
 * Backend.execute does. The other limits are for the other side to keep. Unless the result is
 * RUN_EXITED without a `signal`, the client was killed and its command may live on: kill that. */
RunResult client_supervise(Arena *arena, const RunSpec *spec, const Strings *argv,
                           const Strings *environment, const RunHooks *hooks, Error *error);

/* A process that waits, out of reach of Ctrl-C, to run a clean-up command if this one dies. */
typedef struct {
    pid_t pid; /* 0 when there is none */
    int lifeline;
} ClientWarden;

/* Start it before making what `argv` removes. */
bool client_warden_start(Arena *arena, const Host *host, const Strings *argv, ClientWarden *warden,
                         Error *error) MUST_CHECK;

/* Ends it without running the command. Accepts a zeroed one. */
void client_warden_dismiss(ClientWarden *warden);
