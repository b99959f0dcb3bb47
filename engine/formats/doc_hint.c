#include "engine/formats/doc_hint.h"

#include "engine/base/utf8.h"

#include <string.h>

/* Whether one stands where YAML needs a real space. */
static bool has_misplaced_space(const char *start, const char *end)
{
    start += strspn(start, " ");
    for (const char *at = start; at < end && *at != '#'; at++) {
        const size_t size = utf8_odd_space_size(at);
        if (size && (at == start || strchr(":-,]}\"'", at[-1]) || at[size] == ':')) {
            return true;
        }
    }
    return false;
}

const char *doc_hint(const char *text, size_t *line)
{
    const size_t failed = *line;
    const char *cause = NULL;
    for (size_t number = 1; number <= failed && *text; number++) {
        const char *end = text + strcspn(text, "\r\n");
        if (number == failed && text[strspn(text, " -")] == '\t') {
            *line = number;
            return "a tab is used for indentation; YAML needs spaces";
        }
        if (number == failed && str_starts_with(text, "```")) {
            *line = number;
            return "a Markdown fence; remove the ``` lines";
        }
        /* libyaml notices one on its own line, or on the next that holds anything. */
        if (has_misplaced_space(text, end)) {
            *line = number;
            cause = ODD_SPACE_CAUSE;
        } else if (number < failed && !strchr("#\r\n", text[strspn(text, " ")])) {
            *line = failed;
            cause = NULL;
        }
        text = end + (str_starts_with(end, "\r\n") ? 2 : *end != '\0');
    }
    return cause;
}
