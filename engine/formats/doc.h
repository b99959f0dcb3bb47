/* A YAML document as a read-only tree.
 *
 * A document is one block of memory whose nodes refer to each other by offset. So the files of
 * data/ and presets/ are compiled into the program in this very form, and cost nothing to open.
 * The accessors lend, and treat NULL as an empty node. doc_value.h reads typed values. */
#pragma once

#include "engine/base/vector.h"

#include <stdint.h>

enum {
    DOC_MAX_BYTES = 1024 * 1024,
    DOC_MAX_DEPTH = 32,
    DOC_MAX_NODES = 200000, /* counted after aliases are expanded */
};

typedef enum { DOC_EMPTY, DOC_SCALAR, DOC_LIST, DOC_MAP } DocKind;

/* Only the reader and the build's embedding step touch these fields. */
typedef struct {
    uint32_t kind;
    uint32_t line;
    uint32_t count;
    uint32_t file; /* this and the next two: bytes from this node, or 0 for none */
    uint32_t key;
    uint32_t content; /* the text, or the first child */
} DocNode;

/* Reads UTF-8, or UTF-16 with its byte order mark, and expands anchors and merge keys. A syntax
 * error, a duplicate key or a passed limit gives NULL and "file:line: cause". */
const DocNode *doc_parse(Arena *arena, const char *file, const char *bytes, size_t length,
                         Error *error) MUST_CHECK;

/* The same from a file. With `optional`, a missing file reads as an empty document. */
const DocNode *doc_load(Arena *arena, const char *path, bool optional, Error *error) MUST_CHECK;

DocKind doc_kind(const DocNode *node);
const char *doc_text(const DocNode *node); /* NULL unless it is a scalar */
const char *doc_key(const DocNode *node);  /* NULL unless it is in a map */
const char *doc_file(const DocNode *node);
size_t doc_count(const DocNode *node); /* of a list's or a map's children */
const DocNode *doc_at(const DocNode *node, size_t index);

/* The child with exactly this key, or NULL. */
const DocNode *doc_get(const DocNode *map, const char *key);

/* The string as a YAML scalar on one line, or NULL if it is not UTF-8. */
const char *doc_quote(Arena *arena, const char *string);

/* Fails with "file:line: " before the message. Returns false. */
bool doc_fail(const DocNode *node, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);
