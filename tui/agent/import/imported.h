/* The rules that an import has found so far, and what it has left out. */
#pragma once

#include "engine/config/rule.h"

typedef struct {
    Rules rules;
    Strings left_out;   /* one line each: what could not be carried over, and why */
    const char *unread; /* where a Codex file has a statement that would have to be run; or NULL */
    bool for_one_call;  /* the rules are applied at once, so they need not fit rules.yaml */
} Import;

/* Both agents let the strictest match win, so an imported allow gets a lower priority. */
void import_add(Arena *arena, Import *import, Rule rule);

/* Mends a file whose lines end in a carriage return alone. */
const char *import_with_line_feeds(Arena *arena, const char *text);
