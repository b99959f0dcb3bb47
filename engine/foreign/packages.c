/* Where each package manager keeps its settings and caches. */
#include "engine/foreign/packages.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/foreign/packages_filter.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A project's file is not the owner's, and every setting costs a comparison with every other. */
enum { MOST_SETTINGS = 1024 };

typedef struct {
    Arena *arena;
    const Places *places;
    Packages packages;
} Reading;

static const char *get(Arena *arena, const Settings *settings, const char *name)
{
    for (size_t i = settings->count; i > 0; i--) {
        const Setting *setting = &settings->items[i - 1];
        if (str_equal(strings_join(arena, &setting->names, "."), name)) {
            return setting->values.items[0];
        }
    }
    return NULL;
}

const char *packages_get(Arena *arena, const Packages *packages, const char *name)
{
    return get(arena, &packages->settings, name);
}

/* `written` if it is an absolute path, else `fallback`. Either may start with ~. */
static const char *path_or(const Reading *reading, const char *written, const char *fallback)
{
    const char *home = reading->places->host->home;
    const char *path = path_expand_home(reading->arena, home, written ? written : "");
    return path_normalise(reading->arena,
                          path[0] == '/' ? path : path_expand_home(reading->arena, home, fallback));
}

static const char *variable(const Reading *reading, const char *name)
{
    return environment_get(&reading->places->host->environment, name);
}

static const char *in_config(const Reading *reading, const char *name)
{
    return path_join(reading->arena,
                     path_or(reading, variable(reading, "XDG_CONFIG_HOME"), "~/.config"), name);
}

static const char *in_home(const Reading *reading, const char *name)
{
    return path_join(reading->arena, reading->places->host->home, name);
}

static Settings keep(Reading *reading, const Settings *all)
{
    Packages *packages = &reading->packages;
    const Settings kept =
        packages_filter(reading->arena, reading->places->host, packages->tool, all);
    for (size_t i = 0; i < kept.count && i < MOST_SETTINGS; i++) {
        VECTOR_PUSH(reading->arena, &packages->settings, kept.items[i]);
    }
    for (size_t i = 0; i < all->count; i++) {
        VECTOR_PUSH(reading->arena, &packages->unfiltered, all->items[i]);
    }
    return kept;
}

/* `copy` is where the filtered file is to appear, or NULL. False when there is no such file. */
static bool read_file(Reading *reading, const char *path, const char *copy)
{
    static Settings (*const PARSERS[PACKAGE_TOOLS])(Arena *, const char *) = {
        [TOOL_NPM] = settings_parse_lines, [TOOL_PIP] = settings_parse_ini,
        [TOOL_UV] = settings_parse_toml,   [TOOL_CARGO] = settings_parse_toml,
        [TOOL_GO] = settings_parse_lines,
    };
    Arena *arena = reading->arena;
    if (!file_exists(path)) {
        return false;
    }
    const char *source = path_resolve(arena, path);
    const Place place = places_classify(reading->places, source, false);
    const char *text = place < PLACE_DENIED ? settings_file_text(arena, source) : NULL;
    if (!text) {
        return false;
    }
    const PackageTool tool = reading->packages.tool;
    const Settings all = PARSERS[tool](arena, text);
    const Settings kept = keep(reading, &all);
    if (copy) {
        VECTOR_PUSH(arena, &reading->packages.copies,
                    (SettingsCopy){copy, source, packages_format(arena, tool, &kept)});
    }
    return true;
}

static bool read_own_file(Reading *reading, const char *path)
{
    return read_file(reading, path, path);
}

/* The setting that a variable stands for; none when it is not this tool's. */
static Strings variable_names(Arena *arena, PackageTool tool, const char *entry)
{
    static const char *const PREFIXES[PACKAGE_TOOLS] = {"NPM_CONFIG_", "PIP_", "UV_", "CARGO_",
                                                        "GO"};
    const size_t prefix = strlen(PREFIXES[tool]);
    if ((tool == TOOL_NPM ? strncasecmp : strncmp)(entry, PREFIXES[tool], prefix) != 0) {
        return (Strings){0};
    }
    char *name = str_copy_n(arena, entry, strcspn(entry, "="));
    if (tool != TOOL_NPM && tool != TOOL_PIP) {
        return STRINGS(arena, name);
    }
    name += prefix;
    for (char *letter = name; *letter; letter++) {
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
    }
    return tool == TOOL_PIP ? STRINGS(arena, "global", name) : STRINGS(arena, name);
}

static void read_variables(Reading *reading, const Strings *environment)
{
    Arena *arena = reading->arena;
    for (size_t i = 0; i < environment->count; i++) {
        const char *entry = environment->items[i];
        const int length = (int)strcspn(entry, "=");
        Setting setting = {.names = variable_names(arena, reading->packages.tool, entry)};
        if (!setting.names.count || !entry[length] || !entry[length + 1]) {
            continue;
        }
        setting.values = STRINGS(arena, entry + length + 1);
        const Settings kept = keep(reading, &(Settings){&setting, 1, 1});
        if (kept.count) {
            strings_pushf(arena, &reading->packages.variables, "%.*s=%s", length, entry,
                          kept.items->values.items[0]);
        }
    }
}

static const char *cargo_home(const Reading *reading)
{
    return path_or(reading, variable(reading, "CARGO_HOME"), "~/.cargo");
}

static void read_npm_files(Reading *reading)
{
    const char *named = variable(reading, "npm_config_userconfig");
    named = named ? named : variable(reading, "NPM_CONFIG_USERCONFIG");
    read_file(reading, "/etc/npmrc", NULL);
    read_file(reading, "/usr/etc/npmrc", NULL);
    read_file(reading, "/usr/local/etc/npmrc", NULL);
    read_own_file(reading, in_config(reading, "pnpm/rc"));
    read_file(reading, path_or(reading, named, "~/.npmrc"), in_home(reading, ".npmrc"));
}

