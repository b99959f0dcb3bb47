#include "engine/workspace/name_index.h"

#include "engine/base/clock.h"
#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/formats/bundle.h"
#include "engine/workspace/name_index_file.h"
#include "engine/workspace/name_patterns.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A directory can change twice within one tick of its clock, and keep its times. So a listing
     * is reused only if it was made this long after the last change: FAT's tick is the longest. */
    RACY_MS = 2000,
    /* With fewer names, listing them all costs no more than reading a copy. */
    LEAST_SAVED_NAMES = 64,
    /* Room is left for a name, and for the prefix under which a backend builds its root. */
    LONGEST_DIRECTORY = PATH_MAX - 2 * (NAME_MAX + 1),
};

struct NameIndex {
    const char *root;
    Listings listings;
    Strings unlisted;
};

typedef struct {
    Arena *arena;
    NameIndex *index;
    int root_fd;
    const NamePatterns *left_out;
    Strings skipped;
    Listings saved;
    size_t next_saved;
    int64_t settled_ns; /* a later change is too recent to trust */
    size_t names;
    size_t bytes;
    bool differs; /* from the saved copy */
} Walk;

static const char *absolute(Arena *arena, const NameIndex *index, const char *relative)
{
    return *relative ? path_join(arena, index->root, relative) : index->root;
}

static int64_t nanoseconds(struct timespec time)
{
    /* Unsigned, since a command can set a modification time that overflows. */
    return (int64_t)((uint64_t)time.tv_sec * MS_PER_SECOND * NS_PER_MS + (uint64_t)time.tv_nsec);
}

static bool stamps_equal(const DirectoryStamp *left, const DirectoryStamp *right)
{
    return left->inode == right->inode && left->changed_ns == right->changed_ns &&
           left->modified_ns == right->modified_ns;
}

/* The order of a depth-first walk: a slash comes before every other byte. */
static int compare_paths(const char *left, const char *right)
{
    for (; *left && *left == *right; left++, right++) {
    }
    return (*left == '/' ? 1 : 2 * (unsigned char)*left) -
           (*right == '/' ? 1 : 2 * (unsigned char)*right);
}

/* The walk and the saved copy are in the same order, so one pass finds every listing. */
static const Listing *take_saved(Walk *walk, const char *path)
{
    for (; walk->next_saved < walk->saved.count; walk->next_saved++) {
        const int order = compare_paths(walk->saved.items[walk->next_saved].path, path);
        if (order >= 0) {
            return order == 0 ? &walk->saved.items[walk->next_saved++] : NULL;
        }
    }
    return NULL;
}

static NameKind kind_of(DIR *directory, const struct dirent *entry)
{
    struct stat status = {.st_mode = (mode_t)DTTOIF(entry->d_type)};
    if (entry->d_type == DT_UNKNOWN &&
        fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return NAME_OTHER;
    }
    if (S_ISDIR(status.st_mode)) {
        return NAME_DIRECTORY;
    }
    if (S_ISLNK(status.st_mode)) {
        return NAME_LINK;
    }
    return S_ISREG(status.st_mode) ? NAME_FILE : NAME_OTHER;
}

/* Stops just past the limit. Fails with errno set. */
static bool read_entries(Arena *arena, DIR *directory, Strings *entries)
{
    while (entries->count <= NAME_INDEX_MAX_NAMES) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) {
            return errno == 0;
        }
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, "..")) {
            const size_t size = strlen(entry->d_name) + 1;
            char *text = arena_buffer(arena, 1 + size);
            text[0] = (char)kind_of(directory, entry);
            memcpy(text + 1, entry->d_name, size);
            strings_push(arena, entries, text);
        }
    }
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left + 1, *(const char *const *)right + 1);
}

static void pack_entries(Arena *arena, Strings *entries, Listing *listing)
{
    if (entries->count) {
        qsort((void *)entries->items, entries->count, sizeof *entries->items, compare_entries);
    }
    size_t size = 0;
    for (size_t i = 0; i < entries->count; i++) {
        size += strlen(entries->items[i]) + 1;
    }
    char *next = arena_buffer(arena, size + 1);
    listing->names = next;
    listing->names_size = (uint32_t)size;
    listing->name_count = (uint32_t)entries->count;
    for (size_t i = 0; i < entries->count; i++) {
        next = stpcpy(next, entries->items[i]) + 1;
    }
}

