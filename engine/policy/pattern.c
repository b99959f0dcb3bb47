#include "engine/policy/pattern.h"

#include "engine/base/encoding.h"
#include "engine/base/escape.h"

#include <stdlib.h>
#include <string.h>

static void add_field(Text *message, const char *field)
{
    text_add_bytes(message, field, strlen(field) + 1);
}

/* Each word is marked, and the list closed, so that no two sets of lists give the same bytes. */
static void add_list(Text *message, const Strings *list)
{
    for (size_t i = 0; list && i < list->count; i++) {
        text_add_char(message, '+');
        add_field(message, list->items[i]);
    }
    text_add_char(message, '.');
}

static const char *make_key(Arena *arena, const char *salt, const char *kind, const Part *exact,
                            const Strings *words, const Strings *remotes)
{
    Text message = text_new(arena);
    add_field(&message, salt);
    add_field(&message, kind);
    add_list(&message, words);
    for (size_t i = 0; exact && i < exact->invocations.count; i++) {
        add_list(&message, &exact->invocations.items[i]);
    }
    add_list(&message, exact ? &exact->circumstances : NULL);
    if (remotes && remotes->count) { /* no other line gets this grant's credentials */
        add_field(&message, "credentials");
        add_list(&message, remotes);
    }

    return sha256_hex(arena, message.bytes, message.length);
}

PartKeys pattern_keys(Arena *arena, const Part *part, const char *salt)
{
    if (!salt || !part->program) {
        return (PartKeys){0};
    }
    return (PartKeys){
        .exact = make_key(arena, salt, "exact", part, &part->words, &part->remotes),
        .wildcard = part->stem.count
                        ? make_key(arena, salt, "wildcard", NULL, &part->stem, &part->remotes)
                        : NULL,
    };
}

bool part_answers_for_line(const Analysis *analysis, const Part *part)
{
    return part->level != RISK_SAFE || analysis->level == RISK_SAFE;
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *name_commands(Arena *arena, const Analysis *analysis, const PartKeys *parts,
                                 const char *salt)
{
    Strings commands = {0};
    for (size_t i = 0; analysis->parts.count > 1 && i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (part_answers_for_line(analysis, part)) {
            const PartKeys keys = parts[i];
            const char *key = keys.wildcard && !part->runs_code ? keys.wildcard : keys.exact;
            strings_push(arena, &commands, key ? key : "");
        }
    }
    if (commands.count < 2) {
        return NULL;
    }
    qsort((void *)commands.items, commands.count, sizeof *commands.items, compare_keys);
    Strings distinct = {0};
    for (size_t i = 0; i < commands.count; i++) {
        if (i == 0 || !str_equal(commands.items[i - 1], commands.items[i])) {
            strings_push(arena, &distinct, commands.items[i]);
        }
    }
    return distinct.count > 1 ? make_key(arena, salt, "line", NULL, &distinct, NULL) : NULL;
}

static const char *key_in_line(Arena *arena, const char *key, const char *line)
{
    if (!key || !line) {
        return NULL;
    }
    const Strings words = STRINGS(arena, key);
    return make_key(arena, line, "in line", NULL, &words, NULL);
}

const LineKeys *policy_line_keys(Arena *arena, const Analysis *analysis, const char *salt)
{
    const size_t count = analysis->parts.count;
    LineKeys *keys = ARENA_NEW(arena, LineKeys);
    keys->parts = arena_array(arena, count, sizeof(PartKeys));
    keys->in_line = arena_array(arena, count, sizeof(PartKeys));
    for (size_t i = 0; i < count; i++) {
        keys->parts[i] = pattern_keys(arena, &analysis->parts.items[i], salt);
    }
    keys->commands = name_commands(arena, analysis, keys->parts, salt);
    for (size_t i = 0; i < count; i++) {
        keys->in_line[i] = (PartKeys){key_in_line(arena, keys->parts[i].exact, keys->commands),
                                      key_in_line(arena, keys->parts[i].wildcard, keys->commands)};
    }
    return keys;
}

const char *pattern_trust_key(Arena *arena, const char *salt)
{
    return salt ? make_key(arena, salt, "trust", NULL, NULL, NULL) : NULL;
}

const char *pattern_reach_key(Arena *arena, const Part *part, const char *line,
                              const Strings *access, const char *salt)
{
    const char *exact = pattern_keys(arena, part, salt).exact;
    if (!exact) {
        return NULL;
    }
    Strings words = STRINGS(arena, exact, line);
    strings_extend(arena, &words, access);
    return make_key(arena, salt, "reach", NULL, &words, NULL);
}

const char *pattern_text(Arena *arena, const Part *part, bool wildcard)
{
    if (wildcard) {
        return str_format(arena, "%s *", escape_shell_words(arena, &part->stem));
    }
    return part->words.count ? escape_shell_words(arena, &part->words) : "(this redirection)";
}

Strings policy_grant_keys(Arena *arena, const PolicyQuestion *question)
{
    Strings keys = STRINGS(arena, pattern_trust_key(arena, question->salt));
    for (size_t i = 0; i < question->analysis->parts.count; i++) {
        const PartKeys part = question->keys->parts[i];
        const PartKeys tied = question->keys->in_line[i];
        const Strings anywhere = STRINGS(arena, part.exact, part.wildcard);
        const Strings in_line = STRINGS(arena, tied.exact, tied.wildcard);
        strings_extend(arena, &keys, &anywhere);
        strings_extend(arena, &keys, &in_line);
    }
    return keys;
}

GrantTerms policy_trust_terms(Arena *arena, const char *salt)
{
    GrantTerms terms = {
        .key = pattern_trust_key(arena, salt),
        .pattern = "(trusted workspace)",
        .level = RISK_UNKNOWN,
    };
    capset_add(arena, &terms.capabilities, CAP_WRITE, ANY_WORKTREE);
    return terms;
}
