#include "engine/risk/options.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Call *call;
    Arena *arena;
    const Entry *entries[2]; /* its own, then any that it inherits from */
    Words words;
    size_t next;
    bool flags_ended;
    Options options;
} Reader;

typedef enum { MATCH_EXACT, MATCH_ABBREVIATION, MATCH_FAMILY } Match;

static bool name_matches(const char *name, const char *text, size_t length, Match match)
{
    if (match == MATCH_FAMILY) {
        return str_ends_with(name, "*") && strncmp(name, text, strlen(name) - 1) == 0;
    }
    return strncmp(name, text, length) == 0 && (match == MATCH_ABBREVIATION || !name[length]);
}

/* The flag for the first `length` bytes of `text`. An ambiguous abbreviation has none. */
static const FlagName *find_flag(const Reader *reader, const char *text, size_t length, Match match)
{
    const FlagName *found = NULL;
    for (size_t k = 0; k < COUNT_OF(reader->entries) && reader->entries[k] && !found; k++) {
        const Entry *entry = reader->entries[k];
        for (size_t i = 0; i < entry->flags.count; i++) {
            const FlagName *named = &entry->flags.items[i];
            if (!name_matches(named->name, text, length, match)) {
                continue;
            }
            if (match != MATCH_ABBREVIATION) {
                return named;
            }
            if (found && found->flag != named->flag) {
                return NULL;
            }
            found = found ? found : named;
        }
    }
    return found;
}

static void doubt(Reader *reader, const char *text)
{
    reader->options.doubt = reader->options.doubt ? reader->options.doubt : text;
}

/* Records a flag, with its attached value if not NULL, and takes the other values. */
static void take_flag(Reader *reader, const FlagName *named, const ShellWord *attached)
{
    const Pattern *pattern = &named->flag->values;
    GivenFlag given = {.name = named->name, .flag = named->flag};
    const size_t count = pattern->roles.count;
    const bool takes_rest = count && pattern->roles.items[count - 1] >= ROLE_MODULE;
    given.is_off = attached && !count && !word_is(attached, "true");
    if (attached && count) {
        VECTOR_PUSH(reader->arena, &given.values, *attached);
    }
    while (!pattern->optional && (takes_rest || given.values.count < count) &&
           reader->next < reader->words.count) {
        const ShellWord *value = &reader->words.items[reader->next++];
        if (!takes_rest && value->may_split && word_could_be_flag(value)) {
            doubt(reader, value->text);
        }
        VECTOR_PUSH(reader->arena, &given.values, *value);
    }
    given.next = reader->next;
    reader->flags_ended |= named->flag->last;
    VECTOR_PUSH(reader->arena, &reader->options.flags, given);
}

static const FlagName *find_letter(const Reader *reader, char letter)
{
    const char name[] = {'-', letter, '\0'};
    const FlagName *named = find_flag(reader, name, 2, MATCH_EXACT);
    if (!named && isdigit((unsigned char)letter)) {
        return find_flag(reader, "-NUM", strlen("-NUM"), MATCH_EXACT);
    }
    return named;
}

static size_t certain_length(const ShellWord *word)
{
    return word->kind == WORD_LITERAL ? strlen(word->text) : word->known_length;
}

/* -xvf FILE, -ofile */
static void read_cluster(Reader *reader, const ShellWord *word)
{
    const size_t certain = certain_length(word);
    for (size_t i = 1; word->text[i]; i++) {
        const FlagName *named = i < certain ? find_letter(reader, word->text[i]) : NULL;
        const bool has_value = named && named->flag->values.roles.count;
        if (!named || (reader->entries[0]->style[STYLE_WORDS] && !has_value)) {
            doubt(reader, word->text);
            if (i >= certain || reader->entries[0]->style[STYLE_WORDS]) {
                return;
            }
            continue;
        }
        const bool attached = has_value && word->text[i + 1];
        take_flag(reader, named, attached ? word_after(reader->arena, word, i + 1) : NULL);
        if (has_value) {
            return;
        }
    }
}

/* --name, --name=value, -name and +name. False when the entry has no such flag. */
static bool read_whole_flag(Reader *reader, const ShellWord *word)
{
    const char *text = word->text;
    const size_t length = strcspn(text, "=");
    const bool is_long = text[1] == '-';
    if (length + (text[length] ? 1 : 0) > certain_length(word)) {
        return false;
    }
    const FlagName *named = find_flag(reader, text, length, MATCH_EXACT);
    if (named && length == 2 && text[length]) {
        return false; /* in -d=, the sign is the value */
    }
    if (!named && is_long && length > 2) {
        named = find_flag(reader, text, length, MATCH_ABBREVIATION);
    }
    named = named ? named : find_flag(reader, text, length, MATCH_FAMILY);
    if (named) {
        take_flag(reader, named, text[length] ? word_after(reader->arena, word, length + 1) : NULL);
    }
    return named != NULL;
}

