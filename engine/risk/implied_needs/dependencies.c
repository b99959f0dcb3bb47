#include "engine/risk/implied_needs/dependencies.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <ctype.h>
#include <string.h>

/* The nearest file of that name in the workspace, from `directory` up, or NULL. */
static const char *find_upwards(Arena *arena, const Places *places, const char *directory,
                                const char *name)
{
    for (; path_within(places->workspace.root, directory) && !str_equal(directory, "/");
         directory = path_parent(arena, directory)) {
        const char *path = path_join(arena, directory, name);
        if (file_exists(path)) {
            return path;
        }
    }
    return NULL;
}

static const char *text_of(Arena *arena, const char *path)
{
    const char *text = path ? settings_file_text(arena, path) : NULL;
    return text ? text : "";
}

/* Every directory that shows at a cache's place in a run. */
static Strings layers_of(Arena *arena, const Analyser *analyser, const PackageCache *cache)
{
    Strings layers = STRINGS(arena, cache->source);
    for (size_t i = 0; analyser->workspace_cache && i < CACHE_LAYERS; i++) {
        strings_push(arena, &layers,
                     cache_layer_directory(arena, analyser->places->host, analyser->workspace_cache,
                                           cache->path, i));
    }
    /* Without one of the owner's, it is just a directory in a private cache. */
    const Places *places = analyser->places;
    for (size_t i = 0; analyser->workspace_cache && i < places->caches.count; i++) {
        const char *around = places->caches.items[i];
        if (path_within(around, cache->path) && !str_equal(around, cache->path)) {
            const char *source =
                cache_layer_directory(arena, places->host, analyser->workspace_cache, around, 0);
            strings_push(arena, &layers, path_join(arena, source, path_below(around, cache->path)));
        }
    }
    return layers;
}

static bool any_holds(Arena *arena, const Strings *directories, const char *relative)
{
    for (size_t i = 0; i < directories->count; i++) {
        if (file_exists(path_join(arena, directories->items[i], relative))) {
            return true;
        }
    }
    return false;
}

/* Cargo keeps a directory for each registry in `kind`. */
static Strings registry_directories(Arena *arena, const Strings *layers, const char *kind)
{
    Strings directories = {0};
    for (size_t i = 0; i < layers->count; i++) {
        const char *parent = path_join(arena, layers->items[i], kind);
        Strings names = {0};
        Error ignored;
        const bool listed = directory_list(arena, parent, &names, &ignored);
        for (size_t j = 0; listed && j < names.count; j++) {
            strings_push(arena, &directories, path_join(arena, parent, names.items[j]));
        }
    }
    return directories;
}

