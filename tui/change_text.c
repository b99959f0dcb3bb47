#include "tui/change_text.h"

#include "engine/base/escape.h"
#include "engine/changes/diff.h"

#include <inttypes.h>
#include <string.h>

enum { TAB_WIDTH = 4, KIND_COUNT = CHANGE_DELETED + 1 };

static void add(Arena *arena, ShownLines *lines, ShownKind kind, const Change *change,
                const char *text)
{
    VECTOR_PUSH(arena, lines, (ShownLine){kind, text, change});
}

static const char *visible_line(Arena *arena, const char *prefix, const char *bytes, size_t length)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text visible = text_new(scratch);
    size_t column = 0;
    for (size_t at = 0; at < length;) {
        if (bytes[at] == '\t') {
            const size_t width = TAB_WIDTH - (column % TAB_WIDTH);
            text_addf(&visible, "%*s", (int)width, "");
            column += width;
            at++;
        } else {
            at += escape_character(&visible, bytes + at, length - at, false);
            column++;
        }
    }
    return str_format(arena, "%s%s", prefix, text_string(&visible));
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* "1 added, 2 deleted", of the details of .git or of the rest. Empty for none. */
static const char *count_kinds(Arena *arena, const ChangeSet *set, bool of_git)
{
    size_t counts[KIND_COUNT] = {0};
    for (size_t i = 0; i < set->changes.count; i++) {
        const Change *change = &set->changes.items[i];
        counts[change->kind] += change_is_git_detail(change) == of_git;
    }
    Strings parts = {0};
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        if (counts[kind]) {
            const char *name = change_kind_name((ChangeKind)kind);
            strings_pushf(arena, &parts, "%zu %s", counts[kind], name);
        }
    }
    return strings_join(arena, &parts, ", ");
}

static const char *line_counts(Arena *arena, int64_t added, int64_t removed)
{
    return str_format(arena, "+%" PRId64 " -%" PRId64, added, removed);
}

const char *change_text_totals(Arena *arena, const ChangeSet *set)
{
    const char *kinds = count_kinds(arena, set, false);
    if (!*kinds) {
        return set->changes.count ? "No changes outside .git" : "No changes";
    }
    int64_t added = 0;
    int64_t removed = 0;
    for (size_t i = 0; i < set->changes.count; i++) {
        const Change *change = &set->changes.items[i];
        if (!change_is_git_detail(change)) {
            added += change->lines_added;
            removed += change->lines_removed;
        }
    }
    return added || removed ? str_format(arena, "%s, %s", kinds, line_counts(arena, added, removed))
                            : kinds;
}

static const Node *main_side(const Change *change)
{
    return change->kind == CHANGE_DELETED ? &change->before : &change->after;
}

static const char *shown_path(Arena *arena, const Change *change)
{
    const bool is_directory = main_side(change)->type == NODE_DIRECTORY;
    return str_format(arena, "%s%s", escape_unpadded(arena, change->path), is_directory ? "/" : "");
}

static const char *describe_node(Arena *arena, const Node *node)
{
    return node->link ? str_format(arena, "symlink to %s", escape_unpadded(arena, node->link))
                      : node_type_name(node->type);
}

/* NULL for a file that is, was and will be nothing else. */
static const char *describe_type(Arena *arena, const Change *change)
{
    const Node *before = &change->before;
    const Node *after = &change->after;
    if (change->kind == CHANGE_MODIFIED && (before->type != after->type || after->link)) {
        return str_format(arena, "%s replaced by %s", describe_node(arena, before),
                          describe_node(arena, after));
    }
    return main_side(change)->type == NODE_FILE ? NULL : describe_node(arena, main_side(change));
}

/* A new entry's mode is worth a word when it is executable, or otherwise out of the ordinary. */
static bool is_usual_mode(const Node *node)
{
    const unsigned optional = S_IRGRP | S_IWGRP | S_IROTH;
    if (node->type == NODE_DIRECTORY) {
        return (node->mode & ~(optional | S_IXGRP | S_IXOTH)) == S_IRWXU;
    }
    return node->type != NODE_FILE || (node->mode & ~optional) == (S_IRUSR | S_IWUSR);
}

