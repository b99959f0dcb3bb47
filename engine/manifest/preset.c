#include "engine/manifest/preset.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/caps/mode.h"
#include "engine/config/address.h"
#include "engine/config/config.h"
#include "engine/config/lists.h"
#include "engine/formats/bundle.h"

enum { DEFAULT_SECONDS = 300, DEFAULT_MEMORY_MB = 512, MOST_PROCESSES = 1024 };

#define OVERRIDE_KEYS                                                                              \
    "read", "write", "network", "no_fork", "max_execution_time", "max_memory_mb", "environment",   \
        "temporary"

static const char DEFAULT_NAME[] = "default";
static const char *const OVERRIDES[] = {OVERRIDE_KEYS, NULL};
static const char *const PRESET_KEYS[] = {OVERRIDE_KEYS, "immutable", NULL};
static const char *const IMMUTABLES[] = {OVERRIDE_KEYS, "filesystem", "process", NULL};
/* The dimension that each of OVERRIDES belongs to. */
static const char *const DIMENSIONS[] = {"filesystem", "filesystem", "network",     "process",
                                         "process",    "process",    "environment", "filesystem"};

static void add_values(Arena *arena, CapSet *set, CapKind kind, const Strings *values)
{
    for (size_t i = 0; i < values->count; i++) {
        capset_add(arena, set, kind, values->items[i]);
    }
}

static void replace_values(Arena *arena, CapSet *set, CapKind kind, const Strings *values)
{
    CapSet kept = {0};
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].kind != kind) {
            VECTOR_PUSH(arena, &kept, set->items[i]);
        }
    }
    add_values(arena, &kept, kind, values);
    *set = kept;
}

static bool read_paths(Arena *arena, const DocNode *map, CapKind kind, CapSet *set, Error *error)
{
    Strings paths = {0};
    if (!list_of_paths(arena, doc_field(map, CAP_KIND_NAMES[kind]), &paths, error)) {
        return false;
    }
    add_values(arena, set, kind, &paths);
    return true;
}

/* `network: false` must not be taken for a host of that name. */
static bool read_network(Arena *arena, const DocNode *node, CapSet *set, Error *error)
{
    if (doc_kind(node) == DOC_EMPTY) {
        return doc_expect_value(node, error);
    }
    Strings hosts = {0};
    bool enabled = false;
    Error not_boolean;
    if (doc_same_name(doc_text(node), "deny") || doc_same_name(doc_text(node), "none") ||
        doc_bool(node, &enabled, &not_boolean)) {
        hosts = enabled ? STRINGS(arena, ALL_HOSTS) : hosts;
    } else if (!list_of_addresses(arena, node, &hosts, error)) {
        return false;
    }
    replace_values(arena, set, CAP_NET, &hosts);
    return true;
}

static bool read_environment(Arena *arena, const DocNode *node, Capabilities *into, Error *error)
{
    if (doc_kind(node) == DOC_EMPTY) {
        return doc_expect_value(node, error);
    }
    int policy = ENVIRONMENT_RESTRICTED;
    Strings names = {0};
    if (doc_kind(node) == DOC_LIST ? !list_of_variables(arena, node, &names, error)
                                   : !doc_choice(node, ENVIRONMENT_POLICY_NAMES, &policy, error)) {
        return false;
    }
    into->environment = (EnvironmentPolicy)policy;
    replace_values(arena, &into->access, CAP_ENV, &names);
    return true;
}

static bool read_process(const DocNode *map, Capabilities *into, Error *error)
{
    const DocNode *time = doc_field(map, "max_execution_time");
    const DocNode *memory = doc_field(map, "max_memory_mb");
    bool no_fork = !into->may_fork;
    int64_t bytes = into->memory_mb * BYTES_PER_MB;
    if (!doc_bool(doc_field(map, "no_fork"), &no_fork, error) ||
        !doc_duration_ms(time, &into->timeout_ms, error) ||
        !doc_bytes(memory, BYTES_PER_MB, &bytes, error)) {
        return false;
    }
    into->may_fork = !no_fork;
    into->memory_mb = bytes / BYTES_PER_MB;
    if (into->timeout_ms == 0) {
        return doc_fail(time, error, "max_execution_time: expected a time above zero");
    }
    return into->memory_mb > 0 || doc_fail(memory, error, "max_memory_mb: expected at least 1");
}

static bool read_settings(Arena *arena, const DocNode *map, Capabilities *into, Error *error)
{
    return read_paths(arena, map, CAP_READ, &into->access, error) &&
           read_paths(arena, map, CAP_WRITE, &into->access, error) &&
           read_network(arena, doc_field(map, "network"), &into->access, error) &&
           read_environment(arena, doc_field(map, "environment"), into, error) &&
           read_process(map, into, error);
}

static bool read_preset(Arena *arena, const DocNode *map, Preset *preset, Error *error)
{
    const DocNode *immutable = doc_field(map, "immutable");
    preset->capabilities.preset = doc_key(map);
    if (!doc_expect_fields(map, PRESET_KEYS, error)) {
        return false;
    }
    for (size_t i = 0; i < doc_item_count(immutable); i++) {
        int index = 0;
        if (!doc_choice(doc_item(immutable, i), IMMUTABLES, &index, error)) {
            return false;
        }
        strings_push(arena, &preset->immutable, IMMUTABLES[index]);
    }
    return doc_bool(doc_field(map, "temporary"), &preset->temporary, error) &&
           read_settings(arena, map, &preset->capabilities, error);
}