/* Fails with errno set, also for a directory that can be read but not searched. */
static bool list_directory(Walk *walk, const char *path, Listing *listing)
{
    AUTO_CLOSE int fd =
        openat(walk->root_fd, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = fd >= 0 && faccessat(fd, ".", X_OK, 0) == 0 ? fdopendir(fd) : NULL;
    if (!directory) {
        return false;
    }
    (void)fd_take(&fd); /* the stream owns it */
    Arena *scratch = arena_child(walk->arena);
    Strings entries = {0};
    const bool listed = read_entries(scratch, directory, &entries);
    const int cause = errno;
    (void)closedir(directory); /* it was only read */
    pack_entries(walk->arena, &entries, listing);
    arena_free(scratch);
    errno = cause;
    return listed;
}

/* The stamp is taken before the names, so a change in between shows on the next run. */
static bool find_listing(Walk *walk, const char *path, Listing *listing)
{
    const char *at = *path ? path : ".";
    struct stat status;
    if (strlen(walk->index->root) + strlen(path) > LONGEST_DIRECTORY) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (fstatat(walk->root_fd, at, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    const DirectoryStamp stamp = {status.st_ino, nanoseconds(status.st_ctim),
                                  nanoseconds(status.st_mtim)};
    const Listing *saved = take_saved(walk, path);
    if (saved && saved->stamp.changed_ns && stamps_equal(&saved->stamp, &stamp)) {
        *listing = *saved;
        return true;
    }
    const bool is_settled = stamp.changed_ns < walk->settled_ns;
    *listing = (Listing){.stamp = is_settled ? stamp : (DirectoryStamp){0},
                         .path = str_copy(walk->arena, path)};
    if (!list_directory(walk, at, listing)) {
        return false;
    }
    walk->differs |= listing->stamp.changed_ns != 0;
    return true;
}

static bool is_skipped(const Walk *walk, const char *path, const char *name)
{
    if (name_patterns_match(walk->left_out, name)) {
        return true;
    }
    return walk->skipped.count &&
           path_within_any_glob(&walk->skipped, absolute(walk->arena, walk->index, path));
}

static bool add_listing(Walk *walk, const Listing *listing)
{
    VECTOR_PUSH(walk->arena, &walk->index->listings, *listing);
    walk->names += listing->name_count;
    walk->bytes += listing_size(listing);
    return walk->index->listings.count <= NAME_INDEX_MAX_DIRECTORIES &&
           walk->names <= NAME_INDEX_MAX_NAMES && walk->bytes <= NAME_INDEX_MAX_BYTES;
}

/* False beyond the limits. `path` is extended for each subdirectory, and restored. */
static bool walk_directory(Walk *walk, Text *path)
{
    Listing listing;
    if (!find_listing(walk, text_string(path), &listing)) {
        if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP) { /* else it has just gone */
            const char *relative = str_copy(walk->arena, text_string(path));
            strings_push(walk->arena, &walk->index->unlisted,
                         absolute(walk->arena, walk->index, relative));
        }
        return true;
    }
    bool fits = add_listing(walk, &listing);
    const size_t length = path->length;
    const char *end = listing.names + listing.names_size;
    for (const char *entry = listing.names; fits && entry < end; entry += strlen(entry) + 1) {
        if (*entry == NAME_DIRECTORY) {
            text_add(path, length ? "/" : "");
            text_add(path, entry + 1);
            fits = is_skipped(walk, text_string(path), entry + 1) || walk_directory(walk, path);
            text_truncate(path, length);
        }
    }
    return fits;
}

/* Of the root's own subdirectories, the one that had the most names so far. */
static const char *largest_folder(Arena *arena, const NameIndex *index)
{
    const char *largest = "";
    const char *current = "";
    size_t most = 0;
    size_t names = 0;
    for (size_t i = 0; i < index->listings.count; i++) {
        const Listing *listing = &index->listings.items[i];
        if (!strchr(listing->path, '/')) {
            current = listing->path;
            names = 0;
        }
        names += listing->name_count;
        if (names > most) {
            most = names;
            largest = current;
        }
    }
    return absolute(arena, index, largest);
}

const char *name_index_directory(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "names");
}

static const char *file_of(Arena *arena, const Host *host, const char *root)
{
    return path_join(arena, name_index_directory(arena, host),
                     sha256_hex(arena, root, strlen(root)));
}

static Strings globs_reaching(Arena *arena, const Strings *globs, const char *root)
{
    Strings reaching = {0};
    for (size_t i = 0; i < globs->count; i++) {
        if (path_glob_may_enter(globs->items[i], root) &&
            !path_within_glob(globs->items[i], root)) {
            strings_push(arena, &reaching, globs->items[i]);
        }
    }
    return reaching;
}

static const NamePatterns *left_out_names(Arena *arena)
{
    Strings names =
        bundle_strings(arena, doc_get(bundle_find("data/paths.yaml"), "dependency_folders"));
    strings_push(arena, &names, ".git");
    return name_patterns_new(arena, &names);
}

bool name_index_leaves_out(Arena *arena, const char *root, const Strings *skipped, const char *path)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const NamePatterns *left_out = left_out_names(scratch);
    const Strings names = strings_split(scratch, path_below(root, path), '/');
    for (size_t i = 0; i + 1 < names.count; i++) {
        if (name_patterns_match(left_out, names.items[i])) {
            return true;
        }
    }
    const Strings reaching = globs_reaching(scratch, skipped, root);
    return path_within_any_glob(&reaching, path_parent(scratch, path));
}

