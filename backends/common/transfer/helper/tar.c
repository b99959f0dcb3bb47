#include "backends/common/transfer/helper/tar.h"

#include "backends/common/transfer/transfer.h"
#include "engine/base/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

enum { WRITE_BYTES = 64 * 1024 };

static const char CUT_SHORT[] = "it is cut short";
static const char NO_HEADER[] = "there is no tar header";

static const char *complaint(struct archive *tar)
{
    const char *message = tar ? archive_error_string(tar) : NULL;
    return message ? message : "libarchive gave no reason";
}

static la_ssize_t write_out(struct archive *tar, void *fd, const void *bytes, size_t length)
{
    if (!fd_write_all(*(const int *)fd, bytes, length)) {
        archive_set_error(tar, errno, "%s", strerror(errno));
        return -1;
    }
    return (la_ssize_t)length;
}

static bool pack_member(struct archive *tar, struct archive_entry *entry, Mapping *rest)
{
    Member member;
    if (!member_take_frame(rest, &member) || member.size > rest->length) {
        archive_set_error(tar, EINVAL, "a frame is damaged");
        return false;
    }
    const mode_t type = member.type == NODE_DIRECTORY ? AE_IFDIR : AE_IFREG;
    archive_entry_set_mode(entry, (mode_t)((member.link ? AE_IFLNK : type) | member.mode));
    archive_entry_copy_pathname(entry, member.path);
    archive_entry_copy_symlink(entry, member.link);
    archive_entry_set_mtime(entry, member.modified, 0);
    archive_entry_set_size(entry, (la_int64_t)member.size);
    const char *content = rest->bytes;
    *rest = (Mapping){rest->bytes + member.size, rest->length - member.size};
    return archive_write_header(tar, entry) == ARCHIVE_OK &&
           archive_write_data(tar, content, member.size) == (la_ssize_t)member.size;
}

bool tar_pack(Mapping frames, int fd, Error *error)
{
    struct archive *tar = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    bool going = tar && entry && archive_write_set_format_gnutar(tar) == ARCHIVE_OK &&
                 archive_write_set_bytes_per_block(tar, WRITE_BYTES) == ARCHIVE_OK &&
                 archive_write_set_bytes_in_last_block(tar, TAR_BLOCK) == ARCHIVE_OK &&
                 archive_write_open(tar, &fd, NULL, write_out, NULL) == ARCHIVE_OK;
    while (going && frames.length > 0) {
        going = pack_member(tar, archive_entry_clear(entry), &frames);
    }
    going =
        (going && archive_write_close(tar) == ARCHIVE_OK) || error_set(error, "%s", complaint(tar));
    archive_entry_free(entry);
    (void)archive_write_free(tar); /* it is closed, or has failed already */
    return going;
}

static bool refuse(const char *why, size_t position, Error *error)
{
    const bool truncated = strncasecmp(why, "truncated", strlen("truncated")) == 0;
    return error_set(error, "%s at byte %zu", truncated ? CUT_SHORT : why, position);
}

static NodeType type_of(struct archive_entry *entry)
{
    switch (archive_entry_hardlink(entry) ? 0 : archive_entry_filetype(entry)) {
    case 0:
        return NODE_NONE;
    case AE_IFREG:
        return NODE_FILE;
    case AE_IFDIR:
        return NODE_DIRECTORY;
    case AE_IFLNK:
        return NODE_LINK;
    default:
        return NODE_DEVICE; /* or a FIFO: neither comes back */
    }
}

static bool list_member(Arena *arena, struct archive *tar, struct archive_entry *entry, int fd,
                        Error *error)
{
    const char *hard_link = archive_entry_hardlink(entry);
    const Member member = {.path = archive_entry_pathname(entry),
                           .type = type_of(entry),
                           .mode = archive_entry_perm(entry),
                           .modified = archive_entry_mtime(entry),
                           .link = hard_link ? hard_link : archive_entry_symlink(entry),
                           .offset = (size_t)archive_filter_bytes(tar, 0),
                           .size = (size_t)archive_entry_size(entry)};
    /* The archive is in memory, so content without holes comes in one block. */
    const void *content = NULL;
    size_t size = 0;
    la_int64_t start = 0;
    if (archive_read_data_block(tar, &content, &size, &start) < ARCHIVE_OK ||
        archive_read_data_skip(tar) != ARCHIVE_OK) {
        return refuse(complaint(tar), member.offset, error);
    }
    if (size != member.size || (size > 0 && start != 0) || !member.path) {
        return refuse("a file is sparse or damaged", member.offset, error);
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text frame = text_new(scratch);
    member_add_frame(&frame, &member);
    return fd_write_all(fd, frame.bytes, frame.length) || error_errno(error, "cannot list it");
}

/* libarchive also takes the end of the input, or one block of zeros, for the end of the archive.
 * Every file after that point would count as deleted. */
static bool check_end(Mapping archive, size_t end, Error *error)
{
    static const char END[2 * TAR_BLOCK];
    if (end + sizeof END > archive.length) {
        return refuse(CUT_SHORT, end, error);
    }
    return memcmp(archive.bytes + end, END, sizeof END) == 0 || refuse(NO_HEADER, end, error);
}

/* One member past the limit, not counting the top, is enough for Bailiff to refuse the rest. */
static bool list_members(Arena *arena, struct archive *tar, Mapping archive, int fd, Error *error)
{
    for (size_t count = 0; count < TRANSFER_MAX_ENTRIES + 2; count++) {
        struct archive_entry *entry = NULL;
        const size_t position = (size_t)archive_filter_bytes(tar, 0);
        const int status = archive_read_next_header(tar, &entry);
        if (status == ARCHIVE_EOF) {
            return check_end(archive, position, error);
        }
        /* A name that the C locale cannot spell is passed on byte for byte, as is wanted. */
        const bool is_sound =
            status == ARCHIVE_OK ||
            (status == ARCHIVE_WARN && strstr(complaint(tar), "can't be converted"));
        if (!is_sound) {
            return refuse(status == ARCHIVE_RETRY ? NO_HEADER : complaint(tar), position, error);
        }
        if (!list_member(arena, tar, entry, fd, error)) {
            return false;
        }
    }
    return true;
}

/* With mac-ext, which is on by default on macOS, a file named ._x would be left out. */
bool tar_list(Arena *arena, Mapping archive, int fd, Error *error)
{
    struct archive *tar = archive_read_new();
    bool listed = false;
    if (!tar || archive_read_support_format_tar(tar) != ARCHIVE_OK ||
        archive_read_set_format_option(tar, "tar", "mac-ext", NULL) != ARCHIVE_OK) {
        error_set(error, "%s", complaint(tar));
    } else if (archive_read_open_memory(tar, archive.bytes, archive.length) != ARCHIVE_OK) {
        refuse(archive.length < TAR_BLOCK ? CUT_SHORT : NO_HEADER, 0, error);
    } else {
        listed = list_members(arena, tar, archive, fd, error);
    }
    (void)archive_read_free(tar); /* closing memory cannot fail */
    return listed;
}
