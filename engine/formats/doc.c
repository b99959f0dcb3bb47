#include "engine/formats/doc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const void *follow(const DocNode *node, uint32_t offset)
{
    return offset ? (const char *)node + offset : NULL;
}

DocKind doc_kind(const DocNode *node)
{
    return node ? (DocKind)node->kind : DOC_EMPTY;
}

const char *doc_text(const DocNode *node)
{
    return doc_kind(node) == DOC_SCALAR ? follow(node, node->content) : NULL;
}

const char *doc_key(const DocNode *node)
{
    return node ? follow(node, node->key) : NULL;
}

const char *doc_file(const DocNode *node)
{
    return node ? follow(node, node->file) : NULL;
}

size_t doc_count(const DocNode *node)
{
    return node ? node->count : 0;
}

const DocNode *doc_at(const DocNode *node, size_t index)
{
    if (index >= doc_count(node)) {
        return NULL;
    }
    const DocNode *children = follow(node, node->content);
    return children + index;
}

const DocNode *doc_get(const DocNode *map, const char *key)
{
    for (size_t i = 0; doc_kind(map) == DOC_MAP && i < map->count; i++) {
        const DocNode *child = doc_at(map, i);
        const char *child_key = doc_key(child);
        if (child_key && child_key[0] == key[0] && strcmp(child_key, key) == 0) {
            return child;
        }
    }
    return NULL;
}

bool doc_fail(const DocNode *node, Error *error, const char *format, ...)
{
    Error cause;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(cause.message, sizeof cause.message, format, arguments) < 0) {
        cause.message[0] = '\0';
    }
    va_end(arguments);
    *error = cause;
    return node ? error_prefix(error, "%s:%u", doc_file(node), node->line) : false;
}
