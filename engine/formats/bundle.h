/* The YAML files of data/ and presets/, compiled into the program. The build generates the table
 * (cmake/embed_data.c), sorted by name. */
#pragma once

#include "engine/formats/doc.h"

typedef struct {
    const char *name; /* such as "data/paths.yaml" */
    const DocNode *root;
} BundledFile;

extern const BundledFile BUNDLED_FILES[];
extern const size_t BUNDLED_FILE_COUNT;

/* The document with this name, or NULL. */
const DocNode *bundle_find(const char *name);

/* A list of text in a bundled document. The tests hold these documents to their form. */
Strings bundle_strings(Arena *arena, const DocNode *list);
