#include "engine/store/masking/known_values.h"

#include "engine/formats/token.h"
#include "engine/store/masking/secret_scan.h"
#include "engine/store/masking/value_set.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    SHORTEST_PLAIN_VALUE = 14, /* for one with no digit or no letter, which could be a word */
    SHORTEST_TOKEN_IN_URL = 20,
    LONGEST_VALUE = 4096, /* it bounds what is held back, and the rest of a longer one shows */
    LONGEST_NAME = 128,
    PGPASS_PUBLIC_FIELDS = 4,
};

/* Names with these endings say who or where. A password that repeats their value is no secret. */
static const char *const NAMING[] = {"user", "name", "_db", "database", "host", NULL};

/* With these, a value is a setting or an identifier, however random it looks. */
static const char *const DESCRIBING[] = {
    "_id",    "_sha",    "commit", "revision", "version", "bucket",   "region", "algorithm",
    "hasher", "backend", "expiry", "_ttl",     "domain",  "audience", "issuer", "header",
    "prefix", "_tag",    "image",  "model",    "project", NULL};

/* Every unencrypted OpenSSH key starts with the same line, a test's fixture too. */
#define OPENSSH_FIRST_LINE "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU"

static Slice whole(const char *string)
{
    return (Slice){string, strlen(string)};
}

static const char *copy(const KnownValues *known, Slice slice)
{
    return str_copy_n(known->arena, slice.start, slice.length);
}

