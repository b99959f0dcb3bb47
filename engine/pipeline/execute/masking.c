#include "engine/pipeline/execute/masking.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/base/secret_arena.h"
#include "engine/base/utf8.h"
#include "engine/caps/places_git.h"
#include "engine/caps/variables.h"
#include "engine/formats/bundle.h"
#include "engine/risk/catalogue/entry.h"
#include "engine/store/masking/known_values.h"
#include "engine/store/masking/secrets.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_OF_A_FILE = 256 * 1024, READ_IN_ALL = 4 * 1024 * 1024 };

typedef struct {
    Arena *arena;
    const Plan *plan;
    KnownValues known;
    size_t bytes_read;
} Sources;

/* The start of a text file, or "". Unlike file_read(), it leaves no copy on the stack. */
static const char *read_start(Sources *sources, const char *path)
{
    struct stat status;
    if (sources->bytes_read > READ_IN_ALL || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return "";
    }
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const size_t size = status.st_size < READ_OF_A_FILE ? (size_t)status.st_size : READ_OF_A_FILE;
    char *content = arena_alloc(sources->arena, size + 1);
    sources->bytes_read += size;
    if (fd < 0 || read(fd, content, size) < 0 || strlen(content) < size) {
        return "";
    }
    return utf8_skip_mark(content);
}

static void add_open(Sources *sources, const char *text)
{
    strings_push(sources->arena, &sources->known.open, text);
}

static void add_file(Sources *sources, const char *path)
{
    const char *content = read_start(sources, path);
    if (!*content) {
        return;
    }
    const Capability read = {CAP_READ, path_resolve(sources->arena, path)};
    const Places *places = sources->plan->places;
    if (places_classify(places, read.value, false) >= PLACE_SENSITIVE &&
        places_cover(places, &sources->plan->capabilities.access, &read)) {
        add_open(sources, content);
    } else {
        known_values_add_file(&sources->known, path_name(path), content);
    }
}

/* Such as .env.example or master.key.sample, but not example.py. */
static bool is_template_for(const SecretKinds *kinds, const char *secret, const char *path)
{
    struct stat status;
    /* A link to the secret file itself would unmask all of it. */
    return secret_is_template(kinds, path) &&
           (str_starts_with(path, secret) ||
            globs_match(secret_kinds_globs(kinds), path_name(path))) &&
           lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1;
}

static void add_templates(Sources *sources, const char *secret)
{
    AUTO_ARENA Arena *scratch = arena_child(sources->arena);
    const SecretKinds *kinds = places_secret_kinds(sources->plan->places);
    const char *directory = path_parent(scratch, secret);
    Strings names = {0};
    Error unlistable; /* then more is masked */
    (void)!directory_list(scratch, directory, &names, &unlistable);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(scratch, directory, names.items[i]);
        if (is_template_for(kinds, secret, path)) {
            add_open(sources, read_start(sources, path));
        }
    }
}

static void add_workspace_files(Sources *sources)
{
    Error too_large; /* then only a backend that closes no secret file runs the command */
    const SecretFiles *secrets = places_secret_files(sources->plan->places, &too_large);
    for (size_t i = 0; secrets && i < secrets->closed.count; i++) {
        const size_t before = sources->known.candidates.count;
        add_file(sources, secrets->closed.items[i]);
        if (sources->known.candidates.count > before) {
            add_templates(sources, secrets->closed.items[i]);
        }
    }
}

static void add_owner_files(Sources *sources)
{
    Arena *arena = sources->arena;
    const Places *places = sources->plan->places;
    const char *home = path_escape_glob(arena, places->host->home);
    Strings globs = bundle_strings(arena, doc_get(bundle_find("data/masking.yaml"), "files"));
    strings_extend(arena, &globs, &places->denied);
    Strings paths = {0};
    for (size_t i = 0; i < globs.count; i++) {
        if (!strstr(globs.items[i], "**")) {
            path_glob_expand(arena, path_expand_home(arena, home, globs.items[i]), "/", &paths);
        }
    }
    for (size_t i = 0; i < paths.count; i++) {
        add_file(sources, paths.items[i]);
    }
}

