/* Reads git's index without running git. */
#pragma once

#include "engine/base/vector.h"

#include <stdint.h>
#include <sys/stat.h>

/* True when the index holds a regular file at `path`, which is relative to the top of the work
 * tree. A path that ends with a slash stands for the first file below it. An index that cannot be
 * read tracks nothing. */
bool git_index_tracks(Arena *arena, const char *git_directory, const char *path);

/* The same for many paths, sorted by strcmp(), in one pass. */
bool *git_index_tracks_each(Arena *arena, const char *git_directory, const Strings *paths);

enum { GIT_INDEX_STATUS_SIZE = 40, GIT_LONGEST_HASH = 32 };

typedef struct {
    const char *path;
    uint32_t mode;
    bool is_skipped; /* a sparse checkout leaves it out */
    unsigned char status[GIT_INDEX_STATUS_SIZE];
    unsigned char hash[GIT_LONGEST_HASH];
} GitIndexEntry;

typedef VECTOR(GitIndexEntry) GitIndexEntries;

/* Appends the entries whose paths are wanted, and counts all in `scanned`. False for an index that
 * is damaged or split, or has too many of them. */
bool git_index_list(Arena *arena, const char *git_directory, size_t hash_size,
                    bool (*wants)(const void *context, const char *path), const void *context,
                    GitIndexEntries *entries, size_t *scanned) MUST_CHECK;

/* True when the file's times, inode and size are as git last saw them. */
bool git_index_entry_is_fresh(const GitIndexEntry *entry, const struct stat *status);
