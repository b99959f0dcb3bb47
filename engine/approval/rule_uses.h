/* How often each rule has decided a request. A rule is known by rule_identity(), so its count
 * survives a move within or between files. */
#pragma once

#include "engine/config/rule.h"
#include "engine/store/store.h"

typedef struct {
    int64_t count;
    int64_t last_ms; /* 0 if never */
} RuleUses;

/* One step of the caller's write transaction. With no identities it does nothing. */
bool rule_uses_count(Store *store, Arena *arena, const Strings *identities, Error *error)
    MUST_CHECK;

/* Fills one of `uses` for each rule. */
bool rule_uses_read(Store *store, const Rules *rules, RuleUses *uses, Error *error) MUST_CHECK;
