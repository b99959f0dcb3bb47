/* Whole-file operations and descriptor ownership. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

enum { PRIVATE_DIRECTORY_MODE = 0700, PRIVATE_FILE_MODE = 0600 };

/* Closes an open descriptor and sets it to -1. Keeps errno; async-signal-safe. */
void fd_close(int *fd);

/* AUTO_CLOSE int fd = open(...); hand it over with fd_take(&fd). */
#define AUTO_CLOSE __attribute__((cleanup(fd_close)))
int fd_take(int *fd);

/* Writes everything, or fails with errno set. Async-signal-safe. */
bool fd_write_all(int fd, const void *bytes, size_t length) MUST_CHECK;

/* Appends what is left of `fd`. Fails with errno set: EFBIG beyond `limit` bytes. */
bool fd_read_all(int fd, size_t limit, Text *content) MUST_CHECK;

/* How much can be read from a pipe or socket now; 0 on failure. */
size_t fd_bytes_waiting(int fd);

bool fd_is_null_device(int fd);

/* Appends a regular file. On failure errno tells a missing file (ENOENT) from the rest. */
bool file_read(const char *path, size_t limit, Text *content, Error *error) MUST_CHECK;

/* The same into an empty `content`, for a file that people edit: without its byte order mark. */
bool file_read_text(const char *path, size_t limit, Text *content, Error *error) MUST_CHECK;

/* Replaces the file in one step, with its mode and owner: a crash leaves the old or the new. */
bool file_replace(Arena *arena, const char *path, const Text *content, Error *error) MUST_CHECK;

/* file_exists counts a dangling link; file_is_directory follows links. */
bool file_exists(const char *path);
bool file_is_directory(const char *path);

/* Makes the directory and its missing ancestors, for the owner alone. */
bool directory_make(Arena *arena, const char *path, Error *error) MUST_CHECK;

/* Appends the names in a directory, sorted. A missing directory has none. */
bool directory_list(Arena *arena, const char *path, Strings *names, Error *error) MUST_CHECK;

/* The same, unsorted, for an open directory or -1. Closes it. Fails with errno set. */
bool directory_read(Arena *arena, int fd, Strings *names) MUST_CHECK;

/* Removes a file or tree, read-only directories too, and follows no link in it. A missing one is
 * no failure. */
bool tree_remove(const char *path, Error *error) MUST_CHECK;
