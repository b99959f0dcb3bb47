/* What a tool must declare, before it is written as a manifest. Private to the learn files. */
#pragma once

#include "engine/denials/attempt.h"
#include "engine/manifest/manifest.h"

typedef struct {
    Binding binding;
    const char *path; /* that it had in this run */
} LearnedBinding;

typedef struct {
    Arena *arena;
    const Observation *seen;
    Strings command; /* with placeholders */
    Strings code;    /* its programs and scripts, which a tool can read undeclared */
    VECTOR(LearnedBinding) bindings;
    CapSet paths;    /* none includes another */
    CapSet left_out; /* guarded paths, and sockets */
    bool in_project; /* it finds files from its working directory */
} LearnedManifest;

/* learn_command.c: fills in `command`, `code` and `bindings`. */
bool learned_read_command(LearnedManifest *learned, const Strings *argv, Error *error) MUST_CHECK;

/* learn_paths.c: then the rest. */
void learned_read_paths(LearnedManifest *learned, const Strings *argv);

/* A resolved path as a manifest writes it: from ${WORKSPACE} where it can be. */
const char *learned_path(const LearnedManifest *learned, const char *path);
