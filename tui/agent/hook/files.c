#include "tui/agent/hook/files.h"

#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/base/platform.h"
#include "engine/base/utf8.h"
#include "tui/agent/hook/search.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

/* Plans and notes that an agent keeps among its settings. Nothing in them is run. */
static const char *const NOTEBOOKS[AGENT_COUNT][3] = {
    [AGENT_CLAUDE] = {".claude/plans", ".claude/projects/*/memory"},
    [AGENT_GEMINI] = {".gemini/tmp/**/plans"},
    [AGENT_CURSOR] = {".cursor/plans"},
};

typedef struct {
    Arena *arena;
    const Places *places;
    const Agent *agent;
    const HookCall *call;
    CapKind kind;
    CapSet guarded;
    Place worst;
    const char *worst_path; /* resolved */
    const char *refusal;
    Strings words;
    const char *line;
} Survey;

static bool is_in_notebook(const Survey *survey, const char *path)
{
    Arena *arena = survey->arena;
    const char *home = path_escape_glob(arena, survey->places->host->home);
    for (const char *const *glob = NOTEBOOKS[survey->agent->kind]; *glob; glob++) {
        if (path_within_glob(path_join(arena, home, *glob), path)) {
            return true;
        }
    }
    return false;
}

/* Such a link leads somewhere else for the agent than it does for the hook. */
static bool leads_through_process(const char *path)
{
    static const char *const LINKS[] = {
        "/proc/**/root", "/proc/**/cwd",  "/proc/**/fd", "/proc/**/map_files",
        "/proc/**/mem",  "/proc/**/task", "/dev/fd"};
    for (size_t i = 0; i < COUNT_OF(LINKS); i++) {
        if (path_within_glob(LINKS[i], path)) {
            return true;
        }
    }
    return false;
}

/* An agent carries on without a hook that cannot start. */
static bool is_own_program(const char *path)
{
    struct stat named;
    struct stat own;
    char program[PATH_MAX];
    return stat(path, &named) == 0 && stat(platform_own_program(program), &own) == 0 &&
           named.st_dev == own.st_dev && named.st_ino == own.st_ino;
}

/* A linked worktree under .claude holds no settings but its own. */
static Place classify(const Survey *survey, const char *path)
{
    const bool writing = survey->kind == CAP_WRITE;
    const Place place = places_classify(survey->places, path, writing);
    const Places *inner = place > PLACE_PROTECTED
                              ? NULL
                              : places_of_agent_worktree(survey->arena, survey->places, path);
    return inner ? places_classify(inner, path, writing) : place;
}

static void weigh(Survey *survey, const char *path)
{
    Place place = classify(survey, path);
    if (leads_through_process(path)) {
        survey->refusal =
            str_format(survey->arena, "%s leads through a process; name the file itself", path);
        place = PLACE_DENIED;
    }
    if (survey->kind == CAP_WRITE && is_own_program(path)) {
        survey->refusal = str_format(survey->arena, "%s is Bailiff's own program", path);
        place = PLACE_OWN;
    }
    if (place < PLACE_PROTECTED || (place == PLACE_PROTECTED && is_in_notebook(survey, path))) {
        return;
    }
    capset_add(survey->arena, &survey->guarded, survey->kind, path);
    if (place > survey->worst) {
        survey->worst = place;
        survey->worst_path = path_resolve(survey->arena, path);
    }
}

/* In doubt it does: each agent has its own syntax for lists and negation. */
static bool filter_admits(const char *filter, const char *path)
{
    return !filter || strpbrk(filter, "{,!( ") || file_is_directory(path) ||
           fnmatch(path_name(filter), path_name(path), FNM_CASEFOLD) == 0;
}

static void weigh_matches(Survey *survey, const Strings *globs, const char *tree,
                          const char *filter)
{
    Strings entering = {0};
    for (size_t i = 0; i < globs->count; i++) {
        if (path_glob_may_enter(globs->items[i], tree)) {
            strings_push(survey->arena, &entering, globs->items[i]);
        }
    }
    Strings paths = {0};
    path_globs_expand(survey->arena, &entering, tree, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (path_within(tree, path) && file_exists(path) && filter_admits(filter, path)) {
            weigh(survey, path);
        }
    }
}

static void weigh_secret_files(Survey *survey, const char *tree, const char *filter)
{
    const Places *places = survey->places;
    const char *root = places->workspace.root;
    if (filter && search_seeks_env_files(survey->arena, filter)) {
        weigh(survey, path_join(survey->arena, tree, ".env"));
    }
    if (!path_within(root, tree) && !path_within(tree, root)) {
        return;
    }
    Error error;
    const SecretFiles *secrets = places_secret_files(places, &error);
    if (!secrets) {
        survey->refusal = str_copy(survey->arena, error.message);
        survey->worst = PLACE_DENIED;
        survey->worst_path = tree;
        capset_add(survey->arena, &survey->guarded, survey->kind, tree);
        return;
    }
    for (size_t i = 0; i < secrets->closed.count; i++) {
        const char *path = secrets->closed.items[i];
        if (path_within(tree, path) && search_reads(survey->arena, places, tree, filter, path)) {
            weigh(survey, path);
        }
    }
}

