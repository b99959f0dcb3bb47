/* For a backend whose command works on a copy of the workspace: what goes there, and what is let
 * back in. Both travel as plain tar archives.
 *
 *   transfer_begin -> send `outgoing`, run transfer_unpack_script -> run transfer_command
 *   -> run transfer_pack_script, fetch into `incoming` -> transfer_accept -> transfer_end
 *
 * `root` is always the copy's absolute path on the other side. */
#pragma once

#include "engine/sandbox/backend.h"
#include "engine/sandbox/scratch.h"

/* Of either archive. Stop a download that grows beyond TRANSFER_MAX_BYTES. */
enum { TRANSFER_MAX_BYTES = 1024 * 1024 * 1024, TRANSFER_MAX_ENTRIES = 200000 };

typedef struct Inventory Inventory;

typedef struct {
    const char *directory; /* private to this run; a backend may keep files of its own there */
    const char *outgoing;  /* the archive to send */
    const char *incoming;  /* where to put the one that comes back; it does not exist yet */
    bool returns;          /* false when the command may write nothing: then fetch nothing */

    /* Private. */
    Arena *arena;
    const RunSpec *spec;
    Scratch scratch;
    Inventory *sent;
} Transfer;

/* For Backend.admits. Refuses paths outside the workspace, sensitive files, sockets, listening,
 * and full access. */
bool transfer_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                     Error *why) MUST_CHECK;

/* For Backend.gaps: how any copy differs from the workspace. */
void transfer_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                   Strings *gaps);

/* Packs what the run may read. Borrows `spec`. Call transfer_end() after a failure too. */
bool transfer_begin(Arena *arena, const RunSpec *spec, Transfer *transfer, Error *error) MUST_CHECK;

/* Takes `incoming`, which is hostile, and changes the workspace as the command changed the copy.
 * What the run may not write is left out, and named in `notes`. On failure (a damaged archive, or
 * the owner changed one of the same files meanwhile) nothing was changed. Call it only if the pack
 * script exited 0, since a file that the archive lacks counts as deleted. */
bool transfer_accept(Transfer *transfer, Strings *notes, Error *error) MUST_CHECK;

/* Removes `directory`. */
void transfer_end(Transfer *transfer, Strings *notes);

/* One line each for `sh -c` on the other side, for GNU's tar and busybox's. `archive` is an
 * absolute path there, outside `root`, or NULL for stdin or stdout. Unpacking makes `root`, or
 * empties an earlier copy, and removes the archive. */
const char *transfer_unpack_script(Arena *arena, const char *root, const char *archive);
const char *transfer_pack_script(Arena *arena, const char *root, const char *archive);

/* Where an absolute path of the workspace is in the copy. Any other word stays as it is. */
const char *transfer_path(Arena *arena, const RunSpec *spec, const char *root, const char *word);

/* The working directory in the copy. */
const char *transfer_directory(Arena *arena, const RunSpec *spec, const char *root);

/* The run's variables, without those that describe this machine (PATH, HOME, USER, TMPDIR and the
 * toolchains'), for which the other side has its own. */
Strings transfer_environment(Arena *arena, const RunSpec *spec);

/* A script for `sh -c` that enters the working directory and execs the run's argv: 127 if there is
 * no such program. It exports `environment` first unless that is NULL, so mind who can see it. */
const char *transfer_command(Arena *arena, const RunSpec *spec, const char *root,
                             const Strings *environment);
