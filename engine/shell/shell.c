#include "engine/shell/resolver.h"

#include <string.h>

static const Values *given_parameters(Arena *arena, const ShellWords *words)
{
    if (!words->count || words->items[0].may_split) {
        return NULL;
    }
    Values *parameters = ARENA_NEW(arena, Values);
    for (size_t i = 1; i < words->count; i++) {
        VECTOR_PUSH(arena, parameters, value_from_word(&words->items[i]));
    }
    return parameters;
}

static void start_flow(Resolver *resolver)
{
    static const Bindings NONE = {0};
    const ShellContext *context = resolver->context;
    Whereabouts *where = ARENA_NEW(resolver->arena, Whereabouts);
    *where = (Whereabouts){context->directories,
                           context->directory_unknown || !context->directories.count};
    resolver->flow = (Flow){
        .bindings = &NONE,
        .where = where,
        .parameters = given_parameters(resolver->arena, &context->parameters),
        .reachable = true,
        .forgotten = context->variables_unknown,
    };
    for (size_t i = 0; i < context->assignments.count; i++) {
        const ShellAssignment *assignment = &context->assignments.items[i];
        Binding binding = {assignment->name, value_from_word(&assignment->value), .exported = true};
        const Binding *repeated = flow_find(&resolver->flow, assignment->name, false);
        if (repeated) {
            binding.value = value_either(&binding.value, &repeated->value);
        }
        /* A new shell resets these, and eval does not. */
        if (str_equal(binding.name, "PWD") || str_equal(binding.name, "IFS")) {
            binding.value = value_unknown();
        }
        flow_bind(resolver, &binding);
    }
    for (size_t i = 0; i < context->unexported.count; i++) {
        const ShellAssignment *variable = &context->unexported.items[i];
        flow_bind(resolver,
                  &(Binding){.name = variable->name, .value = value_from_word(&variable->value)});
    }
}

static void walk_lines(Resolver *resolver, const Node *lines)
{
    for (const Node *line = lines; line; line = line->next) {
        if (resolver->has_aliases) { /* sh applies them from the next line on */
            resolver_set_opaque(resolver, "defines an alias that could change its later lines");
        }
        resolver->abandoned = flow_unreachable(&resolver->flow);
        flow_continue(resolver, walk_node(resolver, line));
        resolver->flow = flow_merge(resolver, &resolver->flow, &resolver->abandoned);
    }
    walk_unseen_calls(resolver);
}

static void clamp_indexes(ShellIndexes *indexes, size_t count)
{
    for (size_t i = 0; i < indexes->count; i++) {
        indexes->items[i] = indexes->items[i] < count ? indexes->items[i] : count - 1;
    }
}

/* A variable can carry an index out of a loop's dropped pass, which may have been longer. */
static void clamp_sources(Resolver *resolver)
{
    const size_t count = resolver->script.commands.count;
    for (size_t i = 0; resolver->most_commands > count && i < count; i++) {
        ShellCommand *command = &resolver->script.commands.items[i];
        clamp_indexes(&command->words_from, count);
        if (afford_upkeep(resolver, command->input_from.count)) {
            clamp_indexes(&command->input_from, count);
        } else {
            command->input_from = (ShellIndexes){0};
        }
    }
}

ShellScript shell_read(Arena *arena, const char *text, const ShellContext *context)
{
    const size_t length = strnlen(text, SHELL_MAX_BYTES + 1);
    if (length > SHELL_MAX_BYTES) {
        return (ShellScript){.status = SHELL_TOO_LARGE, .problem = "longer than 1 MiB"};
    }
    if (context->depth > SHELL_MAX_DEPTH) {
        const char *problem = str_format(arena, "nested deeper than %d levels", SHELL_MAX_DEPTH);
        return (ShellScript){.status = SHELL_TOO_LARGE, .problem = problem};
    }
    const SyntaxTree tree = syntax_parse(arena, text, length, context->depth);
    ShellIndexes printed = {0};
    Resolver resolver = {
        .arena = arena,
        .context = context,
        .script = {.status = tree.status, .problem = tree.problem, .plain = tree.plain},
        .output = &printed,
    };
    if (tree.ambiguous) {
        resolver_set_opaque(&resolver, "has a redirection that bash could read in another way");
    }
    resolver_set_budgets(&resolver, length);
    start_flow(&resolver);
    walk_lines(&resolver, tree.lines);
    clamp_sources(&resolver);
    return resolver.script;
}
