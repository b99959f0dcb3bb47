#include "engine/workspace/git_tokens.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/formats/token.h"

#include <string.h>

enum { LARGEST_FILE = 4 * 1024 * 1024, MOST_FILES = 1024, DEEPEST_MODULE = 16 };
enum { SHORTEST_PLAIN_TOKEN = 20 }; /* a longer name before the @ is hardly a user's */

#define COPY_NOTICE "# Bailiff left the tokens and comments out of this copy.\n"

typedef struct {
    Arena *arena;
    const char *home;
    Strings seen;
    GitTokenFiles *found;
} Search;

static void add_token(Arena *arena, Strings *tokens, Slice token)
{
    strings_push(arena, tokens, str_copy_n(arena, token.start, token.length));
}

/* True if it has a password, or a token in place of the user. An address inside a helper may take
 * its password from a variable. */
static bool take_login(Arena *arena, Slice login, Strings *tokens)
{
    const Slice password = token_password(login);
    const Slice user = {login.start, login.length - (password.start ? password.length + 1 : 0)};
    const bool has_password = password.length && !str_starts_with(password.start, "${");
    const bool user_is_token =
        token_random_run(user, SHORTEST_RANDOM_RUN).length ||
        (user.length >= SHORTEST_PLAIN_TOKEN && !memchr(user.start, '%', user.length) &&
         !memchr(user.start, '@', user.length));
    if (user_is_token) {
        add_token(arena, tokens, user);
    }
    if (has_password) {
        add_token(arena, tokens, password);
    }
    return user_is_token || has_password;
}

static const char *take_logins(Arena *arena, const char *text, Strings *tokens)
{
    Text rest = text_new(arena);
    for (Slice login; (login = token_url_userinfo(text)).start;) {
        text_add_bytes(&rest, text, (size_t)(login.start - text));
        /* Over ssh a name is never the secret, and is needed. */
        const bool is_account =
            str_ends_with(text_string(&rest), "ssh://") && !token_password(login).start;
        const bool is_secret = !is_account && take_login(arena, login, tokens);
        text = login.start + (is_secret ? login.length + 1 : 0);
    }
    text_add(&rest, text);
    return text_string(&rest);
}

const char *git_without_logins(Arena *arena, const char *text)
{
    return take_logins(arena, text, &(Strings){0});
}

static bool is_secret_key(const char *key)
{
    static const char *const SECRET[] = {"*token",     "*pass",       "*password", "*passwd",
                                         "*secret",    "*apikey",     "*api-key",  "*accesskey",
                                         "*secretkey", "*passphrase", NULL};
    static const char *const OTHER[] = {"*askpass", "*bypass", "alias.*", "pager.*", NULL};
    return glob_list_matches(SECRET, key) && !glob_list_matches(OTHER, key);
}

/* What follows a word such as `password=` in a header or a script, unless it is computed. */
static Slice literal_secret(const char *value)
{
    static const char *const LEADS[] = {"bearer ",   "basic ",  "authorization: token ",
                                        "password=", "token=",  "token:",
                                        "key:",      "secret:", "cookie:"};
    for (size_t i = 0; i < COUNT_OF(LEADS); i++) {
        const char *at = strcasestr(value, LEADS[i]);
        if (!at) {
            continue;
        }
        at += strlen(LEADS[i]);
        at += strspn(at, " \"'");
        if (*at && !strchr("$`%\\", *at)) {
            return (Slice){at, strcspn(at, " \t\n\"';\\")};
        }
    }
    return (Slice){0};
}

/* Its length is 0 unless the setting as a whole must stay out of the copy. */
static Slice secret_of(const GitSetting *setting)
{
    static const char *const SIGNING_IN[] = {"http.*extraheader", "credential.*helper", NULL};
    static const char *const SWITCHES[] = {"true", "false", "yes", "no", "on", "off", NULL};
    const Slice value = {setting->value, strlen(setting->value)};
    if (is_secret_key(setting->key) && str_index(SWITCHES, setting->value) < 0) {
        return value;
    }
    const Slice literal = literal_secret(setting->value);
    if (!glob_list_matches(SIGNING_IN, setting->key)) {
        return token_random_run(literal, SHORTEST_RANDOM_RUN).length ? literal : (Slice){0};
    }
    const bool may_be_inline = str_starts_with(setting->key, "http.") ||
                               strstr(setting->value, "printf") || strstr(setting->value, "echo");
    return literal.length || !may_be_inline ? literal
                                            : token_random_run(value, SHORTEST_RANDOM_RUN);
}

