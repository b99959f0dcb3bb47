#include "engine/shell/field.h"

#include "engine/base/path.h"

#include <string.h>

static const char BLANKS[] = " \t\n";

static FieldDraft empty_draft(Arena *arena)
{
    return (FieldDraft){.text = text_new(arena), .pattern = text_new(arena), .glob_at = SIZE_MAX};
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

static void add_glob_character(FieldDraft *draft, char character, size_t text_at)
{
    if (!draft->globs && !draft->in_bracket) {
        draft->glob_at = text_at;
    }
    if (character == '[' && !draft->in_bracket) {
        draft->in_bracket = true;
        draft->bracket_at = draft->pattern.length;
    }
    draft->globs |= character == '*' || character == '?' || character == ']';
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
            add_glob_character(draft, text[at], draft->text.length + at);
        } else {
            text_add_bytes(&draft->pattern, (const char[]){'\\', text[at]}, 2);
        }
    }
}

void field_add_text(Field *field, const char *text, size_t length, bool quoted)
{
    FieldDraft *draft = &field->draft;
    const bool active = !quoted && (field->mode == FIELD_WORDS || field->mode == FIELD_PATTERN);

    add_to_pattern(field, text, length, active);
    text_add_bytes(&draft->text, text, length);
    if (!draft->unknown) {
        draft->known_length = draft->text.length;
    }
    draft->globs |= draft->open_ended && active && strpbrk(text, "*?[");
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
    if (!draft->unknown) {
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
    if (splits && !draft->open_ended) {
        const bool ends_in_star = str_equal(word->pattern, "*");
        end_pattern_at(draft, draft->pattern.length - ends_in_star);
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
    const size_t most = field->resolver->detail_left + 1;
    const size_t length = strnlen(value->word.text, most) + strnlen(value->word.pattern, most);
    if (afford_detail(field->resolver, length * (splits ? sizeof(Value) / 4 : 2))) {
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

/* With options such as nocaseglob, only the directories before the glob are certain. */
static void widen_glob(Arena *arena, FieldDraft *draft)
{
    const char *text = text_string(&draft->text);
    const char *slash = memrchr(text, '/', draft->known_length);
    draft->known_length = slash ? (size_t)(slash + 1 - text) : 0;
    text_truncate(&draft->pattern, 0);
    text_add(&draft->pattern,
             path_escape_glob(arena, str_copy_n(arena, text, draft->known_length)));
    text_add_char(&draft->pattern, '*');
    draft->unknown = true;
}

Value field_take(Field *field)
{
    FieldDraft *draft = &field->draft;
    if (draft->globs && draft->glob_at < draft->known_length) {
        draft->known_length = draft->glob_at;
    }
    if (draft->globs && field->resolver->flow.globs_differ) {
        widen_glob(field->resolver->arena, draft);
    }
    const char *text = text_string(&draft->text);
    Value value;
    if (!draft->unknown && !draft->globs) {
        value = value_literal(field->resolver->arena, text);
    } else {
        value = (Value){
            .word = {kind_of(draft), text, text_string(&draft->pattern), draft->known_length,
                     .may_split = draft->may_split || draft->globs},
            .number = draft->parts == 1 && draft->first.number,
            .solid = !draft->loose,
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
