/* Secrets that are known by their own look, or by their very value. */
#include "engine/store/masking/secret_scan.h"

#include <string.h>

enum {
    SHORTEST_KEY_LINE = 40,
    LONGEST_KEY_LABEL = 40,
    SHORTEST_BARE_URL_TOKEN = 20,
    SHORTEST_JWT = 30,
    LONGEST_PATH = 256,
};

typedef struct {
    const char *prefix;
    size_t shortest_rest;
} TokenShape;

static const TokenShape TOKEN_SHAPES[] = {
    {"AKIA", 16},
    {"ASIA", 16},
    {"AIza", 30},
    {"ghp_", 20},
    {"gho_", 20},
    {"ghu_", 20},
    {"ghs_", 20},
    {"ghr_", 20},
    {"glpat-", 20},
    {"github_pat_", 20},
    {"sk-", 20},
    {"sk_live_", 16},
    {"sk_test_", 16},
    {"rk_live_", 16},
    {"whsec_", 20},
    {"xoxb-", 10},
    {"xoxp-", 10},
    {"xoxa-", 10},
    {"xoxr-", 10},
    {"xoxs-", 10},
    {"xapp-", 10},
    {"npm_", 30},
    {"pypi-", 40},
    {"hf_", 30},
    {"dop_v1_", 40},
    {"dckr_pat_", 20},
    {"ya29.", 20},
    {"hvs.", 20},
    {"AGE-SECRET-KEY-", 40},
};

static bool is_token_character(char character)
{
    return char_is_alphanumeric(character) || character == '_' || character == '-';
}

static bool is_base64(char character)
{
    return char_is_alphanumeric(character) || char_is_in(character, "+/=");
}

/* In code, a piece of a file's name stays visible. A piece of a URL's path need not. */
static bool is_in_file_path(const Scan *scan, size_t start, size_t end)
{
    if (!scan->may_be_code) {
        return false;
    }
    bool has_slash = scan_at(scan, end) == '/';
    for (size_t at = start; at > 0 && start - at < LONGEST_PATH; at--) {
        const char before = scan->bytes[at - 1];
        if (scan_has(scan, at - 1, "://")) {
            return false;
        }
        if (!char_is_plain(before) || before == '=' || before == ':') {
            break;
        }
        has_slash = has_slash || before == '/';
    }
    return has_slash;
}

/* Names such as sk-learn-is-a-long-name have neither. */
static bool has_digit_or_capital(const Scan *scan, size_t start, size_t end)
{
    while (start < end && !char_is_digit(scan->bytes[start]) &&
           !char_is_upper(scan->bytes[start])) {
        start++;
    }
    return start < end;
}

static size_t jwt_end(const Scan *scan, size_t start)
{
    size_t end = scan_skip(scan, start, is_token_character);
    for (int dots = 0; dots < 2; dots++) {
        if (scan_at(scan, end) != '.') {
            return start;
        }
        end = scan_skip(scan, end + 1, is_token_character);
    }
    return end - start >= SHORTEST_JWT ? end : start;
}

/* Where the token at `start` ends, or `start`. */
static size_t token_end(const Scan *scan, size_t start)
{
    if (scan_has(scan, start, "eyJ")) {
        return jwt_end(scan, start);
    }
    for (size_t i = 0; i < COUNT_OF(TOKEN_SHAPES); i++) {
        const TokenShape *shape = &TOKEN_SHAPES[i];
        if (scan->bytes[start] == shape->prefix[0] && scan_has(scan, start, shape->prefix)) {
            const size_t rest = start + strlen(shape->prefix);
            const size_t end = scan_skip(scan, rest, is_token_character);
            const bool is_name = shape->prefix[rest - start - 1] == '-' &&
                                 memchr(scan->bytes + rest, '-', end - rest) &&
                                 !has_digit_or_capital(scan, rest, end);
            return end - rest >= shape->shortest_rest && !is_name ? end : start;
        }
    }
    return start;
}

static void scan_for_tokens(Scan *scan)
{
    for (size_t at = 0; at < scan->length;) {
        if (!char_is_alphanumeric(scan->bytes[at])) {
            /* The letter of \n, and the digits of %3D, are not part of the next word. */
            const bool escape = scan->bytes[at] == '\\' && char_is_in(scan_at(scan, at + 1), "nt");
            at += escape ? 2 : scan_has(scan, at, "%3D") || scan_has(scan, at, "%20") ? 3 : 1;
            continue;
        }
        const size_t end = token_end(scan, at);
        if (end > at && !is_in_file_path(scan, at, end)) {
            scan_add(scan, at, end);
        }
        at = end > at ? end : scan_skip(scan, at, is_token_character);
    }
}