/* The value is NULL for a setting that is left out. */
static GitSetting take_tokens(Arena *arena, const GitSetting *setting, Strings *tokens)
{
    GitSetting clean = {take_logins(arena, setting->key, tokens),
                        take_logins(arena, setting->value, tokens)};
    const char *sign = strrchr(clean.value, '@');
    if (sign && str_ends_with(clean.key, "proxy") && !strstr(clean.value, "://") &&
        take_login(arena, (Slice){clean.value, (size_t)(sign - clean.value)}, tokens)) {
        clean.value = sign + 1; /* a proxy needs no scheme */
    }
    const Slice secret = secret_of(&clean);
    if (secret.length) {
        add_token(arena, tokens, secret);
        clean.value = NULL;
    }
    return clean;
}

static void add_escaped(Text *text, const char *bytes, size_t length, bool is_value)
{
    static const char SPECIAL[] = "\"\\\n\t\b";
    static const char LETTERS[] = "\"\\ntb";
    for (size_t i = 0; i < length; i++) {
        const char *special = strchr(SPECIAL, bytes[i]);
        if (special && (is_value || bytes[i] == '"' || bytes[i] == '\\')) {
            text_addf(text, "\\%c", LETTERS[special - SPECIAL]);
        } else {
            text_add_char(text, bytes[i]);
        }
    }
}

/* `section` is the last one written. */
static void write_setting(Text *copy, const GitSetting *setting, const char **section)
{
    const char *key = setting->key;
    const char *first = strchr(key, '.');
    const char *last = strrchr(key, '.');
    if (!first) {
        return; /* git refuses a setting outside any section */
    }
    const char *own_section = str_copy_n(copy->arena, key, (size_t)(last - key));
    if (!str_equal(own_section, *section)) {
        text_addf(copy, "[%.*s", (int)(first - key), key);
        if (first != last) {
            text_add(copy, " \"");
            add_escaped(copy, first + 1, (size_t)(last - first - 1), false);
            text_add_char(copy, '"');
        }
        text_add(copy, "]\n");
        *section = own_section;
    }
    const char *value = setting->value;
    if (!value) {
        text_addf(copy, "\t# %s is left out\n", last + 1);
        return;
    }
    const bool is_quoted = strpbrk(value, "#;\r") || value[0] == ' ' || str_ends_with(value, " ");
    text_addf(copy, "\t%s = %s", last + 1, is_quoted ? "\"" : "");
    add_escaped(copy, value, strlen(value), true);
    text_add(copy, is_quoted ? "\"\n" : "\n");
}

/* People keep an old address or token as a comment. */
static void take_from_comments(Arena *arena, const char *path, Strings *tokens)
{
    Text content = text_new(arena);
    Error unreadable;
    if (!file_read(path, LARGEST_FILE, &content, &unreadable)) {
        return;
    }
    for (const char *at = text_string(&content); (at = strpbrk(at, "#;"));) {
        const size_t length = strcspn(at, "\n");
        const char *comment = str_copy_n(arena, at + 1, length - 1);
        const size_t name = strcspn(comment, "=");
        const GitSetting setting = {str_trim(arena, str_copy_n(arena, comment, name)),
                                    str_trim(arena, comment + name + (comment[name] == '='))};
        Strings found = {0};
        take_tokens(arena, &setting, &found);
        for (size_t i = 0; i < found.count; i++) {
            if (!strpbrk(found.items[i], " $")) { /* neither prose nor a script's second half */
                strings_push(arena, tokens, found.items[i]);
            }
        }
        at += length;
    }
}

static GitTokenFile examine(Arena *arena, const char *path, const GitSettings *settings)
{
    GitTokenFile file = {.path = path};
    GitSettings clean = {0};
    for (size_t i = 0; i < settings->count; i++) {
        const size_t before = file.tokens.count;
        VECTOR_PUSH(arena, &clean, take_tokens(arena, &settings->items[i], &file.tokens));
        if (file.tokens.count > before) {
            VECTOR_PUSH(arena, &file.settings, settings->items[i]);
        }
    }
    take_from_comments(arena, path, &file.tokens);
    Text copy = text_new(arena);
    text_add(&copy, COPY_NOTICE);
    const char *section = NULL;
    for (size_t i = 0; file.tokens.count && i < clean.count; i++) {
        write_setting(&copy, &clean.items[i], &section);
    }
    file.copy = text_string(&copy);
    return file;
}

const GitTokenFile *git_tokens_find(const GitTokenFiles *files, const char *path)
{
    for (size_t i = 0; i < files->count; i++) {
        if (str_equal(files->items[i].path, path)) {
            return &files->items[i];
        }
    }
    return NULL;
}

