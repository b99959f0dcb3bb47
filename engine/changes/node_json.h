/* The part of a Node that a preview's manifest and a journal both store. */
#pragma once

#include "engine/changes/changes.h"
#include "engine/formats/json.h"

/* Its type, mode, size, link and hash; empty for NODE_NONE. The caller owns the result. */
json_t *node_content_to_json(Arena *arena, const Node *node);

/* The other fields are left zero. */
Node node_content_from_json(Arena *arena, const json_t *object);
