#include "engine/sandbox/view/git_attributes.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/formats/bundle.h"
#include "engine/sandbox/secret_files.h"
#include "engine/sandbox/view/git_overrides.h"
#include "engine/workspace/git_ignore.h"
#include "engine/workspace/git_tracking.h"

#include <string.h>

/* A macro, so that taking it back from a file leaves whatever else is said of that file's diff. */
#define MACRO "bailiff-secret"

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    Strings closed;
    Strings open; /* files with a secret's name that the run can read */
} Files;

static Strings listed(Arena *arena, const char *name)
{
    return bundle_strings(arena, doc_get(bundle_find("data/secret_files.yaml"), name));
}

static Strings hidden_names(Arena *arena)
{
    Strings names = listed(arena, "names");
    const Strings more = listed(arena, "in_history");
    strings_extend(arena, &names, &more);
    return names;
}

/* The same rule as secret_is_template(). Of several lines that match a file, the last one counts.
 */
static void add_names(Text *text)
{
    const Strings names = hidden_names(text->arena);
    const Strings templates = listed(text->arena, "templates");
    text_add(text, "\n[attr]" MACRO " -diff\n");
    for (size_t i = 0; i < names.count; i++) {
        text_addf(text, "%s%s " MACRO "\n", strchr(names.items[i], '/') ? "**/" : "",
                  names.items[i]);
    }
    for (size_t i = 0; i < templates.count; i++) {
        text_addf(text, "%s.* -" MACRO "\n*[._-]%s.* -" MACRO "\n", templates.items[i],
                  templates.items[i]);
    }
    text_add(text, ".env* " MACRO "\n*.key " MACRO "\n*.pem " MACRO "\n");
    for (size_t i = 0; i < templates.count; i++) {
        text_addf(text, "*[._-]%s -" MACRO "\n", templates.items[i]);
    }
}

/* In quotes a pattern can hold any byte, and then loses one level of backslashes. */
static void add_path(Text *text, const char *relative, bool is_secret)
{
    text_add(text, "\"/");
    for (; *relative; relative++) {
        text_add(text, strchr("*?[\\", *relative) ? "\\\\" : "");
        if ((unsigned char)*relative < ' ' || strchr("\"\\", *relative)) {
            text_addf(text, "\\%03o", (unsigned)*relative);
        } else {
            text_add_char(text, *relative);
        }
    }
    text_add(text, is_secret ? "\" " MACRO "\n" : "\" -" MACRO "\n");
}

static void add_paths(Text *text, const Files *files, const Strings *paths, bool in_any_repository)
{
    const char *root = files->spec->places->workspace.root;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        Strings tops = {0};
        if (in_any_repository) {
            git_tops_above(files->arena, root, path, &tops);
        }
        const char *top = root;
        for (size_t k = 0; k < tops.count; k++) {
            top = path_within(top, tops.items[k]) ? tops.items[k] : top;
        }
        add_path(text, path_below(top, path), paths == &files->closed);
    }
}

/* git's patterns read as Bailiff's globs do, but cover nothing below what they match. */
static void add_denied(Text *text, const Places *places)
{
    const char *root = path_escape_glob(text->arena, places->workspace.root);
    for (size_t i = 0; i < places->denied.count; i++) {
        const char *glob = places->denied.items[i];
        const char *top = path_within(root, glob) ? root : "/";
        if (top != root && !path_within("/**", glob)) {
            continue;
        }
        Text quoted = text_new(text->arena);
        for (const char *at = path_below(top, glob); *at; at++) {
            const bool is_special = (unsigned char)*at < ' ' || strchr("\"\\", *at);
            text_addf(&quoted, is_special ? "\\%03o" : "%c", (unsigned char)*at);
        }
        text_addf(text, "\"/%s\" " MACRO "\n\"/%s/**\" " MACRO "\n", text_string(&quoted),
                  text_string(&quoted));
    }
}

