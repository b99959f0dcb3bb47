/* Which names of variables, options, fields and headers announce a secret. */
#include "engine/store/masking/secret_scan.h"

#include <string.h>
#include <strings.h>

/* These end a word: PGPASSWORD and accessToken count, and max_tokens does not. */
static const char *const SECRET_ENDINGS[] = {
    "password",    "passwd",        "passphrase", "secret",     "token",
    "apikey",      "accesskey",     "secretkey",  "privatekey", "credential",
    "credentials", "authorization", "cookie",     "sshpass",    NULL};

static const char *const SECRET_WORDS[] = {"pass", "pwd", "auth", "pat", NULL};

/* "key" alone is as often what a list is sorted by. */
static const char *const KINDS_OF_KEY[] = {"api",     "access",     "private", "signing", "master",
                                           "license", "encryption", "account", "app",     NULL};

/* A name that ends in one of these says where a secret is, or how to get it. It may well hold code.
 */
static const char *const HARMLESS_WORDS[] = {
    "file", "path",    "dir",      "command",  "cmd",      "helper", "program", "script",
    "exec", "process", "sock",     "url",      "uri",      "host",   "name",    "id",
    "type", "stdin",   "fd",       "env",      "limit",    "count",  "length",  "method",
    "mode", "user",    "username", "endpoint", "provider", "store",  "jar",     NULL};

typedef struct {
    const char *start;
    size_t length;
} Word;

static bool word_ends_with(Word word, const char *ending)
{
    const size_t length = strlen(ending);
    return word.length >= length &&
           strncasecmp(word.start + word.length - length, ending, length) == 0;
}

static bool word_is(Word word, const char *expected)
{
    return word.length == strlen(expected) && word_ends_with(word, expected);
}

static bool word_matches(Word word, const char *const *table, bool (*matches)(Word, const char *))
{
    while (*table && !matches(word, *table)) {
        table++;
    }
    return *table;
}

/* Words are runs of letters, and a capital after a small letter starts another. */
static Word next_word(const char *at, const char *end)
{
    while (at < end && !char_is_upper(*at) && !char_is_lower(*at)) {
        at++;
    }
    const char *start = at;
    while (at < end && char_is_upper(*at)) {
        at++;
    }
    while (at < end && char_is_lower(*at)) {
        at++;
    }
    return (Word){start, (size_t)(at - start)};
}

bool name_is_secret(const char *name, size_t length)
{
    const char *end = name + length;
    if (word_is((Word){name, length}, "pwd")) {
        return false;
    }
    bool secret = false;
    Word previous = {name, 0};
    for (Word word = next_word(name, end); word.length;
         previous = word, word = next_word(word.start + word.length, end)) {
        const bool is_last = word.start + word.length == end;
        const bool ends_variable =
            is_last && previous.length && memcmp(word.start - 1, "_K", 2) == 0;
        secret = secret || word_matches(word, SECRET_ENDINGS, word_ends_with) ||
                 (is_last && word_matches(word, SECRET_WORDS, word_is)) ||
                 (word_is(word, "key") &&
                  (ends_variable || word_matches(previous, KINDS_OF_KEY, word_is)));
    }
    const Word first = next_word(name, end);
    return secret && !word_matches(previous, HARMLESS_WORDS, word_is) && !word_is(first, "no") &&
           !word_is(first, "ask") && !word_is(first, "alias");
}
