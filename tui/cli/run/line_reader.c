#include "tui/cli/run/line_reader.h"

#include "engine/base/utf8.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

LineReader line_reader_new(Arena *arena, int fd, size_t limit, FILE *answers)
{
    LineReader reader = {.fd = fd, .limit = limit, .answers = answers, .buffer = text_new(arena)};
    text_add(&reader.buffer, "");
    return reader;
}

/* Drops the lines already taken, and reads more. */
static void refill(LineReader *reader)
{
    Text *buffer = &reader->buffer;
    if (reader->next) {
        memmove(buffer->bytes, buffer->bytes + reader->next, buffer->length - reader->next);
        text_truncate(buffer, buffer->length - reader->next);
        reader->next = 0;
    }
    (void)fflush(reader->answers); /* its owner sees a failure through ferror */

    char chunk[READ_SIZE];
    const ssize_t length = read(reader->fd, chunk, sizeof chunk);
    if (length > 0) {
        text_add_bytes(buffer, chunk, (size_t)length);
    } else if (length == 0 || errno != EINTR) {
        reader->ended = true;
        reader->failed = length < 0;
    }
}

static bool take_line(LineReader *reader, InputLine *line)
{
    *line = (InputLine){.number = ++reader->lines_read};
    for (size_t searched = 0;; refill(reader)) {
        const char *start = reader->buffer.bytes + reader->next;
        const size_t held = reader->buffer.length - reader->next;
        const char *newline = memchr(start + searched, '\n', held - searched);
        if (newline || reader->ended) {
            line->bytes = start;
            line->length = newline ? (size_t)(newline - start) : held;
            reader->next += line->length + (newline != NULL);
            return !reader->failed && (newline || held || line->too_long);
        }
        searched = held;
        if (held > reader->limit) {
            line->too_long = true;
            reader->next = reader->buffer.length;
            searched = 0;
        }
    }
}

bool line_reader_next(LineReader *reader, InputLine *line)
{
    while (take_line(reader, line)) {
        const char *start = line->number == 1 ? utf8_skip_mark(line->bytes) : line->bytes;
        line->length -= (size_t)(start - line->bytes);
        line->bytes = start;
        if (line->too_long || strspn(line->bytes, " \t\r") < line->length) {
            return true;
        }
    }
    return false;
}
