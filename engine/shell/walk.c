/* Lists, pipelines and branches. Code that cannot be reached is walked too, so that every command
 * is listed, but it does not count where paths meet. */
#include "engine/shell/resolver.h"

static Exits walk_here(Resolver *resolver, const Node *node);

/* Walks a node in a copy of the shell, from which nothing comes back. */
static void walk_apart(Resolver *resolver, const Node *node, bool forks)
{
    const Flow flow = resolver->flow;
    const Flow abandoned = resolver->abandoned;
    const ShellIndexes input = resolver->input;
    Loop *loop = resolver->loop;
    Call *call = resolver->call;
    const bool forked = resolver->forks;
    Call inner_call = {.returned = flow_unreachable(&flow)};

    resolver->loop = NULL;
    resolver->call = call ? &inner_call : NULL;
    resolver->forks |= forks;
    walk_here(resolver, node);
    resolver->flow = flow;
    resolver->abandoned = abandoned;
    resolver->input = input;
    resolver->loop = loop;
    resolver->call = call;
    resolver->forks = forked;
}

static void walk_into(Resolver *resolver, const Node *node, ShellIndexes *output, bool forks)
{
    ShellIndexes *outer = resolver->output;
    resolver->output = output;
    walk_apart(resolver, node, forks);
    resolver->output = outer;
}

void walk_subshell(Resolver *resolver, const Node *body, ShellIndexes *output)
{
    walk_into(resolver, body, output, false);
}

static Exits walk_list(Resolver *resolver, const Node *list)
{
    Exits exits = flow_exits(resolver);
    for (const Node *item = list->body; item; item = item->next) {
        flow_continue(resolver, exits);
        exits = walk_node(resolver, item);
    }
    return exits;
}

static Exits walk_chain(Resolver *resolver, const Node *chain)
{
    Exits exits = walk_node(resolver, chain->body);
    for (const Node *link = chain->body->next; link; link = link->next) {
        resolver->flow = link->after_failure ? exits.failure : exits.success;
        const Exits next = walk_node(resolver, link);
        if (link->after_failure) {
            exits = (Exits){flow_merge(resolver, &exits.success, &next.success), next.failure};
        } else {
            exits = (Exits){next.success, flow_merge(resolver, &next.failure, &exits.failure)};
        }
    }
    return exits;
}

static Exits walk_pipeline(Resolver *resolver, const Node *pipeline)
{
    if (!pipeline->body->next) {
        const Exits exits = walk_node(resolver, pipeline->body);
        return (Exits){exits.failure, exits.success}; /* it is a pipeline only for its ! */
    }
    const ShellIndexes input = resolver->input;
    for (const Node *stage = pipeline->body; stage; stage = stage->next) {
        ShellIndexes written = {0};
        walk_into(resolver, stage, stage->next ? &written : resolver->output, true);
        resolver->input = written;
    }
    resolver->input = input;
    return flow_exits(resolver);
}

static void add_branch(Resolver *resolver, Exits *exits, Exits branch)
{
    exits->success = flow_merge(resolver, &exits->success, &branch.success);
    exits->failure = flow_merge(resolver, &exits->failure, &branch.failure);
}

static Exits no_exits(const Resolver *resolver)
{
    const Flow none = flow_unreachable(&resolver->flow);
    return (Exits){none, none};
}

static Exits walk_if(Resolver *resolver, const Node *node)
{
    Exits exits = no_exits(resolver);
    for (const Node *clause = node->body; clause; clause = clause->next) {
        Exits tested = {resolver->flow, flow_unreachable(&resolver->flow)};
        if (clause->condition) {
            tested = walk_node(resolver, clause->condition);
        }
        resolver->flow = tested.success;
        add_branch(resolver, &exits, walk_node(resolver, clause->body));
        resolver->flow = tested.failure;
    }
    exits.success = flow_merge(resolver, &exits.success, &resolver->flow);
    return exits;
}

