/* As much of Starlark as a Codex rules file uses: top-level calls whose arguments are strings and
 * lists, and names bound to those. Nothing is evaluated. Private to policy/. */
#pragma once

#include "engine/base/vector.h"

typedef struct StarlarkValue StarlarkValue;

struct StarlarkValue {
    const char *name; /* of an argument or a binding; else NULL */
    const char *text; /* NULL for a list */
    VECTOR(StarlarkValue) items;
};

typedef struct {
    size_t line;
    const char *source;      /* its first line */
    const char *function;    /* NULL for a statement that is more than this reader takes */
    StarlarkValue arguments; /* a list */
} StarlarkStatement;

typedef VECTOR(StarlarkStatement) StarlarkStatements;

/* Fails only where the statements cannot be told apart: an open string or bracket. */
bool starlark_read(Arena *arena, const char *file, const char *text, StarlarkStatements *statements,
                   Error *error) MUST_CHECK;
