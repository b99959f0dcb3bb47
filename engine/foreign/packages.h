/* The owner's settings for package managers, without their credentials. data/packages.yaml lists
 * what is kept. Results live in the arena. */
#pragma once

#include "engine/caps/places.h"
#include "engine/foreign/settings_file.h"

typedef enum { TOOL_NPM, TOOL_PIP, TOOL_UV, TOOL_CARGO, TOOL_GO, PACKAGE_TOOLS } PackageTool;

typedef struct {
    const char *path;   /* where the tool looks for it inside a sandbox */
    const char *source; /* the owner's file */
    const char *content;
} SettingsCopy;

typedef struct {
    const char *path;   /* where the tool looks for it inside a sandbox */
    const char *source; /* the owner's, which may not exist */
} PackageCache;

typedef struct {
    PackageTool tool;
    Settings settings;   /* those that are kept, weakest first */
    Settings unfiltered; /* all of them, with their credentials: never passed on */
    Strings variables;   /* those that are kept of the environment, as NAME=value */
    VECTOR(SettingsCopy) copies;
    VECTOR(PackageCache) caches;
} Packages;

/* From the system's files, the owner's, and the host's environment. */
Packages packages_read(Arena *arena, const Places *places, PackageTool tool);

/* The same with what one command adds: the project's files for `directory`, and NAME=value
 * `assignments`. Neither has a say in `copies` or `caches`. */
Packages packages_read_for(Arena *arena, const Places *places, PackageTool tool,
                           const char *directory, const Strings *assignments);

/* The first value of the strongest setting with this name, or NULL. */
const char *packages_get(Arena *arena, const Packages *packages, const char *name);

/* The registries' URLs, and the absolute paths that the settings name. */
Strings packages_addresses(Arena *arena, const Packages *packages);
Strings packages_paths(Arena *arena, const Packages *packages);

/* A workspace has this many private layers over a cache, for runs at the same time. */
enum { CACHE_LAYERS = 4 };

/* The directory in `workspace_cache` behind a layer of the cache at `path`. */
const char *cache_layer_directory(Arena *arena, const Host *host, const char *workspace_cache,
                                  const char *path, size_t layer);
