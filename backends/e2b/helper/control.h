/* E2B's control plane: making sandboxes, their network rules and their lifetimes. */
#pragma once

#include "backends/e2b/helper/service.h"
#include "backends/e2b/slot.h"

/* A sandbox in use lives this long after the last word from here. */
enum { LEASE_S = 15 * 60 };

/* The rules for granted destinations, as JSON. Equal rules give equal text. */
const char *control_rules(Arena *arena, const Strings *destinations);

/* Sets the id, token and domain. The id is set whenever a sandbox was made, even on failure. */
bool control_create(Service *service, const char *template, const char *rules, Sandbox *sandbox,
                    Error *error) MUST_CHECK;

bool control_set_rules(Service *service, const Sandbox *sandbox, const char *rules, Error *error)
    MUST_CHECK;

/* Has it destroyed `seconds` from now. `gone`, unless NULL, says that it failed for having expired.
 */
bool control_set_lifetime(Service *service, const Sandbox *sandbox, int64_t seconds, bool *gone,
                          Error *error) MUST_CHECK;

/* One that has expired is no failure. */
bool control_destroy(Service *service, const Sandbox *sandbox, Error *error) MUST_CHECK;