/* `own` is what the owner's file in that place says. */
static const char *attributes(const Files *files, const char *own, bool in_any_repository)
{
    Text text = text_new(files->arena);
    text_add(&text, own);
    add_names(&text);
    add_paths(&text, files, &files->open, in_any_repository);
    add_paths(&text, files, &files->closed, in_any_repository);
    add_denied(&text, files->spec->places);
    return text_string(&text);
}

static bool find_files(Files *files, Error *error)
{
    Arena *arena = files->arena;
    const Places *places = files->spec->places;
    const NameIndex *index = places_name_index(places, error);
    if (!index || !secret_files_closed(arena, files->spec, &files->closed, error)) {
        return false;
    }
    Strings globs = hidden_names(arena);
    for (size_t i = 0; i < globs.count; i++) {
        globs.items[i] = path_name(globs.items[i]);
    }
    Strings named = name_index_find(arena, index, &globs);
    const Strings granted = capset_values(arena, &files->spec->capabilities->access, CAP_READ);
    strings_extend(arena, &named, &granted);
    for (size_t i = 0; i < named.count; i++) {
        const char *path = named.items[i];
        /* A link may stand where the secret itself once was. */
        if (path_within(places->workspace.root, path) && !file_is_directory(path) &&
            view_shape(path) != SHAPE_LINK) {
            strings_push(arena, &files->open, path);
        }
    }
    return true;
}

/* With nowhere to mount the file, the directory is made anew around what it holds. */
static void rebuild_directory(Arena *arena, FsView *view, const char *directory)
{
    Strings names = {0};
    Error unlistable; /* git could not read what it holds either */
    (void)!directory_list(arena, directory, &names, &unlistable);
    view_put(arena, view,
             (ViewEntry){.path = directory, .access = VIEW_READ, .shape = SHAPE_DIRECTORY});
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, directory, names.items[i]);
        const Shape shape = view_shape(path);
        if (str_equal(view_at(view, path)->path, path)) {
            continue;
        }
        if (shape == SHAPE_LINK) {
            view_put(arena, view,
                     (ViewEntry){path, path_resolve(arena, path), VIEW_READ, ORIGIN_LINK,
                                 CAUSE_AMBIENT, shape, NULL});
        } else if (shape == SHAPE_FILE || shape == SHAPE_DIRECTORY) {
            view_put(arena, view,
                     (ViewEntry){path, path, VIEW_READ, ORIGIN_HOST, CAUSE_AMBIENT, shape, NULL});
        }
    }
}

/* info/attributes outranks the project's .gitattributes, and needs no variable that a command could
 * unset. A run that may write the repository keeps the real one, to which git may add. */
static void add_to_repository(const Files *files, FsView *view)
{
    Arena *arena = files->arena;
    const char *common = files->spec->places->workspace.git_common;
    if (!common) {
        return;
    }
    const char *info = path_join(arena, common, "info");
    const char *path = path_join(arena, info, "attributes");
    const ViewEntry *around = view_at(view, path);
    const Shape shape = view_shape(path);
    if (!around || around->origin != ORIGIN_HOST || around->access != VIEW_READ ||
        view_shape(info) != SHAPE_DIRECTORY || (shape != SHAPE_FILE && shape != SHAPE_MISSING)) {
        return;
    }
    const char *content = attributes(files, git_override_read(arena, view, path), false);
    if (shape == SHAPE_MISSING) {
        rebuild_directory(arena, view, info);
    }
    view_put_text(arena, view, path, content);
}

bool view_add_git_attributes(Arena *arena, const RunSpec *spec, const char *path, FsView *view,
                             Strings *environment, Error *error)
{
    Files files = {.arena = arena, .spec = spec};
    if (!spec->may_run_git) {
        return true;
    }
    if (!find_files(&files, error)) {
        return false;
    }
    const char *own = git_owner_attributes(arena, spec->places->host, &spec->places->workspace);
    view_put_text(arena, view, path, attributes(&files, git_override_read(arena, view, own), true));
    git_override_set(arena, environment, "core.attributesFile", path);
    add_to_repository(&files, view);
    view_sort(view);
    return true;
}
