#include "engine/pipeline/subjects/snippet.h"

#include "engine/base/escape.h"
#include "engine/base/path.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/subjects/runtime.h"
#include "engine/sandbox/direct.h"

#include <string.h>

typedef struct {
    Runtime runtime;
    Strings parameters; /* the file's name, then the arguments */
    const char *path;   /* the file, resolved, or NULL */
    Text source;
    size_t heading_length; /* of what is shown before the source */
    const char *refusal;
} SnippetJob;

static bool find_runtime(const char *name, Runtime *runtime, Error *error)
{
    return runtime_find(name, runtime) ||
           error_set(error, "unknown runtime '%s'; use bash, sh, python3 or node", name);
}

bool snippet_check_runtime(const char *name, Error *error)
{
    return find_runtime(name, &(Runtime){0}, error);
}

static bool is_permitted(const Config *config, Runtime runtime)
{
    for (size_t i = 0; i < config->runtimes.count; i++) {
        Runtime listed = RUNTIME_BASH;
        if (runtime_find(config->runtimes.items[i], &listed) && listed == runtime) {
            return true;
        }
    }
    return config->runtimes.count == 0;
}

/* As `python3 -c CODE` would be, so that the same rules and grants hold. */
static Analysis analyse_code(Arena *arena, const Analyser *analyser, const SnippetJob *job)
{
    const char *source = text_string(&job->source);
    Strings argv = job->runtime == RUNTIME_PYTHON ? STRINGS(arena, "python3", "-c", source)
                                                  : STRINGS(arena, "node", "-e", source, "--");
    for (size_t i = 1; i < job->parameters.count; i++) {
        strings_push(arena, &argv, job->parameters.items[i]);
    }
    Analysis analysis = analyse_long_argv(arena, analyser, &argv, SIZE_MAX);
    for (size_t i = 0; i < analysis.parts.count; i++) {
        analysis.parts.items[i].span = (Span){0, job->source.length};
    }
    return analysis;
}

static Analysis analyse(void *context, Arena *arena, const Analyser *analyser)
{
    const SnippetJob *job = context;
    const bool is_shell = job->runtime == RUNTIME_BASH || job->runtime == RUNTIME_SH;
    Analysis analysis =
        is_shell ? analyse_script(arena, analyser, text_string(&job->source), &job->parameters)
                 : analyse_code(arena, analyser, job);
    analysis.plain = false; /* it never leaves the sandbox */
    analysis.refusal = job->refusal ? job->refusal : analysis.refusal;
    if (!analysis.parts.count) {
        VECTOR_PUSH(arena, &analysis.parts, (Part){.program = "", .reason = "does nothing"});
    }
    for (size_t i = 0; i < analysis.parts.count; i++) {
        analysis.parts.items[i].span.start += job->heading_length;
        analysis.parts.items[i].span.end += job->heading_length;
    }
    /* An error message quotes the source, so running a file is a way to read it. */
    if (job->path) {
        capset_add(arena, &analysis.parts.items[0].needs, CAP_READ, job->path);
    }
    return analysis;
}

static bool read_source(Engine *engine, Arena *arena, const Request *request, SnippetJob *job,
                        Error *error)
{
    const Context *context = context_open(engine, arena, request, error);
    if (!context) {
        return false;
    }
    const Places *places = context->analyser.places;
    const char *named = path_join(arena, engine->host.cwd, job->parameters.items[0]);
    job->path = path_resolve(arena, named);
    job->source = text_new(arena);
    const char *const names[] = {job->path, path_resolve_entry(arena, named)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *closed = direct_why_closed(places, names[i]);
        if (closed) {
            job->refusal = str_format(arena, "%s %s", names[i], closed);
            return true;
        }
    }
    return direct_read(places, job->path, SNIPPET_MAX_BYTES, &job->source, error);
}

static bool check_source(const Text *source, Error *error)
{
    if (source->length > SNIPPET_MAX_BYTES) {
        return error_set(error, "the snippet is longer than 1 MiB");
    }
    return strlen(text_string(source)) == source->length ||
           error_set(error, "the snippet holds a NUL byte, so it is not source code");
}

bool snippet_prepare(Engine *engine, Arena *arena, const Snippet *snippet, Request *request,
                     Error *error)
{
    SnippetJob *job = ARENA_NEW(arena, SnippetJob);
    job->source = snippet->source;
    job->parameters = STRINGS(arena, snippet->file ? snippet->file : "-");
    strings_extend(arena, &job->parameters, &snippet->arguments);
    if (!find_runtime(snippet->runtime, &job->runtime, error) ||
        (snippet->file && !read_source(engine, arena, request, job, error)) ||
        !check_source(&job->source, error)) {
        return false;
    }
    const char *name = RUNTIME_NAMES[job->runtime];
    if (!is_permitted(&engine->config, job->runtime)) {
        job->refusal =
            str_format(arena, "%s is not among the runtimes in %s", name, engine->config.path);
    }
    const char *source = text_string(&job->source);
    const char *heading = str_format(arena, "bailiff code --runtime %s %s\n", name,
                                     escape_shell_words(arena, &job->parameters));
    job->heading_length = strlen(heading);

    Action *action = ARENA_NEW(arena, Action);
    *action = (Action){.context = job,
                       .analyse = analyse,
                       .argv = runtime_argv(arena, job->runtime, source, &job->parameters)};
    const CommandText shown = {.line = str_format(arena, "%s%s", heading, source)};
    request->subject = (Subject){SUBJECT_SNIPPET, shown, .action = action};
    return true;
}
