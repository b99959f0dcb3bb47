#include "engine/foreign/packages_private.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/foreign/packages_filter.h"
#include "engine/workspace/secret_addresses.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_LOCK_FILE = 64 << 20 };

typedef struct {
    Arena *arena;
    const Places *places;
    const Packages *packages;
    const char *tree;
    Strings *hidden;
    const char *project; /* the text of its manifests and lock files, once it is needed */
} Search;

static const char *project_text(Search *search)
{
    if (search->project) {
        return search->project;
    }
    Arena *arena = search->arena;
    Error ignored; /* what cannot be read names nothing */
    const NameIndex *index = places_name_index(search->places, &ignored);
    const Strings names = packages_data(arena, search->packages->tool, "manifests");
    const Strings files = index ? name_index_find(arena, index, &names) : (Strings){0};
    Text text = text_new(arena);
    for (size_t i = 0; i < files.count; i++) {
        if (file_read(files.items[i], LARGEST_LOCK_FILE, &text, &ignored)) {
            text_add_char(&text, '\n');
        }
    }
    return search->project = text_string(&text);
}

/* Whether the project has `start`, followed by one of the characters in `ends`. */
static bool project_names(Search *search, const char *start, const char *ends)
{
    for (const char *at = project_text(search); (at = strcasestr(at, start)); at++) {
        if (strchr(ends, at[strlen(start)])) {
            return true;
        }
    }
    return false;
}

static bool project_names_host(Search *search, const char *host)
{
    static const char ENDS[] = ":/\"' \r\n";
    return project_names(search, str_format(search->arena, "/%s", host), ENDS) ||
           project_names(search, str_format(search->arena, "@%s", host), ENDS);
}

/* Of the first address in a text, which may start with its two slashes. Empty without one. */
static const char *host_of(Arena *arena, const char *text)
{
    const char *slashes = text ? strstr(text, "//") : NULL;
    const char *host = slashes ? slashes + 2 : "";
    const char *at = memrchr(host, '@', strcspn(host, "/"));
    host = at ? at + 1 : host;
    return str_copy_n(arena, host, strcspn(host, ":/ "));
}

static Strings entries(const Search *search, const char *glob)
{
    Arena *arena = search->arena;
    Strings paths = {0};
    path_glob_expand(arena, path_join(arena, path_escape_glob(arena, search->tree), glob), "/",
                     &paths);
    return paths;
}

static Strings written_addresses(const Search *search)
{
    const Packages written = {.tool = search->packages->tool,
                              .settings = search->packages->unfiltered};
    return packages_addresses(search->arena, &written);
}

/* The tools record the addresses that they fetch. pip and cargo leave out the user and password. */
static bool may_hold_token(const Search *search)
{
    const PackageTool tool = search->packages->tool;
    const Strings addresses = written_addresses(search);
    for (size_t i = 0; i < addresses.count; i++) {
        char *address = str_copy(search->arena, addresses.items[i]);
        if (secret_cut_path_tokens(address) ||
            ((tool == TOOL_NPM || tool == TOOL_UV) &&
             (strchr(address, '?') || secret_cut_from_addresses(address)))) {
            return true;
        }
    }
    return false;
}

/* Those for which the owner's settings or .netrc have credentials. */
static Strings private_hosts(const Search *search)
{
    Arena *arena = search->arena;
    const char *netrc =
        settings_file_text(arena, path_join(arena, search->places->host->home, ".netrc"));
    const Strings addresses = written_addresses(search);
    Strings hosts = {0};
    for (size_t i = 0; i < addresses.count; i++) {
        const char *host = host_of(arena, addresses.items[i]);
        if (strchr(addresses.items[i], '@') || (netrc && strstr(netrc, host))) {
            strings_push(arena, &hosts, host);
        }
    }
    const Settings *all = &search->packages->unfiltered;
    for (size_t i = 0; i < all->count; i++) {
        const char *key = all->items[i].names.items[0];
        if (str_starts_with(key, "//")) {
            strings_push(arena, &hosts, host_of(arena, key)); /* npm's //HOST/:_authToken */
        }
    }
    return hosts;
}

/* The registry that replaces the public one serves every project, named or not. */
static bool uses_every_private_host(Search *search)
{
    Arena *arena = search->arena;
    Strings usual = packages_data(arena, search->packages->tool, "main");
    for (size_t i = 0; i < usual.count; i++) {
        usual.items[i] = host_of(arena, packages_get(arena, search->packages, usual.items[i]));
    }
    const Strings hosts = private_hosts(search);
    for (size_t i = 0; i < hosts.count; i++) {
        if (!strings_contain(&usual, hosts.items[i]) &&
            !project_names_host(search, hosts.items[i])) {
            return false;
        }
    }
    return true;
}

