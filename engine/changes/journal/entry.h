/* Operations on one directory entry. None follows a link, and each fails with errno set. */
#pragma once

#include "engine/changes/journal/plan.h"

typedef struct {
    int directory;
    const char *name;
} Entry;

/* The entry at a path below `root`. Its directory is -1, with errno set, when that is not there. */
Entry entry_open(int root, const char *path) MUST_CHECK;
void entry_close(Entry *entry);
#define AUTO_ENTRY __attribute__((cleanup(entry_close)))

/* Opens an absolute directory for reading, or gives -1. No part of the path may be a link. */
int entry_open_root(const char *absolute) MUST_CHECK;

/* Without a hash. Also succeeds, with NODE_NONE, when entry_open() has just found no directory. */
bool entry_read(Arena *arena, Entry entry, Version *version) MUST_CHECK;

bool entry_exists(Entry entry);

/* NULL when it is not a file, or cannot be read. */
const char *entry_hash(Arena *arena, Entry entry);

/* Whether the entry, which `now` describes, has the type, mode and content of `expected`. Without
 * a hash to go by, a file is judged by its size and time. */
bool entry_matches(Arena *arena, Entry entry, const Node *now, const Node *expected);

/* Appends the names in a directory. */
bool entry_list(Arena *arena, Entry entry, Strings *names) MUST_CHECK;

/* Renames, and replaces nothing. */
bool entry_move(Entry from, Entry to) MUST_CHECK;

/* Makes that version, of a file from `source`. A directory is empty, and open to its owner. */
bool entry_create(Entry entry, const Version *version, Entry source) MUST_CHECK;

bool entry_link(Entry from, Entry to) MUST_CHECK;
bool entry_set_mode(Entry entry, unsigned mode) MUST_CHECK;
bool entry_set_time(Entry entry, int64_t modified_ns) MUST_CHECK;
