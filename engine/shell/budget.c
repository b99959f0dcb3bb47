/* What the resolver may spend, and what happens when it cannot follow the text. */
#include "engine/shell/resolver.h"

enum {
    ALLOWANCE = 1024 * 1024,
    DETAIL_PER_BYTE = 16,
    UPKEEP_PER_BYTE = 64,
    REPEAT_COST_PER_BYTE = 16,
};

void resolver_set_budgets(Resolver *resolver, size_t text_length)
{
    resolver->detail_left = ALLOWANCE + DETAIL_PER_BYTE * text_length;
    resolver->upkeep_left = ALLOWANCE + UPKEEP_PER_BYTE * text_length;
}

size_t cost_of_repeating(Span span)
{
    return (span.end - span.start + 1) * REPEAT_COST_PER_BYTE;
}

bool afford_detail(Resolver *resolver, size_t cost)
{
    if (cost > resolver->detail_left) {
        return false;
    }
    resolver->detail_left -= cost;
    return true;
}

bool afford_upkeep(Resolver *resolver, size_t cost)
{
    if (cost > resolver->upkeep_left) {
        resolver_give_up(resolver, "is too intricate to follow");
        return false;
    }
    resolver->upkeep_left -= cost;
    return true;
}

void resolver_set_opaque(Resolver *resolver, const char *reason)
{
    if (!resolver->script.opaque) {
        resolver->script.opaque = reason;
    }
}

void resolver_give_up(Resolver *resolver, const char *reason)
{
    resolver_set_opaque(resolver, reason);
    resolver->lost = true;
    resolver->hidden_calls = true;
}

void resolver_add_sources(Resolver *resolver, ShellIndexes *list, const ShellIndexes *more)
{
    if (!afford_upkeep(resolver, more->count * (sizeof(size_t) + list->count / 4))) {
        return;
    }
    const size_t earlier = list->count;
    for (size_t i = 0; i < more->count; i++) {
        size_t at = 0;
        while (at < earlier && list->items[at] != more->items[i]) {
            at++;
        }
        if (at == earlier) {
            VECTOR_PUSH(resolver->arena, list, more->items[i]);
        }
    }
}
