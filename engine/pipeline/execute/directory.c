#include "engine/pipeline/execute/directory.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/scratch.h"

#include <limits.h>
#include <string.h>

/* $1 is the line and $2 the file. The trap is for a line that exits, and the call after the line
 * for one that sets its own trap. Whatever options the line has set, neither is traced or fails. */
static const char SCRIPT[] =
    "case $2 in /*) __bailiff_file=$2;; *) __bailiff_file=${TMPDIR:-/tmp}/$2;; esac;"
    "__bailiff_note() { builtin pwd -P >|\"$__bailiff_file\" || :; };"
    "trap '{ __bailiff_note; } 2>/dev/null' EXIT;"
    "eval \"set --; $1\";"
    "{ __bailiff_status=$?; set +x; __bailiff_note; } 2>/dev/null;"
    "builtin exit \"$__bailiff_status\"";

const char *directory_watch(Arena *arena, const Backend *backend, RunSpec *spec)
{
    const char *line = spec->line;
    Error unwatched;
    if (!line || spec->places->remote || !directory_make(arena, spec->session_tmp, &unwatched)) {
        return NULL;
    }
    const char *file =
        scratch_name_beside(arena, path_join(arena, spec->session_tmp, ".bailiff"), "cwd");
    const bool moved = backend->guards(spec->places->host) & GUARD_PRIVATE_TMP;
    spec->argv = STRINGS(arena, spec->argv.items[0], "--norc", "-c", "--", SCRIPT, "bash", line,
                         moved ? path_name(file) : file);
    return file;
}

void directory_report(Arena *arena, const char *file, const Frontend *frontend)
{
    Text content = text_new(arena);
    const bool found = scratch_read_plain(arena, file, PATH_MAX, &content);
    Error stays; /* until the session ends */
    (void)!tree_remove(file, &stays);
    const char *path = text_string(&content);
    if (found && *path == '/' && strlen(path) == content.length && str_ends_with(path, "\n")) {
        text_truncate(&content, content.length - 1);
        frontend->on_directory(frontend->context, text_string(&content));
    }
}