static bool ends_with_any(Slice name, const char *const *endings)
{
    for (; *endings; endings++) {
        const size_t length = strlen(*endings);
        if (name.length >= length &&
            strncasecmp(name.start + name.length - length, *endings, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_placeholder(const char *value)
{
    static const char *const OPENINGS[] = {"${", "$(", "{{", "-----", OPENSSH_FIRST_LINE, NULL};
    for (const char *const *opening = OPENINGS; *opening; opening++) {
        if (str_starts_with(value, *opening)) {
            return true;
        }
    }
    const char repeated[] = {value[0], '\0'};
    return !value[strspn(value, repeated)] || (value[0] == '<' && str_ends_with(value, ">")) ||
           (value[0] == '$' && !value[1 + strspn(value + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")]);
}

/* A host, a file's name or a module's. */
static bool is_dotted_name(const char *value)
{
    return strchr(value, '.') && !value[strspn(value, "abcdefghijklmnopqrstuvwxyz./-_")];
}

static bool is_worth_masking(const char *value)
{
    const size_t length = strlen(value);
    bool has_letter = false;
    bool has_digit_or_sign = false;
    for (size_t i = 0; i < length; i++) {
        const bool is_letter = char_is_upper(value[i]) || char_is_lower(value[i]);
        has_letter |= is_letter;
        has_digit_or_sign |= !is_letter && !char_is_in(value[i], " -_./:");
    }
    const bool is_mixed = has_letter && has_digit_or_sign;
    return length >= (is_mixed ? SHORTEST_MASKED_VALUE : SHORTEST_PLAIN_VALUE) &&
           !looks_like_path(value, length) && !is_placeholder(value) && !is_dotted_name(value);
}

void known_values_add_secret(KnownValues *known, const char *secret)
{
    while (*secret) {
        const size_t length = strcspn(secret, "\r\n");
        const Slice kept = {secret, length < LONGEST_VALUE ? length : LONGEST_VALUE};
        const char *line = str_trim(known->arena, copy(known, kept));
        if (is_worth_masking(line)) {
            strings_push(known->arena, &known->candidates, line);
        }
        secret += length + strspn(secret + length, "\r\n");
    }
}

static void add_slice(KnownValues *known, Slice secret)
{
    if (secret.length) {
        known_values_add_secret(known, copy(known, secret));
    }
}

/* Issuers' tokens, the lines of private keys, and passwords in addresses. */
static void add_shapes(KnownValues *known, const char *text)
{
    Scan scan = {.arena = known->arena, .bytes = text, .length = strlen(text)};
    scan_for_shapes(&scan);
    for (size_t i = 0; i < scan.found.count; i++) {
        const Span span = scan.found.items[i];
        add_slice(known, (Slice){text + span.start, span.end - span.start});
    }
    for (Slice user; (user = token_url_userinfo(text)).start; text = user.start + user.length) {
        const Slice password = token_password(user);
        add_slice(known, password);
        user.length -= password.start ? password.length + 1 : 0;
        if (token_random_run(user, SHORTEST_RANDOM_RUN).length) {
            add_slice(known, user);
        }
    }
}

/* In a dotenv file a secret can have any name, and a webhook's is the end of its address. */
static void add_if_random(KnownValues *known, const char *value)
{
    const char *address = strstr(value, "://");
    const char *path = address ? strchr(address + strlen("://"), '/') : NULL;
    if (path) {
        add_slice(known, token_random_run(whole(path), SHORTEST_TOKEN_IN_URL));
    } else if (!strpbrk(value, " .:,") &&
               token_random_run(whole(value), SHORTEST_RANDOM_RUN).length) {
        known_values_add_secret(known, value);
    }
}

static bool announces_secret(Slice name)
{
    return name_is_secret(name.start, name.length) && !ends_with_any(name, DESCRIBING);
}

static void add_named(KnownValues *known, const char *value)
{
    if (strstr(value, "://")) {
        add_if_random(known, value);
    } else {
        const bool has_scheme =
            str_starts_with(value, "Bearer ") || str_starts_with(value, "Basic ");
        known_values_add_secret(known, has_scheme ? strchr(value, ' ') : value);
    }
}

void known_values_add_variable(KnownValues *known, const char *entry)
{
    const Slice name = {entry, strcspn(entry, "=")};
    if (!entry[name.length]) {
        return;
    }
    add_shapes(known, entry + name.length + 1);
    if (announces_secret(name)) {
        add_named(known, entry + name.length + 1);
    }
}

/* NULL when the quote is not closed. */
static const char *read_quoted(Arena *arena, const char *at)
{
    const char quote = *at++;
    Text value = text_new(arena);
    for (; *at && *at != quote && value.length < 2 * (size_t)LONGEST_VALUE; at++) {
        const bool is_escape = quote == '"' && *at == '\\' && char_is_in(at[1], "nr\"\\$/");
        at += is_escape;
        text_add_char(&value, (char)(is_escape && char_is_in(*at, "nr") ? '\n' : *at));
    }
    return *at ? text_string(&value) : NULL;
}

/* A setting that does not start its line is a piece of a connection string or of a query. */
static const char *read_value(Arena *arena, const char *at, bool starts_line)
{
    const char *quoted = char_is_in(*at, "\"'`") ? read_quoted(arena, at) : NULL;
    if (quoted) {
        return quoted;
    }
    const char *ends = starts_line ? "\r\n" : "\r\n\t ;&,\"'";
    size_t length = 0;
    while (at[length] && length < LONGEST_VALUE && !char_is_in(at[length], ends) &&
           !(char_is_in(at[length], " \t") && at[length + 1] == '#')) {
        length++;
    }
    return str_trim(arena, str_copy_n(arena, at, length));
}

static bool is_name_character(char character)
{
    return char_is_alphanumeric(character) || char_is_in(character, "_-.");
}

static bool is_variable_name(Slice name)
{
    return strspn(name.start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == name.length;
}

static void add_setting(KnownValues *known, Slice name, bool starts_line)
{
    const char *at = name.start + name.length;
    at += char_is_in(*at, "\"'");
    at += strspn(at, " \t");
    if (!char_is_in(*at, "=:") || name.length > LONGEST_NAME) {
        return;
    }
    const bool is_variable = starts_line && *at == '=' && is_variable_name(name);
    at += 1 + strspn(at + 1, " \t");
    if (announces_secret(name)) {
        add_named(known, read_value(known->arena, at, starts_line));
    } else if (is_variable && ends_with_any(name, NAMING)) {
        strings_push(known->arena, &known->open, read_value(known->arena, at, true));
    } else if (is_variable && !ends_with_any(name, DESCRIBING)) {
        add_if_random(known, read_value(known->arena, at, true));
    }
}

static void add_settings(KnownValues *known, const char *at)
{
    for (bool starts_line = true; *at;) {
        Slice name = {at, 0};
        while (is_name_character(at[name.length])) {
            name.length++;
        }
        if (name.length) {
            add_setting(known, name, starts_line);
            starts_line = starts_line && str_starts_with(at, "export ");
        } else {
            starts_line = *at == '\n' || (starts_line && char_is_in(*at, " \t#"));
        }
        at += name.length ? name.length : 1;
    }
}

static void add_netrc(KnownValues *known, const char *at)
{
    while ((at = strstr(at, "password"))) {
        at += strlen("password");
        at += strspn(at, " \t\r\n");
        const char *quoted = *at == '"' ? read_quoted(known->arena, at) : NULL;
        const Slice word = {at, strcspn(at, " \t\r\n")};
        add_slice(known, quoted ? whole(quoted) : word);
        at += word.length;
    }
}

static void add_pgpass(KnownValues *known, const char *content)
{
    const Strings lines = strings_split(known->arena, content, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const Strings fields = strings_split(known->arena, lines.items[i], ':');
        if (fields.count > PGPASS_PUBLIC_FIELDS) {
            known_values_add_secret(known, fields.items[PGPASS_PUBLIC_FIELDS]);
        }
    }
}

/* One word, whose only equals signs are base64's padding. */
static bool is_bare_token(const char *content)
{
    const char *end = content + strcspn(content, " \t\r\n=:");
    return !end[strspn(end, " \t\r\n=")];
}

void known_values_add_file(KnownValues *known, const char *name, const char *content)
{
    add_shapes(known, content);
    if (str_ends_with(name, "netrc")) {
        add_netrc(known, content);
    } else if (str_ends_with(name, "pgpass")) {
        add_pgpass(known, content);
    } else if (!str_starts_with(name, ".env") && is_bare_token(content)) {
        known_values_add_secret(known, content);
    } else {
        add_settings(known, content);
    }
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

Strings known_values_finish(KnownValues *known)
{
    Strings values = {0};
    const Strings *candidates = &known->candidates;
    if (!candidates->count) {
        return values;
    }
    qsort(candidates->items, candidates->count, sizeof *candidates->items, compare_strings);
    const char *open = strings_join(known->arena, &known->open, "\n");
    for (size_t i = 0; i < candidates->count; i++) {
        const char *value = candidates->items[i];
        if (!(i && str_equal(value, candidates->items[i - 1])) && !strstr(open, value)) {
            strings_push(known->arena, &values, value);
        }
    }
    return values;
}
