#include "backends/common/transfer/archive.h"

#include "backends/common/process/helper.h"
#include "backends/common/transfer/client.h"
#include "backends/common/transfer/transfer.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/quantity.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define HELPER "bailiff-archive"

/* 64 MB of names, and the rest of each frame. */
enum { LARGEST_LISTING = 72 * BYTES_PER_MB, HELPER_TIMEOUT_MS = 10 * 60 * MS_PER_SECOND };

const char *archive_helper(Arena *arena, const Host *host, Error *error)
{
    const char *helper = helper_find(arena, host, HELPER);
    if (!helper) {
        error_set(error, "the helper that copies a workspace, " HELPER ", is missing; install "
                         "libarchive's headers (libarchive-dev), then build and install Bailiff "
                         "again");
    }
    return helper;
}

/* It gets no variables: a helper that an archive took over could put them in a name. */
static bool call_helper(Arena *arena, const Host *host, const char *verb, ClientCall call,
                        Error *error)
{
    const char *helper = archive_helper(arena, host, error);
    if (!helper) {
        return false;
    }
    call.argv = STRINGS(arena, helper, verb);
    call.without_variables = true;
    call.timeout_ms = HELPER_TIMEOUT_MS;
    ClientReply reply;
    if (!client_call(arena, host, &call, &reply, error)) {
        return false;
    }
    return reply.exit_code == 0 ||
           (reply.err.length ? error_set(error, "%.400s", str_trim(arena, text_string(&reply.err)))
                             : error_set(error, HELPER " exited with %d", reply.exit_code));
}

bool archive_pack(Arena *arena, const Host *host, const char *frames, const char *path,
                  Error *error)
{
    return call_helper(arena, host, "pack", (ClientCall){.input = frames, .output = path}, error) ||
           error_prefix(error, "cannot write the copy of the workspace");
}

/* NULL for a name that leaves the top. */
static const char *plain_path(Arena *arena, const char *name)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Strings parts = strings_split(scratch, name, '/');
    Strings kept = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (!str_equal(parts.items[i], ".")) {
            strings_push(scratch, &kept, parts.items[i]);
        }
    }
    if (name[0] == '/' || strings_contain(&kept, "..")) {
        return NULL;
    }
    return kept.count ? str_copy(arena, strings_join(scratch, &kept, "/")) : ".";
}

static bool take_member(Arena *arena, Mapping *rest, size_t length, Members *members, Error *error)
{
    Member member;
    if (!member_take_frame(rest, &member) || member.offset > length ||
        member.size > length - member.offset || (member.size > 0 && member.type != NODE_FILE)) {
        return error_set(error, "an entry is damaged, or of no known kind");
    }
    if (members->count > TRANSFER_MAX_ENTRIES) {
        return error_set(error, "it has more than %d entries", TRANSFER_MAX_ENTRIES);
    }
    if (strlen(member.path) > MEMBER_LONGEST_NAME ||
        (member.link && strlen(member.link) > MEMBER_LONGEST_NAME)) {
        return error_set(error, "a name is too long");
    }
    const char *path = plain_path(arena, member.path);
    member.stray = !path || (member.link && !*member.link);
    member.path = path ? path : str_copy(arena, member.path);
    member.link = member.link ? str_copy(arena, member.link) : NULL;
    VECTOR_PUSH(arena, members, member);
    return true;
}

static void follow_hard_link(Arena *arena, const Members *members, Member *member)
{
    const char *path = plain_path(arena, member->link);
    const Member *first = path ? members_find(members, path) : NULL;
    if (!first || first->stray || first->type != NODE_FILE) {
        member->stray = true;
    } else {
        member->offset = first->offset;
        member->size = first->size;
    }
    member->type = NODE_FILE;
    member->link = NULL;
}

bool archive_check_listing(Arena *arena, Mapping listing, size_t length, Members *members,
                           Error *error)
{
    *members = (Members){0};
    while (listing.length > 0) {
        if (!take_member(arena, &listing, length, members, error)) {
            return false;
        }
    }
    members_sort(members);
    size_t unpacked = 0;
    for (size_t i = 0; i < members->count; i++) {
        Member *member = &members->items[i];
        if (i > 0 && str_equal(member[-1].path, member->path)) {
            return error_set(error, "it has %.400s twice", member->path);
        }
        if (member->type == NODE_NONE) {
            follow_hard_link(arena, members, member);
        }
        unpacked += member->size;
        if (unpacked > TRANSFER_MAX_BYTES) {
            return error_set(error, "it unpacks to more than %d MB",
                             TRANSFER_MAX_BYTES / BYTES_PER_MB);
        }
    }
    return true;
}

bool archive_list(Arena *arena, const Host *host, const char *path, size_t length, Members *members,
                  Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const ClientCall call = {.input = path, .output = str_format(scratch, "%s.listing", path)};
    if (!call_helper(scratch, host, "list", call, error)) {
        return false;
    }
    Text listing = text_new(scratch);
    if (!file_read(call.output, LARGEST_LISTING, &listing, error)) {
        return errno == EFBIG ? error_set(error, "its names are too long") : false;
    }
    return archive_check_listing(arena, (Mapping){listing.bytes, listing.length}, length, members,
                                 error);
}
