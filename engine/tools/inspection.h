/* A stored tool, held against its files as they are now. */
#pragma once

#include "engine/approval/trust.h"

typedef struct {
    Trust trust;
    Declaration declaration;
    const char *problem; /* why there is no declaration, or NULL */
    bool demoted;        /* it has changed, and this inspection returned it to draft */
} Inspection;

/* With the places of a run, looks for the files as that run would. With NULL, as they were last
 * looked for. Fails when there is no such tool, as when `store` is NULL. */
bool inspect_tool(Store *store, Arena *arena, const Config *config, const char *name,
                  const Places *run_places, Inspection *inspection, Error *error) MUST_CHECK;

/* The origin of a tool that is added or run here. */
ToolOrigin inspect_origin(const Places *places, const char *manifest_path);