/* of=FILE */
static bool read_key_value(Reader *reader, const ShellWord *word)
{
    const size_t length = strcspn(word->text, "=") + 1;
    const FlagName *named =
        length <= certain_length(word) ? find_flag(reader, word->text, length, MATCH_EXACT) : NULL;
    if (named) {
        take_flag(reader, named, word_after(reader->arena, word, length));
    }
    return named != NULL;
}

/* tar's first word: every letter is a flag, and their values follow in order. */
static void read_bundle(Reader *reader)
{
    const ShellWord *word = &reader->words.items[reader->next++];
    for (const char *letter = word->text; *letter; letter++) {
        const FlagName *named = find_letter(reader, *letter);
        if (named) {
            take_flag(reader, named, NULL);
        } else {
            doubt(reader, word->text);
        }
    }
}

static bool has_plus_flags(const Reader *reader)
{
    return entry_flag(reader->entries[0], "+e") != NULL;
}

/* A file can be called +n. With a dot or a slash in it, the shell would refuse the word. */
static bool could_be_plus_flag(const Reader *reader, const ShellWord *word)
{
    return word->kind == WORD_GLOB && !word->known_length && !strpbrk(word->text, "./") &&
           has_plus_flags(reader);
}

/* A shell's +en switches -e and -n off. False for a program that has no such flags. */
static bool read_plus_cluster(Reader *reader, const ShellWord *word)
{
    if (word->text[0] != '+' || !has_plus_flags(reader)) {
        return false;
    }
    for (const char *letter = word->text + 1; *letter; letter++) {
        const char name[] = {'+', *letter, '\0'};
        const FlagName *named = find_flag(reader, name, 2, MATCH_EXACT);
        if (named) {
            take_flag(reader, named, NULL);
        } else {
            doubt(reader, word->text);
        }
    }
    return true;
}

static bool read_flag(Reader *reader, const ShellWord *word)
{
    const char *text = word->text;
    if (word_is(word, "--")) {
        reader->flags_ended = true;
        return true;
    }
    if (word->kind == WORD_COMPUTED && word->may_split) {
        doubt(reader, text);
    }
    if (word_is(word, "-") || text[0] == '+') {
        return read_whole_flag(reader, word) || read_plus_cluster(reader, word);
    }
    if (text[0] != '-') {
        if (!reader->options.doubt && word_could_be_flag(word) &&
            (word->kind != WORD_GLOB || glob_could_be_flag(reader->call, word))) {
            doubt(reader, text);
        }
        if (could_be_plus_flag(reader, word)) {
            doubt(reader, text);
        }
        return read_key_value(reader, word);
    }
    if (read_whole_flag(reader, word)) {
        return true;
    }
    if (text[1] == '-') {
        doubt(reader, text);
    } else {
        read_cluster(reader, word);
    }
    return true;
}

static bool flags_come_first(const Entry *entry)
{
    const Pattern *operands = &entry->effect.operands;
    for (size_t i = 0; i < operands->roles.count; i++) {
        if (operands->roles.items[i] >= ROLE_SCRIPT) {
            return true;
        }
    }
    return entry->style[STYLE_ORDERED] || entry->subcommands.exact.count;
}

Options options_read(Call *call, const Entry *entry, const Entry *inherited, Words arguments)
{
    Arena *arena = call->job->arena;
    Reader reader = {
        .call = call, .arena = arena, .entries = {entry, inherited}, .words = arguments};
    const bool ordered = flags_come_first(entry);
    reader.flags_ended = entry->style[STYLE_NO_FLAGS];
    if (entry->style[STYLE_BUNDLED] && arguments.count && arguments.items[0].kind == WORD_LITERAL &&
        arguments.items[0].text[0] != '-') {
        read_bundle(&reader);
    }
    while (reader.next < arguments.count) {
        const size_t position = reader.next++;
        const ShellWord *word = &arguments.items[position];
        if (reader.flags_ended || !read_flag(&reader, word)) {
            VECTOR_PUSH(arena, &reader.options.operands, *word);
            VECTOR_PUSH(arena, &reader.options.positions, position);
            reader.flags_ended |= ordered;
        }
    }
    return reader.options;
}

bool options_have_any(const Options *options, const Strings *names)
{
    for (size_t i = 0; i < options->flags.count; i++) {
        if (strings_contain(names, options->flags.items[i].name)) {
            return true;
        }
    }
    return false;
}

bool options_undo_any(const Options *options, const Strings *names)
{
    for (size_t i = 0; i < options->flags.count; i++) {
        const GivenFlag *given = &options->flags.items[i];
        if (given->is_off && strings_contain(names, given->name)) {
            return true;
        }
    }
    return false;
}
