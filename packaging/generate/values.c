/* Reads what a value can be from its placeholder in the help. */
#include "backends/registry.h"
#include "engine/caps/mode.h"
#include "engine/config/runtime_name.h"
#include "engine/store/record.h"
#include "packaging/generate/generate.h"
#include "tui/agent/agents.h"

#include <string.h>

/* By an option's name or by a placeholder. A placeholder such as `on|off` needs no row. */
static const struct {
    const char *key;
    const char *const *choices;
} CHOICES[] = {
    {"MODE", MODE_NAMES},
    {"SCOPE", SCOPE_NAMES},
    {"LEVEL", RISK_NAMES},
    {"OUTCOME", OUTCOME_NAMES},
    {"ACTION", ACTION_NAMES},
    {"--runtime", RUNTIME_NAMES},
    {"--format", (const char *const[]){"jsonl", "csv", NULL}},
};

static Value choice_of(Arena *arena, const Strings *choices)
{
    return (Value){VALUE_CHOICE, str_trim(arena, strings_join(arena, choices, " "))};
}

static Value backend_names(Arena *arena)
{
    Strings names = {0};
    for (size_t i = 0; i < BUILT_IN_BACKENDS.count; i++) {
        strings_push(arena, &names, BUILT_IN_BACKENDS.backends[i]->name);
    }
    return choice_of(arena, &names);
}

static Value agent_names(Arena *arena)
{
    Strings names = {0};
    for (size_t i = 0; i < AGENT_COUNT; i++) {
        strings_push(arena, &names, AGENTS[i].name);
    }
    return choice_of(arena, &names);
}

static Value value_of(Arena *arena, const char *option, const char *placeholder)
{
    if (str_equal(placeholder, "AGENT")) {
        return agent_names(arena);
    }
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
        if (str_equal(CHOICES[i].key, option) || str_equal(CHOICES[i].key, placeholder)) {
            const Strings choices = strings_from_array(arena, CHOICES[i].choices);
            return choice_of(arena, &choices);
        }
    }
    const Strings alternatives = strings_split(arena, placeholder, '|');
    if (strings_contain(&alternatives, "PATH") || strings_contain(&alternatives, "FILE")) {
        return (Value){VALUE_FILE, ""};
    }
    if (strings_contain(&alternatives, "DIR")) {
        return (Value){VALUE_DIRECTORY, ""};
    }
    Strings literals = {0};
    for (size_t i = 0; i < alternatives.count; i++) {
        const char *word = alternatives.items[i];
        if (*word != '-' && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-")]) {
            strings_push(arena, &literals, word);
        }
    }
    return literals.count ? choice_of(arena, &literals) : (Value){VALUE_TEXT, ""};
}

Value value_of_option(Arena *arena, const Option *option)
{
    if (str_equal(option->name, "--backend")) {
        return backend_names(arena);
    }
    return value_of(arena, option->name, option->value ? option->value : "");
}

Value value_of_first_operand(Arena *arena, const Command *command)
{
    const char *operands = command->operands ? command->operands : "";
    if (strstr(operands, "PROGRAM")) {
        return (Value){VALUE_PROGRAM, ""};
    }
    operands += *operands == '[';
    return value_of(arena, NULL, str_copy_n(arena, operands, strcspn(operands, " ].")));
}