typedef VECTOR(const DocNode *) Definitions;

static bool add_definitions(Arena *arena, const DocNode *file, Definitions *known, Error *error)
{
    if (!file || !doc_expect_names(arena, file, error)) {
        return false;
    }
    for (size_t i = 0; i < doc_count(file); i++) {
        const DocNode *added = doc_at(file, i);
        const char *name = doc_key(added);
        bool taken = str_equal(name, DEFAULT_NAME) || str_index(MODE_NAMES, name) >= 0;
        for (size_t j = 0; j < known->count; j++) {
            taken = taken || str_equal(doc_key(known->items[j]), name);
        }
        if (taken) {
            return doc_fail(added, error, "the preset '%s' cannot be redefined; rename this one",
                            name);
        }
        VECTOR_PUSH(arena, known, added);
    }
    return true;
}

static bool list_definitions(Arena *arena, const Host *host, Definitions *known, Error *error)
{
    const char *directory = path_join(arena, host->config_directory, "presets");
    Strings files = STRINGS(arena, path_join(arena, host->config_directory, "presets.yaml"));
    Strings names = {0};
    bool listed = directory_list(arena, directory, &names, error) &&
                  add_definitions(arena, bundle_find("presets/tools.yaml"), known, error);
    for (size_t i = 0; i < names.count; i++) {
        if (str_ends_with(names.items[i], ".yaml")) {
            strings_push(arena, &files, path_join(arena, directory, names.items[i]));
        }
    }
    for (size_t i = 0; listed && i < files.count; i++) {
        listed =
            add_definitions(arena, config_load_trusted(arena, files.items[i], error), known, error);
    }
    return listed;
}

/* The exact spelling comes first, since an owner's `web-scraper` is not the bundled preset. */
static const DocNode *find_definition(const Definitions *known, const char *name)
{
    const DocNode *alike = NULL;
    for (size_t i = 0; i < known->count; i++) {
        const char *key = doc_key(known->items[i]);
        if (str_equal(key, name)) {
            return known->items[i];
        }
        alike = doc_same_name(key, name) ? known->items[i] : alike;
    }
    return alike;
}

bool preset_find(Arena *arena, const Host *host, const DocNode *name, Preset *preset, Error *error)
{
    *preset = (Preset){.temporary = true,
                       .capabilities = {.preset = DEFAULT_NAME,
                                        .timeout_ms = (int64_t)DEFAULT_SECONDS * MS_PER_SECOND,
                                        .memory_mb = DEFAULT_MEMORY_MB,
                                        .max_processes = MOST_PROCESSES,
                                        .environment = ENVIRONMENT_RESTRICTED}};
    const char *wanted = DEFAULT_NAME;
    Definitions known = {0};
    if (!doc_expect_value(name, error) || !doc_string(name, &wanted, error)) {
        return false;
    }
    if (str_equal(wanted, DEFAULT_NAME)) {
        return true;
    }
    if (!list_definitions(arena, host, &known, error)) {
        return false;
    }
    const DocNode *definition = find_definition(&known, wanted);
    if (definition || doc_same_name(wanted, DEFAULT_NAME)) {
        return !definition || read_preset(arena, definition, preset, error);
    }
    Strings names = {0};
    for (size_t i = 0; i < known.count; i++) {
        strings_push(arena, &names, doc_key(known.items[i]));
    }
    const char *meant = str_nearest((const char *const *)strings_to_array(arena, &names), wanted);
    return doc_fail(name, error, "base_preset: there is no preset '%.200s'; %s %s%s", wanted,
                    meant ? "did you mean" : "expected one of",
                    meant ? meant : strings_join(arena, &names, ", "), meant ? "?" : "");
}

bool preset_allows(const Preset *preset, const char *field, const DocNode *node, Error *error)
{
    const char *dimension = DIMENSIONS[str_index(OVERRIDES, field)];
    const char *fixed = strings_contain(&preset->immutable, dimension) ? dimension : field;
    return !strings_contain(&preset->immutable, fixed) ||
           doc_fail(node, error, "%s: the preset %s makes '%s' immutable", doc_key(node),
                    preset->capabilities.preset, fixed);
}

bool preset_override(Arena *arena, const DocNode *overrides, Preset *preset, Error *error)
{
    if (!doc_expect_fields(overrides, OVERRIDES, error)) {
        return false;
    }
    for (size_t i = 0; OVERRIDES[i]; i++) {
        const DocNode *node = doc_field(overrides, OVERRIDES[i]);
        /* What can be written can be read. */
        const bool reads = str_equal(OVERRIDES[i], "write");
        if (node && (!preset_allows(preset, OVERRIDES[i], node, error) ||
                     (reads && !preset_allows(preset, "read", node, error)))) {
            return false;
        }
    }
    return doc_bool(doc_field(overrides, "temporary"), &preset->temporary, error) &&
           read_settings(arena, overrides, &preset->capabilities, error);
}
