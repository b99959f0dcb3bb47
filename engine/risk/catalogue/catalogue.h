/* The analyser's data: programs and blocked patterns.
 * Private to engine/risk and its tests. */
#pragma once

#include "engine/risk/catalogue/entry.h"

#define CATALOGUE_DIRECTORY "data/catalogue/"

/* One row of data/blocked.yaml. Every condition that is given must hold. */
typedef struct {
    const char *reason;
    Strings commands; /* globs for the program and its subcommands, joined by spaces */
    Strings words;    /* flags or operands, of which one is present */
    Strings removes;  /* paths that go, alone or with a tree around them */
    Strings writes;   /* globs */
} BlockedPattern;

typedef struct RecentLookup RecentLookup;

struct Catalogue {
    Arena *arena;
    const DocNode *owners_file;
    EntryTable owners;
    EntryTable bundled; /* empty until it is needed */
    size_t lookups;
    RecentLookup *recent; /* a cache in front of `bundled` */
    VECTOR(BlockedPattern) blocked;
};

/* The entry for a program's spelling, and the catalogue's name for it. NULL if there is none. */
const Entry *catalogue_find(Catalogue *catalogue, const char *spelling, const char **name);
