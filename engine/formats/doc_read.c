/* libyaml's events -> a draft tree -> the flat form of doc.h. */
#include "engine/base/file.h"
#include "engine/base/utf8.h"
#include "engine/formats/doc.h"
#include "engine/formats/doc_hint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yaml.h>

enum { MAX_ANCHORS = 1000, MAX_DIRECTIVES = 100, MAX_EXPANDED_BYTES = 8 * DOC_MAX_BYTES };

typedef struct Draft Draft;

typedef struct {
    const char *key;
    size_t line;
    const Draft *value;
} Member;

struct Draft {
    DocKind kind;
    size_t line;
    const char *text;
    VECTOR(Member) members;
    size_t nodes; /* what it comes to, with aliases expanded */
    size_t bytes;
    size_t height;
};

static const char TOO_DEEP[] = "nested deeper than the limit of 32";

typedef struct {
    const char *name;
    size_t hash;
    const Draft *value;
} Anchor;

typedef struct {
    Arena *arena;
    const char *file;
    const char *bytes;
    size_t length;
    yaml_parser_t parser;
    yaml_event_t event;
    VECTOR(Anchor) anchors;
    Error *error;
} Reader;

static bool fail_at(Reader *reader, size_t line, const char *cause)
{
    return error_set(reader->error, "%s:%zu: %s", reader->file, line, cause);
}

static size_t current_line(const Reader *reader)
{
    return reader->event.start_mark.line + 1;
}

static size_t line_at_offset(const Reader *reader, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset && i < reader->length; i++) {
        line += reader->bytes[i] == '\n';
    }
    return line;
}

static bool fail_encoding(Reader *reader, const char *problem)
{
    size_t line = 0;
    const char *fault = utf8_find_fault(reader->bytes, reader->length, &line);
    if (fault && reader->parser.encoding == YAML_UTF8_ENCODING) {
        return fail_at(reader, line, fault);
    }
    return fail_at(reader, line_at_offset(reader, reader->parser.problem_offset),
                   str_format(reader->arena, "%s; save the file as UTF-8", problem));
}

static bool fail_syntax(Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        return fail_encoding(reader, problem);
    }
    size_t line = parser->problem_mark.line + 1;
    const char *text = str_copy_n(reader->arena, reader->bytes, reader->length);
    const char *hint = doc_hint(utf8_skip_mark(text), &line);
    if (hint) {
        return fail_at(reader, line, hint);
    }
    if (parser->context) {
        problem = str_format(reader->arena, "%s %s from line %zu", problem, parser->context,
                             parser->context_mark.line + 1);
    }
    return fail_at(reader, line, problem);
}

static bool advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader);
}

static const Draft *read_node(Reader *reader, size_t depth);

static const Draft *read_alias(Reader *reader)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const size_t hash = str_hash(name);
    for (size_t i = reader->anchors.count; i-- > 0;) {
        const Anchor *anchor = &reader->anchors.items[i];
        if (anchor->hash == hash && str_equal(anchor->name, name)) {
            return anchor->value;
        }
    }
    fail_at(
        reader, current_line(reader),
        str_format(reader->arena, "no anchor is named '%s'; quote text that starts with *", name));
    return NULL;
}

static bool read_scalar(Reader *reader, Draft *draft)
{
    /* A lone ~ is YAML's null, but in these files it means the home directory. */
    static const char *const NULLS[] = {"", "null", "Null", "NULL", NULL};
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length) {
        return fail_at(reader, draft->line, "text cannot hold a NUL character");
    }
    /* Dropped as a tag, the ! of an unquoted condition would turn it into its opposite. */
    if (reader->event.data.scalar.tag && reader->event.data.scalar.tag[0] == '!') {
        return fail_at(reader, draft->line, "put quotes around text that starts with !");
    }
    const bool plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    draft->kind = plain && str_index(NULLS, text) >= 0 ? DOC_EMPTY : DOC_SCALAR;
    draft->text = str_copy(reader->arena, text);
    draft->bytes = strlen(text) + 1;
    return true;
}

static bool add_member(Reader *reader, Draft *parent, Member member)
{
    parent->nodes += member.value->nodes;
    parent->bytes += member.value->bytes + (member.key ? strlen(member.key) + 1 : 0);
    if (parent->nodes > DOC_MAX_NODES || parent->bytes > MAX_EXPANDED_BYTES) {
        return fail_at(reader, member.line,
                       "the document is too large: with aliases expanded, the limit is 200,000 "
                       "values and 8 MiB");
    }
    if (member.value->height >= parent->height) {
        parent->height = member.value->height + 1;
    }
    VECTOR_PUSH(reader->arena, &parent->members, member);
    return parent->height <= DOC_MAX_DEPTH || fail_at(reader, member.line, TOO_DEEP);
}

