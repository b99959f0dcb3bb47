/* Declared tools, as their owner reviews them. Results live in the arena, and are hostile text. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/policy/verdict.h"

typedef enum { STAGE_DRAFT, STAGE_TRIAL, STAGE_VERIFIED } Stage;

extern const char *const STAGE_NAMES[];

/* One line of a declaration, or of a diff between two. */
typedef struct {
    char op;           /* '+' or '-' in a diff, else ' ' */
    bool widens;       /* the tool can do more for it, or runs other code */
    const char *kind;  /* "read", "net", "timeout", "command", "script", "parameter"... */
    const char *value; /* for people */
} ToolLine;

typedef VECTOR(ToolLine) ToolLines;

/* Why a tool went back to draft. */
typedef struct {
    const char *reason;      /* a code, such as "path_out_of_scope"; NULL if it never did */
    const char *explanation; /* the same in one sentence */
    const char *requested;   /* the path or parameter, or NULL */
    Strings approved;        /* the paths that were approved then */
    int64_t time_ms;
} Demotion;

typedef struct {
    const char *name;
    const char *description;
    const char *manifest_path;
    const char *version; /* changes with the manifest, its preset, its program and its scripts */
    const char *problem; /* why it cannot be read or approved now, or NULL */
    Stage stage;
    bool rejected; /* a draft that the owner turned down: it waits for nobody until it changes */
    int64_t successes;
    int64_t successes_needed;
    ToolLines declaration;  /* command, preset, scope, parameters */
    ToolLines capabilities; /* preset and overrides resolved, and what each binding may add */
    bool ever_approved;
    ToolLines changes; /* against the last approved version, widenings first */
    Demotion demotion;
} Tool;

typedef VECTOR(Tool) Tools;

/* Drafts first, then by stage and name. Each is as its files are now. */
bool tools_list(Engine *engine, Arena *arena, Tools *tools, Error *error) MUST_CHECK;

/* Draft to trial. `version` is the one that the owner saw: it fails, saying so, if the tool has
 * changed since. These three record an event and wake every Watch. */
bool tool_approve(Engine *engine, const char *name, const char *version, Answerer by, Error *error)
    MUST_CHECK;

/* Marks a draft as turned down. */
bool tool_reject(Engine *engine, const char *name, const char *version, Answerer by, Error *error)
    MUST_CHECK;

/* Trial or verified back to draft. */
bool tool_revoke(Engine *engine, const char *name, Answerer by, Error *error) MUST_CHECK;
