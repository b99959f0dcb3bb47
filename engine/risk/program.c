/* Decides which program a command's first word names. */
#include "engine/base/path_glob.h"
#include "engine/risk/usage.h"

#include <string.h>

typedef enum {
    ORIGIN_SYSTEM,    /* the program that the catalogue describes */
    ORIGIN_INSTALLED, /* a project's or toolchain's copy of it, which could be anything */
    ORIGIN_FOREIGN,   /* a file that only shares its name */
} Origin;

static bool is_environment_directory(const char *directory)
{
    static const char *const GLOBS[] = {"*/node_modules/.bin", "*venv*/bin",   "*/env/bin",
                                        "*/envs/*/bin",        "*/.tox/*/bin", NULL};
    return glob_list_matches(GLOBS, directory);
}

static Origin find_origin(const Call *call, const Entry *entry, const char *word)
{
    static const char *const SYSTEM[] = {
        "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", NULL};
    Arena *arena = call->job->arena;
    if (!strchr(word, '/')) {
        return ORIGIN_SYSTEM;
    }
    const char *directory = path_parent(arena, path_join(arena, ".", word));
    if (str_index(SYSTEM, directory) >= 0) {
        return ORIGIN_SYSTEM;
    }
    if (entry->style[STYLE_ANY_PATH]) {
        return ORIGIN_INSTALLED;
    }
    /* No project installs its own ls or git: a grant for those must not extend to a copy. */
    const bool is_tool =
        !entry->style[STYLE_GIT] && (entry->effect.level == RISK_CAUTION ||
                                     entry->input == INPUT_CODE || entry->subcommands.exact.count);
    const bool in_toolchain =
        word[0] == '/' &&
        places_classify(call->job->places, job_resolve(call->job, word), false) == PLACE_AMBIENT;
    return is_tool && (in_toolchain || is_environment_directory(directory)) ? ORIGIN_INSTALLED
                                                                            : ORIGIN_FOREIGN;
}

/* The last component of the program's word, or NULL when that is not certain. */
static const char *certain_name(const ShellWord *word)
{
    const char *name = path_name(word->text);
    const bool certain =
        word->kind == WORD_LITERAL ||
        (name != word->text && str_equal(name, path_name(word->pattern)) && !path_has_glob(name));
    return certain ? name : NULL;
}

void judge_program(Call *call, Words words)
{
    Arena *arena = call->job->arena;
    const ShellWord *first = &words.items[0];
    for (size_t i = 0; i < words.count; i++) {
        strings_push(arena, &call->part.words, words.items[i].text);
    }
    const char *name = certain_name(first);
    const Entry *entry = name ? catalogue_find(call->job->analyser->catalogue, name, &name) : NULL;
    const bool literal = first->kind == WORD_LITERAL;
    const Origin origin = entry && literal ? find_origin(call, entry, first->text) : ORIGIN_FOREIGN;
    const bool by_path = strchr(first->text, '/') != NULL;

    const ShellWord program = origin == ORIGIN_FOREIGN ? *first : shell_literal(arena, name);
    call->part.program = program.text;
    call_keep_word(call, &program);
    if (name) {
        strings_push(arena, &call->command, name);
    }
    if (!literal) {
        judge_computed_code(call, "has a computed name, so it could be any program");
        guess_program(call, words);
    } else if (origin == ORIGIN_FOREIGN) {
        call_runs_code(call, RISK_UNKNOWN, "is not in the catalogue");
    }
    if (by_path && origin != ORIGIN_SYSTEM) {
        judge_code_file(call, first);
    }
    /* A file that shares a program's name may well be that program, so its entry can add risk. */
    if (entry) {
        call->is_builtin = entry->style[STYLE_BUILTIN] && !by_path;
        judge_usage(call, entry, words_from(words, 1));
    } else {
        judge_unknown_arguments(call, words_from(words, 1));
    }
    if (origin == ORIGIN_INSTALLED) {
        call_runs_code(call, RISK_CAUTION, "is a copy that is not the system's");
    }
    if (call->is_runner) {
        judge_runner(call, words);
    }
    if (!literal) {
        call->part.program = NULL;
        call->nested.count = 0;
    }
}
