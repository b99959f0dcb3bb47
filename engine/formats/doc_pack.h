/* Part of a document as few bytes, for this very program to read back without parsing YAML. */
#pragma once

#include "engine/base/text.h"
#include "engine/formats/doc.h"

/* Appends the node and all below it, with their lines, but for its child `omitted` (or NULL). */
void doc_pack(Text *packed, const DocNode *node, const DocNode *omitted);

/* A copy in the arena. It checks nothing: the bytes must be exactly what doc_pack() appended. */
const DocNode *doc_unpack(Arena *arena, const char *file, const char *bytes, size_t length);
