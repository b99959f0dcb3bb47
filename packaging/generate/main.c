/* usage: generate_manuals FORMAT TEMPLATE OUTPUT
 * Copies the template, with the generated part in place of its marker line. */
#include "engine/base/file.h"
#include "packaging/generate/generate.h"

#include <stdio.h>
#include <string.h>

enum { TEMPLATE_LIMIT = 1 << 20 };

static const char MARKER[] = "@GENERATED@\n";

static const struct {
    const char *name;
    void (*write)(Text *out);
} FORMATS[] = {
    {"man", write_manual},
    {"bash", write_bash},
    {"zsh", write_zsh},
    {"fish", write_fish},
};

const char *with_backslashes(Arena *arena, const char *string, const char *special)
{
    Text text = text_new(arena);
    for (; *string; string++) {
        if (strchr(special, *string)) {
            text_add_char(&text, '\\');
        }
        text_add_char(&text, *string);
    }
    return text_string(&text);
}

static bool generate(Arena *arena, void *context, Error *error)
{
    char *const *argv = context;
    Text template = text_new(arena);
    if (!file_read(argv[2], TEMPLATE_LIMIT, &template, error)) {
        return false;
    }
    const char *start = text_string(&template);
    const char *marker = strstr(start, MARKER);
    if (!marker) {
        return error_set(error, "%s has no marker line", argv[2]);
    }
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        if (str_equal(FORMATS[i].name, argv[1])) {
            Text out = text_new(arena);
            text_add_bytes(&out, start, (size_t)(marker - start));
            FORMATS[i].write(&out);
            text_add(&out, marker + strlen(MARKER));
            return file_replace(arena, argv[3], &out, error);
        }
    }
    return error_set(error, "unknown format %s", argv[1]);
}

int main(int argc, char **argv)
{
    AUTO_ARENA Arena *arena = arena_new();
    Error error = {"usage: generate_manuals FORMAT TEMPLATE OUTPUT"};
    if (argc != 4 || !arena || !arena_guard(arena, generate, argv, &error)) {
        (void)fprintf(stderr, "%s\n", error.message); /* nowhere else to report to */
        return 1;
    }
    return 0;
}
