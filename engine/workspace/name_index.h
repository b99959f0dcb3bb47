/* The names in a workspace, at any depth. A copy is kept in the state directory, and opening the
 * index lists again only the directories whose times have changed, so it is always current.
 *
 * It follows no link. It has the entries called .git and the dependency folders themselves
 * (data/paths.yaml), but nothing inside them. A request shares one: see places_name_index(). */
#pragma once

#include "engine/config/host.h"

enum {
    NAME_INDEX_MAX_DIRECTORIES = 100000,
    NAME_INDEX_MAX_NAMES = 1000000,
};

typedef enum { NAME_FILE = 'f', NAME_DIRECTORY = 'd', NAME_LINK = 'l', NAME_OTHER = 'o' } NameKind;

typedef struct NameIndex NameIndex;

/* `root` is resolved. What lies within one of the absolute globs in `skipped` is left out like a
 * dependency folder. Fails beyond the limits above. Failing to save the copy is no failure. */
const NameIndex *name_index_open(Arena *arena, const Host *host, const char *root,
                                 const Strings *skipped, Error *error) MUST_CHECK;

/* The absolute paths of the entries whose names match one of the globs, such as ".git" or "*.pem".
 */
Strings name_index_find(Arena *arena, const NameIndex *index, const Strings *globs);

/* Every entry, a directory's own before those of its subdirectories. `directory` is relative to
 * the root, and empty for the root itself. */
typedef void (*NameVisitor)(void *context, const char *directory, const char *name, NameKind kind);
void name_index_visit(const NameIndex *index, NameVisitor visitor, void *context);

/* The absolute paths of the directories that could not be listed, which may hold anything. */
const Strings *name_index_unlisted(const NameIndex *index) NEVER_NULL;

/* True when the index of `root` has nothing below the directory that holds `path`. */
bool name_index_leaves_out(Arena *arena, const char *root, const Strings *skipped,
                           const char *path);

/* Where the copies of all workspaces are kept. Any of them may be removed at any time. */
const char *name_index_directory(Arena *arena, const Host *host);
