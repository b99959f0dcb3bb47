#include "backends/wsl/message.h"

#include "engine/base/utf8.h"

#include <string.h>

static const char UTF16_MARK[] = "\xff\xfe";

/* NULL when it is not UTF-16LE. Every line ends in a newline, which there has a NUL in it. */
static const char *from_utf16(Arena *arena, const Text *printed)
{
    const char *bytes = text_string(printed);
    if (memchr(bytes, '\0', printed->length) == NULL || printed->length % 2 != 0) {
        return NULL;
    }
    Text marked = text_new(arena);
    text_add(&marked, str_starts_with(bytes, UTF16_MARK) ? "" : UTF16_MARK);
    text_add_bytes(&marked, bytes, printed->length);
    return utf8_from_file(arena, &marked);
}

/* Keeps a message legible that was cut short, or is in both encodings at once. */
static const char *without_nuls(Arena *arena, const Text *printed)
{
    Text kept = text_new(arena);
    for (size_t i = 0; i < printed->length; i++) {
        if (printed->bytes[i] != '\0') {
            text_add_char(&kept, printed->bytes[i]);
        }
    }
    return text_string(&kept);
}

Strings wsl_message_lines(Arena *arena, const Text *printed)
{
    const char *decoded = from_utf16(arena, printed);
    const Strings pieces =
        strings_split(arena, decoded != NULL ? decoded : without_nuls(arena, printed), '\n');
    Strings lines = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        const char *line = str_trim(arena, pieces.items[i]);
        if (*line != '\0') {
            strings_push(arena, &lines, line);
        }
    }
    return lines;
}
