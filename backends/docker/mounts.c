#include "backends/docker/mounts.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/environment.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/scratch.h"
#include "engine/sandbox/view/git_excludes.h"
#include "engine/sandbox/view/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CLOSED_MODE = 0, PASSAGE_MODE = 0111, OPEN_DIRECTORY_MODE = 0755 };

static const char GIT_EXCLUDES[] = "/.bailiff-git-excludes";

/* The image is the system. Of the host's toolchains only settings, such as git's, are wanted. */
static bool plan_view(Mounts *mounts, Error *error)
{
    Places places = *mounts->spec->places;
    const Strings toolchains = places.toolchains;
    places.system = (Strings){0};
    places.toolchains = (Strings){0};
    for (size_t i = 0; i < toolchains.count; i++) {
        const char *path = toolchains.items[i];
        if (path_within(places.host->home, path) && !file_is_directory(path)) {
            strings_push(mounts->arena, &places.toolchains, path);
        }
    }
    RunSpec spec = *mounts->spec;
    spec.places = &places;
    return view_plan(mounts->arena, &spec, &mounts->view, error);
}

/* The clients read --mount as one CSV record. */
static void add_field(Text *record, const char *key, const char *path)
{
    text_addf(record, ",\"%s=", key);
    for (const char *next = path; *next; next++) {
        text_add_char(record, *next);
        text_add(record, *next == '"' ? "\"" : "");
    }
    text_add_char(record, '"');
}

static bool bind_path(Mounts *mounts, const char *source, const char *target, ViewAccess access,
                      Error *error)
{
    if (strchr(source, '\r') || strchr(target, '\r')) {
        return error_set(error, "cannot mount %s: the client drops carriage returns", target);
    }
    Text record = text_new(mounts->arena);
    text_add(&record, "--mount=type=bind");
    add_field(&record, "source", source);
    add_field(&record, "target", target);
    text_add(&record, access == VIEW_WRITE ? "" : ",readonly");
    strings_push(mounts->arena, &mounts->arguments, text_string(&record));
    return true;
}

static bool make_node(int directory, const char *name, bool is_directory, mode_t mode)
{
    if (is_directory) {
        return mkdirat(directory, name, mode) == 0 || errno == EEXIST;
    }
    AUTO_CLOSE int file = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file >= 0 || errno == EEXIST;
}