/* No sandbox hides what is guarded below the tree, so a search reads that too. */
static void weigh_tree(Survey *survey, const char *tree, const char *filter)
{
    const Places *places = survey->places;
    for (size_t i = 0; i < places->own.count; i++) {
        if (path_within(tree, places->own.items[i]) && file_exists(places->own.items[i])) {
            weigh(survey, places->own.items[i]);
        }
    }
    weigh_matches(survey, &places->denied, tree, filter);
    weigh_matches(survey, &places->sensitive, tree, filter);
    weigh_secret_files(survey, tree, filter);
}

/* Agents trim a path, of Unicode's spaces too. */
static const char *trim(Arena *arena, const char *written)
{
    const size_t length = strlen(written);
    size_t start = length;
    size_t end = length;
    for (size_t at = 0; at < length;) {
        uint32_t character = 0;
        const size_t size = utf8_decode(written + at, length - at, &character);
        const size_t next = at + (size ? size : 1);
        if (character != ' ' && !escape_is_invisible(character)) {
            start = start == length ? at : start;
            end = next;
        }
        at = next;
    }
    return str_copy_n(arena, written + start, end - start);
}

static const char *anchor(Arena *arena, const Host *host, const char *written)
{
    return path_join(arena, host->cwd, path_expand_home(arena, host->home, written));
}

const char *hook_files_locate(Arena *arena, const Host *host, const char *written)
{
    return path_resolve(arena, path_normalise(arena, anchor(arena, host, written)));
}

/* An agent may drop a `..` before the kernel follows the link in front of it, or may not. And a
 * link called .env or .claude is used as one, wherever it leads. So all three readings count. */
static void weigh_spelling(Survey *survey, const char *written, const char *filter)
{
    Arena *arena = survey->arena;
    const char *absolute = anchor(arena, survey->places->host, written);
    const char *named = path_normalise(arena, absolute);
    Strings readings = STRINGS(arena, path_resolve(arena, absolute));
    strings_push_unique(arena, &readings, path_resolve(arena, named));
    strings_push_unique(arena, &readings, named);
    for (size_t i = 0; i < readings.count; i++) {
        weigh(survey, readings.items[i]);
        if ((survey->call->use == USE_SEARCH || survey->call->use == USE_SEND) &&
            file_is_directory(readings.items[i])) {
            weigh_tree(survey, readings.items[i], filter);
        }
    }
}

static Analysis analyse(void *context, Arena *arena, const Analyser *analyser)
{
    (void)analyser;
    const Survey *survey = context;
    const bool writing = survey->kind == CAP_WRITE;
    const Part part = {
        .program = survey->call->tool,
        .words = survey->words,
        .canonical = survey->words,
        .certain_words = survey->words.count,
        .span = {0, strlen(survey->line)},
        .level = survey->worst == PLACE_PROTECTED ? RISK_CAUTION : RISK_DANGEROUS,
        .reason = writing ? "is the agent's own tool, and writes a guarded path"
                          : "is the agent's own tool, and reads a guarded path",
        .needs = survey->guarded,
    };
    Analysis analysis = {.parsed = true, .refusal = survey->refusal, .level = part.level};
    VECTOR_PUSH(arena, &analysis.parts, part);
    return analysis;
}

/* The agent does the work itself, once the hook has answered. */
static bool leave_to_agent(void *context, Arena *arena, const Places *places, Error *error)
{
    (void)context;
    (void)arena;
    (void)places;
    (void)error;
    return true;
}

/* A link's target is in the capability diff, so the line names each file once. */
static Strings paths_as_named(const Survey *survey)
{
    Arena *arena = survey->arena;
    const Strings paths = capset_values(arena, &survey->guarded, survey->kind);
    Strings targets = {0};
    for (size_t i = 0; i < paths.count; i++) {
        const char *target = path_resolve(arena, paths.items[i]);
        if (!str_equal(target, paths.items[i])) {
            strings_push(arena, &targets, target);
        }
    }
    Strings named = {0};
    for (size_t i = 0; i < paths.count; i++) {
        if (!strings_contain(&targets, paths.items[i])) {
            strings_push(arena, &named, paths.items[i]);
        }
    }
    return named;
}

bool hook_files_prepare(Arena *arena, const Places *usual, const Agent *agent, const HookCall *call,
                        Subject *subject)
{
    Places *places = ARENA_NEW(arena, Places);
    *places = *usual;
    places->private_tmp = false; /* the agent's tools see the host's */
    Survey *survey = ARENA_NEW(arena, Survey);
    *survey = (Survey){.arena = arena,
                       .places = places,
                       .agent = agent,
                       .call = call,
                       .kind = call->use == USE_WRITE ? CAP_WRITE : CAP_READ};
    for (size_t i = 0; i < call->targets.count; i++) {
        const HookTarget *target = &call->targets.items[i];
        const char *trimmed = trim(arena, target->path);
        weigh_spelling(survey, target->path, target->filter);
        if (!str_equal(trimmed, target->path)) {
            weigh_spelling(survey, trimmed, target->filter);
        }
    }
    if (!survey->guarded.count) {
        return false;
    }
    const Strings paths = paths_as_named(survey);
    survey->words = STRINGS(arena, call->tool);
    strings_extend(arena, &survey->words, &paths);
    survey->line = escape_shell_words(arena, &survey->words);
    Action *action = ARENA_NEW(arena, Action);
    *action = (Action){.context = survey,
                       .analyse = analyse,
                       .perform = leave_to_agent,
                       .touches = {survey->kind, survey->worst_path}};
    *subject = (Subject){SUBJECT_FILE_ACCESS, {.line = survey->line}, .action = action};
    return true;
}
