/* From what was sent and what came back, to the changes that may be made here. */
#include "backends/common/transfer/parts.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/journal/entry.h"
#include "engine/sandbox/protect.h"

#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024, CLOCK_SKEW_SECONDS = 60 * 60 };

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const Inventory *inventory;
    Mapping sent;
    Mapping returned;
    Members originals; /* of `sent` */
    Members members;   /* of `returned` */
    Strings guarded;
    int workspace;
    ChangeSet *set;
    Strings refused;
    Strings stripped; /* of setuid and setgid */
    Error *error;
} Comparison;

static bool refuse(Comparison *comparison, const char *path)
{
    /* Even `git status` writes it. */
    if (!str_equal(path, ".git/index")) {
        strings_push(comparison->arena, &comparison->refused, path);
    }
    return true;
}

static bool is_unchanged(const Comparison *comparison, const Member *was, const Member *is)
{
    return was && is && was->type == is->type && was->size == is->size &&
           str_equal(was->link, is->link) &&
           (is->type == NODE_LINK || was->mode == (is->mode & PERMISSION_BITS)) &&
           memcmp(comparison->sent.bytes + was->offset, comparison->returned.bytes + is->offset,
                  is->size) == 0;
}

static bool has_content(const Comparison *comparison, const char *path, const char *bytes,
                        size_t size)
{
    AUTO_CLOSE int file = node_open_file(comparison->set->workspace, path);
    char chunk[CHUNK_BYTES];
    for (size_t done = 0; file >= 0;) {
        const ssize_t got = read(file, chunk, sizeof chunk);
        if (got <= 0) {
            return got == 0 && done == size;
        }
        if ((size_t)got > size - done || memcmp(chunk, bytes + done, (size_t)got) != 0) {
            return false;
        }
        done += (size_t)got;
    }
    return false;
}

/* By content, because keeping a file for undo changes its ctime. `member` may be NULL. */
static bool is_now(const Comparison *comparison, const Node *now, const Member *member,
                   Mapping archive)
{
    if (!member || member->type != now->type) {
        return !member && now->type == NODE_NONE;
    }
    if (now->type != NODE_FILE) {
        return str_equal(now->link, member->link);
    }
    return (now->mode & PERMISSION_BITS) == (member->mode & PERMISSION_BITS) &&
           has_content(comparison, member->path, archive.bytes + member->offset, member->size);
}

/* An apply gives the present time to what the command's clock stamped, and keeps older times. */
static Node node_after(const Comparison *comparison, const Member *is, const Node *before)
{
    const int64_t began_ns = comparison->inventory->began_ns;
    const int64_t began = began_ns / NS_PER_SECOND;
    const int64_t modified_ns = is->modified < began - CLOCK_SKEW_SECONDS
                                    ? is->modified * NS_PER_SECOND
                                    : began_ns + (is->modified - (began - CLOCK_SKEW_SECONDS));
    const bool stays = is->type == NODE_DIRECTORY && before->type == NODE_DIRECTORY;
    const unsigned inherited = stays ? before->mode & ~(unsigned)PERMISSION_BITS : 0;
    return (Node){.type = is->type,
                  .mode = (is->mode & PERMISSION_BITS) | inherited,
                  .size = (int64_t)is->size,
                  .link = is->link,
                  .inode = (int64_t)is->offset,
                  .modified_ns = modified_ns,
                  .changed_ns = INT64_MAX};
}

static bool is_permitted(const Comparison *comparison, const char *path, NodeType after)
{
    return after <= NODE_LINK && !secret_by_name(path_name(path)) &&
           !members_find(&comparison->inventory->withheld, path) &&
           permit_change(comparison->arena, comparison->spec, &comparison->guarded, path, after);
}

/* Either side may be NULL. */
static bool consider(Comparison *comparison, const char *path, const Member *was, const Member *is)
{
    if (!is_permitted(comparison, path, is ? is->type : NODE_NONE)) {
        return refuse(comparison, path);
    }
    AUTO_ENTRY Entry entry = entry_open(comparison->workspace, path);
    Version now;
    if (!entry_read(comparison->arena, entry, &now)) {
        return error_errno(comparison->error, "cannot examine %.400s", path);
    }
    const bool as_sent = is_now(comparison, &now.node, was, comparison->sent);
    if (!as_sent) {
        return is_now(comparison, &now.node, is, comparison->returned) ||
               error_set(comparison->error, "%.400s was changed here while the command ran", path);
    }
    Change change = {.path = path, .kind = CHANGE_DELETED, .before = now.node};
    if (is) {
        change.kind = was ? CHANGE_MODIFIED : CHANGE_ADDED;
        change.after = node_after(comparison, is, &now.node);
    }
    if (is && is->type == NODE_FILE && (is->mode & (S_ISUID | S_ISGID))) {
        strings_push(comparison->arena, &comparison->stripped, path);
    }
    VECTOR_PUSH(comparison->arena, &comparison->set->changes, change);
    return true;
}

