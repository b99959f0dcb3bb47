#include "engine/shell/field.h"

#include <string.h>

static const char BLANKS[] = " \t\n";

static FieldDraft empty_draft(Arena *arena)
{
    return (FieldDraft){.text = text_new(arena), .pattern = text_new(arena)};
}

Field field_new(Resolver *resolver, FieldMode mode, Span span, Values *words)
{
    return (Field){resolver, mode, span, words, empty_draft(resolver->arena)};
}

static void end_pattern_at(FieldDraft *draft, size_t length)
{
    if (!draft->open_ended) {
        text_truncate(&draft->pattern, length);
        text_add_char(&draft->pattern, '*');
        draft->open_ended = true;
    }
}

static void add_glob_character(Field *field, char character)
{
    FieldDraft *draft = &field->draft;
    if (field->resolver->flow.globs_differ && strchr("*?[", character)) {
        const char *pattern = text_string(&draft->pattern);
        const char *slash = strrchr(pattern, '/');
        end_pattern_at(draft, slash ? (size_t)(slash + 1 - pattern) : 0);
        draft->unknown = true;
        draft->globs = true;
        return;
    }
    if (character == '[' && !draft->in_bracket) {
        draft->in_bracket = true;
        draft->bracket_at = draft->pattern.length;
    }
    draft->globs |= character == '*' || character == '?' || (character == ']' && draft->in_bracket);
    text_add_char(&draft->pattern, character);
}

static void add_to_pattern(Field *field, const char *text, size_t length, bool active)
{
    FieldDraft *draft = &field->draft;
    for (size_t at = 0; at < length && !draft->open_ended; at++) {
        const char *special = draft->in_bracket ? "*?[\\]!^-" : "*?[\\";
        size_t run = strcspn(text + at, special);
        run = run < length - at ? run : length - at;
        text_add_bytes(&draft->pattern, text + at, run);
        at += run;
        if (at == length) {
            return;
        }
        if (active && text[at] != '\\') {
            add_glob_character(field, text[at]);
        } else {
            text_add_bytes(&draft->pattern, (const char[]){'\\', text[at]}, 2);
        }
    }
}

void field_add_text(Field *field, const char *text, size_t length, bool quoted)
{
    FieldDraft *draft = &field->draft;
    const bool active = !quoted && (field->mode == FIELD_WORDS || field->mode == FIELD_PATTERN);
    const bool was_known = !draft->unknown;
    add_to_pattern(field, text, length, active);
    text_add_bytes(&draft->text, text, length);
    if (was_known && !draft->globs) {
        draft->known_length = draft->text.length;
    } else if (was_known && draft->known_length == draft->text.length - length) {
        draft->known_length += active ? strcspn(text, "*?[") : 0;
    }
    draft->started |= quoted || length;
    draft->parts += length ? 2 : 0; /* text is never the one part whose value is kept */
    draft->loose |= strcspn(text, " \t\n*?[\\") < length;
}

static void add_split(Field *field, const char *text)
{
    char *rest = str_copy(field->resolver->arena, text);
    while (*rest) {
        const size_t length = strcspn(rest, BLANKS);
        const size_t blanks = strspn(rest + length, BLANKS);
        rest[length] = '\0';
        field_add_text(field, rest, length, false);
        if (blanks) {
            field_break(field);
        }
        rest += length + blanks;
    }
}

static void add_unknown(Field *field, const Value *value, const Piece *piece, bool splits)
{
    FieldDraft *draft = &field->draft;
    if (field->mode == FIELD_ARITHMETIC) {
        field_add_text(field, value->number ? "\1" : "\2", 1, true);
        return;
    }
    const ShellWord *word = &value->word;
    const bool spelled = word->known_length || word->kind == WORD_GLOB;
    if (!draft->unknown && !draft->globs) {
        draft->known_length = draft->text.length + word->known_length;
    }
    text_add_bytes(&draft->text, spelled ? word->text : piece->text,
                   spelled ? strlen(word->text) : piece->length);
    if (draft->in_bracket) {
        end_pattern_at(draft, draft->bracket_at); /* it could be part of a [...] */
        draft->globs = true;
    } else if (!draft->open_ended) {
        text_add(&draft->pattern, word->pattern);
    }
    if (splits) {
        end_pattern_at(draft, draft->pattern.length -
                                  (draft->open_ended ? 0 : !strcmp(word->pattern, "*")));
    }
    draft->first = *value;
    draft->parts += splits ? 2 : 1;
    draft->started = true;
    draft->unknown = true;
    draft->loose |= !value->solid;
    draft->may_split |= splits || (word->may_split && field->mode == FIELD_WORDS);
}

/* A word costs its length, and a Value for each word that it could split into. */
static bool afford_value(Field *field, const Value *value, bool splits)
{
    const size_t length = strnlen(value->word.text, field->resolver->detail_left + 1);
    if (afford_detail(field->resolver, length * (splits ? sizeof(Value) / 2 : 4))) {
        return true;
    }
    field->resolver->detail_left = 0; /* measuring it was work too */
    return false;
}

void field_add_value(Field *field, const Value *value, const Piece *piece)
{
    Resolver *resolver = field->resolver;
    const bool splits = field->mode == FIELD_WORDS && !piece->quoted;
    const bool active = splits || (field->mode == FIELD_PATTERN && !piece->quoted);
    const char *text = value_text(value);
    const bool usable = (!splits || variable_splits_at_blanks(resolver)) &&
                        afford_value(field, value, splits) &&
                        !(text && active && strchr(text, '\\'));

    resolver_add_sources(resolver, &field->draft.sources, &value->sources);
    if (!usable) {
        Value unknown = value_unknown();
        unknown.word.may_split = value->word.may_split;
        add_unknown(field, &unknown, piece, splits);
    } else if (!text) {
        add_unknown(field, value, piece, splits && !value->solid);
    } else if (splits) {
        add_split(field, text);
    } else {
        field_add_text(field, text, strlen(text), !active);
    }
}

static WordKind kind_of(const FieldDraft *draft)
{
    if (!draft->unknown) {
        return WORD_GLOB;
    }
    return draft->parts == 1 ? draft->first.word.kind : WORD_COMPUTED;
}

Value field_take(Field *field)
{
    const FieldDraft *draft = &field->draft;
    const char *text = text_string(&draft->text);
    Value value;
    if (!draft->unknown && !draft->globs) {
        value = value_literal(field->resolver->arena, text);
    } else {
        value = (Value){
            .word = {kind_of(draft), text, text_string(&draft->pattern), draft->known_length,
                     .may_split = draft->may_split || draft->globs},
            .number = draft->parts == 1 && draft->first.number,
            .solid = !draft->loose && !draft->may_split,
        };
    }
    value.word.span = field->span;
    value.sources = draft->sources;
    field->draft = empty_draft(field->resolver->arena);
    return value;
}

void field_break(Field *field)
{
    if (field->draft.started) {
        VECTOR_PUSH(field->resolver->arena, field->words, field_take(field));
    }
}