static bool read_list(Reader *reader, Draft *list, size_t depth)
{
    list->kind = DOC_LIST;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) {
            return true;
        }
        const size_t line = current_line(reader);
        const Draft *item = read_node(reader, depth + 1);
        if (!item || !add_member(reader, list, (Member){NULL, line, item})) {
            return false;
        }
    }
    return false;
}

static int compare_members(const void *left, const void *right)
{
    const Member *first = *(const Member *const *)left;
    const Member *second = *(const Member *const *)right;
    const int order = strcmp(first->key, second->key);
    return order ? order : (first > second) - (first < second);
}

/* The first `written` members were written in the map, and may not repeat a key. The rest were
 * merged in, and give way to any earlier member. */
static bool settle_keys(Reader *reader, Draft *map, size_t written)
{
    const size_t count = map->members.count;
    Member **sorted = arena_array(reader->arena, count, sizeof(Member *));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &map->members.items[i];
    }
    qsort(sorted, count, sizeof(Member *), compare_members);
    for (size_t i = 1; i < count; i++) {
        if (!str_equal(sorted[i - 1]->key, sorted[i]->key)) {
            continue;
        }
        if (sorted[i] < map->members.items + written) {
            return fail_at(reader, sorted[i]->line,
                           str_format(reader->arena, "the key '%s' is already set on line %zu",
                                      sorted[i]->key, sorted[i - 1]->line));
        }
        sorted[i]->value = NULL;
    }
    map->members.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (map->members.items[i].value) {
            map->members.items[map->members.count++] = map->members.items[i];
        }
    }
    return true;
}

static bool merge(Reader *reader, Draft *map, const Draft *source)
{
    if (source->kind != DOC_MAP && source->kind != DOC_LIST) {
        return fail_at(reader, source->line, "'<<' takes a map or a list of maps");
    }
    for (size_t i = 0; i < source->members.count; i++) {
        const Member member = source->members.items[i];
        map->nodes += !member.key; /* or merging empty maps would be work without a limit */
        if (!(member.key ? add_member(reader, map, member) : merge(reader, map, member.value))) {
            return false;
        }
    }
    return true;
}

/* A section's only `key: value` reads as text when the space in it is not a real one. */
static bool is_broken_pair(const Draft *value)
{
    const char *colon = value->text ? strchr(value->text, ':') : NULL;
    return colon && utf8_odd_space_size(colon + 1);
}

static bool read_map(Reader *reader, Draft *map, size_t depth)
{
    const Draft *merged = NULL;
    map->kind = DOC_MAP;
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            const size_t written = map->members.count;
            return (!merged || merge(reader, map, merged)) && settle_keys(reader, map, written);
        }
        const size_t line = current_line(reader);
        const Draft *key = read_node(reader, depth + 1);
        if (key && !key->text) {
            return fail_at(reader, line, "a key must be text; quote a value that starts with {");
        }
        if (key && utf8_has_odd_space(key->text)) {
            return fail_at(reader, line, "the key holds " ODD_SPACE_CAUSE);
        }
        const Draft *value = key && advance(reader) ? read_node(reader, depth + 1) : NULL;
        if (!value) {
            return false;
        }
        if (value->line > line && is_broken_pair(value)) {
            return fail_at(reader, value->line, ODD_SPACE_CAUSE);
        }
        if (str_equal(key->text, "<<")) {
            if (merged) {
                return fail_at(reader, line, "the key '<<' is already set; write <<: [*a, *b]");
            }
            merged = value;
        } else if (!add_member(reader, map, (Member){key->text, line, value})) {
            return false;
        }
    }
    return false;
}

static const char *anchor_name(Reader *reader)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *name = event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        name = event->data.sequence_start.anchor;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        name = event->data.mapping_start.anchor;
    }
    return name ? str_copy(reader->arena, (const char *)name) : NULL;
}

static bool read_content(Reader *reader, Draft *draft, size_t depth)
{
    if (depth > DOC_MAX_DEPTH) {
        return fail_at(reader, draft->line, TOO_DEEP);
    }
    if (reader->anchors.count > MAX_ANCHORS) {
        return fail_at(reader, draft->line, "more anchors than the limit of 1,000");
    }
    if (reader->event.type == YAML_SCALAR_EVENT) {
        return read_scalar(reader, draft);
    }
    if (reader->event.type == YAML_SEQUENCE_START_EVENT) {
        return read_list(reader, draft, depth);
    }
    return read_map(reader, draft, depth);
}

/* Reads the node that starts at the current event. */
static const Draft *read_node(Reader *reader, size_t depth)
{
    if (reader->event.type == YAML_ALIAS_EVENT) {
        return read_alias(reader);
    }
    const char *anchor = anchor_name(reader);
    Draft *draft = ARENA_NEW(reader->arena, Draft);
    draft->line = current_line(reader);
    draft->nodes = 1;
    if (!read_content(reader, draft, depth)) {
        return NULL;
    }
    if (anchor) {
        VECTOR_PUSH(reader->arena, &reader->anchors, (Anchor){anchor, str_hash(anchor), draft});
    }
    return draft;
}

