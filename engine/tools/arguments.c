#include "engine/tools/arguments.h"

#include "engine/expression/expression.h"
#include "engine/manifest/parameters.h"
#include "engine/manifest/template.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Places *places;
    const json_t *parameters;
    Error *error;
} Filler;

static json_t *parameters_to_json(Arena *arena, const Manifest *manifest, const Resolved *resolved)
{
    json_t *object = json_new_object(arena);
    for (size_t i = 0; i < resolved->parameters.count; i++) {
        const Parameter *parameter = &resolved->parameters.items[i];
        const Binding *binding = manifest_binding(manifest, parameter->name);
        if (binding && binding->is_list) {
            json_put_strings(arena, object, parameter->name, &parameter->values);
        } else {
            json_put_string(arena, object, parameter->name, parameter->values.items[0]);
        }
    }
    return object;
}

static bool add_scalar(Arena *arena, const json_t *value, Strings *values)
{
    if (json_is_number(value) || json_is_boolean(value)) {
        strings_push(arena, values,
                     json_is_number(value) ? str_format(arena, "%.15g", json_number_value(value))
                                           : (json_is_true(value) ? "true" : "false"));
        return true;
    }
    if (!json_is_string(value) || strlen(json_string_value(value)) != json_string_length(value)) {
        return false;
    }
    strings_push(arena, values, json_as_string(arena, value));
    return true;
}

static bool evaluate(const Filler *filler, const char *inside, Strings *values)
{
    Arena *arena = filler->arena;
    json_auto_t *value =
        template_is_name(inside)
            ? json_incref(json_object_get(filler->parameters, inside))
            : expression_evaluate(arena, inside, filler->parameters, filler->error);
    if (!value) {
        return error_prefix(filler->error, "{{%s}}", inside);
    }
    bool usable = json_is_array(value) || add_scalar(arena, value, values);
    for (size_t i = 0; usable && i < json_array_size(value); i++) {
        usable = add_scalar(arena, json_array_get(value, i), values);
    }
    return usable ||
           error_set(filler->error, "{{%s}}: expected text, a number or a list of them", inside);
}

/* Only what the manifest wrote is expanded, never a value. */
static void add_literal(const Filler *filler, const char *literal, Text *word)
{
    static const char *const ROOTS[] = {"${WORKSPACE}", "${PROJECT_ROOT}"};
    while (*literal) {
        size_t matched = 0;
        for (size_t i = 0; i < COUNT_OF(ROOTS); i++) {
            matched = str_starts_with(literal, ROOTS[i]) ? strlen(ROOTS[i]) : matched;
        }
        if (matched) {
            text_add(word, filler->places->workspace.root);
        } else {
            text_add_char(word, *literal);
        }
        literal += matched ? matched : 1;
    }
}

static bool fill_word(const Filler *filler, const char *written, Strings *words)
{
    Arena *arena = filler->arena;
    Text word = text_new(arena);
    Placeholder found = {.after = written};
    /* Anywhere else a directory's name could become part of some code. */
    const bool expands = str_starts_with(written, "${") || str_starts_with(written, "--");
    for (bool first = true; template_split(arena, found.after, &found); first = false) {
        Strings values = {0};
        if (!evaluate(filler, found.inside, &values)) {
            return false;
        }
        if (first && !*found.before && !*found.after) {
            *words = values;
            return true;
        }
        if (values.count != 1) {
            return error_set(filler->error, "{{%s}}: a list must be an argument of its own",
                             found.inside);
        }
        add_literal(filler, found.before, &word);
        text_add(&word, values.items[0]);
    }
    if (expands || found.after != written) {
        add_literal(filler, found.after, &word);
    } else {
        text_add(&word, written);
    }
    strings_push(arena, words, text_string(&word));
    return true;
}

static const char *pinned_argument(const Declaration *declaration, size_t position)
{
    const char *word = declaration->manifest.command.items[position];
    for (size_t i = 0; i < declaration->pins.count; i++) {
        if (declaration->pins.items[i].position == position) {
            return position || strchr(word, '/') ? declaration->pins.items[i].argument : word;
        }
    }
    return NULL;
}

bool arguments_fill(Arena *arena, const Places *places, const Declaration *declaration,
                    const Resolved *resolved, Strings *argv, Error *error)
{
    const Strings *command = &declaration->manifest.command;
    json_auto_t *parameters = parameters_to_json(arena, &declaration->manifest, resolved);
    const Filler filler = {arena, places, parameters, error};
    bool options_ended = false;
    for (size_t i = 0; i < command->count; i++) {
        const char *written = command->items[i];
        const char *pinned = pinned_argument(declaration, i);
        Strings words = {0};
        if (pinned) {
            strings_push(arena, &words, pinned);
        } else if (!fill_word(&filler, written, &words)) {
            return false;
        }
        /* "-{{x}}" would let the value choose the option too. */
        const bool value_leads = str_starts_with(written + strspn(written, "-"), "{{");
        for (size_t j = 0; value_leads && !options_ended && j < words.count; j++) {
            if (*words.items[j] == '-') {
                return error_set(error,
                                 "'%.200s' for %.200s would be read as an option; only after "
                                 "\"--\" in the command may a value start an argument with '-'",
                                 words.items[j], written);
            }
        }
        strings_extend(arena, argv, &words);
        options_ended = options_ended || str_equal(written, "--");
    }
    return true;
}
