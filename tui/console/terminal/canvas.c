#include "tui/console/terminal/canvas.h"

enum { BOX_MARGIN = 2 }; /* the border, and a space */

static const Cell BLANK = {' ', ROLE_PLAIN, 1};

Canvas canvas_new(const Pen *pen, int width, int height)
{
    const size_t count = (size_t)width * (size_t)height;
    Canvas canvas = {.pen = pen,
                     .width = width,
                     .height = height,
                     .cells = arena_array(pen->arena, count, sizeof(Cell))};
    for (size_t i = 0; i < count; i++) {
        canvas.cells[i] = BLANK;
    }
    return canvas;
}

/* Half of a wide character cannot be drawn, so overwriting one half blanks the other. */
static void vacate(Cell *cell)
{
    if (cell->width != 1) {
        cell[cell->width == 0 ? -1 : 1] = BLANK;
    }
    *cell = BLANK;
}

void canvas_add_spot(Canvas *canvas, Spot spot)
{
    VECTOR_PUSH(canvas->pen->arena, &canvas->spots, spot);
}

void canvas_put(Canvas *canvas, int x, int y, const Line *line)
{
    if (x < 0 || y < 0 || y >= canvas->height) {
        return;
    }
    const Style first = line->cells.count > 0 ? line->cells.items[0].style : ROLE_PLAIN;
    if (first & STYLE_ROW) {
        canvas_add_spot(canvas, (Spot){SPOT_ROW,
                                       {x, y, line->width, 1},
                                       canvas->next_row++,
                                       (first & STYLE_SELECTED) != 0});
    }
    Cell *row = canvas->cells + (size_t)y * (size_t)canvas->width;
    for (size_t i = 0; i < line->cells.count; i++) {
        const Cell cell = line->cells.items[i];
        if (x + cell.width > canvas->width) {
            return;
        }
        vacate(&row[x]);
        if (cell.width == 2) {
            vacate(&row[x + 1]);
            row[x + 1].width = 0;
        }
        row[x] = cell;
        x += cell.width;
    }
}

static void put_clipped(Canvas *canvas, int x, int y, const Line *line, int width)
{
    Line copy = line_new(canvas->pen);
    line_append(&copy, line);
    line_clip(&copy, width);
    canvas_put(canvas, x, y, &copy);
}

void canvas_put_lines(Canvas *canvas, Rect area, const Lines *lines, size_t first)
{
    for (int row = 0; row < area.height && first < lines->count; row++) {
        put_clipped(canvas, area.x, area.y + row, &lines->items[first++], area.width);
    }
}

void canvas_put_centred(Canvas *canvas, Rect area, const Lines *lines)
{
    int width = 0;
    for (size_t i = 0; i < lines->count; i++) {
        width = larger(width, smaller(lines->items[i].width, area.width));
    }
    const int height = smaller((int)lines->count, area.height);
    const Rect block = {area.x + (area.width - width) / 2, area.y + (area.height - height) / 2,
                        width, height};
    canvas_put_lines(canvas, block, lines, 0);
}

static void put_rule(Canvas *canvas, Rect box, int y, Style style, const char *start,
                     const char *end)
{
    Line rule = line_new(canvas->pen);
    line_add_symbols(&rule, style, start);
    while (rule.width < box.width - 1) {
        line_add_symbols(&rule, style, "─");
    }
    line_add_symbols(&rule, style, end);
    canvas_put(canvas, box.x, y, &rule);
}

Rect canvas_box(Canvas *canvas, Rect box, Style style)
{
    Line side = line_new(canvas->pen);
    line_add_symbols(&side, style, "│");
    for (int y = box.y + 1; y < box.y + box.height - 1; y++) {
        canvas_put(canvas, box.x, y, &side);
        canvas_put(canvas, box.x + box.width - 1, y, &side);
    }
    put_rule(canvas, box, box.y, style, "╭", "╮");
    put_rule(canvas, box, box.y + box.height - 1, style, "╰", "╯");
    return (Rect){box.x + BOX_MARGIN, box.y + 1, box.width - 2 * BOX_MARGIN, box.height - 2};
}

void canvas_divider(Canvas *canvas, Rect box, int y, Style style)
{
    put_rule(canvas, box, y, style, "├", "┤");
}

static Line spaced(const Line *line, int width)
{
    Line copy = line_of(line->pen, ROLE_PLAIN, " ");
    line_append(&copy, line);
    line_clip(&copy, width - 1);
    line_add(&copy, ROLE_PLAIN, " ");
    return copy;
}

void canvas_caption(Canvas *canvas, Rect box, int y, const Line *left, const Line *right)
{
    int room = box.width - 2 * BOX_MARGIN;
    if (right && right->width > 0) {
        const Line caption = spaced(right, room);
        canvas_put(canvas, box.x + box.width - BOX_MARGIN - caption.width, y, &caption);
        room -= caption.width;
    }
    if (left && left->width > 0) {
        const Line caption = spaced(left, room);
        canvas_put(canvas, box.x + BOX_MARGIN, y, &caption);
    }
}
