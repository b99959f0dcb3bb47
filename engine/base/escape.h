/* Hostile text stays text. Everything from a command, a path or its output passes through here
 * before a terminal or a shell sees it. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

/* True for control, bidirectional, zero-width, blank-looking and tag characters. */
bool escape_is_invisible(uint32_t character);

/* Appends the visible form of the first character in `bytes` and returns how many bytes it took.
 * Invisible characters become \n, \x1b or \u{202e}, and invalid bytes \xff. A backslash is doubled
 * where it could be mistaken for one of those. `ascii_only` escapes all other characters too. */
size_t escape_character(Text *visible, const char *bytes, size_t length, bool ascii_only);

/* The whole string as one harmless line of UTF-8. */
const char *escape_visible(Arena *arena, const char *string);

/* The same, for a terminal that wraps: a run of spaces long enough to push what follows out of
 * sight becomes \x20{300}. */
const char *escape_unpadded(Arena *arena, const char *string);

/* A word, or an argument list, that a shell reads back unchanged. */
const char *escape_shell_word(Arena *arena, const char *word);
const char *escape_shell_words(Arena *arena, const Strings *words);
