#include "backends/wsl/message.h"

#include "engine/base/utf8.h"

#include <string.h>

static uint32_t unit_at(const Text *printed, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)printed->bytes;
    return at + 1 < printed->length ? (uint32_t)bytes[at + 1] << 8 | bytes[at] : 0;
}

/* NULL when it is not UTF-16LE. Every line ends in a newline, which there has a NUL in it. */
static const char *from_utf16(Arena *arena, const Text *printed)
{
    if (memchr(text_string(printed), '\0', printed->length) == NULL || printed->length % 2 != 0) {
        return NULL;
    }
    Text text = text_new(arena);
    for (size_t at = 0; at < printed->length; at += 2) {
        uint32_t character = unit_at(printed, at);
        const uint32_t next = unit_at(printed, at + 2);
        if ((character & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (next & 0x3ff));
            at += 2;
        }
        utf8_add(&text, character);
    }
    const char *decoded = text_string(&text);
    return utf8_find_fault(decoded, text.length, &(size_t){0}) ? NULL : utf8_skip_mark(decoded);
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
