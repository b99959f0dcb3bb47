#include "engine/workspace/secret_addresses.h"

#include "engine/base/text.h"

#include <ctype.h>
#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define ADDRESS_ENDS " \t\r\n\"'<>,|"

enum {
    SHORTEST_TOKEN = 16,
    SHORTEST_RANDOM = 13, /* more than any part of a UUID, which names a feed */
    COMMIT_LENGTH = 40,
    SHORTEST_WORD = 3,
};

/* Letters and digits that change places often, or capitals that start no words. */
static bool is_random(const char *run, size_t length)
{
    size_t changes = 0;
    size_t capitals = 0;
    size_t in_words = 0;
    for (size_t i = 0; i < length; i++) {
        const unsigned char letter = (unsigned char)run[i];
        changes += i && !isdigit(letter) != !isdigit((unsigned char)run[i - 1]);
        capitals += isupper(letter) != 0;
        const bool starts_word = isupper(letter) || (islower(letter) && !i);
        const size_t word = starts_word ? 1 + strspn(run + i + 1, LOWER) : 0;
        in_words += word >= SHORTEST_WORD ? word : 0;
    }
    const bool is_mixed = capitals > 2 && capitals + 2 < length;
    return length >= SHORTEST_RANDOM && (changes > 3 || (is_mixed && 3 * in_words < 2 * length));
}

/* `slash` comes before the piece. */
static bool is_token(const char *address, const char *slash, size_t length)
{
    static const char *const ANNOUNCERS[] = {"/t", "/auth", "/token", "/priv"};
    const char *piece = slash + 1;
    if (length < SHORTEST_TOKEN || strspn(piece, ALPHANUMERIC "_-=") < length) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(ANNOUNCERS); i++) {
        const size_t size = strlen(ANNOUNCERS[i]);
        if ((size_t)(slash - address) > size && str_starts_with(slash - size, ANNOUNCERS[i])) {
            return true;
        }
    }
    if (length == COMMIT_LENGTH && strspn(piece, "0123456789abcdef") == length) {
        return false;
    }
    for (size_t at = 0; at < length; at += strspn(piece + at, ALPHANUMERIC) + 1) {
        if (is_random(piece + at, strspn(piece + at, ALPHANUMERIC))) {
            return true;
        }
    }
    return false;
}

static void cut(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

bool secret_cut_path_tokens(char *text)
{
    bool found = false;
    for (char *at = text; (at = strstr(at, "://"));) {
        const char *address = at + strlen("://");
        at += strlen("://") + strcspn(address, "/" ADDRESS_ENDS);
        for (; *at == '/'; at += 1 + strcspn(at + 1, "/?#" ADDRESS_ENDS)) {
            const size_t length = strcspn(at + 1, "/?#" ADDRESS_ENDS);
            if (is_token(address, at, length)) {
                cut(stpcpy(at + 1, "withheld"), at + 1 + length);
                found = true;
            }
        }
    }
    return found;
}

bool secret_cut_from_addresses(char *text)
{
    bool found = false;
    for (char *mark = strstr(text, "://"); mark; mark = strstr(mark + 1, "://")) {
        char *authority = mark + strlen("://");
        const char *at = memrchr(authority, '@', strcspn(authority, "/ \t\r\n"));
        if (at && !str_starts_with(authority, "git@")) {
            /* A user alone may be a token, and a variable's name is none. */
            const size_t length = (size_t)(at - authority);
            const char *colon = memchr(authority, ':', length);
            found |= colon ? colon[1] != '$' : length >= SHORTEST_TOKEN && authority[0] != '$';
            cut(authority, at + 1);
        }
    }
    return secret_cut_path_tokens(text) || found;
}
