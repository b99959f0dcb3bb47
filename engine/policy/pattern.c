#include "engine/policy/pattern.h"

#include "engine/base/escape.h"
#include "engine/policy/policy.h"

#include <sodium.h>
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

    unsigned char hash[crypto_hash_sha256_BYTES];
    if (crypto_hash_sha256(hash, (const unsigned char *)message.bytes, message.length) != 0) {
        return NULL;
    }
    const size_t size = sizeof hash * 2 + 1;
    return sodium_bin2hex(arena_alloc(arena, size), size, hash, sizeof hash);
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

const char *pattern_trust_key(Arena *arena, const char *salt)
{
    return salt ? make_key(arena, salt, "trust", NULL, NULL, NULL) : NULL;
}

const char *pattern_reach_key(Arena *arena, const Part *part, const Strings *access,
                              const char *salt)
{
    const char *exact = pattern_keys(arena, part, salt).exact;
    if (!exact) {
        return NULL;
    }
    Strings words = STRINGS(arena, exact);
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

Strings policy_grant_keys(Arena *arena, const Analysis *analysis, const char *salt)
{
    Strings keys = STRINGS(arena, pattern_trust_key(arena, salt));
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const PartKeys part = pattern_keys(arena, &analysis->parts.items[i], salt);
        const Strings present = STRINGS(arena, part.exact, part.wildcard);
        strings_extend(arena, &keys, &present);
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