static const Draft *read_stream(Reader *reader)
{
    static const Draft NOTHING = {.kind = DOC_EMPTY, .line = 1, .nodes = 1};
    const Draft *root = &NOTHING;
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            return root;
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        const Draft *document = advance(reader) ? read_node(reader, 0) : NULL;
        if (!document) {
            return NULL;
        }
        if (document->kind != DOC_EMPTY && root->kind != DOC_EMPTY) {
            fail_at(reader, document->line, "a second document starts here; remove the ---");
            return NULL;
        }
        root = document->kind == DOC_EMPTY ? root : document;
    }
    return NULL;
}

static uint32_t offset_to(const DocNode *node, const void *target)
{
    return (uint32_t)((const char *)target - (const char *)node);
}

static uint32_t place_text(const DocNode *node, char **pool, const char *text)
{
    const uint32_t offset = offset_to(node, *pool);
    *pool = stpcpy(*pool, text) + 1;
    return offset;
}

/* Breadth first, so that siblings and their keys lie together and a look-up touches few pages. */
static const DocNode *flatten(Arena *arena, const Reader *reader, const Draft *root)
{
    const size_t text_size = strlen(reader->file) + 1 + root->bytes;
    DocNode *nodes = arena_alloc(arena, root->nodes * sizeof(DocNode) + text_size);
    Member *queue = arena_array(reader->arena, root->nodes, sizeof(Member));
    char *file = (char *)(nodes + root->nodes);
    char *pool = stpcpy(file, reader->file) + 1;
    size_t queued = 0;

    queue[queued++] = (Member){NULL, root->line, root};
    for (size_t i = 0; i < queued; i++) {
        const Draft *draft = queue[i].value;
        DocNode *node = &nodes[i];
        node->kind = draft->kind;
        node->line = (uint32_t)queue[i].line;
        node->count = (uint32_t)draft->members.count;
        node->file = offset_to(node, file);
        node->key = queue[i].key ? place_text(node, &pool, queue[i].key) : 0;
        node->content = draft->kind == DOC_SCALAR ? place_text(node, &pool, draft->text)
                                                  : offset_to(node, &nodes[queued]);
        for (size_t child = 0; child < draft->members.count; child++) {
            queue[queued++] = draft->members.items[child];
        }
    }
    return nodes;
}

/* libyaml compares each with all before it, and gives no event until it has read them all. */
static bool limit_directives(Reader *reader, const char *tag, size_t size)
{
    const char *end = reader->bytes + reader->length;
    size_t count = 0;
    for (const char *at = reader->bytes; (at = memmem(at, (size_t)(end - at), tag, size)); at++) {
        if (++count > MAX_DIRECTIVES) {
            return fail_at(reader, line_at_offset(reader, (size_t)(at - reader->bytes)),
                           "more %TAG directives than the limit of 100");
        }
    }
    return true;
}

const DocNode *doc_parse(Arena *arena, const char *file, const char *bytes, size_t length,
                         Error *error)
{
    static const char TAG[] = "%TAG";
    static const char TAG_IN_UTF16[] = "%\0T\0A\0G"; /* in either byte order */
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Reader reader = {
        .arena = scratch, .file = file, .bytes = bytes, .length = length, .error = error};
    if (!limit_directives(&reader, TAG, sizeof TAG - 1) ||
        !limit_directives(&reader, TAG_IN_UTF16, sizeof TAG_IN_UTF16 - 1)) {
        return NULL;
    }
    if (!yaml_parser_initialize(&reader.parser)) {
        arena_exhausted(arena);
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.bytes,
                                 reader.length);
    const Draft *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root ? flatten(arena, &reader, root) : NULL;
}

/* NAME.yml in place of NAME.yaml would otherwise be a policy that silently does not apply. */
static bool check_not_misnamed(Arena *arena, const char *path, Error *error)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || !str_equal(suffix, ".yaml")) {
        return true;
    }
    const char *misnamed = str_format(arena, "%.*s.yml", (int)(suffix - path), path);
    return !file_exists(misnamed) ||
           error_set(error, "%s is not read; rename it to %s", misnamed, path);
}

const DocNode *doc_load(Arena *arena, const char *path, bool optional, Error *error)
{
    static const DocNode EMPTY = {.kind = DOC_EMPTY};
    Text content = text_new(arena);
    if (file_read(path, DOC_MAX_BYTES, &content, error)) {
        return doc_parse(arena, path, text_string(&content), content.length, error);
    }
    /* A dangling link is a file that its owner believes to be in force. Anything else that is there
     * now was made after the read. */
    char target = 0;
    const bool absent = optional && errno == ENOENT && readlink(path, &target, 1) < 0;
    return absent && check_not_misnamed(arena, path, error) ? &EMPTY : NULL;
}
