#include "engine/changes/preview_manifest.h"

#include "engine/changes/node_json.h"

#include <inttypes.h>
#include <string.h>

enum { MANIFEST_VERSION = 1 };
enum { FIELD_VERSION, FIELD_BYTES, FIELD_SIGNATURE, FIELD_COUNT };

typedef struct {
    const char *bytes;
    size_t length;
} Rest;

static Signature sign(const Key *key, int64_t id, Rest body)
{
    return KEY_SIGN(key, "preview", signed_number(MANIFEST_VERSION), signed_number(id),
                    signed_bytes(body.bytes, body.length));
}

static json_t *node_to_json(Arena *arena, const Node *node)
{
    json_t *object = node_content_to_json(arena, node);
    if (node->type != NODE_NONE) {
        json_put_number(arena, object, "inode", node->inode);
        json_put_number(arena, object, "mtime", node->modified_ns);
        json_put_number(arena, object, "ctime", node->changed_ns);
    }
    return object;
}

static Node node_from_json(Arena *arena, const json_t *object)
{
    Node node = node_content_from_json(arena, object);
    node.inode = json_get_number(object, "inode");
    node.modified_ns = json_get_number(object, "mtime");
    node.changed_ns = json_get_number(object, "ctime");
    return node;
}

static void add_change(Text *body, const Change *change)
{
    AUTO_ARENA Arena *scratch = arena_child(body->arena);
    json_auto_t *object = json_new_object(scratch);
    json_put_string(scratch, object, "path", change->path);
    json_put_number(scratch, object, "kind", change->kind);
    json_put(scratch, object, "before", node_to_json(scratch, &change->before));
    json_put(scratch, object, "after", node_to_json(scratch, &change->after));
    json_put_number(scratch, object, "content", change->content);
    json_put_number(scratch, object, "added", change->lines_added);
    json_put_number(scratch, object, "removed", change->lines_removed);
    json_put_bool(scratch, object, "protected", change->is_protected);
    json_put_bool(scratch, object, "stale", change->stale);
    text_addf(body, "%s\n", json_line(scratch, object));
}

static Change change_from_json(Arena *arena, const json_t *object)
{
    return (Change){
        .path = json_get_string(arena, object, "path"),
        .kind = (ChangeKind)json_get_number(object, "kind"),
        .before = node_from_json(arena, json_object_get(object, "before")),
        .after = node_from_json(arena, json_object_get(object, "after")),
        .content = (ContentKind)json_get_number(object, "content"),
        .lines_added = json_get_number(object, "added"),
        .lines_removed = json_get_number(object, "removed"),
        .is_protected = json_get_bool(object, "protected"),
        .stale = json_get_bool(object, "stale"),
    };
}

static void add_preview(Text *body, const StoredPreview *preview)
{
    Arena *arena = body->arena;
    json_auto_t *object = json_new_object(arena);
    json_put_string(arena, object, "workspace", preview->set.workspace);
    json_put_number(arena, object, "began", preview->began_ns);
    json_put_string(arena, object, "command", preview->command);
    json_put_number(arena, object, "exit_code", preview->exit_code);
    json_put_bool(arena, object, "timed_out", preview->timed_out);
    json_put_bool(arena, object, "output_cut", preview->output_cut);
    json_put_strings(arena, object, "notes", &preview->notes);
    json_put_number(arena, object, "retimed", preview->set.retimed);
    json_put_number(arena, object, "changes", (int64_t)preview->set.changes.count);
    json_put_number(arena, object, "stdout_bytes", (int64_t)preview->out.length);
    text_addf(body, "%s\n", json_line(arena, object));
}

static void preview_from_json(Arena *arena, const json_t *object, StoredPreview *preview)
{
    preview->set.workspace = json_get_string(arena, object, "workspace");
    preview->began_ns = json_get_number(object, "began");
    preview->command = json_get_string(arena, object, "command");
    preview->exit_code = (int)json_get_number(object, "exit_code");
    preview->timed_out = json_get_bool(object, "timed_out");
    preview->output_cut = json_get_bool(object, "output_cut");
    preview->notes = json_get_strings(arena, object, "notes");
    preview->set.retimed = json_get_number(object, "retimed");
}

