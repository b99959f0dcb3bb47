/* Declared tools, as their owner reviews them. Results live in the arena, and are hostile text. */
#pragma once

#include "engine/approval/trust.h"
#include "engine/pipeline/engine.h"

typedef enum { STAGE_DRAFT, STAGE_TRIAL, STAGE_VERIFIED } Stage;

extern const char *const STAGE_NAMES[];

typedef struct {
    const char *name;
    const char *description;
    const char *manifest_path;
    Manifest manifest;   /* the one that `version` covers; zeroed when there is a problem */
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

/* Fails when there is no such tool. Like the list, it returns one that has changed to draft. */
bool tool_get(Engine *engine, Arena *arena, const char *name, Tool *tool, Error *error) MUST_CHECK;

/* Declares the tool of a manifest, which stays where it is. A bad one changes nothing. */
bool tool_add(Engine *engine, Arena *arena, const char *file, Tool *tool, Error *error) MUST_CHECK;

/* Draft to trial. `version` is the one that the owner saw: it fails, saying so, if the tool has
 * changed since. These three record an event and wake every Watch. */
bool tool_approve(Engine *engine, const char *name, const char *version, Answerer by, Error *error)
    MUST_CHECK;

/* Marks a draft as turned down. */
bool tool_reject(Engine *engine, const char *name, const char *version, Answerer by, Error *error)
    MUST_CHECK;

/* Trial or verified back to draft. */
bool tool_revoke(Engine *engine, const char *name, Answerer by, Error *error) MUST_CHECK;
