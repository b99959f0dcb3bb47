#include "engine/shell/value.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <string.h>

static bool is_integer(const char *text)
{
    text += text[0] == '-';
    while (*text >= '0' && *text <= '9') {
        text++;
    }
    return !*text;
}

Value value_literal(Arena *arena, const char *text)
{
    const ShellWord word = {WORD_LITERAL, text, path_escape_glob(arena, text),
                            .known_length = strlen(text)};
    return (Value){.word = word, .number = is_integer(text)};
}

ShellWord shell_literal(Arena *arena, const char *text)
{
    return value_literal(arena, text).word;
}

Value value_unknown(void)
{
    return (Value){.word = {.kind = WORD_COMPUTED, .text = "...", .pattern = "*"}};
}

Value value_number(bool may_be_negative)
{
    Value value = value_unknown();
    value.word.pattern = may_be_negative ? "[-0-9]*" : "[0-9]*";
    value.number = true;
    value.solid = true;
    return value;
}

Value value_from_word(const ShellWord *word)
{
    return (Value){.word = *word, .number = word->kind == WORD_LITERAL && is_integer(word->text)};
}

const char *value_text(const Value *value)
{
    return value->word.kind == WORD_LITERAL ? value->word.text : NULL;
}

static bool is_unsigned(const Value *value)
{
    const char *text = value_text(value);
    return text ? text[0] >= '0' : str_equal(value->word.pattern, "[0-9]*");
}

bool value_covers(const Value *left, const Value *right)
{
    if (left->number && !right->number) {
        return false;
    }
    if (left->word.kind == WORD_COMPUTED && left->number) {
        return !is_unsigned(left) || is_unsigned(right);
    }
    if (left->word.kind == WORD_COMPUTED && !left->solid && str_equal(left->word.pattern, "*")) {
        return true;
    }
    return left->word.kind == right->word.kind && left->solid == right->solid &&
           left->word.known_length == right->word.known_length &&
           (left->word.pattern == right->word.pattern ||
            str_equal(left->word.pattern, right->word.pattern));
}

Value value_either(const Value *left, const Value *right)
{
    Value either = *left;
    if (!value_covers(left, right)) {
        const bool numbers = left->number && right->number;
        either =
            numbers ? value_number(!is_unsigned(left) || !is_unsigned(right)) : value_unknown();
        either.sources = left->sources;
    }
    either.elements = left->elements == right->elements ? left->elements : NULL;
    return either;
}

Value value_any_of(const Values *values)
{
    Value any = values->count ? values->items[0] : value_unknown();
    for (size_t i = 1; i < values->count; i++) {
        any = value_either(&any, &values->items[i]);
    }
    any.word.may_split = false;
    return any;
}
