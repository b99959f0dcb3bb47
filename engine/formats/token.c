#include "engine/formats/token.h"

#include <string.h>

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_letter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

Slice token_random_run(Slice text, size_t shortest)
{
    size_t digits = 0;
    size_t letters = 0;
    for (size_t at = 0; at <= text.length; at++) {
        if (at < text.length && is_digit(text.start[at])) {
            digits++;
        } else if (at < text.length && is_letter(text.start[at])) {
            letters++;
        } else if (digits && letters && digits + letters >= shortest) {
            return (Slice){text.start + at - digits - letters, digits + letters};
        } else {
            digits = letters = 0;
        }
    }
    return (Slice){0};
}

Slice token_url_userinfo(const char *text)
{
    while ((text = strstr(text, "://"))) {
        text += strlen("://");
        const char *sign = memrchr(text, '@', strcspn(text, "/ \t\r\n\""));
        if (sign) {
            return (Slice){text, (size_t)(sign - text)};
        }
    }
    return (Slice){0};
}

Slice token_password(Slice userinfo)
{
    const char *colon = memchr(userinfo.start, ':', userinfo.length);
    return colon ? (Slice){colon + 1, userinfo.length - (size_t)(colon + 1 - userinfo.start)}
                 : (Slice){0};
}
