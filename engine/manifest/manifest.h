/* A tool's manifest, read and checked. Results live in the arena. */
#pragma once

#include "engine/manifest/preset.h"

typedef enum { VALIDATION_FILE, VALIDATION_DIRECTORY, VALIDATION_PATH } Validation;

extern const char *const VALIDATION_NAMES[];

/* A parameter whose value is a path, which the run is given access to. */
typedef struct {
    const char *name;
    CapKind kind; /* CAP_READ or CAP_WRITE */
    Validation validation;
    bool is_list;
} Binding;

typedef struct {
    const char *path;
    Text source;
    const char *name;
    const char *description;
    Strings command; /* with its placeholders */
    const DocNode *command_node;
    VECTOR(size_t) code_words; /* the positions in `command` of programs and their scripts */
    size_t script_word;        /* that of an interpreter's script, or 0 */
    Preset preset;             /* with the overrides applied */
    Strings scope;             /* as written */
    VECTOR(Binding) bindings;
    Strings parameters; /* the names of plain values */
} Manifest;

/* `path` is absolute. A failure names the file, the line and the key. */
bool manifest_load(Arena *arena, const Host *host, const char *path, Manifest *manifest,
                   Error *error) MUST_CHECK;

/* True for what a tool may be called. */
bool manifest_is_name(const char *name);