static void read_pip_files(Reading *reading)
{
    const char *named = variable(reading, "PIP_CONFIG_FILE");
    const char *usual = in_config(reading, "pip/pip.conf");
    if (str_equal(named, "/dev/null")) {
        strings_push(reading->arena, &reading->packages.variables, "PIP_CONFIG_FILE=/dev/null");
        return;
    }
    read_file(reading, "/etc/xdg/pip/pip.conf", NULL);
    read_file(reading, "/etc/pip.conf", NULL);
    if (!named || !read_file(reading, path_or(reading, named, usual), usual)) {
        read_own_file(reading, in_home(reading, ".pip/pip.conf"));
        read_own_file(reading, usual);
    }
}

static void read_owner_files(Reading *reading)
{
    Arena *arena = reading->arena;
    const PackageTool tool = reading->packages.tool;
    if (tool == TOOL_NPM) {
        read_npm_files(reading);
    } else if (tool == TOOL_PIP) {
        read_pip_files(reading);
    } else if (tool == TOOL_UV) {
        const char *usual = in_config(reading, "uv/uv.toml");
        read_file(reading, "/etc/uv/uv.toml", NULL);
        read_file(reading, path_or(reading, variable(reading, "UV_CONFIG_FILE"), usual), usual);
    } else if (tool == TOOL_CARGO) {
        if (!read_own_file(reading, path_join(arena, cargo_home(reading), "config"))) {
            read_own_file(reading, path_join(arena, cargo_home(reading), "config.toml"));
        }
    } else if (!str_equal(variable(reading, "GOENV"), "off")) {
        const char *usual = in_config(reading, "go/env");
        read_file(reading, path_or(reading, variable(reading, "GOENV"), usual), usual);
    }
}

static void read_project_files(Reading *reading, const char *directory)
{
    static const char *const NAMES[PACKAGE_TOOLS] = {
        [TOOL_NPM] = ".npmrc", [TOOL_UV] = "uv.toml", [TOOL_CARGO] = ".cargo/config.toml"};
    const char *name = NAMES[reading->packages.tool];
    const char *root = reading->places->workspace.root;
    if (!name || !path_within(root, directory)) {
        return;
    }
    if (!str_equal(root, directory)) {
        read_project_files(reading, path_parent(reading->arena, directory));
    }
    read_file(reading, path_join(reading->arena, directory, name), NULL);
}

static void add_cache(Reading *reading, const char *path, const char *source)
{
    VECTOR_PUSH(reading->arena, &reading->packages.caches, (PackageCache){path, source});
}

/* Inside, the settings that move it are left out, so it is at its usual place. */
static void add_python_cache(Reading *reading, const char *name, const char *moved)
{
    Arena *arena = reading->arena;
    const char *base = path_or(reading, variable(reading, "XDG_CACHE_HOME"), "~/.cache");
    add_cache(reading, path_join(arena, in_home(reading, ".cache"), name),
              path_or(reading, moved, path_join(arena, base, name)));
}

static void find_caches(Reading *reading)
{
    Arena *arena = reading->arena;
    const Settings *all = &reading->packages.unfiltered;
    const PackageTool tool = reading->packages.tool;
    if (tool == TOOL_NPM) {
        /* Not the logs beside it, which quote command lines. */
        const char *base = path_or(reading, get(arena, all, "cache"), "~/.npm");
        add_cache(reading, in_home(reading, ".npm/_cacache"), path_join(arena, base, "_cacache"));
    } else if (tool == TOOL_PIP) {
        add_python_cache(reading, "pip", get(arena, all, "global.cache-dir"));
    } else if (tool == TOOL_UV) {
        const char *moved = get(arena, all, "UV_CACHE_DIR");
        add_python_cache(reading, "uv", moved ? moved : get(arena, all, "cache-dir"));
    } else if (tool == TOOL_CARGO) {
        const char *registry = path_join(arena, cargo_home(reading), "registry");
        const char *git = path_join(arena, cargo_home(reading), "git");
        add_cache(reading, registry, registry);
        add_cache(reading, git, git);
    } else {
        const char *list = get(arena, all, "GOPATH");
        const char *first = list ? str_copy_n(arena, list, strcspn(list, ":")) : NULL;
        const char *modules = path_join(arena, path_or(reading, first, "~/go"), "pkg/mod");
        add_cache(reading, modules, path_or(reading, get(arena, all, "GOMODCACHE"), modules));
    }
}

Packages packages_read(Arena *arena, const Places *places, PackageTool tool)
{
    Reading reading = {.arena = arena, .places = places, .packages.tool = tool};
    read_owner_files(&reading);
    read_variables(&reading, &places->host->environment);
    find_caches(&reading);
    return reading.packages;
}

Packages packages_read_for(Arena *arena, const Places *places, PackageTool tool,
                           const char *directory, const Strings *assignments)
{
    Reading reading = {arena, places, packages_read(arena, places, tool)};
    read_project_files(&reading, directory);
    read_variables(&reading, &places->host->environment); /* they outrank the project's files too */
    read_variables(&reading, assignments);
    return reading.packages;
}

const char *cache_layer_directory(Arena *arena, const Host *host, const char *workspace_cache,
                                  const char *path, size_t layer)
{
    /* Flat names, so that a command is never given the parent of a later run's source. */
    char *name =
        str_copy(arena, path_within(host->home, path) ? path_below(host->home, path) : path);
    for (char *slash = name; (slash = strchr(slash, '/'));) {
        *slash = '-';
    }
    return path_join(arena, workspace_cache,
                     layer ? str_format(arena, "%s@%zu", name, layer) : name);
}
