/* Lists what the run may read, and then writes it out for the helper to pack. No link is followed.
 */
#include "backends/common/transfer/parts.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/changes/journal/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024 };

typedef struct {
    dev_t device;
    ino_t inode;
} Identity;

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    Inventory *sent;
    Members found;
    VECTOR(Identity) secrets; /* so that none goes out under another name */
    size_t bytes;
    int workspace;
    int frames;
    size_t blocks;
    Error *error;
} Packing;

static bool withhold(Packing *packing, const char *path)
{
    VECTOR_PUSH(packing->arena, &packing->sent->withheld, (Member){.path = path});
    return true;
}

static bool too_large(const Packing *packing)
{
    return error_set(packing->error,
                     "the workspace is too large to copy: the limits are %d MB and %d entries. "
                     "Leave parts out with paths.deny, or choose a smaller --workspace",
                     TRANSFER_MAX_BYTES / BYTES_PER_MB, TRANSFER_MAX_ENTRIES);
}

/* A directory is also wanted for being on the way to a grant, or to the working directory. */
static bool is_wanted(const RunSpec *spec, const char *absolute, bool is_directory)
{
    const CapSet *access = &spec->capabilities->access;
    for (size_t i = 0; i < access->count; i++) {
        const Capability *held = &access->items[i];
        if ((held->kind == CAP_READ || held->kind == CAP_WRITE) &&
            (path_within(held->value, absolute) ||
             (is_directory && path_within(absolute, held->value)))) {
            return true;
        }
    }
    return is_directory && path_within(absolute, spec->places->host->cwd);
}

static bool consider(Packing *packing, const char *path, const Node *node)
{
    const Places *places = packing->spec->places;
    const char *absolute = path_join(packing->arena, places->workspace.root, path);
    const Place place = places_classify(places, absolute, false);
    const bool is_scrubbed =
        secret_may_be_in_git_config(path) && places_is_git_token_file(places, absolute);
    if ((place >= PLACE_SENSITIVE && !is_scrubbed) || secret_by_name(path_name(path))) {
        struct stat status;
        if (stat(absolute, &status) == 0) {
            VECTOR_PUSH(packing->arena, &packing->secrets,
                        (Identity){status.st_dev, status.st_ino});
        }
        return withhold(packing, path);
    }
    if (node->type == NODE_NONE) {
        return true;
    }
    if (node->type > NODE_LINK || strlen(path) > MEMBER_LONGEST_NAME ||
        !is_wanted(packing->spec, absolute, node->type == NODE_DIRECTORY)) {
        return withhold(packing, path);
    }
    /* busybox cannot unpack into a read-only directory. The real one keeps its mode. */
    const unsigned opened = node->type == NODE_DIRECTORY ? S_IRWXU : 0;
    const Member member = {.path = path,
                           .type = node->type,
                           .mode = (node->mode & PERMISSION_BITS) | opened,
                           .modified = node->modified_ns / NS_PER_SECOND,
                           .link = node->link};
    VECTOR_PUSH(packing->arena, &packing->found, member);
    packing->bytes += node->type == NODE_FILE ? (size_t)node->size : 0;
    return (packing->bytes <= TRANSFER_MAX_BYTES && packing->found.count <= TRANSFER_MAX_ENTRIES) ||
           too_large(packing);
}

static bool list_directory(Packing *packing, const char *path)
{
    Arena *arena = packing->arena;
    AUTO_ENTRY Entry entry = entry_open(packing->workspace, path);
    Strings names = {0};
    AUTO_CLOSE int directory =
        openat(entry.directory, entry.name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0 || !entry_list(arena, entry, &names)) {
        return errno == EACCES ? withhold(packing, path)
                               : error_errno(packing->error, "cannot list %s", path);
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *child = str_equal(path, ".") ? name : path_join(arena, path, name);
        Node node = {0};
        if (!node_read(arena, directory, name, &node) && errno != EACCES) {
            return error_errno(packing->error, "cannot examine %s", child);
        }
        if (!consider(packing, child, &node)) {
            return false;
        }
    }
    return true;
}

static bool emit(Packing *packing, const char *bytes, size_t length)
{
    return fd_write_all(packing->frames, bytes, length) ||
           error_errno(packing->error, "cannot write the copy of the workspace");
}

/* In the archive a header takes a block, and content is padded to whole ones. */
static bool emit_header(Packing *packing, Member member)
{
    packing->blocks += 1 + (member.size + TAR_BLOCK - 1) / TAR_BLOCK;
    if (packing->blocks > TRANSFER_MAX_BYTES / TAR_BLOCK) {
        return too_large(packing);
    }
    AUTO_ARENA Arena *scratch = arena_child(packing->arena);
    Text frame = text_new(scratch);
    member_add_frame(&frame, &member);
    return emit(packing, frame.bytes, frame.length);
}