/* The position just after the next `wanted`, or 0. */
static size_t find_after(const Scan *scan, size_t at, const char *wanted)
{
    const char *found = memmem(scan->bytes + at, scan->length - at, wanted, strlen(wanted));
    return found ? (size_t)(found - scan->bytes) + strlen(wanted) : 0;
}

static bool is_authority_character(char character)
{
    return char_is_plain(character) && !char_is_in(character, "/?#");
}

static void scan_for_url_passwords(Scan *scan)
{
    for (size_t start = 0; (start = find_after(scan, start, "://"));) {
        const size_t end = scan_skip(scan, start, is_authority_character);
        const char *user = scan->bytes + start;
        const char *host = memrchr(user, '@', end - start);
        const size_t length = host ? (size_t)(host - user) : 0;
        const char *colon = memchr(user, ':', length);
        if (colon) {
            scan_add(scan, start + (size_t)(colon - user) + 1, start + length);
        } else if (length >= SHORTEST_BARE_URL_TOKEN) {
            scan_add(scan, start, start + length);
        }
    }
}

/* White space, real or written as \n. */
static size_t skip_line_break(const Scan *scan, size_t at)
{
    for (;;) {
        if (char_is_in(scan_at(scan, at), " \t\r\n")) {
            at++;
        } else if (scan_has(scan, at, "\\n") || scan_has(scan, at, "\\r")) {
            at += 2;
        } else {
            return at;
        }
    }
}

/* A header such as "Proc-Type: 4,ENCRYPTED" stays, and so does the break after it. */
static size_t skip_key_headers(const Scan *scan, size_t at)
{
    at = skip_line_break(scan, at);
    while (scan_has(scan, at, "Proc-Type: ") || scan_has(scan, at, "DEK-Info: ")) {
        const size_t value = scan_skip(scan, at, char_is_plain) + 1;
        at = skip_line_break(scan, scan_skip(scan, value, char_is_plain));
    }
    return at;
}

/* Only base64 is masked, a line at a time, so that commands dressed as a key stay visible. */
static size_t mask_key_lines(Scan *scan, size_t at)
{
    for (at = skip_key_headers(scan, at);;) {
        const size_t end = scan_skip(scan, at, is_base64);
        const size_t next = skip_line_break(scan, end);
        const char *line = scan->bytes + at;
        const size_t length = end - at;
        const bool is_last = scan_has(scan, next, "-----END ");
        if (length == 0) {
            return end;
        }
        if (scan->may_be_code) {
            const bool is_encoded = is_last ? looks_random(line, length) || line[length - 1] == '='
                                            : has_digit_or_capital(scan, at, end);
            if ((length < SHORTEST_KEY_LINE && !is_last) || !is_encoded ||
                memmem(line, length, "bin/", strlen("bin/"))) {
                return end;
            }
        }
        scan_add(scan, at, end);
        at = next;
    }
}

static bool is_label_character(char character)
{
    return char_is_upper(character) || char_is_digit(character) || character == ' ';
}

static void scan_for_private_keys(Scan *scan)
{
    for (size_t at = 0; (at = find_after(scan, at, "-----BEGIN "));) {
        const size_t end = scan_skip(scan, at, is_label_character);
        if (end - at <= LONGEST_KEY_LABEL && scan_has(scan, end, "-----") &&
            memmem(scan->bytes + at, end - at, "PRIVATE KEY", strlen("PRIVATE KEY"))) {
            at = mask_key_lines(scan, end + strlen("-----"));
        }
    }
}

void scan_for_shapes(Scan *scan)
{
    scan_for_tokens(scan);
    scan_for_url_passwords(scan);
    scan_for_private_keys(scan);
}

void scan_for_value(Scan *scan, const char *value)
{
    const size_t length = strlen(value);
    for (size_t end = 0; (end = find_after(scan, end, value));) {
        if (!is_in_file_path(scan, end - length, end)) {
            scan_add(scan, end - length, end);
        }
    }
}