/* Cargo downloads no crate for another platform, but it does look each one up. */
static bool is_indexed(Arena *arena, const Strings *indexes, const char *crate, const char *version)
{
    enum { LARGEST_ENTRY = 16 << 20 };
    char *name = str_copy(arena, crate);
    for (char *letter = name; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    const size_t length = strlen(name);
    const char *shelf = length > 3    ? str_format(arena, "%.2s/%.2s", name, name + 2)
                        : length == 3 ? str_format(arena, "3/%.1s", name)
                                      : str_format(arena, "%zu", length);
    const char *quoted = str_format(arena, "\"%s\"", version);
    Text entry = text_new(arena);
    for (size_t i = 0; i < indexes->count; i++) {
        Error ignored;
        text_truncate(&entry, 0);
        if (file_read(str_format(arena, "%s/.cache/%s/%s", indexes->items[i], shelf, name),
                      LARGEST_ENTRY, &entry, &ignored) &&
            memmem(text_string(&entry), entry.length, quoted, strlen(quoted))) {
            return true;
        }
    }
    return false;
}

static bool names_registry_dependency(Arena *arena, const char *manifest)
{
    const Settings settings = settings_parse_toml(arena, text_of(arena, manifest));
    for (size_t i = 0; i < settings.count; i++) {
        const Strings *names = &settings.items[i].names;
        const size_t after = str_equal(names->items[names->count - 1], "version") ? 3 : 2;
        if (names->count >= after &&
            str_ends_with(names->items[names->count - after], "dependencies")) {
            return true;
        }
    }
    return false;
}

static bool crates_are_missing(Arena *arena, const Analyser *analyser, const Packages *packages,
                               const char *directory)
{
    const char *lock = find_upwards(arena, analyser->places, directory, "Cargo.lock");
    if (!lock) {
        return names_registry_dependency(
            arena, find_upwards(arena, analyser->places, directory, "Cargo.toml"));
    }
    const char *replacement = packages_get(arena, packages, "source.crates-io.replace-with");
    if (replacement &&
        packages_get(arena, packages, str_format(arena, "source.%s.directory", replacement))) {
        return false;
    }
    const Strings layers = layers_of(arena, analyser, &packages->caches.items[0]);
    const Strings archives = registry_directories(arena, &layers, "cache");
    const Strings indexes = registry_directories(arena, &layers, "index");
    const Settings locked = settings_parse_toml(arena, text_of(arena, lock));
    /* Cargo writes the name and the version just before the source. */
    for (size_t i = 2; i < locked.count; i++) {
        const Setting *source = &locked.items[i];
        if (!str_equal(source->names.items[source->names.count - 1], "source") ||
            str_starts_with(source->values.items[0], "git+")) {
            continue;
        }
        const char *name = locked.items[i - 2].values.items[0];
        const char *version = locked.items[i - 1].values.items[0];
        if (!any_holds(arena, &archives, str_format(arena, "%s-%s.crate", name, version)) &&
            !is_indexed(arena, &indexes, name, version)) {
            return true;
        }
    }
    return false;
}

/* In go's cache a capital is spelt ! and its small letter. */
static const char *module_archive(Arena *arena, const char *module, const char *version)
{
    Text path = text_new(arena);
    text_add(&path, "cache/download/");
    for (const char *letter = str_format(arena, "%s/@v/%s.zip", module, version); *letter;
         letter++) {
        text_add(&path, isupper((unsigned char)*letter) ? "!" : "");
        text_add_char(&path, (char)tolower((unsigned char)*letter));
    }
    return text_string(&path);
}

static Strings line_words(Arena *arena, const char *line)
{
    char *plain = str_copy(arena, line);
    for (char *blank = plain; (blank = strpbrk(blank, "\t\r\""));) {
        *blank = ' ';
    }
    return strings_split(arena, plain, ' ');
}

/* Only direct requirements count: an indirect one may never be downloaded. */
static bool modules_are_missing(Arena *arena, const Analyser *analyser, const Packages *packages,
                                const char *directory)
{
    const char *path = find_upwards(arena, analyser->places, directory, "go.mod");
    if (!path || file_exists(path_join(arena, path_parent(arena, path), "vendor/modules.txt"))) {
        return false;
    }
    const Strings layers = layers_of(arena, analyser, &packages->caches.items[0]);
    const Strings lines = strings_split(arena, text_of(arena, path), '\n');
    Strings missing = {0};
    Strings replaced = {0};
    const char *block = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const Strings words = line_words(arena, lines.items[i]);
        const size_t first = block ? 0 : 1;
        if (words.count < first + 2 || str_starts_with(words.items[0], "//")) {
            const bool opens = words.count == 2 && str_equal(words.items[1], "(");
            block = opens ? words.items[0] : strings_contain(&words, ")") ? NULL : block;
            continue;
        }
        const char *verb = block ? block : words.items[0];
        const char *module = words.items[first];
        if (str_equal(verb, "replace")) {
            strings_push(arena, &replaced, module);
        } else if (str_equal(verb, "require") && !strings_contain(&words, "indirect") &&
                   !any_holds(arena, &layers,
                              module_archive(arena, module, words.items[first + 1]))) {
            strings_push(arena, &missing, module);
        }
    }
    for (size_t i = 0; i < missing.count; i++) {
        if (!strings_contain(&replaced, missing.items[i])) {
            return true;
        }
    }
    return false;
}

bool dependencies_are_missing(Arena *arena, const Analyser *analyser, const Packages *packages,
                              const char *directory)
{
    return packages->tool == TOOL_GO ? modules_are_missing(arena, analyser, packages, directory)
                                     : crates_are_missing(arena, analyser, packages, directory);
}
