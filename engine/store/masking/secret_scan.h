/* The searches behind secrets.h. Each takes time linear in the text, and adds what it finds to the
 * scan in any order. */
#pragma once

#include "engine/base/text.h"
#include "engine/shell/shell.h"

typedef VECTOR(Span) SecretSpans;

typedef struct {
    Arena *arena;
    const char *bytes;
    size_t length;
    bool may_be_code; /* false for a command's output */
    SecretSpans found;
} Scan;

/* Tokens that their issuers made recognisable, private keys, and passwords in URLs. */
void scan_for_shapes(Scan *scan);

/* Every appearance of a known secret. */
void scan_for_value(Scan *scan, const char *value);

/* Values that follow a secret-like name, option or header. */
void scan_for_named_values(Scan *scan);

bool name_is_secret(const char *name, size_t length);

/* NUL beyond either end. */
static inline char scan_at(const Scan *scan, size_t at)
{
    return (char)(at < scan->length ? scan->bytes[at] : '\0');
}

bool scan_has(const Scan *scan, size_t at, const char *expected);

/* Where the run of accepted characters that starts at `at` ends. */
size_t scan_skip(const Scan *scan, size_t at, bool (*accepted)(char));

void scan_add(Scan *scan, size_t start, size_t end);

/* Classes of ASCII, whatever the locale. NUL is in none. */
static inline bool char_is_upper(char character)
{
    return character >= 'A' && character <= 'Z';
}

static inline bool char_is_lower(char character)
{
    return character >= 'a' && character <= 'z';
}

static inline bool char_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool char_is_alphanumeric(char character)
{
    return char_is_lower(character) || char_is_upper(character) || char_is_digit(character);
}

bool char_is_in(char character, const char *set);

/* It neither ends a shell word nor starts an expansion. */
bool char_is_plain(char character);

/* It mixes capitals and small letters, as random text does and commands seldom do. */
bool looks_random(const char *bytes, size_t length);
bool looks_like_path(const char *bytes, size_t length);
