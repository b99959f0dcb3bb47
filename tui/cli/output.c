#include "tui/cli/output.h"

#include "engine/base/escape.h"

#include <stdarg.h>
#include <stdio.h>

static void print_escaped(Arena *arena, FILE *stream, const char *prefix, const char *format,
                          va_list arguments) PRINTF_LIKE(4, 0);

static void print_escaped(Arena *arena, FILE *stream, const char *prefix, const char *format,
                          va_list arguments)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text line = text_new(scratch);
    text_addv(&line, format, arguments);
    /* main() checks stdout at the end, and a failure of stderr has nowhere to go. */
    (void)fprintf(stream, "%s%s\n", prefix, escape_unpadded(scratch, text_string(&line)));
}

void print_line(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_escaped(arena, stdout, "", format, arguments);
    va_end(arguments);
}

void print_notice(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_escaped(arena, stderr, "bailiff: ", format, arguments);
    va_end(arguments);
}

void print_json(Arena *arena, json_t *value)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    (void)puts(json_line(scratch, value)); /* main() checks stdout at the end */
    json_decref(value);
}

void print_command_output(Arena *arena, const Text *output)
{
    if (output->length) {
        print_line(arena, "Output");
    }
    Text line = text_new(arena);
    for (size_t at = 0; at < output->length; at++) {
        const char character = output->bytes[at];
        if (character == '\0') {
            text_add(&line, "\u2400"); /* the symbol for NUL, which would end the string */
        } else if (character != '\n' && !(character == '\r' && output->bytes[at + 1] == '\n')) {
            text_add_char(&line, character);
        }
        if (character == '\n' || at + 1 == output->length) {
            print_line(arena, "  | %s", text_string(&line));
            text_truncate(&line, 0);
        }
    }
}