/* Parents come first, so theirs is settled. One that was refused takes its entries with it. */
static bool has_home(const Comparison *comparison, const char *path, bool *parent_refused)
{
    const char *parent_path = step_parent(comparison->arena, path);
    if (str_equal(parent_path, ".")) {
        return true;
    }
    const Member *parent = members_find(&comparison->members, parent_path);
    *parent_refused = parent && parent->stray && parent->type == NODE_DIRECTORY;
    return parent && !parent->stray && parent->type == NODE_DIRECTORY;
}

static bool consider_returned(Comparison *comparison, Member *is)
{
    const Member *was = members_find(&comparison->originals, is->path);
    bool parent_refused = false;
    if (is->stray || !has_home(comparison, is->path, &parent_refused)) {
        is->stray = true;
        return parent_refused || refuse(comparison, is->path);
    }
    if (is_unchanged(comparison, was, is)) {
        return true;
    }
    const bool was_directory = was && was->type == NODE_DIRECTORY;
    is->stray = !was_directory && !is_permitted(comparison, is->path, is->type);
    return consider(comparison, is->path, was, is);
}

static bool is_emptied(const Comparison *comparison, const char *path)
{
    AUTO_ARENA Arena *scratch = arena_child(comparison->arena);
    AUTO_ENTRY Entry entry = entry_open(comparison->workspace, path);
    Strings names = {0};
    bool emptied = entry_list(scratch, entry, &names);
    for (size_t i = 0; emptied && i < names.count; i++) {
        const Change *change =
            changes_find(comparison->set, path_join(scratch, path, names.items[i]));
        emptied = change && change->kind == CHANGE_DELETED && !change->stale;
    }
    return emptied;
}

/* A directory stays if it holds something that does: a secret, or a file of the owner's. */
static void spare_directories(Comparison *comparison)
{
    Changes *changes = &comparison->set->changes;
    for (size_t i = changes->count; i-- > 0;) {
        Change *change = &changes->items[i];
        change->stale = change->before.type == NODE_DIRECTORY &&
                        change->after.type != NODE_DIRECTORY &&
                        !is_emptied(comparison, change->path);
        if (change->stale && change->kind != CHANGE_DELETED) {
            refuse(comparison, change->path);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        if (!changes->items[i].stale) {
            changes->items[kept++] = changes->items[i];
        }
    }
    changes->count = kept;
}

static bool consider_all(Comparison *comparison)
{
    for (size_t i = 0; i < comparison->members.count; i++) {
        Member *is = &comparison->members.items[i];
        if (!str_equal(is->path, ".") && !consider_returned(comparison, is)) {
            return false;
        }
    }
    const Members *sent = &comparison->originals;
    for (size_t i = 0; i < sent->count; i++) {
        const Member *was = &sent->items[i];
        if (!str_equal(was->path, ".") && !members_find(&comparison->members, was->path) &&
            !consider(comparison, was->path, was, NULL)) {
            return false;
        }
    }
    changes_sort(comparison->set);
    spare_directories(comparison);
    return true;
}

static const char *list_some(Arena *arena, const Strings *paths)
{
    enum { NAMED = 12 };
    Strings first = *paths;
    first.count = paths->count < NAMED ? paths->count : NAMED;
    const char *named = strings_join(arena, &first, ", ");
    return paths->count > NAMED ? str_format(arena, "%s and %zu more", named, paths->count - NAMED)
                                : named;
}

static void note_paths(Arena *arena, Strings *notes, const char *what, const Strings *paths)
{
    if (paths->count > 0) {
        strings_push(arena, notes, str_format(arena, "%s: %s", what, list_some(arena, paths)));
    }
}

bool compare_copy(const Transfer *transfer, Mapping sent, Mapping returned, ChangeSet *set,
                  Strings *notes, Error *error)
{
    Arena *arena = transfer->arena;
    AUTO_CLOSE int workspace = entry_open_root(set->workspace);
    if (workspace < 0) {
        return error_errno(error, "cannot open the workspace %s", set->workspace);
    }
    Comparison comparison = {.arena = arena,
                             .spec = transfer->spec,
                             .inventory = transfer->sent,
                             .sent = sent,
                             .returned = returned,
                             .guarded = protect_find(arena, transfer->spec),
                             .workspace = workspace,
                             .set = set,
                             .error = error};
    const Host *host = transfer->spec->places->host;
    if (!archive_list(arena, host, transfer->outgoing, sent.length, &comparison.originals, error)) {
        return error_prefix(error, "cannot read the archive that was sent");
    }
    if (!archive_list(arena, host, transfer->incoming, returned.length, &comparison.members,
                      error)) {
        return error_prefix(error, "the returned archive was refused");
    }
    if (!consider_all(&comparison)) {
        return false;
    }
    note_paths(arena, notes, "not brought back, because the run may not write them",
               &comparison.refused);
    note_paths(arena, notes, "brought back without setuid and setgid", &comparison.stripped);
    return true;
}