/* A source that replaces another is not named in the lock file. */
static bool is_replacement(const Search *search, const char *host)
{
    const Settings *settings = &search->packages->settings;
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        if (!setting->values.count ||
            !str_equal(host_of(search->arena, setting->values.items[0]), host)) {
            continue;
        }
        const char *table = setting->names.count > 1 ? setting->names.items[1] : NULL;
        for (size_t j = 0; table && j < settings->count; j++) {
            if (strings_contain(&settings->items[j].names, "replace-with") &&
                strings_contain(&settings->items[j].values, table)) {
                return true;
            }
        }
    }
    return false;
}

/* Each registry has directories called HOST-HASH, and each repository NAME-HASH. */
static void find_in_cargo(Search *search, bool is_git)
{
    Arena *arena = search->arena;
    const Strings public = packages_data(arena, TOOL_CARGO, "public");
    const Strings paths = entries(search, "*/*-*");
    for (size_t i = 0; i < paths.count; i++) {
        char *name = str_copy(arena, path_name(paths.items[i]));
        char *hash = strrchr(name, '-');
        if (!hash) {
            continue;
        }
        *hash++ = '\0';
        const bool is_used = is_git
                                 ? project_names(search, str_format(arena, "/%s", name), "./?#\"'")
                                 : strings_contain(&public, hash) || is_replacement(search, name) ||
                                       project_names_host(search, name);
        if (!is_used) {
            strings_push(arena, search->hidden, paths.items[i]);
        }
    }
}

/* The cache writes a capital as ! and the small letter. A version follows an @. */
static const char *go_module(Arena *arena, const char *relative)
{
    Text module = text_new(arena);
    text_add_char(&module, '/');
    for (const char *at = relative; *at && *at != '@' && !str_starts_with(at, "/@"); at++) {
        const bool is_capital = at[0] == '!' && at[1];
        at += is_capital;
        text_add_char(&module, (char)(is_capital ? toupper((unsigned char)*at) : *at));
    }
    return text_string(&module);
}

static void find_go_modules(Search *search, const Strings *globs, const char *top, const char *path)
{
    Arena *arena = search->arena;
    const char *relative = path_below(top, path);
    const char *module = go_module(arena, relative);
    const bool is_whole = strchr(relative, '@') != NULL;
    bool may_enter = !*relative;
    for (size_t i = 0; i < globs->count && !may_enter; i++) {
        may_enter = path_glob_may_enter(globs->items[i], module);
    }
    if (*relative && path_within_any_glob(globs, module) &&
        !project_names(search, module + 1, is_whole ? " \t" : " \t/")) {
        strings_push(arena, search->hidden, path);
        return;
    }
    Strings names = {0};
    Error ignored; /* the command cannot list it either */
    if (!may_enter || is_whole || !directory_list(arena, path, &names, &ignored)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        if (*relative || strchr(names.items[i], '.')) {
            find_go_modules(search, globs, top, path_join(arena, path, names.items[i]));
        }
    }
}

/* The clones in cache/vcs have their remotes' addresses, and no build reads them. */
static void find_in_go(Search *search)
{
    Arena *arena = search->arena;
    strings_push(arena, search->hidden, path_join(arena, search->tree, "cache/vcs"));
    const Strings variables = packages_data(arena, TOOL_GO, "private");
    Strings globs = {0};
    for (size_t i = 0; i < variables.count; i++) {
        const char *list = packages_get(arena, search->packages, variables.items[i]);
        const Strings patterns = strings_split(arena, list ? list : "", ',');
        for (size_t j = 0; j < patterns.count; j++) {
            const char *pattern = str_trim(arena, patterns.items[j]);
            if (*pattern) {
                strings_push(arena, &globs, path_normalise(arena, path_join(arena, "/", pattern)));
            }
        }
    }
    if (globs.count) {
        const char *downloads = path_join(arena, search->tree, "cache/download");
        find_go_modules(search, &globs, search->tree, search->tree);
        find_go_modules(search, &globs, downloads, downloads);
    }
}

bool packages_find_private(Arena *arena, const Places *places, const Packages *packages,
                           const char *tree, Strings *hidden)
{
    Search search = {arena, places, packages, tree, hidden, NULL};
    if (packages->tool == TOOL_GO) {
        find_in_go(&search);
        return true;
    }
    if (packages->tool != TOOL_CARGO) {
        return !may_hold_token(&search) && uses_every_private_host(&search);
    }
    const bool is_git = file_exists(path_join(arena, tree, "db")) ||
                        file_exists(path_join(arena, tree, "checkouts"));
    find_in_cargo(&search, is_git);
    return is_git || !may_hold_token(&search);
}
