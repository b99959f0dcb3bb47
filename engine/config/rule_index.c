/* Each rule is a Heading, its needle, and its packed node. */
#include "engine/config/rule_index.h"

#include "engine/config/needle.h"
#include "engine/formats/doc_pack.h"

#include <string.h>

enum { IN_RULE_FILE = 1, NAMES_BACKEND = 2 };

typedef struct {
    uint32_t flags;
    uint32_t needle_size;
    uint32_t node_size;
} Heading;

void rule_index_pack(Text *packed, const Config *config)
{
    AUTO_ARENA Arena *scratch = arena_child(packed->arena);
    Text node = text_new(scratch);
    for (size_t i = 0; i < config->rules.count; i++) {
        const Rule *rule = &config->rules.items[i];
        const char *needle = needle_of(scratch, rule);
        text_truncate(&node, 0);
        doc_pack(&node, rule->origin, NULL);
        const Heading heading = {
            .flags = (str_equal(doc_file(rule->origin), config->path) ? 0U : IN_RULE_FILE) |
                     (rule->backend ? NAMES_BACKEND : 0U),
            .needle_size = (uint32_t)strlen(needle) + 1,
            .node_size = (uint32_t)node.length,
        };
        text_add_bytes(packed, (const char *)&heading, sizeof heading);
        text_add_bytes(packed, needle, heading.needle_size);
        text_add_bytes(packed, node.bytes, node.length);
    }
}

static bool read_rules(Arena *arena, const RuleIndex *index, uint32_t flags, const char *folded,
                       Rules *rules, Error *error)
{
    for (const char *at = index->bytes; at < index->bytes + index->length;) {
        Heading heading;
        memcpy(&heading, at, sizeof heading);
        const char *needle = at + sizeof heading;
        const char *node = needle + heading.needle_size;
        at = node + heading.node_size;
        if ((heading.flags & flags) != flags || (folded && !strstr(folded, needle))) {
            continue;
        }
        const char *file =
            heading.flags & IN_RULE_FILE ? index->rule_file_path : index->config_path;
        if (!rule_read(arena, doc_unpack(arena, file, node, heading.node_size), rules, error)) {
            return false;
        }
    }
    return true;
}

bool rule_index_select(Arena *arena, const RuleIndex *index, const char *commands, Rules *rules,
                       Error *error)
{
    return read_rules(arena, index, 0, commands ? needle_fold(arena, commands) : NULL, rules,
                      error);
}

bool rule_index_placed(Arena *arena, const RuleIndex *index, Rules *rules, Error *error)
{
    return read_rules(arena, index, NAMES_BACKEND, NULL, rules, error);
}
