#include "tui/agent/import/import.h"

#include "engine/base/file.h"
#include "engine/base/utf8.h"

#include <string.h>

bool import_rules(Arena *arena, const Host *host, const char *path, Import *import, Error *error)
{
    Text content = text_new(arena);
    if (!file_read_text(path, DOC_MAX_BYTES, &content, error)) {
        return false;
    }
    const char *text = text_string(&content);
    size_t line = 0;
    const char *fault = utf8_find_fault(text, content.length, &line);
    if (fault) {
        return error_set(error, "%s:%zu: %s", path, line, fault);
    }
    text = import_with_line_feeds(arena, text);
    const bool is_json = text[strspn(text, " \t\r\n")] == '{' || str_ends_with(path, ".json");
    return is_json ? import_claude(arena, host, path, text, import, error)
                   : import_codex(arena, path, text, import, error);
}
