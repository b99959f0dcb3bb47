#include "engine/workspace/git_config.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* A repository's config is not trusted to be small, or free of include loops. */
enum { LARGEST_FILE = 4 * 1024 * 1024, MOST_FILES = 64, MOST_SUBSECTIONS = 512 };

typedef struct {
    Arena *arena;
    const char *home;
    GitSettings settings;
    Strings files;               /* those read */
    const Workspace *conditions; /* what conditional includes are tested on, or NULL */
    bool skips_includes;
} Search;

static const char *skip_line(const char *at)
{
    at += strcspn(at, "\n");
    return *at ? at + 1 : at;
}

static const char *read_name(const char *at, Text *name)
{
    for (; isalnum((unsigned char)*at) || *at == '-' || *at == '.'; at++) {
        text_add_char(name, (char)tolower((unsigned char)*at));
    }
    return at + strspn(at, " \t");
}

/* `[remote "origin"]` becomes "remote.origin.". */
static const char *read_section(const char *at, Text *section)
{
    text_truncate(section, 0);
    at = read_name(at + 1, section);
    if (*at == '"') {
        text_add_char(section, '.');
        for (at++; *at && *at != '"' && *at != '\n'; at++) {
            at += *at == '\\' && at[1];
            text_add_char(section, *at);
        }
    }
    text_add_char(section, '.');
    at += strcspn(at, "]\n");
    return *at ? at + 1 : at;
}

static const char *read_escape(const char *at, Text *value)
{
    static const char LETTERS[] = "ntb";
    static const char CONTROLS[] = "\n\t\b";
    at += str_starts_with(at, "\r\n");
    const char *letter = strchr(LETTERS, *at);
    if (letter) {
        text_add_char(value, CONTROLS[letter - LETTERS]);
    } else if (*at != '\n') {
        text_add_char(value, *at);
    }
    return at;
}

static const char *read_value(const char *at, Text *value)
{
    bool quoted = false;
    size_t kept = 0; /* the length without unquoted trailing space */
    for (at += strspn(at, " \t"); *at && *at != '\n' && (quoted || !strchr("#;", *at)); at++) {
        const bool blank = !quoted && isspace((unsigned char)*at);
        if (*at == '"') {
            quoted = !quoted;
        } else if (*at == '\\' && at[1]) {
            at = read_escape(at + 1, value);
        } else {
            text_add_char(value, *at);
        }
        kept = blank ? kept : value->length;
    }
    text_truncate(value, kept);
    return skip_line(at);
}

static void search_file(Search *search, const char *file);

/* Conditional includes count as if their condition held: the callers protect or expose what they
 * find, and a file too many does less harm than a file too few. */
static bool is_include(const char *key)
{
    return str_equal(key, "include.path") ||
           (str_starts_with(key, "includeif.") && str_ends_with(key, ".path"));
}

const char *git_current_branch(Arena *arena, const Workspace *workspace)
{
    static const char PREFIX[] = "ref: refs/heads/";
    Text head = text_new(arena);
    Error error;
    if (!workspace->git_directory ||
        !file_read(path_join(arena, workspace->git_directory, "HEAD"), LARGEST_FILE, &head,
                   &error) ||
        !str_starts_with(text_string(&head), PREFIX)) {
        return NULL;
    }
    return str_trim(arena, text_string(&head) + strlen(PREFIX));
}

const char *git_key_subsection(Arena *arena, const char *key, const char *section,
                               const char *variable)
{
    const char *first = strchr(key, '.');
    const char *last = strrchr(key, '.');
    if (first == last || first != key + strlen(section) || !str_starts_with(key, section) ||
        !str_equal(last + 1, variable)) {
        return NULL;
    }
    return str_copy_n(arena, first + 1, (size_t)(last - first - 1));
}

/* Here a star spans slashes, and a condition of another kind holds. */
static bool condition_holds(const Search *search, const char *file, const char *key)
{
    Arena *arena = search->arena;
    const char *condition = git_key_subsection(arena, key, "includeif", "path");
    if (!search->conditions || !condition || !strchr(condition, ':')) {
        return true;
    }
    const char *glob = strchr(condition, ':') + 1;
    glob = str_ends_with(glob, "/") ? str_format(arena, "%s*", glob) : glob;
    if (str_starts_with(condition, "onbranch:")) {
        const char *branch = git_current_branch(arena, search->conditions);
        return branch && fnmatch(glob, branch, 0) == 0;
    }
    if (!str_starts_with(condition, "gitdir")) {
        return true;
    }
    glob = str_starts_with(glob, "./") ? path_join(arena, path_parent(arena, file), glob + 2)
                                       : path_expand_home(arena, search->home, glob);
    glob = glob[0] == '/' ? glob : str_format(arena, "*/%s", glob);
    const char *directory = search->conditions->git_directory;
    return directory && fnmatch(glob, directory,
                                str_starts_with(condition, "gitdir/i:") ? FNM_CASEFOLD : 0) == 0;
}

