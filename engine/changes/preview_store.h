/* A preview on disk, in previews/ID under the state directory: the overlay's directories and a
 * signed manifest. preview_store_begin -> run the command -> preview_store_seal; later,
 * preview_store_load. */
#pragma once

#include "engine/caps/places.h"
#include "engine/changes/changes.h"

enum {
    PREVIEW_OUTPUT_LIMIT = 4 * 1024 * 1024, /* of each stream; its end is kept */
    PREVIEW_DAYS = 7,
    PREVIEW_TOTAL_MB = 2048,
};

typedef struct {
    /* Set by preview_store_begin. */
    int64_t id; /* the request's */
    const char *directory;
    const char *work; /* the overlay's workdir. Its upperdir is `set.files` */
    int64_t began_ns; /* a file whose ctime is later has changed since */

    /* The caller's, to set before preview_store_seal. */
    const char *command; /* for showing, so with secrets masked; may be NULL */
    int exit_code;
    bool timed_out;
    Text out;
    Text err;
    bool output_cut; /* preview_store_seal sets it too, when it cuts */
    Strings notes;   /* sentences for the owner, unescaped */

    ChangeSet
        set; /* its two paths are set by preview_store_begin, the rest by preview_store_seal */
} StoredPreview;

/* Where a request's preview is, or would be. */
const char *preview_store_directory(Arena *arena, const Host *host, int64_t id);

/* The present, in nanoseconds. It returns once files are stamped with a later time. */
int64_t preview_store_past_moment(void);

/* Makes the directories, in place of an earlier preview of this request. The upper one gets the
 * mode of `workspace`. Call it before the overlay is mounted. */
bool preview_store_begin(Arena *arena, const Host *host, int64_t id, const char *workspace,
                         StoredPreview *preview, Error *error) MUST_CHECK;

/* Once the overlay is gone: scans, writes the manifest, and prunes other previews. The store must
 * exist, since its key signs. After a failure, call preview_store_remove. */
bool preview_store_seal(Arena *arena, const Places *places, StoredPreview *preview, Error *error)
    MUST_CHECK;

/* True when the request has a sealed preview. Cheap enough to poll. */
bool preview_store_exists(Arena *arena, const Host *host, int64_t id);

/* Refuses one that is missing, unfinished, altered or of a newer version. */
bool preview_store_load(Arena *arena, const Host *host, int64_t id, StoredPreview *preview,
                        Error *error) MUST_CHECK;

/* A missing one is no failure. */
bool preview_store_remove(Arena *arena, const Host *host, int64_t id, Error *error) MUST_CHECK;

/* Removes previews older than PREVIEW_DAYS, then the oldest sealed ones until the rest fit in
 * PREVIEW_TOTAL_MB. Never the one of request `spared`, which may be 0. */
bool preview_store_prune(Arena *arena, const Host *host, int64_t spared, Error *error) MUST_CHECK;
