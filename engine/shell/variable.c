/* Reading and assigning variables, with the ones that bash treats specially. */
#include "engine/shell/resolver.h"

#include <string.h>

/* Bash keeps these numeric, and evaluates what is assigned to some of them. */
static const char *const NUMERIC[] = {
    "RANDOM", "SRANDOM", "SECONDS", "LINENO",        "BASHPID",      "PPID",       "UID",
    "EUID",   "OPTIND",  "HISTCMD", "BASH_SUBSHELL", "EPOCHSECONDS", "PIPESTATUS", NULL};

/* Bash sets these itself, whatever the environment or the line says. */
static bool is_volatile(const char *name)
{
    static const char *const NAMES[] = {
        "_", "FUNCNAME", "GROUPS", "DIRSTACK", "EPOCHREALTIME", "SHELLOPTS", "SHLVL", NULL};
    return str_starts_with(name, "BASH") || str_index(NAMES, name) >= 0;
}

static bool is_in_environment(const Resolver *resolver, const char *name)
{
    return environment_get(&resolver->context->environment, name) || str_equal(name, "PATH") ||
           str_equal(name, "HOME");
}

static Value unbound_value(Resolver *resolver, const char *name)
{
    if (str_equal(name, "PWD")) {
        return directory_value(resolver, resolver->flow.where);
    }
    if (str_equal(name, "OLDPWD")) {
        return directory_value(resolver, resolver->flow.previous);
    }
    const char *text = environment_get(&resolver->context->environment, name);
    if (!text && str_equal(name, "HOME")) {
        text = resolver->context->home;
    }
    /* Bash takes neither IFS nor the prompts from its environment. */
    if (!text || resolver->flow.forgotten || str_equal(name, "IFS") ||
        str_starts_with(name, "PS")) {
        return value_unknown();
    }
    return value_literal(resolver->arena, text);
}

Value variable_peek(Resolver *resolver, const char *name)
{
    const Binding *binding = flow_find(&resolver->flow, name, false);
    if (resolver->lost) {
        return value_unknown();
    }
    if (str_index(NUMERIC, name) >= 0) {
        return binding ? value_unknown() : value_number(false);
    }
    if (is_volatile(name)) {
        return value_unknown();
    }
    return binding ? binding->value : unbound_value(resolver, name);
}

Value variable_read(Resolver *resolver, const char *name)
{
    const Binding *binding = flow_find(&resolver->flow, name, false);
    Strings *listed = &resolver->script.variables;
    if ((!binding || binding->perhaps) && afford_upkeep(resolver, listed->count)) {
        strings_push_unique(resolver->arena, listed, name);
    }
    return variable_peek(resolver, name);
}

bool variable_may_be_set(const Resolver *resolver, const char *name)
{
    return resolver->lost || flow_find(&resolver->flow, name, false) ||
           is_in_environment(resolver, name);
}

bool variable_splits_at_blanks(const Resolver *resolver)
{
    return !resolver->lost && !resolver->flow.forgotten &&
           !flow_find(&resolver->flow, "IFS", false);
}

Binding variable_binding(Resolver *resolver, const char *name)
{
    const Binding *binding = flow_find(&resolver->flow, name, false);
    if (binding) {
        return *binding;
    }
    return (Binding){
        .name = name,
        .value = unbound_value(resolver, name),
        .perhaps = true,
        .exported = is_in_environment(resolver, name),
        .integer = str_index(NUMERIC, name) >= 0,
    };
}

static void note_effect_on_shell(Resolver *resolver, const char *name)
{
    static const char *const CHANGE_WHAT_RUNS[] = {
        "BASH_CMDS", "BASH_ALIASES", "EXECIGNORE",  "PS4",        "POSIXLY_CORRECT",
        "BASHOPTS",  "SHELLOPTS",    "BASH_COMPAT", "TEXTDOMAIN", NULL};
    if (str_index(CHANGE_WHAT_RUNS, name) >= 0) {
        resolver_set_opaque(
            resolver, str_format(resolver->arena, "sets %s, which changes what bash runs", name));
    }
    resolver->flow.globs_differ |= str_equal(name, "GLOBIGNORE");
}

static void assign(Resolver *resolver, const char *name, Value value, bool array)
{
    note_effect_on_shell(resolver, name);
    Binding binding = variable_binding(resolver, name);
    const ShellIndexes sources = value.sources;
    if (binding.integer) {
        arithmetic_evaluate_value(resolver, &value);
        value = value_number(true);
    }
    if (binding.filtered) {
        flow_may_abandon_line(resolver);
        value = value_unknown();
    }
    if (binding.array && !array) {
        value = value_either(&value, &binding.value); /* its other elements stay */
        value.elements = NULL;
    }
    binding.value = value;
    binding.value.sources = sources;
    binding.value.word.may_split = false;
    binding.perhaps = false;
    binding.array |= array;
    binding.exported |= resolver->flow.exports_all;
    flow_bind(resolver, &binding);
}

void variable_assign(Resolver *resolver, const char *name, Value value)
{
    assign(resolver, name, value, false);
}

void variable_assign_array(Resolver *resolver, const char *name, Value value)
{
    assign(resolver, name, value, true);
}

void variable_assign_perhaps(Resolver *resolver, const char *name, Value value)
{
    const Flow before = resolver->flow;
    variable_assign(resolver, name, value);
    resolver->flow = flow_merge(resolver, &resolver->flow, &before);
}

void variable_list_inherited(Resolver *resolver, ShellAssignments *assignments)
{
    const Bindings *bindings = resolver->flow.bindings;
    const size_t own = assignments->count;
    if (!afford_upkeep(resolver, bindings->count * own)) {
        return;
    }
    for (size_t i = 0; i < bindings->count; i++) {
        const Binding *binding = bindings->items[i];
        bool inherited = binding->exported;
        for (size_t j = 0; inherited && j < own; j++) {
            inherited = !str_equal(assignments->items[j].name, binding->name);
        }
        if (inherited && afford_upkeep(resolver, sizeof(ShellAssignment))) {
            const bool known = !resolver->lost && !binding->array;
            const ShellWord value = known ? binding->value.word : value_unknown().word;
            VECTOR_PUSH(resolver->arena, assignments, (ShellAssignment){binding->name, value});
        }
    }
}

const char *variable_named_by(Resolver *resolver, const char *text_or_null)
{
    if (!text_or_null) {
        resolver_set_opaque(resolver, "uses a variable whose name is computed");
        flow_after_unseen_code(resolver);
        return NULL;
    }
    const size_t length = syntax_name_length(text_or_null);
    const char *name = str_copy_n(resolver->arena, text_or_null, length);
    const char *rest = text_or_null + length;
    if (rest[0] == '[' && !str_equal(rest, "[@]")) {
        const Binding *binding = flow_find(&resolver->flow, name, false);
        if (!binding || !binding->associative || strpbrk(rest, "$`")) {
            arithmetic_evaluate_text(resolver, rest, false);
        }
    }
    return name;
}
