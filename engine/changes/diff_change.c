/* The two sides of a change, as texts to compare. */
#include "engine/base/file.h"
#include "engine/changes/diff.h"

#include <string.h>
#include <unistd.h>

enum { SNIFFED_BYTES = 8000 };

static ContentKind read_text(int file, const Node *node, Text *text)
{
    char start[SNIFFED_BYTES];
    const ssize_t length = pread(file, start, sizeof start, 0);
    if (length < 0) {
        return CONTENT_UNREADABLE;
    }
    if (memchr(start, '\0', (size_t)length)) {
        return CONTENT_BINARY;
    }
    if (node->size > DIFF_FILE_LIMIT) {
        return CONTENT_LARGE;
    }
    if (!fd_read_all(file, DIFF_FILE_LIMIT, text)) {
        return CONTENT_UNREADABLE;
    }
    return memchr(text_string(text), '\0', text->length) ? CONTENT_BINARY : CONTENT_TEXT;
}

static bool is_as_scanned(Arena *arena, int file, const Node *node)
{
    if (node->hash) {
        return str_equal(node->hash, node_hash(arena, file));
    }
    Node now;
    return node_read(arena, file, ".", &now) && node_untouched(node, &now);
}

/* A side that is not a file is an empty text. */
static ContentKind read_side(const char *root, const char *path, const Node *node, bool checked,
                             Text *text)
{
    if (node->type != NODE_FILE) {
        return CONTENT_TEXT;
    }
    AUTO_CLOSE int file = node_open_file(root, path);
    const ContentKind kind = file < 0 ? CONTENT_UNREADABLE : read_text(file, node, text);
    if (kind == CONTENT_TEXT && checked && !is_as_scanned(text->arena, file, node)) {
        return CONTENT_UNREADABLE;
    }
    return kind;
}

void diff_measure(Arena *arena, const ChangeSet *set, Change *change)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text before = text_new(scratch);
    Text after = text_new(scratch);
    change->content = read_side(set->files, change->path, &change->after, false, &after);
    if (change->content == CONTENT_TEXT) {
        change->content = read_side(set->workspace, change->path, &change->before, false, &before);
    }
    if (change->content == CONTENT_TEXT) {
        const Diff diff = diff_texts(scratch, &before, &after);
        change->lines_added = diff.added;
        change->lines_removed = diff.removed;
    }
}

bool diff_change(Arena *arena, const ChangeSet *set, const Change *change, Diff *diff, Error *error)
{
    Text before = text_new(arena);
    Text after = text_new(arena);
    if (change->content != CONTENT_TEXT) {
        return error_set(error, "%s has no text to compare", change->path);
    }
    if (read_side(set->workspace, change->path, &change->before, true, &before) != CONTENT_TEXT) {
        return error_set(error, "%s has changed since the preview", change->path);
    }
    if (read_side(set->files, change->path, &change->after, true, &after) != CONTENT_TEXT) {
        return error_set(error, "the preview's copy of %s is missing or altered", change->path);
    }
    *diff = diff_texts(arena, &before, &after);
    return true;
}