static void search_file(Search *search, const char *written)
{
    static const char *const INCLUDES[] = {"include.path", "includeif.*.path", NULL};
    Arena *arena = search->arena;
    if (!file_exists(written) || search->seen.count >= MOST_FILES) {
        return;
    }
    const char *path = path_resolve(arena, written);
    if (strings_contain(&search->seen, path)) {
        return;
    }
    strings_push(arena, &search->seen, path);
    const GitSettings settings = git_config_file_read(arena, path);
    const GitTokenFile file = examine(arena, path, &settings);
    if (file.tokens.count && !git_tokens_find(search->found, path)) {
        VECTOR_PUSH(arena, search->found, file);
    }
    for (size_t i = 0; i < settings.count; i++) {
        if (glob_list_matches(INCLUDES, settings.items[i].key)) {
            const char *included = path_expand_home(arena, search->home, settings.items[i].value);
            search_file(search, path_join(arena, path_parent(arena, written), included));
        }
    }
}

void git_tokens_of_owner(Arena *arena, const Host *host, GitTokenFiles *files)
{
    Search search = {.arena = arena, .home = host->home, .found = files};
    const char *base = environment_get(&host->environment, "XDG_CONFIG_HOME");
    search_file(&search, "/etc/gitconfig");
    search_file(&search, path_join(arena, host->home, ".gitconfig"));
    search_file(&search, path_join(arena, host->home, ".config/git/config"));
    if (base && *base == '/') {
        search_file(&search, path_join(arena, base, "git/config"));
    }
}

static void search_repository(Search *search, const char *directory, int depth);

/* A submodule's name may have slashes, so a directory without HEAD is searched further. */
static void search_children(Search *search, const char *directory, int depth)
{
    Arena *arena = search->arena;
    Strings names = {0};
    Error unlistable;
    if (!directory_list(arena, directory, &names, &unlistable)) {
        return;
    }
    for (size_t i = 0; depth < DEEPEST_MODULE && i < names.count; i++) {
        const char *child = path_join(arena, directory, names.items[i]);
        if (!str_equal(path_resolve(arena, child), child)) {
            continue; /* links could make the search endless */
        }
        if (file_exists(path_join(arena, child, "HEAD"))) {
            search_repository(search, child, depth + 1);
        } else {
            search_children(search, child, depth + 1);
        }
    }
}

static void search_repository(Search *search, const char *directory, int depth)
{
    search_file(search, path_join(search->arena, directory, "config"));
    search_file(search, path_join(search->arena, directory, "config.worktree"));
    search_children(search, path_join(search->arena, directory, "modules"), depth);
    search_children(search, path_join(search->arena, directory, "worktrees"), depth);
}

void git_tokens_of_repository(Arena *arena, const Host *host, const char *git_directory,
                              GitTokenFiles *files)
{
    Search search = {.arena = arena, .home = host->home, .found = files};
    search_repository(&search, git_directory, 0);
}

static bool add_reflog(Arena *arena, const char *path, GitTokenFiles *files)
{
    Text content = text_new(arena);
    Error unreadable;
    if (!file_read(path, LARGEST_FILE, &content, &unreadable) ||
        !token_url_userinfo(text_string(&content)).start) {
        return false;
    }
    GitTokenFile file = {.path = path_resolve(arena, path)};
    file.copy = take_logins(arena, text_string(&content), &file.tokens);
    if (file.tokens.count) {
        VECTOR_PUSH(arena, files, file);
    }
    return file.tokens.count > 0;
}

static void add_reflogs_below(Arena *arena, const char *directory, GitTokenFiles *files)
{
    Strings names = {0};
    Error unlistable;
    (void)!directory_list(arena, directory, &names, &unlistable);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, directory, names.items[i]);
        if (!file_is_directory(path)) {
            add_reflog(arena, path, files);
        } else if (str_equal(path_resolve(arena, path), path)) {
            add_reflogs_below(arena, path, files);
        }
    }
}

/* A pull moves HEAD too, so the branches' logs are read only when its log has a token. */
void git_tokens_of_reflogs(Arena *arena, const Workspace *workspace, GitTokenFiles *files)
{
    if (workspace->git_common &&
        add_reflog(arena, path_join(arena, workspace->git_directory, "logs/HEAD"), files)) {
        add_reflogs_below(arena, path_join(arena, workspace->git_common, "logs/refs"), files);
    }
}

static bool lacks_tokens(Arena *arena, void *path, Error *error)
{
    (void)error;
    const GitSettings settings = git_config_file_read(arena, *(const char **)path);
    return examine(arena, *(const char **)path, &settings).tokens.count == 0;
}

bool git_file_holds_tokens(const char *path)
{
    AUTO_ARENA Arena *arena = arena_new();
    Error out_of_memory;
    return !arena || !arena_guard(arena, lacks_tokens, &path, &out_of_memory);
}
