#include "engine/tools/learn.h"

#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/base/path.h"
#include "engine/config/address.h"
#include "engine/denials/denials.h"
#include "engine/formats/doc.h"
#include "engine/tools/learned_manifest.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Arena *arena;
    LearnedManifest learned;
    Strings hosts;
    Text remarks;
} Draft;

static void remark(Draft *draft, const char *words)
{
    text_addf(&draft->remarks, "# %s\n", escape_unpadded(draft->arena, words));
}

/* NULL for what is not UTF-8. doc_quote escapes all but ASCII. */
static const char *flow_list(Arena *arena, const Strings *values)
{
    Strings quoted = {0};
    for (size_t i = 0; i < values->count; i++) {
        const char *scalar = doc_quote(arena, values->items[i]);
        if (!scalar) {
            return NULL;
        }
        strings_push(arena, &quoted, scalar);
    }
    return str_format(arena, "[%s]", strings_join(arena, &quoted, ", "));
}

static void add_list(Draft *draft, Text *text, const char *key, const Strings *values)
{
    const size_t indent = strspn(key, " ");
    Text items = text_new(draft->arena);
    for (size_t i = 0; i < values->count; i++) {
        const char *value = values->items[i];
        const char *scalar = doc_quote(draft->arena, value);
        if (scalar && !strstr(value + 1, "${")) {
            text_addf(&items, "%*s  - %s\n", (int)indent, "", scalar);
        } else {
            remark(draft, str_format(draft->arena, "Left out, as a manifest cannot spell it: %s %s",
                                     key + indent, value));
        }
    }
    if (items.length) {
        text_addf(text, "%s:\n%s", key, text_string(&items));
    }
}

static Strings hosts_of(Arena *arena, const Connections *connections)
{
    Strings hosts = {0};
    for (size_t i = 0; i < connections->count; i++) {
        const Connection *connection = &connections->items[i];
        const char *named = net_value(arena, connection->host, connection->port);
        if (address_parse(named, &(Address){0}) && !connection_fails_outside(arena, connection)) {
            strings_push_unique(arena, &hosts, named);
        }
        if (connection->verdict == CONNECTION_LOCAL_ADDRESS && connection->detail) {
            strings_push_unique(arena, &hosts,
                                net_value(arena, connection->detail, connection->port));
        }
    }
    return hosts;
}

/* Each preset is chosen only where it gives no path or host that was not needed. NULL is the
 * default one. `covered` is the path that the preset reads. */
static const char *closest_preset(const Draft *draft, const char **covered)
{
    const LearnedManifest *learned = &draft->learned;
    const char *root = learned->seen->places->workspace.root;
    const char *data = path_join(draft->arena, root, "data");
    if (!draft->hosts.count && capset_has(&learned->paths, CAP_READ, root)) {
        *covered = root;
        return "code_analyzer";
    }
    if (capset_has(&learned->paths, CAP_READ, data)) {
        *covered = data;
        return "data_transformer";
    }
    if (!draft->hosts.count) {
        return "file_processor";
    }
    return learned->paths.count || learned->bindings.count ? NULL : "web_scraper";
}

static void add_paths(Draft *draft, Text *text, CapKind kind, const char *covered)
{
    Strings written = {0};
    const Strings paths = capset_values(draft->arena, &draft->learned.paths, kind);
    for (size_t i = 0; i < paths.count; i++) {
        if (!str_equal(paths.items[i], covered)) {
            strings_push(draft->arena, &written, learned_path(&draft->learned, paths.items[i]));
        }
    }
    add_list(draft, text, kind == CAP_READ ? "  read" : "  write", &written);
}

static void add_access(Draft *draft, Text *text, const WatchedCommand *watched,
                       const Record *record)
{
    const Observation *seen = draft->learned.seen;
    const char *covered = NULL;
    const char *preset = closest_preset(draft, &covered);
    const Strings variables = capset_values(draft->arena, &record->capabilities.access, CAP_ENV);
    Text overrides = text_new(draft->arena);
    if (draft->learned.in_project && !str_equal(covered, seen->places->workspace.root)) {
        text_add(&overrides, "  temporary: false\n");
    }
    add_paths(draft, &overrides, CAP_READ, covered);
    add_paths(draft, &overrides, CAP_WRITE, NULL);
    add_list(draft, &overrides, "  network", &draft->hosts);
    add_list(draft, &overrides, "  environment", &variables);
    text_add(&overrides, seen->forked ? "  no_fork: false\n" : "");
    if (watched->timeout_ms) {
        text_addf(&overrides, "  max_execution_time: %" PRId64 "\n",
                  (watched->timeout_ms + MS_PER_SECOND - 1) / MS_PER_SECOND);
    }
    if (watched->memory_mb) {
        text_addf(&overrides, "  max_memory_mb: %" PRId64 "\n", watched->memory_mb);
    }
    if (preset) {
        text_addf(text, "base_preset: %s\n", preset);
    }
    if (overrides.length) {
        text_addf(text, "overrides:\n%s", text_string(&overrides));
    }
}

