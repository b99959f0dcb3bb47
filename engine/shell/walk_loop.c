/* Loops. A short list of words is unrolled. Otherwise the body is walked again until its start
 * allows for everything that its end can bring, and only that last pass is kept. */
#include "engine/shell/resolver.h"

enum { MOST_UNROLLED = 16 };

/* One round, from the resolver's flow to the start of the next. `item` is a for's word. */
static void walk_round(Resolver *resolver, const Node *node, const Value *item)
{
    Loop *loop = resolver->loop;
    loop->continued = flow_unreachable(&resolver->flow);
    if (node->kind == NODE_WHILE) {
        const Exits tested = walk_node(resolver, node->condition);
        loop->broken =
            flow_merge(resolver, &loop->broken, node->negated ? &tested.success : &tested.failure);
        resolver->flow = node->negated ? tested.failure : tested.success;
    } else if (node->kind == NODE_COUNT) {
        arithmetic_evaluate(resolver, node->words->next, false);
        loop->broken = flow_merge(resolver, &loop->broken, &resolver->flow);
    } else if (node->name) {
        variable_assign(resolver, node->name, *item);
    }
    if (node->kind == NODE_SELECT) {
        variable_assign(resolver, "REPLY", value_unknown());
        loop->broken = flow_merge(resolver, &loop->broken, &resolver->flow);
    }
    flow_continue(resolver, walk_node(resolver, node->body));
    resolver->flow = flow_merge(resolver, &resolver->flow, &loop->continued);
    if (node->kind == NODE_COUNT) {
        arithmetic_evaluate(resolver, node->words->next->next, false);
    }
}

static void drop_commands_from(Resolver *resolver, size_t count)
{
    if (resolver->script.commands.count > resolver->most_commands) {
        resolver->most_commands = resolver->script.commands.count;
    }
    resolver->script.commands.count = count;
}

/* Any number of rounds, none included. */
static void walk_rounds(Resolver *resolver, const Node *node, const Value *item)
{
    const size_t commands = resolver->script.commands.count;
    const size_t written = resolver->output->count;
    const size_t definitions = resolver->definitions.count;
    for (bool first = true;; first = false) {
        const Flow start = resolver->flow;
        const bool was_lost = resolver->lost;
        walk_round(resolver, node, item);
        resolver->flow = start.reachable ? flow_merge(resolver, &start, &resolver->flow) : start;
        if (resolver->flow.where != start.where && !first) {
            resolver->flow.where = directory_or_elsewhere(resolver, start.where);
        }
        if (was_lost || (!resolver->lost && flow_same(&start, &resolver->flow))) {
            return;
        }
        afford_upkeep(resolver, cost_of_repeating(node->span));
        drop_commands_from(resolver, commands);
        resolver->output->count = written;
        resolver->definitions.count = definitions;
    }
}

static Values loop_items(Resolver *resolver, const Node *node)
{
    Values items = {0};
    for (const Word *word = node->words; word; word = word->next) {
        expand_words(resolver, word, &items);
    }
    if (node->over_parameters || node->kind == NODE_SELECT || !items.count) {
        Value any = value_unknown();
        any.word.may_split = true;
        items = (Values){0};
        VECTOR_PUSH(resolver->arena, &items, any);
    }
    for (size_t i = 0; i < items.count; i++) {
        Value *item = &items.items[i];
        if (item->word.kind == WORD_COMPUTED && item->word.may_split && !item->number) {
            *item = (Value){value_unknown().word, .sources = item->sources};
            item->word.may_split = true;
        }
    }
    return items;
}

static void walk_for(Resolver *resolver, const Node *node)
{
    const Values items = loop_items(resolver, node);
    const bool valid = node->name && !node->name[syntax_name_length(node->name)];
    if (!valid || items.count > MOST_UNROLLED ||
        !afford_detail(resolver, (items.count - 1) * cost_of_repeating(node->span))) {
        Value any = value_any_of(&items);
        any.sources = (ShellIndexes){0};
        for (size_t i = 0; i < items.count; i++) {
            resolver_add_sources(resolver, &any.sources, &items.items[i].sources);
        }
        walk_rounds(resolver, node, &any);
        return;
    }
    if (variable_binding(resolver, node->name).filtered) {
        resolver->loop->broken = resolver->flow; /* a read-only name stops it at once */
    }
    for (size_t i = 0; i < items.count; i++) {
        (items.items[i].word.may_split ? walk_rounds : walk_round)(resolver, node, &items.items[i]);
    }
}

Exits walk_loop(Resolver *resolver, const Node *node)
{
    Loop loop = {.broken = flow_unreachable(&resolver->flow), .outer = resolver->loop};
    resolver->loop = &loop;
    if (node->kind == NODE_FOR || node->kind == NODE_SELECT) {
        walk_for(resolver, node);
    } else {
        if (node->kind == NODE_COUNT) {
            arithmetic_evaluate(resolver, node->words, true);
        }
        walk_rounds(resolver, node, &(Value){.word = value_unknown().word});
    }
    resolver->loop = loop.outer;
    resolver->flow = flow_merge(resolver, &resolver->flow, &loop.broken);
    return flow_exits(resolver);
}
