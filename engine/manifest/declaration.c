#include "engine/manifest/declaration.h"

#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/base/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_HASH_DIGITS = 12 };

static void add(Arena *arena, ToolLines *lines, const char *kind, const char *value)
{
    VECTOR_PUSH(arena, lines, (ToolLine){.op = ' ', .kind = kind, .value = value});
}

static void add_each(Arena *arena, ToolLines *lines, const char *kind, const Strings *values)
{
    for (size_t i = 0; i < values->count; i++) {
        add(arena, lines, kind, values->items[i]);
    }
}

static const char *with_hash(Arena *arena, const char *name, const char *hash)
{
    return str_format(arena, "%s (%.*s)", name, SHOWN_HASH_DIGITS, hash);
}

static void state(Arena *arena, Declaration *declaration)
{
    const Manifest *manifest = &declaration->manifest;
    ToolLines *lines = &declaration->stated;
    add(arena, lines, "command", escape_shell_words(arena, &manifest->command));
    for (size_t i = 0; i < declaration->pins.count; i++) {
        const Pin *pin = &declaration->pins.items[i];
        const char *word = manifest->command.items[pin->position];
        const char *name = str_starts_with(word, "${") ? word : pin->argument;
        add(arena, lines, i ? "script" : "program", with_hash(arena, name, pin->hash));
    }
    add(arena, lines, "preset", manifest->preset.capabilities.preset);
    add_each(arena, lines, "scope", &manifest->scope);
    for (size_t i = 0; i < manifest->bindings.count; i++) {
        const Binding *binding = &manifest->bindings.items[i];
        add(arena, lines, "parameter",
            str_format(arena, "%s (%s%s)", binding->name, VALIDATION_NAMES[binding->validation],
                       binding->is_list ? ", a list" : ""));
    }
    add_each(arena, lines, "parameter", &manifest->parameters);
}

/* A path that depends on the workspace is judged at each run too. */
static bool list_access(Arena *arena, const Places *places, Declaration *declaration, Error *error)
{
    const Manifest *manifest = &declaration->manifest;
    const CapSet *access = &manifest->preset.capabilities.access;
    for (size_t i = 0; i < access->count; i++) {
        const CapKind kind = access->items[i].kind;
        const char *value = access->items[i].value;
        const Place place =
            kind > CAP_WRITE
                ? PLACE_OUTSIDE
                : places_classify(places, places_expand(arena, places, value), kind == CAP_WRITE);
        if (place >= PLACE_DENIED) {
            return error_set(error, "%s: %s: %s is %s, and never opens", manifest->path,
                             CAP_KIND_NAMES[kind], value,
                             place == PLACE_OWN ? "Bailiff's own" : "in paths.deny");
        }
        if (place >= PLACE_PROTECTED || place == PLACE_GIT) {
            value = str_format(arena, "%s (%s: every run asks)", value,
                               place == PLACE_SENSITIVE ? "sensitive" : "protected");
        }
        add(arena, &declaration->capabilities, CAP_KIND_NAMES[kind], value);
    }
    return true;
}

static void list_the_rest(Arena *arena, const Manifest *manifest, ToolLines *lines)
{
    const Capabilities *capabilities = &manifest->preset.capabilities;
    for (size_t i = 0; i < manifest->bindings.count; i++) {
        const Binding *binding = &manifest->bindings.items[i];
        add(arena, lines, CAP_KIND_NAMES[binding->kind],
            str_format(arena, "{{%s}}, within the scope", binding->name));
    }
    if (!capset_has_kind(&capabilities->access, CAP_NET)) {
        add(arena, lines, "net", "deny");
    }
    add(arena, lines, "directory", manifest->preset.temporary ? "temporary" : "${WORKSPACE}");
    add(arena, lines, "fork", capabilities->may_fork ? "allow" : "deny");
    add(arena, lines, "timeout",
        str_format(arena, "%.10g s", (double)capabilities->timeout_ms / MS_PER_SECOND));
    add(arena, lines, "memory", str_format(arena, "%" PRId64 " MB", capabilities->memory_mb));
    add(arena, lines, "environment", ENVIRONMENT_POLICY_NAMES[capabilities->environment]);
}

