/* A command's words as a manifest's: code is named in full, and paths become parameters. */
#include "engine/base/path.h"
#include "engine/manifest/parameters.h"
#include "engine/manifest/template.h"
#include "engine/tools/learned_manifest.h"

#include <string.h>

const char *learned_path(const LearnedManifest *learned, const char *path)
{
    const char *root = learned->seen->places->workspace.root;
    if (!path_within(root, path)) {
        return path;
    }
    const char *below = path_below(root, path);
    return str_format(learned->arena, "${WORKSPACE}%s%s", *below ? "/" : "", below);
}

static const char *from_cwd(const LearnedManifest *learned, const char *word)
{
    return path_join(learned->arena, learned->seen->places->host->cwd, word);
}

/* A brace that a manifest would act on is written as an expression. */
static const char *literal(Arena *arena, const char *word)
{
    Text text = text_new(arena);
    for (const char *at = word; *at; at++) {
        if (*at == '{' && (at[1] == '{' || (at > word && at[-1] == '$'))) {
            text_add(&text, "{{'{'}}");
        } else {
            text_add_char(&text, *at);
        }
    }
    return text_string(&text);
}

/* A word is refused a placeholder where it is a program's text. */
static bool takes_placeholder(Arena *arena, const Strings *plain, size_t position)
{
    Manifest trial = {0};
    Error refused;
    strings_extend(arena, &trial.command, plain);
    trial.command.items[position] = *plain->items[position] == '-'
                                        ? str_format(arena, "%s{{0}}", plain->items[position])
                                        : "{{0}}";
    return template_check_programs(arena, &trial, &refused);
}

static const char *code_word(LearnedManifest *learned, const char *word, bool is_script)
{
    if (!is_script && !strchr(word, '/')) {
        return word;
    }
    strings_push(learned->arena, &learned->code,
                 path_resolve(learned->arena, from_cwd(learned, word)));
    return learned_path(learned, path_resolve_entry(learned->arena, from_cwd(learned, word)));
}

/* False unless the run used the path, and a parameter may hold it. */
static bool describe_use(const LearnedManifest *learned, const char *path, Binding *binding)
{
    const Attempts *attempts = &learned->seen->attempts;
    bool used = false;
    *binding = (Binding){.kind = CAP_READ, .validation = VALIDATION_PATH};
    for (size_t i = 0; i < attempts->count; i++) {
        const Attempt *attempt = &attempts->items[i];
        const bool ordinary = attempt->place < PLACE_PROTECTED && attempt->place != PLACE_GIT;
        if (!ordinary || attempt->need.kind == CAP_SOCKET ||
            !path_within(path, attempt->need.value)) {
            continue;
        }
        used = true;
        binding->kind = attempt->need.kind == CAP_WRITE ? CAP_WRITE : binding->kind;
    }
    const Shape shape = used ? view_shape(path) : SHAPE_MISSING;
    if (shape == SHAPE_FILE) {
        binding->validation = VALIDATION_FILE;
    } else if (shape == SHAPE_DIRECTORY && binding->kind == CAP_READ) {
        binding->validation = VALIDATION_DIRECTORY;
    }
    return used;
}

static const char *bind(LearnedManifest *learned, const char *path, Binding binding)
{
    size_t alike = 0;
    for (size_t i = 0; i < learned->bindings.count; i++) {
        const LearnedBinding *held = &learned->bindings.items[i];
        if (str_equal(held->path, path)) {
            return held->binding.name;
        }
        alike += held->binding.kind == binding.kind;
    }
    const char *stem = binding.kind == CAP_WRITE ? "output" : "input";
    binding.name = alike ? str_format(learned->arena, "%s%zu", stem, alike + 1) : stem;
    VECTOR_PUSH(learned->arena, &learned->bindings, (LearnedBinding){binding, path});
    return binding.name;
}

static const char *argument_word(LearnedManifest *learned, const char *word)
{
    Arena *arena = learned->arena;
    const char *equals = *word == '-' ? strchr(word, '=') : NULL;
    const char *value = equals ? equals + 1 : word;
    const char *path = path_resolve(arena, from_cwd(learned, value));
    Binding binding;
    if (!*value || *value == '-' || str_equal(path, "/") ||
        !describe_use(learned, path, &binding)) {
        return literal(arena, word);
    }
    return str_format(arena, "%s{{%s}}",
                      literal(arena, str_copy_n(arena, word, (size_t)(value - word))),
                      bind(learned, path, binding));
}

/* The same words, with nothing that looks like a placeholder. */
static Strings without_braces(Arena *arena, const Strings *argv)
{
    Strings plain = {0};
    for (size_t i = 0; i < argv->count; i++) {
        char *word = str_copy(arena, argv->items[i]);
        for (char *brace = word; (brace = strstr(brace, "{{"));) {
            *brace = '_';
        }
        strings_push(arena, &plain, word);
    }
    return plain;
}

bool learned_read_command(LearnedManifest *learned, const Strings *argv, Error *error)
{
    Arena *arena = learned->arena;
    Manifest shape = {.command = without_braces(arena, argv)};
    if (!template_check_programs(arena, &shape, error)) {
        return false;
    }
    for (size_t i = 0; i < argv->count; i++) {
        const char *word = argv->items[i];
        AUTO_ARENA Arena *scratch = arena_child(arena);
        if (!manifest_word_is_code(&shape, i) && takes_placeholder(scratch, &shape.command, i)) {
            word = argument_word(learned, word);
        } else if (strstr(word, "{{")) {
            return error_set(error, "a manifest cannot hold code with '{{' in it; use a script");
        } else if (manifest_word_is_code(&shape, i)) {
            word = code_word(learned, word, i > 0 && i == shape.script_word);
        }
        strings_push(arena, &learned->command, word);
    }
    return true;
}
