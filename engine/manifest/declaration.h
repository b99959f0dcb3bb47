/* A tool as its files are now, in the lines that its owner reviews. Results live in the arena. */
#pragma once

#include "engine/manifest/pins.h"

/* One line of a declaration, or of a diff between two. */
typedef struct {
    char op;           /* '+' or '-' in a diff, else ' ' */
    bool widens;       /* the tool can do more for it, or runs other code */
    const char *kind;  /* "read", "net", "timeout", "command", "script", "parameter"... */
    const char *value; /* for people */
} ToolLine;

typedef VECTOR(ToolLine) ToolLines;

typedef struct {
    Manifest manifest;
    Pins pins;
    ToolLines stated;
    ToolLines capabilities;
    ToolLines all;       /* both of those, and the manifest's file */
    const char *version; /* changes with any of it */
} Declaration;

bool declaration_load(Arena *arena, const Places *places, const char *manifest_path,
                      const char *search_path, const Pins *known, Declaration *declaration,
                      Error *error) MUST_CHECK;

/* Widenings first. */
ToolLines declaration_diff(Arena *arena, const ToolLines *before, const ToolLines *after);
