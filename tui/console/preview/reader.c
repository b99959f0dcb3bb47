#include "tui/console/preview/reader.h"

#include <limits.h>
#include <string.h>

enum { OUTPUT_LINES = 200, PARTS_KEPT = 64, ASCII_END = 0x80, GUTTER_WIDTH = 2 };

/* One row of the screen. */
typedef struct {
    ShownKind kind;
    const char *bytes;
    size_t length;
    bool continues; /* the row before it */
} Row;

struct ReaderPart {
    ReaderPart *next;
    Arena *arena; /* holds this */
    int number;
    VECTOR(Row) rows; /* never empty */
};

static const Style STYLES[] = {
    [SHOWN_PLAIN] = ROLE_PLAIN,    [SHOWN_HEADING] = STYLE_BOLD,
    [SHOWN_HUNK] = ROLE_ACCENT,    [SHOWN_ADDED] = ROLE_GOOD,
    [SHOWN_REMOVED] = ROLE_DANGER, [SHOWN_MODIFIED] = ROLE_WARNING,
    [SHOWN_REMARK] = ROLE_QUIET,   [SHOWN_WARNING] = ROLE_WARNING | STYLE_BOLD,
};

Reader reader_open(Arena *arena, const StoredPreview *preview)
{
    Reader reader = {.arena = arena, .preview = preview};
    const Changes *changes = &preview->set.changes;
    for (size_t i = 0; i < changes->count; i++) {
        if (!change_is_git_detail(&changes->items[i])) {
            VECTOR_PUSH(arena, &reader.files, &changes->items[i]);
        }
    }
    return reader;
}

static int last_part(const Reader *reader)
{
    return (int)reader->files.count;
}

/* The text is escaped already, so its backslashes must not be doubled again. */
static size_t add_character(Line *line, Style style, const char *bytes, size_t length)
{
    return line_add_character(line, style, bytes, *bytes == '\\' ? 1 : length);
}

/* How many bytes fit in `width`: always at least one character. */
static size_t fitting_length(const Pen *pen, const char *bytes, size_t length, int width)
{
    Line measure = line_new(pen);
    size_t at = 0;
    while (at < length) {
        size_t size = 1;
        if ((unsigned char)bytes[at] < ASCII_END) {
            measure.width++;
        } else {
            measure.cells.count = 0;
            size = add_character(&measure, ROLE_PLAIN, bytes + at, length - at);
        }
        if (measure.width > width && at > 0) {
            break;
        }
        at += size;
    }
    return at;
}

static void add_rows(ReaderPart *part, const Pen *pen, const ShownLine *line, int width)
{
    const size_t length = strlen(line->text);
    size_t at = 0;
    do {
        const int room = at > 0 ? width - GUTTER_WIDTH : width;
        const Row row = {line->kind, line->text + at,
                         fitting_length(pen, line->text + at, length - at, room), at > 0};
        VECTOR_PUSH(part->arena, &part->rows, row);
        at += row.length;
    } while (at < length);
}

static ReaderPart *lay_out(const Reader *reader, const Pen *pen, int number)
{
    static const ShownLine BLANK = {SHOWN_PLAIN, "", NULL};
    Arena *arena = arena_child(reader->arena);
    ReaderPart *part = ARENA_NEW(arena, ReaderPart);
    *part = (ReaderPart){.arena = arena, .number = number};
    ShownLines lines = {0};
    if (number == 0) {
        change_text_summary(arena, reader->preview, &lines);
        if (reader->preview->out.length + reader->preview->err.length > 0) {
            VECTOR_PUSH(arena, &lines, BLANK);
        }
        change_text_output(arena, reader->preview, OUTPUT_LINES, &lines);
    } else {
        change_text_diff(arena, &reader->preview->set, reader->files.items[number - 1], &lines);
    }
    if (number < last_part(reader) || lines.count == 0) {
        VECTOR_PUSH(arena, &lines, BLANK);
    }
    for (size_t i = 0; i < lines.count; i++) {
        add_rows(part, pen, &lines.items[i], reader->wrap_width);
    }
    return part;
}

static void forget_parts(ReaderPart **link)
{
    while (*link) {
        ReaderPart *part = *link;
        *link = part->next;
        arena_free(part->arena);
    }
}

/* Good until the next call. */
static const ReaderPart *part_at(Reader *reader, const Pen *pen, int number)
{
    ReaderPart **link = &reader->parts;
    for (int kept = 0; *link && kept < PARTS_KEPT; kept++, link = &(*link)->next) {
        if ((*link)->number == number) {
            return *link;
        }
    }
    forget_parts(link);
    ReaderPart *part = lay_out(reader, pen, number);
    part->next = reader->parts;
    reader->parts = part;
    return part;
}

static int rows_in(Reader *reader, const Pen *pen, int number)
{
    return (int)part_at(reader, pen, number)->rows.count;
}

