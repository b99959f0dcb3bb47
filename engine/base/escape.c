#include "engine/base/escape.h"

#include "engine/base/utf8.h"

#include <string.h>

/* iswprint is no help: glibc calls U+202E and U+200B printable. */
static const struct {
    uint32_t first;
    uint32_t last;
} INVISIBLE[] = {
    {0x0000, 0x001f},    {0x007f, 0x00a0},   {0x00ad, 0x00ad},   {0x034f, 0x034f},
    {0x061c, 0x061c},    {0x115f, 0x1160},   {0x1680, 0x1680},   {0x17b4, 0x17b5},
    {0x180b, 0x180f},    {0x2000, 0x200f},   {0x2028, 0x202f},   {0x205f, 0x206f},
    {0x2800, 0x2800},    {0x3000, 0x3000},   {0x3164, 0x3164},   {0xe000, 0xf8ff},
    {0xfe00, 0xfe0f},    {0xfeff, 0xfeff},   {0xffa0, 0xffa0},   {0xfff0, 0xfffb},
    {0xfffe, 0xffff},    {0x13430, 0x1343f}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a},
    {0xe0000, 0x10ffff},
};

bool escape_is_invisible(uint32_t character)
{
    for (size_t i = 0; i < COUNT_OF(INVISIBLE) && character >= INVISIBLE[i].first; i++) {
        if (character <= INVISIBLE[i].last) {
            return true;
        }
    }
    return false;
}

static bool could_continue_escape(char next)
{
    return next < ' ' || next > '~' || strchr("\\nrtxu", next);
}

static void add_ascii(Text *visible, char character)
{
    static const char CONTROLS[] = "\n\r\t";
    static const char LETTERS[] = "nrt";
    const char *control = character ? strchr(CONTROLS, character) : NULL;
    if (control) {
        text_addf(visible, "\\%c", LETTERS[control - CONTROLS]);
    } else if (escape_is_invisible((uint32_t)character)) {
        text_addf(visible, "\\x%02x", (unsigned)character);
    } else {
        text_add_char(visible, character);
    }
}

size_t escape_character(Text *visible, const char *bytes, size_t length, bool ascii_only)
{
    uint32_t character = 0;
    const size_t size = utf8_decode(bytes, length, &character);
    if (size == 0) {
        text_addf(visible, "\\x%02x", (unsigned char)bytes[0]);
        return 1;
    }
    if (character == '\\' && length > 1 && could_continue_escape(bytes[1])) {
        text_add(visible, "\\\\");
    } else if (size == 1) {
        add_ascii(visible, bytes[0]);
    } else if (ascii_only || escape_is_invisible(character)) {
        text_addf(visible, "\\u{%04x}", character);
    } else {
        text_add_bytes(visible, bytes, size);
    }
    return size;
}

const char *escape_visible(Arena *arena, const char *string)
{
    Text visible = text_new(arena);
    const size_t length = strlen(string);
    for (size_t at = 0; at < length;) {
        at += escape_character(&visible, string + at, length - at, false);
    }
    return text_string(&visible);
}

const char *escape_unpadded(Arena *arena, const char *string)
{
    enum { LONGEST_PADDING = 72 };
    Text shown = text_new(arena);
    for (const char *rest = escape_visible(arena, string); *rest;) {
        const size_t blanks = strspn(rest, " ");
        const size_t length = blanks > 0 ? blanks : strcspn(rest, " ");
        if (blanks > LONGEST_PADDING) {
            text_addf(&shown, " \\x20{%zu} ", blanks - 2);
        } else {
            text_add_bytes(&shown, rest, length);
        }
        rest += length;
    }
    return text_string(&shown);
}

static const char *quote(Arena *arena, const char *word)
{
    Text quoted = text_new(arena);
    text_add_char(&quoted, '\'');
    for (; *word; word++) {
        if (*word == '\'') {
            text_add(&quoted, "'\\''");
        } else {
            text_add_char(&quoted, *word);
        }
    }
    text_add_char(&quoted, '\'');
    return text_string(&quoted);
}

const char *escape_shell_word(Arena *arena, const char *word)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    return *word && word[strspn(word, PLAIN)] == '\0' ? word : quote(arena, word);
}

/* In first place, these would be read as syntax rather than as a program's name. */
static bool is_syntax_in_first_place(const char *word)
{
    static const char *const RESERVED[] = {"case", "coproc", "do",    "done",     "elif", "else",
                                           "esac", "fi",     "for",   "function", "if",   "in",
                                           "then", "select", "until", "while",    "time", NULL};
    return strchr(word, '=') || str_index(RESERVED, word) >= 0;
}

const char *escape_shell_words(Arena *arena, const Strings *words)
{
    Text line = text_new(arena);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const bool syntax = i == 0 && is_syntax_in_first_place(word);
        text_add(&line, i ? " " : "");
        text_add(&line, syntax ? quote(arena, word) : escape_shell_word(arena, word));
    }
    return text_string(&line);
}
