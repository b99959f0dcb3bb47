#include "engine/preview/notes.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/mode.h"
#include "engine/denials/denials.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_NAMED = 6, DEEPEST_SEARCH = 64 };

static const char *some_of(Arena *arena, Strings names)
{
    const size_t more = names.count > MOST_NAMED ? names.count - MOST_NAMED : 0;
    names.count -= more;
    const char *listed = strings_join(arena, &names, ", ");
    return more ? str_format(arena, "%s and %zu more", listed, more) : listed;
}

/* A secret that is not there yet can be created like any other file. */
static bool is_missed(const RunSpec *spec, const Capability *wanted)
{
    const bool creates = wanted->kind == CAP_WRITE &&
                         path_within(spec->places->workspace.root, wanted->value) &&
                         !file_exists(wanted->value);
    return !creates && !capset_has(&spec->capabilities->access, wanted->kind, wanted->value);
}

static void note_left_out(Arena *arena, const Capabilities *wanted, const RunSpec *spec,
                          Strings *notes)
{
    Strings missed = {0};
    if (wanted->full_access) {
        strings_push(arena, &missed, MODE_NAMES[MODE_FULL_ACCESS]);
    }
    for (size_t i = 0; i < wanted->access.count; i++) {
        const Capability *need = &wanted->access.items[i];
        if (is_missed(spec, need)) {
            strings_pushf(arena, &missed, "%s %s", CAP_KIND_NAMES[need->kind], need->value);
        }
    }
    if (missed.count) {
        strings_pushf(arena, notes, "it wanted what a preview does not get: %s",
                      some_of(arena, missed));
    }
}

/* Whatever the exit status: a script may well go on after a refusal. */
static void note_refused(Arena *arena, Confines *confines, const Connections *connections,
                         StoredPreview *preview)
{
    Denials denials = {0};
    denials_add_connections(arena, connections, &denials);
    const Text *streams[] = {&preview->err, &preview->out};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        const Attempts attempts =
            attempts_from_output(arena, confines, streams[i], preview->exit_code);
        denials_add_attempts(arena, confines->spec->places, &attempts, &denials);
    }
    if (denials.listed.count) {
        strings_push(arena, &preview->notes, denials_summary(arena, &denials, false));
    }
}

void preview_note_wants(Arena *arena, const Capabilities *wanted, Confines *confines,
                        const Connections *connections, StoredPreview *preview)
{
    note_left_out(arena, wanted, confines->spec, &preview->notes);
    note_refused(arena, confines, connections, preview);
}

static bool mentions(const StoredPreview *preview, const char *words)
{
    return memmem(text_string(&preview->err), preview->err.length, words, strlen(words)) ||
           memmem(text_string(&preview->out), preview->out.length, words, strlen(words));
}

/* Walks what the command wrote, and only into directories that the workspace has too. */
static void find_split_links(Arena *arena, const ChangeSet *set, const char *directory, int depth,
                             Strings *found)
{
    Strings names = {0};
    Error unreadable; /* then its files go unmentioned */
    if (depth == DEEPEST_SEARCH ||
        !directory_list(arena, path_join(arena, set->files, directory), &names, &unreadable)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = depth ? path_join(arena, directory, names.items[i]) : names.items[i];
        struct stat real;
        struct stat copy;
        if (lstat(path_join(arena, set->workspace, path), &real) != 0 ||
            lstat(path_join(arena, set->files, path), &copy) != 0) {
            continue;
        }
        if (S_ISDIR(real.st_mode) && S_ISDIR(copy.st_mode) && !str_equal(path, ".git")) {
            find_split_links(arena, set, path, depth + 1, found);
        } else if (S_ISREG(real.st_mode) && S_ISREG(copy.st_mode) && real.st_nlink > 1) {
            strings_push(arena, found, path);
        }
    }
}

void preview_note_overlay(Arena *arena, StoredPreview *preview)
{
    /* Without their first letters, whose case differs between languages. */
    if (mentions(preview, "ross-device link") || mentions(preview, "EXDEV")) {
        strings_push(arena, &preview->notes,
                     "a preview cannot rename an existing directory (EXDEV, a cross-device link); "
                     "a real run can");
    }
    if (mentions(preview, "alue too large for") || mentions(preview, "EOVERFLOW")) {
        strings_push(arena, &preview->notes,
                     "a preview cannot write a file or directory of another group or owner "
                     "(EOVERFLOW, a value too large); a real run can");
    }
    Strings split = {0};
    find_split_links(arena, &preview->set, ".", 0, &split);
    if (split.count) {
        strings_pushf(arena, &preview->notes,
                      "hard links split in a preview, so the other names of these files "
                      "keep the old content: %s",
                      some_of(arena, split));
    }
}

/* Bare directories do not count: the sandbox makes some itself, to mount on. */
static bool holds_a_file(Arena *arena, const char *path, int depth)
{
    struct stat status;
    Strings names = {0};
    Error unreadable; /* then the command has locked it */
    if (depth == DEEPEST_SEARCH || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) ||
        !directory_list(arena, path, &names, &unreadable)) {
        return true;
    }
    for (size_t i = 0; i < names.count; i++) {
        if (holds_a_file(arena, path_join(arena, path, names.items[i]), depth + 1)) {
            return true;
        }
    }
    return false;
}

void preview_note_tmp(Arena *arena, const char *written, StoredPreview *preview)
{
    Strings names = {0};
    Error absent; /* the run had no /tmp of its own */
    if (!directory_list(arena, written, &names, &absent)) {
        return;
    }
    Strings dropped = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (holds_a_file(arena, path_join(arena, written, names.items[i]), 0)) {
            strings_push(arena, &dropped, path_join(arena, "/tmp", names.items[i]));
        }
    }
    if (dropped.count) {
        strings_pushf(arena, &preview->notes,
                      "its writes to /tmp are dropped, and will not be applied: %s",
                      some_of(arena, dropped));
    }
}
