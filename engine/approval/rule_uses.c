#include "engine/approval/rule_uses.h"

#include "engine/base/clock.h"
#include "engine/store/database.h"

/* They are counters, because a table of their own would cost every run the parsing of it. */
typedef struct {
    const char *count;
    const char *last;
} CounterNames;

/* Keyed, because a rule may spell out a secret. */
static CounterNames names_for(const Store *store, Arena *arena, const char *identity)
{
    const Signature hash = KEY_SIGN(&store->key, "rule", signed_string(identity));
    const char *hex = signature_to_hex(arena, &hash);
    return (CounterNames){str_format(arena, "rule_uses:%s", hex),
                          str_format(arena, "rule_last_used:%s", hex)};
}

bool rule_uses_count(Store *store, Arena *arena, const Strings *identities, Error *error)
{
    for (size_t i = 0; i < identities->count; i++) {
        const CounterNames names = names_for(store, arena, identities->items[i]);
        int64_t count = 0;
        if (!counter_get(store, names.count, &count, error) ||
            !counter_set(store, names.count, count + (count < INT64_MAX), error) ||
            !counter_set(store, names.last, clock_wall_ms(), error)) {
            return false;
        }
    }
    return true;
}

bool rule_uses_read(Store *store, const Rules *rules, RuleUses *uses, Error *error)
{
    if (!transaction_begin_read(store, error)) {
        return false;
    }
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    bool read = true;
    for (size_t i = 0; read && i < rules->count; i++) {
        const CounterNames names =
            names_for(store, scratch, rule_identity(scratch, &rules->items[i]));
        read = counter_get(store, names.count, &uses[i].count, error) &&
               counter_get(store, names.last, &uses[i].last_ms, error);
    }
    return transaction_end(store, read, error);
}
