#include "engine/risk/call.h"

#include <string.h>

Words words_from(Words words, size_t first)
{
    return first < words.count ? (Words){words.items + first, words.count - first} : (Words){0};
}

bool word_is(const ShellWord *word, const char *text)
{
    return word->kind == WORD_LITERAL && str_equal(word->text, text);
}

bool word_could_be_flag(const ShellWord *word)
{
    if (word->kind == WORD_LITERAL || word->kind == WORD_PIPE) {
        return false;
    }
    /* A count or a revision has no dash in front, but it may be empty. */
    const char *pattern = word->pattern;
    while (str_starts_with(pattern, "[0-9]*") || str_starts_with(pattern, "[!-]*")) {
        pattern = strchr(pattern, '*') + 1;
    }
    return (word->kind == WORD_COMPUTED && word->may_split) || word->text[0] == '-' ||
           strspn(pattern, "*?[-") > 0;
}

const ShellWord *word_after(Arena *arena, const ShellWord *word, size_t offset)
{
    ShellWord *rest = ARENA_NEW(arena, ShellWord);
    if (word->kind == WORD_LITERAL) {
        *rest = shell_literal(arena, word->text + offset);
        return rest;
    }
    *rest = *word;
    rest->text += offset;
    rest->known_length -= offset < word->known_length ? offset : word->known_length;
    for (size_t i = 0; i < offset && *rest->pattern; i++) {
        rest->pattern += rest->pattern[0] == '\\' && rest->pattern[1] ? 2 : 1;
    }
    return rest;
}

ShellWord word_computed(Arena *arena, const char *prefix, const char *shown)
{
    return (ShellWord){
        .kind = WORD_COMPUTED,
        .text = shown,
        .pattern = str_format(arena, "%s**", path_escape_glob(arena, prefix)),
        .known_length = str_starts_with(shown, prefix) ? strlen(prefix) : 0,
    };
}