Text preview_manifest_encode(Arena *arena, const Key *key, const StoredPreview *preview)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text body = text_new(scratch);
    add_preview(&body, preview);
    for (size_t i = 0; i < preview->set.changes.count; i++) {
        add_change(&body, &preview->set.changes.items[i]);
    }
    text_add_bytes(&body, text_string(&preview->out), preview->out.length);
    text_add_bytes(&body, text_string(&preview->err), preview->err.length);
    const Signature signature = sign(key, preview->id, (Rest){body.bytes, body.length});
    Text manifest = text_new(arena);
    text_addf(&manifest, "%d %" PRId64 " %s\n", MANIFEST_VERSION,
              preview->set.disk_bytes + (int64_t)body.length,
              signature_to_hex(scratch, &signature));
    text_add_bytes(&manifest, body.bytes, body.length);
    return manifest;
}

static Rest take_line(Rest *rest)
{
    const char *newline = memchr(rest->bytes, '\n', rest->length);
    const Rest line = {rest->bytes, newline ? (size_t)(newline - rest->bytes) : rest->length};
    const size_t taken = line.length + (newline ? 1 : 0);
    *rest = (Rest){rest->bytes + taken, rest->length - taken};
    return line;
}

static json_t *take_json(Rest *rest)
{
    const Rest line = take_line(rest);
    return json_loadb(line.bytes, line.length, 0, NULL);
}

static Strings take_fields(Arena *arena, Rest *rest)
{
    const Rest line = take_line(rest);
    return strings_split(arena, str_copy_n(arena, line.bytes, line.length), ' ');
}

static int64_t field_number(const Strings *fields, size_t index)
{
    int64_t number = 0;
    return index < fields->count && str_to_number(fields->items[index], &number) ? number : 0;
}

static bool decode_body(Arena *arena, Rest rest, StoredPreview *preview)
{
    json_auto_t *head = take_json(&rest);
    if (!head) {
        return false;
    }
    preview_from_json(arena, head, preview);
    for (int64_t left = json_get_number(head, "changes"); left > 0; left--) {
        json_auto_t *object = take_json(&rest);
        if (!object) {
            return false;
        }
        VECTOR_PUSH(arena, &preview->set.changes, change_from_json(arena, object));
    }
    const size_t out_length = (size_t)json_get_number(head, "stdout_bytes");
    if (out_length > rest.length) {
        return false;
    }
    text_add_bytes(&preview->out, rest.bytes, out_length);
    text_add_bytes(&preview->err, rest.bytes + out_length, rest.length - out_length);
    return true;
}

bool preview_manifest_decode(Arena *arena, const Key *key, const Text *manifest,
                             StoredPreview *preview, Error *error)
{
    Rest rest = {text_string(manifest), manifest->length};
    const Strings fields = take_fields(arena, &rest);
    const int64_t version = field_number(&fields, FIELD_VERSION);
    if (version > MANIFEST_VERSION) {
        return error_set(error, "preview %" PRId64 " was made by a newer Bailiff", preview->id);
    }
    const Signature expected = sign(key, preview->id, rest);
    Signature found;
    if (version != MANIFEST_VERSION || fields.count != FIELD_COUNT ||
        !signature_from_hex(fields.items[FIELD_SIGNATURE], &found) ||
        !signature_equal(&expected, &found) || !decode_body(arena, rest, preview)) {
        return error_set(error, "preview %" PRId64 " is damaged or was altered: preview again",
                         preview->id);
    }
    preview->set.disk_bytes = field_number(&fields, FIELD_BYTES);
    return true;
}

int64_t preview_manifest_claimed_bytes(Arena *arena, const char *start)
{
    Rest rest = {start, strlen(start)};
    const Strings fields = take_fields(arena, &rest);
    return field_number(&fields, FIELD_BYTES);
}
