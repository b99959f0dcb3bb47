/* Myers's algorithm in linear space, with a budget: what is unsettled when that runs out counts as
 * replaced. */
#include "engine/changes/diff.h"

#include <string.h>

enum { BASE_STEPS = 2000000, STEPS_PER_LINE = 64, MARKS_PER_LINE = 8 };

typedef struct {
    const char *bytes;
    uint32_t length; /* with its newline, if it has one */
    uint32_t hash;
} Line;

typedef struct {
    Line *lines;
    bool *changed;
    ptrdiff_t count;
    ptrdiff_t *candidates; /* the lines that the other side may have too */
    ptrdiff_t candidate_count;
} Side;

typedef struct {
    Side old;
    Side new;
    ptrdiff_t *forward; /* how far each diagonal has got; both are indexed by x - y */
    ptrdiff_t *backward;
    int64_t steps_left;
} Search;

/* x counts in the old side, and y in the new. */
typedef struct {
    ptrdiff_t x;
    ptrdiff_t y;
} Point;

/* The diagonals that a search from one corner has reached. */
typedef struct {
    ptrdiff_t low;
    ptrdiff_t high;
} Front;

/* FNV-1a */
static uint32_t hash_bytes(const char *bytes, size_t length)
{
    static const uint32_t BASIS = 2166136261U;
    static const uint32_t PRIME = 16777619U;
    uint32_t hash = BASIS;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)bytes[i]) * PRIME;
    }
    return hash;
}

static size_t line_length(const char *start, const char *end)
{
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    return (size_t)((newline ? newline + 1 : end) - start);
}

static Side split_lines(Arena *arena, const Text *text)
{
    const char *at = text_string(text);
    const char *end = at + text->length;
    size_t count = 0;
    for (const char *counted = at; counted < end; counted += line_length(counted, end)) {
        count++;
    }
    const Side side = {.lines = arena_array(arena, count + 1, sizeof(Line)),
                       .changed = arena_array(arena, count + 1, sizeof(bool)),
                       .candidates = arena_array(arena, count + 1, sizeof(ptrdiff_t)),
                       .count = (ptrdiff_t)count};
    for (size_t i = 0; i < count; i++) {
        const size_t length = line_length(at, end);
        side.lines[i] = (Line){at, (uint32_t)length, hash_bytes(at, length)};
        at += length;
    }
    return side;
}

/* Settles the lines that the other side certainly lacks, which makes a rewritten file cheap. */
static void choose_candidates(Arena *arena, Side *side, const Side *other)
{
    const size_t size = ((size_t)other->count * MARKS_PER_LINE) + 1;
    bool *present = arena_array(arena, size, sizeof(bool));
    for (ptrdiff_t i = 0; i < other->count; i++) {
        present[other->lines[i].hash % size] = true;
    }
    for (ptrdiff_t i = 0; i < side->count; i++) {
        side->changed[i] = !present[side->lines[i].hash % size];
        if (!side->changed[i]) {
            side->candidates[side->candidate_count++] = i;
        }
    }
}

static bool lines_match(Search *search, ptrdiff_t x, ptrdiff_t y)
{
    const Line *old = &search->old.lines[search->old.candidates[x]];
    const Line *new = &search->new.lines[search->new.candidates[y]];
    search->steps_left--;
    return old->hash == new->hash &&
           old->length == new->length &&memcmp(old->bytes, new->bytes, old->length) == 0;
}

static Point slide_forward(Search *search, Point at, Point end)
{
    while (at.x < end.x && at.y < end.y && lines_match(search, at.x, at.y)) {
        at = (Point){at.x + 1, at.y + 1};
    }
    return at;
}

static Point slide_backward(Search *search, Point at, Point start)
{
    while (at.x > start.x && at.y > start.y && lines_match(search, at.x - 1, at.y - 1)) {
        at = (Point){at.x - 1, at.y - 1};
    }
    return at;
}

/* One edit further: outwards, or back inwards at the rectangle's edge. */
static void widen(Front *front, Front edges, ptrdiff_t *reached, ptrdiff_t unreached)
{
    if (front->low > edges.low) {
        front->low--;
        reached[front->low - 1] = unreached;
    } else {
        front->low++;
    }
    if (front->high < edges.high) {
        front->high++;
        reached[front->high + 1] = unreached;
    } else {
        front->high--;
    }
}

static bool front_holds(Front front, ptrdiff_t diagonal)
{
    return diagonal >= front.low && diagonal <= front.high;
}

/* Searches from both corners until they meet. False when the budget runs out first. */
static bool find_middle(Search *search, Point start, Point end, Point *middle)
{
    ptrdiff_t *forward = search->forward;
    ptrdiff_t *backward = search->backward;
    const Front edges = {start.x - end.y, end.x - start.y};
    Front ahead = {start.x - start.y, start.x - start.y};
    Front behind = {end.x - end.y, end.x - end.y};
    const bool odd = (ahead.low - behind.low) % 2 != 0;
    forward[ahead.low] = start.x;
    backward[behind.low] = end.x;
    while (search->steps_left > 0) {
        widen(&ahead, edges, forward, -1);
        for (ptrdiff_t k = ahead.high; k >= ahead.low; k -= 2) {
            const ptrdiff_t x =
                forward[k - 1] < forward[k + 1] ? forward[k + 1] : forward[k - 1] + 1;
            *middle = slide_forward(search, (Point){x, x - k}, end);
            forward[k] = middle->x;
            if (odd && front_holds(behind, k) && backward[k] <= middle->x) {
                return true;
            }
        }
        widen(&behind, edges, backward, PTRDIFF_MAX);
        for (ptrdiff_t k = behind.high; k >= behind.low; k -= 2) {
            const ptrdiff_t x =
                backward[k - 1] < backward[k + 1] ? backward[k - 1] : backward[k + 1] - 1;
            *middle = slide_backward(search, (Point){x, x - k}, start);
            backward[k] = middle->x;
            if (!odd && front_holds(ahead, k) && middle->x <= forward[k]) {
                return true;
            }
        }
        search->steps_left -= ahead.high - ahead.low;
    }
    return false;
}