/* Stops at the document's first or last row. */
static ReaderPlace moved(Reader *reader, const Pen *pen, ReaderPlace place, int rows)
{
    place.row = smaller(place.row, rows_in(reader, pen, place.part) - 1) + rows;
    while (place.row < 0 && place.part > 0) {
        place.row += rows_in(reader, pen, --place.part);
    }
    while (place.part < last_part(reader) && place.row >= rows_in(reader, pen, place.part)) {
        place.row -= rows_in(reader, pen, place.part++);
    }
    place.row = larger(0, smaller(place.row, rows_in(reader, pen, place.part) - 1));
    return place;
}

static bool is_before(ReaderPlace one, ReaderPlace other)
{
    return one.part < other.part || (one.part == other.part && one.row < other.row);
}

/* Scrolling down stops once the end shows, though a skip may have gone further. */
static void settle(Reader *reader, const Pen *pen)
{
    const bool to_end = reader->top.row == INT_MAX;
    const ReaderPlace from = moved(reader, pen, reader->top, 0);
    reader->top = moved(reader, pen, from, reader->pending_rows);
    if (reader->pending_rows > 0 || to_end) {
        const ReaderPlace bottom = moved(reader, pen, reader->top, reader->page - 1);
        const ReaderPlace full = moved(reader, pen, bottom, 1 - reader->page);
        reader->top = is_before(full, from) && !to_end ? from : full;
    }
    reader->pending_rows = 0;
}

void reader_scroll(Reader *reader, int rows)
{
    reader->pending_rows += rows;
}

void reader_skip(Reader *reader, int direction)
{
    const int part = reader->top.part + (direction < 0 && reader->top.row > 0 ? 0 : direction);
    if (part >= 0 && part <= last_part(reader)) {
        reader->top = (ReaderPlace){part, 0};
        reader->pending_rows = 0;
    }
}

void reader_jump(Reader *reader, int direction)
{
    reader->top = direction > 0 ? (ReaderPlace){last_part(reader), INT_MAX} : (ReaderPlace){0, 0};
    reader->pending_rows = 0;
}

/* A continued row has a gutter, so that a long line cannot pose as another line of the diff. */
static Line row_line(const Reader *reader, const Pen *pen, const Row *row, int width)
{
    const Style style = STYLES[row->kind];
    Line line = line_new(pen);
    size_t at = 0;
    if (row->continues) {
        line_add_symbols(&line, ROLE_QUIET, "… ");
    } else if (reader->cuts && reader->column > 0 && row->length > 0) {
        at = fitting_length(pen, row->bytes, row->length, reader->column + GUTTER_WIDTH);
        add_character(&line, style, row->bytes, row->length); /* the sign stays */
        line_add_symbols(&line, ROLE_QUIET, "…");
    }
    while (at < row->length && line.width <= width) {
        at += add_character(&line, style, row->bytes + at, row->length - at);
    }
    return line;
}

static void draw_position(const Reader *reader, Canvas *canvas, Rect box, bool more)
{
    const Pen *pen = canvas->pen;
    Line name = line_new(pen);
    if (reader->top.part > 0) {
        line_addf(&name, ROLE_QUIET, "file %d of %d: ", reader->top.part, last_part(reader));
        line_add_clipped(&name, ROLE_PLAIN, reader->files.items[reader->top.part - 1]->path,
                         box.width);
    }
    Line marks = line_new(pen);
    line_add_symbols(&marks, ROLE_QUIET, is_before((ReaderPlace){0, 0}, reader->top) ? "▲ " : "");
    line_add_symbols(&marks, more ? ROLE_WARNING | STYLE_BADGE | STYLE_BOLD : ROLE_QUIET,
                     more ? " ▼ more " : "end");
    canvas_caption(canvas, box, box.y + box.height - 1, &name, &marks);
}

void reader_draw(Reader *reader, Canvas *canvas, Rect box, Rect area)
{
    const Pen *pen = canvas->pen;
    const int wrap_width = reader->cuts ? INT_MAX : area.width;
    if (wrap_width != reader->wrap_width) {
        forget_parts(&reader->parts);
        reader->wrap_width = wrap_width;
    }
    reader->page = larger(1, area.height);
    reader_scroll(reader, canvas->wheel.lines);
    settle(reader, pen);

    Lines lines = {0};
    ReaderPlace place = reader->top;
    bool more = true;
    while (more && (int)lines.count < area.height) {
        const Row *row = &part_at(reader, pen, place.part)->rows.items[place.row];
        VECTOR_PUSH(pen->arena, &lines, row_line(reader, pen, row, area.width));
        const ReaderPlace next = moved(reader, pen, place, 1);
        more = is_before(place, next);
        place = next;
    }
    canvas_put_lines(canvas, area, &lines, 0);
    draw_position(reader, canvas, box, more);
}
