#include "backends/windows/plan.h"

#include "backends/windows/command_line.h"
#include "engine/base/path.h"
#include "engine/base/utf8.h"
#include "engine/sandbox/view/plan.h"

#include <inttypes.h>
#include <string.h>

/* The helper's own deadline matters only when nothing on this side is left to end the run. */
enum { DEADLINE_MARGIN_MS = 5000 };

/* These hold Linux paths. */
static const char *const LINUX_VARIABLES[] = {"PATH", "HOME", "TMPDIR", "PWD", "SHELL", NULL};

static bool add_path(const Bridge *bridge, FieldTag tag, const char *path, Text *fields,
                     Error *error)
{
    const char *name = bridge_drive_path(bridge, path, error);
    if (name != NULL) {
        request_add(fields, tag, name);
    }
    return name != NULL;
}

static bool add_writable(const Bridge *bridge, const Places *places, const ViewEntry *entry,
                         Text *fields, Error *error)
{
    if (entry->shape == SHAPE_MISSING) {
        return error_set(error, "Windows can label only what exists: create %s first", entry->path);
    }
    bool holds_own = path_within(entry->path, places->host->home);
    for (size_t i = 0; i < places->own.count; i++) {
        holds_own = holds_own || path_within(entry->path, places->own.items[i]);
    }
    if (holds_own) {
        return error_set(error, "%s holds your home or Bailiff's files, so it gets no low label",
                         entry->path);
    }
    return add_path(bridge, FIELD_WRITABLE, entry->path, fields, error);
}

bool plan_paths(const Bridge *bridge, const RunSpec *spec, Text *fields, Error *error)
{
    if (spec->capabilities->full_access) {
        return error_set(error, "the windows backend runs only at low integrity: for full access, "
                                "use --backend local");
    }
    FsView view;
    if (!add_path(bridge, FIELD_DIRECTORY, spec->places->host->cwd, fields, error) ||
        !view_plan(bridge->arena, spec, &view, error)) {
        return false;
    }
    Strings writable = {0};
    bool planned = true;
    for (size_t i = 0; planned && i < view.entries.count; i++) {
        const ViewEntry *entry = &view.entries.items[i];
        if (entry->cause == CAUSE_GRANT && entry->access == VIEW_WRITE) {
            strings_push(bridge->arena, &writable, entry->path);
            planned = add_writable(bridge, spec->places, entry, fields, error);
        } else if (entry->cause >= CAUSE_PROTECTED && path_within_any(&writable, entry->path) &&
                   (entry->shape == SHAPE_FILE || entry->shape == SHAPE_DIRECTORY)) {
            planned = add_path(bridge, FIELD_PROTECTED, entry->path, fields, error);
        }
    }
    return planned;
}

static bool add_variables(Arena *arena, const RunSpec *spec, Text *fields, Error *error)
{
    if (spec->capabilities->environment != ENVIRONMENT_NONE) {
        request_add(fields, FIELD_USUAL_VARIABLES, "");
    }
    for (size_t i = 0; i < spec->environment.count; i++) {
        const char *entry = spec->environment.items[i];
        const char *name = str_copy_n(arena, entry, strcspn(entry, "="));
        if (str_index(LINUX_VARIABLES, name) >= 0) {
            continue;
        }
        if (utf8_find_fault(entry, strlen(entry), &(size_t){0})) {
            return error_set(error, "%s is not UTF-8, so Windows cannot be given it", name);
        }
        request_add(fields, FIELD_VARIABLE, entry);
    }
    return true;
}

static void add_number(Text *fields, FieldTag tag, int64_t number)
{
    request_add(fields, tag, str_format(fields->arena, "%" PRId64, number));
}

/* A name with a slash is a Linux path, as it was for the analyser. The file itself may be
 * missing, or lack its ".exe". */
static const char *program_for(const Bridge *bridge, const char *name, Error *error)
{
    if (strchr(name, '/') == NULL) {
        if (strchr(name, '\\') != NULL && !str_starts_with(name + 1, ":\\")) {
            error_set(error, "write %s with forward slashes, or from its drive", name);
            return NULL;
        }
        return name;
    }
    Arena *arena = bridge->arena;
    const char *path = path_resolve(arena, path_join(arena, bridge->host->cwd, name));
    const char *directory = bridge_path(bridge, path_parent(arena, path), error);
    return directory ? str_format(arena, "%s\\%s", directory, path_name(path)) : NULL;
}

bool plan_command(const Bridge *bridge, const RunSpec *spec, Text *fields, Error *error)
{
    Arena *arena = bridge->arena;
    Strings words = {0};
    if (spec->line == NULL) {
        strings_extend(arena, &words, &spec->argv);
    } else if (!windows_words(arena, bridge->host, spec->line, &words, error)) {
        return false;
    }
    if (windows_command_line(arena, &words, error) == NULL) {
        return false;
    }
    /* Again, as a link may have led to cmd.exe. */
    words.items[0] = program_for(bridge, words.items[0], error);
    const char *line = words.items[0] ? windows_command_line(arena, &words, error) : NULL;
    if (line == NULL) {
        return false;
    }
    request_add(fields, FIELD_PROGRAM, words.items[0]);
    request_add(fields, FIELD_COMMAND_LINE, line);
    const Capabilities *limits = spec->capabilities;
    add_number(fields, FIELD_MEMORY_MB, limits->memory_mb);
    add_number(fields, FIELD_PROCESSES, limits->may_fork ? limits->max_processes : 1);
    add_number(fields, FIELD_DEADLINE_MS,
               limits->timeout_ms > 0 ? limits->timeout_ms + DEADLINE_MARGIN_MS : 0);
    return add_variables(arena, spec, fields, error);
}
