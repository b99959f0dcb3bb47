/* The program and the files that a tool's command names, found and hashed. */
#pragma once

#include "engine/caps/places.h"
#include "engine/manifest/manifest.h"

typedef struct {
    size_t position;      /* in the command */
    const char *argument; /* the absolute path that takes the word's place */
    const char *path;     /* where that leads */
    const char *hash;
    const char *stamp; /* the file's identity, size and times; NULL if too fresh to rely on */
    bool runs;         /* a program or its script: only these are readable without being declared */
} Pin;

typedef VECTOR(Pin) Pins;

/* The program comes first. A file whose stamp is among `known` is not read again. */
bool pins_find(Arena *arena, const Places *places, const Manifest *manifest,
               const char *search_path, const Pins *known, Pins *pins, Error *error) MUST_CHECK;

/* A collision-resistant hash, in hex. */
const char *pins_hash(Arena *arena, const Text *content);