static Exits walk_case(Resolver *resolver, const Node *node)
{
    Exits exits = no_exits(resolver);
    expand_text(resolver, node->words);
    for (const Node *clause = node->body; clause; clause = clause->next) {
        for (const Word *pattern = clause->words; pattern; pattern = pattern->next) {
            expand_text(resolver, pattern);
        }
        const Flow unmatched = resolver->flow;
        const Exits branch = walk_node(resolver, clause->body);
        add_branch(resolver, &exits, branch);
        resolver->flow = unmatched;
        if (clause->falls_through) {
            flow_continue(resolver, branch);
            resolver->flow = flow_merge(resolver, &resolver->flow, &unmatched);
        }
    }
    add_branch(resolver, &exits, flow_exits(resolver));
    return exits;
}

static void walk_test(Resolver *resolver, const Node *node)
{
    for (const Word *operand = node->words; operand; operand = operand->next) {
        if (operand->use == OPERAND_ARITHMETIC) {
            arithmetic_evaluate(resolver, operand, false);
            continue;
        }
        const Value value = expand_text(resolver, operand);
        if (operand->use == OPERAND_VARIABLE) {
            variable_named_by(resolver, value_text(&value));
        }
    }
}

static void walk_coprocess(Resolver *resolver, const Node *node)
{
    ShellIndexes written = {0};
    walk_into(resolver, node->body, &written, true);
    variable_assign_array(resolver, node->name, value_unknown());
    variable_assign(resolver, str_format(resolver->arena, "%s_PID", node->name), value_unknown());
}

static Exits walk_compound(Resolver *resolver, const Node *node)
{
    switch (node->kind) {
    case NODE_LIST:
        return walk_list(resolver, node);
    case NODE_CHAIN:
        return walk_chain(resolver, node);
    case NODE_PIPELINE:
        return walk_pipeline(resolver, node);
    case NODE_IF:
        return walk_if(resolver, node);
    case NODE_CASE:
        return walk_case(resolver, node);
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_SELECT:
    case NODE_COUNT:
        return walk_loop(resolver, node);
    case NODE_SUBSHELL:
        walk_apart(resolver, node->body, false);
        break;
    case NODE_FUNCTION:
        walk_definition(resolver, node);
        break;
    case NODE_COPROCESS:
        walk_coprocess(resolver, node);
        break;
    case NODE_TEST:
        walk_test(resolver, node);
        break;
    case NODE_ARITHMETIC:
        arithmetic_evaluate(resolver, node->words, true);
        break;
    case NODE_SIMPLE:
    case NODE_CLAUSE:
        break; /* walked by their callers */
    }
    return flow_exits(resolver);
}

static Exits walk_redirected(Resolver *resolver, const Node *node)
{
    const ShellIndexes input = resolver->input;
    walk_redirections(resolver, node);
    const Flow before = resolver->flow;
    Exits exits = walk_compound(resolver, node);
    resolver->input = input;
    exits.failure = flow_merge(resolver, &exits.failure, &before); /* it may never start */
    return exits;
}

/* Walks each >( ) from `first` on. They read what the output gained from `written_from` on. */
static void walk_readers(Resolver *resolver, size_t first, size_t written_from)
{
    const ShellIndexes input = resolver->input;
    const size_t count = resolver->output->count - written_from;
    ShellIndexes *output = resolver->output;
    resolver->input = (ShellIndexes){count ? output->items + written_from : NULL, count, count};
    for (size_t i = first; i < resolver->readers.count; i++) {
        const Reader reader = resolver->readers.items[i];
        resolver->flow = reader.flow;
        walk_apart(resolver, reader.body, true);
    }
    resolver->readers.count = first;
    resolver->input = input;
}

static Exits walk_here(Resolver *resolver, const Node *node)
{
    const size_t first_reader = resolver->readers.count;
    const size_t written_from = resolver->output->count;
    const Exits exits = node->kind == NODE_SIMPLE ? walk_simple(resolver, node)
                        : node->redirections      ? walk_redirected(resolver, node)
                                                  : walk_compound(resolver, node);
    if (resolver->readers.count > first_reader) {
        walk_readers(resolver, first_reader, written_from);
    }
    return exits;
}

Exits walk_node(Resolver *resolver, const Node *node)
{
    if (!node->background) {
        return walk_here(resolver, node);
    }
    walk_apart(resolver, node, true);
    return flow_exits(resolver);
}
