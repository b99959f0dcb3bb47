#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/scratch.h"
#include "engine/sandbox/view/view.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { CONFIG_LIMIT = 65536 };

const char PROTECT_GAP[] = "new protected names can be written";

static bool move_aside(Arena *arena, const char *path, Strings *notes)
{
    const char *parent = path_parent(arena, path);
    const char *aside = scratch_name_beside(arena, path, "blocked");
    /* Another run in this workspace could swap an ancestor for a link meanwhile. */
    AUTO_CLOSE int directory = scratch_open_directory(parent);
    const bool moved = directory >= 0 &&
                       (scratch_rename(directory, path_name(path), directory, path_name(aside)) ||
                        (errno == EACCES && protect_unlock(parent) &&
                         scratch_rename(directory, path_name(path), directory, path_name(aside))));
    if (moved) {
        strings_push(arena, notes,
                     str_format(arena, "%s is protected and was not granted: moved aside to %s",
                                path, path_name(aside)));
    } else if (errno != ENOENT) {
        strings_push(arena, notes,
                     str_format(arena,
                                "%s is protected and was not granted, but could not be moved "
                                "aside (%s): check it before you use it",
                                path, strerror(errno)));
    }
    return moved;
}

/* What `git init` writes and the identity: settings that make git run nothing and go nowhere. */
static bool is_inert_setting(Arena *arena, const char *section, const char *line)
{
    static const char *const INERT[] = {
        "[core]repositoryformatversion",
        "[core]filemode",
        "[core]bare",
        "[core]logallrefupdates",
        "[core]ignorecase",
        "[core]precomposeunicode",
        "[core]symlinks",
        "[core]autocrlf",
        "[extensions]objectformat",
        "[extensions]refstorage",
        "[commit]gpgsign",
        "[user]name",
        "[user]email",
        NULL,
    };
    const char *key = str_trim(arena, str_copy_n(arena, line, strcspn(line, "=")));
    return !strpbrk(line, "\\\r") && str_index(INERT, str_format(arena, "%s%s", section, key)) >= 0;
}

/* Writes out the inert lines alone, and returns whether there were no others. */
static bool keep_inert_settings(Arena *arena, const Text *config, Text *kept)
{
    const Strings lines = strings_split(arena, text_string(config), '\n');
    bool all_inert = strlen(text_string(config)) == config->length;
    const char *section = "";
    const char *written = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = str_trim(arena, lines.items[i]);
        if (line[0] == '[') {
            section = line;
            all_inert = all_inert && strcspn(line, "]") + 1 == strlen(line);
        } else if (is_inert_setting(arena, section, line)) {
            if (section != written) {
                text_addf(kept, "%s\n", section);
            }
            written = section;
            text_addf(kept, "\t%s\n", line);
        } else if (line[0]) {
            all_inert = false;
        }
    }
    return all_inert;
}

/* A script's own `git init` keeps a working repository. */
static void disarm_config(Arena *arena, const char *path, Strings *notes)
{
    Text config = text_new(arena);
    Text kept = text_new(arena);
    Error error;
    struct stat status;
    /* Through a second hard link, a later run could change it. */
    if (file_read(path, CONFIG_LIMIT, &config, &error) &&
        keep_inert_settings(arena, &config, &kept) && lstat(path, &status) == 0 &&
        status.st_nlink == 1) {
        return;
    }
    if (move_aside(arena, path, notes) && kept.length &&
        !file_replace(arena, path, &kept, &error)) {
        strings_push(arena, notes, str_copy(arena, error.message));
    }
}

static bool holds_only_samples(Arena *arena, const char *hooks)
{
    Strings names = {0};
    Error ignored;
    bool only_samples = directory_list(arena, hooks, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        only_samples = only_samples && str_ends_with(names.items[i], ".sample");
    }
    return only_samples;
}

static void disarm(Arena *arena, const Strings *granted, const char *path, Strings *notes);

/* The directory was made on the way to a granted path, so only the rest of it goes. */
static void disarm_around_grant(Arena *arena, const Strings *granted, const char *directory,
                                Strings *notes)
{
    Strings names = {0};
    Error ignored;
    if (!directory_list(arena, directory, &names, &ignored)) {
        move_aside(arena, directory, notes);
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, directory, names.items[i]);
        if (!strings_contain(granted, path)) {
            disarm(arena, granted, path, notes);
        }
    }
}

static void disarm(Arena *arena, const Strings *granted, const char *path, Strings *notes)
{
    const Shape shape = view_shape(path);
    if (shape == SHAPE_FILE && str_ends_with(path, "/.git/config")) {
        disarm_config(arena, path, notes);
    } else if (shape == SHAPE_DIRECTORY && protect_holds_any(path, granted)) {
        disarm_around_grant(arena, granted, path, notes);
    } else if (shape != SHAPE_DIRECTORY || !str_ends_with(path, "/.git/hooks") ||
               !holds_only_samples(arena, path)) {
        move_aside(arena, path, notes);
    }
}

/* True when the path lay in something guarded, with no grant between the two. */
static bool was_guarded(const Strings *before, const Strings *granted, const char *path)
{
    size_t grant_length = 0;
    for (size_t i = 0; i < granted->count; i++) {
        if (path_within(granted->items[i], path) && strlen(granted->items[i]) > grant_length) {
            grant_length = strlen(granted->items[i]);
        }
    }
    for (size_t i = 0; i < before->count; i++) {
        if (path_within(before->items[i], path) && strlen(before->items[i]) > grant_length) {
            return true;
        }
    }
    return false;
}

void protect_finish(Arena *arena, const RunSpec *spec, const Strings *before, Strings *notes)
{
    const Strings granted = capset_values(arena, &spec->capabilities->access, CAP_WRITE);
    Strings after = protect_find_unlocking(arena, spec);
    bool moved_link = false;
    for (size_t i = 0; i < after.count; i++) {
        if (!was_guarded(before, &granted, after.items[i]) &&
            view_shape(after.items[i]) == SHAPE_LINK) {
            moved_link |= move_aside(arena, after.items[i], notes);
        }
    }
    /* With a new link gone, what it led to is an ordinary file again. */
    if (moved_link) {
        after = protect_find_unlocking(arena, spec);
    }
    for (size_t i = 0; i < after.count; i++) {
        if (!was_guarded(before, &granted, after.items[i])) {
            disarm(arena, &granted, after.items[i], notes);
        }
    }
}