/* From the settings, not from their lines, which can read differently in another workspace. */
static const char *version_of(Arena *arena, const Declaration *declaration, const char *source_hash)
{
    const Preset *preset = &declaration->manifest.preset;
    json_auto_t *fields = capabilities_to_json(arena, &preset->capabilities);
    Text whole = text_new(arena);
    text_addf(&whole, "%s %d %s", source_hash, preset->temporary, json_line(arena, fields));
    for (size_t i = 0; i < declaration->pins.count; i++) {
        const Pin *pin = &declaration->pins.items[i];
        const char *word = declaration->manifest.command.items[pin->position];
        text_addf(&whole, " %zu %s ", pin->position, pin->hash);
        json_write_string(&whole, str_starts_with(word, "${") ? word : pin->path);
    }
    return pins_hash(arena, &whole);
}

bool declaration_load(Arena *arena, const Places *places, const char *manifest_path,
                      const char *search_path, const Pins *known, Declaration *declaration,
                      Error *error)
{
    *declaration = (Declaration){0};
    Manifest *manifest = &declaration->manifest;
    if (!manifest_load(arena, places->host, manifest_path, manifest, error) ||
        !pins_find(arena, places, manifest, search_path, known, &declaration->pins, error) ||
        !list_access(arena, places, declaration, error)) {
        return false;
    }
    state(arena, declaration);
    list_the_rest(arena, manifest, &declaration->capabilities);
    const ToolLines *const parts[] = {&declaration->capabilities, &declaration->stated};
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        for (size_t i = 0; i < parts[part]->count; i++) {
            VECTOR_PUSH(arena, &declaration->all, parts[part]->items[i]);
        }
    }
    const char *source_hash = pins_hash(arena, &manifest->source);
    add(arena, &declaration->all, "manifest",
        with_hash(arena, path_name(manifest_path), source_hash));
    declaration->version = version_of(arena, declaration, source_hash);
    return true;
}

static bool has_line(const ToolLines *lines, const ToolLine *line)
{
    for (size_t i = 0; i < lines->count; i++) {
        if (str_equal(lines->items[i].kind, line->kind) &&
            str_equal(lines->items[i].value, line->value)) {
            return true;
        }
    }
    return false;
}

/* Whether an old line of the same kind already allowed as much. */
static bool allowed_as_much(const ToolLine *old, const ToolLine *added)
{
    static const char *const LIMITS[] = {"timeout", "memory", NULL};
    static const char *const TREES[] = {"read", "write", "scope", NULL};
    const bool same_kind = str_equal(old->kind, added->kind);
    if (str_index(TREES, added->kind) >= 0) {
        /* A remark or a '..' means that the path is not simply below the old one. */
        return (same_kind || (str_equal(old->kind, "write") && str_equal(added->kind, "read"))) &&
               path_within(old->value, added->value) && !str_ends_with(added->value, ")") &&
               !strstr(added->value, "..");
    }
    if (same_kind && str_index(LIMITS, added->kind) >= 0) {
        return strtod(old->value, NULL) >= strtod(added->value, NULL);
    }
    return same_kind && str_equal(added->kind, "environment") &&
           str_index(ENVIRONMENT_POLICY_NAMES, old->value) >=
               str_index(ENVIRONMENT_POLICY_NAMES, added->value);
}

static bool widens(const ToolLines *before, const ToolLine *added)
{
    static const char *const NEUTRAL[] = {"manifest", "preset", "directory", NULL};
    static const char *const SWITCHES[] = {"net", "fork", NULL};
    if (str_index(NEUTRAL, added->kind) >= 0 ||
        (str_index(SWITCHES, added->kind) >= 0 && str_equal(added->value, "deny"))) {
        return false;
    }
    for (size_t i = 0; i < before->count; i++) {
        if (allowed_as_much(&before->items[i], added)) {
            return false;
        }
    }
    return true;
}

static void add_missing(Arena *arena, const ToolLines *from, const ToolLines *others, ToolLine like,
                        ToolLines *diff)
{
    for (size_t i = 0; i < from->count; i++) {
        const ToolLine *line = &from->items[i];
        if (!has_line(others, line) && (like.op == '+' && widens(others, line)) == like.widens) {
            VECTOR_PUSH(arena, diff, (ToolLine){like.op, like.widens, line->kind, line->value});
        }
    }
}

ToolLines declaration_diff(Arena *arena, const ToolLines *before, const ToolLines *after)
{
    ToolLines diff = {0};
    add_missing(arena, after, before, (ToolLine){.op = '+', .widens = true}, &diff);
    add_missing(arena, after, before, (ToolLine){.op = '+'}, &diff);
    add_missing(arena, before, after, (ToolLine){.op = '-'}, &diff);
    return diff;
}