static void mark_changed(Side *side, ptrdiff_t from, ptrdiff_t to)
{
    for (ptrdiff_t i = from; i < to; i++) {
        side->changed[side->candidates[i]] = true;
    }
}

static void compare(Search *search, Point start, Point end)
{
    start = slide_forward(search, start, end);
    end = slide_backward(search, end, start);
    Point middle;
    if (start.x < end.x && start.y < end.y && find_middle(search, start, end, &middle)) {
        compare(search, start, middle);
        compare(search, middle, end);
    } else {
        mark_changed(&search->old, start.x, end.x);
        mark_changed(&search->new, start.y, end.y);
    }
}

/* From here on, points count in whole files, not in candidates. */
static bool is_edit(const Search *search, Point at)
{
    return search->old.changed[at.x] || search->new.changed[at.y];
}

static Point skip_shared(const Search *search, Point at)
{
    while (at.x < search->old.count && !is_edit(search, at)) {
        at = (Point){at.x + 1, at.y + 1};
    }
    return at;
}

static ptrdiff_t context_within(ptrdiff_t shared)
{
    return shared < DIFF_CONTEXT_LINES ? shared : DIFF_CONTEXT_LINES;
}

static Point find_hunk_end(const Search *search, Point at)
{
    for (;;) {
        while (search->old.changed[at.x]) {
            at.x++;
        }
        while (search->new.changed[at.y]) {
            at.y++;
        }
        const Point next = skip_shared(search, at);
        const ptrdiff_t shared = next.x - at.x;
        if (!is_edit(search, next) || shared > (ptrdiff_t)2 * DIFF_CONTEXT_LINES) {
            return (Point){at.x + context_within(shared), at.y + context_within(shared)};
        }
        at = next;
    }
}

static void add_line(Arena *arena, Diff *diff, DiffLineKind kind, const Line *line)
{
    const bool ended = line->bytes[line->length - 1] == '\n';
    VECTOR_PUSH(arena, &diff->lines, (DiffLine){kind, line->bytes, line->length - (ended ? 1 : 0)});
    if (!ended) {
        VECTOR_PUSH(arena, &diff->lines, (DiffLine){DIFF_NO_NEWLINE, "", 0});
    }
    diff->added += kind == DIFF_ADDED;
    diff->removed += kind == DIFF_REMOVED;
}

static const char *range_text(Arena *arena, ptrdiff_t from, ptrdiff_t to)
{
    if (to - from == 1) {
        return str_format(arena, "%td", to);
    }
    return str_format(arena, "%td,%td", to == from ? from : from + 1, to - from);
}

static void add_hunk(Arena *arena, Diff *diff, const Search *search, Point at, Point end)
{
    const char *heading = str_format(arena, "@@ -%s +%s @@", range_text(arena, at.x, end.x),
                                     range_text(arena, at.y, end.y));
    VECTOR_PUSH(arena, &diff->lines, (DiffLine){DIFF_HUNK, heading, strlen(heading)});
    while (at.x < end.x || at.y < end.y) {
        if (search->old.changed[at.x]) {
            add_line(arena, diff, DIFF_REMOVED, &search->old.lines[at.x++]);
        } else if (search->new.changed[at.y]) {
            add_line(arena, diff, DIFF_ADDED, &search->new.lines[at.y++]);
        } else {
            add_line(arena, diff, DIFF_CONTEXT, &search->old.lines[at.x++]);
            at.y++;
        }
    }
}

static Search find_edits(Arena *arena, const Text *before, const Text *after)
{
    Search search = {.old = split_lines(arena, before), .new = split_lines(arena, after)};
    choose_candidates(arena, &search.old, &search.new);
    choose_candidates(arena, &search.new, &search.old);
    const Point end = {search.old.candidate_count, search.new.candidate_count};
    const size_t diagonals = (size_t)(end.x + end.y) + 3;
    search.forward = (ptrdiff_t *)arena_array(arena, diagonals, sizeof(ptrdiff_t)) + end.y + 1;
    search.backward = (ptrdiff_t *)arena_array(arena, diagonals, sizeof(ptrdiff_t)) + end.y + 1;
    search.steps_left = BASE_STEPS + (STEPS_PER_LINE * (int64_t)diagonals);
    compare(&search, (Point){0, 0}, end);
    return search;
}

Diff diff_texts(Arena *arena, const Text *before, const Text *after)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Search search = find_edits(scratch, before, after);
    Diff diff = {0};
    Point done = {0, 0};
    for (Point edit = skip_shared(&search, done); is_edit(&search, edit);
         edit = skip_shared(&search, done)) {
        const ptrdiff_t context = context_within(edit.x - done.x);
        done = find_hunk_end(&search, edit);
        add_hunk(arena, &diff, &search, (Point){edit.x - context, edit.y - context}, done);
    }
    return diff;
}
