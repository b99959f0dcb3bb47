/* Reads a stream line by line, in bounded memory. Blank lines and a leading BOM are skipped. */
#pragma once

#include "engine/base/text.h"

#include <stdio.h>

typedef struct {
    int fd;
    size_t limit;
    FILE *answers; /* flushed before each wait for input, so that a caller can ask and then read */
    Text buffer;
    size_t next; /* in the buffer */
    size_t lines_read;
    bool ended;
    bool failed; /* errno says why */
} LineReader;

/* Lent until the next line is read. */
typedef struct {
    const char *bytes;
    size_t length;
    size_t number;
    bool too_long; /* then its start is lost */
} InputLine;

LineReader line_reader_new(Arena *arena, int fd, size_t limit, FILE *answers);

/* False at the end of the input, and on failure. */
bool line_reader_next(LineReader *reader, InputLine *line) MUST_CHECK;
