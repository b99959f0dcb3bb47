/* Lands the permitted changes through the journal, wholly or not at all. */
#include "backends/common/transfer/parts.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/changes/apply.h"
#include "engine/changes/backups.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void unmap(Mapping *mapping)
{
    if (mapping->length > 0) {
        (void)munmap(mapping->bytes, mapping->length);
    }
}

static bool map(const char *path, Mapping *mapping, Error *error)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        return error_errno(error, "cannot read %s", path);
    }
    if (!S_ISREG(status.st_mode) || status.st_size == 0) {
        return error_set(error, "no archive came back");
    }
    if (status.st_size > TRANSFER_MAX_BYTES) {
        return error_set(error, "the returned archive is larger than %d MB",
                         TRANSFER_MAX_BYTES / BYTES_PER_MB);
    }
    char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED) {
        return error_errno(error, "cannot read %s", path);
    }
    *mapping = (Mapping){bytes, (size_t)status.st_size};
    return true;
}

static bool create(int directory, const char *name, const Node *node, Mapping returned)
{
    if (node->type == NODE_DIRECTORY) {
        return mkdirat(directory, name, PRIVATE_DIRECTORY_MODE) == 0;
    }
    if (node->type == NODE_LINK) {
        return symlinkat(node->link, directory, name) == 0;
    }
    AUTO_CLOSE int file =
        openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    return file >= 0 && fd_write_all(file, returned.bytes + node->inode, (size_t)node->size);
}

/* Makes each missing directory above the path, through no link. -1 with errno set. */
static int open_parent(Arena *arena, int files, const char *path, const char **name)
{
    const int parent = node_open_parent(files, path, name);
    if (parent >= 0) {
        return parent;
    }
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *above = str_copy_n(arena, path, (size_t)(slash - path));
        AUTO_CLOSE int directory = node_open_parent(files, above, name);
        (void)!mkdirat(directory, *name, PRIVATE_DIRECTORY_MODE); /* the last open tells */
    }
    return node_open_parent(files, path, name);
}

static bool unpack(Arena *arena, const ChangeSet *set, Mapping returned, Error *error)
{
    if (!directory_make(arena, set->files, error)) {
        return false;
    }
    AUTO_CLOSE int files = open(set->files, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < set->changes.count; i++) {
        const Change *change = &set->changes.items[i];
        if (change->kind == CHANGE_DELETED) {
            continue;
        }
        AUTO_ARENA Arena *scratch = arena_child(arena);
        const char *name = NULL;
        AUTO_CLOSE int parent = open_parent(scratch, files, change->path, &name);
        if (parent < 0 || !create(parent, name, &change->after, returned)) {
            return error_errno(error, "cannot unpack %.400s", change->path);
        }
    }
    return true;
}

static bool land(Arena *arena, const Host *host, StoredPreview *changed, Strings *notes,
                 Error *error)
{
    AUTO_CLOSE int lock = journal_lock(arena, host, true, error);
    if (lock < 0) {
        return false;
    }
    if (journal_exists(arena, host)) {
        return error_set(error, "an earlier apply or undo is unfinished");
    }
    /* No request has such an id, so if this process dies, the next one rolls the journal back. */
    changed->id = clock_wall_ms();
    Journal journal;
    Error later; /* the next start meets it again */
    if (!apply_prepare(arena, host, changed, &journal, error)) {
        return false;
    }
    if (!journal_perform(&journal, error)) {
        (void)!journal_roll_back(&journal, notes, &later);
        return false;
    }
    if (!journal_finish(&journal, error)) {
        return false;
    }
    (void)!backup_discard(arena, host, changed->id, &later);
    return true;
}

static bool accept_archive(Transfer *transfer, Strings *notes, Error *error)
{
    Arena *arena = transfer->arena;
    const Places *places = transfer->spec->places;
    __attribute__((cleanup(unmap))) Mapping sent = {0};
    __attribute__((cleanup(unmap))) Mapping returned = {0};
    StoredPreview changed = {.began_ns = transfer->sent->began_ns,
                             .set = {.workspace = places->workspace.root,
                                     .files = path_join(arena, transfer->directory, "changed")}};
    if (!map(transfer->outgoing, &sent, error) || !map(transfer->incoming, &returned, error) ||
        !compare_copy(transfer, sent, returned, &changed.set, notes, error)) {
        return false;
    }
    return changed.set.changes.count == 0 || (unpack(arena, &changed.set, returned, error) &&
                                              land(arena, places->host, &changed, notes, error));
}

bool transfer_accept(Transfer *transfer, Strings *notes, Error *error)
{
    if (!transfer->returns || accept_archive(transfer, notes, error)) {
        return true;
    }
    const Error cause = *error;
    struct stat status;
    transfer->sent->keeps_incoming = lstat(transfer->incoming, &status) == 0 &&
                                     S_ISREG(status.st_mode) && status.st_size > 0 &&
                                     status.st_size <= TRANSFER_MAX_BYTES;
    return transfer->sent->keeps_incoming
               ? error_set(error,
                           "%s; nothing was brought back, and the command's files are kept for a "
                           "week in %s",
                           cause.message, transfer->incoming)
               : error_set(error, "%s; nothing was brought back", cause.message);
}
