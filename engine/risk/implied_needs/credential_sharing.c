/* Which commands may share a sandbox with credentials. Being Safe is not enough: `env` and
 * `cat "$x"` would print them. */
#include "engine/base/file.h"
#include "engine/risk/implied_needs/credentials.h"

#include <ctype.h>
#include <string.h>

static const char *const CLIENTS[] = {"git", "gh", "glab", NULL};
static const char *const READ_NO_FILE[] = {"",      ":",    "cd",   "pushd", "popd",   "pwd",
                                           "ls",    "echo", "true", "false", "test",   "[",
                                           "sleep", "date", "exit", "mkdir", "printf", NULL};
static const char *const FILTERS[] = {"cat", "head", "tail", "grep", "wc", "sort",   "uniq",
                                      "cut", "tr",   "tee",  "sed",  "jq", "column", NULL};
static const char *const WRAPPERS[] = {"bash",    "sh",    "dash", "zsh",  "env",
                                       "timeout", "time",  "nice", "eval", "command",
                                       "exec",    "nohup", NULL};

static bool has_name(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const bool starts = at == text || (at[-1] != '.' && !isalnum((unsigned char)at[-1]));
        if (starts && !isalnum((unsigned char)at[strlen(name)])) {
            return true;
        }
    }
    return false;
}

static bool is_filter_flag(const char *word)
{
    return str_starts_with(word, "--jq") || (word[0] == '-' && word[1] != '-' && strchr(word, 'q'));
}

/* jq's language, which gh has too, reaches variables and files. */
static bool has_prying_filter(const Part *part)
{
    static const char *const NAMES[] = {"env", "ENV", "import", "include"};
    const bool is_jq = str_equal(part->program, "jq");
    bool filters = is_jq;
    for (size_t i = 1; (is_jq || str_equal(part->program, "gh")) && i < part->words.count; i++) {
        const char *word = part->words.items[i];
        filters = filters || is_filter_flag(word);
        for (size_t k = 0; filters && k < COUNT_OF(NAMES); k++) {
            if (has_name(word, NAMES[k])) {
                return true;
            }
        }
        if (is_jq && (str_equal(word, "--from-file") ||
                      (word[0] == '-' && word[1] != '-' && strchr(word, 'f')))) {
            return true;
        }
    }
    return filters && part->certain_words < part->canonical.count;
}

static bool reaches(const Job *job, const Part *part, const Capability *need,
                    const CapSet *credentials)
{
    const bool is_client = str_index(CLIENTS, part->program) >= 0;
    if (!is_client && need->kind == CAP_WRITE &&
        places_classify(job->places, need->value, true) >= PLACE_GIT) {
        return true;
    }
    /* A search of a tree may follow a link to them. */
    if (need->kind == CAP_READ && str_index(FILTERS, part->program) >= 0 &&
        (file_is_directory(need->value) || path_within("/proc", need->value))) {
        return true;
    }
    for (size_t i = 0; i < credentials->count; i++) {
        const Capability *credential = &credentials->items[i];
        /* git's settings lie in the repository, which any git command enters and may write. */
        const bool only_surrounds =
            !str_equal(need->value, credential->value) || need->kind == CAP_WRITE;
        if (capability_includes(need, credential) &&
            !(only_surrounds && places_is_git_token_file(job->places, credential->value))) {
            return true;
        }
    }
    return !is_client && need->kind == CAP_NET;
}

static bool could_read(const Job *job, const Part *part, const CapSet *credentials)
{
    for (size_t i = 0; i < part->needs.count; i++) {
        if (reaches(job, part, &part->needs.items[i], credentials)) {
            return true;
        }
    }
    for (size_t i = 0; i < part->wrappers.count; i++) {
        if (str_index(WRAPPERS, part->wrappers.items[i]) < 0) {
            return true;
        }
    }
    const bool is_known = str_index(CLIENTS, part->program) >= 0 ||
                          str_index(READ_NO_FILE, part->program) >= 0 ||
                          str_index(FILTERS, part->program) >= 0;
    return !is_known || part->reads_computed_path || has_prying_filter(part);
}

/* An active virtual environment puts a directory of the project ahead of the system's. */
static const char *planted_program(Job *job, const Part *part)
{
    Arena *arena = job->arena;
    const Host *host = job->places->host;
    const char *search_path = environment_get(&host->environment, "PATH");
    const Strings directories = strings_split(arena, search_path ? search_path : "", ':');
    Strings names = STRINGS(arena, "git", "ssh", "git-lfs", "gh", "gpg", part->program);
    strings_extend(arena, &names, &part->wrappers);
    for (size_t i = 0; i < directories.count; i++) {
        const char *directory = job_resolve(job, path_join(arena, host->cwd, directories.items[i]));
        for (size_t k = 0; path_within(job->places->workspace.root, directory) && k < names.count;
             k++) {
            const char *path = path_join(arena, directory, names.items[k]);
            if (*names.items[k] && file_exists(path)) {
                return path;
            }
        }
    }
    return NULL;
}

const char *sharing_objection(Job *job, const Part *part, const CapSet *credentials)
{
    Arena *arena = job->arena;
    if (!part->program) {
        return "what it runs cannot be told from its words";
    }
    const char *name = *part->program ? part->program : "a redirection";
    if (part->runs_code || part->altered || part->level == RISK_UNKNOWN) {
        return str_format(arena, "%s can run other code here", name);
    }
    if (could_read(job, part, credentials)) {
        return str_format(arena, "%s could read them", name);
    }
    const char *planted = planted_program(job, part);
    return planted ? str_format(arena, "PATH holds the project's %s", planted) : NULL;
}
