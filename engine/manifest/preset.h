/* What a declared tool starts from: presets/tools.yaml, and the owner's own beside the config. */
#pragma once

#include "engine/caps/capability.h"
#include "engine/config/host.h"

typedef struct {
    Capabilities capabilities; /* its paths are as written: ${WORKSPACE} is not yet expanded */
    bool temporary;            /* the tool starts in a temporary workspace, not in the project */
    Strings immutable;         /* "filesystem", "network"... */
} Preset;

/* The preset that a manifest's `base_preset` names, or the default where that is missing. */
bool preset_find(Arena *arena, const Host *host, const DocNode *name, Preset *preset, Error *error)
    MUST_CHECK;

/* Applies a manifest's `overrides`. Paths add to the preset's; the rest replaces. */
bool preset_override(Arena *arena, const DocNode *overrides, Preset *preset, Error *error)
    MUST_CHECK;

/* Fails, at `node`, if the preset makes that field immutable. */
bool preset_allows(const Preset *preset, const char *field, const DocNode *node, Error *error)
    MUST_CHECK;
