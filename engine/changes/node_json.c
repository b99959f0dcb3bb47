#include "engine/changes/node_json.h"

json_t *node_content_to_json(Arena *arena, const Node *node)
{
    json_t *object = json_new_object(arena);
    if (node->type != NODE_NONE) {
        json_put_number(arena, object, "type", node->type);
        json_put_number(arena, object, "mode", node->mode);
        json_put_number(arena, object, "size", node->size);
        json_put_string(arena, object, "link", node->link);
        json_put_string(arena, object, "hash", node->hash);
    }
    return object;
}

Node node_content_from_json(Arena *arena, const json_t *object)
{
    return (Node){
        .type = (NodeType)json_get_number(object, "type"),
        .mode = (unsigned)json_get_number(object, "mode"),
        .size = json_get_number(object, "size"),
        .link = json_get_string(arena, object, "link"),
        .hash = json_get_string(arena, object, "hash"),
    };
}