/* Left to the engine, mount points would be root's. Commands write there, so follow no link. */
static bool make_point(Arena *arena, const char *tree, const char *relative, bool is_directory)
{
    const Strings names = strings_split(arena, relative, '/');
    AUTO_CLOSE int directory = scratch_open_directory(tree);
    for (size_t i = 0; directory >= 0 && i < names.count; i++) {
        if (i + 1 == names.count && !is_directory) {
            return make_node(directory, names.items[i], false, PRIVATE_FILE_MODE);
        }
        AUTO_CLOSE int parent = fd_take(&directory);
        if (make_node(parent, names.items[i], true, OPEN_DIRECTORY_MODE)) {
            directory =
                openat(parent, names.items[i], O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        }
    }
    return directory >= 0;
}

static bool is_mounted(const Mounts *mounts, const ViewEntry *entry)
{
    if (entry->shape == SHAPE_LINK) {
        return false; /* the engine would mount whatever it leads to */
    }
    if (entry->origin == ORIGIN_HOST && entry->cause == CAUSE_AMBIENT) {
        return path_within(mounts->spec->places->host->home, entry->path);
    }
    return true;
}

/* For the entries directly below the one at `index`, whose files are in `source`. */
static bool make_points(const Mounts *mounts, size_t index, const char *source, Error *error)
{
    const ViewEntry *entries = mounts->view.entries.items;
    const char *tree = entries[index].path;
    const char *last = NULL;
    for (size_t i = index + 1; i < mounts->view.entries.count; i++) {
        const char *path = entries[i].path;
        if (!path_within(tree, path) || !is_mounted(mounts, &entries[i]) ||
            (last && path_within(last, path))) {
            continue;
        }
        last = path;
        if (!make_point(mounts->arena, source, path_below(tree, path),
                        entries[i].shape == SHAPE_DIRECTORY)) {
            return error_errno(error, "cannot make a mount point for %s", path);
        }
    }
    return true;
}

/* A mask's mode stops uid 0 too, which has no capabilities. */
static bool mount_stand_in(Mounts *mounts, size_t index, Error *error)
{
    const ViewEntry *entry = &mounts->view.entries.items[index];
    const char *source = str_format(mounts->arena, "%s/mask-%zu", mounts->scratch, index);
    const bool is_directory = entry->shape == SHAPE_DIRECTORY;
    const mode_t closed = is_directory ? PASSAGE_MODE : CLOSED_MODE;
    if (!make_node(AT_FDCWD, source, is_directory, PRIVATE_DIRECTORY_MODE)) {
        return error_errno(error, "cannot create %s", source);
    }
    if (!make_points(mounts, index, source, error)) {
        return false;
    }
    if (chmod(source, entry->access == VIEW_HIDDEN ? closed : OPEN_DIRECTORY_MODE) != 0) {
        return error_errno(error, "cannot set the mode of %s", source);
    }
    return bind_path(mounts, source, entry->path, VIEW_READ, error);
}

static const char *link_text(Arena *arena, const char *path)
{
    char text[PATH_MAX];
    const ssize_t length = readlink(path, text, sizeof text);
    return length > 0 ? str_copy_n(arena, text, (size_t)length) : NULL;
}

static bool mount_entry(Mounts *mounts, size_t index, Error *error)
{
    const ViewEntry *entry = &mounts->view.entries.items[index];
    if (entry->shape == SHAPE_LINK && strings_contain(&mounts->view.guarded, entry->path)) {
        const GuardedLink link = {entry->path, link_text(mounts->arena, entry->path)};
        VECTOR_PUSH(mounts->arena, &mounts->links, link);
    }
    if (!is_mounted(mounts, entry)) {
        return true;
    }
    if (entry->access == VIEW_HIDDEN || entry->origin == ORIGIN_EMPTY) {
        return mount_stand_in(mounts, index, error);
    }
    if (entry->origin == ORIGIN_PRIVATE && !make_points(mounts, index, entry->source, error)) {
        return false;
    }
    if (!str_equal(path_resolve(mounts->arena, entry->source), entry->source)) {
        return error_set(error, "cannot mount %s: it leads through a link", entry->source);
    }
    return bind_path(mounts, entry->source, entry->path, entry->access, error);
}

static bool mount_git_excludes(Mounts *mounts, const Text *excludes, Strings *environment,
                               Error *error)
{
    if (!excludes->length) {
        return true;
    }
    const char *source = path_join(mounts->arena, mounts->scratch, "git-excludes");
    AUTO_CLOSE int file = open(source, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (file < 0 || !fd_write_all(file, excludes->bytes, excludes->length)) {
        return error_errno(error, "cannot write %s", source);
    }
    git_excludes_announce(mounts->arena, GIT_EXCLUDES, environment);
    return bind_path(mounts, source, GIT_EXCLUDES, VIEW_READ, error);
}

bool mounts_prepare(Arena *arena, const RunSpec *spec, const char *scratch, Mounts *mounts,
                    Strings *environment, Error *error)
{
    *mounts = (Mounts){.arena = arena, .spec = spec, .scratch = scratch};
    if (!scratch_claim_own(arena, spec, error) || !plan_view(mounts, error) ||
        !scratch_make_private(arena, &mounts->view, error)) {
        return false;
    }
    const Text excludes = git_excludes_for(arena, spec->places, &mounts->view);
    mounts->stage = stage_prepare(arena, spec->places->host, &mounts->view, error);
    if (!mounts->stage) {
        return false;
    }
    for (size_t i = 0; i < mounts->view.entries.count; i++) {
        if (!mount_entry(mounts, i, error)) {
            return false;
        }
    }
    environment_set(arena, environment, "HOME", spec->places->host->home);
    return mount_git_excludes(mounts, &excludes, environment, error);
}

/* No mount holds a link in place, so what has taken its place is moved aside like a new name. */
static void restore_links(const Mounts *mounts, Strings *notes)
{
    Arena *arena = mounts->arena;
    for (size_t i = 0; i < mounts->links.count; i++) {
        const GuardedLink *link = &mounts->links.items[i];
        if (!link->text || str_equal(link_text(arena, link->path), link->text)) {
            continue;
        }
        const char *aside = scratch_name_beside(arena, link->path, "refused");
        const bool moved = scratch_rename(AT_FDCWD, link->path, AT_FDCWD, aside) || errno == ENOENT;
        const bool restored = moved && symlink(link->text, link->path) == 0;
        strings_push(arena, notes,
                     str_format(arena, "the command changed the protected link %s, which %s",
                                link->path, restored ? "was put back" : "could NOT be put back"));
    }
}

void mounts_finish(Mounts *mounts, Strings *notes)
{
    if (!mounts->stage) {
        return;
    }
    stage_finish(mounts->stage, notes);
    restore_links(mounts, notes);
    protect_finish(mounts->arena, mounts->spec, &mounts->view.guarded, notes);
    protect_record_products(mounts->arena, mounts->spec, &(Strings){0}, notes);
}
