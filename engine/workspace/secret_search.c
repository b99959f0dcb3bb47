#include "engine/workspace/secret_search.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/clean_files.h"
#include "engine/workspace/git_tracking.h"
#include "engine/workspace/secret_marks.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const Host *host;
    const char *root;
    SecretKinds *kinds;
    Strings tops; /* of the repositories in the workspace */
    SecretFiles found;
} Search;

bool secret_by_itself(Arena *arena, const Host *host, const char *root, SecretKinds *kinds,
                      const char *path)
{
    if (!secret_is_of_kind(kinds, path)) {
        return false;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Strings paths = STRINGS(scratch, path);
    Strings tops = {0};
    git_tops_above(scratch, root, path, &tops);
    return secret_marks_untracked(scratch, host, &tops, &paths).count > 0;
}

/* Every link that resolving the path passes through, also those to directories. */
static void add_links_on(Search *search, const char *path)
{
    Arena *arena = search->arena;
    const Strings names = strings_split(arena, path, '/');
    const char *directory = "/";
    for (size_t i = 0; i < names.count; i++) {
        const char *entry = path_normalise(arena, path_join(arena, directory, names.items[i]));
        char text[PATH_MAX];
        const ssize_t length = readlink(entry, text, sizeof text);
        if (length > 0 && path_within(search->root, entry) &&
            !strings_contain(&search->found.links, entry)) {
            strings_push(arena, &search->found.links, entry);
            add_links_on(search,
                         path_join(arena, directory, str_copy_n(arena, text, (size_t)length)));
        }
        directory = length > 0 ? path_resolve(arena, entry) : entry;
    }
}

/* The link itself stays as it is where it can, since git may track it. */
static void follow_link(Search *search, const char *link)
{
    Arena *arena = search->arena;
    const char *target = path_resolve(arena, link);
    if (!path_within(search->root, target)) {
        strings_push(arena, &search->found.closed, link);
        return;
    }
    const Strings paths = STRINGS(arena, target);
    if (!file_exists(target) || secret_is_template(search->kinds, target) ||
        !secret_marks_untracked(arena, search->host, &search->tops, &paths).count) {
        return;
    }
    if (!strings_contain(&search->found.closed, target)) {
        strings_push(arena, &search->found.closed, target);
        add_links_on(search, link);
    }
}

typedef struct {
    Search *search;
    VECTOR(struct stat) files;
} HardLinks;

static void add_if_linked(void *context, const char *directory, const char *name, NameKind kind)
{
    const HardLinks *linked = context;
    Search *search = linked->search;
    AUTO_ARENA Arena *scratch = arena_child(search->arena);
    const char *parent = *directory ? path_join(scratch, search->root, directory) : search->root;
    const char *path = path_join(scratch, parent, name);
    struct stat status;
    if (kind != NAME_FILE || lstat(path, &status) != 0) {
        return;
    }
    for (size_t i = 0; i < linked->files.count; i++) {
        const struct stat *secret = &linked->files.items[i];
        if (secret->st_ino == status.st_ino && secret->st_dev == status.st_dev) {
            strings_push_unique(search->arena, &search->found.closed,
                                str_copy(search->arena, path));
        }
    }
}

/* This examines every file, but a secret seldom has a second name. */
static void add_hard_links(Search *search, const NameIndex *index)
{
    HardLinks linked = {.search = search};
    for (size_t i = 0; i < search->found.closed.count; i++) {
        struct stat status;
        if (stat(search->found.closed.items[i], &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_nlink > 1) {
            VECTOR_PUSH(search->arena, &linked.files, status);
        }
    }
    if (linked.files.count) {
        name_index_visit(index, add_if_linked, &linked);
    }
}

/* Another user's directory, such as a database's volume, is out of a command's reach as it is. */
static void add_unlisted(Search *search, const Strings *directories)
{
    for (size_t i = 0; i < directories->count; i++) {
        const char *path = directories->items[i];
        struct stat status;
        if (lstat(path, &status) != 0 || status.st_uid == geteuid() || access(path, X_OK) == 0) {
            strings_push(search->arena, &search->found.closed, path);
        }
    }
}

/* Also fills in `tops`, to pass over the names only once. */
static Strings find_candidates(Search *search, const NameIndex *index)
{
    Arena *arena = search->arena;
    Strings globs = STRINGS(arena, ".git");
    strings_extend(arena, &globs, secret_kinds_globs(search->kinds));
    const Strings named = name_index_find(arena, index, &globs);
    Strings candidates = {0};
    for (size_t i = 0; i < named.count; i++) {
        if (str_equal(path_name(named.items[i]), ".git")) {
            strings_push(arena, &search->tops, path_parent(arena, named.items[i]));
        } else {
            strings_push(arena, &candidates, named.items[i]);
        }
    }
    return candidates;
}

SecretFiles secret_search(Arena *arena, const Host *host, const char *root, const NameIndex *index,
                          SecretKinds *kinds)
{
    Search search = {.arena = arena, .host = host, .root = root, .kinds = kinds};
    const Strings candidates = find_candidates(&search, index);
    /* Most candidates are tracked JSON files, which this spares reading. */
    const Strings untracked = secret_marks_untracked(arena, host, &search.tops, &candidates);
    const Strings secrets = clean_files_sift(arena, host, root, kinds, &untracked);
    Strings links = {0};
    for (size_t i = 0; i < secrets.count; i++) {
        const char *path = secrets.items[i];
        struct stat status = {0};
        if (lstat(path, &status) == 0 || errno != ENOENT) {
            strings_push(arena, S_ISLNK(status.st_mode) ? &links : &search.found.closed, path);
        }
    }
    for (size_t i = 0; i < links.count; i++) {
        follow_link(&search, links.items[i]);
    }
    add_hard_links(&search, index);
    add_unlisted(&search, name_index_unlisted(index));
    return search.found;
}
