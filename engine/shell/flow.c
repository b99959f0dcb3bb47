/* What is certain about the shell at one point, and what is left of it where paths meet. */
#include "engine/shell/resolver.h"

#include <string.h>

enum { MOST_BINDINGS = 256 };

static bool is_named(const Binding *binding_or_null, const char *name, bool is_function)
{
    const Binding *binding = binding_or_null;
    return binding && binding->is_function == is_function && strcmp(binding->name, name) == 0;
}

/* The position of a binding, or the count. */
static size_t position_of(const Bindings *bindings, const char *name, bool is_function)
{
    size_t at = 0;
    while (at < bindings->count && !is_named(bindings->items[at], name, is_function)) {
        at++;
    }
    return at;
}

const Binding *flow_find(const Flow *flow, const char *name, bool is_function)
{
    const size_t at = position_of(flow->bindings, name, is_function);
    return at < flow->bindings->count ? flow->bindings->items[at] : NULL;
}

/* A copy with room for more, or NULL once the resolver has given up. */
static Bindings *copy_bindings(Resolver *resolver, const Bindings *bindings, size_t room)
{
    const size_t item_size = sizeof(const Binding *[1]);
    const size_t size = sizeof(Bindings) + (bindings->count + room) * item_size;
    if (bindings->count > MOST_BINDINGS) {
        resolver_give_up(resolver, "sets too many variables to follow");
    }
    if (resolver->lost || !afford_upkeep(resolver, size)) {
        return NULL;
    }
    return memcpy(arena_alloc(resolver->arena, size), bindings,
                  sizeof(Bindings) + bindings->count * item_size);
}

static const Binding *keep(Resolver *resolver, const Binding *binding)
{
    return memcpy(ARENA_NEW(resolver->arena, Binding), binding, sizeof *binding);
}

void flow_bind(Resolver *resolver, const Binding *binding)
{
    Bindings *bindings = copy_bindings(resolver, resolver->flow.bindings, 1);
    if (!bindings) {
        return;
    }
    const size_t at = position_of(bindings, binding->name, binding->is_function);
    bindings->items[at] = keep(resolver, binding);
    bindings->count += at == bindings->count;
    resolver->flow.bindings = bindings;
}

void flow_unbind(Resolver *resolver, const char *name)
{
    Bindings *bindings = copy_bindings(resolver, resolver->flow.bindings, 0);
    if (!bindings) {
        return;
    }
    const size_t at = position_of(bindings, name, false);
    if (at < bindings->count) {
        bindings->items[at] = bindings->items[--bindings->count];
    }
    resolver->flow.bindings = bindings;
}

static bool binding_covers(const Binding *left, const Binding *right)
{
    return value_covers(&left->value, &right->value) &&
           (!left->value.elements || left->value.elements == right->value.elements) &&
           (!left->definition ||
            (right->definition && left->definition->node == right->definition->node)) &&
           left->perhaps >= right->perhaps && left->exported >= right->exported &&
           left->array >= right->array && left->associative <= right->associative &&
           left->integer >= right->integer && left->filtered >= right->filtered;
}

/* Returns `left` itself when nothing is added to it. `right` is NULL where there is no binding. */
static const Binding *merge_binding(Resolver *resolver, const Binding *left, const Binding *right)
{
    if (left == right) {
        return left;
    }
    const Binding absent = {
        .value = value_unknown(), .definition = left->definition, .perhaps = true};
    right = right ? right : &absent;
    const bool adds_sources = right->value.sources.count && !left->value.sources.count;
    if (!afford_upkeep(resolver, sizeof(Binding) + left->value.word.known_length) ||
        (binding_covers(left, right) && !adds_sources)) {
        return left;
    }
    Binding merged = *left;
    merged.value = value_either(&left->value, &right->value);
    merged.value.sources = (ShellIndexes){0};
    resolver_add_sources(resolver, &merged.value.sources, &left->value.sources);
    resolver_add_sources(resolver, &merged.value.sources, &right->value.sources);
    if (!left->definition || !right->definition ||
        left->definition->node != right->definition->node) {
        merged.definition = NULL;
    }
    merged.perhaps |= right->perhaps;
    merged.exported |= right->exported;
    merged.array |= right->array;
    merged.associative &= right->associative;
    merged.integer |= right->integer;
    merged.filtered |= right->filtered;
    return keep(resolver, &merged);
}