const NameIndex *name_index_open(Arena *arena, const Host *host, const char *root,
                                 const Strings *skipped, Error *error)
{
    AUTO_CLOSE int root_fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root_fd < 0) {
        error_errno(error, "cannot list %s", root);
        return NULL;
    }
    NameIndex *index = ARENA_NEW(arena, NameIndex);
    index->root = root;
    const char *file = file_of(arena, host, root);
    Walk walk = {.arena = arena,
                 .index = index,
                 .root_fd = root_fd,
                 .left_out = left_out_names(arena),
                 .skipped = globs_reaching(arena, skipped, root),
                 .saved = name_index_file_read(arena, file),
                 .settled_ns = (clock_wall_ms() - RACY_MS) * NS_PER_MS};
    VECTOR_PRESIZE(arena, &index->listings, walk.saved.count + 1);
    Text path = text_new(arena);
    if (!walk_directory(&walk, &path)) {
        error_set(error,
                  "the workspace %s is too large to search for secrets and protected files (the "
                  "limits are %d folders, %d names and %d MiB of names); work in a smaller "
                  "folder, or list large ones, such as %s, under paths.unsearched in the config",
                  root, NAME_INDEX_MAX_DIRECTORIES, NAME_INDEX_MAX_NAMES,
                  NAME_INDEX_MAX_BYTES / (1024 * 1024), largest_folder(arena, index));
        return NULL;
    }
    if (walk.differs && walk.names >= LEAST_SAVED_NAMES) {
        name_index_file_write(arena, file, &index->listings);
    }
    return index;
}

void name_index_visit(const NameIndex *index, NameVisitor visitor, void *context)
{
    for (size_t i = 0; i < index->listings.count; i++) {
        const Listing *listing = &index->listings.items[i];
        const char *end = listing->names + listing->names_size;
        for (const char *entry = listing->names; entry < end; entry += strlen(entry) + 1) {
            visitor(context, listing->path, entry + 1, (NameKind)*entry);
        }
    }
}

typedef struct {
    Arena *arena;
    const NameIndex *index;
    const NamePatterns *patterns;
    Strings paths;
} Search;

static void add_if_matching(void *context, const char *directory, const char *name, NameKind kind)
{
    (void)kind;
    Search *search = context;
    if (name_patterns_match(search->patterns, name)) {
        const char *parent = absolute(search->arena, search->index, directory);
        strings_push(search->arena, &search->paths, path_join(search->arena, parent, name));
    }
}

Strings name_index_find(Arena *arena, const NameIndex *index, const Strings *globs)
{
    Search search = {arena, index, name_patterns_new(arena, globs), {0}};
    name_index_visit(index, add_if_matching, &search);
    return search.paths;
}

const Strings *name_index_unlisted(const NameIndex *index)
{
    return &index->unlisted;
}
