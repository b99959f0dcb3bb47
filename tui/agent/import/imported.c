#include "tui/agent/import/imported.h"

#include "engine/base/text.h"
#include "engine/config/rule_file.h"

#include <string.h>

enum { PRIORITY_OF_ALLOW = -1 };

void import_add(Arena *arena, Import *import, Rule rule)
{
    rule.priority = rule.action == ACTION_ALLOW ? PRIORITY_OF_ALLOW : 0;
    Error problem;
    if (import->for_one_call || rule_file_check(arena, &rule, &problem)) {
        VECTOR_PUSH(arena, &import->rules, rule);
    } else {
        strings_push(arena, &import->left_out,
                     str_format(arena, "%s: %s", rule_identity(arena, &rule), problem.message));
    }
}

const char *import_with_line_feeds(Arena *arena, const char *text)
{
    if (strchr(text, '\n')) {
        return text;
    }
    char *copy = str_copy(arena, text);
    for (char *end = copy; (end = strchr(end, '\r'));) {
        *end = '\n';
    }
    return copy;
}