static const char *describe_mode(Arena *arena, const Change *change)
{
    const Node *before = &change->before;
    const Node *after = &change->after;
    const bool same_type = before->type == after->type;
    if (same_type ? before->mode == after->mode : is_usual_mode(after)) {
        return NULL;
    }
    const char *from = same_type ? str_format(arena, "%03o -> ", before->mode) : "";
    return str_format(arena, "mode %s%03o%s%s", from, after->mode,
                      after->mode & S_ISUID ? " setuid" : "",
                      after->mode & S_ISGID ? " setgid" : "");
}

static const char *describe_sizes(Arena *arena, const char *what, const Change *change)
{
    const int64_t size = change->after.type == NODE_FILE ? change->after.size : change->before.size;
    const bool both = change->before.type == change->after.type;
    const char *from = both ? str_format(arena, "%" PRId64 " -> ", change->before.size) : "";
    return str_format(arena, "%s, %s%" PRId64 " byte%s", what, from, size, plural(size));
}

/* What stands for a diff, or NULL. */
static const char *describe_content(Arena *arena, const Change *change)
{
    switch (change->content) {
    case CONTENT_TEXT:
        return change->lines_added || change->lines_removed ? NULL : "empty";
    case CONTENT_BINARY:
        return describe_sizes(arena, "binary", change);
    case CONTENT_LARGE:
        return describe_sizes(arena, "too large to compare", change);
    case CONTENT_CLOSED:
        return "sensitive: content not shown";
    case CONTENT_UNREADABLE:
        return "unreadable: content not shown";
    default:
        return NULL;
    }
}

static void push_if_any(Arena *arena, Strings *list, const char *string)
{
    if (string) {
        strings_push(arena, list, string);
    }
}

static void add_remarks(Arena *arena, const Change *change, Strings *remarks)
{
    push_if_any(arena, remarks, describe_type(arena, change));
    push_if_any(arena, remarks, describe_mode(arena, change));
    push_if_any(arena, remarks, describe_content(arena, change));
}

static void add_warnings(Arena *arena, const Change *change, Strings *warnings)
{
    push_if_any(arena, warnings, change->is_protected ? "protected name" : NULL);
    push_if_any(arena, warnings, change->stale ? "conflict: changed during the preview" : NULL);
}

static void list_change(Arena *arena, const Change *change, ShownLines *lines)
{
    static const ShownKind KINDS[] = {SHOWN_ADDED, SHOWN_MODIFIED, SHOWN_REMOVED};
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings facts = {0};
    add_warnings(scratch, change, &facts);
    const ShownKind kind = facts.count ? SHOWN_WARNING : KINDS[change->kind];
    if (change->lines_added || change->lines_removed) {
        strings_push(scratch, &facts,
                     line_counts(scratch, change->lines_added, change->lines_removed));
    }
    add_remarks(scratch, change, &facts);
    add(arena, lines, kind, change,
        str_format(arena, "%-8s  %s%s%s", change_kind_name(change->kind),
                   shown_path(scratch, change), facts.count ? "  " : "",
                   strings_join(scratch, &facts, ", ")));
}

void change_text_list(Arena *arena, const ChangeSet *set, ShownLines *lines)
{
    for (size_t i = 0; i < set->changes.count; i++) {
        if (!change_is_git_detail(&set->changes.items[i])) {
            list_change(arena, &set->changes.items[i], lines);
        }
    }
    const char *in_git = count_kinds(arena, set, true);
    if (*in_git) {
        add(arena, lines, SHOWN_REMARK, NULL, str_format(arena, ".git: %s", in_git));
    }
}

