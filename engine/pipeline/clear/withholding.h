/* Whether a backend can really keep from a run what the owner has withheld. */
#pragma once

#include "engine/approval/narrowing.h"

/* `guards` are those of the record's backend. Fails, saying what would get through. */
bool withholding_check(Arena *arena, const Record *record, const CapSet *withheld, unsigned guards,
                       Error *error) MUST_CHECK;