static bool emit_content(Packing *packing, const Member *member, int file)
{
    char chunk[CHUNK_BYTES];
    for (size_t left = member->size; left > 0;) {
        const ssize_t got = read(file, chunk, left < sizeof chunk ? left : sizeof chunk);
        if (got <= 0) {
            return got == 0 ? error_set(packing->error, "%s shrank as it was copied", member->path)
                            : error_errno(packing->error, "cannot read %s", member->path);
        }
        if (!emit(packing, chunk, (size_t)got)) {
            return false;
        }
        left -= (size_t)got;
    }
    return true;
}

/* A scrubbed file counts as withheld too: its copy must not replace it. */
static bool emit_git_config(Packing *packing, Member member, int file)
{
    Text config = text_new(packing->arena);
    if (!fd_read_all(file, BYTES_PER_MB, &config)) {
        return error_errno(packing->error, "cannot read %s", member.path);
    }
    const Text scrubbed = secret_scrub_git_config(packing->arena, &config);
    if (scrubbed.length != config.length) {
        withhold(packing, member.path);
    }
    member.size = scrubbed.length;
    return emit_header(packing, member) && emit(packing, text_string(&scrubbed), member.size);
}

static bool is_secret(const Packing *packing, const char *path, int file, const struct stat *status)
{
    for (size_t i = 0; i < packing->secrets.count; i++) {
        const Identity *secret = &packing->secrets.items[i];
        if (secret->device == status->st_dev && secret->inode == status->st_ino) {
            return true;
        }
    }
    char start[CHUNK_BYTES];
    const ssize_t got = pread(file, start, sizeof start, 0);
    return got < 0 || secret_by_content(path_name(path), start, (size_t)got);
}

static bool emit_file(Packing *packing, Member member)
{
    AUTO_ENTRY Entry entry = entry_open(packing->workspace, member.path);
    AUTO_CLOSE int file = entry.directory < 0
                              ? -1
                              : openat(entry.directory, entry.name,
                                       O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        return errno == EACCES || errno == ENOENT
                   ? withhold(packing, member.path)
                   : error_errno(packing->error, "cannot read %s", member.path);
    }
    if (!S_ISREG(status.st_mode) || is_secret(packing, member.path, file, &status)) {
        return withhold(packing, member.path);
    }
    if (secret_may_be_in_git_config(member.path)) {
        return emit_git_config(packing, member, file);
    }
    member.size = (size_t)status.st_size;
    return emit_header(packing, member) && emit_content(packing, &member, file);
}

/* Each directory is followed by all that it holds. GNU's tar gives one its mode on leaving it. */
static int compare_as_tree(const void *left, const void *right)
{
    const unsigned char *one = (const unsigned char *)((const Member *)left)->path;
    const unsigned char *other = (const unsigned char *)((const Member *)right)->path;
    for (; *one && *one == *other; one++) {
        other++;
    }
    return (*one == '/' ? 1 : *one * 2) - (*other == '/' ? 1 : *other * 2);
}

static bool emit_all(Packing *packing)
{
    const Members *found = &packing->found;
    if (found->count > 0) {
        qsort(found->items, found->count, sizeof(Member), compare_as_tree);
    }
    /* Some tars refuse an archive with nothing in it. */
    const Member top = {.path = ".",
                        .type = NODE_DIRECTORY,
                        .mode = S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH};
    bool going = emit_header(packing, top);
    for (size_t i = 0; going && i < found->count; i++) {
        const Member member = found->items[i];
        going =
            member.type == NODE_FILE ? emit_file(packing, member) : emit_header(packing, member);
    }
    return going;
}

bool pack_workspace(Transfer *transfer, Error *error)
{
    const char *root = transfer->spec->places->workspace.root;
    AUTO_CLOSE int workspace = entry_open_root(root);
    if (workspace < 0) {
        return error_errno(error, "cannot open the workspace %s", root);
    }
    const char *path = path_join(transfer->arena, transfer->directory, "outgoing.frames");
    AUTO_CLOSE int frames = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (frames < 0) {
        return error_errno(error, "cannot create %s", path);
    }
    Packing packing = {.arena = transfer->arena,
                       .spec = transfer->spec,
                       .sent = transfer->sent,
                       .workspace = workspace,
                       .frames = frames,
                       .error = error};
    bool going = list_directory(&packing, ".");
    for (size_t i = 0; going && i < packing.found.count; i++) {
        const Member member = packing.found.items[i];
        going = member.type != NODE_DIRECTORY || list_directory(&packing, member.path);
    }
    going = going && emit_all(&packing) &&
            archive_pack(transfer->arena, transfer->spec->places->host, path, transfer->outgoing,
                         error) &&
            tree_remove(path, error);
    members_sort(&transfer->sent->withheld);
    return going;
}
