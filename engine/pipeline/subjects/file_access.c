#include "engine/pipeline/subjects/file_access.h"

#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <inttypes.h>
#include <string.h>

static const char *const OPERATION_NAMES[] = {"read", "write", "list"};

typedef struct {
    FileAccess *access;
    const char *line;
    const char *named;    /* absolute, with its links not followed */
    const char *resolved; /* the only path that is ever opened */
    int64_t limit;
} FileJob;

static bool has_component(Arena *arena, const char *path, const char *name)
{
    const Strings names = strings_split(arena, path, '/');
    return strings_contain(&names, name);
}

static const char *why_guarded(Arena *arena, const Places *places, const char *path, bool writing)
{
    const char *closed = direct_why_closed(places, path);
    if (closed || !writing) {
        return closed;
    }
    const Place place = places_classify(places, path, true);
    if (place == PLACE_SENSITIVE) {
        return "is a sensitive path";
    }
    return place == PLACE_PROTECTED || place == PLACE_GIT || has_component(arena, path, ".git")
               ? "is a protected name"
               : NULL;
}

static const char *why_out_of_reach(const Places *places, const char *path, bool writing)
{
    if (path_within(places->workspace.root, path)) {
        return NULL;
    }
    if (writing) {
        return "is outside the workspace";
    }
    return path_within_any_glob(&places->allowed, path)
               ? NULL
               : "is outside the workspace and paths.allow";
}

static const char *find_refusal(Arena *arena, const Places *places, const FileJob *job)
{
    const FileAccess *access = job->access;
    const bool writing = access->operation == FILE_WRITE;
    if (has_component(arena, access->path, "..")) {
        return str_format(arena, "%s has a '..' component; name the path without one",
                          access->path);
    }
    const char *why = why_guarded(arena, places, job->resolved, writing);
    why = why ? why : why_out_of_reach(places, job->resolved, writing);
    if (why) {
        return str_format(arena, "%s %s", job->resolved, why);
    }
    /* A link called .env or .claude is used as one, wherever it leads. */
    why = why_guarded(arena, places, job->named, writing);
    if (why) {
        return str_format(arena, "%s %s", job->named, why);
    }
    if (writing && (access->oversized || access->content.length > (size_t)job->limit)) {
        return str_format(arena, "the content is above paths.max_file_size (%" PRId64 " bytes)",
                          job->limit);
    }
    return NULL;
}

static const char *describe(Arena *arena, const FileJob *job)
{
    if (job->access->operation != FILE_WRITE) {
        return "only reads";
    }
    return str_format(arena, "%s a file with %zu bytes",
                      file_exists(job->resolved) ? "replaces" : "creates",
                      job->access->content.length);
}

/* Rules see the path both in full and from the workspace. */
static Analysis analyse(void *context, Arena *arena, const Analyser *analyser)
{
    const FileJob *job = context;
    const char *root = analyser->places->workspace.root;
    const char *operation = OPERATION_NAMES[job->access->operation];
    const char *below = path_within(root, job->resolved) ? path_below(root, job->resolved) : "";
    const bool writing = job->access->operation == FILE_WRITE;
    Part part = {
        .program = "bailiff",
        .words = STRINGS(arena, "bailiff", "file", operation, job->resolved),
        .canonical = STRINGS(arena, "bailiff", "file", operation, *below ? below : job->resolved),
        .stem = STRINGS(arena, "bailiff", "file", operation),
        .span = {0, strlen(job->line)},
        .level = writing ? RISK_CAUTION : RISK_SAFE,
        .reason = describe(arena, job),
        .writes_workspace = writing,
    };
    part.certain_words = part.canonical.count;
    if (places_classify(analyser->places, job->resolved, writing) >= PLACE_SENSITIVE) {
        part.level = RISK_DANGEROUS;
        part.reason = "names a closed path";
    }
    Analysis analysis = {
        .parsed = true, .refusal = find_refusal(arena, analyser->places, job), .level = part.level};
    VECTOR_PUSH(arena, &analysis.parts, part);
    return analysis;
}

static bool perform(void *context, Arena *arena, const Places *places, Error *error)
{
    const FileJob *job = context;
    FileAccess *access = job->access;
    if (access->operation == FILE_LIST) {
        return direct_list(arena, places, job->resolved, &access->entries, error);
    }
    if (access->operation == FILE_READ) {
        return direct_read(places, job->resolved, (size_t)job->limit, &access->content, error);
    }
    return direct_write(arena, job->resolved, &access->content, error);
}

bool file_access_prepare(Engine *engine, Arena *arena, FileAccess *access, Request *request,
                         Error *error)
{
    const bool writing = access->operation == FILE_WRITE;
    if (!*access->path) {
        return error_set(error, "the path is empty");
    }
    if (writing && str_ends_with(access->path, "/")) {
        return error_set(error, "%s names a directory, not a file", access->path);
    }
    const char *expanded = path_expand_home(arena, engine->host.home, access->path);
    const char *named = path_normalise(arena, path_join(arena, engine->host.cwd, expanded));
    FileJob *job = ARENA_NEW(arena, FileJob);
    *job = (FileJob){
        .access = access,
        .line = str_format(arena, "bailiff file %s %s", OPERATION_NAMES[access->operation],
                           escape_shell_word(arena, access->path)),
        .named = named,
        .resolved = path_resolve(arena, named),
        .limit = engine->config.max_file_bytes,
    };
    Action *action = ARENA_NEW(arena, Action);
    *action = (Action){.context = job,
                       .analyse = analyse,
                       .perform = perform,
                       .touches = {writing ? CAP_WRITE : CAP_READ, job->resolved}};
    request->subject = (Subject){SUBJECT_FILE_ACCESS, {.line = job->line}, .action = action};
    return true;
}