static void add_bindings(Draft *draft, Text *text, const char *name)
{
    Arena *arena = draft->arena;
    const LearnedManifest *learned = &draft->learned;
    const char *root = learned->seen->places->workspace.root;
    Strings scope = {0};
    Strings again = STRINGS(arena, "bailiff", "tool", "run", name);
    text_add(text, learned->bindings.count ? "parameter_bindings:\n" : "");
    for (size_t i = 0; i < learned->bindings.count; i++) {
        const Binding *binding = &learned->bindings.items[i].binding;
        const char *path = learned->bindings.items[i].path;
        text_addf(text, "  %s: {capability: filesystem.%s, validation: %s}\n", binding->name,
                  binding->kind == CAP_WRITE ? "read_write" : "read_only",
                  VALIDATION_NAMES[binding->validation]);
        strings_push_unique(arena, &scope, path_within(root, path) ? "${WORKSPACE}" : path);
        strings_push(arena, &again, "-p");
        strings_pushf(arena, &again, "%s=%s", binding->name, path);
    }
    if (scope.count > 1 || !strings_contain(&scope, "${WORKSPACE}")) {
        add_list(draft, text, "scope", &scope);
    }
    remark(draft, str_format(arena, "The same run: %s", escape_shell_words(arena, &again)));
}

static void add_warnings(Draft *draft, const Record *record)
{
    const CapSet *left_out = &draft->learned.left_out;
    if (record->outcome != OUTCOME_SUCCESS || record->exit_code != 0) {
        remark(draft, "The program failed, so it may need more than it got as far as trying.");
    }
    if (draft->learned.seen->incomplete) {
        remark(draft, "Not every path could be traced.");
    }
    for (size_t i = 0; i < left_out->count; i++) {
        const Capability *need = &left_out->items[i];
        const char *why =
            need->kind == CAP_SOCKET ? "a tool gets no socket" : "it is sensitive or protected";
        remark(draft, str_format(draft->arena, "Left out, as %s: %s %s", why,
                                 CAP_KIND_NAMES[need->kind], need->value));
    }
}

/* A tool starts at the project's root, at best. */
static Strings command_from_here(const LearnedManifest *learned)
{
    const Places *places = learned->seen->places;
    Arena *arena = learned->arena;
    if (!learned->in_project || str_equal(places->host->cwd, places->workspace.root)) {
        return learned->command;
    }
    Strings command = STRINGS(
        arena, "env", str_format(arena, "--chdir=%s", learned_path(learned, places->host->cwd)));
    strings_extend(arena, &command, &learned->command);
    return command;
}

const char *learn_manifest(Arena *arena, const WatchedCommand *watched, const Record *record,
                           const Observation *seen, Error *error)
{
    Draft draft = {.arena = arena,
                   .learned = {.arena = arena, .seen = seen},
                   .hosts = hosts_of(arena, &record->connections),
                   .remarks = text_new(arena)};
    if (!learned_read_command(&draft.learned, &watched->argv, error)) {
        return NULL;
    }
    learned_read_paths(&draft.learned, &watched->argv);
    const Strings words = command_from_here(&draft.learned);
    const char *command = flow_list(arena, &words);
    const char *purpose = watched->purpose ? doc_quote(arena, watched->purpose) : NULL;
    if (!command) {
        error_set(error, "a manifest cannot hold a command that is not UTF-8");
        return NULL;
    }
    Text text = text_new(arena);
    text_addf(&text, "name: %s\n", doc_quote(arena, watched->name));
    if (purpose) {
        text_addf(&text, "description: %s\n", purpose);
    }
    text_addf(&text, "command: %s\n", command);
    add_access(&draft, &text, watched, record);
    add_bindings(&draft, &text, watched->name);
    add_warnings(&draft, record);
    return str_format(arena, "%s%s", text_string(&text), text_string(&draft.remarks));
}
