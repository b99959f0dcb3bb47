#include "engine/workspace/git_config.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

/* A repository's config is not trusted to be small, or free of include loops. */
enum { LARGEST_FILE = 4 * 1024 * 1024, MOST_READS = 1024, MOST_BYTES = 16 * LARGEST_FILE };
enum { MOST_SUBSECTIONS = 512 };

typedef struct {
    Arena *arena;
    const char *home;
    GitSettings settings;
    Strings files; /* those read */
    Strings named; /* those too that are missing */
    Strings open;  /* the chain of includes that is being read, resolved */
    size_t reads;
    size_t bytes;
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

const char *git_setting_path(Arena *arena, const char *home, const char *base, const char *value)
{
    static const char OPTIONAL[] = ":(optional)";
    value += str_starts_with(value, OPTIONAL) ? strlen(OPTIONAL) : 0;
    return path_join(arena, base, path_expand_home(arena, home, value));
}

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

static void add_setting(Search *search, const char *file, GitSetting setting)
{
    Arena *arena = search->arena;
    VECTOR_PUSH(arena, &search->settings, setting);
    if (is_include(setting.key) && *setting.value && !search->skips_includes &&
        condition_holds(search, file, setting.key)) {
        search_file(search,
                    git_setting_path(arena, search->home, path_parent(arena, file), setting.value));
    }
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
    add_setting(search, file, (GitSetting){text_string(&key), text_string(&value)});
    return at;
}

static void search_file(Search *search, const char *file)
{
    Text content = text_new(search->arena);
    Text section = text_new(search->arena);
    Error unreadable; /* git has no settings from such a file either */
    if (search->reads++ >= MOST_READS || search->bytes > MOST_BYTES) {
        return;
    }
    strings_push_unique(search->arena, &search->named, file);
    /* A file that is included twice counts twice, unless it includes itself. */
    const char *resolved = search->open.count ? path_resolve(search->arena, file) : file;
    if (strings_contain(&search->open, resolved) ||
        !file_read_text(file, LARGEST_FILE, &content, &unreadable)) {
        return;
    }
    search->bytes += content.length;
    strings_push_unique(search->arena, &search->files, file);
    strings_push(search->arena, &search->open, resolved);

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
    search->open.count--;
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

/* A key's section and variable are in any case, and its subsection stays as it is. */
static void add_variable_setting(Search *search, const char *key, const char *value)
{
    char *folded = str_copy(search->arena, key);
    const char *first = strchr(folded, '.');
    const char *last = strrchr(folded, '.');
    for (char *at = folded; first && *at; at++) {
        if (at < first || at > last) {
            *at = (char)tolower((unsigned char)*at);
        }
    }
    add_setting(search, "/", (GitSetting){folded, value});
}

/* What `git -c` passes on: 'KEY=VALUE' or 'KEY'='VALUE', quoted as for a shell. */
static void search_parameters(Search *search, const char *at)
{
    while (*(at += strspn(at, " "))) {
        Text word = text_new(search->arena);
        for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
            if (*at == '\'') {
                quoted = !quoted;
                continue;
            }
            at += !quoted && *at == '\\' && at[1];
            text_add_char(&word, *at);
        }
        const char *setting = text_string(&word);
        const size_t length = strcspn(setting, "=");
        if (setting[length]) {
            add_variable_setting(search, str_copy_n(search->arena, setting, length),
                                 setting + length + 1);
        }
    }
}

static void search_variables(Search *search, const Host *host)
{
    static const char *const FILES[] = {"GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"};
    Arena *arena = search->arena;
    const Strings *environment = &host->environment;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const char *file = environment_get(environment, FILES[i]);
        if (file && *file) {
            search_file(search, path_join(arena, host->cwd, file));
        }
    }
    const char *given = environment_get(environment, "GIT_CONFIG_COUNT");
    int64_t count = 0;
    count = given && str_to_number(given, &count) ? count : 0;
    for (int64_t i = 0; i < count; i++) {
        const char *key =
            environment_get(environment, str_format(arena, "GIT_CONFIG_KEY_%" PRId64, i));
        const char *value =
            environment_get(environment, str_format(arena, "GIT_CONFIG_VALUE_%" PRId64, i));
        if (!key || !value) {
            break;
        }
        add_variable_setting(search, key, value);
    }
    const char *parameters = environment_get(environment, "GIT_CONFIG_PARAMETERS");
    search_parameters(search, parameters ? parameters : "");
}

GitSources git_config_sources(Arena *arena, const Host *host, const Workspace *workspace)
{
    Search search = {.arena = arena, .home = host->home};
    search_all(&search, host, workspace);
    search_variables(&search, host);
    /* The owner's git may run without the variable that this process has. */
    if (environment_get(&host->environment, "XDG_CONFIG_HOME")) {
        search_file(&search, path_join(arena, host->home, ".config/git/config"));
    }
    return (GitSources){search.settings, search.named};
}

bool git_key_names_program(const char *key)
{
    static const char *const KEYS[] = {
        "core.sshcommand",
        "core.askpass",
        "core.fsmonitor",
        "core.gitproxy",
        "core.editor",
        "core.pager",
        "core.alternaterefscommand",
        "pager.*",
        "sequence.editor",
        "credential*.helper",
        "filter.*",
        "merge.*.driver",
        "diff.external",
        "diff.*.command",
        "diff.*.textconv",
        "*tool.*.cmd",
        "*tool.*.path",
        "interactive.difffilter",
        "gpg*.program",
        "gpg.ssh.defaultkeycommand",
        "trailer.*.cmd",
        "trailer.*.command",
        "gc.recentobjectshook",
        "hook.*.command",
        "remote.*.uploadpack",
        "remote.*.receivepack",
        "uploadpack.packobjectshook",
        "submodule.*.update",
        "tar.*.command",
        "imap.tunnel",
        "sendemail.*cmd",
        "browser.*.cmd",
        "man.*.cmd",
        "lfs.customtransfer.*",
        "lfs.extension.*",
        NULL,
    };
    return glob_list_matches(KEYS, key);
}

Strings git_command_words(Arena *arena, const char *command)
{
    static const char SEPARATORS[] = " \t\n;&|()<>'\"`=!";
    Strings words = {0};
    while (*(command += strspn(command, SEPARATORS))) {
        const size_t length = strcspn(command, SEPARATORS);
        strings_push(arena, &words, str_copy_n(arena, command, length));
        command += length;
    }
    return words;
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
