/* Builds a change set. Nothing may be writing to `files` any more. Entries there that their owner
 * cannot read are made readable, so a tree can be scanned only once: the set has the true modes. */
#pragma once

#include "engine/caps/places.h"
#include "engine/changes/changes.h"

/* How a tree stands for the new state of the workspace. Each test is given an entry of the tree. */
typedef struct {
    /* It marks a deletion. */
    bool (*is_deletion)(int directory, const char *name, const Node *node);
    /* The open directory lists all its entries, so that what it lacks was deleted. */
    bool (*is_complete)(int directory);
    /* The open file began as a copy of one in the workspace. */
    bool (*is_copy)(int file);
} TreeFormat;

/* Compares `files` with the workspace of `places`. What changed in the workspace after `began_ns`
 * is marked stale. The root of `files` stands for the workspace's own, mode included. */
bool scan_tree(Arena *arena, const Places *places, const TreeFormat *format, const char *files,
               int64_t began_ns, ChangeSet *set, Error *error) MUST_CHECK;

/* For the upper directory of an overlay mounted with `userxattr`, and so without metacopy or
 * redirects. It looks only at the parts of the workspace that the upper directory names. */
bool scan_overlay(Arena *arena, const Places *places, const char *upper, int64_t began_ns,
                  ChangeSet *set, Error *error) MUST_CHECK;
