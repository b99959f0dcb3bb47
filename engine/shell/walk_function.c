/* Functions. A body is walked at each call, with what is known there. One that is never called, or
 * that could be called where that cannot be seen, is walked at the end with nothing known. */
#include "engine/shell/resolver.h"

enum { DEEPEST_CALL = 8 };

void walk_definition(Resolver *resolver, const Node *node)
{
    Definition *definition = ARENA_NEW(resolver->arena, Definition);
    definition->node = node;
    if (node->name) {
        const Binding binding = {node->name, value_unknown(), true, .definition = definition};
        flow_bind(resolver, &binding);
        /* Bash calls this one by itself. */
        resolver->hidden_calls |= str_equal(node->name, "command_not_found_handle");
    }
    definition->flow = resolver->flow;
    VECTOR_PUSH(resolver->arena, &resolver->definitions, definition);
}

/* The caller's variables come back, but the function may have set them before it hid them. */
static void end_locals(Resolver *resolver, const Call *call, const Flow *caller)
{
    for (size_t i = 0; i < call->locals.count; i++) {
        Binding binding = variable_binding(resolver, call->locals.items[i]);
        const Binding *outer = flow_find(caller, binding.name, false);
        binding.value = value_unknown();
        binding.perhaps = !outer || outer->perhaps;
        binding.associative = false;
        flow_bind(resolver, &binding);
    }
}

static void walk_body(Resolver *resolver, Definition *definition, const Values *parameters)
{
    const Flow caller = resolver->flow;
    Loop *loop = resolver->loop;
    Call *outer_call = resolver->call;
    const char *outer_function = resolver->function;
    Call call = {.returned = flow_unreachable(&caller)};

    resolver->flow.parameters = parameters;
    resolver->loop = NULL;
    resolver->call = &call;
    resolver->function = definition->node->name ? definition->node->name : "";
    resolver->call_depth++;
    definition->running = true;
    flow_continue(resolver, walk_node(resolver, definition->node->body));
    definition->running = false;
    resolver->call_depth--;
    resolver->function = outer_function;
    resolver->call = outer_call;
    resolver->loop = loop;

    resolver->flow = flow_merge(resolver, &resolver->flow, &call.returned);
    resolver->flow.parameters = caller.parameters;
    end_locals(resolver, &call, &caller);
}

Exits walk_call(Resolver *resolver, const Binding *function, const Values *words)
{
    Definition *definition = function->definition;
    if (!definition || definition->running || resolver->call_depth == DEEPEST_CALL ||
        !afford_detail(resolver, cost_of_repeating(definition->node->span))) {
        resolver->hidden_calls = true;
        flow_forget_values(resolver);
        if (!definition || !definition->running) {
            resolver_set_opaque(resolver, "calls a function that cannot be followed");
        }
        return flow_exits(resolver);
    }
    Values *parameters = ARENA_NEW(resolver->arena, Values);
    *parameters = (Values){words->items + 1, words->count - 1, words->count - 1};
    definition->called = true;
    walk_body(resolver, definition, parameters);
    return flow_exits(resolver);
}

static void walk_blind(Resolver *resolver)
{
    for (size_t i = 0; i < resolver->definitions.count; i++) {
        Definition *definition = resolver->definitions.items[i];
        if (!definition->walked_blind && (!definition->called || resolver->hidden_calls)) {
            definition->walked_blind = true;
            resolver->flow = definition->flow;
            flow_forget_values(resolver);
            walk_body(resolver, definition, NULL);
        }
    }
}

void walk_unseen_calls(Resolver *resolver)
{
    walk_blind(resolver);
    walk_blind(resolver); /* the first pass may have found a hidden call */
}