static const char *read_setting(Search *search, const char *file, const Text *section,
                                const char *at)
{
    Arena *arena = search->arena;
    Text key = text_new(arena);
    Text value = text_new(arena);
    text_add(&key, text_string(section));
    at = read_name(at, &key);
    if (*at == '=') {
        at = read_value(at + 1, &value);
    } else {
        text_add(&value, "true");
        at = skip_line(at);
    }
    VECTOR_PUSH(arena, &search->settings, (GitSetting){text_string(&key), text_string(&value)});
    if (is_include(text_string(&key)) && search->files.count < MOST_FILES &&
        !search->skips_includes && condition_holds(search, file, text_string(&key))) {
        const char *included = path_expand_home(arena, search->home, text_string(&value));
        search_file(search, path_join(arena, path_parent(arena, file), included));
    }
    return at;
}

static void search_file(Search *search, const char *file)
{
    Text content = text_new(search->arena);
    Text section = text_new(search->arena);
    Error unreadable; /* git has no settings from such a file either */
    if (strings_contain(&search->files, file) ||
        !file_read_text(file, LARGEST_FILE, &content, &unreadable)) {
        return;
    }
    strings_push(search->arena, &search->files, file);

    const char *at = text_string(&content);
    while (*(at += strspn(at, " \t\r\n"))) {
        if (*at == '[') {
            at = read_section(at, &section);
        } else if (isalpha((unsigned char)*at)) {
            at = read_setting(search, file, &section, at);
        } else {
            at = skip_line(at);
        }
    }
}

static void search_owner_files(Search *search, const Host *host)
{
    Arena *arena = search->arena;
    const char *base = environment_get(&host->environment, "XDG_CONFIG_HOME");
    base = base && *base == '/' ? base : path_join(arena, host->home, ".config");
    search_file(search, path_join(arena, base, "git/config"));
    search_file(search, path_join(arena, host->home, ".gitconfig"));
}

const char *git_settings_get(const GitSettings *settings, const char *key)
{
    for (size_t i = settings->count; i-- > 0;) {
        if (str_equal(settings->items[i].key, key)) {
            return settings->items[i].value;
        }
    }
    return NULL;
}

const char *git_config_file_get(Arena *arena, const char *home, const char *file, const char *key)
{
    Search search = {.arena = arena, .home = home};
    search_file(&search, file);
    return git_settings_get(&search.settings, key);
}

static GitSettings search_all(Search *search, const Host *host, const Workspace *workspace)
{
    Arena *arena = search->arena;
    search_file(search, "/etc/gitconfig");
    search_owner_files(search, host);
    if (workspace->git_common) {
        search_file(search, path_join(arena, workspace->git_common, "config"));
        search_file(search, path_join(arena, workspace->git_directory, "config.worktree"));
    }
    return search->settings;
}

GitSettings git_config_read(Arena *arena, const Host *host, const Workspace *workspace)
{
    Search search = {.arena = arena, .home = host->home};
    return search_all(&search, host, workspace);
}

GitSettings git_config_read_effective(Arena *arena, const Host *host, const Workspace *workspace)
{
    Search search = {.arena = arena, .home = host->home, .conditions = workspace};
    return search_all(&search, host, workspace);
}

GitSettings git_config_file_read(Arena *arena, const char *file)
{
    Search search = {.arena = arena, .skips_includes = true};
    search_file(&search, file);
    return search.settings;
}

Strings git_settings_all(Arena *arena, const GitSettings *settings, const char *key)
{
    Strings values = {0};
    for (size_t i = 0; i < settings->count; i++) {
        if (str_equal(settings->items[i].key, key)) {
            strings_push(arena, &values, settings->items[i].value);
        }
    }
    return values;
}

Strings git_settings_subsections(Arena *arena, const GitSettings *settings, const char *section,
                                 const char *variable)
{
    Strings names = {0};
    for (size_t i = 0; i < settings->count && names.count < MOST_SUBSECTIONS; i++) {
        const char *name = git_key_subsection(arena, settings->items[i].key, section, variable);
        if (name) {
            strings_push_unique(arena, &names, name);
        }
    }
    return names;
}

const char *git_config_get(Arena *arena, const Host *host, const Workspace *workspace,
                           const char *key)
{
    const GitSettings settings = git_config_read(arena, host, workspace);
    return git_settings_get(&settings, key);
}

Strings git_config_owner_files(Arena *arena, const Host *host)
{
    Search search = {.arena = arena, .home = host->home};
    search_owner_files(&search, host);
    return search.files;
}