/* Related flows mostly keep their bindings in the same places. */
static const Binding *counterpart(const Flow *flow, const Binding *binding, size_t likely_at)
{
    const Binding *likely =
        likely_at < flow->bindings->count ? flow->bindings->items[likely_at] : NULL;
    if (is_named(likely, binding->name, binding->is_function)) {
        return likely;
    }
    return flow_find(flow, binding->name, binding->is_function);
}

static const Bindings *merge_bindings(Resolver *resolver, const Flow *left, const Flow *right)
{
    Bindings *merged = copy_bindings(resolver, left->bindings, right->bindings->count);
    if (!merged) {
        return left->bindings;
    }
    bool changed = false;
    for (size_t i = 0; i < left->bindings->count; i++) {
        const Binding *binding = left->bindings->items[i];
        merged->items[i] = merge_binding(resolver, binding, counterpart(right, binding, i));
        changed |= merged->items[i] != binding;
    }
    for (size_t i = 0; i < right->bindings->count; i++) {
        const Binding *binding = right->bindings->items[i];
        if (!counterpart(left, binding, i)) {
            merged->items[merged->count++] = merge_binding(resolver, binding, NULL);
            changed = true;
        }
    }
    return changed ? merged : left->bindings;
}

Flow flow_merge(Resolver *resolver, const Flow *left, const Flow *right)
{
    if (!right->reachable) {
        return *left;
    }
    if (!left->reachable) {
        return *right;
    }
    Flow merged = *left;
    if (left->bindings != right->bindings) {
        merged.bindings = merge_bindings(resolver, left, right);
    }
    merged.where = directory_merge(resolver, left->where, right->where);
    merged.previous = left->previous == right->previous ? left->previous : NULL;
    merged.pushed = left->pushed == right->pushed ? left->pushed : NULL;
    merged.parameters = left->parameters == right->parameters ? left->parameters : NULL;
    merged.forgotten |= right->forgotten;
    merged.exports_all |= right->exports_all;
    merged.globs_differ |= right->globs_differ;
    return merged;
}

bool flow_same(const Flow *left, const Flow *right)
{
    return left->bindings == right->bindings && left->where == right->where &&
           left->previous == right->previous && left->pushed == right->pushed &&
           left->parameters == right->parameters && left->forgotten == right->forgotten &&
           left->exports_all == right->exports_all && left->globs_differ == right->globs_differ;
}

Flow flow_unreachable(const Flow *flow)
{
    Flow unreachable = *flow;
    unreachable.reachable = false;
    return unreachable;
}

Exits flow_exits(const Resolver *resolver)
{
    return (Exits){resolver->flow, resolver->flow};
}

void flow_continue(Resolver *resolver, Exits exits)
{
    resolver->flow = flow_merge(resolver, &exits.success, &exits.failure);
}

static void forget(Resolver *resolver, bool functions_too)
{
    Flow *flow = &resolver->flow;
    Bindings *bindings = copy_bindings(resolver, flow->bindings, 0);
    for (size_t i = 0; bindings && i < bindings->count; i++) {
        if (functions_too || !bindings->items[i]->is_function) {
            bindings->items[i] = merge_binding(resolver, bindings->items[i], NULL);
        }
    }
    flow->bindings = bindings ? bindings : flow->bindings;
    flow->where = directory_or_elsewhere(resolver, flow->where);
    flow->previous = NULL;
    flow->pushed = NULL;
    flow->parameters = NULL;
    flow->forgotten = true;
}

void flow_forget_values(Resolver *resolver)
{
    forget(resolver, false);
}

void flow_after_unseen_code(Resolver *resolver)
{
    forget(resolver, true);
    resolver->hidden_calls = true;
}

/* After a failed expansion bash drops the rest of the line, and goes on with the next. */
void flow_may_abandon_line(Resolver *resolver)
{
    resolver->abandoned = flow_merge(resolver, &resolver->abandoned, &resolver->flow);
}
