/* Approving less than was asked. Results live in the arena, and borrow from the record. */
#pragma once

#include "engine/store/record.h"

/* A zeroed one changes nothing. */
typedef struct {
    CapSet withheld;   /* of the record's diff */
    Strings tightened; /* the keys of the offers to remember as their exact words */
} Narrowing;

/* Why that capability of the record's diff cannot be withheld, as a sentence; or NULL. */
const char *narrowing_obstacle(const Record *record, const Capability *capability);

/* Withholding the workspace's write takes every write inside it, and git's, along. */
bool narrowing_withholds(Arena *arena, const Record *record, const CapSet *withheld,
                         const Capability *capability);

/* Fails when something cannot be withheld, or what is left would give it anyway. */
bool narrowing_check(Arena *arena, const Record *record, const Narrowing *narrowing, Error *error)
    MUST_CHECK;

/* What the run gets, and what a lasting answer stores. */
Capabilities narrowed_capabilities(Arena *arena, const Record *record, const CapSet *withheld);
GrantOffers narrowed_offers(Arena *arena, const Record *record, const Narrowing *narrowing);
