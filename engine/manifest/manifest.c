#include "engine/manifest/manifest.h"

#include "engine/base/file.h"
#include "engine/config/lists.h"
#include "engine/manifest/parameters.h"
#include "engine/manifest/template.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 64, MOST_PARAMETERS = 1000 };

const char *const VALIDATION_NAMES[] = {"is_file", "is_directory", "is_path", NULL};

bool manifest_is_name(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || (end != name && *end && strchr("._-", *end))) {
        end++;
    }
    return end != name && !*end && end - name <= LONGEST_NAME;
}

static bool require(const Manifest *manifest, const DocNode *map, const char *key, Error *error)
{
    if (doc_item_count(doc_field(map, key))) {
        return true;
    }
    return doc_file(map) ? doc_fail(map, error, "the key '%s' is missing", key)
                         : error_set(error, "%s:1: the key '%s' is missing", manifest->path, key);
}

static bool read_name(const DocNode *node, Manifest *manifest, Error *error)
{
    return doc_string(node, &manifest->name, error) &&
           (manifest_is_name(manifest->name) ||
            doc_fail(node, error,
                     "name: expected up to %d letters, digits, '.', '_' and '-', found '%.200s'",
                     LONGEST_NAME, manifest->name));
}

static bool check_parameter_name(Arena *arena, const Manifest *manifest, const DocNode *node,
                                 const char *name, Error *error)
{
    const Strings taken = manifest_names(arena, manifest);
    if (taken.count >= MOST_PARAMETERS) {
        return doc_fail(node, error, "more parameters than the limit of 1,000");
    }
    if (!template_is_name(name)) {
        return doc_fail(node, error,
                        "expected a parameter's name of letters, digits and '_', found '%.200s'",
                        name);
    }
    return !strings_contain(&taken, name) ||
           doc_fail(node, error, "the parameter '%s' is declared twice", name);
}

static bool read_binding(Arena *arena, const DocNode *node, Manifest *manifest, Error *error)
{
    static const char *const KEYS[] = {"capability", "validation", "mapping", NULL};
    static const char *const ACCESS[] = {"filesystem.read_only", "filesystem.read_write", NULL};
    static const char *const MAPPINGS[] = {"single", "each_element", NULL};
    int writes = 0;
    int validation = VALIDATION_PATH;
    int is_list = 0;
    if (!check_parameter_name(arena, manifest, node, doc_key(node), error) ||
        !doc_expect_fields(node, KEYS, error) || !require(manifest, node, "capability", error) ||
        !doc_choice(doc_field(node, "capability"), ACCESS, &writes, error) ||
        !doc_choice(doc_field(node, "validation"), VALIDATION_NAMES, &validation, error) ||
        !doc_choice(doc_field(node, "mapping"), MAPPINGS, &is_list, error) ||
        !preset_allows(&manifest->preset, "read", node, error) ||
        (writes && !preset_allows(&manifest->preset, "write", node, error))) {
        return false;
    }
    const Binding binding = {doc_key(node), writes ? CAP_WRITE : CAP_READ, (Validation)validation,
                             is_list != 0};
    VECTOR_PUSH(arena, &manifest->bindings, binding);
    return true;
}

static bool read_parameters(Arena *arena, const DocNode *root, Manifest *manifest, Error *error)
{
    const DocNode *bindings = doc_field(root, "parameter_bindings");
    const DocNode *plain = doc_field(root, "parameters");
    Strings names = {0};
    bool read = doc_expect_map(bindings, error) && doc_strings(arena, plain, &names, error);
    for (size_t i = 0; read && i < doc_count(bindings); i++) {
        read = read_binding(arena, doc_at(bindings, i), manifest, error);
    }
    for (size_t i = 0; read && i < names.count; i++) {
        read = check_parameter_name(arena, manifest, doc_item(plain, i), names.items[i], error);
        strings_push(arena, &manifest->parameters, names.items[i]);
    }
    return read;
}

static bool read_command(Arena *arena, const DocNode *node, Manifest *manifest, Error *error)
{
    manifest->command_node = node;
    if (doc_kind(node) != DOC_LIST) {
        return doc_fail(node, error,
                        "command: expected a list such as [wc, -w, \"{{input}}\"], since no shell "
                        "reads it");
    }
    for (size_t i = 0; i < doc_count(node); i++) {
        if (doc_kind(doc_at(node, i)) != DOC_SCALAR) {
            return doc_fail(doc_at(node, i), error,
                            "command: expected text; a placeholder needs quotes: \"{{input}}\"");
        }
    }
    return doc_strings(arena, node, &manifest->command, error) &&
           template_check(arena, manifest, error);
}

bool manifest_load(Arena *arena, const Host *host, const char *path, Manifest *manifest,
                   Error *error)
{
    static const char *const KEYS[] = {"name",        "description",        "command",
                                       "base_preset", "overrides",          "scope",
                                       "parameters",  "parameter_bindings", NULL};
    *manifest = (Manifest){.path = path, .source = text_new(arena), .description = ""};
    if (!file_read(path, DOC_MAX_BYTES, &manifest->source, error)) {
        return false;
    }
    const DocNode *root =
        doc_parse(arena, path, text_string(&manifest->source), manifest->source.length, error);
    if (!root || !doc_expect_fields(root, KEYS, error)) {
        return false;
    }
    const DocNode *scope = doc_field(root, "scope");
    if (!scope) {
        strings_push(arena, &manifest->scope, "${WORKSPACE}");
    }
    return require(manifest, root, "name", error) && require(manifest, root, "command", error) &&
           read_name(doc_field(root, "name"), manifest, error) &&
           doc_string(doc_field(root, "description"), &manifest->description, error) &&
           preset_find(arena, host, doc_field(root, "base_preset"), &manifest->preset, error) &&
           preset_override(arena, doc_field(root, "overrides"), &manifest->preset, error) &&
           doc_expect_value(scope, error) && list_of_paths(arena, scope, &manifest->scope, error) &&
           read_parameters(arena, root, manifest, error) &&
           read_command(arena, doc_field(root, "command"), manifest, error);
}
