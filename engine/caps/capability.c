#include "engine/caps/capability.h"

#include "engine/base/path.h"
#include "engine/config/address.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

const char *const CAP_KIND_NAMES[] = {"read",       "write",   "net",    "listen",  "socket",
                                      "env",        "timeout", "memory", "backend", "mode",
                                      "unconfined", "beside",  NULL};
const char *const ENVIRONMENT_POLICY_NAMES[] = {"none", "restricted", "full", NULL};

void capset_add(Arena *arena, CapSet *set, CapKind kind, const char *value)
{
    if (!capset_has(set, kind, value)) {
        VECTOR_PUSH(arena, set, (Capability){kind, value});
    }
}

void capset_add_all(Arena *arena, CapSet *set, const CapSet *more)
{
    for (size_t i = 0; i < more->count; i++) {
        capset_add(arena, set, more->items[i].kind, more->items[i].value);
    }
}

static int compare_capabilities(const void *left, const void *right)
{
    const Capability *first = left;
    const Capability *second = right;
    return first->kind != second->kind ? (int)first->kind - (int)second->kind
                                       : strcmp(first->value, second->value);
}

void capset_sort_unique(CapSet *set)
{
    if (set->count == 0) {
        return;
    }
    qsort(set->items, set->count, sizeof *set->items, compare_capabilities);
    size_t kept = 1;
    for (size_t i = 1; i < set->count; i++) {
        if (compare_capabilities(&set->items[kept - 1], &set->items[i]) != 0) {
            set->items[kept++] = set->items[i];
        }
    }
    set->count = kept;
}

bool capset_has(const CapSet *set, CapKind kind, const char *value)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].kind == kind && str_equal(set->items[i].value, value)) {
            return true;
        }
    }
    return false;
}

bool capset_has_kind(const CapSet *set, CapKind kind)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].kind == kind) {
            return true;
        }
    }
    return false;
}

Strings capset_values(Arena *arena, const CapSet *set, CapKind kind)
{
    Strings values = {0};
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].kind == kind) {
            strings_push(arena, &values, set->items[i].value);
        }
    }
    return values;
}

static bool limit_includes(const char *held, const char *needed)
{
    int64_t have = 0;
    int64_t want = 0;
    return str_to_number(held, &have) && str_to_number(needed, &want) && have >= want;
}

bool capability_includes(const Capability *held, const Capability *needed)
{
    if (held->kind != needed->kind && !(held->kind == CAP_WRITE && needed->kind == CAP_READ)) {
        return false;
    }
    switch (needed->kind) {
    case CAP_READ:
    case CAP_WRITE:
        return path_within(held->value, needed->value);
    case CAP_NET:
        return address_includes(held->value, needed->value);
    case CAP_ENV:
        return path_has_glob(needed->value) ? str_equal(held->value, needed->value)
                                            : fnmatch(held->value, needed->value, 0) == 0;
    case CAP_TIMEOUT:
    case CAP_MEMORY:
        return limit_includes(held->value, needed->value);
    default:
        return str_equal(held->value, needed->value);
    }
}

Capability capability_beside(Arena *arena, const Capability *need)
{
    return (Capability){CAP_BESIDE,
                        str_format(arena, "%s %s", CAP_KIND_NAMES[need->kind], need->value)};
}

json_t *capset_to_json(Arena *arena, const CapSet *set)
{
    json_t *object = json_new_object(arena);
    for (CapKind kind = CAP_READ; CAP_KIND_NAMES[kind]; kind++) {
        const Strings values = capset_values(arena, set, kind);
        if (values.count || kind <= CAP_NET) {
            json_put_strings(arena, object, CAP_KIND_NAMES[kind], &values);
        }
    }
    return object;
}

CapSet capset_from_json(Arena *arena, const json_t *object)
{
    CapSet set = {0};
    for (CapKind kind = CAP_READ; CAP_KIND_NAMES[kind]; kind++) {
        const Strings values = json_get_strings(arena, object, CAP_KIND_NAMES[kind]);
        for (size_t i = 0; i < values.count; i++) {
            VECTOR_PUSH(arena, &set, (Capability){kind, values.items[i]});
        }
    }
    return set;
}

CapSet rule_written_access(Arena *arena, const Rule *rule)
{
    const Strings *const lists[] = {
        [CAP_READ] = &rule->read,     [CAP_WRITE] = &rule->write,   [CAP_NET] = &rule->net,
        [CAP_LISTEN] = &rule->listen, [CAP_SOCKET] = &rule->socket, [CAP_ENV] = &rule->env,
    };
    CapSet access = {0};
    for (CapKind kind = CAP_READ; kind < COUNT_OF(lists); kind++) {
        for (size_t i = 0; i < lists[kind]->count; i++) {
            capset_add(arena, &access, kind, lists[kind]->items[i]);
        }
    }
    return access;
}

json_t *capabilities_to_json(Arena *arena, const Capabilities *capabilities)
{
    json_t *object = capset_to_json(arena, &capabilities->access);
    json_put_string(arena, object, "preset", capabilities->preset);
    json_put_bool(arena, object, "full_access", capabilities->full_access);
    json_put_bool(arena, object, "fork", capabilities->may_fork);
    if (capabilities->background) { /* absent otherwise, so that earlier signatures hold */
        json_put_bool(arena, object, "background", true);
    }
    if (capabilities->preview) {
        json_put_bool(arena, object, "preview", true);
    }
    json_put_number(arena, object, "timeout_ms", capabilities->timeout_ms);
    json_put_number(arena, object, "memory_mb", capabilities->memory_mb);
    json_put_number(arena, object, "processes", capabilities->max_processes);
    json_put_string(arena, object, "environment",
                    ENVIRONMENT_POLICY_NAMES[capabilities->environment]);
    json_put_bool(arena, object, "toolchain_variables", capabilities->toolchain_variables);
    return object;
}

Capabilities capabilities_from_json(Arena *arena, const json_t *object)
{
    const int environment =
        str_index(ENVIRONMENT_POLICY_NAMES, json_get_string(arena, object, "environment"));
    return (Capabilities){
        .preset = json_get_string(arena, object, "preset"),
        .access = capset_from_json(arena, object),
        .full_access = json_get_bool(object, "full_access"),
        .may_fork = json_get_bool(object, "fork"),
        .background = json_get_bool(object, "background"),
        .preview = json_get_bool(object, "preview"),
        .timeout_ms = json_get_number(object, "timeout_ms"),
        .memory_mb = json_get_number(object, "memory_mb"),
        .max_processes = json_get_number(object, "processes"),
        .environment = environment < 0 ? ENVIRONMENT_NONE : (EnvironmentPolicy)environment,
        .toolchain_variables = json_get_bool(object, "toolchain_variables"),
    };
}