void change_text_summary(Arena *arena, const StoredPreview *preview, ShownLines *lines)
{
    const bool failed = preview->timed_out || preview->exit_code != 0;
    add(arena, lines, failed ? SHOWN_WARNING : SHOWN_PLAIN, NULL,
        preview->timed_out ? "Timed out" : str_format(arena, "Exit status %d", preview->exit_code));
    for (size_t i = 0; i < preview->notes.count; i++) {
        add(arena, lines, SHOWN_WARNING, NULL, escape_unpadded(arena, preview->notes.items[i]));
    }
    add(arena, lines, SHOWN_HEADING, NULL, change_text_totals(arena, &preview->set));
    change_text_list(arena, &preview->set, lines);
    const int64_t retimed = preview->set.retimed;
    if (retimed) {
        add(arena, lines, SHOWN_REMARK, NULL,
            str_format(arena, "Left out: %" PRId64 " file%s with only a new timestamp", retimed,
                       plural(retimed)));
    }
}

static void add_stream(Arena *arena, const char *name, const Text *stream, size_t most_lines,
                       ShownLines *lines)
{
    if (!stream->length) {
        return;
    }
    const char *end = stream->bytes + stream->length;
    size_t left = end[-1] != '\n';
    for (const char *at = stream->bytes; at < end; at++) {
        left += *at == '\n';
    }
    add(arena, lines, SHOWN_HEADING, NULL,
        left > most_lines ? str_format(arena, "%s, last %zu of %zu lines", name, most_lines, left)
                          : name);
    for (const char *at = stream->bytes; left; left--) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        const size_t length = (size_t)((newline ? newline : end) - at);
        if (left <= most_lines) {
            add(arena, lines, SHOWN_PLAIN, NULL, visible_line(arena, "  ", at, length));
        }
        at += length + 1;
    }
}

void change_text_output(Arena *arena, const StoredPreview *preview, size_t most_lines,
                        ShownLines *lines)
{
    add_stream(arena, "stdout", &preview->out, most_lines, lines);
    add_stream(arena, "stderr", &preview->err, most_lines, lines);
    if (preview->output_cut) {
        add(arena, lines, SHOWN_WARNING, NULL, "The output was too long to keep whole");
    }
}

static void add_hunks(Arena *arena, const ChangeSet *set, const Change *change, ShownLines *lines)
{
    static const struct {
        ShownKind kind;
        const char *prefix;
    } FORMS[] = {
        [DIFF_HUNK] = {SHOWN_HUNK, ""},
        [DIFF_CONTEXT] = {SHOWN_PLAIN, " "},
        [DIFF_ADDED] = {SHOWN_ADDED, "+"},
        [DIFF_REMOVED] = {SHOWN_REMOVED, "-"},
        [DIFF_NO_NEWLINE] = {SHOWN_REMARK, "\\ No newline at end of file"},
    };
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Diff diff;
    Error error;
    if (!diff_change(scratch, set, change, &diff, &error)) {
        add(arena, lines, SHOWN_WARNING, change, escape_unpadded(arena, error.message));
        return;
    }
    for (size_t i = 0; i < diff.lines.count; i++) {
        const DiffLine *line = &diff.lines.items[i];
        add(arena, lines, FORMS[line->kind].kind, change,
            visible_line(arena, FORMS[line->kind].prefix, line->bytes, line->length));
    }
}

static void add_each(Arena *arena, ShownLines *lines, ShownKind kind, const Change *change,
                     const Strings *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        add(arena, lines, kind, change, texts->items[i]);
    }
}

void change_text_diff(Arena *arena, const ChangeSet *set, const Change *change, ShownLines *lines)
{
    if (change_is_git_detail(change)) {
        return;
    }
    const char *path = shown_path(arena, change);
    add(arena, lines, SHOWN_HEADING, change,
        change->kind == CHANGE_ADDED ? "--- /dev/null" : str_format(arena, "--- a/%s", path));
    add(arena, lines, SHOWN_HEADING, change,
        change->kind == CHANGE_DELETED ? "+++ /dev/null" : str_format(arena, "+++ b/%s", path));
    Strings warnings = {0};
    add_warnings(arena, change, &warnings);
    add_each(arena, lines, SHOWN_WARNING, change, &warnings);
    Strings remarks = {0};
    add_remarks(arena, change, &remarks);
    add_each(arena, lines, SHOWN_REMARK, change, &remarks);
    if (change->content == CONTENT_TEXT) {
        add_hunks(arena, set, change, lines);
    }
}
