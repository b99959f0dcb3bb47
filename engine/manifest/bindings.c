#include "engine/manifest/bindings.h"

#include "engine/base/path.h"
#include "engine/manifest/parameters.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Arena *arena;
    const Places *places;
    const Manifest *manifest;
    Resolved *resolved;
} Resolver;

/* The first refusal stands, unless a later one demotes and it does not. */
static void refuse(const Resolver *resolver, Refusal refusal)
{
    Refusal *held = &resolver->resolved->refusal;
    if (!held->reason || (refusal.demotes && !held->demotes)) {
        *held = refusal;
    }
}

static const char *bind_path(const Resolver *resolver, const Binding *binding, const char *value)
{
    Arena *arena = resolver->arena;
    const Host *host = resolver->places->host;
    const Strings *scope = &resolver->resolved->scope;
    const char *path = path_resolve(
        arena, path_join(arena, host->cwd, path_expand_home(arena, host->home, value)));
    const Place place = places_classify(resolver->places, path, binding->kind == CAP_WRITE);
    const Strings components = strings_split(arena, value, '/');
    if (place >= PLACE_PROTECTED || place == PLACE_GIT) {
        const char *why =
            str_format(arena, "%s is %s, a sensitive or protected path", binding->name, path);
        refuse(resolver, (Refusal){"sensitive_directory", why, path, true});
    } else if (!path_within_any(scope, path)) {
        const char *why = str_format(arena, "%s is %s, which is outside the scope (%s)",
                                     binding->name, path, strings_join(arena, scope, ", "));
        refuse(resolver, (Refusal){"path_out_of_scope", why, path, true});
    } else if (strings_contain(&components, "..")) {
        const char *why = str_format(arena, "%s has '..' in it; write %s", binding->name, path);
        refuse(resolver, (Refusal){"path_traversal", why, value, false});
    }
    return path;
}

static void take(const Resolver *resolver, const char *name, const char *value)
{
    Arena *arena = resolver->arena;
    const Binding *binding = manifest_binding(resolver->manifest, name);
    for (size_t i = 0; i < resolver->resolved->parameters.count; i++) {
        Parameter *parameter = &resolver->resolved->parameters.items[i];
        if (str_equal(parameter->name, name)) {
            strings_push(arena, &parameter->values,
                         binding && *value ? bind_path(resolver, binding, value) : value);
            return;
        }
    }
    const char *why = str_format(arena, "the manifest declares no parameter '%s'", name);
    refuse(resolver, (Refusal){"undeclared_binding", why, name, true});
}

static bool validate(const Binding *binding, const char *path, Error *error)
{
    struct stat status;
    if (!*path) {
        return error_set(error, "parameter %s: the path is empty", binding->name);
    }
    if (stat(path, &status) != 0) {
        const bool is_output = binding->kind == CAP_WRITE && errno == ENOENT &&
                               binding->validation != VALIDATION_DIRECTORY;
        return is_output || error_errno(error, "parameter %s (%s): %s", binding->name,
                                        VALIDATION_NAMES[binding->validation], path);
    }
    if (binding->validation == VALIDATION_FILE && !S_ISREG(status.st_mode)) {
        return error_set(error, "parameter %s (is_file): %s is not a file", binding->name, path);
    }
    return binding->validation != VALIDATION_DIRECTORY || S_ISDIR(status.st_mode) ||
           error_set(error, "parameter %s (is_directory): %s is not a directory", binding->name,
                     path);
}

static bool grant(const Resolver *resolver, const Parameter *parameter, Error *error)
{
    const Binding *binding = manifest_binding(resolver->manifest, parameter->name);
    const Strings *values = &parameter->values;
    if (values->count == 0) {
        return error_set(error, "parameter %s is missing; give it with -p %s=%s", parameter->name,
                         parameter->name, binding ? "PATH" : "VALUE");
    }
    if (values->count > 1 && !(binding && binding->is_list)) {
        return error_set(error, "parameter %s takes one value, and was given %zu", parameter->name,
                         values->count);
    }
    for (size_t i = 0; binding && i < values->count; i++) {
        if (!validate(binding, values->items[i], error)) {
            return false;
        }
        capset_add(resolver->arena, &resolver->resolved->capabilities.access, binding->kind,
                   values->items[i]);
    }
    return true;
}

/* Whoever can write the workspace can put a link there, so the owner has not approved where one
 * leads. Returns the path as it reads if it does lead out, else NULL. */
static const char *escaping_path(const Resolver *resolver, const char *written)
{
    Arena *arena = resolver->arena;
    const Places *places = resolver->places;
    const char *root = places->workspace.root;
    const char *plain = str_starts_with(written, "${")
                            ? str_format(arena, "%s%s", root, written + strcspn(written, "/"))
                            : path_expand_home(arena, places->host->home, written);
    plain = path_normalise(arena, path_join(arena, root, plain));
    const bool escapes =
        path_within(root, plain) && !path_within(root, places_expand(arena, places, written));
    return escapes ? plain : NULL;
}

static void expand_declaration(const Resolver *resolver)
{
    Arena *arena = resolver->arena;
    const Manifest *manifest = resolver->manifest;
    const CapSet *written = &manifest->preset.capabilities.access;
    Resolved *resolved = resolver->resolved;
    *resolved = (Resolved){.capabilities = manifest->preset.capabilities};
    resolved->capabilities.access = (CapSet){0};
    for (size_t i = 0; i < written->count; i++) {
        const Capability *held = &written->items[i];
        const bool is_path = held->kind == CAP_READ || held->kind == CAP_WRITE;
        const char *value =
            is_path ? places_expand(arena, resolver->places, held->value) : held->value;
        capset_add(arena, &resolved->capabilities.access, held->kind, value);
        if (is_path && escaping_path(resolver, held->value)) {
            resolved->escape =
                str_format(arena, "%s leads out of the workspace, to %s", held->value, value);
        }
    }
    for (size_t i = 0; i < manifest->scope.count; i++) {
        const char *tree = manifest->scope.items[i];
        const char *unfollowed = escaping_path(resolver, tree);
        strings_push(arena, &resolved->scope,
                     unfollowed ? unfollowed : places_expand(arena, resolver->places, tree));
    }
    const Strings names = manifest_names(arena, manifest);
    for (size_t i = 0; i < names.count; i++) {
        VECTOR_PUSH(arena, &resolved->parameters, (Parameter){.name = names.items[i]});
    }
}

bool bindings_resolve(Arena *arena, const Places *places, const Manifest *manifest,
                      const Strings *given, Resolved *resolved, Error *error)
{
    const Resolver resolver = {arena, places, manifest, resolved};
    expand_declaration(&resolver);
    for (size_t i = 0; i < given->count; i++) {
        const char *pair = given->items[i];
        const size_t length = strcspn(pair, "=");
        if (!length || !pair[length]) {
            return error_set(error, "expected a parameter as KEY=VALUE, found '%s'", pair);
        }
        take(&resolver, str_copy_n(arena, pair, length), pair + length + 1);
    }
    for (size_t i = 0; !resolved->refusal.reason && i < resolved->parameters.count; i++) {
        if (!grant(&resolver, &resolved->parameters.items[i], error)) {
            return false;
        }
    }
    return true;
}
