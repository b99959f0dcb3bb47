/* Depth first. A node is its kind, its line, and then its text or its number of children. A map's
 * child has its key before it. The number of nodes comes last. */
#include "engine/formats/doc_pack.h"

#include <string.h>

_Static_assert(sizeof(DocNode) == 6 * sizeof(uint32_t), "a new field must be packed too");

static void add_number(Text *packed, uint32_t number)
{
    text_add_bytes(packed, (const char *)&number, sizeof number);
}

static void add_string(Text *packed, const char *string)
{
    text_add_bytes(packed, string, strlen(string) + 1);
}

static uint32_t pack_node(Text *packed, const DocNode *node, const DocNode *omitted)
{
    text_add_char(packed, (char)node->kind);
    add_number(packed, node->line);
    if (node->kind == DOC_SCALAR) {
        add_string(packed, doc_text(node));
        return 1;
    }
    uint32_t nodes = 1;
    add_number(packed, node->count - (omitted ? 1 : 0));
    for (size_t i = 0; i < node->count; i++) {
        const DocNode *child = doc_at(node, i);
        if (child == omitted) {
            continue;
        }
        if (node->kind == DOC_MAP) {
            add_string(packed, doc_key(child));
        }
        nodes += pack_node(packed, child, NULL);
    }
    return nodes;
}

void doc_pack(Text *packed, const DocNode *node, const DocNode *omitted)
{
    add_number(packed, pack_node(packed, node, omitted));
}

typedef struct {
    const char *next;
    const char *file;
    DocNode *unused;
} Unpacking;

static uint32_t offset_to(const DocNode *node, const void *target)
{
    return (uint32_t)((const char *)target - (const char *)node);
}

static uint32_t take_number(Unpacking *unpacking)
{
    uint32_t number = 0;
    memcpy(&number, unpacking->next, sizeof number);
    unpacking->next += sizeof number;
    return number;
}

static uint32_t take_string(Unpacking *unpacking, const DocNode *node)
{
    const char *string = unpacking->next;
    unpacking->next += strlen(string) + 1;
    return offset_to(node, string);
}

static void unpack_node(Unpacking *unpacking, DocNode *node)
{
    node->kind = (unsigned char)*unpacking->next++;
    node->line = take_number(unpacking);
    node->file = offset_to(node, unpacking->file);
    if (node->kind == DOC_SCALAR) {
        node->content = take_string(unpacking, node);
        return;
    }
    DocNode *children = unpacking->unused;
    node->count = take_number(unpacking);
    node->content = offset_to(node, children);
    unpacking->unused += node->count;
    for (DocNode *child = children; child < children + node->count; child++) {
        child->key = node->kind == DOC_MAP ? take_string(unpacking, child) : 0;
        unpack_node(unpacking, child);
    }
}

const DocNode *doc_unpack(Arena *arena, const char *file, const char *bytes, size_t length)
{
    const size_t count = take_number(&(Unpacking){.next = bytes + length - sizeof(uint32_t)});
    const size_t file_size = strlen(file) + 1;
    DocNode *nodes = arena_alloc(arena, count * sizeof(DocNode) + length + file_size);
    char *copy = memcpy(nodes + count, bytes, length);
    unpack_node(&(Unpacking){copy, memcpy(copy + length, file, file_size), nodes + 1}, nodes);
    return nodes;
}
