/* What the files behind transfer.h share. */
#pragma once

#include "backends/common/transfer/archive.h"
#include "backends/common/transfer/transfer.h"

enum { PERMISSION_BITS = 0777 };

struct Inventory {
    int64_t began_ns;
    Members withheld;    /* sorted; only the paths count. Nothing may change these */
    bool keeps_incoming; /* it could not land, and the owner may want it */
};

/* pack.c. Writes `outgoing`, and notes in `sent` what it withheld. */
bool pack_workspace(Transfer *transfer, Error *error) MUST_CHECK;

/* secrets.c. Keys and credentials that lie in a project, known by their name or their start. */
bool secret_by_name(const char *name);
bool secret_by_content(const char *name, const char *start, size_t length);

/* True for a file of git's settings. `path` is relative to the workspace. */
bool secret_may_be_in_git_config(const char *path);

/* The settings without the passwords in URLs, and without lines that may hold one. */
Text secret_scrub_git_config(Arena *arena, const Text *config);

/* permit.c. Whether the run may make the entry at a relative path one of type `after`. `guarded`
 * is from protect_find(). */
bool permit_change(Arena *arena, const RunSpec *spec, const Strings *guarded, const char *path,
                   NodeType after);

/* compare.c. The changes that may come back, each file's `inode` being its offset in `returned`.
 * Fails if the owner has changed one of them. */
bool compare_copy(const Transfer *transfer, Mapping sent, Mapping returned, ChangeSet *set,
                  Strings *notes, Error *error) MUST_CHECK;