/* A secret file outside the workspace may have been granted, and share a value with a closed one.
 */
static void add_granted_files(Sources *sources)
{
    const Plan *plan = sources->plan;
    const Strings paths = capset_values(sources->arena, &plan->capabilities.access, CAP_READ);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        /* The owner lets git sign in with its tokens, which is not to show them. */
        const bool only_signs_in = capset_has(&plan->analysis.credentials, CAP_READ, path) &&
                                   places_is_git_token_file(plan->places, path);
        if (places_classify(plan->places, path, false) == PLACE_SENSITIVE && !only_signs_in) {
            add_open(sources, read_start(sources, path));
        }
    }
}

static void add_git_tokens(Sources *sources)
{
    GitTokenFiles files = places_git_token_files(sources->arena, sources->plan->places);
    git_tokens_of_reflogs(sources->arena, &sources->plan->places->workspace, &files);
    for (size_t i = 0; i < files.count; i++) {
        for (size_t k = 0; k < files.items[i].tokens.count; k++) {
            known_values_add_secret(&sources->known, files.items[i].tokens.items[k]);
        }
    }
}

static void add_variables(Sources *sources)
{
    const Host *host = sources->plan->places->host;
    const Strings passed = variables_for_run(sources->arena, host, &sources->plan->capabilities);
    strings_extend(sources->arena, &sources->known.open, &passed);
    for (size_t i = 0; i < host->environment.count; i++) {
        known_values_add_variable(&sources->known, host->environment.items[i]);
    }
}

static Strings load(Arena *arena, const void *context)
{
    Sources sources = {.arena = arena, .plan = context, .known.arena = arena};
    add_open(&sources, sources.plan->places->host->cwd);
    add_variables(&sources);
    add_granted_files(&sources);
    add_git_tokens(&sources);
    add_owner_files(&sources);
    add_workspace_files(&sources);
    return known_values_finish(&sources.known);
}

OutputSecrets *masking_begin(Arena *arena, const Plan *plan)
{
    if (plan->capabilities.full_access) {
        return NULL;
    }
    OutputSecrets *secrets = ARENA_NEW(arena, OutputSecrets);
    *secrets = (OutputSecrets){.arena = secret_arena(arena), .load = load, .context = plan};
    return secrets;
}

/* A failure to sign in does not say that the sandbox kept a token back. */
static void explain_missing_tokens(Arena *arena, const RunSpec *spec, Strings *notes)
{
    const CapSet *access = &spec->capabilities->access;
    const GitTokenFiles *files = &spec->places->git_tokens;
    const bool may_sign_in = spec->may_use_packages && capset_has_kind(access, CAP_NET);
    for (size_t i = 0; may_sign_in && i < files->count; i++) {
        const char *path = files->items[i].path;
        if (files->items[i].settings.count && !capset_has(access, CAP_READ, path) &&
            !capset_has(access, CAP_WRITE, path)) {
            strings_push(
                arena, notes,
                str_format(arena, "if git could not sign in, add --read %s, which holds its tokens",
                           path));
        }
    }
}

void masking_end(Arena *arena, const RunSpec *spec, RunResult *result)
{
    const OutputSecrets *secrets = spec->secrets;
    if (!secrets) {
        return;
    }
    arena_free(secrets->arena);
    if (result->end == RUN_EXITED && result->exit_code != 0) {
        explain_missing_tokens(arena, spec, &result->notes);
    }
    if (secrets->has_masked) {
        strings_push(arena, &result->notes,
                     "the output shows " SECRET_MASK " in place of a secret that this command was "
                     "not given; --read FILE or --env NAME asks for it");
    }
}
