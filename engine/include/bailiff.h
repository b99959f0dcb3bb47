/* libbailiff: judge a command, run it in the sandbox, and answer the requests that wait. It shares
 * the config, the queue, the grants and the history with the `bailiff` program.
 *
 * A handle belongs to one thread at a time; any number of handles work side by side. What a call is
 * given is borrowed until it returns. Nothing here prints or exits: a call that fails returns NULL
 * or false, and bailiff_error() says why.
 *
 * Later versions only add functions, and fields at the end of these structs. Text that comes back
 * may quote a hostile command, and need not be UTF-8: escape it before it reaches a terminal. */
#ifndef BAILIFF_H
#define BAILIFF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct Bailiff Bailiff;

/* A request as Bailiff sees it. Only the library makes one. Its words are those of `--json`. A list
 * ends with NULL, and is never NULL itself. */
typedef struct BailiffReport {
    const struct BailiffReport *next; /* in the result of bailiff_pending() */
    int64_t id;                       /* 0 for a check */
    const char *command;
    const char *cwd;
    const char *session;
    const char *purpose;        /* or NULL */
    const char *risk;           /* "safe", "caution", "unknown" or "dangerous" */
    const char *decision;       /* "allow", "ask", "escalate" or "deny" */
    const char *const *reasons; /* codes, such as "first_execution" */
    const char *explanation;    /* the same in a sentence, or NULL */
    const char *const *diff;    /* the access that it adds, such as "write /srv/out" */
    const char *backend;        /* NULL when there is none */
    const char *const *gaps;    /* what that backend does not enforce */
    const char *outcome;        /* NULL for a check; "success" is any exit code */
    const char *message;        /* the owner's words with a denial, or NULL */
    const char *const *notes;   /* what Bailiff has to say about the run */
    int64_t exit_code;          /* as a shell reports it, or -1 if nothing ran */
    int64_t duration_ms;        /* or -1 */
} BailiffReport;

/* Zero it, set `size`, and set either `line` or `argv`. A field left at zero has its default. The
 * fields are the options of `bailiff run`, and lists end with NULL. */
typedef struct BailiffRequest {
    size_t size;             /* sizeof(BailiffRequest) */
    const char *line;        /* for bash */
    const char *const *argv; /* a program and its arguments, which no shell reads */
    const char *cwd;         /* by default the process's */
    const char *workspace;
    const char *session;
    const char *purpose; /* --reason */
    const char *mode;
    const char *backend;
    const char *const *access; /* such as "read /srv/in", "net example.test:443" or "env CI" */
    int64_t timeout_ms;
    int64_t memory_mb;
    int64_t wait_ms; /* for the owner's answer; 0 never waits, so what needs one expires */

    /* The callbacks are optional. They are called on the calling thread, may use the handle but not
     * close it, and must return: no longjmp, no exception. What they are given is lent. */
    void *context;
    /* `stream` is 1 for stdout and 2 for stderr. False stops the command, and ends these calls. */
    bool (*on_output)(void *context, int stream, const char *bytes, size_t length);
    /* The request is now in the queue. */
    void (*on_waiting)(void *context, const BailiffReport *report);
} BailiffRequest;

/* Of the library in use, such as "1.2.3". */
const char *bailiff_version(void);

/* Copies `environment` ("NAME=value", ending with NULL), or the process's if that is NULL. It
 * locates Bailiff's files, and commands get their variables from it. No file is read until a call
 * needs it, and each call reads the config afresh. NULL only when memory has run out. */
Bailiff *bailiff_open(const char *const *environment);

/* Accepts NULL. Reports stay valid. */
void bailiff_close(Bailiff *bailiff);

/* Why the last call on this handle failed, or "" if it did not. Valid until the next call. Accepts
 * the NULL of a failed bailiff_open(). */
const char *bailiff_error(const Bailiff *bailiff);

/* Analyses and decides; runs nothing and records nothing. The caller frees the report. */
BailiffReport *bailiff_check(Bailiff *bailiff, const BailiffRequest *request);

/* Decides, waits for the owner if need be, runs the command with an empty stdin, and records it. A
 * refusal or a timeout is a report's outcome, not a failure. The caller frees the report. */
BailiffReport *bailiff_run(Bailiff *bailiff, const BailiffRequest *request);

/* Sets `*first` to the oldest request that waits, or NULL if none does. Secrets are masked. Freeing
 * the first report frees them all. */
bool bailiff_pending(Bailiff *bailiff, BailiffReport **first);

/* These answer as the owner: never let an agent reach them. `scope` is "once", "session" or
 * "permanent". An escalation needs `confirmed`. `message` is for the requester, and may be NULL. */
bool bailiff_approve(Bailiff *bailiff, int64_t id, const char *scope, bool confirmed);
bool bailiff_deny(Bailiff *bailiff, int64_t id, const char *message);

/* Accepts NULL. */
void bailiff_report_free(BailiffReport *report);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
